#pragma once

#include "lower/code.hpp"

namespace polyloom {

/// What remains to be tested of `domain` within `context`, which it meets: one of these must hold.
std::vector<Conjunction> remainingTests(const Polyhedron& domain, const Polyhedron& context);

/// `body`, to run only if `condition` holds.
Code guarded(Conjunction condition, Code body);

/// Takes the tests that use none of `variables` off the front of `body`, and returns them.
Conjunction liftTests(Code& body, const std::vector<int>& variables);

/// `block` without empty or needlessly nested blocks, and with a test that all its children share,
/// or several in a row, made once.
Code tidied(Code block);

} // namespace polyloom
