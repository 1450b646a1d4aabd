#pragma once

#include "model/program.hpp"
#include "support/cursor.hpp"

/// The types and expression trees of `scop`.
namespace polyloom {

/// Gives each type a short name, so that it is spelt out only once.
class TypeTable {
public:
  /// Adds the type if it is new.
  std::string nameOf(const Type& type);
  /// A `type` line for each.
  [[nodiscard]] std::string declarations() const;

  /// Reads the rest of a `type` line.
  void readDeclaration(Cursor& in);
  [[nodiscard]] Type readName(Cursor& in) const;

private:
  std::vector<std::string> names_;
  std::vector<Type> types_;
};

/// The statement's body as nested lists, on lines that start with `indent` blanks or more.
std::string writeBody(Language language, const Region& region, const Statement& statement,
                      TypeTable& types, int indent);

/// The statement's counters and accesses must be read already. Checks the shape of each node.
Expr readBody(Cursor& in, Language language, const Region& region, const Statement& statement,
              const TypeTable& types);

} // namespace polyloom
