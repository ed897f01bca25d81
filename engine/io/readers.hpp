#pragma once

#include "io/reading.hpp"

/// For each format, whether a file's first 4 KB are of it, and its reader.
namespace voxql::io {

bool isNrrd(Bytes start);
Image readNrrd(const InputFile& file, Reading& reading);

bool isMetaImage(Bytes start);
Image readMetaImage(const InputFile& file, Reading& reading);

bool isDicom(Bytes start);
Image readDicomFile(const InputFile& file, Reading& reading);
Image readDicomFolder(const std::filesystem::path& folder, Reading& reading);

bool isTiff(Bytes start);
Image readTiff(const InputFile& file, Reading& reading);

bool isPng(Bytes start);
Image readPng(const InputFile& file, Reading& reading);

bool isJpeg(Bytes start);
Image readJpeg(const InputFile& file, Reading& reading);

bool isBmp(Bytes start);
Image readBmp(const InputFile& file, Reading& reading);

bool isPnm(Bytes start);
Image readPnm(const InputFile& file, Reading& reading);

}  // namespace voxql::io
