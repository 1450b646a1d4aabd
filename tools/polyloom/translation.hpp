#pragma once

#include "jobs.hpp"
#include "pipeline.hpp"

/// What `polyloom cc` makes of one source of a compiler's command.
namespace polyloom::driver {

/// The options of `polyloom FILE` that make it read the job's source as the compiler does.
Invocation readingOf(Invocation invocation, const CompilerCommand& command, const Job& job);
/// The value of --compiler among those.
std::string compilerOf(const CompilerCommand& command, const Job& job, bool keepsStorage = true);

/// Whether a line is `#pragma scop` or Fortran's `!$pragma scop`.
bool hasMarkers(const std::string& source);

struct Translation {
  /// The text that takes the source's place, if any does.
  std::optional<std::string> result;
  /// What the stages said, and the one that failed.
  std::string messages;
  std::optional<StageFailed> failure;
  /// The section `calls`: what the loops lack of other files.
  Words calls;
  /// A checksum of the model.
  std::string model;
  /// What the preprocessor makes of the source, if it had to be asked.
  std::optional<std::string> preprocessed;
};

struct TranslationRequest {
  /// Whether the messages are wanted, so that no file is passed over to save time.
  bool speaks = false;
  /// Whether the options already name the sources of all Fortran modules.
  bool knowsModules = false;
  /// If the model has this checksum, the later stages do not run and there is no result.
  std::string knownModel;
};

/// `invocation` has polyloom's own options. The result relies on no statement of another source,
/// unless they name it with --with.
Translation translationOf(const Invocation& invocation, const CompilerCommand& command,
                          const Jobs& jobs, const Job& job, const TranslationRequest& request);

} // namespace polyloom::driver
