#pragma once

#include "fortran/scope.hpp"

namespace polyloom::fortran {

bool isElementalIntrinsic(const std::string& name);
/// Whether it becomes an ArrayCall.
bool isArrayIntrinsic(const std::string& name);
/// Whether it asks about a type or an association, and so reads no values.
bool isFixedInquiry(const std::string& name);

/// The type of the Part `call`, of either sort, whose arguments have `types`. Throws a Refusal.
Type checkIntrinsic(const Term& call, const std::vector<Type>& types,
                    const std::optional<Int>& kind, const Kinds& kinds);

/// The place of the `kind` argument among `arguments`, or -1.
int kindArgument(const std::string& name, const std::vector<Term>& arguments);

/// Whether `name` is one of those two kinds, and in the standard that the compiler follows.
bool isIntrinsic(const std::string& name, const Options& options);
/// Whether the standard or a compiler has a function of this name, modelled or not. Any other
/// function that is not declared is external.
bool mayBeIntrinsicFunction(const std::string& name);
/// Whether the standard or a compiler has a subroutine of this name, which a CALL then means.
bool isIntrinsicSubroutine(const std::string& name);
/// Whether the C library may have a vector form of it. Its bits are not those of the scalar form,
/// and they differ between the widths of vector.
bool hasVectorForm(const std::string& name);
/// Whether `x**exponent` with a real exponent may call the library's `pow`. A compiler multiplies
/// for 1.0 and 2.0.
bool mayCallPow(const Term& exponent);

} // namespace polyloom::fortran
