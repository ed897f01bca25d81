// What specs/stdlib.imgql makes `frames` and `channels` from.
#include "ops/leaves.hpp"
#include "ops/lists/lists.hpp"

namespace voxql::ops {

static std::size_t framesOf(Term model) { return model.is(input) ? model.input().frames : 1; }

const Operator frameCount{
    .names = "numberOfFrames",
    .signature = "(m: model) -> number",
    .topic = Topic::library,
    .help = "1 unless it is a series.",
    .lower = expansion([](Term term) { return term.literal(static_cast<double>(framesOf(term[0]))); }),
};

const Operator frameAt{
    .names = "frameOfModel",
    .signature = "(m: model, index: number) -> model",
    .topic = Topic::library,
    .help = "A frame of a series, or any other model as it is.",
    .lower = expansion([](Term term) {
      // The choice among one keeps the check on the index alive.
      return framesOf(term[0]) == 1 ? either(term[1], term[0]) : term.make(frame, term[0].node().payload, {term[1].id});
    }),
};

const Operator channelCount{
    .names = "numberOfChannels",
    .signature = "(m: model) -> number",
    .topic = Topic::library,
    .help = "Its channels, opacity included.",
    .lower = expansion([](Term term) { return term.literal(static_cast<double>(channelsOf(term[0]).size())); }),
};

const Operator channelAt{
    .names = "channelOfModel",
    .signature = "(m: model, index: number) -> image",
    .topic = Topic::library,
    .help = "One of its channels.",
    .lower = expansion([](Term term) {
      const Payload source = term[0].node().payload;
      if (inputIn(source)) return term.make(channelOfFrame, source, {frameNumberOf(term[0]).id, term[1].id});
      std::vector<Term> operands = channelsOf(term[0]);
      operands.insert(operands.begin(), term[1]);
      return pick(operands);
    }),
};

}  // namespace voxql::ops
