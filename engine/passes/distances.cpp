// A threshold on a distance needs no distance map: it becomes a dilation by a ball.
#include <fmt/format.h>

#include <cmath>

#include "ops/distance/distance.hpp"
#include "ops/distance/metric.hpp"
#include "ops/morphology/near.hpp"
#include "ops/voxelwise/voxelwise.hpp"
#include "passes/passes.hpp"
#include "passes/rewriter.hpp"

namespace voxql::ops {
namespace {

bool isDistance(Term image) { return image.is(dt) || image.is(pdt) || (image.is(abs) && image[0].is(dt)); }
Term without(Term a, Term b) { return maskAnd(a, negation(b)); }
Term rimOf(Term mask) { return maskAnd(mask, near(negation(mask), mask.literal(allNeighbours))); }
/// Full unless the limit is NaN, with which only `!=` holds.
Term whereNumber(Term limit) { return fillMask(equal(limit, limit)); }

/// Constant radii that take in the same voxels give the same node.
Term ballAround(Term mask, Term radius, bool isOpen) {
  const std::optional<double> constant = radius.constant();
  const float furthest = constant ? furthestWithin(*constant, isOpen) : Metric::far;
  if (furthest >= Metric::far) return (isOpen ? openBall : closedBall)(mask, radius);
  if (!(furthest >= 0)) return filledMask(mask, false);
  const Metric metric(mask.grid());
  const double snapped = metric.distance(metric.squareWithin(furthest));
  return snapped == 0 ? mask : closedBall(mask, mask.literal(snapped));
}

/// Where the distance is at most the limit, or with `isOpen` below it.
Term whereBelow(Term distance, Term limit, bool isOpen) {
  if (distance.is(pdt)) return ballAround(distance[0], limit, isOpen);
  if (distance.is(abs)) return ballAround(rimOf(distance[0][0]), limit, isOpen);
  const Term mask = distance[0];
  const std::optional<double> constant = limit.constant();
  if (constant && furthestWithin(*constant, isOpen) >= 0) return ballAround(mask, limit, isOpen);
  const Term depth = constant ? limit.literal(-*constant) : subtract(limit.literal(0.0), limit);
  const Term deepEnough = without(maskAnd(mask, whereNumber(limit)), ballAround(rimOf(mask), depth, !isOpen));
  return maskOr(deepEnough, without(ballAround(mask, limit, isOpen), mask));
}

Term compareDistance(const Operator& comparison, Term distance, Term limit) {
  if (!isDistance(distance)) return comparison(distance, limit);
  const auto holds = [&](double side) { return comparison.lower.code.onHost(side, 0) != 0; };
  if (holds(-1) == holds(1)) {
    const Term atMost = whereBelow(distance, limit, false), same = without(atMost, whereBelow(distance, limit, true));
    return holds(0) ? same : negation(same);
  }
  if (holds(-1)) return whereBelow(distance, limit, !holds(0));
  const Term rest = negation(whereBelow(distance, limit, holds(0)));
  return std::isnan(limit.constant().value_or(NAN)) ? maskAnd(rest, whereNumber(limit)) : rest;
}

Term withoutDistanceMap(Term term) {
  // mask(dt(a), !a) is how VoxLogicA's users spell pdt(a).
  if (term.is(overlay) && isPositiveZero(filling(term[1])) && term[2].is(dt) && term[0] == negation(term[2][0])) {
    return pdt(term[2][0]);
  }
  const Operator& op = *term.node().op;
  if (!op.isComparison || term[1].kind() != ValueKind::number) return term;
  const Term image = term[0], limit = term[1];
  if (!image.is(overlay) || (!isDistance(image[1]) && !isDistance(image[2]))) return compareDistance(op, image, limit);
  const Term outside = without(compareDistance(op, image[1], limit), image[0]);
  return maskOr(outside, maskAnd(image[0], compareDistance(op, image[2], limit)));
}

}  // namespace
}  // namespace voxql::ops

std::string voxql::passes::thresholdDistances(Plan& plan, const PlanContext& context) {
  const std::size_t count = rewrite(plan, context, ops::withoutDistanceMap);
  return fmt::format("{} thresholds on distances made into dilations", count);
}
