#include "io/compression.hpp"

#include <bzlib.h>
#include <libdeflate.h>
#define ZLIB_CONST
#include <zlib.h>

#include <new>

namespace voxql::io {
namespace {

/// zlib and bzip2 count in 32 bits.
unsigned stepOf(std::size_t remaining) { return std::min<std::size_t>(remaining, 1 << 30); }

[[noreturn]] void refuseCutStream() { refuse("it is truncated: the compressed data stop before their end"); }

void requireFilled(std::uint64_t unpacked, std::uint64_t needed) {
  if (unpacked < needed) refuse("it is truncated: it unpacks to {} bytes, but {} are needed", unpacked, needed);
}

/// zlib is slower than libdeflate, but it can stop part of the way and it says what is wrong.
class Inflater {
 public:
  explicit Inflater(Bytes packed) : packed_(packed) {
    constexpr int gzipOrZlib = 32;
    if (inflateInit2(&stream_, MAX_WBITS + gzipOrZlib) != Z_OK) throw std::bad_alloc();
  }
  Inflater(const Inflater&) = delete;
  Inflater& operator=(const Inflater&) = delete;
  ~Inflater() { inflateEnd(&stream_); }

  /// Returns how many bytes it wrote, which is fewer than `room` holds only where the data stop.
  std::size_t read(Room room) {
    std::size_t filled = 0;
    while (filled < room.size() && !complete_) {
      stream_.next_in = reinterpret_cast<const Bytef*>(packed_.data());
      stream_.avail_in = stepOf(packed_.size());
      stream_.next_out = reinterpret_cast<Bytef*>(&room[filled]);
      stream_.avail_out = stepOf(room.size() - filled);
      const int status = inflate(&stream_, Z_NO_FLUSH);
      packed_.remove_prefix(reinterpret_cast<const char*>(stream_.next_in) - packed_.data());
      filled = reinterpret_cast<char*>(stream_.next_out) - room.data();
      if (status == Z_BUF_ERROR) break;
      if (status == Z_STREAM_END) {
        complete_ = !isGzip(packed_);
        inflateReset(&stream_);
      } else if (status != Z_OK) {
        const Bytes cause = stream_.msg != nullptr ? stream_.msg : "no valid stream";
        refuse("its compressed data are damaged: {}", cause == "incorrect data check" ? "bad checksum (CRC)" : cause);
      }
    }
    return filled;
  }

  bool complete() const { return complete_; }

 private:
  Bytes packed_;
  z_stream stream_{};
  bool complete_ = false;
};

auto newDecompressor() {
  std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> decompressor(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!decompressor) throw std::bad_alloc();
  return decompressor;
}

/// Whether the stream is sound and fills `room` exactly.
bool inflateQuickly(Room room, Bytes packed) {
  const auto decompressor = newDecompressor();
  const auto unpack = isGzip(packed) ? libdeflate_gzip_decompress_ex : libdeflate_zlib_decompress_ex;
  do {
    std::size_t used = 0;
    std::size_t made = 0;
    const auto result =
        unpack(decompressor.get(), packed.data(), packed.size(), room.data(), room.size(), &used, &made);
    if (result != LIBDEFLATE_SUCCESS) return false;
    packed.remove_prefix(used);
    room = room.subspan(made);
  } while (isGzip(packed));
  return room.empty();
}

template <typename Bound, typename Compress>
ByteBuffer pack(Bytes plain, int level, Bound bound, Compress compress) {
  const std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> compressor(
      libdeflate_alloc_compressor(level), libdeflate_free_compressor);
  if (!compressor) throw std::bad_alloc();
  ByteBuffer packed(bound(compressor.get(), plain.size()));
  const Room room = packed.room();
  packed.shrink(compress(compressor.get(), plain.data(), plain.size(), room.data(), room.size()));
  return packed;
}

}  // namespace

void requireRoomFor(std::uint64_t claimed, std::uint64_t packed, std::uint64_t expansion) {
  if (claimed / expansion > packed) {
    refuse("it is truncated: {} bytes cannot hold the {} that its header claims", packed, claimed);
  }
}

std::string inflateStart(Bytes packed, std::size_t count) {
  std::string start(count, '\0');
  start.resize(Inflater(packed).read(start));
  return start;
}

std::uint64_t inflateInto(Room room, Bytes packed) {
  if (inflateQuickly(room, packed)) return room.size();
  Inflater inflater(packed);
  std::uint64_t total = inflater.read(room);
  ByteBuffer surplus(64 << 10);
  while (const std::size_t count = inflater.read(surplus.room())) total += count;
  if (!inflater.complete()) refuseCutStream();
  requireFilled(total, room.size());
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

ByteBuffer gzip(Bytes plain) { return pack(plain, 1, libdeflate_gzip_compress_bound, libdeflate_gzip_compress); }

ByteBuffer storeAsZlib(Bytes plain) { return pack(plain, 0, libdeflate_zlib_compress_bound, libdeflate_zlib_compress); }

}  // namespace voxql::io
