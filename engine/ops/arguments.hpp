#pragma once

#include <cmath>
#include <cstdint>
#include <string_view>

#include "voxql/error.hpp"

namespace voxql {

struct Demand {
  /// Completes "must be ...".
  std::string_view text;
  bool (*holds)(double);
};

namespace mustBe {
constexpr Demand anything{"", [](double) { return true; }};
constexpr Demand whole{"a whole number, 0 or more", [](double k) { return k == std::floor(k) && k >= 0; }};
constexpr Demand wholePositive{"a whole number, 1 or more", [](double k) { return k == std::floor(k) && k >= 1; }};
/// For the bins of VoxLogicA's operators, which drop the fraction. Its users' files may rely on that.
constexpr Demand atLeastOne{"1 or more", [](double k) { return k >= 1; }};
constexpr Demand positive{"positive", [](double k) { return k > 0; }};
constexpr Demand notNegative{"0 or more", [](double k) { return k >= 0; }};
constexpr Demand fraction{"from 0 to 1", [](double k) { return k >= 0 && k <= 1; }};
constexpr Demand percent{"from 0 to 100", [](double k) { return k >= 0 && k <= 100; }};
constexpr Demand connectivity{"4, 6, 8, 18 or 26",
                              [](double n) { return n == 4 || n == 6 || n == 8 || n == 18 || n == 26; }};
}  // namespace mustBe

/// For a number that sets a size or a count of steps. Only such numbers come to the host during a run.
struct ArgumentRule {
  std::string_view parameter;
  Demand demand;
  /// 0 for none.
  std::uint64_t limit = 0;
};

/// An operator's refusal of its operands.
struct ArgumentError : Error {
  /// Without `isNamed`, the cause will be put after the name that the user called, which may be a derived operator's.
  explicit ArgumentError(std::string cause, bool isNamed = false) : Error(std::move(cause)), isNamed(isNamed) {}
  bool isNamed;
};

}  // namespace voxql
