#include <fmt/format.h>

#include <cmath>

#include "samples/samples.hpp"

namespace voxql::test {

std::string NiftiFile::header() const {
  using enum VoxelType;
  const bool wide = version == 2;
  std::string bytes(wide ? 540 : 348, '\0');
  const auto put = [&](const Values& values, std::size_t at1, VoxelType type1, std::size_t at2, VoxelType type2) {
    const std::string field = stored(values, wide ? type2 : type1, order);
    bytes.replace(wide ? at2 : at1, field.size(), field);
  };
  Values sizes = dim;
  sizes.resize(8, 1);
  put({static_cast<double>(bytes.size())}, 0, int32, 0, int32);
  put(sizes, 40, int16, 16, int64);
  put({dim[0] == 5 ? 1007.0 : 0}, 68, int16, 504, int32);
  put({datatype}, 70, int16, 12, int16);
  put(pixdim, 76, float32, 104, float64);
  put({pair ? 0 : static_cast<double>(bytes.size() + 4 + extension.size())}, 108, float32, 168, int64);
  put(scaling, 112, float32, 176, float64);
  if (version == 0) return bytes;
  put({units}, 123, uint8, 500, int32);
  put(codes, 252, int16, 344, int32);
  put(quaternion, 256, float32, 352, float64);
  put(sform, 280, float32, 400, float64);
  bytes.replace(wide ? 4 : 344, 3, fmt::format("n{}{}", pair ? 'i' : '+', version));
  if (wide) bytes.replace(8, 4, "\r\n\x1a\n");
  return pair ? bytes : bytes + little<std::int32_t>({extension.empty() ? 0.0 : 1}) + extension;
}

std::vector<Sample> niftiSamples() {
  const Values values = pattern(60);
  const std::string plain = NiftiFile{}.bytes();
  const NiftiFile pair{.pair = true};
  const auto inPair = [&](const std::string& name, const std::string& bytes, const Files& beside) {
    return Sample{.name = name, .bytes = bytes, .values = values, .beside = beside};
  };
  const Values likeGzip = [&] {
    Values first = values;
    first[0] = 0x8b1f - 65536;
    first[1] = 8;
    return first;
  }();
  std::vector<Sample> samples{
      {"plain.nii", plain, values},
      {"packed.nii.gz", deflated(plain), values},
      {"members.nii.gz", deflated(plain.substr(0, 99)) + deflated(plain.substr(99, 300)) + deflated(plain.substr(399)),
       values},
      {"surplus.nii.gz", deflated(plain + "more"), values},
      {"extension.nii", NiftiFile{.extension = little<std::int32_t>({16, 6, 0, 0})}.bytes(), values},
      {"scaled.nii", NiftiFile{.scaling = {0.25, -7}}.bytes(), scaledValues(values, 0.25, -7)},
      {"scaled2.nii.gz", deflated(NiftiFile{.version = 2, .scaling = {2, 1}}.bytes()), scaledValues(values, 2, 1)},
      {"zero-slope.nii", NiftiFile{.scaling = {0, 5}}.bytes(), values},
      {"nan-slope.nii", NiftiFile{.scaling = {NAN, NAN}}.bytes(), values},
      {"metres.nii", NiftiFile{.pixdim = {1, 0.5e-3, 2e-3, 3e-3}, .units = 1 + 8}.bytes(), values},
      {"microns.nii", NiftiFile{.pixdim = {1, 500, 2000, 3000}, .units = 3}.bytes(), values},
      {"one-volume.nii", NiftiFile{.dim = {4, 5, 4, 3, 1}}.bytes(), values},
      {"flat.nii", NiftiFile{.dim = {2, 10, 6}}.bytes(), values, {10, 6, 1}},
      {"axial.nii", NiftiFile{.dim = {3, 10, 6, 1}}.bytes(), values, {10, 6, 1}},
      {"coronal.nii", NiftiFile{.dim = {3, 10, 1, 6}}.bytes(), values, {10, 6, 1}, 1, {0.5, 3, 2}},
      {"sheared.nii", NiftiFile{.codes = {0, 2}, .sform = {0.5, 0.3, 0, 1, 0, 2, 0, 2, 0, 0, 3, 3}}.bytes(), values},
      {"turned.nii", NiftiFile{.codes = {1, 0}, .quaternion = {0.1, 0.2, 0.3, 4, 5, 6}}.bytes(), values},
      {"rgb.nii",
       NiftiFile{.datatype = 128, .voxels = little<std::uint8_t>(pattern(180))}.bytes(),
       pattern(180),
       {5, 4, 3},
       3},
      {"rgba.nii",
       NiftiFile{.datatype = 2304, .voxels = little<std::uint8_t>(pattern(240))}.bytes(),
       pattern(240),
       {5, 4, 3},
       4},
      {"vector.nii",
       NiftiFile{{5, 5, 4, 3, 1, 3}, 16, little<float>(planesOf(pattern(180), 3))}.bytes(),
       pattern(180),
       {5, 4, 3},
       3},
      inPair("pair.hdr", pair.header(), {{"pair.img", pair.voxels}}),
      inPair("by-data.img", pair.voxels, {{"by-data.hdr", pair.header()}}),
      inPair("PAIR.Hdr", pair.header(), {{"PAIR.IMG", pair.voxels}}),
      inPair("packed.hdr.gz", deflated(pair.header()), {{"packed.img.gz", deflated(pair.voxels)}}),
      inPair("half-packed.hdr", pair.header(), {{"half-packed.img.gz", deflated(pair.voxels)}}),
      inPair("pair2.hdr", NiftiFile{.version = 2, .pair = true}.header(), {{"pair2.img", pair.voxels}}),
      inPair("analyze.hdr", NiftiFile{.version = 0, .pair = true}.header(), {{"analyze.img", pair.voxels}}),
      {.name = "like-gzip.img",
       .bytes = little<std::int16_t>(likeGzip),
       .values = likeGzip,
       .beside = {{"like-gzip.hdr", pair.header()}}},
  };
  constexpr std::array datatypes{2.0, 256.0, 512.0, 4.0, 768.0, 8.0, 1280.0, 1024.0, 16.0, 64.0};
  for (std::size_t index = 0; index < datatypes.size(); ++index) {
    const auto type = static_cast<VoxelType>(index);
    const Values typed = pattern(60, 200, index % 2 == 1 ? -100 : 0);
    for (const auto& [version, order] :
         {std::pair{1, std::endian::little}, {1, std::endian::big}, {2, std::endian::big}}) {
      const NiftiFile file{
          .datatype = datatypes[index], .voxels = stored(typed, type, order), .version = version, .order = order};
      samples.push_back({fmt::format("type{}-v{}{}.nii", index, version, order == std::endian::big ? "b" : "l"),
                         file.bytes(), typed});
    }
  }
  return samples;
}

std::vector<Sample> textHeaderSamples() {
  const Values values = pattern(60, 2000, -500);
  const std::string voxels = little<std::int16_t>(values);
  const Files thirds{
      {"part01.raw", voxels.substr(0, 40)}, {"part02.raw", voxels.substr(40, 40)}, {"part03.raw", voxels.substr(80)}};
  const auto detached = [&](const std::string& name, const std::string& header, const Files& beside) {
    return Sample{.name = name, .bytes = header, .values = values, .beside = beside};
  };
  std::string hex;
  for (const unsigned char byte : voxels) hex += fmt::format("{:02x}", byte);

  const std::string space = "NRRD0004\n# A comment\nnote:=text\ntype: short\nspace: RAS\nspace origin: (1,2,3)\n";
  const std::string axes = "(0.5,0,0) (0, 2, 0) (0,0,3)";
  const std::string nrrd = space + "dimension: 3\nsizes: 5 4 3\nspace directions: " + axes + "\n";
  const std::string raw = "endian: little\nencoding: raw\n";
  const std::string colours = little<std::int16_t>(pattern(180));
  const std::string size = "NDims = 3\nDimSize = 5 4 3\nElementSpacing = 0.5 2 3\nElementType = MET_SHORT\n";
  const std::string mha = "ObjectType = Image\n" + size + "Offset = 1 2 3\nTransformMatrix = 0 1 0 -1 0 0 0 0 1\n";
  const std::string local = "ElementDataFile = LOCAL\n";
  return {
      {"raw.nrrd", nrrd + raw + "\n" + voxels, values},
      {"gzip.nrrd", nrrd + "endian: little\nencoding: gzip\n\n" + deflated(voxels), values},
      {"skip.nrrd", nrrd + "endian: little\nencoding: gz\nline skip: 1\nbyte skip: 2\n\nx\n" + deflated("ab" + voxels),
       values},
      {"bzip2.nrrd", nrrd + "endian: little\nencoding: bzip2\n\n" + bzipped(voxels), values},
      {"big.nrrd", nrrd + "endian: big\nencoding: raw\n\n" + big<std::int16_t>(values), values},
      {"ascii.nrrd", nrrd + "encoding: ascii\n\n" + decimals(values), values},
      {"hex.nrrd", nrrd + "endian: little\nencoding: hex\n\n" + hex, values},
      {"crlf.nrrd",
       "NRRD0001\r\ntype: int16\r\ndimension: 3\r\nsizes: 5 4 3\r\nspacings: 0.5 2 3\r\nendian: little\r\nencoding: "
       "raw\r\n\r\n" +
           voxels,
       values},
      {"microns.nrrd",
       nrrd + raw + "space units: \"um\" \"um\" \"um\"\n\n" + voxels,
       values,
       {5, 4, 3},
       1,
       {0.5e-3, 2e-3, 3e-3}},
      {"slice.nrrd",
       space + "dimension: 2\nsizes: 10 6\nspace directions: (0.5,0,0) (0,0,2)\n" + raw + "\n" + voxels,
       values,
       {10, 6, 1}},
      {"one-volume.nrrd",
       space + "dimension: 4\nsizes: 5 4 3 1\nspace directions: " + axes + " none\n" + raw + "\n" + voxels, values},
      {"rgb.nrrd",
       space + "dimension: 4\nsizes: 3 5 4 3\nkinds: RGB-color space space space\nspace directions: none " + axes +
           "\n" + raw + "\n" + colours,
       pattern(180),
       {5, 4, 3},
       3},
      {"planes.nrrd",
       space + "dimension: 4\nsizes: 5 4 3 3\nkinds: space space space vector\nspace directions: " + axes + " none\n" +
           raw + "\n" + little<std::int16_t>(planesOf(pattern(180), 3)),
       pattern(180),
       {5, 4, 3},
       3},
      detached("apart.nhdr", nrrd + raw + "data file: my data.raw\n", {{"my data.raw", voxels}}),
      detached("tail.nhdr", nrrd + raw + "byte skip: -1\ndatafile: tail.raw\n", {{"tail.raw", "junk" + voxels}}),
      detached("list.nhdr", nrrd + raw + "data file: LIST\npart01.raw\npart02.raw\npart03.raw\n", thirds),
      {"raw.mha", mha + local + voxels, values},
      {"zlib.mha", mha + "CompressedData = True\n" + local + deflated(voxels, Wrapper::zlib), values},
      {"big.mha", mha + "ElementByteOrderMSB = True\n" + local + big<std::int16_t>(values), values},
      {"ascii.mha", mha + "BinaryData = False\n" + local + decimals(values), values},
      {"edited.mha",
       "\xef\xbb\xbf" + size + "Comment = " + std::string(5000, 'x') + "\r\nElementDataFile = Local\r\n" + voxels,
       values},
      {"rgb.mha", mha + "ElementNumberOfChannels = 3\n" + local + colours, pattern(180), {5, 4, 3}, 3},
      detached("apart.mhd", mha + "HeaderSize = 3\nElementDataFile = apart.raw", {{"apart.raw", "abc" + voxels}}),
      detached("numbered.mhd", mha + "ElementDataFile = part%02d.raw 1 3 1\n", thirds),
  };
}

}  // namespace voxql::test
