// Replaces what depends on the inputs' shapes: models become their channels, and physical volumes become products.
#include <fmt/core.h>

#include "passes/passes.hpp"
#include "passes/rewriter.hpp"

namespace voxql {
namespace {

std::vector<NodeId> channelsOf(Builder& build, const Node& model, const PlanContext& context) {
  if (model.op == Op::compose) return {model.operands().begin(), model.operands().end()};
  std::vector<NodeId> channels(context.inputs[static_cast<std::size_t>(model.value)].channels);
  for (std::size_t index = 0; index < channels.size(); ++index) {
    channels[index] = build.add(Op::channel, Type::image, {}, 4 * model.value + static_cast<double>(index));
  }
  return channels;
}

NodeId composed(Builder& build, const std::vector<NodeId>& channels) {
  return build.add({Op::compose, Type::model, channels, build.origin});
}

NodeId luminance(Builder& build, const std::vector<NodeId>& rgb) {
  const NodeId red = build.image(Op::multiply, {rgb[0], build.number(0.2126)});
  const NodeId green = build.image(Op::multiply, {rgb[1], build.number(0.7152)});
  const NodeId blue = build.image(Op::multiply, {rgb[2], build.number(0.0722)});
  return build.image(Op::add, {red, build.image(Op::add, {green, blue})});
}

NodeId resolveModelOperator(Builder& build, const Node& node, const PlanContext& context) {
  std::vector<NodeId> channels = channelsOf(build, build[node[0]], context);
  const bool isColour = channels.size() >= 3;
  switch (node.op) {
    case Op::intensity: return isColour ? luminance(build, channels) : channels[0];
    case Op::red: return channels[0];
    case Op::green: return channels[isColour ? 1 : 0];
    case Op::blue: return channels[isColour ? 2 : 0];
    case Op::alpha: return channels.size() % 2 == 0 ? channels.back() : build.image(Op::fillImage, {build.number(255)});
    default: break;
  }
  for (NodeId& channel : channels) channel = build.image(Op::median, {channel, node[1]});
  return composed(build, channels);
}

}  // namespace

std::string passes::resolve(Plan& plan, const PlanContext& context) {
  double voxelSize = 1;
  for (int axis = context.grid.dimension - 1; axis >= 0; --axis) voxelSize *= context.grid.spacing[axis];
  const std::size_t count = rewrite(plan, [&](Builder& build, const Node& node) {
    if (node.op == Op::input && !context.inputs[static_cast<std::size_t>(node.value)].onHost) {
      return composed(build, channelsOf(build, node, context));
    }
    if (node.op == Op::physicalVolume) {
      return build.add(Op::numberMultiply, Type::number,
                       {build.add(Op::volume, Type::number, {node[0]}), build.number(voxelSize)});
    }
    return node.arity > 0 && build[node[0]].type == Type::model ? resolveModelOperator(build, node, context) : noNode;
  });
  return fmt::format("{} operators on models and spacing expanded", count);
}

}  // namespace voxql
