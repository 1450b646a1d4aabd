#pragma once

#include "jobs.hpp"

#include <map>
#include <set>

/// What a link needs for objects that polyloom has had a hand in.
namespace polyloom::driver {

/// The symbol by which an object says that it holds parallel loops of ours, and which OpenMP
/// library they call. A link without it stays as it is, so that no probe finds that library.
std::string threadMark(bool isGnu);

/// The objects and archives that a link reads, and what is in them.
struct LinkInputs {
  Words files;
  std::set<fs::path> canonicalFiles;
  bool hasGnuThreads = false;
  bool hasLlvmThreads = false;
  /// Whether code from `commgen` is among them.
  bool hasRanks = false;
  /// Those that may have recipes, and whether a loop in one of them calls another file.
  Words withRecipes;
  bool hasCalls = false;
  /// The files that options such as `-lgrid` stand for.
  std::map<std::string, std::string> libraries;

  LinkInputs(const CompilerCommand& command, const Jobs& jobs);
  /// Does nothing unless `file` is an object or an archive.
  void add(const std::string& file);
};

/// The arguments to add for the OpenMP library. They wake no directive, as -fopenmp would.
Words threadLibraries(const CompilerCommand& command, const Jobs& jobs, const LinkInputs& inputs);

/// Whether the compiler has an OpenMP library to link.
bool canLinkThreads(const CompilerCommand& command);

/// A symbol, as `nm` lists it.
struct Symbol {
  /// A file, or `ARCHIVE[MEMBER]`.
  std::string object;
  std::string name;
  char type = 0;
};

std::vector<Symbol> symbolsOf(const Words& files);

/// The words of `argument`, with `replacements` for the inputs that it names.
Words withInputsReplaced(const Argument& argument, const LinkInputs& inputs,
                         const std::map<std::string, std::string>& replacements);

/// An object, other than those from `commgen`, that calls `MPI_Init`.
std::optional<std::string> objectThatStartsMpi(const LinkInputs& inputs);

} // namespace polyloom::driver
