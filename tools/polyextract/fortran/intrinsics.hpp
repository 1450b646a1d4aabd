#pragma once

#include "fortran/scope.hpp"

namespace polyloom::fortran {

bool isElementalIntrinsic(const std::string& name);
/// Whether it asks about a type or an association, and so reads no values.
bool isFixedInquiry(const std::string& name);

/// The type of `call`, whose arguments are resolved, for either sort. A `kind` argument keeps its
/// keyword only where its place would not tell. Throws a Refusal or a Fault.
Type checkIntrinsic(Term& call, const std::optional<Int>& kind);

/// The place of the `kind` argument among `arguments`, or -1.
int kindArgument(const std::string& name, const std::vector<Term>& arguments);

} // namespace polyloom::fortran
