#include "model/program.hpp"

#include "ir/notation.hpp"
#include "solve/elimination.hpp"

namespace polyloom {

int commonDepth(const Placed& a, const Placed& b) {
  int depth = 0;
  while (depth < std::min(a.depth(), b.depth()) && a.position[depth] == b.position[depth]) ++depth;
  return depth;
}

std::vector<std::string> variableNames(const Region& region, const Placed& statement) {
  return concatenated(listOf(region.parameters, &Parameter::name),
                      listOf(statement.counters, &Counter::name));
}

Set affineRelation(int dims, const std::vector<Affine>& subscripts) {
  Polyhedron relation(dims + count(subscripts));
  for (int d = 0; d < count(subscripts); ++d)
    relation.addEquality(Affine::variable(dims + d) - subscripts[d]);
  return relation;
}

std::optional<std::vector<Affine>> affineSubscripts(const Region& region, const Access& access) {
  const int rank = region.arrays[access.array].rank;
  if (rank == 0) return std::vector<Affine>();
  if (count(access.relation.pieces()) != 1) return std::nullopt;
  const Polyhedron& relation = access.relation.pieces()[0];
  const int first = relation.dims() - rank;
  std::vector<Affine> rows = relation.system().equalities;
  std::vector<Affine> subscripts(rank);
  for (int v = first; v < first + rank; ++v) {
    const auto pivot = std::ranges::find_if(
        rows, [&](const Affine& row) { return row[v].isUnit() && row.size() <= relation.dims(); });
    if (pivot == rows.end()) return std::nullopt;
    const Affine equality = std::exchange(*pivot, Affine());
    subscripts[v - first] = Affine::variable(v);
    for (Affine& row : rows) cancel(row, v, equality);
    for (Affine& subscript : subscripts) cancel(subscript, v, equality);
  }
  return subscripts;
}

std::string describe(const Region& region, const Statement& statement, const Expr& expr) {
  const std::vector<std::string> names = variableNames(region, statement);
  const Speller speller = [&](const Expr& part) -> std::optional<Phrase> {
    if (part.kind == Expr::Kind::Index) {
      const std::string text = part.index.str(names);
      const bool isSum = text.find_first_of(" -") != std::string::npos;
      return Phrase{text, isSum ? Precedence::Sum : Precedence::Primary};
    }
    if (part.kind != Expr::Kind::Element) return std::nullopt;
    std::string text = region.arrays[statement.accesses[part.access].array].name;
    for (const Expr& subscript : part.operands) text += "[" + phrase(subscript, speller).text + "]";
    return Phrase{text};
  };
  if (expr.kind < Expr::Kind::Block) return phrase(expr, speller).text;
  std::vector<std::string> lines = statementLines(expr, speller);
  for (std::string& line : lines) line.erase(0, line.find_first_not_of(' '));
  return join(lines, " ");
}

const Expr* leaveIn(const Statement& statement) {
  const Expr* found = nullptr;
  forEachExpr(statement.body, [&found](const Expr& part) {
    if (part.kind == Expr::Kind::Leave) found = &part;
  });
  return found;
}

const Statement* stopOf(const Region& region) {
  const auto stop = std::ranges::find_if(region.statements, mayLeave);
  return stop != region.statements.end() ? &*stop : nullptr;
}

bool callsUsersFunction(const Expr& expr) {
  return anyExpr(expr, [](const Expr& part) {
    return part.kind == Expr::Kind::Call && part.intrinsic == Intrinsic::None;
  });
}

bool mayAbandon(const Region& region) {
  return std::ranges::any_of(region.statements, [](const Statement& statement) {
    return anyExpr(statement.body, [](const Expr& x) { return x.kind == Expr::Kind::Abandon; });
  });
}

bool isWithinReachOfCall(const Region& region, const Statement& statement, const Access& access) {
  return access.reads && region.arrays[access.array].reach == Array::Reach::Exclusive &&
         callsUsersFunction(statement.body);
}

bool isReadInCall(const Region& region, int array) {
  return std::ranges::any_of(region.statements, [array](const Statement& statement) {
    return std::ranges::any_of(statement.accesses, [array](const Access& access) {
      return access.array == array && access.isReadInCall;
    });
  });
}

std::string valuesText(const std::vector<std::string>& names, const std::vector<Int>& point,
                       int first) {
  return join(
      listOf(names, [&](const std::string& name) { return name + " = " + point[first++].str(); }),
      ", ");
}

std::vector<Affine> originalRows(const Region& region, const Placed& placed) {
  std::vector<Affine> rows = {Affine(placed.position[0])};
  for (int d = 0; d < placed.depth(); ++d)
    append(rows, {Affine::variable(region.parameterCount() + d, placed.counters[d].direction),
                  Affine(placed.position[d + 1])});
  return rows;
}

} // namespace polyloom
