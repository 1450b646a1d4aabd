#include "mpi/calls.hpp"

#include "lower/ranges.hpp"

// Each argument of a call is a Block whose text says what it holds: a `name` or an `integer` as one
// Constant, or the lists of a `lower` or `upper` Limit.
namespace polyloom {

CallBuilder& CallBuilder::word(const std::string& role, const std::string& text) {
  action_.body.operands.push_back(
      {.text = role, .operands = {{.kind = Expr::Kind::Constant, .text = text}}});
  return *this;
}

CallBuilder& CallBuilder::limit(const std::string& role, const Limit& limit) {
  if (limit.empty() || contains(limit, std::vector<Quasi>()))
    throw Unscannable("a set of places or elements has no bound");
  Expr argument{.text = role};
  for (const std::vector<Quasi>& list : limit) {
    Expr& own = argument.operands.emplace_back();
    for (const Quasi& bound : list) own.operands.push_back(action_.index(bound));
  }
  action_.body.operands.push_back(std::move(argument));
  return *this;
}

std::string argumentsOf(const Action& call, const Variables& variables, const std::string& open,
                        const std::string& close) {
  std::vector<std::string> names;
  std::vector<std::string> integers;
  for (const Expr& argument : call.body.operands) {
    const std::string& role = argument.text;
    if (role == "name" || role == "integer") {
      (role == "name" ? names : integers).push_back(argument.operands[0].text);
      continue;
    }
    Limit limit;
    for (const Expr& list : argument.operands) {
      std::vector<Quasi>& own = limit.emplace_back();
      for (const Expr& bound : list.operands) own.push_back(call.indices[bound.access]);
    }
    integers.push_back(role == "lower" ? variables.lower(limit) : variables.upper(limit));
  }
  if (!integers.empty()) names.push_back(open + join(integers, ", ") + close);
  return join(names, ", ");
}

Outline runsOf(const Polyhedron& elements, int known, CallBuilder call) {
  const int rank = elements.dims() - known;
  const int dims = elements.dims() + elements.locals();
  std::vector<int> where = consecutive(0, known);
  append(where, consecutive(known + elements.locals(), rank));
  append(where, consecutive(known, elements.locals()));
  const Polyhedron points(dims, elements.system().renumbered(where));
  std::vector<std::string> loops(elements.locals(), "e");
  if (rank == 0) return Outline::nest(loops, Outline::leaf(points, call.action()));

  const int last = dims - 1;
  for (int v = dims - rank; v < last; ++v) call.value(Affine::variable(v));
  loops.resize(last - known, "row");
  Limit lower(1);
  Limit upper(1);
  for (const Affine& row : boundsOn(points, last))
    (row[last].sign() > 0 ? lower : upper)[0].push_back(boundFrom(row, last));
  call.range(lower, upper);
  // The shadow bounds the loops. It may hold rows whose run is empty, which the support ignores.
  System others = points.system();
  for (std::vector<Affine>* rows : {&others.equalities, &others.inequalities})
    std::erase_if(*rows, [last](const Affine& row) { return row.uses(last); });
  Polyhedron rows = Polyhedron(last, points.system()).shadow();
  rows.intersect(Polyhedron(last, others));
  rows.simplify();
  return Outline::nest(loops, Outline::leaf(std::move(rows), call.action()));
}

} // namespace polyloom
