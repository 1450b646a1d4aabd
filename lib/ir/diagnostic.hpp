#pragma once

#include <cstdint>
#include <string>

namespace polyloom {

/// The kinds of obstacle to a model. Each has a remedy.
enum class Reason : std::uint8_t {
  Other,
  /// Nothing is lost, so nothing is reported: the code is as well off in smaller regions.
  Quiet,
  /// The code is not valid in its language.
  Invalid,
  Parallel,
  DependsOnOpenMp,
  Markers,
  Call,
  CallOfC,
  CallOfCxx,
  /// What the calls of a loop do is known, and ties its iterations together.
  Summary,
  UnknownName,
  TooLarge,
  Jump,
  Switch,
  Step,
  Bounds,
  Counter,
  WrapAround,
  SpecialMemory,
  ChangedValue,
  ConditionalPointer,
  UnknownSize,
  Allocation,
  Overlap,
  PointerCast,
  Pointer,
  SharedBytes,
  StaticDeclaration,
  Macro,
  SharedLine,
  SharedEnd,
  PureProcedure,
  Construct,
  CompilerOptions,
  Fusing,
  VectorMath,
  Libclang,
};

/// Thrown when code cannot be part of a region.
struct Refusal {
  /// The byte of the source at which the obstacle stands.
  int offset = 0;
  std::string cause;
  Reason reason = Reason::Other;
};

/// What the user can change so that the code is modelled.
std::string remedyFor(Reason reason);

} // namespace polyloom
