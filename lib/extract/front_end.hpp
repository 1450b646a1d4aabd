#pragma once

#include "extract/dialect.hpp"
#include "extract/extraction.hpp"
#include "ir/build.hpp"

#include <memory>
#include <set>

/// From the trees of a front end to the model. See polyloom-internals(7).
namespace polyloom::extract {

using namespace ir;
using Kind = Tree::Kind;

class Excerpt;
class LoopText;

/// The end of a loop's body, where new code can run further steps of that loop.
struct Opening {
  int offset = 0;
  /// What makes room for the code there.
  std::vector<Edit> edits;
  /// For a Count, the names of two 64-bit integers that the edits declare. The first gets the
  /// loop's last value when it starts. The loop skips as many steps as the second is set to.
  std::string last;
  std::string skipped;
};

/// The place in the source text where new code is to replace a run of statements. It answers what
/// trees cannot: what names mean there, and what another build may read differently.
class Site {
public:
  Site(Span span, int start) : span(span), start(start) {}
  virtual ~Site() = default;

  /// Whether the text of a Variable, a Literal, a Named or a Call means the same here.
  [[nodiscard]] virtual bool sees(const Tree& name) const = 0;
  /// The statement that gives a region here the name of `variable`, a global that only other code
  /// declares. Nothing if it has that name already, or cannot get it.
  [[nodiscard]] virtual std::optional<std::string>
  declarationOf(const Variable& variable) const = 0;
  /// Whether `name` means the same here, or will once the region has declared it.
  [[nodiscard]] bool mayName(const Tree& name) const {
    return sees(name) || (name.is(Kind::Variable) && declarationOf(*name.variable));
  }
  /// Whether all the constants, outer variables and procedures that `callee` names do.
  [[nodiscard]] virtual bool sharesNames(const Procedure& callee) const = 0;
  /// Whether nothing else in the text of `callee` keeps its statements from standing here.
  [[nodiscard]] virtual bool mayInline(const Procedure& callee) const = 0;
  /// Whether `name` is not the intrinsic function here.
  [[nodiscard]] virtual bool hides(const std::string& /*name*/) const { return false; }
  /// Whether another build may declare `variable` with another type.
  [[nodiscard]] virtual bool typeMayVary(const Variable& /*variable*/) const { return false; }
  /// Whether `array` is a local one that no statement of the procedure uses but those here.
  [[nodiscard]] virtual bool isOnlyUser(const Variable& /*array*/) const { return false; }
  /// The first subscript that a dimension of an allocatable array is likely to have, if one is.
  [[nodiscard]] virtual std::optional<Int> likelyLowerBound(const Variable& /*array*/,
                                                            int /*dimension*/) const {
    return std::nullopt;
  }
  /// The tests that `excerpt` means what it did when it was read, and that its variables are there
  /// and lie apart as far as their declarations leave that open. Throws a Refusal if none can tell.
  [[nodiscard]] virtual std::vector<BuildCheck> checksFor(const Excerpt& excerpt) const = 0;

  /// If the statements here are just `loop`. Throws a Refusal if its text leaves no room.
  [[nodiscard]] virtual Opening openingIn(const Tree& loop) const = 0;
  /// How many statements may name `variable`, or -1 if code elsewhere may reach it.
  [[nodiscard]] virtual int statementsNaming(const Variable& /*variable*/) const { return -1; }

  /// Whether the user's text may have `name`, so that a new variable could be taken for it.
  [[nodiscard]] virtual bool isMentioned(const std::string& name) const = 0;
  [[nodiscard]] virtual bool isMacro(const std::string& name) const = 0;
  /// Whether no variable may have `name`, since it is a macro's or an intrinsic function's.
  [[nodiscard]] virtual bool isSpecial(const std::string& name) const = 0;
  /// The names in source text that a new variable of the same name would capture.
  [[nodiscard]] virtual std::vector<std::string> namesIn(const std::string& text) const = 0;
  /// `Region::reserved`, for a region whose texts have the names `used`.
  [[nodiscard]] virtual std::vector<std::string>
  reservedNames(std::set<std::string> used) const = 0;

  /// The bytes to replace, and where the first statement starts.
  const Span span;
  const int start;
};

/// A parsed source file.
class FrontEnd {
public:
  FrontEnd(Language language, const Dialect& dialect, const LineTable& lines)
      : language(language), dialect(dialect), lines(lines) {}
  virtual ~FrontEnd() = default;

  /// The procedure with its body that a call of `callee` is sure to run, or null. It may come from
  /// another file. A variable that two procedures share is one Variable in both their trees.
  virtual const Procedure* definitionOf(const Procedure& callee) = 0;
  /// The place of an offset in the tree of `procedure`, in the file that defines that.
  [[nodiscard]] virtual Location locate(const Procedure& procedure, int offset) const = 0;
  /// Throws a Refusal unless one block can stand in the place of `run`, a part of `procedure`.
  virtual std::unique_ptr<Site> siteOf(const Procedure& procedure, Run run) = 0;
  /// Throws a Refusal unless the body of `loop` can be copied. That has a Site.
  virtual std::unique_ptr<LoopText> textOf(const Procedure& procedure, const Tree& loop) = 0;

  const Language language;
  const Dialect& dialect;
  const LineTable& lines;
};

} // namespace polyloom::extract
