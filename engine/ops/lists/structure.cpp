// Loops and choices, which the runtime carries out itself.
#include "ops/lists/lists.hpp"

namespace voxql::ops {

const Operator list{
    .names = "list",
    .signature = "(length: number, index: number, item: any) -> list",
    .topic = Topic::internal,
    .help = "The list of what item is for each index. Only what reads the list computes its items.",
    .binds = 1,
    .lower = noLaunches(),
};

const Operator row{
    .names = "row",
    .signature = "(label: string, cell: number|bool|string) -> row",
    .topic = Topic::internal,
    .help = "Any number of labels, each with its cell.",
    .lower = noLaunches(),
};

const Operator nothing{
    .names = "nothing",
    .signature = "() -> nothing",
    .topic = Topic::internal,
    .help = "The item of [].",
    .lower = noLaunches(),
};

const Operator counter{
    .names = "index",
    .signature = "() -> number",
    .topic = Topic::internal,
    .help = "The turn that a loop is in, from 0.",
    .lower = noLaunches(),
};

const Operator accumulator{
    .names = "sofar",
    .signature = "(first: any) -> any",
    .topic = Topic::internal,
    .help = "What the last turn of a fold gave.",
    .kindFrom = 0,
    .lower = noLaunches(),
};

const Operator collect{
    .names = "collect",
    .signature = "(turns: number, index: number, part: any) -> numbers",
    .topic = Topic::internal,
    .help = "A column for each of any number of parts, to which each turn adds a number or a list of them.",
    .binds = 1,
    .isLazy = true,
    .lower = noLaunches(),
};

const Operator fold{
    .names = "fold",
    .signature = "(turns: number, index: number, sofar: any, next: any) -> any",
    .topic = Topic::internal,
    .help = "What the last turn gives.",
    .kindFrom = 2,
    .binds = 2,
    .isLazy = true,
    .lower = noLaunches(),
};

const Operator stack{
    .names = "stack",
    .signature = "(turns: number, index: number, frame: any) -> images",
    .topic = Topic::internal,
    .help = "A series on the host, with a frame from each turn.",
    .binds = 1,
    .isLazy = true,
    .lower = noLaunches(),
};

static Term settleChoice(Term term) {
  std::vector<Term> operands = term.operands();
  if (const std::optional<double> which = operands[0].constant()) {
    return operands[1 + std::min(static_cast<std::size_t>(*which), operands.size() - 2)];
  }
  const auto isApart = [&](Term part) { return part.is(either) || part.node().type.grid != term.node().type.grid; };
  const bool isBundle = term.kind() == ValueKind::model ||
                        (liesOnGrid(term.kind()) && std::any_of(operands.begin() + 1, operands.end(), isApart));
  return isBundle ? either(operands) : term;
}

const Operator pick{
    .names = "pick",
    .signature = "(which: number, part: any) -> any",
    .topic = Topic::internal,
    .help = "One of any number of parts, or the last if there are too few. An error in another does not count.",
    .kindFrom = 1,
    .isLazy = true,
    .spansGrids = true,
    .lower = expansion(settleChoice),
};

const Operator either{
    .names = "either",
    .signature = "(which: number, part: any) -> any",
    .topic = Topic::internal,
    .help = "The same, where no one value could stand for each part.",
    .kindFrom = 1,
    .isLazy = true,
    .lower = noLaunches(),
};

}  // namespace voxql::ops
