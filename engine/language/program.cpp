#include "language/program.hpp"

namespace voxql {

Location Program::locate(Origin origin) const {
  if (origin.source >= sources.size()) return {};
  const SourceText& source = sources[origin.source];
  const auto [line, column] = source.positions.positionOf(source.utf8, origin.offset);
  return {source.name, line, column};
}

Error Program::errorAt(Origin origin, std::string cause) const {
  if (origin.source >= sources.size()) return Error(std::move(cause));
  return Error(std::move(cause), locate(origin), parser::excerpt(sources[origin.source].utf8, origin.offset));
}

void Program::warnAt(Origin origin, std::string cause) {
  warnings.emplace_back(Error(std::move(cause), locate(origin)).what());
}

}  // namespace voxql
