#include "ops/leaves.hpp"

namespace voxql::ops {

std::vector<Term> channelsOf(Term model) {
  if (model.is(compose)) return model.operands();
  const InputId source = std::get<InputId>(model.node().payload);
  std::vector<Term> channels;
  for (std::uint32_t index = 0; index < model.graph->input(source).channels; ++index) {
    channels.push_back({model.graph, model.graph->add(channel, {}, InputChannel{source, index})});
  }
  return channels;
}

const Operator literal{
    .names = "literal",
    .signature = "() -> number|bool|string",
    .topic = Topic::internal,
    .help = "A constant.",
    .lower = noLaunches(),
};

const Operator input{
    .names = "load",
    .signature = "() -> model",
    .topic = Topic::internal,
    .help = "A loaded or bound image.",
    .lower = expansion([](Term model) {
      return model.graph->input(std::get<InputId>(model.node().payload)).onHost ? model : compose(channelsOf(model));
    }),
};

const Operator channel{
    .names = "channel",
    .signature = "() -> image",
    .topic = Topic::internal,
    .help = "A channel of an input, on the device.",
    .lower = noLaunches(),
};

const Operator cached{
    .names = "cached",
    .signature = "() -> mask|image|list|labelling|range",
    .topic = Topic::internal,
    .help = "A result of an earlier run.",
    .lower = noLaunches(),
};

const Operator compose{
    .names = "model",
    .signature = "(channels: image) -> model",
    .topic = Topic::internal,
    .help = "A model from any number of channels.",
    .lower = noLaunches(),
};

}  // namespace voxql::ops
