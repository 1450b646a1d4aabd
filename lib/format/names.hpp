#pragma once

#include "format/isl.hpp"
#include "model/program.hpp"

#include <map>

/// How the sections refer to the things of a program.
namespace polyloom {

/// Writers break lines that would be longer.
inline constexpr int lineWidth = 100;

/// The word for an enumerator, from a table in the enumeration's order.
template <class Words, class Enum>
std::string wordFor(const Words& words, Enum value) {
  return std::string(words.at(static_cast<std::size_t>(value)));
}

/// The region's parameters, and `tuples`.
Space spaceOf(const Region& region, std::vector<Tuple> tuples);
Tuple tupleOf(const Placed& placed, const std::string& name);
Tuple tupleOf(const Statement& statement);
Tuple tupleOf(const Array& array);
/// What expressions call the parameters and the counters.
std::vector<std::string> islNames(const Region& region, const Statement& statement);
/// `S1[i, j]`.
std::string instanceText(const Region& region, const Statement& statement);

/// Reads a name, and returns the index in the region.
int readStatement(Cursor& in, const Region& region);
int readArray(Cursor& in, const Region& region);
/// Reads `[i, j]`, and returns what the text calls the parameters and the counters.
std::vector<std::string> readCounters(Cursor& in, const Region& region, const Statement& statement);
/// Reads the number after `region`, which must be that of the region with this index.
void readRegionNumber(Cursor& in, int index);

/// Reads a number of bits, and returns the bytes.
int readVectorWidth(Cursor& in);

/// A statement among those of all regions.
struct StatementPlace {
  int region = 0;
  int index = 0;
};

std::optional<StatementPlace> findStatement(const Program& program, int number);
/// The statements by their ids in `trafo`, `qual` and `trc`. An id is the statement's number, plus
/// one for each further piece before it.
std::map<int, StatementPlace> statementsById(const Program& program);
/// The number in the name that comes next, such as 12 for `S12`; nothing for any other token.
std::optional<int> nextStatementNumber(const Cursor& in);
/// For messages: `S1 to S4`.
std::string statementRange(const Program& program);

} // namespace polyloom
