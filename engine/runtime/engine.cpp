#include "runtime/engine.hpp"

#include <fmt/format.h>

#include <atomic>
#include <cstring>

#include "core/grid.hpp"
#include "ops/transfer/transfer.hpp"

namespace voxql {
namespace {

/// Without a limit of the user's, the cache leaves most of the device to other programs.
std::uint64_t cacheBudget(const SessionOptions& options, const Device& device) {
  return options.memoryLimit > 0 ? device.memoryLimit() : std::min<std::uint64_t>(device.memoryLimit() / 4, 1 << 30);
}

/// Equal for equal images, and seldom for different scans. It only picks the one to compare with.
std::string fingerprintOf(const Image& image) {
  constexpr std::size_t samples = 1021;
  std::string sampled(samples, '\0');
  for (std::size_t index = 0; index < samples; ++index) {
    sampled[index] = static_cast<char>(image.data()[(image.byteCount() - 1) * index / (samples - 1)]);
  }
  return fmt::format("input {} {} {} {}", describeSize(image.grid().squeezed()), static_cast<int>(image.type()),
                     image.channels(), std::hash<std::string>()(sampled));
}

std::atomic<std::uint64_t> enginesStarted = 0;

}  // namespace

Image copyOf(const Image& image) {
  Image copy = Image::series(image.frames(), image.grid(), image.type(), image.channels());
  std::memcpy(copy.data(), image.data(), image.byteCount());
  return copy.withNotes(image.notes());
}

Image Download::filled() const {
  Image whole = image;
  if (bits) bits->unpackInto(whole.data());
  return whole;
}

Engine::Engine(const SessionOptions& options)
    : device({options.device, options.memoryLimit, options.profile}),
      residents(device),
      cache(cacheBudget(options, device)),
      cachesResults(options.cacheResults),
      id_(++enginesStarted) {
  device.setReclaimer([this] { return cache.dropOldest() || residents.spillOne(); });
}

bool Engine::haveSameVoxels(const ResidentImage& a, const ResidentImage& b) {
  for (std::size_t channel = 0; channel < a.channels.size(); ++channel) {
    // Too tight a limit for both at once just means that nothing is reused.
    if (3 * a.channels[channel]->bytes + (64 << 10) > device.memoryLimit()) return false;
    const Field first = residents.fetch(*a.channels[channel]);
    if (!sameVoxels(device, first.buffer, residents.fetch(*b.channels[channel]).buffer)) return false;
  }
  return true;
}

std::shared_ptr<ResidentImage> Engine::upload(const Image& image, bool recognise) {
  UploadedImage uploaded = uploadImage(device, ImageHeader::of(image), image.data());
  auto resident = std::make_shared<ResidentImage>(
      ResidentImage{ImageHeader::of(image), {}, uploaded.hadNonFinite, uploaded.hadRounded, cache.freshKey(), id_});
  for (Field& channel : uploaded.channels) resident->channels.push_back(residents.adopt(std::move(channel)));
  if (!recognise) return resident;

  const std::uint64_t key = cache.keyFor(fingerprintOf(image));
  const ResultCache::Entry* entry = cache.find(key);
  if (const std::shared_ptr<ResidentImage> known = entry != nullptr ? entry->input : nullptr;
      known && haveSameVoxels(*known, *resident)) {
    resident->identity = known->identity;
  }
  cache.store({.key = key, .input = resident, .bytes = resident->channels.size() * resident->channels[0]->bytes});
  return resident;
}

std::shared_ptr<ResidentImage> Engine::keep(const Image& image) {
  if (image.empty()) throw Error("an image has no voxels");
  const bool isSeries = image.frames() > 1,
             isWide = image.type() >= VoxelType::uint32 && image.type() <= VoxelType::int64;
  auto kept = isSeries ? std::make_shared<ResidentImage>(ResidentImage{.header = ImageHeader::of(image), .owner = id_})
                       : upload(image, false);
  if (isSeries || isWide || kept->hadRounded || image.notes().paletteIndices) kept->copy = copyOf(image);
  return kept;
}

Download Engine::download(const Grid& grid, std::span<const std::shared_ptr<Resident>> channels, ValueKind kind,
                          bool canWait) {
  std::vector<Field> fields;
  for (const std::shared_ptr<Resident>& channel : channels) fields.push_back(residents.fetch(*channel));
  // A GPU sends bytes sooner than one core makes them from bits.
  if (kind == ValueKind::mask && (canWait || device.capabilities().cpuShape)) {
    return {Image(grid, VoxelType::uint8).asMask(), std::make_shared<PackedMask>(device, grid, fields[0].buffer)};
  }
  Image image(grid, downloadedType(kind), static_cast<int>(fields.size()), std::bind_front(&Engine::hostMemory, this));
  downloadImage(device, grid, fields, kind, image.data());
  return {kind == ValueKind::mask ? image.asMask() : image};
}

void Engine::requireOwn(const ResidentImage& image) const {
  if (image.owner != id_) throw Error("an image handle works only in the session that uploaded it");
}

std::shared_ptr<std::byte> Engine::hostMemory(const Grid& grid, VoxelType type, int channels) {
  std::shared_ptr<std::byte> pinned =
      withMargins(grid.voxelCount() * channels * sizeOf(type), std::bind_front(&Device::hostMemory, &device));
  return pinned ? pinned : ordinaryMemory(grid, type, channels);
}

}  // namespace voxql
