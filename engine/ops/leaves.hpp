#pragma once

#include "ops/operator.hpp"

namespace voxql::ops {

/// Their payloads are a number, a bool or a StringId; an InputId; an InputChannel; and a CachedId.
extern const Operator literal, input, channel, cached;
/// These have an InputId, and read the frame that their first operand numbers: as a model, one of its channels, and
/// as a label map.
extern const Operator frame, channelOfFrame, labelsOfFrame;
/// Models whose channels are their operands: grey or colours, and any others.
extern const Operator compose, composePlain;

/// These throw ArgumentError for a series.
std::vector<Term> channelsOf(Term model);
/// The number of the frame that an input, or a frame of one, stands for.
Term frameNumberOf(Term model);

bool hasColours(Term model);
/// A model like this one, with other channels.
inline Term withChannels(Term model, const std::vector<Term>& channels) {
  return (hasColours(model) ? compose : composePlain)(channels);
}

}  // namespace voxql::ops
