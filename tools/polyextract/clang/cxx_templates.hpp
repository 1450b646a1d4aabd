#pragma once

#include "clang/source.hpp"

/// The loops of a template are read in its instances, and the new code of each is tied to it.
namespace polyloom::c {

/// Whether the text of `function` can spell `type`: all its parts are declared before.
bool isNameable(const Unit& unit, CXType type, CXCursor function);
/// Whether `function` is made from a template.
bool isInstance(CXCursor function);
/// The definitions that the compiler makes from the file's templates, for calls or on request.
std::vector<CXCursor> instancesIn(const Unit& unit);
/// The conditions that hold, in the text of a template, only for its instance `function`. Nothing
/// if that text cannot name the arguments.
std::optional<std::vector<std::string>> conditionsOfInstance(const Unit& unit, CXCursor function);

} // namespace polyloom::c
