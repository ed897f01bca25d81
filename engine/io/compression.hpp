#pragma once

#include <string>

#include "io/bytes.hpp"

namespace voxql::io {

/// No deflate stream unpacks to more than this many times its size.
constexpr std::uint64_t deflateExpansion = 1032;

inline bool isGzip(Bytes start) { return start.starts_with("\x1f\x8b\x08"); }

/// Refuses a header that claims more than `packed` bytes can unpack to, before that much is allocated.
void requireRoomFor(std::uint64_t claimed, std::uint64_t packed, std::uint64_t expansion);

/// Up to `count` bytes from the start of a gzip or zlib stream, which may be cut short.
std::string inflateStart(Bytes packed, std::size_t count);

/// Fills `room` from a zlib stream or a row of gzip members, and verifies their checksums.
/// Returns how many bytes they hold, which may be more than was kept.
/// The last `slack` bytes of the room may stay empty.
std::uint64_t inflateInto(Room room, Bytes packed, std::size_t slack = 0);

/// Unpacks a deflate stream that has no header and whose size is not known.
ByteBuffer inflateBare(Bytes packed);

void bunzipInto(Room room, Bytes packed);

}  // namespace voxql::io
