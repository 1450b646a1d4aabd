#pragma once

#include "support/error.hpp"
#include "support/ranges.hpp"

#include <clang-c/Index.h>

#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace polyloom::c {

/// Copies `text` and disposes of it.
std::string take(CXString text);
std::string nameOf(CXCursor cursor);
std::vector<CXCursor> childrenOf(CXCursor cursor);
bool isFromSystem(CXCursor cursor);

struct Token {
  /// Without line continuations.
  std::string text;
  CXTokenKind kind = CXToken_Punctuation;
  /// Where it is spelt. Null for the command line, and for tokens that the preprocessor made.
  CXFile file = nullptr;
  int begin = 0;
  int end = 0;

  [[nodiscard]] bool isName() const {
    return kind == CXToken_Identifier || kind == CXToken_Keyword;
  }
};

/// A C file that libclang has parsed.
class Unit {
public:
  /// Throws an Error unless `source` is valid C.
  Unit(const std::string& path, const std::string& source, const std::vector<std::string>& flags);

  [[nodiscard]] CXCursor root() const { return clang_getTranslationUnitCursor(unit_.get()); }
  [[nodiscard]] std::vector<Token> tokensIn(CXSourceRange range) const;
  /// All the tokens of the file itself, with its comments.
  [[nodiscard]] std::vector<Token> tokens() const;
  /// The token that is spelt at `location`, which may lie in a macro's definition.
  [[nodiscard]] Token tokenAt(CXSourceLocation location) const;
  /// Where in the file `location`, or the macro that yields it, stands; -1 in another file.
  [[nodiscard]] int offsetOf(CXSourceLocation location) const;
  /// The bytes of the file that conditional directives leave out.
  [[nodiscard]] std::vector<std::pair<int, int>> skippedRanges() const;
  [[nodiscard]] std::vector<std::string> includedFiles(bool ofSystem) const;
  /// Whether the file that holds `declaration` has `word` anywhere.
  [[nodiscard]] bool fileMentions(CXCursor declaration, const std::string& word) const;

private:
  void refuseErrors(const std::string& path) const;

  std::unique_ptr<void, decltype(&clang_disposeIndex)> index_;
  std::unique_ptr<CXTranslationUnitImpl, decltype(&clang_disposeTranslationUnit)> unit_;
  CXFile file_ = nullptr;
  unsigned size_;
};

} // namespace polyloom::c
