// Files with frames, many channels or a description, and FreeSurfer's.
#include <tiff.h>

#include "samples/samples.hpp"

namespace voxql::test {
namespace {

/// 5x4x3 voxels in 2 frames, with as many channels as the values fill.
Sample series(std::string name, std::string bytes, const Values& values, std::array<double, 3> spacing = {0.5, 2, 3}) {
  return {.name = std::move(name),
          .bytes = std::move(bytes),
          .values = values,
          .channels = static_cast<int>(values.size() / 120),
          .spacing = spacing,
          .frames = 2};
}

/// The values of such a series, stored with its axes in `order`, fastest first.
Values storedAs(const Values& values, std::string_view order) {
  const std::size_t channels = values.size() / 120;
  const std::map<char, std::pair<std::size_t, std::size_t>> sizeAndStep{{'C', {channels, 1}},
                                                                        {'X', {5, channels}},
                                                                        {'Y', {4, 5 * channels}},
                                                                        {'Z', {3, 20 * channels}},
                                                                        {'T', {2, 60 * channels}}};
  Values reordered;
  while (reordered.size() < values.size()) {
    std::size_t rest = reordered.size();
    std::size_t at = 0;
    for (const char axis : order) {
      const auto [size, step] = sizeAndStep.at(axis);
      at += rest % size * step;
      rest /= size;
    }
    reordered.push_back(values[at]);
  }
  return reordered;
}

std::vector<Sample> describedTiffSamples() {
  const Values one = pattern(120);
  const Values two = pattern(240);
  const auto tiff = [](const std::string& description, const Values& values, VoxelType type = VoxelType::uint8) {
    return describedTiff(description, values, type, {{TIFFTAG_RESOLUTIONUNIT, RESUNIT_NONE}});
  };
  const auto ome = [](const std::string& attributes, const std::string& planes) {
    return R"(<?xml version="1.0"?><!-- SizeC="9" --><o:OME UUID="urn:1"><o:Image><o:Pixels SizeZ='3' SizeT="2" )"
           R"(PhysicalSizeX="500" PhysicalSizeY="2" PhysicalSizeYUnit="mm" PhysicalSizeZ="3e3" PhysicalSizeZUnit="&#181;m" )" +
           attributes + ">" + planes + "</o:Pixels></o:Image></o:OME>";
  };
  Values laterFirst(one.begin() + 60, one.end());
  laterFirst.insert(laterFirst.end(), one.begin(), one.begin() + 60);
  const std::string imageJ = "ImageJ=1.54f\nslices=3\nframes=2\n";
  const Values signedValues = pattern(120, 4000, -1024);

  // libtiff puts the first page's pixels at 8 and its tags after them, so all the planes are added at the end.
  std::string onePage = tiff(imageJ + "images=6\nunit=cm\n", Values(20));
  const std::string strips = little<std::uint32_t>({8, 23});
  const auto end = static_cast<double>(onePage.size());
  onePage.replace(onePage.find(strips), strips.size(), little<std::uint32_t>({end, end + 15}));
  return {
      series("hyperstack.tif",
             tiff(imageJ + "images=12\nchannels=2\nunit=\\u00B5m\nzunit=cm\nspacing=-0.3\n", storedAs(two, "XYCZT")),
             two, {5e-5, 2e-4, 3}),
      series("signed.tif",
             tiff(imageJ + "images=6\ncf=0\nc0=-32768.0\nc1=1.0\nunit=cm\n", scaledValues(signedValues, 1, 32768),
                  VoxelType::uint16),
             signedValues, {0.5, 2, 10}),
      series("one-page.tif", onePage + little<std::uint8_t>(one), one, {0.5, 2, 10}),
      series("planes.ome.tif",
             tiff(ome(R"(SizeC="2" DimensionOrder="XYTZC")", "<o:TiffData/>"), storedAs(two, "XYTZC")), two),
      series("runs.ome.tif",
             tiff(ome(R"(DimensionOrder="XYCZT")",
                      R"(<o:TiffData FirstT="1" PlaneCount="3"/>)"
                      R"(<o:TiffData IFD="3" PlaneCount="3"><o:UUID> urn:1 </o:UUID></o:TiffData>)"),
                  laterFirst),
             one),
      series("axes.tif", tiff(R"({"shape": [2, 3, 1, 2, 4, 5], "axes": "CZQTYX"})", storedAs(two, "XYTZC")), two,
             {1, 1, 1}),
  };
}

}  // namespace

std::string mghFile(const Values& sizes, double type, const std::string& voxels, const Values& geometry) {
  std::string header = big<std::int32_t>({1}) + big<std::int32_t>(sizes) + big<std::int32_t>({type, 0}) +
                       big<std::int16_t>({geometry.empty() ? 0.0 : 1}) + big<float>(geometry);
  header.resize(284);
  return header + voxels + big<float>({2300, 0.16, 2, 900, 256});
}

std::vector<Sample> seriesSamples() {
  const Values one = pattern(120);
  const Values five = pattern(600);
  const std::string words = little<std::int16_t>(one);
  const Values coronal{0.5, 2, 3, -1, 0, 0, 0, 0, -1, 0, 1, 0, 10, 20, 30};
  const Values labels = pattern(60, 3, 1 << 30);
  const std::string nrrd = "NRRD0005\ntype: uchar\nencoding: raw\n";
  const std::string axes = "(0.5,0,0) (0,2,0) (0,0,3)";
  std::vector<Sample> samples{
      series("series.nii.gz", deflated(NiftiFile{.dim = {4, 5, 4, 3, 2}, .voxels = words}.bytes()), one),
      series("scaled-series.nii", NiftiFile{.dim = {4, 5, 4, 3, 2}, .voxels = words, .scaling = {0.5, 1}}.bytes(),
             scaledValues(one, 0.5, 1)),
      series("vector-series.nii",
             NiftiFile{{5, 5, 4, 3, 2, 5}, 2, little<std::uint8_t>(storedAs(five, "XYZTC"))}.bytes(), five),
      {"scaled-labels.nii", NiftiFile{.datatype = 8, .voxels = little<std::int32_t>(labels), .scaling = {1, 1}}.bytes(),
       scaledValues(labels, 1, 1)},
      series("series.mha",
             "NDims = 4\nDimSize = 5 4 3 2\nElementSpacing = 0.5 2 3 9\nElementType = MET_SHORT\nElementDataFile = "
             "LOCAL\n" +
                 words,
             one),
      series("series.mgh", mghFile({5, 4, 3, 2}, 4, big<std::int16_t>(one), coronal), one),
      {"labels.mgz", deflated(mghFile({5, 4, 3, 1}, 1, big<std::int32_t>(labels), coronal)), labels},
      series("layers.seg.nrrd",
             nrrd +
                 "dimension: 4\nsizes: 2 5 4 3\nkinds: list domain domain domain\nspace: LPS\nspace directions: none " +
                 axes + "\n\n" + little<std::uint8_t>(storedAs(one, "TXYZ")),
             one),
      series("4d.nrrd",
             nrrd +
                 "dimension: 4\nsizes: 5 4 3 2\nspace dimension: 4\nspace origin: (1,2,3,4)\n"
                 "space directions: (0.5,0,0,0) (0,2,0,0) (0,0,3,0) (0,0,0,9)\n\n" +
                 little<std::uint8_t>(one),
             one),
      series("mixed.nrrd",
             nrrd +
                 "dimension: 5\nsizes: 5 2 4 5 3\nkinds: space time space vector space\nspacings: 500 9 2 nan 0.3\n"
                 "units: \"\u03bcm\" \"s\" \"\" \"HU\" \"Centimetres\"\n\n" +
                 little<std::uint8_t>(storedAs(five, "XTYCZ")),
             five),
      {"last-bytes.nrrd",
       "NRRD0005\ntype: uchar\nencoding: gzip\nbyte skip: -1\ndimension: 3\nsizes: 5 4 3\naxis mins: 0 0 0\naxis maxs: "
       "2.5 8 6\n"
       "centers: cell cell node\n\n" +
           deflated("skipped" + little<std::uint8_t>(pattern(60))),
       pattern(60)},
  };
  std::ranges::move(describedTiffSamples(), std::back_inserter(samples));
  return samples;
}

}  // namespace voxql::test
