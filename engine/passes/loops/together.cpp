// Where a region is only combined voxel by voxel with other images, the formula is one image inside every region and
// another outside. So all regions are measured or painted before the loop, which is left to look the values up.
#include <map>

#include "ops/lists/lists.hpp"
#include "ops/regions/labels.hpp"
#include "ops/regions/members.hpp"
#include "ops/voxelwise/voxelwise.hpp"
#include "passes/loops/loop.hpp"

namespace voxql::ops {
namespace {

constexpr std::size_t mostRegions = 4;

class RegionsTogether {
 public:
  explicit RegionsTogether(Term loop) : loop_(loop) {}

  Term withMeasurements() {
    return loop_.rebuilt([this](Term part, Term copy) {
      for (const Term region : copy.node().op->forRegions != nullptr ? regionsIn(copy) : std::vector<Term>()) {
        const std::optional<Term> values = measured(copy, region);
        const std::optional<Term> value = values ? lookUp(*values, loop_.isCertain(part)) : std::nullopt;
        if (!value) continue;
        keyOf_.emplace(value->id, region[1]);
        return *value;
      }
      return copy;
    });
  }

  /// The folds of `union`, `paint` and `labels`.
  std::optional<Term> painted() {
    const Term sofar = loop_.term()[2], next = loop_.term()[3];
    const bool startsEmpty = isPositiveZero(filling(sofar[0])) || sofar[0].is(noLabels);
    const std::vector<Term> operands = next.operands();
    if (!startsEmpty || std::ranges::count(operands, sofar) != 1) return std::nullopt;
    if (next.is(maskOr)) return spreadOver(spreadToMask, next[next[0] == sofar ? 1 : 0], next.literal(1.0));
    if (next.is(overlay) && next[1] == sofar && next[2].is(fillImage))
      return spreadOver(spreadToImage, next[0], next[2][0]);
    return next.is(relabel) ? spreadOver(spreadToLabels, next[1], next[2]) : std::nullopt;
  }

 private:
  /// The first few that it reads voxel by voxel.
  std::vector<Term> regionsIn(Term reader) {
    const auto isNew = [&](Term part) {
      return (part == reader || isVoxelwise(part)) && !regionsIn_.contains(part.id);
    };
    for (const Term part : loop_.partsUnder(reader, isNew)) {
      std::set<NodeId> found;
      if (loop_.isRegion(part)) found.insert(part.id);
      for (const Term operand : part.operands()) {
        if (isVoxelwise(operand)) found.merge(std::set(regionsIn_[operand.id]));
      }
      while (found.size() > mostRegions) found.erase(std::prev(found.end()));
      regionsIn_[part.id] = std::move(found);
    }
    std::vector<Term> regions;
    for (const NodeId id : regionsIn_[reader.id]) regions.push_back({reader.graph, id});
    return regions;
  }

  /// A number that each region has, as an image. Turns with one key must agree on it.
  std::optional<Term> asImage(Term number, Term region) {
    const auto leadsToIndex = [&](Term part) {
      return part != region[1] && !(keyOf_.contains(part.id) && keyOf_.at(part.id) == region[1]);
    };
    const std::vector<Term> parts = loop_.partsUnder(number, leadsToIndex);
    const std::optional<Term> values =
        std::ranges::count(parts, loop_.term()[1]) == 0 ? loop_.valuesAtOnce(number) : std::nullopt;
    if (!values) return std::nullopt;
    return spreadToImage(slotsOf(loop_.valuesOf(region[1]).value()), region[0], filledMask(region, true), *values);
  }

  /// What a formula is inside the region or outside it, unless that still varies.
  std::optional<Term> side(Term formula, Term region, bool inside) {
    Successors& successors = sides_[{region.id, inside}];
    const auto isNew = [&](Term part) { return isVoxelwise(part) && !successors.contains(part.id); };
    for (const Term part : loop_.partsUnder(formula, isNew)) {
      std::vector<Term> operands = part.operands();
      const Term copy = loop_.copyOf(part, operands);
      const bool takesImages = part.is(fillImage) || part.node().op->lower.code.onHost != nullptr;
      for (Term& operand : operands) {
        if (successors.contains(operand.id)) operand = successors.at(operand.id);
        if (inside && takesImages && operand.kind() == ValueKind::number && loop_.varies(operand)) {
          operand = asImage(operand, region).value_or(operand);
        }
      }
      const bool hasSameKey = inside && part.is(hasLabel) && part[1] == region[1];
      successors.emplace(part.id, copy == region ? filledMask(part, inside)
                                  : hasSameKey   ? sameLabels(region[0], operands[0])
                                  : part.is(fillImage) && operands[0].kind() == ValueKind::image
                                      ? operands[0]
                                      : withIdentities(loop_.copyOf(part, operands)));
    }
    const Term result = successors.contains(formula.id) ? successors.at(formula.id) : formula;
    return loop_.varies(result) ? std::nullopt : std::optional(result);
  }

  std::optional<Term> measured(Term measurement, Term region) {
    std::optional<Term> image, mask;
    for (const Term operand : measurement.operands()) {
      if (holdsVoxels(operand.kind())) {
        (operand.kind() == ValueKind::mask ? mask : image) = operand;
      } else if (loop_.varies(operand)) {
        return std::nullopt;
      }
    }
    const std::optional<Term> inner = side(mask.value(), region, true), outer = side(mask.value(), region, false);
    if (!inner || !outer) return std::nullopt;
    const Term keys = loop_.valuesOf(region[1]).value();
    RegionSplit split{keys, slotsOf(keys), region[0], *inner};
    if (filling(*outer) != 0) split.outerMask = outer;
    if (image && !(split.image = side(*image, region, true))) return std::nullopt;
    if (image && split.outerMask && !(split.outerImage = side(*image, region, false))) return std::nullopt;
    loop_.standAt(measurement);
    return measurement.node().op->forRegions(measurement, split);
  }

  /// This turn's cell. Where the values differ with an inner loop's turn, that loop is first run once for all regions.
  std::optional<Term> lookUp(Term values, bool isCertain) {
    const Term turns = loop_.term()[0], index = loop_.term()[1], zero = index.literal(0.0);
    const std::vector<Term> inner = loop_.innerVariables(values);
    if (inner.empty()) return cell(values, index, zero);
    std::optional<Term> innerTurns;
    for (const Term part : loop_.body()) {
      if (part.node().op->binds == 0 || part[1] != inner[0]) continue;
      if (innerTurns.value_or(part[0]) != part[0]) return std::nullopt;
      innerTurns = part[0];
    }
    if (!isCertain || inner.size() > 1 || !innerTurns || loop_.varies(*innerTurns) ||
        !loop_.innerVariables(*innerTurns).empty()) {
      return std::nullopt;
    }
    return cell(column(collect(*innerTurns, inner[0], values), zero), add(multiply(inner[0], turns), index), zero);
  }

  std::optional<Term> spreadOver(const Operator& spread, Term mask, Term value) {
    for (const Term region : loop_.innerVariables(mask).empty() ? regionsIn(mask) : std::vector<Term>()) {
      const std::optional<Term> inner = side(mask, region, true), outer = side(mask, region, false),
                                values = loop_.valuesOf(value);
      if (!inner || !outer || filling(*outer) != 0 || !values) continue;
      const Term result = spread(slotsOf(loop_.valuesOf(region[1]).value()), region[0], *inner, *values);
      // With no turn, an error in the body does not count.
      return pick(loop_.term()[0], loop_.term()[2][0], result);
    }
    return std::nullopt;
  }

  Loop loop_;
  /// By the node that stands for a measurement.
  Successors keyOf_;
  /// Kept because each measurement in a chain reads all the formulas before it.
  std::unordered_map<NodeId, std::set<NodeId>> regionsIn_;
  std::map<std::pair<NodeId, bool>, Successors> sides_;
};

}  // namespace
}  // namespace voxql::ops

voxql::Term voxql::withRegionsTogether(Term loop) {
  const Term measured = ops::RegionsTogether(loop).withMeasurements();
  return measured.is(ops::fold) ? ops::RegionsTogether(measured).painted().value_or(measured) : measured;
}
