#include "report/value_text.hpp"

#include <fmt/ranges.h>

#include <cmath>

namespace voxql {
namespace {

std::string roundedNumber(double number) {
  if (std::isnan(number)) return "nan";
  if (std::isinf(number)) return number > 0 ? "infinity" : "-infinity";
  const std::string digits = fmt::format("{:.10g}", number);
  return digits.find_first_of(".e") == std::string::npos ? digits + ".0" : digits;
}

/// The words are the ones that .NET writes, and that Python and JavaScript both read.
std::string exactNumber(double number) {
  if (std::isnan(number)) return "NaN";
  if (std::isinf(number)) return number > 0 ? "Infinity" : "-Infinity";
  return fmt::format("{}", number);
}

std::string listText(const std::vector<double>& numbers, std::string (*numberText)(double)) {
  std::string text = "[";
  for (const double number : numbers) text += (text.size() > 1 ? ", " : "") + numberText(number);
  return text + "]";
}

}  // namespace

std::string roundedText(const Value& value) {
  if (const auto* number = std::get_if<double>(&value)) return roundedNumber(*number);
  if (const auto* truth = std::get_if<bool>(&value)) return *truth ? "true" : "false";
  if (const auto* text = std::get_if<std::string>(&value)) return '"' + *text + '"';
  return listText(std::get<std::vector<double>>(value), roundedNumber);
}

std::string roundedText(const Compound& compound) {
  std::vector<std::string> parts;
  const std::size_t width = compound.labels.size();
  for (std::size_t at = 0; at < compound.values.size(); ++at) {
    const std::string value = roundedText(compound.values[at]);
    parts.push_back(width == 0 ? value
                               : fmt::format("{}\"{}\" {}{}", at % width == 0 ? "{" : "", compound.labels[at % width],
                                             value, (at + 1) % width == 0 ? "}" : ""));
  }
  for (const Compound& item : compound.items) parts.push_back(roundedText(item));
  const std::string text = fmt::format("{}", fmt::join(parts, ", "));
  return compound.form == Compound::Form::row ? text : '[' + text + ']';
}

std::string exactText(const Value& value) {
  if (const auto* number = std::get_if<double>(&value)) return exactNumber(*number);
  if (const auto* truth = std::get_if<bool>(&value)) return *truth ? "True" : "False";
  if (const auto* text = std::get_if<std::string>(&value)) return *text;
  return listText(std::get<std::vector<double>>(value), exactNumber);
}

}  // namespace voxql
