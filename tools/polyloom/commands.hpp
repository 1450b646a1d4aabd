#pragma once

#include "options.hpp"

/// What the driver can be asked to do. Each returns the exit status.
namespace polyloom::driver {

/// `polyloom FILE`: writes the result, or the one file of --update.
int translate(Invocation invocation);

/// `polyloom cc`: runs a compiler's command with each source replaced by its result.
int compile(const Invocation& invocation, const Words& words);

/// `polyloom check`: builds a program with and without polyloom, runs both, and compares them.
int check(const Invocation& invocation, const Words& compilerArguments, const Words& arguments);

/// `polyloom tune`: times a program under several tilings, and saves the fastest.
int tune(Invocation invocation, const Words& arguments);

} // namespace polyloom::driver
