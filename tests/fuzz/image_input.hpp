#pragma once

#include <array>
#include <string_view>

namespace voxql::test {

/// How one input of the image fuzzer holds several files.
constexpr std::string_view fuzzedFileSeparator = "<next>";
constexpr std::array fuzzedFileNames{"a.hdr", "a.img", "part01.raw", "part02.raw", "part03.raw"};

}  // namespace voxql::test
