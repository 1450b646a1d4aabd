#pragma once

#include "ir/notation.hpp"
#include "lower/code.hpp"

#include <map>
#include <set>

namespace polyloom {

/// The names in scope at a point of generated code, and integer expressions over them. All
/// arithmetic is done in 64 bits. Each language supplies its spellings.
class Variables {
public:
  virtual ~Variables() = default;

  /// A name like `wanted` that hides nothing. It is taken until `release`, and is then given again
  /// only for the same `kind`, so that one declaration can serve all its uses.
  std::string take(const std::string& wanted, const std::string& kind = "");
  void release(const std::string& name) {
    taken_.erase(name);
    released_.insert(name);
  }
  /// Takes a name that holds through the whole replacement, and so was never given before.
  std::string lasting(const std::string& wanted);
  /// Calls a variable by a name that was taken.
  void rename(int variable, const std::string& name);
  /// Takes a name for a loop's variable.
  std::string bind(int variable, const std::string& wanted);

  [[nodiscard]] const std::string& name(int variable) const { return names_[variable]; }

  /// A lone parameter or number may have a narrower type.
  [[nodiscard]] Phrase value(const Quasi& quasi) const;
  [[nodiscard]] virtual Phrase wideValue(const Quasi& quasi) const = 0;
  [[nodiscard]] std::string lower(const Limit& limit) const;
  /// The limit with `shift` added.
  [[nodiscard]] std::string upper(const Limit& limit, const Int& shift = 0) const;
  [[nodiscard]] Phrase condition(const std::vector<Conjunction>& choices) const;
  /// The `min` or `max` of two or more values.
  [[nodiscard]] virtual std::string folded(const char* function,
                                           const std::vector<std::string>& values) const = 0;
  /// The value of a Let.
  [[nodiscard]] std::string valueOf(const Code& let) const {
    return let.lower.empty() ? upper(let.upper) : lower(let.lower);
  }
  /// The condition that a kernel's scratch is within its room, with `threads` threads.
  [[nodiscard]] std::string hasRoom(const Kernel& kernel, const std::string& threads) const;
  /// Their sum, as a real number.
  [[nodiscard]] std::string operations(const Work& terms) const;
  /// The condition that there are `least` operations or more.
  [[nodiscard]] std::string reaches(const Work& terms, std::int64_t least) const;

protected:
  struct Words {
    const char* both;
    const char* either;
    const char* truth;
    /// Makes a double-precision number of an integer.
    const char* realSuffix;
    Precedence negation;
  };

  struct Term {
    Int factor;
    std::string text;
    /// None for a quotient.
    int variable = -1;
  };

  Variables(int parameters, const Words& words) : parameters_(parameters), words_(words) {}

  void reserve(const std::string& name) { taken_.insert(name); }

  /// Gives the next parameter a name as it stands.
  void addParameter(const std::string& name) { names_.push_back(name); }
  [[nodiscard]] std::string number(const Int& value) const;

  /// `wanted` without the characters that a new name should not have.
  [[nodiscard]] virtual std::string legalStem(const std::string& wanted) const = 0;
  [[nodiscard]] virtual std::string literal(const Int& value) const = 0;
  /// Rounded down, as a primary expression.
  [[nodiscard]] virtual std::string quotient(const Quasi& numerator, const Int& divisor) const = 0;

  /// Term `t` of a sum, and the constant that ends one, both without their signs.
  [[nodiscard]] virtual std::string magnitude(const std::vector<Term>& terms, int t) const;
  [[nodiscard]] virtual std::string addend(const std::vector<Term>& terms, const Int& value) const;

private:
  [[nodiscard]] std::string comparison(const Constraint& constraint) const;
  [[nodiscard]] std::string extreme(const Limit& limit, const Int& shift, const char* outer,
                                    const char* inner) const;

  int parameters_;
  Words words_;
  std::vector<std::string> names_;
  std::set<std::string> taken_;
  std::set<std::string> released_;
  std::map<std::string, std::string> kinds_;
};

} // namespace polyloom
