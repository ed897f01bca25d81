#pragma once

#include <algorithm>
#include <bit>
#include <map>
#include <string>
#include <vector>

#include "voxql/image.hpp"

/// Image files of every kind, put together from the formats' own rules and without voxql's writers.
namespace voxql::test {

using Values = std::vector<double>;
using Files = std::map<std::string, std::string>;

struct Sample {
  std::string name;
  std::string bytes;
  /// What must be read.
  Values values;
  std::array<std::size_t, 3> size{5, 4, 3};
  int channels = 1;
  std::array<double, 3> spacing{0.5, 2, 3};
  Files beside;
  double tolerance = 0;
  std::size_t frames = 1;
};

inline Sample picture(std::string name, std::string bytes, Values values, int channels = 1) {
  return {std::move(name), std::move(bytes), std::move(values), {5, 4, 1}, channels, {1, 1, 1}};
}

std::vector<Sample> niftiSamples();
std::vector<Sample> textHeaderSamples();
std::vector<Sample> pictureSamples();
std::vector<Sample> tiffSamples();
std::vector<Sample> seriesSamples();
std::vector<Sample> dicomSamples();
const std::vector<Sample>& allSamples();
const Sample& sampleNamed(const std::string& name);

/// Whole numbers from `lowest` up to, but not with, `lowest + range`, in no order.
Values pattern(std::size_t count, std::size_t range = 101, double lowest = 0);
Values scaledValues(Values values, double slope, double intercept = 0);
/// Channel after channel.
Values planesOf(const Values& values, std::size_t channels);
/// The colours of palette entries 0, 1 and so on.
Values paletteColours(const Values& indices);

std::string stored(const Values& values, VoxelType type, std::endian order = std::endian::little);
/// High bit first, each row filled up to a multiple of `rowAlignment` bytes.
std::string packedRows(const Values& values, std::size_t width, std::size_t bits, std::size_t rowAlignment = 1);
std::string decimals(const Values& values);

template <typename T>
std::string little(const Values& values) {
  return stored(values, voxelTypeOf<T>());
}
template <typename T>
std::string big(const Values& values) {
  return stored(values, voxelTypeOf<T>(), std::endian::big);
}

enum class Wrapper { gzip = 31, zlib = 15, none = -15 };
std::string deflated(const std::string& bytes, Wrapper wrapper = Wrapper::gzip);
std::string bzipped(std::string bytes);
std::string jpegOf(const Values& values, std::size_t width, int channels, bool progressive = false);
/// A page of 5x4 for every 20 values, at 20 and 5 pixels to the unit. `tags` hold numbers.
std::string describedTiff(const std::string& description, const Values& values = pattern(80),
                          VoxelType type = VoxelType::uint8, const std::map<std::uint32_t, int>& tags = {});
/// `geometry` is the spacing, the three directions and the centre, or empty for a file without them.
std::string mghFile(const Values& sizes, double type, const std::string& voxels, const Values& geometry);
/// One page that claims a depth of 3.
std::string deepTiff();
std::string pngChunk(const std::string& name, const std::string& data);

struct NiftiFile {
  Values dim{3, 5, 4, 3};
  double datatype = 4;
  std::string voxels = little<std::int16_t>(pattern(60));
  int version = 1;
  std::endian order = std::endian::little;
  bool pair = false;
  Values pixdim{1, 0.5, 2, 3};
  Values scaling{0, 0};
  double units = 2;
  /// For the qform and the sform.
  Values codes{0, 0};
  Values quaternion;
  Values sform;
  std::string extension;

  std::string header() const;
  std::string bytes() const { return header() + voxels; }
};

/// Elements by tag, each a representation and a value.
struct DicomElements : std::map<std::uint32_t, std::pair<std::string, std::string>> {
  DicomElements with(std::uint32_t tag, const std::string& representation, const std::string& value) const;
  DicomElements withWord(std::uint32_t tag, double value) const;
  DicomElements withWords(std::uint32_t tag, const Values& values, const std::string& representation = "US") const;
  DicomElements withItems(std::uint32_t tag, const std::vector<DicomElements>& items, bool explicitVr = true) const;
  /// As unsigned bytes.
  DicomElements inBytes(double samples, const std::string& colours) const;
  DicomElements without(std::uint32_t tag) const;
  std::string dataSet(bool explicitVr = true, std::endian order = std::endian::little) const;
  /// `syntax` is what follows "1.2.840.10008.1.2" in the transfer syntax.
  std::string file(const std::string& syntax = ".1") const;
};

/// Slice `index` of pattern(20 * n), 5x4 in int16, at z = 10 + 3 * index.
DicomElements dicomSlice(std::size_t index = 0);
/// Its pixels.
Values sliceValues(std::size_t index);
/// The same, in run-length coding.
std::string runLengthSlice(std::size_t index);
/// A sequence's value: items of undefined length, and its end.
std::string dicomItems(const std::vector<DicomElements>& items, bool explicitVr = true);
std::string dicomFragments(std::vector<std::string> frames);
/// Grey, 5x4.
std::string losslessJpegOf(const Values& values, int precision);

}  // namespace voxql::test
