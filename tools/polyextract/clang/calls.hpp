#pragma once

#include "clang/source.hpp"

/// What the name of a called function resolves to.
namespace polyloom::c {

/// Sets the `text` of `call`, and its `intrinsic` or its `callee`. Its operands must be there.
void resolveCall(Source& source, CXCursor declaration, Tree& call);

/// The definition that a call of `callee` is sure to run, or null.
const Procedure* definitionOf(Source& source, const Procedure& callee);

/// Whether a shared library that defines `function` lets the dynamic linker replace it.
bool isExported(CXCursor function);

} // namespace polyloom::c
