#pragma once

#include "fortran/syntax.hpp"

namespace polyloom::fortran {

/// Reads the words and expressions of one statement. It throws a Fault at what it does not expect.
class Phrases {
public:
  explicit Phrases(const Line& line) : line_(&line) {}

  [[nodiscard]] const Line& line() const { return *line_; }
  [[nodiscard]] std::string_view rest() const { return std::string_view(line_->text).substr(at_); }
  [[nodiscard]] int offset() const { return line_->offsetOf(at_); }
  [[nodiscard]] bool atEnd() const { return rest().empty(); }
  [[nodiscard]] bool sees(std::string_view word) const { return rest().starts_with(word); }
  [[nodiscard]] bool seesName() const;
  /// Whether the rest has the form of an assignment, with `=` or `=>`.
  [[nodiscard]] bool seesAssignment() const;
  /// Whether `word` is in the rest, outside parentheses.
  [[nodiscard]] bool holds(std::string_view word) const;

  bool accept(std::string_view word);
  /// The first of `words` that it accepts, or nothing.
  std::string_view acceptAny(std::initializer_list<std::string_view> words);
  void expect(std::string_view word);
  void expectEnd() const;
  [[noreturn]] void expected(const std::string& what) const;

  std::string name();
  /// A name, `assignment(=)`, or an operator as `operatorName` gives it.
  std::string genericName();
  /// Reads `name =`, if that comes next.
  std::string keyword() { return nameBefore('='); }
  /// Reads `name :`, if that comes next.
  std::string constructName() { return nameBefore(':'); }
  /// Digits, if any come next; otherwise 0.
  int number();
  /// Moves past a list in parentheses or brackets, if one comes next.
  bool skipList();
  /// Moves to the next comma outside parentheses.
  void skipItem();

  Term expression();
  Term designator();
  /// Subscripts, ranges or arguments in parentheses. `*` is an Other.
  std::vector<Term> list();

private:
  [[nodiscard]] char peek(int ahead = 0) const;
  [[nodiscard]] bool goesOn(bool (*test)(char)) const;
  [[nodiscard]] int nextOutside(int from, std::string_view word) const;
  std::string nameBefore(char mark);
  Term binary(int least);
  Term primary();
  Term constructor();
  Term literal();
  Term parenthesised();
  Term item();
  [[nodiscard]] Term spelt(Term::Kind kind, int from) const;

  const Line* line_;
  int at_ = 0;
  int depth_ = 0;
};

/// `operator(==)` for both `==` and `.eq.`.
std::string operatorName(std::string_view spelling);

} // namespace polyloom::fortran
