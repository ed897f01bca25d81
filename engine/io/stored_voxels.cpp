#include "io/stored_voxels.hpp"

#include "core/limits.hpp"
#include "core/memory.hpp"
#include "core/voxel_types.hpp"
#include "io/compression.hpp"
#include "io/header_text.hpp"

namespace voxql::io {
namespace {

using enum StoredVoxels::Encoding;

void parseDecimals(Bytes text, VoxelType type, Room room, ReadContext& context) {
  constexpr Bytes separators = " \t\r\n\v\f,";
  withVoxelType(type, [&]<typename T>(T) {
    for (std::size_t at = 0; at < room.size(); at += sizeof(T)) {
      const Bytes word = takeWord(text, separators);
      if (word.empty()) refuse("it is truncated: it has {} of {} values", at / sizeof(T), room.size() / sizeof(T));
      // A float32 may be printed with an exponent that only a double has.
      using Written = std::conditional_t<std::is_integral_v<T>, T, double>;
      const auto value = static_cast<T>(requireNumber<Written>(word, "a voxel of its type"));
      std::memcpy(&room[at], &value, sizeof(T));
    }
  });
  if (text.empty()) context.warnings.emplace_back(unendedValueWarning);
}

void parseHexadecimals(Bytes text, Room room) {
  std::string digits(text);
  std::erase_if(digits, [](char letter) { return whiteSpace.find(letter) != Bytes::npos; });
  if (digits.size() < 2 * room.size()) refuse("it is truncated: its hexadecimal data stop early");
  for (std::size_t at = 0; at < room.size(); ++at) {
    const char* const pair = &digits[2 * at];
    if (std::from_chars(pair, pair + 2, reinterpret_cast<std::uint8_t&>(room[at]), 16).ptr != pair + 2) {
      refuse("its hexadecimal data are damaged");
    }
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
  if (storage.bytesSkipped == -1 && storage.encoding == raw) {
    requireBytes(file.size(), offset, size);
    return file.size() - size;
  }
  const std::uint64_t skipped = storage.bytesSkipped == -1 && storage.encoding == deflate ? 0 : storage.bytesSkipped;
  const std::uint64_t most = storage.encoding == bzip2 ? limits::imageHeaderBytes : limits::imageFileBytes;
  if (skipped > most) refuse("skipping {} bytes is outside the limit of 0 to {}", storage.bytesSkipped, most);
  if (storage.encoding == deflate || storage.encoding == bzip2) {
    constexpr std::uint64_t bzip2Expansion = 2'000'000;
    requireRoomFor(skipped + size, file.size() - offset, storage.encoding == bzip2 ? bzip2Expansion : deflateExpansion);
    return offset;
  }
  requireBytes(file.size(), offset + skipped, storage.encoding == decimal ? size / sizeOf(type) : size);
  return offset + skipped;
}

void readShare(const OpenFile& file, const StoredVoxels& storage, VoxelType type, Room room, ReadContext& context) {
  const std::uint64_t offset = locateShare(file, storage, type, room.size());
  if (storage.encoding == raw) return file.readInto(room, offset);
  const ByteBuffer contents = file.readFrom(offset);
  if (storage.encoding == decimal) return parseDecimals(contents.bytes(), type, room, context);
  if (storage.encoding == hexadecimal) return parseHexadecimals(contents.bytes(), room);

  const std::size_t skipped = storage.bytesSkipped == -1
                                  ? std::max(inflateInto({}, contents.bytes()), room.size()) - room.size()
                                  : storage.bytesSkipped;
  // With room for what follows the voxels, such as FreeSurfer's notes, the quick decoder can go to the end.
  const std::size_t margin = marginAround(std::as_bytes(room), context.memory);
  if (storage.encoding == deflate && skipped <= margin) {
    inflateInto({room.data() - skipped, skipped + room.size() + margin}, contents.bytes(), margin);
    return;
  }
  const std::size_t slack = skipped > 0 && storage.encoding == deflate ? 1 << 20 : 0;
  ByteBuffer padded(skipped > 0 ? skipped + room.size() + slack : 0);
  const Room unpacked = skipped > 0 ? padded.room() : room;
  if (storage.encoding == bzip2) {
    bunzipInto(unpacked, contents.bytes());
  } else {
    inflateInto(unpacked, contents.bytes(), slack);
  }
  if (skipped > 0) padded.bytes().copy(room.data(), room.size(), skipped);
}

/// Calls visit(file, index, how many bytes each holds).
template <typename Visitor>
void eachShare(const OpenFile& file, const StoredVoxels& storage, const Shape& shape, Visitor visit) {
  const std::size_t shares = storage.files.size();
  if (shares == 0) return visit(file, 0, shape.byteCount());
  if (shape.sampleCount() % shares != 0) refuse("its voxels cannot be shared evenly among {} data files", shares);
  for (std::size_t index = 0; index < shares; ++index) {
    withDataFile(file.path().parent_path() / storage.files[index],
                 [&](const OpenFile& data) { visit(data, index, shape.byteCount() / shares); });
  }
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

void requireStoredVoxels(const OpenFile& file, const StoredVoxels& storage, const Shape& shape) {
  eachShare(file, storage, shape,
            [&](const OpenFile& data, std::size_t, std::size_t size) { locateShare(data, storage, shape.type, size); });
}

void readStoredVoxels(const OpenFile& file, const StoredVoxels& storage, const Shape& shape, Room voxels,
                      ReadContext& context) {
  eachShare(file, storage, shape, [&](const OpenFile& data, std::size_t index, std::size_t size) {
    readShare(data, storage, shape.type, voxels.subspan(index * size, size), context);
  });
  if (storage.encoding != decimal) convertByteOrder(voxels, sizeOf(shape.type), storage.order);
  const auto swapAxes = [&](std::size_t slower, std::size_t faster, std::size_t itemBytes) {
    if (slower == 1 || faster == 1) return;
    ByteBuffer stored(voxels.size());
    std::ranges::copy(voxels, stored.room().begin());
    transpose(stored.bytes(), slower, faster, itemBytes, voxels);
  };
  swapAxes(shape.channels, storage.channelRun, sizeOf(shape.type));
  if (storage.frameRun == 0) return;
  swapAxes(shape.grid.voxelCount() / storage.frameRun, shape.frames,
           storage.frameRun * shape.channels * sizeOf(shape.type));
}

Image readStoredImage(const OpenFile& file, const StoredVoxels& storage, const Shape& shape, ReadContext& context) {
  for (const std::string& name : storage.files) context.files.push_back(file.path().parent_path() / name);
  requireStoredVoxels(file, storage, shape);
  Image image = context.newImage(shape);
  readStoredVoxels(file, storage, shape, roomOf(image), context);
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

}  // namespace voxql::io
