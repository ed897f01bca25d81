#include "ops/regions/labels.hpp"

#include <fmt/format.h>

#include "core/limits.hpp"
#include "ops/leaves.hpp"
#include "ops/lists/lists.hpp"
#include "ops/voxelwise/voxelwise.hpp"

namespace voxql::ops {

void refuseLabels(const std::string& whose) {
  throw ArgumentError(
      fmt::format("{} has a value that is not within 0.05 of a whole number from 0 to 4294967295", whose));
}

/// Marks which pages of 65,536 labels occur, and then which labels of those pages; see kernels/regions/ids.cl.
static Column listIds(const Call& call) {
  constexpr std::uint32_t pageWords = 2048, pagesAtOnce = 256;
  const Kernel mark{"regions/ids", "mark_ids"};
  const auto marked = [&](std::size_t words, const Buffer& pages) {
    const Buffer bits = newFilled(call.queue, words);
    call.launchWith(call.formula, mark, call.queue.groupsFor(call.layout.octets()),
                    {call.layout, pages, static_cast<std::uint32_t>(pages.bytes() / 4), bits});
    std::vector<std::uint32_t> set, read = readWords(call.queue, bits, words);
    for (std::uint32_t word = 0; word < words; ++word) {
      for (; read[word] != 0; read[word] &= read[word] - 1) set.push_back(32 * word + std::countr_zero(read[word]));
    }
    return set;
  };
  const std::vector<std::uint32_t> pages = marked(pageWords, {});
  std::vector<double> ids;
  for (std::size_t first = 0; first < pages.size(); first += pagesAtOnce) {
    const auto some = std::span(pages).subspan(first, std::min<std::size_t>(pagesAtOnce, pages.size() - first));
    for (const std::uint32_t bit : marked(some.size() * pageWords, call.queue.constant(std::as_bytes(some)))) {
      ids.push_back(some[bit >> 16] << 16 | (bit & 0xffff));
    }
    if (ids.size() > limits::items)
      throw ArgumentError(fmt::format("the labels are past the limit of {} items", limits::items));
  }
  return columnOf(std::move(ids));
}

const Operator labelsOfImage{
    .names = "labels",
    .signature = "(u: image) -> labels",
    .topic = Topic::labels,
    .help = "Its values, each of which must be within 0.05 of a label.",
    .lower = reduction([](const Call& call) -> Field {
      const Buffer out = call.newImage(Storage::uint32), flags = newFilled(call.queue, 1);
      call.launchWith(call.formula, {"regions/to_labels", "to_labels"}, call.queue.groupsFor(call.layout.octets()),
                      {call.layout, out, flags});
      if (readWords(call.queue, flags, 1)[0] != 0) refuseLabels("the image");
      return {out, Storage::uint32};
    }),
};

const Operator labelsOfModel{
    .names = "labels",
    .signature = "(m: model) -> labels",
    .topic = Topic::labels,
    .help = "The values of its one channel, exactly, or the indices of a picture with a palette.",
    .lower = expansion([](Term term) {
      const Term model = term[0];
      if (inputIn(model.node().payload) && model.input().keepsLabelsOnHost) {
        return term.make(labelsOfFrame, model.node().payload, {frameNumberOf(model).id});
      }
      const std::vector<Term> channels = channelsOf(model);
      if (channels.size() == 1) return labelsOfImage(channels[0]);
      throw ArgumentError(
          fmt::format("the model has {} channels and no palette; take one from channels(m)", channels.size()));
    }),
};

const Operator ids{
    .names = "ids",
    .signature = "(L: labels) -> numbers",
    .topic = Topic::labels,
    .help = "The labels that occur, ascending, without 0.",
    .simplify =
        [](Term term) {
          const Term one = term.literal(1.0);
          return term[0].is(labelsOfMask) ? steppedRange(one, add(components(term[0].operands()), one), one) : term;
        },
    .lower = toList(listIds, Role::reduction),
};

const Operator labelsAsImage{
    .names = "asImage",
    .signature = "(L: labels) -> image",
    .topic = Topic::internal,
    .help = "Each label, rounded to float32.",
    .lower = formulaPart(Role::voxels, "convert_float8({0})"),
};

const Operator hasLabel{
    .names = "==",
    .signature = "(L: labels, k: number) -> mask",
    .topic = Topic::labels,
    .help = "Where the label is exactly k.",
    .takesDoubles = true,
    .lower = formulaPart(Role::voxels,
                         "is_equal(real_of_whole(truncated({1})), {1}) ? pack_bits({0} == truncated({1})) : 0"),
};

const Operator sameLabels{
    .names = "==",
    .signature = "(L: labels, M: labels) -> mask",
    .topic = Topic::labels,
    .help = "Where the labels are exactly the same.",
    .mirror = &sameLabels,
    .lower = formulaPart(Role::voxels, "pack_bits({0} == {1})"),
};

const Operator noLabels{
    .names = "noLabels",
    .signature = "() -> labels",
    .topic = Topic::library,
    .help = "0 at every voxel.",
    .lower = formulaPart(Role::voxels, "0"),
};

const Operator relabel{
    .names = "withLabel",
    .signature = "(L: labels, a: mask, k: number) -> labels",
    .topic = Topic::library,
    .help = "k inside a, and L outside.",
    .takesDoubles = true,
    .lower = formulaPart(Role::voxels, "select({0}, (uint8)truncated({2}), unpack_bits({1}))"),
};

const Operator checkedLabels{
    .names = "checkedLabels",
    .signature = "(ks: numbers) -> numbers",
    .topic = Topic::library,
    .help = "The label that each is within 0.05 of.",
    .lower = toList([](const Call& call) {
      std::vector<double> labels = call[0].list();
      for (double& number : labels) {
        const double label = std::round(number);
        if (!(std::abs(label - number) <= 0.05 && label >= 0 && label < 0x1p32)) refuseLabels("the list");
        number = label;
      }
      return columnOf(std::move(labels));
    }),
};

}  // namespace voxql::ops
