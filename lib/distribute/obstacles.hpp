#pragma once

#include "deps/dependences.hpp"

namespace polyloom {

/// Whether the statement uses a private copy of the array, and not its memory.
bool usesCopy(const Dependences& dependences, int array, int statement);

/// The arrays in whose own memory the new code reads or writes.
std::vector<int> storedArrays(const Region& region, const Dependences& dependences);

/// The elements of an array that the region may or, if `isCertain`, must touch. They are over the
/// parameters and the subscripts.
Set elementsUsed(const Region& region, int array, bool isCertain);

/// Whether a Constant means the same anywhere in its file.
bool isPlainLiteral(const Expr& constant);

/// Whether `expr` is constant but uses a macro, an enumerator or a PARAMETER. Such a name may mean
/// nothing at the end of the file, where the routines of the ranks stand.
bool isNamedConstant(const Expr& expr);

/// Why the statements of a region cannot run in other processes; empty if they can.
std::string obstacleToDistributing(const Region& region, const Dependences& dependences,
                                   Language language);

} // namespace polyloom
