#pragma once

#include "fortran/excerpt.hpp"

/// Gives names their entities and terms their types and ranks, and puts the values of statement
/// functions in the place of their calls. Both throw a Refusal or a Fault.
namespace polyloom::fortran {

Block resolved(std::span<const Node> run, Excerpt& excerpt);
Term resolved(const Term& term, const Scope& scope, Excerpt& excerpt);

} // namespace polyloom::fortran
