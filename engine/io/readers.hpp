#pragma once

#include "io/read_context.hpp"

/// For each format, whether a file's first 4 KB are of it, and its reader.
namespace voxql::io {

bool isNrrd(Bytes start);
Image readNrrd(const OpenFile& file, ReadContext& context);

bool isMetaImage(Bytes start);
Image readMetaImage(const OpenFile& file, ReadContext& context);

bool isDicom(Bytes start);
/// `choice` is that of a ChosenPath.
Image readDicomFile(const OpenFile& file, Bytes choice, ReadContext& context);
Image readDicomFolder(const std::filesystem::path& folder, Bytes choice, ReadContext& context);

/// `start` is unpacked, if the file is gzipped.
bool isMgh(Bytes start);
Image readMgh(const OpenFile& file, ReadContext& context);

bool isTiff(Bytes start);
Image readTiff(const OpenFile& file, ReadContext& context);

bool isPng(Bytes start);
Image readPng(const OpenFile& file, ReadContext& context);

bool isJpeg(Bytes start);
Image readJpeg(const OpenFile& file, ReadContext& context);

bool isBmp(Bytes start);
Image readBmp(const OpenFile& file, ReadContext& context);

bool isPnm(Bytes start);
Image readPnm(const OpenFile& file, ReadContext& context);

}  // namespace voxql::io
