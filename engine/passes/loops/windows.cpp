// Does a turn's work on a window around its region, wherever that gives the same bits.
//
// What does not vary is cropped, and so is right all over the window. An operator with a reach can be wrong within that
// reach of the window's edge. A mask that is the same everywhere outside some masks' boxes, as a region's dilation is,
// is right all over a window that holds those boxes with a margin. Only such masks, and measurements within them,
// leave a window.
#include "ops/regions/windows.hpp"

#include <map>

#include "ops/lists/lists.hpp"
#include "ops/regions/measures.hpp"
#include "ops/voxelwise/voxelwise.hpp"
#include "passes/loops/loop.hpp"

namespace voxql::ops {
namespace {

constexpr std::size_t mostBoxes = 4, mostWindows = 16;

Reach operator+(Reach a, Reach b) { return {a.steps + b.steps, a.millimetres + b.millimetres}; }
Reach wider(Reach a, Reach b) { return {std::max(a.steps, b.steps), std::max(a.millimetres, b.millimetres)}; }

/// What a window must hold: the boxes of these masks, and a margin around them.
struct Leeway {
  std::set<NodeId> masks;
  Reach margin;

  void include(const Leeway& other) {
    masks.insert(other.masks.begin(), other.masks.end());
    margin = wider(margin, other.margin);
  }
};

/// A mask is `outside` everywhere beyond `extent` from its room's boxes, and right all over a window with that room.
struct Confinement {
  Leeway room;
  Reach extent;
  bool outside = false;
};

/// How a value fares on a window.
struct Fate {
  /// An inner loop's window or a fold's accumulator is in it, or it is no mask or image.
  bool isBarred = false;
  /// Else it is cropped.
  bool isComputed = false;
  /// Whether computing it takes more than logic on masks.
  bool isCostly = false;
  /// On a window with that room, it is right but for so far from the edge.
  Leeway room;
  Reach spoilt;
  std::optional<Confinement> confinement;
};

class WindowMaker {
 public:
  explicit WindowMaker(Term loop) : loop_(loop) {}

  Term run() {
    const std::vector<Term> body = loop_.body();
    if (std::ranges::none_of(body, [this](Term part) { return loop_.isRegion(part); })) return loop_.term();
    for (const Term part : body) {
      fates_[part.id] = analyse(part);
      const Leeway* const room = roomToLeave(part);
      if (room == nullptr || (windows_.size() == mostWindows && !windows_.contains(room->masks))) continue;
      windows_[room->masks].room.include(*room);
    }
    return loop_.rebuilt([this](Term part, Term copy) {
      const Leeway* const room = roomToLeave(part);
      if (room != nullptr && windows_.contains(room->masks)) {
        const std::optional<Confinement>& confinement = fates_.at(part.id).confinement;
        copy = onWindow(part, windows_.at(room->masks));
        if (confinement) copy = paste(copy, part.literal(confinement->outside));
      }
      whole_.emplace(part.id, copy);
      return copy;
    });
  }

 private:
  struct OpenWindow {
    Leeway room;
    std::optional<Term> box;
    Successors computed;
  };

  Term termOf(NodeId id) const { return {loop_.term().graph, id}; }

  static Fate cropped(Term term) {
    Fate fate{.isBarred = term.kind() != ValueKind::mask && !isValued(term.kind())};
    if (term.kind() == ValueKind::mask) fate.confinement = {{{term.id}}};
    return fate;
  }

  Fate fateOf(Term term) const {
    if (fates_.contains(term.id)) return fates_.at(term.id);
    const std::vector<Term> inner = loop_.innerVariables(term);
    const auto isAccumulator = [](Term variable) { return variable.is(accumulator); };
    return !inner.empty() && (std::ranges::any_of(inner, isAccumulator) || isOnInnerWindow(term)) ? Fate{true}
                                                                                                  : cropped(term);
  }

  /// What is on a window is made from a crop by operators that stay on it.
  static bool isOnInnerWindow(Term term) {
    while (!term.is(crop)) {
      const std::vector<Term> operands = term.operands();
      const auto next = std::ranges::find_if(
          operands, [](Term operand) { return liesOnGrid(operand.kind()) && !isFill(operand.node()); });
      if (term.node().op->spansGrids || term.node().op->binds > 0 || next == operands.end()) return false;
      term = *next;
    }
    return true;
  }

  /// Regions' boxes are all found at once; any other costs a pass, and one that does not vary is often large.
  std::size_t priceOf(const Leeway& room) {
    std::size_t price = 0;
    for (const NodeId mask : room.masks)
      price += loop_.isRegion(termOf(mask)) ? 0 : loop_.varies(termOf(mask)) ? 1 : 2 * mostBoxes;
    return price;
  }

  bool suits(const Leeway& room) const {
    return room.masks.size() <= mostBoxes &&
           std::ranges::any_of(room.masks, [this](NodeId id) { return loop_.varies(termOf(id)); });
  }

  /// The room and the extent that follow where the `confined` operands are taken as such, and the others as they come.
  Confinement relyingOn(Term part, const std::vector<std::size_t>& confined, Reach reach) const {
    Confinement result;
    Reach spoilt;
    for (std::size_t index = 0; index < part.node().operands.size(); ++index) {
      const Fate fate = liesOnGrid(part[index].kind()) ? fateOf(part[index]) : Fate();
      if (std::ranges::count(confined, index) > 0 && fate.confinement) {
        result.room.include(fate.confinement->room);
        result.extent = wider(result.extent, fate.confinement->extent + reach);
      } else {
        result.room.include(fate.room);
        spoilt = wider(spoilt, fate.spoilt + reach);
      }
    }
    result.room.margin = wider(result.room.margin, result.extent + spoilt);
    return result;
  }

  /// Asks the operator's identities what it gives where one of its masks, or each, is constant.
  std::optional<Confinement> confine(Term part, Reach reach) {
    std::vector<std::vector<std::size_t>> choices(1);
    for (std::size_t index = 0; index < part.node().operands.size(); ++index) {
      if (part[index].kind() != ValueKind::mask || !fateOf(part[index]).confinement) continue;
      choices.back().push_back(index);
      choices.insert(choices.end() - 1, {index});
    }
    std::optional<Confinement> best;
    for (const std::vector<std::size_t>& choice : choices) {
      std::vector<Term> operands = part.operands();
      for (const std::size_t index : choice)
        operands[index] = filledMask(part, fateOf(part[index]).confinement.value().outside);
      const std::optional<double> outside = filling(withIdentities(loop_.copyOf(part, operands)));
      if (!outside) continue;
      Confinement found = relyingOn(part, choice, reach);
      found.outside = *outside != 0;
      if (found.room.masks.size() <= mostBoxes && (!best || priceOf(found.room) < priceOf(best->room))) best = found;
    }
    return best;
  }

  Fate analyse(Term part) {
    const Operator& op = *part.node().op;
    Fate fate{.isComputed = true, .isCostly = roleOf(part.node()) == Role::opaque};
    bool readsField = false;
    for (const Term operand : part.operands()) {
      if (!liesOnGrid(operand.kind()) || isFill(operand.node())) continue;
      const Fate given = fateOf(operand);
      if (given.isBarred) return part.is(paste) ? cropped(part) : Fate{true};
      readsField = true;
      fate.isCostly |= given.isCostly || isValued(operand.kind());
      fate.room.include(given.room);
      fate.spoilt = wider(fate.spoilt, given.spoilt);
    }
    if (part.is(crop)) return {true};
    if (!readsField) return cropped(part);
    if (loop_.isRegion(part)) return {.isComputed = true, .confinement = cropped(part).confinement};

    const std::optional<Reach> reach = isVoxelwise(part)              ? Reach()
                                       : op.locality.reach != nullptr ? op.locality.reach(part)
                                                                      : std::nullopt;
    if (reach) {
      fate.spoilt = fate.spoilt + *reach;
      if (part.kind() == ValueKind::mask) fate.confinement = confine(part, *reach);
      return fate.room.masks.size() <= mostBoxes ? fate : cropped(part);
    }
    for (const std::size_t index : op.locality.within) {
      const std::optional<Confinement> given = fateOf(part[index]).confinement;
      if (!given || (given->outside && !op.locality.byOutline)) return cropped(part);
    }
    const Confinement held = relyingOn(part, op.locality.within, {});
    if (op.locality.within.empty() || !suits(held.room)) return cropped(part);
    fate.room = held.room;
    fate.spoilt = {};
    if (part.kind() == ValueKind::mask) fate.confinement = held;
    return fate;
  }

  /// Null unless the whole grid's value can be had from a window, and that is likely to pay.
  const Leeway* roomToLeave(Term part) {
    const Fate& fate = fates_.at(part.id);
    const Leeway* const room = fate.confinement          ? &fate.confinement->room
                               : liesOnGrid(part.kind()) ? nullptr
                                                         : &fate.room;
    return fate.isComputed && room != nullptr && suits(*room) && (fate.isCostly || priceOf(*room) == 0) ? room
                                                                                                        : nullptr;
  }

  Term whole(Term part) const { return loop_.varies(part) ? whole_.at(part.id) : part; }

  Term boxOf(Term mask) {
    if (!loop_.isRegion(mask)) return boxOfMask(whole(mask));
    loop_.standAt(mask);
    std::vector<Term> ends = boxesOfRegions(loop_.valuesOf(mask[1]).value(), mask[0]);
    for (Term& end : ends) end = cell(end, loop_.term()[1], mask.literal(0.0));
    return gather(ends);
  }

  Term boxFor(const Leeway& room, Term part) {
    std::vector<Term> operands;
    for (const double spacing : termOf(*room.masks.begin()).grid().spacing) {
      operands.push_back(part.literal(room.margin.steps + std::ceil(room.margin.millimetres / spacing) + 1));
    }
    for (const NodeId mask : room.masks) operands.push_back(boxOf(termOf(mask)));
    return boxAround(operands);
  }

  Term onWindow(Term root, OpenWindow& window) {
    const Term box = window.box ? *window.box : window.box.emplace(boxFor(window.room, root));
    const auto isWanting = [&](Term part) {
      return (part == root || liesOnGrid(part.kind())) && fates_.at(part.id).isComputed &&
             !window.computed.contains(part.id);
    };
    for (const Term part : loop_.partsUnder(root, isWanting)) {
      std::vector<Term> operands = part.operands();
      for (Term& operand : operands) {
        // A formula has its constants written into it.
        const bool staysWhole =
            !liesOnGrid(operand.kind()) || (isFill(operand.node()) && roleOf(part.node()) != Role::opaque);
        operand = staysWhole                             ? whole(operand)
                  : window.computed.contains(operand.id) ? window.computed.at(operand.id)
                                                         : crop(whole(operand), box);
      }
      window.computed.emplace(part.id, loop_.copyOf(part, operands));
    }
    return window.computed.at(root.id);
  }

  Loop loop_;
  std::unordered_map<NodeId, Fate> fates_;
  std::map<std::set<NodeId>, OpenWindow> windows_;
  Successors whole_;
};

}  // namespace
}  // namespace voxql::ops

voxql::Term voxql::withWindows(Term loop) { return ops::WindowMaker(loop).run(); }
