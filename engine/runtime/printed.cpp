#include "runtime/printed.hpp"

namespace voxql {
namespace {

/// Takes the lengths and the cells from their columns in the order that the loops added them.
class ColumnReader {
 public:
  ColumnReader(const Program& program, const GoalShape& shape, const Columns& columns)
      : program_(program), shape_(shape), columns_(columns), taken_(columns.size()) {}

  bool isNumbers(std::size_t level) const {
    return level + 1 == shape_.depth && shape_.labels.empty() && shape_.kinds[0] == ValueKind::number;
  }

  std::vector<double> numbers(std::size_t level) {
    std::vector<double> values(static_cast<std::size_t>(take(level)));
    for (double& value : values) value = take(level + 1);
    return values;
  }

  Compound compound(std::size_t level) {
    const bool isRow = level == shape_.depth, holdsCells = level + 1 >= shape_.depth;
    Compound made;
    if (holdsCells && !shape_.labels.empty())
      made = {isRow ? Compound::Form::row : Compound::Form::table, shape_.labels};
    for (auto left = static_cast<std::size_t>(isRow ? 1 : take(level)); left > 0; --left) {
      if (holdsCells) {
        for (std::size_t place = 0; place < shape_.kinds.size(); ++place) {
          made.values.push_back(valueOf(program_, shape_.kinds[place], take(shape_.depth + place)));
        }
      } else if (isNumbers(level + 1)) {
        made.values.emplace_back(numbers(level + 1));
      } else {
        made.items.push_back(compound(level + 1));
      }
    }
    return made;
  }

 private:
  double take(std::size_t column) { return columns_[column]->at(taken_[column]++); }

  const Program& program_;
  const GoalShape& shape_;
  const Columns& columns_;
  std::vector<std::size_t> taken_;
};

}  // namespace

Value valueOf(const Program& program, ValueKind kind, double number) {
  if (kind == ValueKind::string) return program.strings[static_cast<std::size_t>(number)];
  return kind == ValueKind::boolean ? Value(number != 0) : Value(number);
}

Print printOf(const Program& program, const Goal& goal, const Columns& columns) {
  ColumnReader reader(program, goal.shape, columns);
  if (reader.isNumbers(0)) return {goal.label, reader.numbers(0), goal.point};
  Compound compound = reader.compound(0);
  const auto size = static_cast<double>(compound.size());
  return {goal.label, size, goal.point, std::move(compound)};
}

}  // namespace voxql
