#pragma once

#include "clang/unit.hpp"

/// What C++ declarations are, and how generated code can name them.
namespace polyloom::c {

bool isFunction(CXCursor declaration);
bool isClass(CXCursor declaration);
/// Whether it is a template, or a member of one.
bool isTemplate(CXCursor declaration);
bool isReference(CXType type);
/// Whether it is copied member by member, and nothing happens at the end of its life.
bool isPlainData(CXType type);
/// Whether moving it only hands over its bytes and the elements of its containers.
bool isMovedWhole(CXType type);
/// Whether a function has a `this`.
bool hasObject(CXCursor function);
bool isConstexpr(CXCursor function);
/// Whether a function declares it.
bool isLocal(CXCursor declaration);

/// A name that nothing can hide, such as `::grid::nx`.
std::string qualifiedName(CXCursor declaration);
/// The spelling of a type, as the source could have it.
std::string typeName(std::string spelling);
std::string nameOfType(CXType type);
/// Whether the statements of `function` may name `declaration`. Friends and derived classes count
/// as strangers.
bool isAccessible(CXCursor declaration, CXCursor function);

/// The name of `declaration` if a header of the system declares it in the namespace `space`, and
/// otherwise nothing.
std::string libraryName(CXCursor declaration, const std::string& space = "std");
/// Whether `type` is a `std::complex` of one of the three types of reals.
bool isComplex(CXType type);
/// Whether `type` is the iterator of a `std::vector` or a `std::span`, which wraps a pointer.
bool isIterator(CXType type);

} // namespace polyloom::c
