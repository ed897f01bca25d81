#include <bzlib.h>
#include <fmt/format.h>
#include <zlib.h>

#include <cstdio>
#include <stdexcept>
// After <cstdio>, which it needs.
#include <jpeglib.h>

#include "core/voxel_types.hpp"
#include "samples/samples.hpp"

namespace voxql::test {

const std::vector<Sample>& allSamples() {
  static const std::vector<Sample> all = [] {
    std::vector<Sample> samples;
    for (const auto make :
         {niftiSamples, textHeaderSamples, pictureSamples, tiffSamples, seriesSamples, dicomSamples}) {
      std::ranges::move(make(), std::back_inserter(samples));
    }
    return samples;
  }();
  return all;
}

const Sample& sampleNamed(const std::string& name) {
  const auto found = std::ranges::find(allSamples(), name, &Sample::name);
  if (found == allSamples().end()) throw std::invalid_argument("no sample " + name);
  return *found;
}

Values pattern(std::size_t count, std::size_t range, double lowest) {
  Values values(count);
  for (std::size_t at = 0; at < count; ++at)
    values[at] = lowest + static_cast<double>((at * 7919 + at * at / 3 + 1) % range);
  return values;
}

Values scaledValues(Values values, double slope, double intercept) {
  for (double& value : values) value = value * slope + intercept;
  return values;
}

Values planesOf(const Values& values, std::size_t channels) {
  Values planes;
  for (std::size_t channel = 0; channel < channels; ++channel) {
    for (std::size_t at = channel; at < values.size(); at += channels) planes.push_back(values[at]);
  }
  return planes;
}

Values paletteColours(const Values& indices) {
  Values colours;
  for (const double index : indices) colours.insert(colours.end(), {index * 15, 250 - index, 100 + 2 * index});
  return colours;
}

std::string stored(const Values& values, VoxelType type, std::endian order) {
  std::string bytes;
  withVoxelType(type, [&]<typename T>(T) {
    for (const double value : values) {
      auto number = std::bit_cast<std::array<char, sizeof(T)>>(static_cast<T>(value));
      if (order != std::endian::native) std::ranges::reverse(number);
      bytes.append(number.data(), number.size());
    }
  });
  return bytes;
}

std::string packedRows(const Values& values, std::size_t width, std::size_t bits, std::size_t rowAlignment) {
  const std::size_t rowBytes = ((width * bits + 7) / 8 + rowAlignment - 1) / rowAlignment * rowAlignment;
  std::string bytes(values.size() / width * rowBytes, '\0');
  for (std::size_t at = 0; at < values.size(); ++at) {
    for (std::size_t bit = 0; bit < bits; ++bit) {
      const std::size_t place = at / width * rowBytes * 8 + at % width * bits + bit;
      const auto set = static_cast<unsigned>(values[at]) >> (bits - 1 - bit) & 1;
      bytes[place / 8] = static_cast<char>(bytes[place / 8] | set << (7 - place % 8));
    }
  }
  return bytes;
}

std::string decimals(const Values& values) {
  std::string text;
  for (const double value : values) text += fmt::format("{}{}", text.empty() ? "" : " ", value);
  return text + "\n";
}

std::string deflated(const std::string& bytes, Wrapper wrapper) {
  z_stream stream{};
  deflateInit2(&stream, 6, Z_DEFLATED, static_cast<int>(wrapper), 8, Z_DEFAULT_STRATEGY);
  std::string packed(deflateBound(&stream, bytes.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
  stream.avail_in = bytes.size();
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

std::string bzipped(std::string bytes) {
  unsigned size = 2 * bytes.size() + 600;
  std::string packed(size, '\0');
  BZ2_bzBuffToBuffCompress(packed.data(), &size, bytes.data(), bytes.size(), 1, 0, 0);
  return packed.substr(0, size);
}

std::string jpegOf(const Values& values, std::size_t width, int channels, bool progressive) {
  jpeg_compress_struct encoder{};
  jpeg_error_mgr errors{};
  encoder.err = jpeg_std_error(&errors);
  jpeg_create_compress(&encoder);
  std::string bytes(4096 + 4 * values.size(), '\0');
  auto* start = reinterpret_cast<unsigned char*>(bytes.data());
  unsigned long size = bytes.size();
  jpeg_mem_dest(&encoder, &start, &size);
  encoder.image_width = width;
  encoder.image_height = values.size() / width / channels;
  encoder.input_components = channels;
  encoder.in_color_space = channels == 1 ? JCS_GRAYSCALE : channels == 3 ? JCS_RGB : JCS_CMYK;
  jpeg_set_defaults(&encoder);
  jpeg_set_quality(&encoder, 100, TRUE);
  encoder.optimize_coding = TRUE;
  encoder.comp_info[0].h_samp_factor = encoder.comp_info[0].v_samp_factor = 1;
  if (progressive) jpeg_simple_progression(&encoder);
  jpeg_start_compress(&encoder, TRUE);
  std::vector<JSAMPLE> samples(values.begin(), values.end());
  while (encoder.next_scanline < encoder.image_height) {
    JSAMPROW row = &samples[encoder.next_scanline * width * channels];
    jpeg_write_scanlines(&encoder, &row, 1);
  }
  jpeg_finish_compress(&encoder);
  jpeg_destroy_compress(&encoder);
  return bytes.substr(0, size);
}

std::string pngChunk(const std::string& name, const std::string& data) {
  const std::string body = name + data;
  const auto checksum = crc32(0, reinterpret_cast<const Bytef*>(body.data()), body.size());
  return big<std::uint32_t>({static_cast<double>(data.size())}) + body +
         big<std::uint32_t>({static_cast<double>(checksum)});
}

}  // namespace voxql::test
