#include "distribute/traffic.hpp"

#include "deps/aliasing.hpp"
#include "deps/analysis.hpp"
#include "distribute/obstacles.hpp"

namespace polyloom {
namespace {

constexpr std::int64_t trafficBudget = 40'000'000;
constexpr std::int64_t costOfPiece = 20'000;

class Tracer {
public:
  Tracer(const Dependences& dependences, const std::vector<Stage>& stages,
         const std::vector<Cut>& cuts)
      : region_(cuts[0].nest.region()), parameters_(region_.parameterCount()),
        dependences_(withCertainWrites(region_, dependences)), stages_(stages), cuts_(cuts),
        stored_(storedArrays(region_, dependences)), drops_(dropsOldValues(stages, cuts)),
        traffic_(stages.size()) {}

  std::vector<Traffic> run() {
    for (int s = 0; s < count(region_.statements); ++s)
      for (int a = 0; a < count(region_.statements[s].accesses); ++a) traceScatterAndGather(s, a);
    for (const Dependence& flow : dependences_.values) {
      const int array = sourceAccessOf(region_, flow).array;
      if (usesCopy(dependences_, array, flow.source) || usesCopy(dependences_, array, flow.target))
        continue;
      for (const auto& [k, from] : piecesOf(flow.source))
        for (const auto& [l, to] : piecesOf(flow.target)) traceFlow(flow, k, *from, l, *to);
    }
    for (Traffic& own : traffic_) {
      std::vector<ElementSets*> all = {&own.scatter, &own.gather, &own.kept, &own.finished};
      for (auto& entry : own.sends) all.push_back(&entry.second);
      for (ElementSets* sets : all)
        for (auto& entry : *sets) entry.second = entry.second.coalesced();
    }
    return std::move(traffic_);
  }

private:
  /// The instances of a statement, each piece with its stage.
  [[nodiscard]] std::vector<std::pair<int, const Polyhedron*>> piecesOf(int statement) const {
    std::vector<std::pair<int, const Polyhedron*>> pieces;
    for (int k = 0; k < count(cuts_); ++k)
      for (const Piece& piece : cuts_[k].nest.pieces())
        if (piece.statement == statement) pieces.emplace_back(k, &piece.domain);
    return pieces;
  }

  /// `points` are over the parameters, counters, the array's subscripts and `added` more variables.
  /// The result has those before the subscripts, and no counters.
  [[nodiscard]] Polyhedron elementsAt(const Polyhedron& points, int array, int added,
                                      int mostBlocks = 2) {
    budget_.spend(costOfPiece);
    const int rank = region_.arrays[array].rank;
    std::vector<int> where = consecutive(0, parameters_);
    where.resize(points.dims() - added - rank, -1);
    append(where, consecutive(parameters_ + added, rank));
    append(where, consecutive(parameters_, added));
    Polyhedron elements = points.moved(parameters_ + added + rank, where);
    elements.removeRedundant();
    // No block is empty.
    Polyhedron known = simpleHull(region_.context.pieces()).extended(parameters_ + added);
    for (int block = 1; block <= std::min(added / 2, mostBlocks); ++block)
      known.addInequality(Affine::variable(known.dims() - 2 * block + 1) -
                          Affine::variable(known.dims() - 2 * block));
    return elements.gist(known);
  }

  static void include(ElementSets& sets, int array, Polyhedron elements) {
    const int dims = elements.dims();
    sets.try_emplace(array, dims).first->second.addUnchecked(std::move(elements));
  }

  /// A superset of the instances that read an element before the region has written it.
  [[nodiscard]] Set firstReads(int s, int a) {
    const Statement& statement = region_.statements[s];
    Set instances = instancesOf(region_, statement);
    if (!touchesOneElement(region_, statement, statement.accesses[a])) return instances;
    for (const Dependence& flow : dependences_.values) {
      if (flow.target != s || flow.targetAccess != a) continue;
      Polyhedron reached = flow.pairs.dropped(parameters_, region_.statements[flow.source].depth());
      if (reached.simplify()) instances = instances.minus(reached, budget_);
    }
    return instances.coalesced();
  }

  /// Exactly the instances that no write follows on the element that they write.
  [[nodiscard]] Set lastWrites(int s, int a) {
    Set instances = instancesOf(region_, region_.statements[s]);
    for (const bool isOwn : {true, false})
      for (const Dependence& later : dependences_.memory)
        if (later.isOutput && later.source == s && later.sourceAccess == a &&
            (later.target == s) == isOwn)
          instances = instances.minus(later.pairs.projected(instances.dims()), budget_);
    return instances.coalesced();
  }

  void traceScatterAndGather(int s, int a) {
    const Statement& statement = region_.statements[s];
    const Access& access = statement.accesses[a];
    if (!contains(stored_, access.array)) return;
    traceInto(&Traffic::touched, s, access, statement.domain);
    if ((access.reads || access.write == Access::Write::May) &&
        !usesCopy(dependences_, access.array, s))
      traceInto(&Traffic::scatter, s, access, firstReads(s, a));
    if (!access.writes() || !region_.arrays[access.array].isLiveOut) return;
    const Set last = lastWrites(s, a);
    traceInto(&Traffic::gather, s, access, last);
    if (drops_ &&
        std::ranges::count(dependences_.temporaries, access.array, &Temporary::array) == 0)
      traceFinished(s, access, last);
  }

  void traceFinished(int s, const Access& write, const Set& instances) {
    for (const auto& [k, domain] : piecesOf(s)) {
      const Set written = touchedBy(instances.intersected(*domain), write);
      const int added = count(cuts_[k].steps()) + 2;
      for (const Polyhedron& piece : written.pieces()) {
        Polyhedron points = piece.extended(piece.dims() + added);
        points.add(
            inStepAndBlock(cuts_[k], stages_[k], s, consecutive(0, domain->dims()), piece.dims()));
        include(traffic_[k].finished, write.array, elementsAt(points, write.array, added, 1));
      }
    }
  }

  void traceInto(ElementSets Traffic::* sets, int s, const Access& access, const Set& instances) {
    for (const auto& [k, domain] : piecesOf(s)) {
      const Set touched = touchedBy(instances.intersected(*domain), access);
      const Quasi& place = stages_[k].places.at(s);
      for (const Polyhedron& points : touched.pieces()) {
        const Polyhedron all = points.extended(points.dims() + 2);
        Polyhedron elements = elementsAt(all.where(inBlock(place, points.dims())), access.array, 2);
        if (drops_ && (sets == &Traffic::scatter || (sets == &Traffic::touched && access.writes())))
          keep(k, access.array, points, inBlock(place, points.dims() + 1));
        // A counter that remains as an existential variable would become a loop that lists the
        // same elements in each iteration, so a slightly larger set without it is sent.
        if (sets == &Traffic::scatter && elements.locals() > count(place.floors)) {
          elements = elements.shadow();
          elements.intersect(elementsAt(all, access.array, 2));
          include(traffic_[k].touched, access.array, elements);
        }
        include(traffic_[k].*sets, access.array, std::move(elements));
      }
    }
  }

  /// Adds to `kept` a superset of the elements of `points` that meet `condition`. That has three
  /// more variables: the outermost step, and the first and last place of a block.
  void keep(int k, int array, const Polyhedron& points, const Conjunction& condition) {
    const Polyhedron all = points.extended(points.dims() + 3);
    const Polyhedron own = elementsAt(all.where(condition), array, 3).shadow();
    include(traffic_[k].kept, array, own.intersected(elementsAt(all, array, 3)));
  }

  void traceFlow(const Dependence& flow, int k, const Polyhedron& from, int l,
                 const Polyhedron& to) {
    const std::vector<int> sources = sourcePlaces(region_, flow);
    std::vector<int> targets = targetPlaces(region_, flow);
    const Polyhedron pairs =
        flow.pairs.intersected(from).intersected(to.moved(flow.pairs.dims(), targets));
    const Quasi reader = stages_[l].places.at(flow.target).renumbered(targets);
    const Quasi gap = reader - stages_[k].places.at(flow.source);
    const bool isDealtAlike =
        k == l || (stages_[k].cycle > 0 && stages_[k].cycle == stages_[l].cycle);
    if (isDealtAlike && !pairs.allows(gap - 1) && !pairs.allows(-gap - 1)) return;

    const Access& write = sourceAccessOf(region_, flow);
    const std::vector<int> subscripts = consecutive(pairs.dims(), region_.arrays[write.array].rank);
    const int first = pairs.dims() + count(subscripts);
    const int added = count(cuts_[k].steps()) + 4;
    const std::vector<int> writers = concatenated(sources, subscripts);
    append(targets, subscripts);
    const Set crossing =
        write.relation.moved(first, writers)
            .intersected(targetAccessOf(region_, flow).relation.moved(first, targets))
            .intersected(pairs);
    for (const Polyhedron& piece : crossing.pieces()) {
      Polyhedron points = piece.extended(first + added);
      points.add(inStepAndBlock(cuts_[k], stages_[k], flow.source, sources, first));
      points.add(inBlock(reader, first + added - 2));
      include(traffic_[k].sends[l], write.array, elementsAt(points, write.array, added));
      if (!drops_) continue;
      const Values& time = cuts_[k].steps()[0]->values;
      const Quasi now = Affine::variable(first);
      Conjunction isPending = inBlock(reader, first + 1);
      append(isPending,
             {{now - time.at(flow.source)}, {time.at(flow.target).renumbered(targets) - now - 1}});
      keep(l, write.array, piece, isPending);
    }
  }

  const Region& region_;
  int parameters_;
  Dependences dependences_;
  const std::vector<Stage>& stages_;
  const std::vector<Cut>& cuts_;
  std::vector<int> stored_;
  bool drops_;
  std::vector<Traffic> traffic_;
  Budget budget_{trafficBudget};
};

} // namespace

Dependences withCertainWrites(Region region, const Dependences& dependences) {
  bool hasChanged = false;
  for (Statement& statement : region.statements) {
    for (Access& access : statement.accesses) {
      if (access.write != Access::Write::May || !touchesOneElement(region, statement, access))
        continue;
      access.write = Access::Write::Must;
      access.reads = hasChanged = true;
    }
  }
  if (!hasChanged) return dependences;
  const Aliasing aliasing(region);
  Dependences result{memoryDependences(region, aliasing), {}, dependences.temporaries};
  result.values = valueFlow(region, aliasing, result.memory).dependences;
  return result;
}

bool dropsOldValues(const std::vector<Stage>& stages, const std::vector<Cut>& cuts) {
  const std::vector<const Node*> steps = cuts[0].steps();
  return !steps.empty() && contains(cuts.back().nodes, steps[0]) &&
         std::ranges::any_of(stages, [](const Stage& stage) { return stage.cycle > 0; });
}

Conjunction inBlock(const Quasi& place, int first) {
  return {{place - Affine::variable(first)}, {Quasi(Affine::variable(first + 1)) - place}};
}

Conjunction inStepAndBlock(const Cut& cut, const Stage& stage, int statement,
                           const std::vector<int>& where, int first) {
  Conjunction condition;
  for (const Node* step : cut.steps())
    condition.push_back(
        {step->values.at(statement).renumbered(where) - Affine::variable(first++), true});
  append(condition, inBlock(stage.places.at(statement).renumbered(where), first));
  return condition;
}

std::vector<Traffic> trafficOf(const Dependences& dependences, const std::vector<Stage>& stages,
                               const std::vector<Cut>& cuts) {
  return Tracer(dependences, stages, cuts).run();
}

} // namespace polyloom
