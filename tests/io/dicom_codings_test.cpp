#include <gdcmImageChangeTransferSyntax.h>
#include <gdcmImageReader.h>
#include <gdcmImageWriter.h>

#include <random>

#include "checks.hpp"

using namespace voxql;
using namespace voxql::test;

namespace {

constexpr std::uint32_t pixelDataTag = 0x7fe00010;
constexpr gdcm::TransferSyntax::TSType losslessCodings[] = {gdcm::TransferSyntax::JPEGLosslessProcess14_1,
                                                            gdcm::TransferSyntax::JPEGLSLossless,
                                                            gdcm::TransferSyntax::JPEG2000Lossless};

std::string compressedByGdcm(const DicomElements& plain, gdcm::TransferSyntax::TSType coding) {
  gdcm::Trace::WarningOff();
  std::istringstream input(plain.file());
  gdcm::ImageReader reader;
  reader.SetStream(input);
  REQUIRE(reader.Read());
  gdcm::ImageChangeTransferSyntax change;
  change.SetTransferSyntax(coding);
  change.SetInput(reader.GetImage());
  REQUIRE(change.Change());
  std::ostringstream output;
  gdcm::ImageWriter writer;
  writer.SetStream(output);
  writer.SetFile(reader.GetFile());
  writer.SetImage(change.GetOutput());
  REQUIRE(writer.Write());
  return output.str();
}

DicomElements largerSlice() { return dicomSlice().withWord(0x00280010, 64).withWord(0x00280011, 70); }

/// With a gentle slope, since GDCM's encoders have no room for what does not compress.
Values rampOf(std::size_t channels, double step, double lowest) {
  Values values = pattern(channels * 64 * 70, 3, lowest);
  for (std::size_t at = 0; at < values.size(); ++at) values[at] += step * static_cast<double>(at % (70 * channels));
  return values;
}

}  // namespace

TEST_CASE("what GDCM compresses without loss is read back") {
  const Scratch scratch;
  const Values deep = rampOf(1, 800, -30000), grey = rampOf(1, 3, 0), colour = rampOf(3, 1, 0);
  const std::pair<DicomElements, Values> images[] = {
      {largerSlice().with(pixelDataTag, "OW", little<std::int16_t>(deep)), deep},
      {largerSlice().inBytes(1, "MONOCHROME2").with(pixelDataTag, "OB", little<std::uint8_t>(grey)), grey},
      {largerSlice().inBytes(3, "RGB").withWord(0x00280006, 0).with(pixelDataTag, "OB", little<std::uint8_t>(colour)),
       colour},
  };
  for (const auto coding : losslessCodings) {
    INFO(std::string(gdcm::TransferSyntax::GetTSString(coding)));
    for (const auto& [plain, values] : images)
      CHECK(valuesOf(readImage(scratch.write("a.dcm", compressedByGdcm(plain, coding))).image) == values);
  }
}

TEST_CASE("a compressed frame may take several fragments, and may lack its end marker") {
  const Scratch scratch;
  const std::string first = losslessJpegOf(sliceValues(0), 8), second = losslessJpegOf(sliceValues(1), 8);
  const auto framed = [&](const char* frames, const std::vector<std::string>& fragments) {
    const DicomElements header = dicomSlice().with(0x00280008, "IS", frames).with(0x00180088, "DS", "3");
    return scratch.write("a.dcm", header.with(pixelDataTag, "OB", dicomFragments(fragments)).file(".4.70"));
  };
  const std::vector fragments{first.substr(0, 30), first.substr(30), second.substr(0, second.size() - 2)};
  CHECK(valuesOf(readImage(framed("2", fragments)).image) == pattern(40));
  checkRefused(framed("4", fragments), "2 of 4 frames");
  checkRefused(framed("2", {first, second.substr(0, second.size() - 10)}), "frame 2 of a.dcm: its compressed pixels");
}

TEST_CASE("YBR becomes RGB, also where two pixels share a colour") {
  const Scratch scratch;
  const auto coloursOf = [&](const char* name, const Values& stored) {
    const DicomElements header = dicomSlice().inBytes(3, name).withWord(0x00280010, 1).withWord(0x00280011, 2);
    return valuesOf(
        readImage(scratch.write("a.dcm", header.with(pixelDataTag, "OB", little<std::uint8_t>(stored)).file())).image);
  };
  // Pure red and blue, by the equations of JFIF and of BT.601.
  CHECK(near(coloursOf("YBR_FULL", {76, 85, 255, 29, 255, 107}), Values{255, 0, 0, 0, 0, 255}, 1));
  CHECK(near(coloursOf("YBR_FULL_422", {76, 85, 255, 29, 255, 107}), Values{255, 0, 0, 0, 0, 255}, 1));
  CHECK(near(coloursOf("YBR_FULL_422", {76, 176, 85, 255}), Values{255, 0, 0, 255, 100, 100}, 1));
  CHECK(near(coloursOf("YBR_PARTIAL_422", {81, 81, 90, 240}), Values{255, 0, 0, 255, 0, 0}, 1));
}

TEST_CASE("damaged compressed pixels are refused") {
  const Scratch scratch;
  const auto compressed = [&](const std::string& frame, const char* syntax) {
    const DicomElements bytes = dicomSlice().inBytes(1, "MONOCHROME2");
    return scratch.write("a.dcm", bytes.with(pixelDataTag, "OB", dicomFragments({frame})).file(syntax));
  };
  for (const char* syntax : {".5", ".4.50", ".4.70", ".4.80", ".4.90"}) {
    for (const std::string& frame : {std::string(), std::string(99, '\x7f'), std::string(99, '\xff')})
      checkRefused(compressed(frame, syntax), "compressed pixels");
  }
  Values header{1, 64};
  header.resize(16);
  // Too few pixels, too many, and a literal run past the end.
  for (const char* runs : {"\xf0\x01", "\xe0\x01", "\x13\x01"}) {
    checkRefused(compressed(little<std::uint32_t>(header) + runs, ".5"), "compressed pixels");
  }
  const std::string jpeg = jpegOf(pattern(20), 5, 1);
  checkRefused(compressed(jpeg.substr(0, jpeg.size() - 20) + "\xff\xd9", ".4.50"), "compressed pixels");
  checkRefused(compressed(jpegOf(pattern(20), 4, 1), ".4.50"), "are 4x5 with 1 samples of 8 bits");
  checkRefused(compressed(losslessJpegOf(pattern(20), 12), ".4.70"), "12 bits");

  for (const auto coding : losslessCodings) {
    const DicomElements plain = largerSlice().with(pixelDataTag, "OW", little<std::int16_t>(rampOf(1, 9, 0)));
    const std::string file = compressedByGdcm(plain, coding);
    // The one fragment follows the table of offsets.
    const std::size_t lengthAt = file.rfind(std::string("\xfe\xff\x00\xe0", 4)) + 4;
    for (std::size_t kept = 10; lengthAt + kept + 40 < file.size(); kept += 38) {
      const std::string cut = file.substr(0, lengthAt) + little<std::uint32_t>({static_cast<double>(kept)}) +
                              file.substr(lengthAt + 4, kept) + file.substr(file.size() - 8);
      checkRefused(scratch.write("a.dcm", cut), "truncated or damaged");
    }
  }
}

TEST_CASE("random damage to a JPEG of more than 8 bits gives an image of its size or an error that names the file") {
  const Scratch scratch;
  std::mt19937 random(1);
  for (const char* name : {"coded-lossless.dcm", "coded-12-bit.dcm"}) {
    const std::string& whole = sampleNamed(name).bytes;
    const std::size_t start = whole.find("\xff\xd8");
    for (int trial = 0; trial < 1000; ++trial) {
      std::string bytes = whole;
      for (int change = 0; change <= trial % 3; ++change)
        bytes[start + random() % (whole.size() - 8 - start)] = static_cast<char>(random() >> random() % 32);
      const auto path = scratch.write(name, bytes);
      const std::string error = errorOf([&] { CHECK(readImage(path).image.grid().voxelCount() == 20); });
      if (!error.empty()) checkNamesFileAndCause(error, path, "compressed pixels");
      std::filesystem::remove(path);
    }
  }
}
