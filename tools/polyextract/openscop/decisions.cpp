#include "deps/steps.hpp"
#include "distribute/distribution.hpp"
#include "openscop/conversion.hpp"
#include "solve/elimination.hpp"

namespace polyloom::openscop {
namespace {

/// Some instances of a statement, and their dimensions in the new order.
struct Route {
  Piece piece;
  std::vector<Quasi> rows;
  /// The dimension that runs on threads, or -1, and a number for that loop.
  int parallelLevel = -1;
  int parallelLoop = -1;
};

/// A pipeline's dependences run forward along its stages and its steps, so the stages of one wave
/// `stage + step` are independent.
void turnIntoWaves(Route& route, int level) {
  const Quasi stage = route.rows[level];
  route.rows[level] = stage + route.rows[level + 1];
  route.rows[level + 1] = stage;
}

class RouteFinder {
public:
  explicit RouteFinder(const Step& root) { walk(root, {}); }

  std::vector<Route> routes;

private:
  /// `outer` has the dimensions around `step`, with nothing in the places of its loops.
  void walk(const Step& step, Route outer) {
    if (step.kind == Step::Kind::Leaf) {
      outer.piece = step.piece;
      for (const auto& [level, loop] : loops_)
        outer.rows[level] = loop->values.at(step.piece.statement);
      for (const auto& [level, loop] : loops_)
        if (loop->mode == Node::Mode::Pipelined) turnIntoWaves(outer, level);
      return routes.push_back(std::move(outer));
    }
    const int level = count(outer.rows);
    const bool isLoop = step.kind == Step::Kind::Node && step.node.kind == Node::Kind::Loop;
    const bool isChoice = count(step.children) > 1 && step.children[0].kind != Step::Kind::Leaf;
    if (isLoop) loops_[level] = &step.node;
    const bool isPipeline = step.node.mode == Node::Mode::Pipelined;
    if (isLoop && outer.parallelLevel < 0 &&
        (isPipeline || (step.node.mode == Node::Mode::Parallel && !step.carries))) {
      outer.parallelLevel = isPipeline ? level + 1 : level;
      outer.parallelLoop = count(routes);
    }
    if (isLoop || isChoice) outer.rows.emplace_back();
    for (int k = 0; k < count(step.children); ++k) {
      if (isChoice) outer.rows.back() = Affine(k);
      walk(step.children[k], outer);
    }
    if (isLoop) loops_.erase(level);
  }

  std::map<int, const Node*> loops_;
};

void makeSerial(Node& node) {
  node.mode = Node::Mode::Serial;
  for (Node& child : node.children) makeSerial(child);
}

/// A scattering cannot give a temporary its copies. Loops that need them to run in parallel become
/// serial, and an order that needs them is refused.
Proof proofInPlace(const Region& region, Dependences dependences, Plan plan, bool assumeLegal) {
  std::vector<Stage> stages;
  fixSizes(plan.tree, stages, region, {plan.tileSize});
  Proof proof = provenSteps(region, dependences, plan, assumeLegal);
  if (dependences.temporaries.empty()) return proof;
  dependences.temporaries.clear();
  try {
    return provenSteps(region, dependences, plan, assumeLegal);
  } catch (const Error&) {
    makeSerial(plan.tree);
  }
  try {
    return provenSteps(region, dependences, plan, assumeLegal);
  } catch (const Error&) {
    throw Error(region.location, "this order needs copies of a temporary, which OpenScop cannot "
                                 "express; start from polyextract --no-temporaries");
  }
}

/// The relation from `iterators` to `rows`, both of which are over the variables of `domain`.
Polyhedron relationOf(const Polyhedron& domain, int parameters,
                      const std::vector<Affine>& iterators, const std::vector<Quasi>& rows) {
  const int first = parameters + count(iterators);
  const int dims = first + count(rows);
  bool isDirect = first == domain.dims();
  for (int k = 0; k < count(iterators); ++k)
    isDirect = isDirect && iterators[k] == Affine::variable(parameters + k);
  std::vector<int> places = consecutive(0, parameters);
  append(places, consecutive(isDirect ? parameters : dims, domain.dims() - parameters));

  const int width = isDirect ? dims : dims + domain.dims() - parameters;
  Polyhedron graph = domain.moved(width, places);
  for (int k = 0; k < count(rows); ++k)
    graph.addEquality(rows[k].renumbered(places) - Affine::variable(first + k));
  for (int k = 0; k < count(iterators) && !isDirect; ++k)
    graph.addEquality(iterators[k].renumbered(places) - Affine::variable(parameters + k));
  if (isDirect && graph.locals() == 0) return graph;
  // Eliminating more would hide from a reader which locals are floors.
  System system = graph.system();
  eliminateEqualities(system, dims);
  std::vector<int> used = consecutive(0, dims);
  for (int v = dims, next = dims; v < system.width(); ++v)
    used.push_back(system.uses(v) ? next++ : -1);
  return {dims, system.renumbered(used)};
}

/// One statement of a scop.
struct Routed {
  /// Over the parameters and the counters.
  std::vector<Affine> iterators;
  /// Whether those determine the counters.
  bool isPlain = true;
  std::vector<const Route*> routes;
};

Relation scatteringOf(const Routed& routed, int parameters, int levels) {
  const int inputs = count(routed.iterators);
  Relation relation{Relation::Kind::Scattering, inputs, levels, Set(parameters + inputs + levels)};
  const bool isUniform = routed.isPlain && std::ranges::all_of(routed.routes, [&](const Route* r) {
                           return r->rows == routed.routes[0]->rows;
                         });
  for (const Route* route : routed.routes) {
    const Polyhedron& domain = route->piece.domain;
    std::vector<Quasi> rows = route->rows;
    rows.resize(levels);
    relation.points.addUnchecked(relationOf(isUniform ? Polyhedron(domain.dims()) : domain,
                                            parameters, routed.iterators, rows));
    if (isUniform) break;
  }
  return relation;
}

/// CLooG declares no variable for a dimension that is one constant in each statement.
bool needsVariable(const std::vector<Routed>& entries, int level) {
  const auto rowOf = [level](const Route* r) {
    return level < count(r->rows) ? r->rows[level] : Quasi();
  };
  return std::ranges::any_of(entries, [&](const Routed& routed) {
    return std::ranges::any_of(routed.routes, [&](const Route* route) {
      return !rowOf(route).isConstant() || rowOf(route) != rowOf(routed.routes[0]);
    });
  });
}

/// The extension `loop`. It knows a loop only by its dimension and its statements, so one whose
/// statements are also in a serial loop of that dimension is not listed.
std::string parallelLoopsText(const std::vector<Routed>& entries,
                              const std::vector<std::string>& names) {
  std::map<std::pair<int, int>, std::vector<int>> members;
  for (int e = 0; e < count(entries); ++e)
    for (const Route* route : entries[e].routes)
      if (route->parallelLevel >= 0)
        addOnce(members[{route->parallelLoop, route->parallelLevel}], e);
  std::vector<std::string> loops;
  for (const auto& [loop, statements] : members) {
    const int level = loop.second;
    std::vector<std::string> lines = {names[level], std::to_string(statements.size())};
    bool isSure = true;
    for (const int e : statements) {
      lines.push_back(std::to_string(e + 1));
      for (const Route* route : entries[e].routes) isSure = isSure && route->parallelLevel == level;
    }
    std::vector<std::string> inner;
    for (int k = level + 1; k < count(names); ++k)
      if (needsVariable(entries, k)) inner.push_back(names[k]);
    append(lines, {inner.empty() ? "(null)" : join(inner, ","), "1"});
    if (isSure) addOnce(loops, join(lines, "\n"));
  }
  return loops.empty() ? "" : std::to_string(loops.size()) + "\n" + join(loops, "\n");
}

void scatter(Scop& scop, const std::vector<Routed>& entries) {
  int levels = 1;
  for (const Routed& routed : entries)
    for (const Route* route : routed.routes) levels = std::max(levels, count(route->rows));
  for (int e = 0; e < count(entries); ++e)
    scop.entries[e].scattering = scatteringOf(entries[e], count(scop.parameters), levels);

  const std::vector<std::string> names = dimensionNames(scop, levels);
  // These speak of the dimensions of the old scatterings.
  std::erase_if(scop.extensions, [](const Extension& extension) {
    constexpr std::array stale = {"scatnames", "loop", "pluto_unroll", "clay", "dependence"};
    return contains(stale, extension.name);
  });
  scop.extensions.push_back({"scatnames", join(names, " ")});
  if (const std::string loops = parallelLoopsText(entries, names); !loops.empty())
    scop.extensions.push_back({"loop", loops});
}

/// For a statement that calls the macro of an entry, the numbers of that scop and entry.
std::pair<int, int> originOf(const Document& document, const Region& region,
                             const Statement& statement) {
  const Expr& call = statement.body;
  for (int k = 0; k < count(document); ++k)
    for (int e = 0; e < count(document[k].entries); ++e)
      if (call.text == macroOf(k, e) && region.parameterCount() == count(document[k].parameters) &&
          call.operands.size() == document[k].entries[e].iterators.size())
        return {k, e};
  throw Error(region.location, statement.name() + " is not a statement of section 'osl'");
}

} // namespace

Document decidedDocument(const Stream& stream, const Analysis& analysis, bool assumeLegal) {
  const Section* imported = stream.find("osl");
  Document document = imported != nullptr
                          ? readDocument({imported->location.file, readSource(*imported)})
                          : documentOf(analysis.program);
  const auto isGiven = [&](const char* name) { return stream.find(name) != nullptr; };
  if (std::ranges::none_of(std::array{"sched", "trafo", "tile"}, isGiven)) return document;

  const auto [target, plans] = plansInForce(stream, analysis, false, assumeLegal);
  for (int r = 0; r < count(plans); ++r) {
    const Region& source = analysis.program.regions[r];
    const Region& region = target.program.regions[r];
    if (plans[r].keepsOriginal || region.statements.empty()) continue;
    if (std::ranges::any_of(region.statements, [](const auto& s) { return s.guard.has_value(); }))
      throw Error(region.location, "OpenScop cannot express a condition in braces");
    const RouteFinder finder(
        proofInPlace(region, target.dependences[r], plans[r], assumeLegal).root);

    const int k = imported != nullptr ? originOf(document, source, source.statements[0]).first : r;
    std::vector<Routed> entries(document[k].entries.size());
    for (int e = 0; e < count(entries); ++e)
      entries[e].iterators =
          variablesFrom<Affine>(source.parameterCount(), count(document[k].entries[e].iterators));
    for (int s = 0; s < count(source.statements); ++s) {
      const Statement& statement = source.statements[s];
      const auto [own, e] =
          imported != nullptr ? originOf(document, source, statement) : std::pair(r, s);
      if (own != k) throw Error(source.location, "expected the statements of one scop");
      Routed& routed = entries[e];
      for (int d = 0; d < count(routed.iterators) && imported != nullptr; ++d) {
        const Affine& value = statement.body.operands[d].index;
        routed.isPlain = std::exchange(routed.iterators[d], value) == value && routed.isPlain;
      }
      routed.isPlain = routed.isPlain && count(routed.iterators) == statement.depth();
      for (const Route& route : finder.routes)
        if (region.statements[route.piece.statement].number == statement.number)
          routed.routes.push_back(&route);
    }
    scatter(document[k], entries);
  }
  return document;
}

} // namespace polyloom::openscop
