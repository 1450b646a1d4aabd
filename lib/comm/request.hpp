#pragma once

#include "comm/elements.hpp"
#include "support/cursor.hpp"

#include <string>

/// Requests for communication routines: see formats/comm-requests.md.
namespace polyloom {

/// The form of a request without its operator: `m(n) = max{v(n)}` has vector input and output.
struct CaseShape {
  bool isCall = false;
  bool isInPlace = false;
  bool hasVectorInput = false;
  bool hasVectorOutput = false;
  bool hasGroup = false;

  bool operator==(const CaseShape&) const = default;
};

/// Such as `in = myOp{in}`.
struct CommCase {
  CaseShape shape;
  std::string op;
};

/// What a line may say besides its case or record. What it leaves open is null or empty.
struct RoutineChoices {
  const ElementType* type = nullptr;
  std::string op;
  std::string name;
  std::string templateName;
  /// Whether the routine stands at the top of a user's file, and is private to it.
  bool isEmbedded = false;
};

CommCase readCommCase(Cursor& in);

/// Reads `TYPE:` if it comes next.
void readTypePrefix(Cursor& in, RoutineChoices& choices);
/// Reads to the end of the line: `as NAME`, and `with OPERATOR` after a record or `by TEMPLATE`
/// after a case.
void readChoices(Cursor& in, bool followsRecord, RoutineChoices& choices);

/// Why a routine or a user's function cannot have this name in C or Fortran; empty if it can.
std::string objectionToName(std::string_view name);
/// As `objectionToName`, but empty for a built-in operator too.
std::string objectionToOperator(std::string_view op);

} // namespace polyloom
