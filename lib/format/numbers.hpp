#pragma once

#include "format/names.hpp"
#include "format/stream.hpp"

#include <set>

namespace polyloom {

/// Reads the integers of `trafo` and `qual`, in which lines mean nothing. An argument `what`
/// completes the message "expected ...".
class NumberReader {
public:
  NumberReader(const Section& section, const Program& program);

  Int integer(const std::string& what);
  int natural(const std::string& what, int most);
  /// Reads a number that must be `value`, for the reason `why`.
  void expect(const std::string& what, int value, const std::string& why);
  /// Reads the length of a list with an entry for each statement, and returns it.
  int beginList();
  /// Reads an id that the list has not had yet.
  std::pair<int, StatementPlace> id();
  void expectEnd();

  /// Of the number that was read last.
  [[nodiscard]] const Location& location() const { return last_; }
  [[noreturn]] void fail(const std::string& message) const { throw Error(last_, message); }

private:
  Cursor in_;
  std::map<int, StatementPlace> places_;
  Location last_;
  std::set<int> ids_;
};

} // namespace polyloom
