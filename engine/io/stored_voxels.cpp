#include "io/stored_voxels.hpp"

#include "core/limits.hpp"
#include "core/voxel_types.hpp"
#include "io/compression.hpp"
#include "io/header_text.hpp"

namespace voxql::io {
namespace {

using Encoding = StoredVoxels::Encoding;

void parseDecimals(Bytes text, VoxelType type, Room room, ReadContext& context) {
  constexpr Bytes separators = " \t\r\n\v\f,";
  withVoxelType(type, [&]<typename T>(T) {
    for (std::size_t at = 0; at < room.size(); at += sizeof(T)) {
      const Bytes word = takeWord(text, separators);
      if (word.empty()) refuse("it is truncated: it has {} of {} values", at / sizeof(T), room.size() / sizeof(T));
      // A float32 may be printed with an exponent that only a double has.
      using Printed = std::conditional_t<std::is_integral_v<T>, T, double>;
      const auto value = static_cast<T>(requireNumber<Printed>(word, "a voxel of its type"));
      std::memcpy(&room[at], &value, sizeof(T));
    }
  });
  if (text.empty()) context.warnings.emplace_back(unendedValueWarning);
}

void parseHexadecimals(Bytes text, Room room) {
  const auto takeDigit = [&] {
    const std::size_t at = text.find_first_not_of(whiteSpace);
    if (at == Bytes::npos) refuse("it is truncated: its hexadecimal data stop early");
    int digit = 0;
    if (std::from_chars(&text[at], &text[at] + 1, digit, 16).ec != std::errc{})
      refuse("its hexadecimal data are damaged");
    text.remove_prefix(at + 1);
    return digit;
  };
  for (char& byte : room) {
    const int high = takeDigit();
    byte = static_cast<char>(high << 4 | takeDigit());
  }
}

/// Where a file's share of `size` bytes begins. Refuses a file that cannot hold it.
std::uint64_t locateShare(const OpenFile& file, const StoredVoxels& storage, VoxelType type, std::uint64_t size) {
  std::uint64_t offset = storage.offset;
  if (storage.linesSkipped > 0) {
    const ByteBuffer contents = file.readFrom(offset);
    Bytes rest = contents.bytes();
    for (std::uint64_t line = 0; line < storage.linesSkipped && !rest.empty(); ++line) takeLine(rest);
    offset = file.size() - rest.size();
  }
  requireBytes(file.size(), offset, 0);
  const std::uint64_t left = file.size() - offset;
  if (storage.bytesSkipped == -1 && storage.encoding == Encoding::raw) {
    requireBytes(file.size(), offset, size);
    return file.size() - size;
  }
  const auto skipped = static_cast<std::uint64_t>(storage.bytesSkipped);
  if (skipped > limits::imageHeaderBytes && (storage.encoding != Encoding::raw || storage.bytesSkipped < 0)) {
    refuse("skipping {} bytes is outside the limit of 0 to {}", storage.bytesSkipped, limits::imageHeaderBytes);
  }
  constexpr std::uint64_t bzip2Expansion = 2'000'000;
  switch (storage.encoding) {
    case Encoding::deflate: requireRoomFor(skipped + size, left, deflateExpansion); return offset;
    case Encoding::bzip2: requireRoomFor(skipped + size, left, bzip2Expansion); return offset;
    case Encoding::decimal: requireBytes(file.size(), offset + skipped, size / sizeOf(type)); break;
    default: requireBytes(file.size(), offset + skipped, size);
  }
  return offset + skipped;
}

void readShare(const OpenFile& file, const StoredVoxels& storage, VoxelType type, Room room, ReadContext& context) {
  const std::uint64_t offset = locateShare(file, storage, type, room.size());
  if (storage.encoding == Encoding::raw) return file.readInto(room, offset);
  const ByteBuffer contents = file.readFrom(offset);
  if (storage.encoding == Encoding::decimal) return parseDecimals(contents.bytes(), type, room, context);
  if (storage.encoding == Encoding::hexadecimal) return parseHexadecimals(contents.bytes(), room);

  const auto skipped = static_cast<std::size_t>(storage.bytesSkipped);
  ByteBuffer padded(skipped > 0 ? skipped + room.size() : 0);
  const Room unpacked = skipped > 0 ? padded.room() : room;
  if (storage.encoding == Encoding::bzip2) {
    bunzipInto(unpacked, contents.bytes());
  } else {
    inflateInto(unpacked, contents.bytes());
  }
  if (skipped > 0) padded.bytes().copy(room.data(), room.size(), skipped);
}

/// Expands the one %d of a pattern, without giving the file's text to printf.
std::optional<std::vector<std::string>> numberedNames(Bytes value) {
  const std::vector<Bytes> words = wordsOf(value);
  const Bytes pattern = words.front();
  const std::size_t percent = pattern.find('%');
  const std::size_t letter = pattern.find_first_not_of("0123456789", percent + 1);
  if (percent == Bytes::npos || letter == Bytes::npos || pattern[letter] != 'd' || words.size() < 3) return {};
  const Bytes flags = pattern.substr(percent + 1, letter - percent - 1);
  const std::size_t width = parsed<std::uint8_t>(flags).value_or(0);
  const std::int64_t first = requireNumber<int>(words[1], "the first data file");
  const std::int64_t last = requireNumber<int>(words[2], "the last data file");
  const std::int64_t step = words.size() > 3 ? requireNumber<int>(words[3], "the step between data files") : 1;
  const std::int64_t count = step == 0 ? 0 : (last - first) / step + 1;
  constexpr std::size_t longestPath = 4096;
  if (count < 1 || count > static_cast<std::int64_t>(limits::imageDataFiles) || pattern.size() > longestPath) {
    refuse("its header numbers {} data files, outside the limit of 1 to {}", count, limits::imageDataFiles);
  }
  std::vector<std::string> names;
  for (std::int64_t index = 0; index < count; ++index) {
    std::string number = std::to_string(first + index * step);
    number.insert(0, width - std::min(width, number.size()), flags.starts_with('0') ? '0' : ' ');
    names.push_back(fmt::format("{}{}{}", pattern.substr(0, percent), number, pattern.substr(letter + 1)));
  }
  return names;
}

}  // namespace

Image readStoredVoxels(const OpenFile& file, const StoredVoxels& storage, const Shape& shape, ReadContext& context) {
  const std::size_t shares = std::max<std::size_t>(storage.files.size(), 1);
  if (shape.sampleCount() % shares != 0) refuse("its voxels cannot be shared evenly among {} data files", shares);
  const std::size_t share = shape.byteCount() / shares;
  const auto eachFile = [&](auto visit) {
    if (storage.files.empty()) visit(file, 0);
    for (std::size_t index = 0; index < storage.files.size(); ++index) {
      withDataFile(file.path().parent_path() / storage.files[index], [&](const OpenFile& data) { visit(data, index); });
    }
  };
  eachFile([&](const OpenFile& data, std::size_t) { locateShare(data, storage, shape.type, share); });
  for (const std::string& name : storage.files) context.files.push_back(file.path().parent_path() / name);

  Image image = context.newImage(shape);
  const bool planar = shape.channels > 1 && storage.channelRun > 1;
  ByteBuffer planes(planar ? shape.byteCount() : 0);
  const Room room = planar ? planes.room() : roomOf(image);
  eachFile([&](const OpenFile& data, std::size_t index) {
    readShare(data, storage, shape.type, room.subspan(index * share, share), context);
  });
  if (storage.encoding != Encoding::decimal) convertByteOrder(room, sizeOf(shape.type), storage.order);
  if (planar) interleave(planes.bytes(), storage.channelRun, image);
  return image;
}

std::string readTextHeader(const OpenFile& file, const std::function<bool(Bytes)>& isLast) {
  for (std::size_t count = 4096; count <= limits::imageHeaderBytes; count *= 16) {
    std::string text = file.start(count);
    for (Bytes rest = text; !rest.empty();) {
      // The very last line of a part may be only half there.
      if (isLast(takeLine(rest)) && !rest.empty()) return text.substr(0, text.size() - rest.size());
    }
    if (count >= file.size()) return text;
  }
  refuse("its header does not end within the limit of {} bytes", limits::imageHeaderBytes);
}

std::vector<std::string> dataFileNames(Bytes value, Bytes followingLines) {
  if (value.empty()) refuse("its header is truncated, or names no data file");
  if (wordsOf(value).front() != "LIST") return numberedNames(value).value_or(std::vector{std::string(value)});
  std::vector<std::string> names;
  while (!followingLines.empty()) {
    if (const Bytes name = trimmed(takeLine(followingLines)); !name.empty()) names.emplace_back(name);
  }
  if (names.empty() || names.size() > limits::imageDataFiles) {
    refuse("its header lists {} data files, outside the limit of 1 to {}", names.size(), limits::imageDataFiles);
  }
  return names;
}

void convertToMillimetres(Grid& grid, Bytes unit) {
  constexpr std::pair<Bytes, double> units[] = {{"m", 1e3},   {"cm", 10},       {"um", 1e-3},     {"µm", 1e-3},
                                                {"nm", 1e-6}, {"micron", 1e-3}, {"microns", 1e-3}};
  for (const auto& [name, millimetres] : units) {
    if (name != unit) continue;
    for (double& step : grid.spacing) step *= millimetres;
    for (double& coordinate : grid.origin) coordinate *= millimetres;
  }
}

}  // namespace voxql::io
