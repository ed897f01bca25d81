#pragma once

#include <set>
#include <unordered_map>

#include "passes/rewriter.hpp"

namespace voxql {

using Successors = std::unordered_map<NodeId, Term>;

/// A loop in a graph that a GraphBuilder is making. Its turns are its first operand, and its index the second.
class Loop {
 public:
  explicit Loop(Term term) : term_(term), builder_(dynamic_cast<GraphBuilder&>(*term.graph)) {}

  Term term() const { return term_; }
  bool varies(Term part) const { return builder_.graph[part.id].dependsOn(term_[1].id); }
  /// The variables that it needs besides the index and those of the loops around: an inner loop's, or the accumulator.
  std::vector<Term> innerVariables(Term part) const;
  /// Those under `root` that vary and are `wanted`, as are all on the way to them, operands first.
  std::vector<Term> partsUnder(Term root, const std::function<bool(Term)>& wanted) const;
  /// All that vary, operands first.
  std::vector<Term> body() const;
  /// Whether every turn needs it, so that its error would be the loop's.
  bool isCertain(Term part);
  /// Whether it is `L == k`, with one L for all turns, and the values of k can be had before the loop.
  bool isRegion(Term part);

  /// A scalar's value in each turn, if arithmetic on columns gives that.
  std::optional<Term> valuesAtOnce(Term scalar);
  /// The same, or else from a loop of its own.
  std::optional<Term> valuesOf(Term scalar);

  /// Gives the nodes to come that one's origin, and its grid if they have none.
  void standAt(Term part) const;
  /// A node like that one on other operands. It stands at that one.
  Term copyOf(Term part, const std::vector<Term>& operands) const;
  /// The loop with each part of its body replaced. The rule also gets the part's copy on the operands' replacements.
  Term rebuilt(const std::function<Term(Term part, Term copy)>& rule) const;

 private:
  std::optional<Term> lifted(Term scalar);

  Term term_;
  GraphBuilder& builder_;
  std::unordered_map<NodeId, std::optional<Term>> columns_;
  std::set<NodeId> certain_;
};

/// Whether each voxel of the result depends on the same voxel of the operands alone.
inline bool isVoxelwise(Term term) { return roleOf(term.node()) == Role::words || roleOf(term.node()) == Role::voxels; }
inline Term withIdentities(Term term) {
  return term.node().op->simplify != nullptr ? term.node().op->simplify(term) : term;
}

/// These two give the loop as it is where they do not apply.
Term withRegionsTogether(Term loop);
Term withWindows(Term loop);

}  // namespace voxql
