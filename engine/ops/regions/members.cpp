#include "ops/regions/members.hpp"

#include "ops/statistics/statistics.hpp"

namespace voxql::ops {
namespace {

bool isLabel(double key) { return key >= 0 && key < 0x1p32 && key == std::floor(key); }

Column numberRegions(const Call& call) {
  const std::vector<double>& keys = call[0].list();
  const auto isGap = [](double key, double next) { return next != key + 1; };
  if (keys.empty()) return columnOf({0, 1});
  if (isLabel(keys.front()) && isLabel(keys.back()) && std::ranges::adjacent_find(keys, isGap) == keys.end()) {
    return columnOf({static_cast<double>(keys.size()), keys.front()});
  }
  std::vector<double> labels;
  std::ranges::copy_if(keys, std::back_inserter(labels), isLabel);
  if (!std::ranges::is_sorted(labels)) std::ranges::sort(labels);
  labels.erase(std::unique(labels.begin(), labels.end()), labels.end());
  std::vector<double> slots{static_cast<double>(labels.size()), labels.empty() ? 1 : labels.front()};
  slots.insert(slots.end(), labels.begin(), labels.end());
  const bool areInPlace = keys == labels;
  for (std::size_t key = 0; key < keys.size(); ++key) {
    const auto found = areInPlace           ? labels.begin() + static_cast<std::ptrdiff_t>(key)
                       : isLabel(keys[key]) ? std::ranges::lower_bound(labels, keys[key])
                                            : labels.end();
    slots.push_back(static_cast<double>(found - labels.begin()));
  }
  return columnOf(std::move(slots));
}

Buffer onDevice(Queue& queue, const std::vector<std::uint32_t>& words) {
  Buffer buffer = queue.allocate(4 * words.size());
  queue.write(buffer, std::as_bytes(std::span(words)));
  return buffer;
}

Field spreadValues(const Call& call) {
  const RegionSlots regions(call[0].list());
  const std::vector<double>& values = call[3].list();
  std::vector<std::uint32_t> bits(regions.count());
  for (std::size_t key = 0; key < values.size(); ++key) {
    bits[regions.slotOf(key)] = call.result.kind == ValueKind::labels
                                    ? static_cast<std::uint32_t>(values[key])
                                    : std::bit_cast<std::uint32_t>(static_cast<float>(values[key]));
  }
  const Buffer out = call.queue.allocate(call.layout.bytesOf(call.result));
  regions.launch(call, "spread_values", call.queue.groupsFor(call.layout.octets()), call[1].buffer, call[2].buffer,
                 {onDevice(call.queue, bits), std::uint32_t{call.result.kind == ValueKind::mask}, out});
  return {out, call.result.storage};
}

}  // namespace

const Operator slotsOf{
    .names = "slots",
    .signature = "(ks: numbers) -> numbers",
    .topic = Topic::internal,
    .help = "A place for each region that the keys name.",
    .lower = toList(numberRegions),
};

RegionSlots::RegionSlots(std::span<const double> slots) {
  if (slots.size() < 2) return;
  labelCount_ = static_cast<std::uint32_t>(slots[0]);
  firstLabel_ = static_cast<std::uint32_t>(slots[1]);
  if (slots.size() == 2) return;
  labels_ = slots.subspan(2, labelCount_);
  slots_ = slots.subspan(2 + labelCount_);
}

Column RegionSlots::byKey(std::vector<double> values) const {
  if (slots_.empty()) {
    values.pop_back();
    return columnOf(std::move(values));
  }
  std::vector<double> ordered(slots_.size());
  std::ranges::transform(slots_, ordered.begin(),
                         [&values](double slot) { return values[static_cast<std::size_t>(slot)]; });
  return columnOf(std::move(ordered));
}

void RegionSlots::launch(const Call& call, std::string_view kernel, std::size_t groups, const Buffer& map,
                         const Buffer& mask, std::initializer_list<Argument> arguments) const {
  if (!table_ && !labels_.empty()) table_ = onDevice(call.queue, {labels_.begin(), labels_.end()});
  const std::array slots{firstLabel_, labelCount_, table_ ? 1U : 0U, map ? 1U : 0U};
  std::vector<Argument> all{call.layout, slots, table_, map, mask};
  all.insert(all.end(), arguments);
  call.queue.launch({"regions/members", kernel}, groups, all);
}

Buffer RegionSlots::gather(const Call& call, const Buffer& map, const Buffer& mask, bool onlyCorners) const {
  const std::size_t octets = call.layout.octets();
  const Buffer counts = newFilled(call.queue, count()), kept = call.newMask();
  launch(call, "count_members", call.queue.fewGroupsFor(octets), map, mask, {std::uint32_t{onlyCorners}, kept, counts});
  const Buffer starts = prefixSums(call, counts, count(), Summed::values);
  // Room in steps, so that the pool can reuse it for another number of regions.
  Buffer gathered = call.queue.allocate(4 * (call.grid.voxelCount() + std::bit_ceil(count() + 1)));
  launch(call, "gather_members", call.queue.groupsFor(octets), map, kept, {starts, counts, gathered});
  return gathered;
}

const Operator members{
    .names = "members",
    .signature = "(slots: numbers, L: labels, a: mask) -> members",
    .topic = Topic::internal,
    .help = "The voxels of a that have each label.",
    .lower =
        [](const Call& call) {
          return Field{RegionSlots(call[0].list()).gather(call, call[1].buffer, call[2].buffer)};
        },
};

static Operator spreading(const Signature& signature) {
  return {
      .names = "spread",
      .signature = signature,
      .topic = Topic::internal,
      .help = "Where a has one of those labels, the last value that goes with it; elsewhere 0.",
      .lower = spreadValues,
  };
}

const Operator spreadToMask = spreading("(slots: numbers, L: labels, a: mask, values: numbers) -> mask");
const Operator spreadToImage = spreading("(slots: numbers, L: labels, a: mask, values: numbers) -> image");
const Operator spreadToLabels = spreading("(slots: numbers, L: labels, a: mask, values: numbers) -> labels");

}  // namespace voxql::ops
