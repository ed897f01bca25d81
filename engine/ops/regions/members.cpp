#include "ops/regions/members.hpp"

#include "ops/statistics/statistics.hpp"

namespace voxql::ops {
namespace {

bool isLabel(double key) { return key >= 0 && key < 0x1p32 && key == std::floor(key); }

/// Every measurement asks, so it has no branch.
bool countsUp(const std::vector<double>& keys) {
  std::uint64_t gaps = 0;
  for (std::size_t at = 1; at < keys.size(); ++at) gaps |= std::bit_cast<std::uint64_t>(keys[at] - keys[at - 1] - 1);
  return gaps == 0;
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

RegionSlots::RegionSlots(const std::vector<double>& keys) : labelCount_(static_cast<std::uint32_t>(keys.size())) {
  if (keys.empty()) return;
  if (isLabel(keys.front()) && isLabel(keys.back()) && countsUp(keys)) {
    firstLabel_ = static_cast<std::uint32_t>(keys.front());
    return;
  }
  for (const double key : keys) {
    if (isLabel(key)) labels_.push_back(static_cast<std::uint32_t>(key));
  }
  if (!std::ranges::is_sorted(labels_)) std::ranges::sort(labels_);
  labels_.erase(std::unique(labels_.begin(), labels_.end()), labels_.end());
  labelCount_ = static_cast<std::uint32_t>(labels_.size());
  if (labelCount_ > 0) firstLabel_ = labels_.front();
  for (const double key : keys) {
    const bool isInPlace = slots_.size() < labelCount_ && labels_[slots_.size()] == key;
    const auto found = isInPlace      ? labels_.begin() + std::ssize(slots_)
                       : isLabel(key) ? std::ranges::lower_bound(labels_, key)
                                      : labels_.end();
    slots_.push_back(static_cast<std::uint32_t>(found - labels_.begin()));
  }
}

Column RegionSlots::byKey(std::vector<double> values) const {
  if (slots_.empty()) {
    values.pop_back();
    return columnOf(std::move(values));
  }
  std::vector<double> ordered(slots_.size());
  std::ranges::transform(slots_, ordered.begin(), [&values](std::uint32_t slot) { return values[slot]; });
  return columnOf(std::move(ordered));
}

void RegionSlots::launch(const Call& call, std::string_view kernel, std::size_t groups, const Buffer& map,
                         const Buffer& mask, std::initializer_list<Argument> arguments) const {
  if (!table_ && !labels_.empty()) table_ = onDevice(call.queue, labels_);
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
    .signature = "(ks: numbers, L: labels, a: mask) -> members",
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

const Operator spreadToMask = spreading("(ks: numbers, L: labels, a: mask, values: numbers) -> mask");
const Operator spreadToImage = spreading("(ks: numbers, L: labels, a: mask, values: numbers) -> image");
const Operator spreadToLabels = spreading("(ks: numbers, L: labels, a: mask, values: numbers) -> labels");

}  // namespace voxql::ops
