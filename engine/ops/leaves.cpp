#include "ops/leaves.hpp"

#include <fmt/format.h>

namespace voxql::ops {

Term frameNumberOf(Term model) {
  if (model.is(frame)) return model[0];
  if (model.input().frames == 1) return model.literal(0.0);
  throw ArgumentError(
      fmt::format("{} is a time series of {} frames; frames(m) gives them as a list, and frames(m)[0] the first",
                  model.input().name, model.input().frames));
}

std::vector<Term> channelsOf(Term model) {
  const std::optional<InputId> source = inputIn(model.node().payload);
  if (!source) return model.operands();
  const Term number = frameNumberOf(model);
  std::vector<Term> channels;
  for (std::uint32_t index = 0; index < model.input().channels; ++index) {
    channels.push_back(model.is(frame) ? model.make(channelOfFrame, *source, {number.id, model.literal(1.0 * index).id})
                                       : model.make(channel, InputChannel{*source, index}));
  }
  return channels;
}

bool hasColours(Term model) { return inputIn(model.node().payload) ? model.input().hasColours : model.is(compose); }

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
    .lower = noLaunches(),
};

const Operator channel{
    .names = "channel",
    .signature = "() -> image",
    .topic = Topic::internal,
    .help = "A channel of an input, on the device.",
    .lower = noLaunches(),
};

const Operator frame{
    .names = "frame",
    .signature = "(frame: number) -> model",
    .topic = Topic::internal,
    .help = "A frame of a series.",
    .lower = noLaunches(),
};

const Operator channelOfFrame{
    .names = "channel",
    .signature = "(frame: number, channel: number) -> image",
    .topic = Topic::internal,
    .help = "A channel that the run chooses. A series has one frame at a time on the device.",
    .lower = noLaunches(),
};

const Operator labelsOfFrame{
    .names = "labels",
    .signature = "(frame: number) -> labels",
    .topic = Topic::internal,
    .help = "The values that the host has, exactly.",
    .lower = noLaunches(),
};

const Operator cached{
    .names = "cached",
    .signature = "() -> any",
    .topic = Topic::internal,
    .help = "A result of an earlier run.",
    .lower = noLaunches(),
};

const Operator compose{
    .names = "model",
    .signature = "(channels: image) -> model",
    .topic = Topic::internal,
    .help = "A model from 1 to 4 channels.",
    .lower = noLaunches(),
};

const Operator composePlain{
    .names = "model",
    .signature = "(channels: image) -> model",
    .topic = Topic::internal,
    .help = "A model from channels that are no colours.",
    .lower = noLaunches(),
};

}  // namespace voxql::ops
