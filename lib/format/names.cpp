#include "format/names.hpp"

#include "support/text.hpp"

#include <bit>

namespace polyloom {
namespace {

std::optional<int> indexOf(const Region& region, int number) {
  const auto found = std::ranges::lower_bound(region.statements, number, {}, &Statement::number);
  if (found == region.statements.end() || found->number != number) return std::nullopt;
  return static_cast<int>(found - region.statements.begin());
}

std::optional<int> statementNumberIn(std::string_view name) {
  if (name.size() < 2 || name[0] != 'S' || name[1] == '0') return std::nullopt;
  return numberIn(name.substr(1), 1, INT32_MAX);
}

std::string rangeText(const Statement* first, const Statement* last) {
  if (first == nullptr) return "there is none";
  return first == last ? first->name() : first->name() + " to " + last->name();
}

} // namespace

Space spaceOf(const Region& region, std::vector<Tuple> tuples) {
  return {listOf(region.parameters, &Parameter::name), std::move(tuples)};
}

Tuple tupleOf(const Placed& placed, const std::string& name) {
  return {name, listOf(placed.counters, &Counter::name)};
}

Tuple tupleOf(const Statement& statement) {
  return tupleOf(statement, statement.name());
}

Tuple tupleOf(const Array& array) {
  return {array.name, std::vector<std::string>(array.rank)};
}

std::vector<std::string> islNames(const Region& region, const Statement& statement) {
  return islNames(spaceOf(region, {tupleOf(statement)}));
}

std::string instanceText(const Region& region, const Statement& statement) {
  std::vector<std::string> counters = islNames(region, statement);
  counters.erase(counters.begin(), counters.begin() + region.parameterCount());
  return statement.name() + "[" + join(counters, ", ") + "]";
}

std::optional<int> nextStatementNumber(const Cursor& in) {
  return statementNumberIn(in.nextName());
}

int readStatement(Cursor& in, const Region& region) {
  const std::string_view name = in.nextName();
  const std::vector<Statement>& all = region.statements;
  int index = indexOf(region, statementNumberIn(name.substr(0, name.find('_'))).value_or(0))
                  .value_or(count(all));
  while (index < count(all) && all[index].name() != name) ++index;
  if (index == count(all))
    in.expected("a statement of this region (" +
                (all.empty() ? rangeText(nullptr, nullptr) : rangeText(&all.front(), &all.back())) +
                ")");
  in.name("a statement");
  return index;
}

int readArray(Cursor& in, const Region& region) {
  const auto found = std::ranges::find(region.arrays, in.nextName(), &Array::name);
  if (found == region.arrays.end()) in.expected("an array of this region");
  in.name("an array");
  return static_cast<int>(found - region.arrays.begin());
}

std::vector<std::string> readCounters(Cursor& in, const Region& region,
                                      const Statement& statement) {
  const Location where = in.location();
  std::vector<std::string> names = islNames(spaceOf(region, {}));
  in.open("[");
  for (bool more = !in.sees("]"); more; more = in.accept(",")) {
    if (count(names) - region.parameterCount() > statement.depth()) break;
    if (contains(names, in.nextName())) in.expected("a new name for a counter");
    names.emplace_back(in.name("the name of a counter"));
  }
  if (count(names) - region.parameterCount() != statement.depth())
    throw Error(where, "expected " + counted(statement.depth(), "counter") + ", as in " +
                           instanceText(region, statement));
  in.close("]");
  return names;
}

void readRegionNumber(Cursor& in, int index) {
  if (!in.accept(std::to_string(index + 1)))
    in.expected("the region's number, " + std::to_string(index + 1));
}

int readVectorWidth(Cursor& in) {
  const Location where = in.location();
  const auto bits =
      static_cast<unsigned>(in.number("a width", narrowestVectorBits, widestVectorBits));
  if (!std::has_single_bit(bits)) throw Error(where, "expected a power of two");
  return static_cast<int>(bits / 8);
}

std::optional<StatementPlace> findStatement(const Program& program, int number) {
  for (int r = 0; r < count(program.regions); ++r)
    if (const std::optional<int> index = indexOf(program.regions[r], number))
      return StatementPlace{r, *index};
  return std::nullopt;
}

std::map<int, StatementPlace> statementsById(const Program& program) {
  std::map<int, StatementPlace> places;
  int furtherPieces = 0;
  for (int r = 0; r < count(program.regions); ++r) {
    for (int s = 0; s < count(program.regions[r].statements); ++s) {
      const Statement& statement = program.regions[r].statements[s];
      if (statement.piece > 1) ++furtherPieces;
      places[statement.number + furtherPieces] = {r, s};
    }
  }
  return places;
}

std::string statementRange(const Program& program) {
  const Statement* first = nullptr;
  const Statement* last = nullptr;
  for (const Region& region : program.regions) {
    if (region.statements.empty()) continue;
    if (first == nullptr) first = &region.statements.front();
    last = &region.statements.back();
  }
  return rangeText(first, last);
}

} // namespace polyloom
