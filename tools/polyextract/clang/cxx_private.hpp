#pragma once

#include "clang/source.hpp"

/// New code stands in the caller of a member function, and may not name the private members that
/// the function uses. If the compiler is known, so is the layout of the class, and new code finds
/// such a member by its offset:
///
///     a.columns_   =>   (*(__typeof__(long)*)((char*)(::Matrix*)__builtin_addressof(a) + 8))
namespace polyloom::c {

/// Whether `function` may name `field`, or has done so as a friend or in a derived class.
bool mayName(const Source& source, CXCursor field, CXCursor function);
/// Whether new code in `function` can find `field`, by its name or by its offset.
bool canReach(const Source& source, CXCursor field, CXCursor function);
/// The `detour` of a field that is not public.
std::string detourTo(CXCursor field);

} // namespace polyloom::c
