#pragma once

#include "translation.hpp"

/// An object says how it was made, so that a link can make it again with the help of other sources.
///
/// The recipe is text after the end of the ELF data. Linkers ignore it and `ar` keeps it. Tools
/// that rewrite an object, such as `objcopy`, `strip` and `ld -r`, drop it, and rightly so: the
/// object is then no longer what the recipe gives.
namespace polyloom::driver {

/// The text with which a recipe starts, and which one has only if its `calls` are not empty.
inline constexpr std::string_view recipeMark = "\n%% polyloom-recipe 1\n";
inline constexpr std::string_view callsMark = "\npolyloom-calls \"";

struct Recipe {
  /// Where the compiler ran.
  fs::path folder;
  /// polyloom's own.
  Words options;
  /// The compiler's command for this source alone, with -c and without -o.
  Words command;
  /// A checksum of all the text that the compiler read, and of its target.
  std::string fingerprint;
  /// As in the Translation that gave the object.
  std::string model;
  Words calls;
  bool isFortran = false;

  [[nodiscard]] fs::path source() const { return folder / command.back(); }
};

/// Whether another compilation of the job gives an object that can take the place of the first. It
/// cannot if files beside the object belong to it.
bool canBeRemade(const Job& job);

/// Adds a recipe to `object`, which the job has just made, if that is an ELF file.
void addRecipe(const std::string& object, const Invocation& invocation,
               const CompilerCommand& command, const Job& job, const Translation& translation);

std::optional<Recipe> recipeOf(const fs::path& object);

/// The fingerprint that the job would get now; empty if its source cannot be preprocessed.
std::string fingerprintOf(const CompilerCommand& command, const Job& job,
                          std::optional<std::string> preprocessed = std::nullopt);

} // namespace polyloom::driver
