#include "io/compression.hpp"

#include <bzlib.h>
#include <libdeflate.h>
#define ZLIB_CONST
#include <zlib.h>

#include <new>
#include <optional>

namespace voxql::io {
namespace {

/// zlib and bzip2 count in 32 bits.
unsigned stepOf(std::size_t remaining) { return std::min<std::size_t>(remaining, 1 << 30); }

[[noreturn]] void refuseCutStream() { refuse("it is truncated: the compressed data stop before their end"); }

void requireFilled(std::uint64_t unpacked, std::uint64_t needed) {
  if (unpacked < needed) refuse("it is truncated: it unpacks to {} bytes, but {} are needed", unpacked, needed);
}

/// zlib is slower than libdeflate, but it can stop part of the way and it says what is wrong. With `toTheEnd`, it
/// goes on to count and verify what `room` cannot hold. Returns how many bytes were unpacked.
std::uint64_t inflateSlowly(Room room, Bytes packed, bool toTheEnd) {
  constexpr int gzipOrZlib = 32;
  z_stream stream{};
  if (inflateInit2(&stream, MAX_WBITS + gzipOrZlib) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> closer(&stream, inflateEnd);
  ByteBuffer surplus(64 << 10);
  std::uint64_t total = 0;
  while (toTheEnd || total < room.size()) {
    const Room next = total < room.size() ? room.subspan(total) : surplus.room();
    stream.next_in = reinterpret_cast<const Bytef*>(packed.data());
    stream.avail_in = stepOf(packed.size());
    stream.next_out = reinterpret_cast<Bytef*>(next.data());
    stream.avail_out = stepOf(next.size());
    const int status = inflate(&stream, Z_NO_FLUSH);
    packed.remove_prefix(stepOf(packed.size()) - stream.avail_in);
    total += stepOf(next.size()) - stream.avail_out;
    if (status == Z_BUF_ERROR && toTheEnd) refuseCutStream();
    if (status == Z_BUF_ERROR || (status == Z_STREAM_END && !isGzip(packed))) break;
    if (status == Z_STREAM_END) {
      inflateReset(&stream);
    } else if (status != Z_OK) {
      const Bytes cause = stream.msg != nullptr ? stream.msg : "no valid stream";
      refuse("its compressed data are damaged: {}", cause == "incorrect data check" ? "bad checksum (CRC)" : cause);
    }
  }
  return total;
}

auto newDecompressor() {
  std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> decompressor(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!decompressor) throw std::bad_alloc();
  return decompressor;
}

/// How much of `room` is left, if the stream is sound and fits it.
std::optional<std::size_t> inflateQuickly(Room room, Bytes packed) {
  const auto decompressor = newDecompressor();
  const auto unpack = isGzip(packed) ? libdeflate_gzip_decompress_ex : libdeflate_zlib_decompress_ex;
  do {
    std::size_t used = 0;
    std::size_t made = 0;
    const auto result =
        unpack(decompressor.get(), packed.data(), packed.size(), room.data(), room.size(), &used, &made);
    if (result != LIBDEFLATE_SUCCESS) return {};
    packed.remove_prefix(used);
    room = room.subspan(made);
  } while (isGzip(packed));
  return room.size();
}

}  // namespace

void requireRoomFor(std::uint64_t claimed, std::uint64_t packed, std::uint64_t expansion) {
  if (claimed / expansion > packed) {
    refuse("it is truncated: {} bytes cannot hold the {} that its header claims", packed, claimed);
  }
}

std::string inflateStart(Bytes packed, std::size_t count) {
  std::string start(count, '\0');
  start.resize(inflateSlowly(start, packed, false));
  return start;
}

std::uint64_t inflateInto(Room room, Bytes packed, std::size_t slack) {
  const auto left = inflateQuickly(room, packed);
  const std::uint64_t total = left ? room.size() - *left : inflateSlowly(room, packed, true);
  requireFilled(total, room.size() - slack);
  return total;
}

ByteBuffer inflateBare(Bytes packed) {
  const auto decompressor = newDecompressor();
  for (std::size_t capacity = 4 * packed.size() + 1024;; capacity *= 4) {
    ByteBuffer plain(capacity);
    std::size_t made = 0;
    const auto result = libdeflate_deflate_decompress(decompressor.get(), packed.data(), packed.size(),
                                                      plain.room().data(), capacity, &made);
    plain.shrink(made);
    if (result == LIBDEFLATE_SUCCESS) return plain;
    if (result != LIBDEFLATE_INSUFFICIENT_SPACE || capacity / deflateExpansion > packed.size()) {
      refuse("its compressed data are truncated or damaged");
    }
  }
}

void bunzipInto(Room room, Bytes packed) {
  std::size_t filled = 0;
  do {
    bz_stream stream{};
    if (BZ2_bzDecompressInit(&stream, 0, 0) != BZ_OK) throw std::bad_alloc();
    const std::unique_ptr<bz_stream, int (*)(bz_stream*)> closer(&stream, BZ2_bzDecompressEnd);
    for (int status = BZ_OK; status != BZ_STREAM_END;) {
      stream.next_in = const_cast<char*>(packed.data());
      stream.avail_in = stepOf(packed.size());
      stream.next_out = room.data() + filled;
      stream.avail_out = stepOf(room.size() - filled);
      status = BZ2_bzDecompress(&stream);
      if (status < 0) refuse("its compressed data are damaged, or their checksum is bad");
      const bool stuck = status == BZ_OK && stream.next_in == packed.data() && stream.next_out == room.data() + filled;
      if (stuck && packed.empty()) refuseCutStream();
      if (stuck) refuse("it unpacks to more than the {} bytes that its header claims", room.size());
      packed.remove_prefix(stream.next_in - packed.data());
      filled = stream.next_out - room.data();
    }
  } while (packed.starts_with("BZh"));
  requireFilled(filled, room.size());
}

}  // namespace voxql::io
