#include "distribute/obstacles.hpp"

#include "deps/aliasing.hpp"
#include "deps/analysis.hpp"
#include "distribute/distribution.hpp"
#include "support/text.hpp"

#include <array>

namespace polyloom {
namespace {

constexpr std::int64_t coverageBudget = 2'000'000;

/// A compiler treats a constant exponent in its own way, and needs a kind to be constant.
bool needsConstantOperand(const Expr& expr) {
  const bool cares =
      expr.op == Op::Power || contains(std::array{Intrinsic::Power, Intrinsic::ToReal,
                                                  Intrinsic::ToInteger, Intrinsic::OtherConversion},
                                       expr.intrinsic);
  return cares && expr.operands.size() > 1 && isNamedConstant(expr.operands.back()) &&
         !isNamedConstant(expr);
}

std::string obstacleInBody(const Region& region, const Statement& statement, Language language) {
  if (region.written) return "the body of its loop stays as it is written";
  const bool readsGlobals = std::ranges::any_of(statement.accesses, [&](const Access& access) {
    return access.isReadInCall || region.isOfUnknownCall(access);
  });
  std::string obstacle;
  forEachExpr(statement.body, [&](const Expr& expr) {
    const bool callsOwn = expr.kind == Expr::Kind::Call && expr.intrinsic == Intrinsic::None;
    if (callsOwn && language == Language::Fortran)
      obstacle = " calls " + shown(expr.text) + ", which is known only in its scope";
    else if (callsOwn && readsGlobals)
      obstacle = " calls " + shown(expr.text) + ", which may use memory of the first rank";
    else if (expr.kind == Expr::Kind::Constant && expr.type.kind == Type::Kind::Void)
      obstacle = " passes an address";
    else if (needsConstantOperand(expr))
      obstacle = " has a named constant as an exponent or a kind";
  });
  return obstacle.empty() ? "" : statement.name() + obstacle;
}

/// Elements are sent whether or not a condition lets the program touch them, so they must exist.
bool touchesOnlyWhatExists(const Region& region, int array) {
  if (std::ranges::all_of(region.statements, [array](const Statement& statement) {
        return std::ranges::all_of(statement.accesses, [array](const Access& access) {
          return access.array != array || access.isCertain;
        });
      }))
    return true;
  try {
    Budget budget(coverageBudget);
    return elementsUsed(region, array, false).isSubsetOf(elementsUsed(region, array, true), budget);
  } catch (const OutOfBudget&) {
    return false;
  }
}

std::string obstacleInArray(const Region& region, int a) {
  const Array& array = region.arrays[a];
  if (array.element.empty()) return array.name + " is declared in the region";
  if (array.tableDims > 0) return "the rows of " + array.name + " lie behind pointers";
  if (array.rank > mostSharedDimensions)
    return array.name + " has more than " + counted(mostSharedDimensions, "dimension");
  for (const Statement& statement : region.statements)
    for (const Access& access : statement.accesses)
      if (access.array == a && (!hasBoundedSubscripts(region, statement, access) ||
                                (access.writes() && !touchesOneElement(region, statement, access))))
        return "the data decide which elements of " + array.name + " " + statement.name() + " uses";
  const bool isVariable = array.rank == 0 && std::ranges::all_of(array.element, isNameCharacter);
  if (!isVariable && !touchesOnlyWhatExists(region, a))
    return "some elements of " + array.name + " are used only under a condition, and may not exist";
  return "";
}

} // namespace

bool usesCopy(const Dependences& dependences, int array, int statement) {
  return std::ranges::any_of(dependences.temporaries, [&](const Temporary& temporary) {
    return temporary.array == array && contains(temporary.statements, statement);
  });
}

std::vector<int> storedArrays(const Region& region, const Dependences& dependences) {
  std::vector<int> arrays;
  for (int s = 0; s < count(region.statements); ++s)
    for (const Access& access : region.statements[s].accesses)
      if (!usesCopy(dependences, access.array, s) && !region.statements[s].domain.isIntegerEmpty())
        addOnce(arrays, access.array);
  for (const Temporary& temporary : dependences.temporaries)
    if (!temporary.lastValues.pieces().empty()) addOnce(arrays, temporary.array);
  std::ranges::sort(arrays);
  return arrays;
}

Set elementsUsed(const Region& region, int array, bool isCertain) {
  const int parameters = region.parameterCount();
  Set elements(parameters + region.arrays[array].rank);
  for (const Statement& statement : region.statements) {
    for (const Access& access : statement.accesses) {
      if (access.array != array || (isCertain && !access.isCertain)) continue;
      const Set touched = touchedBy(instancesOf(region, statement), access);
      for (const Polyhedron& piece : touched.pieces())
        elements.add(piece.dropped(parameters, statement.depth()));
    }
  }
  return elements;
}

bool isPlainLiteral(const Expr& constant) {
  const std::string& text = constant.text;
  const std::size_t kind = text.find('_');
  return (isDigit(text[0]) || text[0] == '.') &&
         (kind == std::string::npos || isDigit(text[kind + 1])) &&
         std::ranges::all_of(text, [](char c) {
           return isNameCharacter(c) || contains(std::string_view(".+-"), c);
         });
}

bool isNamedConstant(const Expr& expr) {
  const auto varies = [](const Expr& part) {
    return part.kind == Expr::Kind::Index || part.kind == Expr::Kind::Element ||
           part.kind >= Expr::Kind::Assign;
  };
  return !anyExpr(expr, varies) && anyExpr(expr, [](const Expr& part) {
    return part.kind == Expr::Kind::Constant && !isPlainLiteral(part);
  });
}

std::string obstacleToDistributing(const Region& region, const Dependences& dependences,
                                   Language language) {
  if (region.isSerial) return "it has to stay on the thread that calls it";
  if (!region.threads.empty()) return "its directives name a number of threads";
  for (const Statement& statement : region.statements) {
    if (mayLeave(statement)) return "it may stop early";
    if (statement.guard) return statement.name() + " has an opaque condition";
    if (std::string why = obstacleInBody(region, statement, language); !why.empty()) return why;
  }
  const std::vector<int> arrays = storedArrays(region, dependences);
  if (count(arrays) > mostSharedArrays)
    return "it has more than " + counted(mostSharedArrays, "array");
  const Aliasing aliasing(region);
  for (const int a : arrays) {
    if (std::string why = obstacleInArray(region, a); !why.empty()) return why;
    if (aliasing.isMixed(a)) return region.arrays[a].name + " may overlap another array";
  }
  return "";
}

} // namespace polyloom
