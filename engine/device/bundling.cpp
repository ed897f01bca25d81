#include "device/bundling.hpp"

#include <algorithm>
#include <cctype>
#include <set>
#include <vector>

namespace voxql {
namespace {

bool isInName(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_'; }

/// Names and numbers, and every other character by itself. Comments are left out, and continued lines joined.
std::vector<std::string_view> piecesOf(std::string_view source) {
  std::vector<std::string_view> pieces;
  while (!source.empty()) {
    std::size_t length = std::max<std::size_t>(std::ranges::find_if_not(source, isInName) - source.begin(), 1);
    if (source.starts_with("//")) {
      length = std::min(source.find('\n'), source.size());
    } else if (source.starts_with("\\\n")) {
      length = 2;
    } else {
      pieces.push_back(source.substr(0, length));
    }
    source.remove_prefix(length);
  }
  return pieces;
}

}  // namespace

std::string isolateKernel(std::string_view source, std::string_view kernel, std::string_view suffix) {
  const std::vector<std::string_view> pieces = piecesOf(source);
  std::vector<std::string_view> kept;
  std::set<std::string_view> declared, macros;
  std::string_view previous;
  int depth = 0;
  bool inDirective = false, isDropping = false;
  for (std::size_t at = 0; at < pieces.size(); ++at) {
    const std::string_view piece = pieces[at];
    inDirective = piece == "#" || (inDirective && piece != "\n");
    isDropping |= !inDirective && piece == "KERNEL" && pieces.at(at + 2) != kernel;
    if (!isDropping) kept.push_back(piece);
    if (piece == " " || piece == "\n") continue;
    if (inDirective && previous == "define") macros.insert(piece);
    if (!inDirective) {
      const bool endsName = piece == "(" || piece == ";" || piece == "[" || piece == "=";
      if (depth == 0 && endsName && isInName(previous[0]) && !previous.starts_with("__")) declared.insert(previous);
      depth += static_cast<int>(piece == "(" || piece == "{") - static_cast<int>(piece == ")" || piece == "}");
      isDropping &= depth > 0 || piece != "}";
    }
    previous = piece;
  }

  std::string text;
  const auto spell = [&](std::string_view piece) { text.append(piece).append(declared.contains(piece) ? suffix : ""); };
  std::ranges::for_each(kept, spell);
  for (const std::string_view macro : macros) {
    text += "\n#undef ";
    spell(macro);
  }
  return text + "\n";
}

}  // namespace voxql
