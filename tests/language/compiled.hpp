#pragma once

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <string>
#include <vector>

#include "language/program.hpp"
#include "support/text.hpp"

namespace voxql::test {

inline Program compiled(const std::string& text, const CompileOptions& options = {}) {
  Program program = compile({text, "main.imgql"}, options);
  program.requireValid();
  return program;
}

/// Each goal's primitives, as in "near(border)", separated by "; ".
inline std::string formulas(const Program& program) {
  std::vector<std::string> texts;
  for (NodeId id = 0; id < program.graph.size(); ++id) {
    const Node& node = program.graph[id];
    std::string text;
    for (const NodeId operand : node.operands) text += (text.empty() ? "(" : ", ") + texts[operand];
    text = fmt::format("{}{}{}", node.op->name(), text, text.empty() ? "" : ")");
    if (const auto* number = std::get_if<double>(&node.payload)) text = fmt::format("{}", *number);
    if (const auto* truth = std::get_if<bool>(&node.payload)) text = fmt::format("{}", *truth);
    if (const auto* id = std::get_if<StringId>(&node.payload)) text = program.strings.at(static_cast<std::size_t>(*id));
    if (const auto* id = std::get_if<InputId>(&node.payload))
      text = program.loads.at(static_cast<std::size_t>(*id)).name;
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
    compile(specification, options).requireValid();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

inline std::string failure(const std::string& text, const CompileOptions& options = {}) {
  return failure(Specification{text, "main.imgql"}, options);
}

}  // namespace voxql::test
