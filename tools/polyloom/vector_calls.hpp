#pragma once

#include "jobs.hpp"

#include <map>

/// gfortran takes `exp` and its kin from the C library's vector forms, which round otherwise than
/// the scalar ones. New code can change how it vectorises the loops that were left alone, since
/// threads take the addresses of variables and large procedures are not inlined. So `polyloom cc`
/// compares the calls in a result's object with those in the source's.
namespace polyloom::driver {

inline constexpr const char* otherVectorCalls =
    "new code would change which loops use the vector library, and so their bits";

/// Whether the job may make such calls, and its flags do not allow other bits.
bool mustKeepVectorCalls(const Job& job);

/// Whether a file of any sort names a function of that library.
bool namesVectorCall(const fs::path& file);

/// How often an object, or a file of assembly, calls each of those functions.
std::map<std::string, int> vectorCallsIn(const fs::path& file);

} // namespace polyloom::driver
