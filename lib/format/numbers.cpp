#include "format/numbers.hpp"

#include "support/text.hpp"

namespace polyloom {

NumberReader::NumberReader(const Section& section, const Program& program)
    : in_(section.cursor()), program_(program), last_(section.location) {}

Int NumberReader::integer(const std::string& what) {
  if (!in_.findLine()) fail("expected " + what + ", but the section is cut short");
  last_ = in_.location();
  return readInteger(in_, what);
}

int NumberReader::natural(const std::string& what, int most) {
  const Int value = integer(what);
  if (value < 0 || value > most)
    fail("expected " + what + " from 0 to " + std::to_string(most) + ", but found " + value.str());
  return static_cast<int>(value.small());
}

void NumberReader::expect(const std::string& what, int value, const std::string& why) {
  if (const Int found = integer(what); found != value)
    fail("expected " + what + " to be " + std::to_string(value) + ", " + why + ", but found " +
         found.str());
}

int NumberReader::beginList() {
  ids_.clear();
  const int length = statementCount(program_);
  expect("the count", length, "the number of statements");
  return length;
}

StatementPlace NumberReader::id() {
  const Int value = integer("the id of a statement");
  const int number = value > 0 && value <= INT32_MAX ? static_cast<int>(value.small()) : 0;
  const std::optional<StatementPlace> place = findStatement(program_, number);
  if (!place)
    fail("unknown id " + value.str() + ": expected a statement's (" + statementRange(program_) +
         ")");
  if (!ids_.insert(number).second)
    fail("repeated id " + value.str() + ": expected each statement once");
  return *place;
}

void NumberReader::expectEnd() {
  if (in_.findLine()) in_.expected("nothing after the last entry");
}

int statementCount(const Program& program) {
  int total = 0;
  for (const Region& region : program.regions) total += count(region.statements);
  return total;
}

} // namespace polyloom
