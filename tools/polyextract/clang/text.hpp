#pragma once

#include "extract/front_end.hpp"
#include "clang/unit.hpp"

#include <set>
#include <span>

namespace polyloom::c {

using namespace extract;

struct Directive : Span {
  /// `if`, `pragma`, ...
  std::string name;
  /// The tokens after the name.
  std::vector<Token> words;
  /// The conditional branch that the text after it is in.
  int branch = 0;

  /// The word at `index`, or nothing.
  [[nodiscard]] std::string word(int index) const;
  [[nodiscard]] bool isMarker() const;
  /// Whether it is `#if`, `#endif` or one of their kin.
  [[nodiscard]] bool isConditional() const;
};

/// The tokens with a blank wherever the source has one.
std::string spelling(std::span<const Token> tokens);

/// The file as the preprocessor sees it: tokens, directives, and the branches of conditionals.
class Text {
public:
  /// `skipped` has the bytes that conditional directives leave out.
  Text(const Unit& unit, const Unit::File& file, const std::vector<std::pair<int, int>>& skipped);

  [[nodiscard]] Location locate(int offset) const { return lines_.locate(offset); }
  [[nodiscard]] const LineTable& lines() const { return lines_; }
  [[nodiscard]] Span whole() const { return {0, size_}; }
  /// The tokens outside directives that start in `span`, skipped ones too.
  [[nodiscard]] std::span<const Token> codeIn(Span span) const;
  [[nodiscard]] std::span<const Directive> directivesIn(Span span) const;
  /// The nearest token outside directives that is not skipped; null if there is none.
  [[nodiscard]] const Token* tokenFrom(int offset) const;
  [[nodiscard]] const Token* tokenBefore(int offset) const;
  /// Whether `name` is a token anywhere in the file.
  [[nodiscard]] bool mentions(const std::string& name) const { return names_.contains(name); }

  [[nodiscard]] bool isSkipped(int offset) const { return !branches_[branchAt(offset)].isTaken; }
  /// 0 outside all conditionals.
  [[nodiscard]] int branchAt(int offset) const;
  /// Whether every build that compiles the text at `offset` compiles that at `other` too.
  [[nodiscard]] bool implies(int offset, int other) const;
  /// For the conditionals in `span`, the conditions under which they go as they did here.
  [[nodiscard]] std::vector<std::string> conditionsIn(Span span) const;
  /// Likewise for the conditionals that are open at `offset`.
  [[nodiscard]] std::vector<std::string> conditionsAround(int offset) const;
  /// The text between each `#pragma scop` and its `#pragma endscop`.
  /// Throws an Error if they do not pair up.
  [[nodiscard]] std::vector<Span> markedSpans() const;

private:
  struct Branch {
    int parent = 0;
    /// Whether the preprocessor got as far as testing its condition.
    bool isTested = true;
    bool isTaken = true;
    /// Where its conditional starts, and where it does itself.
    Span head;
  };

  void splitLines(std::vector<Token> tokens, std::string_view source);
  void findBranches(const std::vector<std::pair<int, int>>& skipped);

  LineTable lines_;
  int size_;
  std::vector<Token> code_;
  std::vector<Directive> directives_;
  std::vector<Branch> branches_{1};
  std::set<std::string> names_;
};

} // namespace polyloom::c
