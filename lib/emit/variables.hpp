#pragma once

#include "emit/runtime.hpp"
#include "model/notation.hpp"
#include "scan/code.hpp"

#include <set>

namespace polyloom {

/// The names in scope at a point of generated C, and integer expressions over them. All arithmetic
/// is done in `long`.
class Variables {
public:
  Variables(const Region& region, Runtime& runtime);

  /// A name like `wanted` that hides nothing. It is taken until `release`.
  std::string take(const std::string& wanted);
  void release(const std::string& name) { taken_.erase(name); }
  /// Takes a name for a loop's variable.
  std::string bind(int variable, const std::string& wanted);

  [[nodiscard]] const std::string& name(int variable) const { return names_[variable]; }
  /// Whether a parameter is used as it stands, and needs no variable of its own.
  [[nodiscard]] bool isDirect(int parameter) const;

  /// A lone parameter or number may have a narrower type than `long`.
  [[nodiscard]] Phrase value(const Quasi& quasi) const;
  [[nodiscard]] Phrase wideValue(const Quasi& quasi) const;
  [[nodiscard]] std::string lower(const Limit& limit) const;
  /// The limit with `shift` added.
  [[nodiscard]] std::string upper(const Limit& limit, const Int& shift = 0) const;
  [[nodiscard]] Phrase condition(const std::vector<Conjunction>& choices) const;
  /// As a `double`.
  [[nodiscard]] std::string work(const Work& terms) const;

private:
  [[nodiscard]] bool isNarrow(int variable) const;
  [[nodiscard]] std::string comparison(const Constraint& constraint) const;
  [[nodiscard]] std::string extreme(const Limit& limit, const Int& shift, const char* outer,
                                    const char* inner) const;

  const Region& region_;
  Runtime& runtime_;
  std::vector<std::string> names_;
  std::set<std::string> taken_;
};

} // namespace polyloom
