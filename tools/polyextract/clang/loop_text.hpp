#pragma once

#include "extract/as_written.hpp"
#include "clang/source.hpp"

namespace polyloom::c {

/// Throws a Refusal unless the body of `loop` is text of its own that can be copied.
std::unique_ptr<LoopText> loopText(Source& source, const Procedure& function, const Tree& loop);

} // namespace polyloom::c
