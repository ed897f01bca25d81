#include "ops/arguments.hpp"

#include <fmt/core.h>

#include <cmath>

#include "language/reference.hpp"
#include "ops/primitives.hpp"

namespace voxql {
namespace {

/// What the value should have been; empty if it is right.
std::string_view unmetDemand(ArgumentRule::Kind kind, double value) {
  using enum ArgumentRule::Kind;
  const bool isWhole = value == std::floor(value);
  switch (kind) {
    case whole: return isWhole && value >= 0 ? "" : "a whole number, 0 or more";
    case wholePositive: return isWhole && value >= 1 ? "" : "a whole number, 1 or more";
    case atLeastOne: return value >= 1 ? "" : "1 or more";
    case positive: return value > 0 ? "" : "positive";
    case notNegative: return value >= 0 ? "" : "0 or more";
    case percent: return value >= 0 && value <= 100 ? "" : "from 0 to 100";
    default: return "";
  }
}

}  // namespace

void refuseArgument(Op op, std::size_t operand, const std::string& complaint) {
  throw ArgumentError(fmt::format("{}: the argument `{}` {}", opName(op), operandName(op, operand), complaint));
}

void checkArgument(Op op, std::size_t operand, double value) {
  const ArgumentRule rule = primitive(op).rules[operand];
  if (const std::string_view demand = unmetDemand(rule.kind, value); !demand.empty()) {
    refuseArgument(op, operand, fmt::format("must be {}, but is {}", demand, value));
  }
  if (rule.limit > 0 && value > static_cast<double>(rule.limit)) {
    refuseArgument(op, operand, fmt::format("is {}, which is past the limit of {}", value, rule.limit));
  }
}

}  // namespace voxql
