#include "language/settings.hpp"

#include <fmt/format.h>

#include "core/limits.hpp"
#include "voxql/error.hpp"

namespace voxql {
namespace {

struct SettingUse {
  std::string_view value;
  /// Of the text that it replaces, from the dollar sign on.
  std::size_t length;
};

/// `text` follows a dollar sign, which stands for itself if no key does.
SettingUse settingAt(std::string_view text, const TextMap& settings) {
  SettingUse use{"$", 1};
  for (const auto& [key, value] : settings) {
    if (key.empty()) continue;
    if (text.starts_with('{') && text.substr(1).starts_with(key) && text.substr(1 + key.size()).starts_with('}')) {
      return {value, key.size() + 3};
    }
    if (text.starts_with(key) && key.size() >= use.length) use = {value, key.size() + 1};
  }
  return use;
}

}  // namespace

std::string fillSettings(std::string_view text, const TextMap& settings) {
  std::string filled;
  for (std::size_t dollar = text.find('$'); dollar != std::string_view::npos; dollar = text.find('$')) {
    const auto [value, length] = settingAt(text.substr(dollar + 1), settings);
    if (value.find('\0') != std::string_view::npos) throw Error("a setting's value holds a zero byte");
    filled.append(text.substr(0, dollar)).append(value);
    if (filled.size() > limits::specificationBytes) {
      throw Error(fmt::format("settings take a string past the limit of {} bytes", limits::specificationBytes));
    }
    text.remove_prefix(dollar + length);
  }
  return filled.append(text);
}

std::string unfilledSettingAdvice(std::string_view path) {
  constexpr std::string_view capitals = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
  for (std::size_t dollar = path.find('$'); dollar != std::string_view::npos; dollar = path.find('$', dollar + 1)) {
    std::string_view key = path.substr(dollar + 1, 64);
    if (key.starts_with('{')) {
      key = key.substr(1, key.find('}') - 1);
    } else {
      // In "$NAME_flair" the key is NAME, and in "$OUT_DIR" it is OUT_DIR.
      key = key.substr(0, key.find_first_not_of(std::string(capitals) + "0123456789_"));
      key = key.substr(0, key.find_last_not_of('_') + 1);
      if (key.find_first_of(capitals) != 0) continue;
    }
    if (!key.empty()) return fmt::format("${0} has no value; give it one with --set {0}=VALUE", key);
  }
  return {};
}

}  // namespace voxql
