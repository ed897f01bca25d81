#pragma once

#include "io/dicom/dicom_file.hpp"

namespace voxql::io {

struct LookupTable {
  /// A stored value outside the table takes its nearest end.
  std::uint16_t operator()(std::int64_t stored) const {
    return entries[std::clamp<std::int64_t>(stored - first, 0, std::ssize(entries) - 1)];
  }

  std::int64_t first;
  unsigned bits;
  std::vector<std::uint16_t> entries;
};

std::optional<LookupTable> modalityTable(const DicomFile& file);

/// Red, green or blue, by 0, 1 or 2. Its entries have 8 bits.
LookupTable paletteTable(const DicomFile& file, unsigned colour);

}  // namespace voxql::io
