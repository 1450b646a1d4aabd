#include "report/obstacles.hpp"

#include "emit/spelling.hpp"
#include <map>

namespace polyloom {
namespace {

/// From the hardest to remove to the easiest.
enum class Hindrance : std::uint8_t {
  Call,
  Recurrence,
  Overlap,
  UnknownSubscript,
  Reuse,
  Rounding,
};

/// An element as the user writes it, in the notation of the source language.
std::string elementText(const Region& region, const Statement& statement, const Expr& element) {
  const Array& array = region.arrays[statement.accesses[element.access].array];
  if (array.element.empty()) return describe(region, statement, element);
  return filledIn(array.element, count(element.operands),
                  [&](int k, bool) -> Phrase {
                    const Expr* subscript = &element.operands[k];
                    while (subscript->kind == Expr::Kind::Convert)
                      subscript = subscript->operands.data();
                    if (subscript->kind == Expr::Kind::Element)
                      return {elementText(region, statement, *subscript)};
                    const std::string text = describe(region, statement, *subscript);
                    return {text, contains(text, ' ') ? Precedence::Sum : Precedence::Primary};
                  },
                  {"[(,", ",)]"});
}

/// One end of a dependence.
struct End {
  const Region& region;
  const Statement& statement;
  int access;

  [[nodiscard]] const Array& array() const {
    return region.arrays[statement.accesses[access].array];
  }
  [[nodiscard]] std::string line() const { return "line " + std::to_string(statement.line); }

  [[nodiscard]] const Expr* reference() const {
    const Expr* found = nullptr;
    forEachExpr(statement.body, [&](const Expr& part) {
      if (part.kind == Expr::Kind::Element && part.access == access) found = &part;
    });
    return found;
  }

  [[nodiscard]] std::string text() const {
    return reference() != nullptr ? elementText(region, statement, *reference()) : array().name;
  }

  [[nodiscard]] bool hasUnknownSubscript() const {
    const Access& own = statement.accesses[access];
    return array().rank > 0 && !own.isCertain && !affineSubscripts(region, own);
  }

  [[nodiscard]] std::string calls() const {
    std::vector<std::string> names;
    forEachExpr(statement.body, [&](const Expr& part) {
      if (part.kind == Expr::Kind::Call) addOnce(names, part.text);
    });
    return join(names, " and ");
  }
};

/// A dependence that a loop carries.
struct Carried {
  const Dependence& dependence;
  End from;
  End to;
  bool isSum;

  [[nodiscard]] Hindrance hindrance() const {
    if (from.array().reach == Array::Reach::Everything ||
        to.array().reach == Array::Reach::Everything)
      return Hindrance::Call;
    if (isSum) return Hindrance::Rounding;
    if (&from.array() != &to.array()) return Hindrance::Overlap;
    if (from.hasUnknownSubscript() || to.hasUnknownSubscript()) return Hindrance::UnknownSubscript;
    return dependence.isFlow ? Hindrance::Recurrence : Hindrance::Reuse;
  }

  /// What the later iteration does, and what the earlier one did.
  [[nodiscard]] std::string example() const {
    const auto point = dependence.pairs.samplePoint();
    const auto when = [&](int first) {
      if (!point) return std::string();
      return " at " + from.statement.counters[dependence.level].name + " = " +
             (*point)[from.region.parameterCount() + first + dependence.level].str();
    };
    const bool isRead = !dependence.isFlow && dependence.isAnti;
    const bool isSure = from.statement.accesses[from.access].isCertain;
    return to.line() + (dependence.isFlow ? " reads " : " overwrites ") + to.text() +
           when(from.statement.depth()) + ", which " + from.line() +
           (isSure ? (isRead ? " read" : " wrote")
                   : (isRead ? " may have read" : " may have written")) +
           (from.text() == to.text() ? "" : " as " + from.text()) + when(0);
  }

  [[nodiscard]] std::string recurrenceRemedy() const {
    const std::string& name = to.array().name;
    if (to.array().rank > 0)
      return "only another algorithm, such as one that reads a copy of the old " + name;
    if (from.statement.accesses[from.access].write == Access::Write::May)
      return "if no iteration needs an earlier one's " + name +
             ", assign it at the top of the loop's body";
    return "compute " + name + " from the counter, or into an array in a loop of its own";
  }

  [[nodiscard]] Obstacle obstacle() const {
    const std::string& name = to.array().name;
    switch (hindrance()) {
    case Hindrance::Call: {
      const End& caller = to.array().reach == Array::Reach::Everything ? to : from;
      return {caller.line() + " calls " + caller.calls() + ", which may touch any memory",
              "define a function without effects in this file or declare it "
              "__attribute__((const)); call any other in a loop of its own"};
    }
    case Hindrance::Recurrence: return {example(), recurrenceRemedy()};
    case Hindrance::Overlap:
      return {from.text() + " in " + from.line() + " may overlap " + to.text() + " in " +
                  to.line() + ", and no test at run time can tell",
              "declare " + from.array().name + " and " + name + " restrict"};
    case Hindrance::UnknownSubscript: {
      const End& unknown = to.hasUnknownSubscript() ? to : from;
      return {"it is not known which element " + unknown.text() + " in " + unknown.line() + " is",
              "if no two iterations share one, make the loop parallel in a .tile file and give "
              "--assume-legal"};
    }
    case Hindrance::Reuse:
      if (dependence.isAnti && to.array().rank > 0)
        return {example(), "write the new values of " + name + " to a second array"};
      return {example(), "give each iteration its own " + name};
    case Hindrance::Rounding: break;
    }
    return {to.line() + " reduces into " + to.text() +
                " in floating point, where the order affects the rounding",
            "--reassociate"};
  }
};

} // namespace

Obstacles::Obstacles(const Region& region, const Dependences& dependences, bool reassociate)
    : region_(region), bindings_(bindingDependences(region, dependences, reassociate)),
      reassociated_(bindingDependences(region, dependences, true)) {}

std::vector<Obstacle> Obstacles::ofLoop(int statement, int level) const {
  std::map<int, Carried> hardest;
  for (int b = 0; b < count(bindings_); ++b) {
    const Dependence& dependence = *bindings_[b].dependence;
    const Statement& source = region_.statements[dependence.source];
    const Statement& target = region_.statements[dependence.target];
    if (bindings_[b].isReduction || bindings_[b].isFold || dependence.level != level ||
        commonDepth(source, target) <= level ||
        commonDepth(source, region_.statements[statement]) <= level)
      continue;
    const Carried carried{dependence,
                          {region_, source, dependence.sourceAccess},
                          {region_, target, dependence.targetAccess},
                          reassociated_[b].isReduction};
    // The array that is written stands for the dependence.
    const End& writer = dependence.isFlow ? carried.from : carried.to;
    const int array = carried.hindrance() == Hindrance::Call
                          ? -1
                          : writer.statement.accesses[writer.access].array;
    if (const auto known = hardest.find(array);
        known != hardest.end() && carried.hindrance() < known->second.hindrance())
      hardest.erase(known);
    hardest.emplace(array, carried);
  }
  std::multimap<Hindrance, Obstacle> sorted;
  for (const auto& entry : hardest)
    sorted.emplace(entry.second.hindrance(), entry.second.obstacle());
  return valuesIn(std::move(sorted));
}

} // namespace polyloom
