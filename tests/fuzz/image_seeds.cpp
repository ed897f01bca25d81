// image_seeds FOLDER: writes the image fuzzer's seeds there.
#include <filesystem>
#include <fstream>

#include "fuzz/image_input.hpp"
#include "samples/samples.hpp"

int main(int count, char** arguments) try {
  using namespace voxql::test;
  if (count != 2) return 1;
  const std::filesystem::path folder = arguments[1];
  std::filesystem::create_directories(folder);
  const std::string next(fuzzedFileSeparator);
  Files seeds;
  for (const Sample& sample : allSamples()) {
    std::string& seed = seeds[sample.name] = sample.bytes;
    if (sample.beside.size() > 1) seed += next;
    for (const auto& [name, bytes] : sample.beside) seed.append(next).append(bytes);
  }
  for (const std::size_t index : {2, 0, 1}) {
    seeds["series"] += dicomSlice(index).file() + next;
    seeds["numbered-series"] += dicomSlice(index).without(0x00200032).file() + next;
  }
  for (const auto& [name, bytes] : seeds) {
    if (!(std::ofstream(folder / name, std::ios::binary) << bytes)) return 1;
  }
  return 0;
} catch (const std::exception&) {
  return 1;
}
