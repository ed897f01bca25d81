#pragma once

#include <string>

#include "core/atomic_file.hpp"
#include "io/bytes.hpp"

/// Each is given an image of a type and a number of channels that its format has.
namespace voxql::io {

/// The header for voxels in the file `dataFile`, or, where that is empty, for voxels that follow it.
std::string niftiHeaderFor(const Image& image, Bytes dataFile);
std::string nrrdHeaderFor(const Image& image, Bytes dataFile);
std::string metaImageHeaderFor(const Image& image, Bytes dataFile);

/// The same bytes, in the order in which NIfTI stores them.
Image inNiftiOrder(const Image& image);

/// Both as one gzip member, deflated on all cores. Its bytes do not depend on how many those are.
void appendGzipped(StagedFile& file, Bytes header, Bytes voxels);

std::string encodeTiff(const Image& image);
std::string encodePng(const Image& image);
std::string encodeJpeg(const Image& image);
std::string encodeBmp(const Image& image);
std::string encodePnm(const Image& image);

}  // namespace voxql::io
