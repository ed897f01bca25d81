#include "passes/formula.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "ops/primitives.hpp"

namespace voxql {
namespace {

std::size_t positionIn(std::vector<NodeId>& list, NodeId node) {
  const std::size_t position = std::ranges::find(list, node) - list.begin();
  if (position == list.size()) list.push_back(node);
  return position;
}

class FormulaWriter {
 public:
  explicit FormulaWriter(const FormulaScope& scope) : scope_(scope) {}

  Formula write(NodeId image, NodeId mask) {
    formula_.onWords = image == noNode && !needsVoxels(mask);
    Body body;
    const std::string value = image == noNode ? "(float8)0" : expression(body, image);
    const std::string bits = mask == noNode ? "255" : expression(body, mask);
    if (formula_.onWords) {
      addWordFunction("formula", body, bits);
    } else {
      const bool whole = image != noNode && !scope_.isInside(image) && scope_.storageOf(image) != Storage::float32;
      functions_ += fmt::format("#define WHOLE_FORMULA {:d}\n", whole);
      functions_ += fmt::format(
          "#define BORDER (border_bits(grid, place_of(grid, at / 4)) >> 8 * (at % 4))\n"
          "INLINE Octet formula(const Grid grid, const uint at FORMULA_PARAMETERS) {{\n"
          "{}  const Octet result = {{{}, {}}};\n  return result;\n}}\n",
          body.statements, value, bits);
    }
    const std::string forWords =
        fmt::format("#define BORDER border_words(grid, at)\n#define HAS_NEAR {:d}\n", nearCount_ > 0);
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
    if (!scope_.isInside(id) || std::ranges::find(visited_, id) != visited_.end()) return false;
    visited_.push_back(id);
    const Node& node = scope_.graph[id];
    return primitive(node.op).role == Role::voxels ||
           std::ranges::any_of(node.operands(), [this](NodeId operand) { return needsVoxels(operand); });
  }

  void addWordFunction(std::string_view name, const Body& body, const std::string& result) {
    functions_ +=
        fmt::format("INLINE Words {}(const Grid grid, const Piece at FORMULA_PARAMETERS) {{\n{}  return {};\n}}\n",
                    name, body.statements, result);
  }

  std::string leaf(NodeId id) {
    const Type type = scope_.graph[id].type;
    if (isScalar(type)) {
      formula_.numbers.push_back(id);
      const std::string number = fmt::format("numbers[slot{}]", formula_.numbers.size() - 1);
      return type == Type::number ? "(float)" + number : number + " != 0 ? ~0u : 0u";
    }
    const std::size_t index = positionIn(formula_.buffers, id);
    if (type == Type::image) return fmt::format("load_octet({}, in{}, at)", openClName(scope_.storageOf(id)), index);
    return formula_.onWords ? fmt::format("load_words(in{}, at.word)", index) : fmt::format("in{}[at]", index);
  }

  std::string near(NodeId operand) {
    Body inner;
    const std::string result = expression(inner, operand);
    const int index = nearCount_++;
    addWordFunction(fmt::format("chain{}", index), inner, result);
    functions_ += fmt::format("DEFINE_NEAR(near{0}, chain{0})\n", index);
    return fmt::format("near{}(grid, at FORMULA_ARGUMENTS)", index);
  }

  std::string operation(Body& body, const Node& node) {
    if (node.op == Op::near) return near(node[0]);
    std::array<std::string, 3> operands;
    for (std::size_t index = 0; index < node.arity; ++index) operands[index] = expression(body, node[index]);
    return fmt::format(fmt::runtime(primitive(node.op).code), operands[0], operands[1], operands[2]);
  }

  /// The name of a constant that holds the node's value.
  std::string expression(Body& body, NodeId id) {
    if (const auto found = body.names.find(id); found != body.names.end()) return found->second;
    const Node& node = scope_.graph[id];
    const std::string code = scope_.isInside(id) ? operation(body, node) : leaf(id);
    const bool isBits = node.type == Type::mask || node.type == Type::boolean;
    std::string name = fmt::format("t{}", body.count++);
    body.statements += fmt::format("  const {} {} = {};\n",
                                   !isBits            ? "float8"
                                   : formula_.onWords ? "Words"
                                                      : "uint",
                                   name, code);
    // Each use of a number is a parameter by itself, so that two thresholds that happen to be equal compile nothing.
    if (!isScalar(node.type) && node.op != Op::fillImage) body.names[id] = name;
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

  const FormulaScope& scope_;
  Formula formula_;
  std::string functions_;
  std::vector<NodeId> visited_;
  int nearCount_ = 0;
};

}  // namespace

Formula writeFormula(const FormulaScope& scope, NodeId image, NodeId mask) {
  return FormulaWriter(scope).write(image, mask);
}

std::string_view plainFormulaSource(Storage storage) {
  static const auto sources = [] {
    Graph graph;
    const NodeId image = graph.add({Op::cached, Type::image, {}});
    const NodeId mask = graph.add({Op::cached, Type::mask, {}});
    std::array<std::string, 4> written;
    for (std::size_t index = 0; index < written.size(); ++index) {
      const FormulaScope scope{graph, [](NodeId) { return false; },
                               [index](NodeId) { return static_cast<Storage>(index); }};
      written[index] = writeFormula(scope, image, mask).source;
    }
    return written;
  }();
  return sources[static_cast<std::size_t>(storage)];
}

}  // namespace voxql
