#include "runtime/plan_text.hpp"

#include <fmt/format.h>

#include "ops/leaves.hpp"

namespace voxql {
namespace {

std::string_view goalWord(const Goal& goal) {
  return goal.kind == Goal::Kind::print ? "print" : goal.kind == Goal::Kind::save ? "save" : "want";
}

std::string nodeLabel(const Program& program, const Node& node) {
  const auto nameOfInput = [&](InputId id) { return program.loads[static_cast<std::size_t>(id)].name; };
  const Payload* const payload = &node.payload;
  if (const auto* part = std::get_if<InputChannel>(payload))
    return fmt::format("{}[{}]", nameOfInput(part->input), part->channel);
  if (const auto* input = std::get_if<InputId>(payload)) return nameOfInput(*input);
  if (const auto* text = std::get_if<StringId>(payload))
    return '"' + program.strings[static_cast<std::size_t>(*text)] + '"';
  if (const auto* truth = std::get_if<bool>(payload)) return fmt::format("{}", *truth);
  if (const auto* number = std::get_if<double>(payload)) return fmt::format("{:.9g}", *number);
  return std::string(node.op->name());
}

std::string dotString(std::string_view text) {
  std::string quoted = "\"";
  for (const char letter : text) {
    if (letter == '"' || letter == '\\') quoted += '\\';
    quoted += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
  }
  return quoted + '"';
}

/// Such arithmetic is shown as a part of what reads it.
bool isLeftToHost(const Plan& plan, const Step& step) {
  return isNumberArithmetic(plan.graph[step.node]) && plan.numbers[step.node].slot == NumberPlace::noSlot;
}

std::vector<bool> nodesWithSteps(const Plan& plan) {
  std::vector<bool> stepped(plan.graph.size());
  for (const Step& step : plan.steps) stepped[step.node] = stepped[step.node] || !isLeftToHost(plan, step);
  return stepped;
}

/// A node with what is fused into it spelt out, as far as a line holds; %N is the result of another step.
std::string spelt(const Program& program, const Plan& plan, const std::vector<bool>& stepped, NodeId id, int& room) {
  const Node& node = plan.graph[id];
  std::string text = nodeLabel(program, node);
  for (std::size_t index = 0; index < node.operands.size(); ++index) {
    const NodeId operand = node[index];
    text += index == 0 ? "(" : ", ";
    text += stepped[operand] ? fmt::format("%{}", operand)
            : --room < 0     ? "..."
                             : spelt(program, plan, stepped, operand, room);
  }
  return node.operands.empty() ? text : text + ")";
}

}  // namespace

std::string stepName(const Program& program, const Plan& plan, const Step& step) {
  return std::string(step.goal ? goalWord(program.goals[*step.goal]) : plan.graph[step.node].op->name());
}

Origin stepOrigin(const Program& program, const Plan& plan, const Step& step) {
  return step.goal ? program.goals[*step.goal].origin : plan.graph[step.node].origin;
}

std::string planAsText(const Program& program, const Plan& plan, const std::vector<LaunchRecord>& launches) {
  std::string text = "passes\n";
  for (const std::string& note : plan.notes) text += "  " + note + "\n";
  if (!plan.loopWays.empty()) text += "loops\n";
  for (const auto& [origin, way] : plan.loopWays)
    text += fmt::format("  line {}: {}\n", program.locate(origin).line, way);
  text += "steps\n";
  const std::vector<bool> stepped = nodesWithSteps(plan);
  auto launch = launches.begin();
  std::size_t count = 0;
  std::string indent = "  ";
  for (std::size_t index = 0; index < plan.steps.size(); ++index) {
    const Step& step = plan.steps[index];
    if (isLeftToHost(plan, step)) continue;
    int room = 24;
    text += indent;
    text += step.goal ? fmt::format("{} \"{}\" %{}", stepName(program, plan, step), program.goals[*step.goal].label,
                                    step.node)
            : step.endsTurn ? fmt::format("next turn of %{}", step.node)
                            : fmt::format("%{} = {}", step.node, spelt(program, plan, stepped, step.node, room));
    text += fmt::format("  [line {}]\n", program.locate(stepOrigin(program, plan, step)).line);
    const auto first = launch;
    for (; launch != launches.end() && launch->tag == index; ++launch) {
      text += fmt::format("{}    launch {} on {} work-items\n", indent, launch->kernel, launch->workItems);
      count += step.goal ? 0 : 1;
    }
    if (launch == first && step.givesNode() && plan.graph[step.node].op->lower.usesDevice()) {
      text += indent + "    its launches depend on a number that the run computes\n";
    }
    indent.resize(indent.size() + (step.turnSteps > 0 ? 4 : 0) - (step.endsTurn ? 4 : 0), ' ');
  }
  return text + fmt::format("{} launches\n", count);
}

std::string planAsDot(const Program& program, const Plan& plan) {
  const std::vector<bool> live = liveNodes(plan.graph, plan.outputs), stepped = nodesWithSteps(plan);
  std::string text = "digraph voxql {\n";
  for (NodeId id = 0; id < plan.graph.size(); ++id) {
    if (!live[id]) continue;
    const Node& node = plan.graph[id];
    text += fmt::format("  n{} [label={}, {}];\n", id, dotString(nodeLabel(program, node)),
                        node.is(ops::literal) ? "shape=plaintext"
                        : stepped[id]         ? "shape=box"
                                              : "shape=box, style=dashed");
    for (const NodeId operand : node.operands) text += fmt::format("  n{} -> n{};\n", operand, id);
  }
  for (std::size_t index = 0; index < program.goals.size(); ++index) {
    const Goal& goal = program.goals[index];
    text += fmt::format("  goal{0} [label={1}, shape=oval];\n  n{2} -> goal{0};\n", index,
                        dotString(fmt::format("{} {}", goalWord(goal), goal.label)), plan.outputs[index]);
  }
  return text + "}\n";
}

}  // namespace voxql
