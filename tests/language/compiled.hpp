#pragma once

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <string>
#include <vector>

#include "language/reference.hpp"
#include "language/program.hpp"
#include "support/text.hpp"

namespace voxql::test {

inline Program compiled(const std::string& text, const CompileOptions& options = {}) {
  return compile({text, "main.imgql"}, options);
}

/// Each goal's primitives, as in "near(border)", separated by "; ".
inline std::string formulas(const Program& program) {
  std::vector<std::string> texts;
  for (NodeId id = 0; id < program.graph.size(); ++id) {
    const Node& node = program.graph[id];
    std::string text;
    for (const NodeId operand : node.operands()) text += (text.empty() ? "(" : ", ") + texts[operand];
    text = fmt::format("{}{}{}", opName(node.op), text, text.empty() ? "" : ")");
    if (node.op == Op::literal) text = fmt::format("{}", node.value);
    if (node.type == Type::boolean && node.op == Op::literal) text = node.value == 1 ? "true" : "false";
    if (node.type == Type::string) text = program.strings.at(static_cast<std::size_t>(node.value));
    if (node.op == Op::input) text = program.loads.at(static_cast<std::size_t>(node.value)).name;
    texts.push_back(text);
  }
  std::string all;
  for (const Goal& goal : program.goals) all += (all.empty() ? "" : "; ") + texts[goal.node];
  return all;
}

inline std::string formulas(const std::string& text, const CompileOptions& options = {}) {
  return formulas(compiled(text, options));
}

/// The whole message of the Error that compiling gives.
inline std::string failure(const Specification& specification, const CompileOptions& options = {}) {
  try {
    compile(specification, options);
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

inline std::string failure(const std::string& text, const CompileOptions& options = {}) {
  return failure(Specification{text, "main.imgql"}, options);
}

}  // namespace voxql::test
