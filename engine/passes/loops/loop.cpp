#include "passes/loops/loop.hpp"

#include "ops/lists/lists.hpp"
#include "ops/regions/labels.hpp"

namespace voxql {

std::vector<Term> Loop::innerVariables(Term part) const {
  std::vector<Term> inner;
  for (const NodeId id : builder_.graph[part.id].variables) {
    if (id != term_[1].id && !builder_.graph[term_.id].dependsOn(id)) inner.push_back({&builder_, id});
  }
  return inner;
}

std::vector<Term> Loop::partsUnder(Term root, const std::function<bool(Term)>& wanted) const {
  const auto isTaken = [&](NodeId id) {
    return id == term_.id || (varies({&builder_, id}) && wanted({&builder_, id}));
  };
  std::vector<Term> parts;
  for (const NodeId id : nodesUnder(builder_.graph, root.id, isTaken)) {
    if (id != term_.id) parts.push_back({&builder_, id});
  }
  return parts;
}

std::vector<Term> Loop::body() const {
  return partsUnder(term_, [](Term) { return true; });
}

bool Loop::isCertain(Term part) {
  std::vector<Term> pending;
  if (certain_.empty()) pending.push_back(term_);
  while (!pending.empty()) {
    const Term reader = pending.back();
    pending.pop_back();
    if ((reader != term_ && !varies(reader)) || !certain_.insert(reader.id).second) continue;
    std::vector<Term> operands = reader.operands();
    // An inner loop that has equally many turns each time needs its body always or never.
    if (reader.node().op->isLazy && (reader.node().op->binds == 0 || varies(reader[0]))) operands = {reader[0]};
    pending.insert(pending.end(), operands.begin(), operands.end());
  }
  return certain_.contains(part.id);
}

bool Loop::isRegion(Term part) {
  return part.is(ops::hasLabel) && varies(part[1]) && !varies(part[0]) && innerVariables(part).empty() &&
         valuesOf(part[1]);
}

std::optional<Term> Loop::lifted(Term scalar) {
  const auto known = [this](Term part) {
    return varies(part) ? columns_[part.id] : std::optional(ops::asColumn(part, term_[0]));
  };
  if (scalar == term_[1]) return ops::steppedRange(scalar.literal(0.0), term_[0], scalar.literal(1.0));
  if (isNumberArithmetic(scalar.node())) {
    const std::optional<Term> left = known(scalar[0]), right = known(scalar.operands().back());
    return left && right ? std::optional(ops::cellByCell(*scalar.node().op, *left, *right)) : std::nullopt;
  }
  if (!scalar.is(ops::cell)) return std::nullopt;
  if (!varies(scalar[0])) {
    if (scalar[1] == term_[1]) return ops::asColumn(scalar[0], term_[0]);
    const std::optional<Term> indices = known(scalar[1]);
    return indices ? std::optional(ops::cellsAt(scalar[0], *indices)) : std::nullopt;
  }
  // An item of a list that is written out, such as a centroid. The other items must have no error to lose.
  const std::vector<Term> items = scalar[0].operands();
  const double place = scalar[1].constant().value_or(-1);
  const bool areLifted = std::ranges::all_of(items, [&](Term item) { return varies(item) && known(item); });
  if (!scalar[0].is(ops::gather) || !areLifted || place < 0 || place >= static_cast<double>(items.size()))
    return std::nullopt;
  return known(items[static_cast<std::size_t>(place)]);
}

std::optional<Term> Loop::valuesAtOnce(Term scalar) {
  if (!innerVariables(scalar).empty()) return std::nullopt;
  if (!varies(scalar)) return ops::asColumn(scalar, term_[0]);
  for (const Term part :
       partsUnder(scalar, [this](Term part) { return !liesOnGrid(part.kind()) && !columns_.contains(part.id); })) {
    const std::optional<Term> column = lifted(part);
    columns_[part.id] = column;
  }
  return columns_[scalar.id];
}

std::optional<Term> Loop::valuesOf(Term scalar) {
  if (const std::optional<Term> column = valuesAtOnce(scalar)) return column;
  if (!innerVariables(scalar).empty() || !isCertain(scalar)) return std::nullopt;
  return ops::column(ops::collect(term_[0], term_[1], scalar), scalar.literal(0.0));
}

void Loop::standAt(Term part) const {
  builder_.origin = builder_.graph[part.id].origin;
  builder_.home = part.node().type.grid;
}

Term Loop::copyOf(Term part, const std::vector<Term>& operands) const {
  std::vector<NodeId> ids(operands.size());
  std::ranges::transform(operands, ids.begin(), &Term::id);
  standAt(part);
  return {&builder_, builder_.add(*part.node().op, ids, part.node().payload)};
}

Term Loop::rebuilt(const std::function<Term(Term, Term)>& rule) const {
  Successors successors;
  const auto copied = [&](Term part) {
    std::vector<Term> operands = part.operands();
    for (Term& operand : operands) operand = varies(operand) ? successors.at(operand.id) : operand;
    return copyOf(part, operands);
  };
  for (const Term part : body()) successors.emplace(part.id, rule(part, copied(part)));
  return copied(term_);
}

}  // namespace voxql
