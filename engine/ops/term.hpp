#pragma once

#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "ops/type.hpp"
#include "voxql/image.hpp"

namespace voxql {

struct Operator;

using NodeId = std::uint32_t;
constexpr NodeId noNode = ~NodeId{0};

/// Indices into Program::strings, into Program::loads, and among the results that a run takes from earlier ones.
enum class StringId : std::uint32_t {};
enum class InputId : std::uint32_t {};
enum class CachedId : std::uint32_t {};

struct InputChannel {
  InputId input;
  std::uint32_t channel;
};

/// What a leaf holds.
using Payload = std::variant<std::monostate, double, bool, StringId, InputId, InputChannel, CachedId>;

/// Equal only for equal payloads of one alternative, so 0 and -0 differ and NaN equals itself.
std::uint64_t bitsOf(const Payload& payload);
/// A number, or a bool as 0 or 1.
std::optional<double> numberIn(const Payload& payload);
/// The payload for a number or a bool that was computed as a double.
inline Payload scalarPayload(ValueKind kind, double value) {
  return kind == ValueKind::boolean ? Payload(value != 0) : Payload(value);
}

/// An operator applied to operands.
struct Application {
  const Operator* op;
  Type type;
  std::span<const NodeId> operands;
  Payload payload;

  bool is(const Operator& other) const { return op == &other; }
  NodeId operator[](std::size_t index) const { return operands[index]; }
};

/// What an input's header says.
struct InputShape {
  std::uint32_t channels = 1;
  Storage storage = Storage::float32;
  GridId grid = 0;
  /// Whether the host has its voxels, so that saving it needs no device.
  bool onHost = true;
};

/// What operators' rules need of the graph that a pass is building, which lies above this layer.
class TermGraph {
 public:
  virtual ~TermGraph() = default;
  virtual Application at(NodeId id) const = 0;
  /// Infers its type.
  virtual NodeId add(const Operator& op, std::span<const NodeId> operands, const Payload& payload) = 0;
  virtual const Grid& grid(GridId id) const = 0;
  virtual const InputShape& input(InputId id) const = 0;
};

/// A node of that graph. Operators are applied to terms as functions are: `maskAnd(a, maskNot(b))`.
struct Term {
  TermGraph* graph;
  NodeId id;

  bool operator==(const Term&) const = default;
  Application node() const { return graph->at(id); }
  bool is(const Operator& op) const { return node().is(op); }
  ValueKind kind() const { return node().type.kind; }
  const Grid& grid() const { return graph->grid(node().type.grid); }
  Term operator[](std::size_t index) const { return {graph, node()[index]}; }
  std::vector<Term> operands() const;
  std::optional<double> constant() const { return numberIn(node().payload); }

  /// A new literal in the same graph.
  Term literal(const Payload& payload) const;
};

/// Gives a term of the same value, which may be the one that it was given.
using Rule = Term (*)(Term);

}  // namespace voxql
