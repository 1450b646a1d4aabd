#include "fortran/large_arrays.hpp"

#include "fortran/types.hpp"
#include "support/text.hpp"

namespace polyloom::fortran {
namespace {

/// gfortran's own limit for the stack.
constexpr int largestOnStack = 65536;

/// For a type whose size is not known here.
constexpr int usualElementBytes = 8;

bool isLargeLocal(const Entity& array) try {
  if (array.role != Entity::Role::Variable || array.rank() == 0 || array.isDummy ||
      array.outlasts || array.common || !array.obstacle.empty())
    return false;
  const int elementBytes = typeOf(array, 0).bytes;
  Int bytes = elementBytes > 0 ? elementBytes : usualElementBytes;
  for (const Term& bound : array.bounds) {
    const bool hasLower = bound.is(Term::Kind::Range);
    const std::optional<Int> lower = hasLower ? constantValue(bound[0], *array.scope) : 1;
    const std::optional<Int> upper = constantValue(hasLower ? bound[1] : bound, *array.scope);
    if (!lower || !upper) return false;
    bytes *= *upper - *lower + 1;
  }
  return bytes > largestOnStack;
} catch (const Refusal&) {
  return false;
}

/// Whether a declaration, here or in a contained procedure, may need `name` to have a fixed shape,
/// as `size(w)` and EQUIVALENCE do, or gives it initial values.
bool needsFixedShape(const Scope& unit, const std::string& name) {
  const auto needs = [&](const Line& line) {
    const auto has = [&](const std::string& text) {
      return line.text.find(text) != std::string::npos;
    };
    if (line.text.starts_with("data") || line.text.starts_with("namelist"))
      return line.mayMention(name);
    return &line < unit.executableLines.data() && (has("(" + name + ")") || has("(" + name + ","));
  };
  return std::ranges::any_of(unit.lines, needs) ||
         std::ranges::any_of(unit.contained,
                             [&](const Scope* inner) { return needsFixedShape(*inner, name); });
}

/// The bounds of `array` with their parentheses, if they stand on one line of the file itself.
std::optional<std::string> boundsText(const Entity& array, const std::string& source) {
  const auto [open, close] = array.boundsPlace;
  std::string text = source.substr(open, std::max(close + 1 - open, 0));
  if (!text.starts_with('(') || !text.ends_with(')') || count(text) <= 2 * array.rank() ||
      text.find_first_of("\r\n") != std::string::npos)
    return std::nullopt;
  return text;
}

/// Whether other builds may have other declarations, or the procedure may start elsewhere.
bool hasOtherForms(const Scope& unit, const std::string& source) {
  return std::ranges::any_of(unit.lines, [&](const Line& line) {
    if (line.kind != Line::Kind::Preprocessor) return line.text.starts_with("entry");
    return &line < unit.executableLines.data() &&
           trimmed(std::string_view(source).substr(line.begin + 1, line.end - line.begin))
               .starts_with("if");
  });
}

} // namespace

void keepOffStack(const Scope& unit, int start, Program& program) {
  const std::string& source = program.source;
  if (unit.isModule || unit.savesAll || !unit.obstacle.empty() || source[start - 1] != '\n' ||
      unit.lines[0].text.find("recursive") != std::string::npos || hasOtherForms(unit, source))
    return;
  const auto canMove = [&](const Entity& array) {
    return isLargeLocal(array) && !array.isEquivalenced && boundsText(array, source) &&
           !needsFixedShape(unit, array.name);
  };
  std::vector<Edit> allocations;
  for (const auto& [name, array] : unit.entities) {
    if (!isLargeLocal(array)) continue;
    if (unit.isMain) {
      program.edits.push_back({Edit::Kind::Insert, start, "save " + name});
      continue;
    }
    // One DIMENSION attribute may give several arrays their bounds.
    const auto objects = [&, place = array.boundsPlace](const auto& other) {
      return other.second.boundsPlace == place && !canMove(other.second);
    };
    if (std::ranges::any_of(unit.entities, objects)) continue;
    const std::string bounds = *boundsText(array, source);
    std::string colons = "(" + join(std::vector<std::string>(array.rank(), ":"), ",") + ")";
    colons.resize(bounds.size(), ' ');
    addOnce(program.edits, {Edit::Kind::Overwrite, array.boundsPlace.first, colons});
    program.edits.push_back({Edit::Kind::Insert, start, "allocatable " + name});
    allocations.push_back({Edit::Kind::Insert, start, "allocate (" + name + bounds + ")"});
  }
  append(program.edits, std::move(allocations));
}

} // namespace polyloom::fortran
