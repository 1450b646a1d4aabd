#pragma once

#include "ir/expr.hpp"

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace polyloom {

/// An expression in C's notation.
struct Phrase {
  std::string text;
  Precedence precedence = Precedence::Primary;

  /// The text, in parentheses if it binds less tightly than `least`.
  [[nodiscard]] std::string within(Precedence least) const {
    return precedence < least ? "(" + text + ")" : text;
  }
};

/// Spells an expression in its own way, or leaves it to the notation. It must spell every Index
/// and Element.
using Speller = std::function<std::optional<Phrase>(const Expr&)>;

/// An expression that has a value.
Phrase phrase(const Expr& expr, const Speller& speller);
/// Any expression as C statements, nested ones indented by two spaces.
std::vector<std::string> statementLines(const Expr& expr, const Speller& speller);

} // namespace polyloom
