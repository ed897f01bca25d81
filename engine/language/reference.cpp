#include "language/reference.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "graph/operator_table.hpp"

namespace voxql {
namespace {

std::vector<std::string_view> wordsOf(std::string_view text) {
  constexpr std::string_view separators = " ,:";
  std::vector<std::string_view> words;
  for (std::size_t end = 0, begin = 0; (begin = text.find_first_not_of(separators, end)) != std::string_view::npos;) {
    end = text.find_first_of(separators, begin);
    words.push_back(text.substr(begin, end - begin));
  }
  return words;
}

Type typeNamed(std::string_view name) {
  for (const Type type :
       {Type::number, Type::boolean, Type::string, Type::mask, Type::image, Type::model, Type::list}) {
    if (typeName(type) == name) return type;
  }
  throw std::logic_error(fmt::format("the operator table names no type in '{}'", name));
}

Overload readRow(const OperatorSection& section, const OperatorRow& row) {
  const std::vector<std::string_view> words = wordsOf(row.signature);
  Overload overload{&section, &row, wordsOf(row.names), {}, typeNamed(words.back())};
  for (std::size_t at = 0; words.at(at) != "->"; at += 2) {
    overload.parameters.push_back({words[at], typeNamed(words.at(at + 1))});
  }
  return overload;
}

std::string_view passOpName(Op op) {
  switch (op) {
    case Op::literal: return "literal";
    case Op::input: return "load";
    case Op::channel: return "channel";
    case Op::cached: return "cached";
    case Op::label: return "label";
    case Op::range: return "range";
    case Op::rangeMin: return "rangeMin";
    case Op::rangeMax: return "rangeMax";
    case Op::closedBall: return "closedBall";
    case Op::openBall: return "openBall";
    default: return "internal";
  }
}

std::string markdownCode(std::string_view text) {
  std::string code = "`";
  for (const char character : text) code += character == '|' ? std::string("\\|") : std::string(1, character);
  return code + '`';
}

/// Keeps a star or an angle bracket in a line of help from being read as markup.
std::string markdownText(std::string_view text) {
  std::string escaped;
  for (const char character : text) {
    if (std::string_view("|*<").find(character) != std::string_view::npos) escaped += '\\';
    escaped += character;
  }
  return escaped;
}

}  // namespace

const std::vector<Overload>& overloads() {
  static const std::vector<Overload> all = [] {
    std::vector<Overload> rows;
    for (const OperatorSection& section : operatorSections()) {
      for (const OperatorRow& row : section.rows) rows.push_back(readRow(section, row));
    }
    return rows;
  }();
  return all;
}

std::string Overload::signature() const {
  if (parameters.empty()) return std::string(typeName(result));
  std::string text;
  for (const auto& [name, type] : parameters) {
    text += fmt::format("{}{}: {}", text.empty() ? "(" : ", ", name, typeName(type));
  }
  return fmt::format("{}) -> {}", text, typeName(result));
}

std::string_view typeName(Type type) {
  switch (type) {
    case Type::number: return "number";
    case Type::boolean: return "bool";
    case Type::string: return "string";
    case Type::mask: return "mask";
    case Type::image: return "image";
    case Type::model: return "model";
    case Type::list: return "list";
    case Type::labelling: return "labelling";
    case Type::range: break;
  }
  return "range";
}

std::string_view opName(Op op) {
  for (const Overload& overload : overloads()) {
    if (overload.row->meaning.op == op) return overload.names.front();
  }
  return passOpName(op);
}

std::string_view operandName(Op op, std::size_t index) {
  for (const Overload& overload : overloads()) {
    if (overload.row->meaning.op == op && index < overload.parameters.size()) return overload.parameters[index].name;
  }
  return (op == Op::closedBall || op == Op::openBall) && index == 1 ? "radius" : "operand";
}

std::string operatorListing() {
  std::string text;
  for (const Overload& overload : overloads()) {
    const OperatorSection& section = *overload.section;
    if (overload.row == section.rows.data()) {
      text += fmt::format("{}{}", text.empty() ? "" : "\n", section.title);
      text += section.import.empty() ? "\n" : fmt::format(", after import \"{}\"\n", section.import);
    }
    text += fmt::format("  {:<16} {:<37}  {}\n", overload.row->names, overload.signature(), overload.row->help);
  }
  return text;
}

std::string operatorReference() {
  std::string text =
      "# Operators\n\n"
      "<!-- Generated from engine/graph/operator_table.cpp. To update: VOXQL_UPDATE_DOCS=1 build/tests/language_tests "
      "-->\n\n"
      "[The language](language.md) explains the types and how to write a call. `voxql --ops` prints the same list.\n"
      "Derived operators are defined in [stdlib.imgql](../specs/stdlib.imgql) and\n"
      "[RegionCalculus.imgql](../specs/RegionCalculus.imgql).\n";
  for (const Overload& overload : overloads()) {
    const OperatorSection& section = *overload.section;
    if (overload.row == section.rows.data()) {
      text += fmt::format("\n## {}\n\n", section.title);
      if (!section.introduction.empty()) text += fmt::format("{}\n\n", section.introduction);
      if (!section.import.empty()) text += fmt::format("These need `import \"{}\"`.\n\n", section.import);
      text += "| names | type | meaning |\n| --- | --- | --- |\n";
    }
    text += '|';
    for (const std::string_view name : overload.names) text += ' ' + markdownCode(name);
    text += fmt::format(" | {} | {} |\n", markdownCode(overload.signature()), markdownText(overload.row->help));
  }
  return text;
}

}  // namespace voxql
