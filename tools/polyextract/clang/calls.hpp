#pragma once

#include "clang/source.hpp"

/// What the name of a called function resolves to.
namespace polyloom::c {

/// Whether `call`, of the function `name` of C's library, is sure to run the library's.
bool isLibraryCall(const Source& source, CXCursor declaration, const std::string& name,
                   const Tree& call);
/// The `callee` for the calls that see `declaration`.
const Procedure& calleeOf(Source& source, CXCursor declaration);

/// Sets the `text` of `call`, and its `intrinsic` or its `callee`. Its operands must be there.
void resolveCall(Source& source, CXCursor declaration, Tree& call);

/// The definition that a call of `callee` is sure to run, or null.
const Procedure* definitionOf(Source& source, const Procedure& callee);

/// Whether a shared library that defines `function` lets the dynamic linker replace it.
bool isExported(CXCursor function);

/// Whether the library's function of this name ends the program.
bool namesExit(const std::string& name);

} // namespace polyloom::c
