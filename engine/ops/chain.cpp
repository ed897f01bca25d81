#include "ops/chain.hpp"

#include <fmt/format.h>

#include "ops/operator.hpp"

namespace voxql {
namespace {

/// How kernels/lib/general_formula.cl calls what a register holds.
std::string_view contentOf(ValueKind kind) {
  return kind == ValueKind::labels                               ? "LABELS"
         : kind == ValueKind::mask || kind == ValueKind::boolean ? "MASK"
                                                                 : "IMAGE";
}

std::string caseFor(const Operator& op) {
  std::array<std::string, 3> operands;
  for (std::size_t index = 0; index < op.signature.parameters().size(); ++index) {
    const ValueKind kind = op.signature.parameters()[index].kinds.last();
    operands.at(index) = op.takesDoubles && isScalar(kind) ? "numbers[step.place]"
                                                           : fmt::format("AS_{}(operand{})", contentOf(kind), index);
  }
  return fmt::format(" \\\n  case {}: GIVE_{}(({})); break;", ChainStep::firstOperator + placeInCatalogue(op),
                     contentOf(op.signature.result(true)),
                     fmt::format(fmt::runtime(op.lower.code.onVoxels), operands[0], operands[1], operands[2]));
}

std::string generalSource(bool onWords, bool withLibraries) {
  std::string libraries, cases;
  for (const Operator* op : catalogue()) {
    const bool applies = op->lower.role == Role::words || (op->lower.role == Role::voxels && !onWords);
    const Arithmetic& code = op->lower.code;
    if (!applies || code.onVoxels.empty() || (!code.library.empty() && !withLibraries)) continue;
    if (!code.library.empty()) libraries += fmt::format("#include \"{}.cl\"\n", code.library);
    cases += caseFor(*op);
  }
  return fmt::format("{}#define OPERATORS{}\n#include \"lib/general_formula.cl\"\n", libraries, cases);
}

}  // namespace

std::string_view generalSourceFor(const Chain& chain) {
  static const std::array sources{generalSource(true, false), generalSource(false, false), generalSource(false, true)};
  return sources.at(chain.onWords ? 0 : chain.needsLibraries ? 2 : 1);
}

const Chain& plainChain(Storage storage) {
  const auto chainFor = [](Storage each) {
    return Chain{fmt::format("#define PLAIN_VOXEL {}\n#include \"lib/plain_formula.cl\"\n", openClName(each))};
  };
  using enum Storage;
  static const std::array chains{chainFor(uint8), chainFor(int16), chainFor(uint16), chainFor(float32)};
  return chains.at(static_cast<std::size_t>(storage));
}

}  // namespace voxql
