#pragma once

#include "clang/cxx_trees.hpp"

/// The parts of C++'s standard library that are modelled. Each is known by its declaration.
///
/// A container has two computed members, for its elements and their number:
///
///     v[i]   =>   v.data()[i]
namespace polyloom::c {

/// A call whose operands have been lowered. The object of a member function comes first.
struct CxxCall {
  CXCursor callee;
  DataType type;
  std::vector<Tree> operands;
};

/// The elements of an array or a container, as an array or a pointer, and their number.
struct Elements {
  Tree first;
  std::optional<Tree> length;
};

/// Nothing unless the place `whole`, of this type, has adjacent elements.
std::optional<Elements> elementsOf(Source& source, CXType type, const Tree& whole);

/// Nothing unless the function is one of those that are modelled.
std::optional<Tree> lowerLibraryCall(Source& source, const CxxCall& call);

} // namespace polyloom::c
