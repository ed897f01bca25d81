#include "io/dicom/menu.hpp"

#include "core/text.hpp"

namespace voxql::io {
namespace {

/// Each by its number if no other of `all` has that, or else by its UID.
std::string listed(std::vector<MenuEntry> entries, const std::vector<MenuEntry>& all) {
  constexpr std::size_t mostListed = 100;
  std::ranges::stable_sort(entries, {}, &MenuEntry::number);
  std::string list;
  for (const MenuEntry& entry : std::span(entries).first(std::min(entries.size(), mostListed))) {
    const bool byNumber = entry.number && std::ranges::count(all, entry.number, &MenuEntry::number) == 1;
    list += fmt::format("{}#{}", list.empty() ? "" : ", ", byNumber ? fmt::format("{}", *entry.number) : entry.uid);
    if (!entry.name.empty()) list += fmt::format(" \"{}\"", entry.name);
    if (!entry.remark.empty()) list += fmt::format(" ({})", entry.remark);
  }
  return entries.size() > mostListed ? list + " and more" : list;
}

}  // namespace

bool MenuEntry::matches(Bytes choice) const {
  return choice.empty() || choice == uid || lowerCase(choice) == lowerCase(name) ||
         (number && parsed<double>(choice) == number);
}

std::size_t chooseFrom(const std::vector<MenuEntry>& entries, Bytes choice, Bytes plural) {
  const auto matches = [&](const MenuEntry& entry) { return entry.matches(choice); };
  std::vector<MenuEntry> matching;
  std::ranges::copy_if(entries, std::back_inserter(matching), matches);
  if (matching.size() == 1) return std::ranges::find_if(entries, matches) - entries.begin();
  if (matching.empty()) refuse("\"{}\" is none of its {}: {}", choice, plural, listed(entries, entries));
  refuse("it holds {} {}{}: {}; to choose one, add its #number or #name to the path", matching.size(), plural,
         choice.empty() ? "" : fmt::format(" that match \"{}\"", choice), listed(matching, entries));
}

}  // namespace voxql::io
