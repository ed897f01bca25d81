#include "io/nifti/nifti.hpp"

namespace voxql::io {
namespace {

using namespace std::string_view_literals;

/// Calls visit(offset, a zero of the stored type, field) for each number in the header.
template <typename Visitor>
void visitNiftiFields(NiftiHeader& header, Visitor visit) {
  const auto field = [&](auto& value, std::size_t offset1, auto stored1, std::size_t offset2, auto stored2) {
    header.version == 2 ? visit(offset2, stored2, value) : visit(offset1, stored1, value);
  };
  const auto fields = [&](auto& values, std::size_t offset1, auto stored1, std::size_t offset2, auto stored2) {
    for (std::size_t at = 0; at < values.size(); ++at) {
      field(values[at], offset1 + at * sizeof(stored1), stored1, offset2 + at * sizeof(stored2), stored2);
    }
  };
  fields(header.dim, 40, std::int16_t{}, 16, std::int64_t{});
  field(header.datatype, 70, std::int16_t{}, 12, std::int16_t{});
  field(header.bitpix, 72, std::int16_t{}, 14, std::int16_t{});
  fields(header.pixdim, 76, float{}, 104, double{});
  field(header.voxelOffset, 108, float{}, 168, std::int64_t{});
  field(header.slope, 112, float{}, 176, double{});
  if (header.version == 0) return;
  field(header.intercept, 116, float{}, 184, double{});
  field(header.intent, 68, std::int16_t{}, 504, std::int32_t{});
  field(header.units, 123, std::uint8_t{}, 500, std::int32_t{});
  field(header.qformCode, 252, std::int16_t{}, 344, std::int32_t{});
  field(header.sformCode, 254, std::int16_t{}, 348, std::int32_t{});
  fields(header.quaternion, 256, float{}, 352, double{});
  fields(header.sform, 280, float{}, 400, double{});
}

std::size_t magicOffset(const NiftiHeader& header) { return header.version == 2 ? 4 : 344; }

/// A header starts with its own size, which also tells the byte order.
bool statesItsSize(Bytes start, std::endian order) {
  const auto size = numberAt<std::uint32_t>(start, 0, order);
  return size == NiftiHeader::sizeOfVersion1 || size == NiftiHeader::sizeOfVersion2;
}

}  // namespace

bool isNifti(Bytes start) {
  return start.size() >= 4 && (statesItsSize(start, std::endian::little) || statesItsSize(start, std::endian::big));
}

NiftiHeader parseNiftiHeader(Bytes start) {
  if (!isNifti(start)) refuse("it has no NIfTI or Analyze header");
  NiftiHeader header;
  header.order = statesItsSize(start, std::endian::little) ? std::endian::little : std::endian::big;
  header.version = numberAt<std::uint32_t>(start, 0, header.order) == NiftiHeader::sizeOfVersion2 ? 2 : 1;
  if (start.size() < header.size()) refuse("it is truncated inside its NIfTI header, after {} bytes", start.size());

  const Bytes magic = start.substr(magicOffset(header), 4);
  header.pair = magic != (header.version == 2 ? "n+2\0"sv : "n+1\0"sv);
  if (header.pair && header.version == 1 && magic != "ni1\0"sv) header.version = 0;
  if (header.pair && header.version == 2 && magic != "ni2\0"sv) refuse("its NIfTI-2 header is damaged");
  visitNiftiFields(header, [&]<typename Stored, typename Field>(std::size_t offset, Stored, Field& field) {
    field = static_cast<Field>(numberAt<Stored>(start, offset, header.order));
  });
  return header;
}

std::string formatNiftiHeader(NiftiHeader header) {
  std::string bytes(header.size() + 4, '\0');
  const auto store = [&]<typename Stored>(std::size_t offset, Stored, auto value) {
    const auto stored = static_cast<Stored>(value);
    std::memcpy(&bytes[offset], &stored, sizeof(stored));
  };
  store(0, std::int32_t{}, header.size());
  visitNiftiFields(header, store);
  std::string magic = fmt::format("n{}{}", header.pair ? 'i' : '+', header.version);
  if (header.version == 2) magic += "\0\r\n\x1a\n"sv;
  return bytes.replace(magicOffset(header), magic.size(), magic);
}

}  // namespace voxql::io
