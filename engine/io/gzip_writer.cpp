#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#define ZLIB_CONST
#include <zlib.h>

#include <vector>

#include "core/invariant.hpp"
#include "core/tasks.hpp"
#include "io/writers.hpp"

namespace voxql::io {
namespace {

/// Blocks that refer to nothing before them and end on a byte, so that pieces can follow one another in a stream.
struct DeflatedPiece {
  ByteBuffer packed;
  std::uint32_t checksum = 0;
};

DeflatedPiece deflateAt(std::uint32_t level, Bytes plain, bool isLast) {
  DeflatedPiece piece{ByteBuffer(plain.size() + plain.size() / 64 + 1024)};
  ByteBuffer tables(level == 1 ? ISAL_DEF_LVL1_DEFAULT : ISAL_DEF_LVL3_DEFAULT);
  const auto stream = std::make_unique<isal_zstream>();
  isal_deflate_stateless_init(stream.get());
  stream->level = level;
  stream->level_buf = reinterpret_cast<std::uint8_t*>(tables.room().data());
  stream->level_buf_size = tables.room().size();
  stream->next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(plain.data()));
  stream->avail_in = plain.size();
  stream->next_out = reinterpret_cast<std::uint8_t*>(piece.packed.room().data());
  stream->avail_out = piece.packed.room().size();
  stream->flush = isLast ? NO_FLUSH : FULL_FLUSH;
  stream->end_of_stream = isLast ? 1 : 0;
  piece.checksum = crc32_gzip_refl(0, stream->next_in, plain.size());
  assertThat(isal_deflate_stateless(stream.get()) == COMP_OK, "deflated bytes fit their bound");
  piece.packed.shrink(stream->total_out);
  return piece;
}

/// The quick level loses track of a row that is repeated many times. It then neither packs like a mask nor like noise.
DeflatedPiece deflatePiece(Bytes plain, bool isLast) {
  DeflatedPiece quick = deflateAt(1, plain, isLast);
  const std::size_t size = quick.packed.bytes().size();
  if (size < plain.size() / 64 || size > plain.size() / 4) return quick;
  DeflatedPiece thorough = deflateAt(3, plain, isLast);
  return std::move(thorough.packed.bytes().size() < size ? thorough : quick);
}

}  // namespace

void appendGzipped(StagedFile& file, Bytes header, Bytes voxels) {
  constexpr std::size_t pieceBytes = 2 << 20;
  std::vector<Bytes> plain{header};
  for (std::size_t at = 0; at < voxels.size(); at += pieceBytes) plain.push_back(voxels.substr(at, pieceBytes));

  file.append({"\x1f\x8b\x08\0\0\0\0\0\x04\xff", 10});
  std::array<std::uint32_t, 2> checksumAndSize{0, static_cast<std::uint32_t>(header.size() + voxels.size())};
  // A few pieces at a time, so that the packed image is never held whole.
  std::vector<DeflatedPiece> pieces(2 * threadCount());
  for (std::size_t first = 0; first < plain.size(); first += pieces.size()) {
    const std::size_t count = std::min(pieces.size(), plain.size() - first);
    forEachInParallel(count, [&](std::size_t index) {
      pieces[index] = deflatePiece(plain[first + index], first + index + 1 == plain.size());
    });
    for (std::size_t index = 0; index < count; ++index) {
      file.append(pieces[index].packed.bytes());
      checksumAndSize[0] =
          crc32_combine(checksumAndSize[0], pieces[index].checksum, static_cast<z_off_t>(plain[first + index].size()));
    }
  }
  const Room trailer(reinterpret_cast<char*>(checksumAndSize.data()), sizeof checksumAndSize);
  convertByteOrder(trailer, sizeof(std::uint32_t), std::endian::little);
  file.append({trailer.data(), trailer.size()});
}

}  // namespace voxql::io
