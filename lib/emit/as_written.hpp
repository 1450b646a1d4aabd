#pragma once

#include "emit/page.hpp"
#include "emit/runtime.hpp"
#include "lower/code.hpp"

/// What both printers need for a region whose body stays as it is written.
namespace polyloom {

/// Whether the guard must test that the threads' stacks have the bytes that `kernel` needs.
bool testsStack(const Kernel& kernel);

/// The copy of the body, with its edits made, as whole lines.
std::string writtenBody(const Program& program, const AsWritten& written, const Page& page,
                        Runtime& runtime);

/// The clauses of the loop's directive that give the threads their copies.
std::string copyClauses(const Region& region);

/// For the team in Fortran, where the counter of an inner loop would be private and so could not
/// get a last value.
std::string sharedClause(const Region& region);

} // namespace polyloom
