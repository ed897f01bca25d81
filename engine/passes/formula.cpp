#include "passes/formula.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bitset>
#include <map>

#include "ops/operator.hpp"

namespace voxql {
namespace {

class FormulaWriter {
 public:
  FormulaWriter(const Graph& graph, const std::function<bool(NodeId)>& isInside) : graph_(graph), isInside_(isInside) {}

  Formula write(NodeId image, NodeId mask) {
    const std::size_t value = image == noNode ? none : lineOf(image), bits = mask == noNode ? none : lineOf(mask);
    formula_.onWords = image == noNode && std::ranges::none_of(lines_, [this](const Line& line) {
                         return isInside_(line.node) && roleOf(graph_[line.node]) == Role::voxels;
                       });
    formula_.reach = mask == noNode ? 0 : lines_[bits].reach;
    writeCode(value, bits);
    writeSource(value, bits);
    return std::move(formula_);
  }

 private:
  static constexpr std::size_t none = SIZE_MAX;

  /// One instruction, and one statement.
  struct Line {
    NodeId node;
    /// Earlier lines, or none for a number that it reads from the table itself.
    std::array<std::size_t, 3> operands{none, none, none};
    std::uint32_t place = 0, reach = 0;
    std::size_t lastReader = 0;
  };

  /// What reads no other line is loaded again for each use, just before it, which bounds the registers.
  bool isLoaded(NodeId id) const {
    return !isInside_(id) ||
           std::ranges::all_of(graph_[id].operands, [this](NodeId part) { return isScalar(graph_[part].type.kind); });
  }

  /// Each use of a number has a place by itself, so that two thresholds that happen to be equal make no new form.
  std::uint32_t placeOf(NodeId id) {
    const bool isNumber = isScalar(graph_[id].type.kind);
    std::vector<NodeId>& list = isNumber ? formula_.numbers : formula_.buffers;
    const std::size_t place = isNumber ? list.size() : std::ranges::find(list, id) - list.begin();
    if (place == list.size()) list.push_back(id);
    return static_cast<std::uint32_t>(place);
  }

  void addOperands(Line& line) {
    const Node& node = graph_[line.node];
    const bool isNear = roleOf(node) == Role::neighbourhood;
    for (const NodeId operand : node.operands) {
      if (!isLoaded(operand)) lineOf(operand);
    }
    for (std::size_t index = 0; index < node.operands.size(); ++index) {
      if ((node.op->takesDoubles || isNear) && isScalar(graph_[node[index]].type.kind)) {
        line.place = placeOf(node[index]);
      } else {
        line.operands.at(index) = lineOf(node[index]);
        line.reach = std::max(line.reach, lines_[line.operands.at(index)].reach + (isNear ? 1 : 0));
      }
    }
    for (const std::size_t operand : line.operands) {
      if (operand != none) lines_[operand].lastReader = lines_.size();
    }
  }

  std::size_t lineOf(NodeId id) {
    if (const auto found = std::ranges::find(lines_, id, &Line::node); found != lines_.end() && !isLoaded(id))
      return found - lines_.begin();
    Line line{id};
    if (isInside_(id)) {
      addOperands(line);
    } else {
      line.place = placeOf(id);
    }
    lines_.push_back(line);
    return lines_.size() - 1;
  }

  std::uint32_t codeOf(NodeId id) const {
    const Node& node = graph_[id];
    if (isInside_(id) && roleOf(node) == Role::neighbourhood) return ChainStep::near;
    if (isInside_(id)) return ChainStep::firstOperator + placeInCatalogue(*node.op);
    if (isValued(node.type.kind)) return ChainStep::loadVoxels + static_cast<std::uint32_t>(node.type.storage);
    if (node.type.kind == ValueKind::mask) return ChainStep::loadMask;
    return node.type.kind == ValueKind::number ? ChainStep::loadNumber : ChainStep::loadBool;
  }

  void writeCode(std::size_t value, std::size_t bits) {
    std::bitset<ChainStep::registers> taken;
    for (std::size_t index = 0; index < lines_.size(); ++index) {
      const Line& line = lines_[index];
      ChainStep step{codeOf(line.node), line.place, ChainStep::maskRegister + 1};
      for (std::size_t place = 0; place < line.operands.size(); ++place) {
        const std::size_t operand = line.operands.at(place);
        if (operand == none) continue;
        step.operands.at(place) = formula_.code[operand].result;
        if (lines_[operand].lastReader == index) taken.reset(formula_.code[operand].result);
      }
      while (taken.test(step.result)) ++step.result;
      if (index == value || index == bits)
        step.result = index == value ? ChainStep::imageRegister : ChainStep::maskRegister;
      taken.set(step.result);
      formula_.code.push_back(step);
    }
    if (bits == none) formula_.code.push_back({ChainStep::fullMask, 0, ChainStep::maskRegister});
  }

  std::string loadOf(const Line& line) const {
    const Type type = graph_[line.node].type;
    if (type.kind == ValueKind::number) return fmt::format("float_of(numbers[slot{}])", line.place);
    if (isScalar(type.kind)) return fmt::format("is_zero(numbers[slot{}]) ? 0u : ~0u", line.place);
    if (type.kind == ValueKind::labels) return fmt::format("((global const uint8*)in{})[at]", line.place);
    if (type.kind == ValueKind::mask) return fmt::format("LOAD_MASK(in{})", line.place);
    return fmt::format("load_octet({}, in{}, at)", openClName(type.storage), line.place);
  }

  std::string operationOf(const Line& line, const std::vector<std::string>& names) const {
    const Node& node = graph_[line.node];
    std::array<std::string, 3> operands;
    for (std::size_t index = 0; index < node.operands.size(); ++index) {
      const std::size_t operand = line.operands.at(index);
      operands.at(index) = operand == none ? fmt::format("numbers[slot{}]", line.place) : names[operand];
    }
    // The connectivity is part of the code where it can be, so that the rows which it leaves out cost nothing.
    if (roleOf(node) == Role::neighbourhood) {
      const std::optional<double> n = numberIn(graph_[node[1]].payload);
      operands[1] = node.op->admits(1, n) ? fmt::format("{:.0f}", n.value_or(0)) : "truncated(" + operands[1] + ")";
    }
    return fmt::format(fmt::runtime(node.op->lower.code.onVoxels), operands[0], operands[1], operands[2]);
  }

  void writeSource(std::size_t value, std::size_t bits) {
    std::string libraries, loads, operations;
    std::vector<std::string> names;
    std::map<std::string, std::string> nameOfText;
    for (const Line& line : lines_) {
      const Node& node = graph_[line.node];
      const bool isOperation = isInside_(line.node);
      if (isOperation && !node.op->lower.code.library.empty())
        libraries += fmt::format("#include \"{}.cl\"\n", node.op->lower.code.library);
      const bool isBits = node.type.kind == ValueKind::mask || node.type.kind == ValueKind::boolean;
      const std::string_view type = node.type.kind == ValueKind::labels ? "uint8" : isBits ? "Bits" : "float8";
      const std::string text = isOperation ? operationOf(line, names) : loadOf(line);
      const auto [known, isNew] = nameOfText.try_emplace(std::string(type) + text, fmt::format("t{}", names.size()));
      if (isNew) (isOperation ? operations : loads) += fmt::format("  const {} {} = {};\n", type, known->second, text);
      names.push_back(known->second);
    }
    const bool isWhole =
        value != none && !isInside_(lines_[value].node) && graph_[lines_[value].node].type.storage < Storage::float32;
    formula_.needsLibraries = !libraries.empty();
    formula_.source = fmt::format(
        "{}{}#define WHOLE_FORMULA {:d}\n"
        "INLINE Outcome formula(FORMULA_PLACE FORMULA_PARAMETERS) {{\n{}{}  RETURN({}, {});\n}}\n",
        signature(), libraries, isWhole, loads, operations, value == none ? "(float8)0" : names[value],
        bits == none ? "255" : names[bits]);
  }

  std::string signature() const {
    std::string parameters = "#define FORMULA_PARAMETERS , global const Real* numbers";
    std::string arguments = "#define FORMULA_ARGUMENTS , numbers";
    for (std::size_t index = 0; index < formula_.buffers.size(); ++index) {
      parameters += fmt::format(", global const uchar* restrict in{}", index);
      arguments += fmt::format(", in{}", index);
    }
    for (std::size_t index = 0; index < formula_.numbers.size(); ++index) {
      parameters += fmt::format(", const uint slot{}", index);
      arguments += fmt::format(", slot{}", index);
    }
    return parameters + "\n" + arguments + "\n";
  }

  const Graph& graph_;
  const std::function<bool(NodeId)>& isInside_;
  Formula formula_;
  std::vector<Line> lines_;
};

}  // namespace

Formula writeFormula(const Graph& graph, const std::function<bool(NodeId)>& isInside, NodeId image, NodeId mask) {
  return FormulaWriter(graph, isInside).write(image, mask);
}

}  // namespace voxql
