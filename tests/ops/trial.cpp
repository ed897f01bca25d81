#include "trial.hpp"

#include <cmath>
#include <cstdlib>
#include <utility>

#include "core/voxel_types.hpp"

namespace voxql::test {
namespace {

std::vector<double> valuesOf(const Image& image) {
  return withVoxelType(image.type(), [&]<typename T>(T) {
    const auto voxels = image.voxels<T>();
    return std::vector<double>(voxels.begin(), voxels.end());
  });
}

std::vector<double> valuesOf(const Value& value) {
  if (const auto* list = std::get_if<std::vector<double>>(&value)) return *list;
  if (const auto* truth = std::get_if<bool>(&value)) return {*truth ? 1.0 : 0.0};
  return {std::get<double>(value)};
}

bool matches(double found, double expected, Tolerance tolerance) {
  if (std::isnan(found) || std::isnan(expected)) return std::isnan(found) && std::isnan(expected);
  const bool exact = (tolerance.absolute == 0 && (tolerance.relative == 0 || expected == 0)) || std::isinf(expected);
  if (exact) return found == expected && std::signbit(found) == std::signbit(expected);
  return std::abs(found - expected) <= tolerance.absolute + tolerance.relative * std::abs(expected);
}

}  // namespace

SessionOptions testSessionOptions() {
  const char* device = std::getenv("VOXQL_TEST_DEVICE");
  return {.device = device == nullptr ? "auto" : device, .cacheResults = false};
}

Session& sharedSession() {
  // Never destroyed, as a driver may be gone by the time that statics are.
  static Session* const session = new Session(testSessionOptions());
  return *session;
}

void Trial::bindModel(const std::string& name, const Voxels& voxels, VoxelType type) {
  bindImage(name, imageFrom(grid_, voxels, type, static_cast<int>(voxels.size() / grid_.voxelCount())));
}

void Trial::bind(const std::string& name, const Voxels& voxels, VoxelType type) {
  const Voxels finite = byIndex(grid_, [&](std::size_t i) { return std::isfinite(voxels[i]) ? voxels[i] : 0; });
  bindModel(name + "Model", finite, type);
  if (finite == voxels) {
    definitions_ += fmt::format("let {0} = intensity({0}Model)\n", name);
    return;
  }
  // A code of 1, 0 or -1 times infinity gives each value that is not finite.
  const auto codeOf = [](float value) { return std::isfinite(value) ? 2 : (value > 0) - (value < 0); };
  bind(name + "Code", byIndex(grid_, [&](std::size_t i) { return codeOf(voxels[i]); }));
  definitions_ += fmt::format("let {0} = overlayB({0}Code =. 2, {0}Code *. (1 ./. 0), intensity({0}Model))\n", name);
}

void Trial::bindMask(const std::string& name, const Voxels& mask) {
  bindModel(name + "Model", mask, VoxelType::uint8);
  definitions_ += fmt::format("let {0} = intensity({0}Model) >. 0\n", name);
}

void Trial::expect(const std::string& expression, Voxels voxels, Tolerance tolerance) {
  expectations_.push_back({expression, {voxels.begin(), voxels.end()}, tolerance, true});
}

void Trial::expectNumber(const std::string& expression, double value, Tolerance tolerance) {
  expectations_.push_back({expression, {value}, tolerance});
}

void Trial::expectList(const std::string& expression, std::vector<double> values) {
  expectations_.push_back({expression, std::move(values)});
}

void Trial::compare(const Expectation& expected, const std::vector<double>& found) const {
  std::string fault;
  if (found.size() != expected.values.size()) {
    fault = fmt::format("has {} values, not {}", found.size(), expected.values.size());
  }
  for (std::size_t index = 0; fault.empty() && index < found.size(); ++index) {
    if (matches(found[index], expected.values[index], expected.tolerance)) continue;
    const Point at = pointOf(grid_, index);
    fault = fmt::format("is {}, not {}, at index {} ({}, {}, {})", found[index], expected.values[index], index, at[0],
                        at[1], at[2]);
  }
  const std::string message =
      fmt::format("{} on {}x{}x{} {}", expected.expression, grid_.size[0], grid_.size[1], grid_.size[2], fault);
  CHECK_MESSAGE(fault.empty(), message);
}

Result Trial::run(bool optimize) {
  const std::vector<Expectation> expectations = std::exchange(expectations_, {});
  const auto nameOf = [](std::size_t index) { return fmt::format("result{}", index); };
  RunOptions options = inputs_;
  options.optimize = optimize;
  std::string text = definitions_;
  for (std::size_t index = 0; index < expectations.size(); ++index) {
    const Expectation& expected = expectations[index];
    text += fmt::format(fmt::runtime(expected.isImage ? "let {} = {}\n" : "print \"{}\" {}\n"), nameOf(index),
                        expected.expression);
    if (expected.isImage) options.want.push_back(nameOf(index));
  }
  Result result = session_.run(text, options);
  for (std::size_t index = 0; index < expectations.size(); ++index) {
    const std::string name = nameOf(index);
    compare(expectations[index],
            expectations[index].isImage ? valuesOf(result.images.at(name)) : valuesOf(result.value(name)));
  }
  return result;
}

Voxels Trial::evaluate(const std::string& expression) {
  RunOptions options = inputs_;
  options.want = {"result"};
  const Result result = session_.run(definitions_ + "let result = " + expression, options);
  const std::vector<double> values = valuesOf(result.images.at("result"));
  return {values.begin(), values.end()};
}

std::string Trial::failureOf(const std::string& expression) {
  try {
    session_.run(definitions_ + "print \"result\" " + expression, inputs_);
  } catch (const Error& error) {
    return error.cause();
  }
  return "";
}

}  // namespace voxql::test
