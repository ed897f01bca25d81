// A threshold on a distance needs no distance map: it becomes a dilation by a ball.
#include <fmt/core.h>

#include <cmath>

#include "ops/distance/metric.hpp"
#include "passes/passes.hpp"
#include "passes/rewriter.hpp"

namespace voxql {
namespace {

class DistanceRules {
 public:
  DistanceRules(Builder& build, const Metric& metric) : build_(build), metric_(metric) {}

  /// A comparison of a number image with a number, if the image is a distance.
  NodeId compare(Op op, NodeId image, NodeId limit) {
    const Node node = build_[image];
    if (isDistance(image)) return compareDistance(op, image, limit);
    if (node.op != Op::overlay || (!isDistance(node[1]) && !isDistance(node[2]))) return noNode;
    const auto side = [&](NodeId part) {
      return isDistance(part) ? compareDistance(op, part, limit) : build_.mask(op, {part, limit});
    };
    const NodeId outside = both(build_.negation(node[0]), side(node[1]));
    return build_.mask(Op::maskOr, {outside, both(node[0], side(node[2]))});
  }

  /// mask(dt(a), !a), which is how VoxLogicA's users spell pdt(a).
  NodeId recognisePdt(const Node& overlay) {
    const bool zeroOutside = build_.filling(overlay[1]) == 0 && !std::signbit(build_[build_[overlay[1]][0]].value);
    if (!zeroOutside || !build_.is(overlay[2], Op::dt)) return noNode;
    const NodeId mask = build_[overlay[2]][0];
    return overlay[0] == build_.negation(mask) ? build_.image(Op::pdt, {mask}) : noNode;
  }

 private:
  bool isDistance(NodeId id) const {
    return build_.is(id, Op::dt) || build_.is(id, Op::pdt) ||
           (build_.is(id, Op::abs) && build_.is(build_[id][0], Op::dt));
  }

  NodeId both(NodeId a, NodeId b) { return build_.mask(Op::maskAnd, {a, b}); }
  NodeId without(NodeId a, NodeId b) { return both(a, build_.negation(b)); }
  NodeId rimOf(NodeId mask) { return both(mask, build_.mask(Op::near, {build_.negation(mask)})); }

  /// Constant radii that take in the same voxels give the same node.
  NodeId ball(NodeId mask, NodeId radius, bool isOpen) {
    const std::optional<double> constant = build_.literal(radius);
    const float furthest = constant ? furthestWithin(*constant, isOpen) : Metric::far;
    if (furthest >= Metric::far) return build_.mask(isOpen ? Op::openBall : Op::closedBall, {mask, radius});
    if (!(furthest >= 0)) return build_.filledMask(false);
    const float snapped = metric_.distance(metric_.squareWithin(furthest));
    return snapped == 0 ? mask : build_.mask(Op::closedBall, {mask, build_.number(snapped)});
  }

  /// Where the distance is at most the limit, or with `isOpen` below it.
  NodeId below(NodeId distance, NodeId limit, bool isOpen) {
    const Node node = build_[distance];
    if (node.op == Op::pdt) return ball(node[0], limit, isOpen);
    if (node.op == Op::abs) return ball(rimOf(build_[node[0]][0]), limit, isOpen);
    const NodeId mask = node[0];
    const std::optional<double> constant = build_.literal(limit);
    if (constant && furthestWithin(*constant, isOpen) >= 0) return ball(mask, limit, isOpen);
    const NodeId depth =
        constant ? build_.number(-*constant) : build_.add(Op::numberSubtract, Type::number, {build_.number(0), limit});
    const NodeId deepEnough = without(both(mask, isNumber(limit)), ball(rimOf(mask), depth, !isOpen));
    return build_.mask(Op::maskOr, {deepEnough, without(ball(mask, limit, isOpen), mask)});
  }

  /// Full unless the limit is NaN, with which only `!=` holds.
  NodeId isNumber(NodeId limit) {
    return build_.mask(Op::fillMask, {build_.add(Op::numberEqual, Type::boolean, {limit, limit})});
  }

  NodeId above(NodeId distance, NodeId limit, bool isOpen) {
    const NodeId rest = build_.negation(below(distance, limit, !isOpen));
    const std::optional<double> constant = build_.literal(limit);
    return constant && !std::isnan(*constant) ? rest : both(rest, isNumber(limit));
  }

  NodeId compareDistance(Op op, NodeId distance, NodeId limit) {
    if (op == Op::less || op == Op::lessEqual) return below(distance, limit, op == Op::less);
    if (op == Op::greater || op == Op::greaterEqual) return above(distance, limit, op == Op::greater);
    const NodeId atMost = below(distance, limit, false);
    const NodeId same = without(atMost, below(distance, limit, true));
    return op == Op::equal ? same : build_.negation(same);
  }

  Builder& build_;
  const Metric& metric_;
};

}  // namespace

std::string passes::thresholdDistances(Plan& plan, const PlanContext& context) {
  const Metric metric(context.grid);
  const std::size_t count = rewrite(plan, [&metric](Builder& build, const Node& node) {
    DistanceRules rules(build, metric);
    if (node.op == Op::overlay) return rules.recognisePdt(node);
    const bool isThreshold = node.op >= Op::less && node.op <= Op::notEqual && build[node[1]].type == Type::number;
    return isThreshold ? rules.compare(node.op, node[0], node[1]) : noNode;
  });
  return fmt::format("{} thresholds on distances made into dilations", count);
}

}  // namespace voxql
