#pragma once

#include "common/process.hpp"
#include "common/tool.hpp"

/// The driver's one table of options, which gives --help, the parsing, and who gets what.
namespace polyloom::driver {

/// The filters, as bits.
enum Stage : std::uint8_t {
  Extract = 1,
  Schedule = 2,
  Trafo = 4,
  Tile = 8,
  Commgen = 16,
  Scan = 32
};

/// The ways to call the driver, as bits. `Plain` has no subcommand.
enum Mode : std::uint8_t { Plain = 1, Cc = 2, Check = 4, Tune = 8 };

std::string helpText(Mode mode);

/// Throws a UsageError for words that do not fit the options of `mode`.
Invocation parseOptions(Mode mode, const Words& words);

/// 2 if `word` is an option whose value is the next word, and otherwise 1.
int lengthOfOption(const std::string& word);

Words spelling(const Invocation::Given& option);

/// Those of the given options that `stage` takes, as its arguments.
Words argumentsFor(Stage stage, const Invocation& invocation);

/// The first given option that has no effect unless one of `stages` runs.
std::optional<std::string> optionOnlyFor(unsigned stages, const Invocation& invocation);

} // namespace polyloom::driver
