#include "format/numbers.hpp"

#include "support/text.hpp"

namespace polyloom {

NumberReader::NumberReader(const Section& section, const Program& program)
    : in_(section.cursor()), places_(statementsById(program)), last_(section.location) {}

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
  const Int found = integer("the count");
  if (found != count(places_))
    fail("expected the count to be " + std::to_string(places_.size()) +
         ", the number of statements, but found " + found.str() +
         (found > count(places_) ? "; a mapping with pieces needs its .trc" : ""));
  return count(places_);
}

std::pair<int, StatementPlace> NumberReader::id() {
  const Int value = integer("the id of a statement");
  const auto found =
      places_.find(value > 0 && value <= INT32_MAX ? static_cast<int>(value.small()) : 0);
  if (found == places_.end())
    fail("unknown id " + value.str() + ": expected a statement's, from " +
         std::to_string(places_.begin()->first) + " to " + std::to_string(places_.rbegin()->first));
  if (!ids_.insert(found->first).second)
    fail("repeated id " + value.str() + ": expected each statement once");
  return *found;
}

void NumberReader::expectEnd() {
  if (in_.findLine()) in_.expected("nothing after the last entry");
}

} // namespace polyloom
