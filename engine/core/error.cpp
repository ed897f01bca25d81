#include <utility>

#include "core/invariant.hpp"

namespace voxql {
namespace {

std::string fullMessage(const std::string& cause, const Location& location, const std::string& details) {
  std::string place = location.file;
  if (location.line > 0) place += (place.empty() ? "line " : ":") + std::to_string(location.line);
  if (location.line > 0 && location.column > 0) place += ":" + std::to_string(location.column);
  return (place.empty() ? "" : place + ": ") + cause + (details.empty() ? "" : "\n" + details);
}

}  // namespace

Error::Error(std::string cause, Location location, std::string details)
    : std::runtime_error(fullMessage(cause, location, details)),
      cause_(std::move(cause)),
      location_(std::move(location)),
      details_(std::move(details)) {}

Error currentError() try { throw; } catch (const Error& error) {
  return error;
} catch (const std::bad_alloc&) {
  return Error("out of memory on the host");
} catch (const std::exception& error) {
  return Error(error.what());
} catch (...) {
  return Error("an unknown error");
}

}  // namespace voxql
