#include "passes/formula.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "ops/voxelwise/voxelwise.hpp"

namespace voxql {
namespace {

std::size_t positionIn(std::vector<NodeId>& list, NodeId node) {
  const std::size_t position = std::ranges::find(list, node) - list.begin();
  if (position == list.size()) list.push_back(node);
  return position;
}

class FormulaWriter {
 public:
  FormulaWriter(const Graph& graph, const std::function<bool(NodeId)>& isInside) : graph_(graph), isInside_(isInside) {}

  Formula write(NodeId image, NodeId mask) {
    formula_.onWords = image == noNode && !needsVoxels(mask);
    Body body;
    const std::string value = image == noNode ? "(float8)0" : expression(body, image);
    const std::string bits = mask == noNode ? "255" : expression(body, mask);
    if (formula_.onWords) {
      addWordFunction("formula", body, bits);
    } else {
      const bool whole = image != noNode && !isInside_(image) && graph_[image].type.storage < Storage::float32;
      functions_ += fmt::format("#define WHOLE_FORMULA {:d}\n", whole);
      functions_ += fmt::format(
          "#define BORDER(grid) (border_bits(grid, place_of(grid, at / 4)) >> 8 * (at % 4))\n"
          "INLINE Octet formula(const Grid grid, const uint at FORMULA_PARAMETERS) {{\n"
          "{}  const Octet result = {{as_float8({}), {}}};\n  return result;\n}}\n",
          body.statements, value, bits);
    }
    const std::string forWords =
        fmt::format("#define BORDER(grid) border_words(grid, at)\n#define HAS_NEAR {:d}\n", nearCount_ > 0);
    formula_.source = signature() + (formula_.onWords ? forWords : "") + functions_;
    return std::move(formula_);
  }

 private:
  struct Body {
    std::string statements;
    std::map<NodeId, std::string> names;
    int count = 0;
  };

  bool needsVoxels(NodeId id) {
    if (!isInside_(id) || std::ranges::find(visited_, id) != visited_.end()) return false;
    visited_.push_back(id);
    const Node& node = graph_[id];
    return roleOf(node) == Role::voxels ||
           std::ranges::any_of(node.operands, [this](NodeId operand) { return needsVoxels(operand); });
  }

  void addWordFunction(std::string_view name, const Body& body, const std::string& result) {
    functions_ +=
        fmt::format("INLINE Words {}(const Grid grid, const Piece at FORMULA_PARAMETERS) {{\n{}  return {};\n}}\n",
                    name, body.statements, result);
  }

  std::string exactNumber(NodeId id) {
    formula_.numbers.push_back(id);
    return fmt::format("numbers[slot{}]", formula_.numbers.size() - 1);
  }

  std::string leaf(NodeId id) {
    const Type type = graph_[id].type;
    if (isScalar(type.kind)) {
      const std::string number = exactNumber(id);
      return type.kind == ValueKind::number ? "(float)" + number : number + " != 0 ? ~0u : 0u";
    }
    const std::size_t index = positionIn(formula_.buffers, id);
    if (type.kind == ValueKind::labels) return fmt::format("((global const uint8*)in{})[at]", index);
    if (type.kind == ValueKind::image) return fmt::format("load_octet({}, in{}, at)", openClName(type.storage), index);
    return formula_.onWords ? fmt::format("load_words(in{}, at.word)", index) : fmt::format("in{}[at]", index);
  }

  /// Its code defines the function {0} from the function {1}, which gives its operand at any word. The
  /// connectivity {2} is part of the code where it can be, so that the rows which it leaves out cost nothing.
  std::string neighbourhood(const Node& node) {
    Body inner;
    const std::string result = expression(inner, node[0]);
    const int index = nearCount_++;
    addWordFunction(fmt::format("chain{}", index), inner, result);
    const std::optional<double> n = numberIn(graph_[node[1]].payload);
    const std::string connectivity =
        node.op->admits(1, n) ? fmt::format("{:.0f}", n.value_or(0)) : exactNumber(node[1]);
    functions_ += fmt::format(fmt::runtime(node.op->lower.code.onVoxels), fmt::format("near{}", index),
                              fmt::format("chain{}", index), connectivity) +
                  "\n";
    return fmt::format("near{}(grid, at FORMULA_ARGUMENTS)", index);
  }

  std::string operation(Body& body, const Node& node) {
    if (roleOf(node) == Role::neighbourhood) return neighbourhood(node);
    const std::string_view library = node.op->lower.code.library;
    if (!library.empty()) functions_ += fmt::format("#include \"{}.cl\"\n", library);
    std::array<std::string, 3> operands;
    for (std::size_t index = 0; index < node.operands.size(); ++index) {
      const bool isDouble = node.op->takesDoubles && isScalar(graph_[node[index]].type.kind);
      operands.at(index) = isDouble ? exactNumber(node[index]) : expression(body, node[index]);
    }
    return fmt::format(fmt::runtime(node.op->lower.code.onVoxels), operands[0], operands[1], operands[2]);
  }

  /// The name of a constant that holds the node's value.
  std::string expression(Body& body, NodeId id) {
    if (const auto found = body.names.find(id); found != body.names.end()) return found->second;
    const Node& node = graph_[id];
    const std::string code = isInside_(id) ? operation(body, node) : leaf(id);
    const bool isBits = node.type.kind == ValueKind::mask || node.type.kind == ValueKind::boolean;
    std::string name = fmt::format("t{}", body.count++);
    body.statements += fmt::format("  const {} {} = {};\n",
                                   node.type.kind == ValueKind::labels ? "uint8"
                                   : !isBits                           ? "float8"
                                   : formula_.onWords                  ? "Words"
                                                                       : "uint",
                                   name, code);
    // Each use of a number is a parameter by itself, so that two thresholds that happen to be equal compile nothing.
    if (!isScalar(node.type.kind) && !node.is(ops::fillImage)) body.names[id] = name;
    return name;
  }

  std::string signature() const {
    std::string parameters = "#define FORMULA_PARAMETERS , global const double* numbers";
    std::string arguments = "#define FORMULA_ARGUMENTS , numbers";
    for (std::size_t index = 0; index < formula_.buffers.size(); ++index) {
      parameters += fmt::format(", global const {}* restrict in{}", formula_.onWords ? "uint" : "uchar", index);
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
  std::string functions_;
  std::vector<NodeId> visited_;
  int nearCount_ = 0;
};

}  // namespace

Formula writeFormula(const Graph& graph, const std::function<bool(NodeId)>& isInside, NodeId image, NodeId mask) {
  return FormulaWriter(graph, isInside).write(image, mask);
}

}  // namespace voxql