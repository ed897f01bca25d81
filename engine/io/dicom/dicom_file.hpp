#pragma once

#include <map>
#include <optional>
#include <vector>

#include "io/dicom/tags.hpp"
#include "io/open_file.hpp"

namespace voxql::io {

/// The public elements that have a value. What an item lacks is looked for in the one outside it.
struct DicomItem {
  struct Element {
    Bytes representation;
    Bytes value;
  };

  const DicomItem* holderOf(DicomTag tag) const;
  bool has(DicomTag tag) const { return holderOf(tag) != nullptr; }
  Element element(DicomTag tag) const;
  Bytes text(DicomTag tag) const;
  /// Text that a person typed, as printable UTF-8.
  std::string shown(DicomTag tag) const;
  /// The first `count` numbers of an element, or none if it is absent.
  std::vector<double> numbers(DicomTag tag, std::size_t count) const;
  std::optional<double> number(DicomTag tag, std::size_t index = 0) const;
  unsigned word(DicomTag tag, unsigned otherwise = 0) const;

  std::map<std::uint32_t, Element> elements;
  std::endian order = std::endian::little;
  const DicomItem* outer = nullptr;
};

/// A file's elements up to its pixels. Making one refuses a file that is cut or malformed before their end.
struct DicomFile : DicomItem {
  explicit DicomFile(const OpenFile& file);
  DicomFile(const DicomFile&) = delete;
  DicomFile& operator=(const DicomFile&) = delete;

  /// The items of one of the few sequences that are kept. Each also has the elements of the sequences right in it.
  std::span<const DicomItem> items(DicomTag sequence) const;
  /// A frame's own elements, then those that all frames share, then the file's.
  const DicomItem& frameItem(std::size_t frame) const;
  std::size_t frameCount() const;
  Bytes storageClass() const;

  std::string name;
  ByteBuffer contents;
  ByteBuffer inflated;
  std::map<std::uint32_t, std::vector<DicomItem>> sequences;
  std::optional<DicomTag> pixelTag;
  /// The pieces of compressed pixels.
  std::vector<Bytes> fragments;
};

/// One frame of a file.
struct DicomSlice {
  const DicomItem* operator->() const { return &file->frameItem(frame); }
  std::string name() const;

  const DicomFile* file;
  std::size_t frame;
  /// Empty unless it is compressed.
  std::span<const Bytes> fragments;
  /// Where it lies in the image, once the slices are stacked.
  std::size_t z = 0;
  std::size_t volume = 0;
};

}  // namespace voxql::io
