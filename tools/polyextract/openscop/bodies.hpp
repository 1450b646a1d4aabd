#pragma once

#include "model/program.hpp"

#include <set>

namespace polyloom::openscop {

/// Gives the text for a name. A member is one that follows `.` or `->`.
using Renaming = std::function<std::string(const std::string& name, bool isMember)>;

/// C on one line, without its comments, and with each name outside a literal replaced.
std::string renamed(std::string_view code, const Renaming& rename);
std::set<std::string> namesIn(std::string_view code);

/// A statement in the language of `program`, on one line, over the names of its counters and the
/// parameters. A variable that the region declares has a subscript for each loop around it.
std::string bodyText(const Program& program, const Region& region, const Statement& statement);

} // namespace polyloom::openscop
