#pragma once

#include <fmt/format.h>

#include <stdexcept>

namespace voxql::io {

/// Why a file cannot be read or written. readImage and writeImage add the file's name and throw it as an Error.
struct Fault : std::runtime_error {
  using std::runtime_error::runtime_error;
};

template <typename... Values>
[[noreturn]] void refuse(fmt::format_string<Values...> cause, Values&&... values) {
  throw Fault(fmt::format(cause, std::forward<Values>(values)...));
}

}  // namespace voxql::io
