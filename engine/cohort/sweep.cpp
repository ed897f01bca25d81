#include "cohort/sweep.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <set>

#include "cohort/paths.hpp"
#include "core/limits.hpp"
#include "core/text.hpp"
#include "report/csv.hpp"
#include "voxql/error.hpp"

namespace voxql::cohort {
namespace {

__extension__ using Wide = __int128;

/// digits × 10^exponent. Ranges are stepped in these, since 0.8 + 7 × 0.01 is not 0.87 in binary.
struct Decimal {
  Wide digits = 0;
  int exponent = 0;
};

std::vector<std::string> piecesOf(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    pieces.emplace_back(trimmedCell(text.substr(start, end - start)));
    start = end + 1;
  }
  return pieces;
}

/// The shortest decimal that reads back as `number`.
Decimal decimalOf(double number) {
  std::string text(32, '\0');
  std::to_chars(text.data(), text.data() + text.size(), number, std::chars_format::scientific);
  const std::size_t mark = text.find('e');
  int exponent = std::stoi(text.substr(mark + 1));
  text.resize(mark);
  if (const std::size_t point = text.find('.'); point != std::string::npos) {
    exponent -= static_cast<int>(text.size() - point - 1);
    text.erase(point, 1);
  }
  return {std::stoll(text), exponent};
}

Wide digitsAt(Decimal decimal, int exponent) {
  constexpr Wide largest = Wide{1} << 120;
  for (; decimal.exponent > exponent; --decimal.exponent) {
    if (decimal.digits > largest || decimal.digits < -largest) {
      throw Error("the ends and the step differ in size by more than the limit of 36 digits");
    }
    decimal.digits *= 10;
  }
  return decimal.digits;
}

Error tooManyPoints() { return Error(fmt::format("the sweep is past the limit of {} points", limits::sweepPoints)); }

std::vector<std::string> rangeValues(const std::vector<std::string>& pieces) {
  if (pieces.size() != 3) throw Error("a range is FROM:TO:STEP, such as 0.8:0.95:0.01");
  std::array<Decimal, 3> decimals;
  for (std::size_t i = 0; i < 3; ++i) {
    const std::optional<double> number = sweptNumber(pieces[i]);
    if (!number) throw Error(fmt::format("\"{}\" is not a number such as 0.25", pieces[i]));
    decimals[i] = decimalOf(*number);
  }
  const int exponent = std::ranges::min(decimals, {}, &Decimal::exponent).exponent;
  const Wide from = digitsAt(decimals[0], exponent);
  const Wide to = digitsAt(decimals[1], exponent);
  const Wide step = digitsAt(decimals[2], exponent);
  if (step == 0) throw Error("the step is 0");
  if (from != to && (to > from) != (step > 0)) {
    throw Error(fmt::format("a step of {} does not lead from {} to {}", pieces[2], pieces[0], pieces[1]));
  }
  if ((to - from) / step >= static_cast<Wide>(limits::sweepPoints)) throw tooManyPoints();

  std::vector<std::string> values;
  const auto add = [&](Wide digits) {
    const std::string value = fmt::format("{}", sweptNumber(fmt::format("{}e{}", digits, exponent)).value_or(0));
    if (values.empty() || values.back() != value) values.push_back(value);
  };
  // A step such as 0.3333333333333333 stops a hair before the end, and means the end.
  const Wide hair = step / 1'000'000'000;
  for (Wide digits = from; step > 0 ? digits < to - hair : digits > to - hair; digits += step) add(digits);
  add(to);
  return values;
}

}  // namespace

std::optional<double> sweptNumber(std::string_view value) {
  const std::optional<double> number = parsed<double>(value);
  return number && std::isfinite(*number) ? number : std::nullopt;
}

Sweep parseSweep(std::string_view text) {
  const std::size_t equals = text.find('=');
  Sweep sweep{std::string(trimmed(text.substr(0, equals)))};
  if (equals == std::string_view::npos || sweep.name.empty()) {
    throw Error(fmt::format("\"{}\" is not of the form name=FROM:TO:STEP or name=A,B,C", text));
  }
  try {
    const std::vector<std::string> range = piecesOf(text.substr(equals + 1), ':');
    const std::vector<std::string> list = piecesOf(text.substr(equals + 1), ',');
    const bool isRange =
        range.size() > 1 && (sweptNumber(range.front()) || sweptNumber(list.front()) || sweptNumber(range.back()));
    sweep.values = isRange ? rangeValues(range) : list;
    if (std::ranges::count(sweep.values, "") > 0) throw Error("a value is missing");
  } catch (const Error& error) {
    throw Error(fmt::format("in the sweep \"{}\", {}", text, error.cause()));
  }
  return sweep;
}

std::vector<SweepPoint> pointsOf(const std::vector<Sweep>& sweeps) {
  std::set<std::string> swept;
  std::size_t count = 1;
  for (const Sweep& sweep : sweeps) {
    if (!swept.insert(sweep.name).second) throw Error(fmt::format("{} is swept twice", sweep.name));
    if (sweep.values.empty()) throw Error(fmt::format("the sweep of {} has no values", sweep.name));
    std::set<std::string> values;
    for (const std::string& value : sweep.values) {
      if (!values.insert(value).second) throw Error(fmt::format("the sweep of {} has {} twice", sweep.name, value));
    }
    count *= sweep.values.size();
    if (count > limits::sweepPoints) throw tooManyPoints();
  }
  std::vector<SweepPoint> points(count);
  if (sweeps.empty()) return points;

  std::vector<std::string> names(count);
  std::size_t stride = count;
  for (const Sweep& sweep : sweeps) {
    stride /= sweep.values.size();
    for (std::size_t i = 0; i < count; ++i) {
      points[i].values.push_back(sweep.values[i / stride % sweep.values.size()]);
      names[i] += (names[i].empty() ? "" : ",") + sweep.name + "=" + points[i].values.back();
    }
  }
  std::vector<std::string> folders = folderNames(names);
  for (std::size_t i = 0; i < count; ++i) points[i].folder = std::move(folders[i]);
  return points;
}

}  // namespace voxql::cohort
