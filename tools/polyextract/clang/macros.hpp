#pragma once

#include "clang/text.hpp"

#include <deque>
#include <map>
#include <unordered_map>

namespace polyloom::c {

struct Macro {
  std::string name;
  bool isSystem = false;
  /// Whether every build defines it alike: the file itself does, once and unconditionally.
  bool isFixed = false;
  bool isFunctionLike = false;
  /// A variadic macro's last is `__VA_ARGS__`, or the name that it gives them.
  std::vector<std::string> parameters;
  std::vector<Token> body;

  /// Whether other options may give it another definition.
  [[nodiscard]] bool mayVary() const { return !isSystem && !isFixed; }
  /// Whether it stands for one number, so that its name can be printed in the number's place.
  [[nodiscard]] bool isConstant() const;
  [[nodiscard]] bool has(const std::string& token) const;
  /// A use of it with its parameters as arguments, and what one step of expansion makes of that.
  [[nodiscard]] std::string sampleUse() const;
  [[nodiscard]] std::string sampleExpansion() const;
};

/// Whether generated code might give a variable of its own this name.
bool mayBeGenerated(const std::string& name);

/// The macros of a file and its headers.
class Macros {
public:
  /// Another build may give the names in `redefined` a definition of the user's.
  Macros(const Unit& unit, const Text& text, std::set<std::string> redefined);

  /// The definition in force at `offset` of the file, or null.
  [[nodiscard]] const Macro* find(const std::string& name, int offset) const;
  [[nodiscard]] bool isEverDefined(const std::string& name) const;
  /// The macros that the code in `span` may expand, directly or not.
  [[nodiscard]] std::vector<const Macro*> usedIn(Span span) const;
  /// The names in lower case that some build may replace wherever they stand.
  [[nodiscard]] const std::vector<std::string>& lowerCaseNames() const { return lowerCaseNames_; }

private:
  struct Definition {
    CXCursor cursor;
    /// Where in the file it, or the `#include` that leads to it, stands.
    int offset = 0;
    /// Read on first use: a file sees thousands of macros and uses few.
    mutable std::unique_ptr<Macro> macro;
  };

  [[nodiscard]] const Macro& read(const std::string& name, const Definition& definition) const;
  void findLowerCaseNames();

  const Unit& unit_;
  const Text& text_;
  std::set<std::string> redefined_;
  std::unordered_map<std::string, std::vector<Definition>> definitions_;
  /// Those that do not come from the system.
  std::set<std::string> ownNames_;
  /// The file's own `#define` and `#undef` lines, skipped ones too.
  std::map<std::string, std::vector<const Directive*>> directives_;
  /// Where the file last includes a header that may not be the system's.
  int lastInclusion_ = -1;
  std::vector<std::string> lowerCaseNames_;
};

} // namespace polyloom::c
