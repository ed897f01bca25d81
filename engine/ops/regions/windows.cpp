#include "ops/regions/windows.hpp"

#include <bit>

namespace voxql::ops {
namespace {

/// Lengths are 2^k or 3 * 2^k, so that the pool holds buffers of few sizes.
std::size_t roundedLength(std::size_t length) {
  const std::size_t power = std::bit_ceil(length);
  return length <= power / 4 * 3 ? power / 4 * 3 : power;
}

/// One that holds the box. An axis keeps a length above 1, so a 3D grid's window is 3D.
PlacedGrid windowOn(const PlacedGrid& whole, const std::vector<double>& box) {
  PlacedGrid window = whole;
  window.wholeSize = whole.size;
  for (std::size_t axis = 0; axis < 3 && box.size() == 6; ++axis) {
    const std::size_t unit = axis == 0 ? 32 : 1, units = (whole.size[axis] + unit - 1) / unit;
    const auto unitOf = [&](double index) {
      return static_cast<std::size_t>(std::fmin(std::fmax(index, 0), static_cast<double>(whole.size[axis] - 1))) / unit;
    };
    const std::size_t first = unitOf(box[axis]), needed = unitOf(box[3 + axis]) - first + 1;
    const std::size_t length = std::min(roundedLength(std::max<std::size_t>(needed, axis == 0 ? 1 : 4)), units);
    window.start[axis] = std::min(first, units - length) * unit;
    window.size[axis] = std::min(length * unit, whole.size[axis] - window.start[axis]);
  }
  return window;
}

void copyWindow(const Call& call, std::string_view kernel, const PlacedGrid& window, std::uint32_t setting,
                const Buffer& out) {
  const auto along = [&window](std::size_t axis) { return static_cast<std::uint32_t>(window.start[axis]); };
  call.launchOver(
      {"regions/windows", kernel}, out.bytes() / 4,
      {Layout(window), call.layout, std::array{along(0) / 32, along(1), along(2), 0U}, setting, call[0].buffer, out});
}

Column findBox(const Call& call) {
  const std::size_t groups = std::min<std::size_t>(call.queue.fewGroupsFor(call.layout.words), 128);
  const Buffer partials = call.queue.allocate(32 * groups);
  call.queue.launch({"regions/windows", "bound_mask"}, groups, {call.layout, call[0].buffer, partials});
  std::vector<std::uint32_t> least = readWords(call.queue, partials, 8 * groups);
  for (std::size_t at = 8; at < least.size(); ++at) least[at % 8] = std::min(least[at % 8], least[at]);
  std::vector<double> box(6, NAN);
  for (std::size_t end = 0; end < 6 && least[0] != ~0U; ++end) box[end] = end < 3 ? least[end] : ~least[end];
  return columnOf(std::move(box));
}

}  // namespace

const Operator boxOfMask{
    .names = "boxOf",
    .signature = "(a: mask) -> numbers",
    .topic = Topic::internal,
    .help = "Its bounding box.",
    .lower = toList(findBox, Role::opaque),
};

const Operator boxAround{
    .names = "boxAround",
    .signature = "(alongX: number, alongY: number, alongZ: number, box: numbers) -> numbers",
    .topic = Topic::internal,
    .help = "The box around any number of others, with those margins.",
    .lower = toList([](const Call& call) {
      std::vector<double> box(6, NAN);
      for (const Operand& inner : std::span(call.operands).subspan(3)) {
        for (std::size_t axis = 0; axis < 3; ++axis) {
          box[axis] = std::fmin(box[axis], inner.list()[axis] - call[axis].value);
          box[3 + axis] = std::fmax(box[3 + axis], inner.list()[3 + axis] + call[axis].value);
        }
      }
      return columnOf(std::move(box));
    }),
};

const Operator crop{
    .names = "crop",
    .signature = "(p: mask|image|labels, box: numbers) -> any",
    .topic = Topic::internal,
    .help = "p on a window that holds the box.",
    .kindFrom = 0,
    .spansGrids = true,
    .keepsStorage = true,
    .lower = [](const Call& call) -> Field {
      const auto window = std::make_shared<const PlacedGrid>(windowOn(call.grid, call[1].list()));
      const Layout layout(*window);
      const Buffer out = call.queue.allocate(layout.bytesOf(call.result));
      copyWindow(call, "crop", *window, static_cast<std::uint32_t>(out.bytes() / layout.maskBytes()), out);
      return {out, call.result.storage, window};
    },
};

const Operator paste{
    .names = "paste",
    .signature = "(a: mask, outside: bool) -> mask",
    .topic = Topic::internal,
    .help = "A window's mask on the whole grid.",
    .rules = {{"outside", mustBe::anything}},
    .spansGrids = true,
    .lower = [](const Call& call) -> Field {
      const Buffer out = call.newMask();
      copyWindow(call, "paste", call[0].window ? *call[0].window : call.grid, call[1].value != 0 ? ~0U : 0U, out);
      return {out};
    },
};

}  // namespace voxql::ops
