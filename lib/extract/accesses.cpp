#include "extract/accesses.hpp"

#include "extract/accessors.hpp"
#include "extract/prune.hpp"
#include "support/text.hpp"

namespace polyloom::extract {
namespace {

constexpr int mostRelationPieces = 32;

/// The values that one subscript may have.
struct Range {
  Cases cases = always();
  bool isExact = false;
};

Range rangeOf(Symbols& symbols, const Polynomial& subscript, const Cases& domain, int coordinate,
              const Object::Dimension& dimension, bool isInTable) {
  const Polynomial position = Polynomial::of(coordinate);
  Range range{.isExact = symbols.isKnown(subscript)};
  const auto restrict = [&](const Polynomial& value) {
    const std::optional<Cases> cases = symbols.whereNonNegative(value);
    if (cases) range.cases = symbols.intersection(range.cases, *cases);
  };
  std::vector<int> unknowns = subscript.symbols();
  std::erase_if(unknowns, [&](int v) { return symbols[v].kind != Symbol::Kind::Unknown; });
  const bool isBounded = std::ranges::all_of(unknowns, [&](int v) { return !!symbols[v].least; });
  // The guard visits every row within a table's bounds, so those must not be estimates.
  const std::optional<std::vector<Alternative>> pieces = range.isExact || (isBounded && !isInTable)
                                                             ? symbols.piecesOf(subscript, domain)
                                                             : std::nullopt;
  range.isExact = range.isExact && pieces;
  if (pieces) {
    range.cases.clear();
    for (const auto& [when, value] : *pieces)
      range.cases.emplace_back(when).push_back({Affine::variable(coordinate) - value, true});
    for (const int v : unknowns) {
      restrict(Polynomial::of(v) - *symbols[v].least);
      restrict(*symbols[v].greatest - Polynomial::of(v));
    }
  }
  if (!range.isExact && dimension.extent) {
    restrict(position);
    restrict(*dimension.extent - position - 1);
  }
  return range;
}

/// The first `rank` subscripts of `reference`, all over its domain if `isConfined`.
Range relationOf(Symbols& symbols, const Objects& objects, const Reference& reference,
                 const std::vector<int>& coordinates, int rank, bool isConfined) {
  const auto& [number, subscripts] = objects.subscripts.at(&reference);
  const Object& object = objects.all[number];
  Range relation{isConfined ? reference.domain : always(), true};
  for (int d = 0; d < rank; ++d) {
    const Range range = rangeOf(symbols, subscripts[d], reference.domain, coordinates[d],
                                object.dimensions[d], d < object.tableDims());
    if (count(range.cases) == 1 && count(relation.cases) == 1)
      append(relation.cases[0], range.cases[0]);
    else
      relation.cases = symbols.intersection(relation.cases, range.cases);
    relation.isExact = relation.isExact && range.isExact;
    if (count(relation.cases) > mostRelationPieces * count(reference.domain))
      throw Refusal{reference.offset, "these subscripts have too many cases", Reason::TooLarge};
  }
  return relation;
}

class Binder {
public:
  Binder(Symbols& symbols, const Objects& objects, const Draft& draft,
         const std::vector<int>& coordinates)
      : symbols_(symbols), objects_(objects), draft_(draft), coordinates_(coordinates) {}

  BoundDraft run() {
    const std::vector<const Reference*> references = referencesOf(draft_);
    for (const Reference* reference : references) {
      auto group = std::ranges::find_if(groups_, [&](const auto& x) {
        return x[0]->place == reference->place &&
               objects_.subscripts.at(x[0]) == objects_.subscripts.at(reference);
      });
      if (group == groups_.end()) group = groups_.emplace(group);
      group->push_back(reference);
      accessOf_[reference] = static_cast<int>(group - groups_.begin());
    }
    BoundDraft bound{&draft_, rewritten(draft_.body)};
    for (const std::vector<const Reference*>& group : groups_) addAccess(bound, group);
    return bound;
  }

private:
  void addAccess(BoundDraft& bound, const std::vector<const Reference*>& group) {
    const auto& [number, subscripts] = objects_.subscripts.at(group[0]);
    Access access{.array = number, .isCertain = false, .relation = Set()};
    // If one place splits into rows in two ways, a write in one does not cover a read in the other.
    access.reads = std::ranges::count_if(
                       groups_, [&](const auto& x) { return x[0]->place == group[0]->place; }) > 1;
    const Reference* whole = nullptr;
    for (const Reference* reference : group) {
      access.reads = access.reads || reference->reads;
      access.isReadInCall = access.isReadInCall || reference->isInCall;
      access.write = std::max(access.write, reference->write);
      if (reference->domain != draft_.domain) continue;
      whole = reference;
      access.isCertain = access.isCertain || reference->isSure;
    }
    Range relation{{}, true};
    for (const Reference* reference : whole != nullptr ? std::vector{whole} : group) {
      const Range own = relationOf(symbols_, objects_, *reference, coordinates_, count(subscripts),
                                   whole == nullptr);
      for (const Conjunction& part : own.cases) addOnce(relation.cases, part);
      relation.isExact = relation.isExact && own.isExact;
    }
    if (access.write == Access::Write::Must) {
      access.isCertain = true;
      if (!relation.isExact) access.write = Access::Write::May;
    }
    access.isCertain = access.isCertain && relation.isExact;
    bound.accesses.push_back(std::move(access));
    bound.relations.push_back(std::move(relation.cases));
  }

  Expr rewritten(Expr expr) {
    for (Expr& operand : expr.operands) operand = rewritten(std::move(operand));
    if (expr.kind != Expr::Kind::Element) return expr;
    const Reference& reference = draft_.references[expr.access];
    Unknowns unknowns;
    for (int k = 0; k < count(expr.operands); ++k)
      unknowns[reference.unknowns[k]] = std::move(expr.operands[k]);
    expr.operands.clear();
    for (const Polynomial& subscript : objects_.subscripts.at(&reference).second) {
      const bool isKnown = symbols_.isKnown(subscript);
      const auto pieces = isKnown ? symbols_.piecesOf(subscript, reference.domain) : std::nullopt;
      const bool isAffine = pieces && count(*pieces) == 1 && pieces->front().when.empty() &&
                            pieces->front().value.isAffine();
      Expr& operand = expr.operands.emplace_back(
          isAffine ? indexExpr(pieces->front().value.affine, symbols_.wide)
                   : symbols_.expr(subscript, unknowns));
      // An Index would claim to be what the relation says.
      if (!isKnown && operand.kind == Expr::Kind::Index)
        operand = {.kind = Expr::Kind::Convert, .type = symbols_.wide, .operands = {operand}};
    }
    expr.access = accessOf_.at(&reference);
    return expr;
  }

  Symbols& symbols_;
  const Objects& objects_;
  const Draft& draft_;
  const std::vector<int>& coordinates_;
  std::vector<std::vector<const Reference*>> groups_;
  std::map<const Reference*, int> accessOf_;
};

} // namespace

BoundDraft bindAccesses(Symbols& symbols, const Objects& objects, const Draft& draft,
                        const std::vector<int>& coordinates) {
  return Binder(symbols, objects, draft, coordinates).run();
}

void markConditionalRows(Symbols& symbols, Objects& objects, const std::vector<int>& coordinates) {
  constexpr std::int64_t work = 2'000'000;
  for (Object& object : objects.all) {
    const int rank = object.tableDims();
    if (rank == 0 || std::ranges::all_of(object.references, &Reference::isSure) ||
        !sizedTablesIn(object.place).empty())
      continue;
    Cases all;
    Cases sure;
    bool isExact = true;
    for (const Reference* reference : object.references) {
      const Range rows = relationOf(symbols, objects, *reference, coordinates, rank, true);
      isExact = isExact && rows.isExact;
      append(reference->isSure ? sure : all, rows.cases);
    }
    // Rows that are not known are not tested at all.
    if (!isExact) continue;
    std::vector<int> dimensions(coordinates.begin(), coordinates.begin() + rank);
    for (const Cases& cases : {all, sure})
      for (const int v : symbolsIn(cases))
        if (symbols[v].kind == Symbol::Kind::Parameter && !symbols[v].isPinned)
          addOnce(dimensions, v);
    Budget budget(work);
    object.hasConditionalRows =
        !symbols.toSet(all, dimensions).isSubsetOf(symbols.toSet(sure, dimensions), budget);
  }
}

} // namespace polyloom::extract
