#include "lower/work.hpp"

#include "lower/ranges.hpp"
#include "model/cost.hpp"
#include "model/cost_constants.hpp"

namespace polyloom {
namespace {

/// The product of the lengths of some counters, as a number and further factors.
std::pair<Int, std::vector<Quasi>> sizeOf(const Piece& piece, const std::vector<int>& counters,
                                          const StepScope& scope) {
  Int weight = 1;
  std::vector<Quasi> factors;
  for (const int v : counters) {
    std::vector<Quasi> values = scope.valuesOf(piece.statement);
    // A wave says little about the lengths of the loops.
    for (Quasi& value : values)
      if (value.floors.size() > 1) value = Quasi();
    std::optional<Int> fixed = constantLength(piece.domain, v);
    values.emplace_back(Affine::variable(v));
    if (scope.placement(piece.statement, scope.valuesOf(piece.statement)).express(values.back()))
      continue;
    Quasi length =
        fixed ? constant(*fixed) : lengthOf(imageOf(piece.domain, scope.parameters(), values));
    if (length.isConstant()) {
      weight *= length.affine.constant();
      continue;
    }
    // `n - 2` counts as `n`, so that the terms of similar loops merge.
    constexpr int widestBorder = 4;
    if (abs(length.affine.constant()) <= widestBorder) length.affine.setConstant(0);
    factors.push_back(std::move(length));
  }
  std::ranges::sort(factors, {}, &Quasi::affine);
  return {weight, factors};
}

std::vector<int> countersOf(const Piece& piece, const StepScope& scope) {
  return consecutive(scope.parameters(), scope.region->statements[piece.statement].depth());
}

/// The extents of the section of highest rank in an assignment with a MATMUL, as far as they are
/// parameters. Each of its elements takes part in some operations.
std::vector<Quasi> extentsOfProduct(const Piece& piece, const StepScope& scope) {
  std::vector<Quasi> most;
  for (const Access& access : scope.region->statements[piece.statement].accesses) {
    std::vector<Quasi> extents;
    for (int v = piece.domain.dims(); v < access.relation.dims(); ++v) {
      std::vector<int> places = consecutive(0, piece.domain.dims());
      places.resize(access.relation.dims(), -1);
      places[v] = piece.domain.dims();
      const Set values = access.relation.moved(piece.domain.dims() + 1, places);
      const Quasi length = values.pieces().empty() ? constant(1) : lengthOf(values.pieces()[0]);
      if (length.size() <= scope.region->parameterCount() && length != constant(1))
        extents.push_back(length);
    }
    if (extents.size() > most.size()) most = std::move(extents);
  }
  return most;
}

/// Whether a loop below `step` takes the vector lanes of statement `s` from its first `levels`
/// loops.
bool hasOuterLanes(const Step& step, int s, int levels, const StepScope& scope) {
  const auto takesLanes = [&](const Node* loop) {
    return loop->mode == Node::Mode::Vector &&
           std::ranges::any_of(consecutive(scope.parameters(), levels),
                               [&](int v) { return loop->values.at(s).uses(v); });
  };
  return std::ranges::any_of(piecesBelow(step), [&](const Reached& reached) {
    return reached.piece.statement == s && std::ranges::any_of(reached.loops, takesLanes);
  });
}

/// Copied loops have threads in their own regions. So the parallel loop `step` around them gains
/// only if it is long enough at run time, and the work of its first iterations does not count: that
/// of one call, or of two diamonds along the first dimension of a solid.
void addIdleWork(const Step& step, const std::vector<Piece>& below, const StepScope& scope,
                 Work& idle) {
  for (const Piece& piece : below) {
    const Statement& statement = scope.region->statements[piece.statement];
    const auto copy = std::ranges::find_if(statement.counters, &Counter::isCopy);
    const int levels = static_cast<int>(copy - statement.counters.begin());
    const auto isDeeper = [&piece](const Piece& other) {
      return other.domain.dims() > piece.domain.dims();
    };
    if (copy == statement.counters.end() || std::ranges::any_of(below, isDeeper)) continue;
    const Quasi& value = step.node.values.at(piece.statement);
    std::vector<int> counters = countersOf(piece, scope);
    const auto used = filtered(counters, [&value](int v) { return value.uses(v); });
    const bool isSolid = used.size() == 2 && used[0] == counters[0] && counters.size() >= 4;
    const bool isOfCalls = used.size() == 1 && used[0] < counters[0] + levels &&
                           !hasOuterLanes(step, piece.statement, levels, scope);
    if (!isSolid && !isOfCalls) continue;
    std::erase(counters, used.back());
    auto [size, lengths] = sizeOf(piece, counters, scope.outermost());
    size *= (isSolid ? 2 * cost::solidDiamond : 1) * operationsIn(statement.body);
    lengths.insert(lengths.begin(), constant(-std::min(size, Int::powerOfTwo(50))));
    idle.push_back(std::move(lengths));
  }
}

/// Adds, for each parallel loop, a term for how often it starts. Where the loops around it are
/// tiles, the outermost open counter stands for them: each of its iterations must be worth the
/// tiling.
void addStarts(const Step& step, StepScope scope, Work& starts) {
  const bool isLoop = step.kind == Step::Kind::Node && step.node.kind == Node::Kind::Loop;
  if (!isLoop ||
      (step.node.mode != Node::Mode::Parallel && step.node.mode < Node::Mode::Pipelined)) {
    if (isLoop) scope.loops.push_back(&step);
    for (const Step& child : step.children) addStarts(child, scope, starts);
    return;
  }
  const std::vector<Piece> below = wholeDomains(step, scope);
  addIdleWork(step, below, scope, starts);
  if (scope.loops.empty() || below.empty()) return;
  const Piece& piece =
      *std::ranges::max_element(below, {}, [](const Piece& own) { return own.domain.dims(); });
  const Placement placement = scope.placement(piece.statement, scope.valuesOf(piece.statement));
  std::vector<int> counters = countersOf(piece, scope);
  std::erase_if(counters, [&](int v) { return !placement.express(Affine::variable(v)); });
  const auto isTiles = [&](const Step* loop) {
    return loop->node.size.isSet() || !loop->node.values.at(piece.statement).isAffine();
  };
  for (const int v : countersOf(piece, scope))
    if (!contains(counters, v)) {
      if (counters.empty() || std::ranges::any_of(scope.loops, isTiles)) counters.push_back(v);
      break;
    }
  auto [weight, factors] = sizeOf(piece, counters, scope.outermost());
  const bool tilesCopies =
      std::ranges::any_of(scope.loops, isTiles) &&
      std::ranges::any_of(scope.region->statements[piece.statement].counters, &Counter::isCopy);
  weight *= tilesCopies ? cost::tiledStepOfCopies : cost::teamStart;
  factors.insert(factors.begin(), constant(-std::min(weight, Int::powerOfTwo(50))));
  addOnce(starts, factors);
}

} // namespace

Quasi lengthOf(const Polyhedron& piece) {
  const int variable = piece.dims() - 1;
  const std::vector<Affine> rows = boundsOn(piece.shadow().gist(Polyhedron(0)), variable);
  std::optional<Quasi> best;
  // A constant is best, and otherwise the length that depends on the innermost loop.
  const auto rank = [](const Quasi& length) {
    return std::pair(length.isConstant(), length.size());
  };
  for (const Affine& lower : rows)
    for (const Affine& upper : rows) {
      if (lower[variable].sign() < 0 || upper[variable].sign() > 0) continue;
      const Quasi length = boundFrom(upper, variable) - boundFrom(lower, variable) + 1;
      if (!best || rank(length) > rank(*best)) best = length;
    }
  return best.value_or(constant(1));
}

std::vector<Piece> wholeDomains(const Step& step, const StepScope& scope) {
  std::vector<int> statements;
  for (const Reached& reached : piecesBelow(step)) addOnce(statements, reached.piece.statement);
  std::vector<Piece> pieces;
  for (const int s : statements)
    for (const Polyhedron& domain : scope.region->statements[s].domain.pieces())
      pieces.push_back({s, domain});
  return pieces;
}

Work workOf(const Step& step, const StepScope& scope) {
  std::vector<std::pair<std::vector<Quasi>, Int>> terms;
  std::size_t degree = 0;
  for (const Piece& piece : wholeDomains(step, scope)) {
    const Statement& statement = scope.region->statements[piece.statement];
    auto [weight, factors] = sizeOf(piece, countersOf(piece, scope), scope);
    weight *= operationsIn(statement.body);
    if (statement.body.text == sectionAssignment) append(factors, extentsOfProduct(piece, scope));
    degree = std::max(degree, factors.size());
    auto same = std::ranges::find(terms, factors, [](const auto& term) { return term.first; });
    if (same == terms.end()) same = terms.emplace(terms.end(), factors, 0);
    same->second += weight;
  }
  Work work;
  for (auto& [factors, weight] : terms) {
    // A term with fewer factors counts only if its constant is as large as a factor may be.
    if (factors.size() < degree && weight < cost::usualLength) continue;
    factors.insert(factors.begin(), constant(std::min(weight, Int::powerOfTwo(50))));
    work.push_back(std::move(factors));
  }
  return work;
}

Work netWorkOf(const Step& root, const StepScope& scope) {
  Work work = workOf(root, scope);
  addStarts(root, scope, work);
  return work;
}

bool isOutweighed(const Work& work) {
  std::vector<std::pair<std::vector<Quasi>, Int>> sums;
  for (const std::vector<Quasi>& term : work) {
    Int weight = 1;
    std::vector<Quasi> counts;
    for (const Quasi& factor : term)
      if (factor.isConstant())
        weight *= factor.affine.constant();
      else
        counts.push_back(factor);
    const auto same = std::ranges::find_if(sums, [&counts](const auto& sum) {
      return std::ranges::is_permutation(sum.first, counts);
    });
    if (same == sums.end())
      sums.emplace_back(std::move(counts), std::move(weight));
    else
      same->second += weight;
  }
  const auto isLoss = [](const auto& sum) { return sum.second.sign() <= 0; };
  return count(sums) < count(work) && std::ranges::all_of(sums, isLoss);
}

} // namespace polyloom
