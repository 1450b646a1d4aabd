#pragma once

#include "support/error.hpp"
#include "support/ranges.hpp"

#include <clang-c/Index.h>

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace polyloom::c {

/// Copies `text` and disposes of it.
std::string take(CXString text);
std::string nameOf(CXCursor cursor);
std::vector<CXCursor> childrenOf(CXCursor cursor);
std::vector<CXCursor> expressionsIn(CXCursor cursor);
std::vector<CXCursor> fieldsOf(CXType record);
/// Calls `visit` on all that is below `cursor`.
void forEachCursor(CXCursor cursor, std::function<void(CXCursor)> visit);
bool isFromSystem(CXCursor cursor);
/// Where libclang's own headers are, such as `stddef.h`.
std::string ownHeaderFolder();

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

/// A C or C++ file that libclang has parsed.
class Unit {
public:
  struct Settings {
    std::vector<std::string> flags;
    /// Directives that are read first, as if from a header of the system.
    std::string predefined;
    /// The text to read in place of some headers, by their paths.
    std::map<std::string, std::string> replaced;
  };

  /// An error. libclang silently drops from the tree whatever depends on the faulty code.
  struct Complaint {
    Location location;
    std::string text;
    CXSourceLocation place;
    bool isInSystem = false;
    /// Whether libclang gave up on the rest of the file.
    bool isFatal = false;
  };

  struct File {
    std::string path;
    std::string_view contents;
    bool isSystem = false;
    CXFile handle = nullptr;
  };

  /// Throws an Error if libclang cannot even start.
  Unit(const std::string& path, const std::string& source, const Settings& settings);

  [[nodiscard]] CXCursor root() const { return clang_getTranslationUnitCursor(unit_.get()); }
  [[nodiscard]] bool has(CXCursor cursor) const {
    return clang_Cursor_getTranslationUnit(cursor) == unit_.get();
  }
  [[nodiscard]] std::vector<Token> tokensIn(CXSourceRange range) const;
  /// All the tokens of a file, with its comments and the lines that conditionals leave out.
  [[nodiscard]] std::vector<Token> tokensOf(const File& file) const;
  /// The token that is spelt at `location`, which may lie in a macro's definition.
  [[nodiscard]] Token tokenAt(CXSourceLocation location) const;
  /// Where in the file `location`, or the macro that yields it, stands; -1 in another file.
  [[nodiscard]] int offsetOf(CXSourceLocation location) const;
  /// Where in the file the first declaration of this name stands, or the `#include` that leads to
  /// it.
  [[nodiscard]] int firstOffsetOf(CXCursor declaration) const;
  /// The bytes of `file` that conditional directives leave out.
  [[nodiscard]] std::vector<std::pair<int, int>> skippedRanges(const File& file) const;
  [[nodiscard]] std::vector<std::string> includedFiles(bool ofSystem) const;
  /// The file that line directives give to this byte.
  [[nodiscard]] std::string presumedFileAt(int offset) const;
  /// The file's functions and classes that use any name, with the instances of its templates. One
  /// may be listed several times.
  [[nodiscard]] std::vector<CXCursor> indexedScopes() const;
  /// Whether `location` lies within the text of `cursor`.
  static bool encloses(CXCursor cursor, CXSourceLocation location);

  /// The file itself, and then those that it includes.
  std::vector<File> files;
  std::vector<Complaint> errors;

private:
  void listErrors(const std::string& path);
  void listFiles(const std::string& ownPath);

  std::unique_ptr<void, decltype(&clang_disposeIndex)> index_;
  std::unique_ptr<CXTranslationUnitImpl, decltype(&clang_disposeTranslationUnit)> unit_;
  CXFile file_ = nullptr;
  /// For each header, the first `#include` of the file that leads to it.
  std::map<CXFile, int> inclusions_;
};

} // namespace polyloom::c
