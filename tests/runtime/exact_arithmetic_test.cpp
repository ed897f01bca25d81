// kernels/lib/exact.cl beside the host's IEEE arithmetic.
#include <doctest/doctest.h>

#include <bit>
#include <cmath>
#include <random>

#include "device/device.hpp"
#include "device/discovery.hpp"

namespace voxql::test {
namespace {

constexpr EmbeddedFile arithmeticKernel[] = {{"all.cl", R"(
#include "lib/exact.cl"
KERNEL all_operations(global const Real* in, const uint count, global Real* results) {
  FOR_EACH(i, count) {
    const Real a = in[2 * i], b = in[2 * i + 1];
    const Real m = real_of_whole(bits_of(a) >> bits_of(b) % 64), n = real_of_whole(bits_of(b) >> bits_of(a) % 64);
    const float p = as_float((uint)(bits_of(a) >> 32)), q = as_float((uint)(bits_of(b) >> 32));
    global Real* out = results + 14 * i;
    *out++ = plus(a, b), *out++ = minus(a, b), *out++ = times(a, b), *out++ = over(a, b), *out++ = square_root(a);
    *out++ = nearest_whole(a), *out++ = whole_below(a), *out++ = real_of_whole(truncated(a)), *out++ = m;
    *out++ = real_of_whole(is_less(a, b) + 2 * is_equal(a, b) + 4 * is_at_most(a, b));
    *out++ = whole_fma(m, n, negated(real_of_whole(bits_of(a) ^ bits_of(b))));
    *out++ = real_of_float(float_of(a)), *out++ = real_of_float(exact_quotient(p, q));
    *out++ = real_of_float(exact_root_each((float8)p).s0);
  }
})"}};

std::array<double, 14> hostResults(double a, double b) {
  const auto bitsA = std::bit_cast<std::uint64_t>(a), bitsB = std::bit_cast<std::uint64_t>(b);
  const auto m = static_cast<double>(bitsA >> bitsB % 64), n = static_cast<double>(bitsB >> bitsA % 64);
  const auto p = std::bit_cast<float>(static_cast<std::uint32_t>(bitsA >> 32));
  const auto q = std::bit_cast<float>(static_cast<std::uint32_t>(bitsB >> 32));
  return {a + b,
          a - b,
          a * b,
          a / b,
          std::sqrt(a),
          std::nearbyint(a),
          std::floor(a),
          a > 0 ? std::min(std::floor(a), 0x1p32 - 1) : 0,
          m,
          (a < b ? 1.0 : 0) + (a == b ? 2 : 0) + (a <= b ? 4 : 0),
          std::fma(m, n, -static_cast<double>(bitsA ^ bitsB)),
          static_cast<float>(a),
          p / q,
          std::sqrt(p)};
}

/// Any bits; few bits, which make ties; middling sizes; and neighbours of the last number, which cancel.
std::vector<double> awkwardNumbers(std::size_t count) {
  std::vector<double> numbers;
  const std::array special{0.0,
                           -0.0,
                           1.0,
                           -0.5,
                           2.5,
                           0x1p-1074,
                           0x1p-1022,
                           0x1p-150,
                           0x1.fffffffffffffp1023,
                           0x1.ffffffp127,
                           HUGE_VAL,
                           -HUGE_VAL,
                           std::nan("")};
  for (const double a : special) {
    for (const double b : special) numbers.insert(numbers.end(), {a, b});
  }
  for (std::mt19937_64 random(1); numbers.size() < count;) {
    std::uint64_t bits = random();
    const std::uint64_t kind = random() % 8;
    if (kind % 2 == 0) bits &= ~0ULL << random() % 53;
    if (kind < 4) bits = (bits & 0x800fffffffffffff) | (980 + random() % 90) << 52;
    if (kind == 7) bits = std::bit_cast<std::uint64_t>(numbers.back()) + (bits >> (8 + random() % 56));
    numbers.push_back(std::bit_cast<double>(bits));
  }
  return numbers;
}

}  // namespace

TEST_CASE("exact arithmetic has the host's bits, whatever the device lacks") {
  constexpr std::uint32_t count = 200'000;
  const std::vector<double> numbers = awkwardNumbers(std::size_t{2} * count);
  prepareDrivers();
  for (const char* without : {"", "division", "doubles,division"}) {
    CAPTURE(without);
    setenv("VOXQL_WITHOUT", without, 1);
    Device device({.extraFiles = arithmeticKernel});
    unsetenv("VOXQL_WITHOUT");
    std::vector<std::array<double, 14>> results(count);
    const Buffer out = device.allocate(count * sizeof results[0]);
    device.launch({"all", "all_operations"}, device.groupsFor(count),
                  {device.constant(std::as_bytes(std::span(numbers))), count, out});
    device.read(out, std::as_writable_bytes(std::span(results)), 0);
    for (std::size_t i = 0; i < count; ++i) {
      auto* const found =
          std::ranges::mismatch(results[i], hostResults(numbers[2 * i], numbers[2 * i + 1]), [](double a, double b) {
            return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
          }).in1;
      REQUIRE_MESSAGE(found == results[i].end(), "operation ", found - results[i].begin(), " on pair ", i);
    }
  }
}

}  // namespace voxql::test
