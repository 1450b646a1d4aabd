#pragma once

#include "clang/source.hpp"

/// The loops of a template are read in one of its instances, and the new code is tied to that one.
namespace polyloom::c {

/// The functions whose loops can be searched, in the order of the file. The first instance that
/// the file uses stands for a function template, or for a member of a class template. A template
/// stays in the list only if there is none.
std::vector<Source::Definition> withInstances(const Source& source);

/// Whether `function` is made from a template.
bool isInstance(CXCursor function);
/// The conditions that hold, in the text of a template, only for its instance `function`. Nothing
/// if that text cannot name the arguments.
std::optional<std::vector<std::string>> conditionsOfInstance(const Unit& unit, CXCursor function);

} // namespace polyloom::c
