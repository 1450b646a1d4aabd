#include "extract/search.hpp"

#include "extract/as_written.hpp"
#include "extract/assemble.hpp"
#include "extract/copies.hpp"
#include "extract/directives.hpp"
#include "extract/fusing.hpp"
#include "extract/invariants.hpp"
#include "extract/rules.hpp"
#include "extract/sections.hpp"
#include "extract/statements.hpp"
#include "extract/summary_calls.hpp"
#include "extract/tentative.hpp"
#include "ir/verify.hpp"
#include "model/cost_constants.hpp"

#include <ranges>

namespace polyloom::extract {
namespace {

/// Nests that were found by search share a region only up to this many assignments: fusion gains
/// little beyond, while scheduling gets slow and one failed guard costs them all.
constexpr int longestFoundRun = 24;
/// Longer runs between markers are cut into parts, whose cost grows with their square.
constexpr int longestMarkedRun = 256;
constexpr std::size_t partOfLongRun = 32;
constexpr std::size_t mostFusedCalls = 4;
/// A nest with more assignments takes long to model and seldom gains more than its threads. So it
/// keeps its body as written, if its outermost loop is parallel.
constexpr int largestExactNest = 40;

bool hasLoop(const Tree& statement) {
  return loopDepth(statement) > 0;
}

bool isInLoop(const Tree& statement) {
  return statement.parent != nullptr && (statement.parent->isLoop() || isInLoop(*statement.parent));
}

/// Whether it is worth a region. A compiler does well enough with one vector operation, and with
/// filling or copying an array.
bool isNest(const Tree& statement) {
  if (statement.directive) return hasLoop(statement);
  if (statement.is(Kind::For) || statement.is(Kind::Count) || statement.is(Kind::Forall))
    return true;
  if (!statement.is(Kind::Assign) && !statement.is(Kind::Where)) return false;
  const Tree& value = unconverted(statement[1]);
  return loopDepth(statement) > 1 &&
         (statement.is(Kind::Where) || value.is(Kind::Binary) || value.is(Kind::Opaque) ||
          value.intrinsic == Intrinsic::Merge || value.returnsArray() ||
          holds(value, Kind::ArrayCall));
}

/// Whether it is an array statement that is worth a place at the start or the end of a run of
/// nests, where it can share their loops and threads. Outside all loops, a whole allocatable is
/// likely to get its storage from the statement, and the guard of the run would fail.
bool joinsNests(const Tree& statement) {
  if (!worksOnArrays(statement) || statement.is(Kind::If)) return false;
  return isInLoop(statement) || (loopDepth(statement) > 1 && !statement.mayAllocate);
}

/// Without those in the heads of loops.
int assignmentsIn(const Tree& node) {
  if (node.is(Kind::For) || node.is(Kind::Count))
    return assignmentsIn(node.body()) + static_cast<int>(node[0].is(Kind::Declarations));
  int found = static_cast<int>(node.is(Kind::Assign) || node.is(Kind::Declare));
  for (const Tree& part : node.operands) found += assignmentsIn(part);
  return found;
}

/// Whether `node` holds a sum of products in three loops, in which each factor lacks one of the
/// counters. The exact model of those loops gains far more than threads around them do.
bool holdsProduct(const Tree& node, std::vector<const Variable*> counters = {}) {
  if (node.is(Kind::For) || node.is(Kind::Count)) {
    const Tree& bound = node.is(Kind::Count) ? node[2] : node[1];
    const Tree& last = unconverted(isOrdering(bound.op) ? bound[1] : bound);
    const std::vector<const Variable*> set = variablesWrittenIn(node[node.is(Kind::For) ? 2 : 0]);
    if (!last.value || *last.value >= cost::shortestHeavyLoop)
      counters.push_back(node.is(Kind::Count) ? node[0].variable : set.empty() ? nullptr : set[0]);
  }
  if (node.is(Op::Multiply) && count(counters) >= 3) {
    const auto isReused = [&counters](const Tree& factor) {
      const auto uses = std::ranges::count_if(std::span(counters).last(3), [&](const Variable* x) {
        return x != nullptr && mentions(factor, x);
      });
      return uses == 2 && holds(factor, Kind::Element);
    };
    if (node.type.number.isFloating() && std::ranges::all_of(node.operands, isReused)) return true;
  }
  return std::ranges::any_of(node.operands,
                             [&](const Tree& part) { return holdsProduct(part, counters); });
}

/// Whether each unknown call lies in a loop, and each loop holds one.
bool isAllAboutCalls(Calls& calls, const Tree& node, bool isRepeated) {
  if (calls.unknownCallIn(node) == nullptr) return !hasLoop(node);
  if (node.isExpression()) return isRepeated && !hasLoop(node);
  return std::ranges::all_of(node.operands, [&](const Tree& part) {
    return isAllAboutCalls(calls, part, isRepeated || node.isLoop());
  });
}

/// Throws a Refusal for the first thing in `node` that no region can hold.
void checkConstructs(const Tree& node) {
  if (node.is(Kind::Named)) return;
  if (node.kind >= Kind::Return && !node.is(Kind::Assume))
    throw Refusal{node.begin, node.text, node.reason};
  for (const Tree& part : node.operands) checkConstructs(part);
}

} // namespace

void Search::omit(const Refusal& refusal) {
  if (refusal.reason != Reason::Quiet && omitted_.insert(refusal.offset).second)
    result_.omissions.push_back(
        {frontEnd_.lines.locate(refusal.offset), refusal.cause, refusal.reason, isMarked_});
}

void Search::omitCut(int offset) {
  omit({offset, "markers that do not enclose whole statements", Reason::Markers});
}

void Search::within(const Tree& statement) {
  if (statement.directive) return among(openPartOf(frontEnd_, statement));
  if (statement.is(Kind::Block)) return among(statement.operands);
  if (statement.isExpression() || statement.is(Kind::Declarations) || statement.is(Kind::Opaque) ||
      statement.is(Kind::Where) || statement.is(Kind::Forall))
    return;
  for (const Tree& part : statement.operands) among({&part, 1});
}

/// Takes runs of nests, with the assignments between them.
void Search::among(Run statements) {
  for (std::size_t first = 0; first < statements.size(); ++first) {
    const Tree& head = statements[first];
    if (const std::optional<Region>& ahead = regionAheadIn(head)) {
      within(head);
      result_.program.regions.push_back(*ahead);
      continue;
    }
    if (const std::size_t taken = takeCalls(statements.subspan(first))) {
      first += taken - 1;
      continue;
    }
    if (!hasLoop(head) && !((head.isLoop() || isInLoop(head)) && callsUsers(head))) continue;
    if (!isNest(head) && !joinsNests(head)) {
      within(head);
      continue;
    }
    std::size_t last = first;
    int size = assignmentsIn(head);
    for (std::size_t next = first + 1; next < statements.size(); ++next) {
      const Tree& statement = statements[next];
      size += assignmentsIn(statement);
      const bool mayEnd = isNest(statement) || joinsNests(statement);
      if (size > longestFoundRun || !(mayEnd || statement.is(Kind::Assign)) ||
          regionAheadIn(statement))
        break;
      if (mayEnd) last = next;
    }
    const Run run = statements.subspan(first, last - first + 1);
    if (std::ranges::none_of(run, isNest)) continue;
    attempt(run);
    first = last;
  }
}

/// Takes the longest run of calls at the start of `statements` whose sweeps might be fused, and
/// returns its length. Only a loop around them makes that worth a copy of their code.
std::size_t Search::takeCalls(Run statements) {
  const auto sweeps = [this](const Tree& statement) {
    const Tree& call = statement.is(Op::Assign) ? unconverted(statement[1]) : statement;
    const Procedure* callee =
        call.callee != nullptr ? frontEnd_.definitionOf(*call.callee) : nullptr;
    return callee != nullptr && loopDepth(callee->body) > 0;
  };
  if (isMarked_ || !isInLoop(statements[0])) return 0;
  const std::size_t calls = std::ranges::find_if_not(statements, sweeps) - statements.begin();
  for (std::size_t length = std::min(calls, mostFusedCalls); length > 1; --length) {
    try {
      Region region = regionOf(statements.first(length));
      checkFusing(region);
      if (!passesArraysOn(region)) continue;
      result_.program.regions.push_back(std::move(region));
      return length;
    } catch (const Refusal&) {
      continue;
    }
  }
  return 0;
}

void Search::attempt(Run run) {
  while (!run.empty() && run.front().is(Kind::Empty)) run = run.subspan(1);
  while (!run.empty() && run.back().is(Kind::Empty)) run = run.first(run.size() - 1);
  if (run.empty()) return;
  if (count(run) > longestMarkedRun) {
    for (std::size_t first = 0; first < run.size(); first += partOfLongRun)
      retry(run.subspan(first, std::min(partOfLongRun, run.size() - first)));
    return;
  }
  try {
    Region region = regionOf(run);
    checkFusing(region);
    if (contains(region.arrays | std::views::transform(&Array::reach), Array::Reach::Everything) &&
        std::ranges::any_of(run, [this](const Tree& x) { return holdsLoopAsWritten(x); }))
      throw Refusal{run.front().begin, "", Reason::Quiet};
    if (hasOpenStores(region))
      for (const Tree& statement : run)
        if (tentative(statement)) throw Refusal{statement.begin, "", Reason::Quiet};
    region.isMarked = isMarked_;
    if (!region.statements.empty()) result_.program.regions.push_back(std::move(region));
  } catch (const Refusal& refusal) {
    split(run, refusal);
  }
}

void Search::split(Run run, const Refusal& refusal) {
  if (run.size() == 1) {
    if (takeAsWritten(run[0])) return;
    const auto fails = [this](const Tree& x) { return endsProgram(frontEnd_, x); };
    if ((tentative_.contains(run.data()) || findTree(run[0], fails) != nullptr) &&
        tentative(run[0])) {
      result_.program.regions.push_back(tentative(run[0]).value_or(Region()));
      return;
    }
    // A summary tells what a call does that is in the way.
    const Refusal* closer = std::get_if<Refusal>(&asWritten(run[0]));
    const bool isAboutCall = refusal.reason >= Reason::Call && refusal.reason <= Reason::CallOfCxx;
    omit(isAboutCall && closer->reason == Reason::Summary ? *closer : refusal);
    return within(run[0]);
  }
  std::size_t k = 0;
  while (k + 1 < run.size() && run[k].end <= refusal.offset) ++k;
  retry(run.first(k));
  if (isMarked_ || isNest(run[k])) attempt(run.subspan(k, 1));
  retry(run.subspan(k + 1));
}

const std::variant<Refusal, Region>& Search::asWritten(const Tree& statement) {
  const auto [entry, isNew] = written_.try_emplace(&statement, Refusal{.reason = Reason::Quiet});
  if (!isNew || !(statement.is(Kind::For) || statement.is(Kind::Count)) ||
      holdsProduct(statement.body()))
    return entry->second;
  try {
    checkNotGoverned(frontEnd_, statement);
    return entry->second = regionAsWritten(calls_, procedure_, statement);
  } catch (const Refusal& refusal) {
    return entry->second = refusal;
  }
}

const std::optional<Region>& Search::tentative(const Tree& statement) {
  const auto [entry, isNew] = tentative_.try_emplace(&statement);
  try {
    if (!isNew) return entry->second;
    checkNotGoverned(frontEnd_, statement);
    std::optional<Region> region = tentativeRegionOf(calls_, procedure_, statement);
    if (!region) return entry->second;
    checkFusing(*region);
    region->isMarked = isMarked_;
    return entry->second = std::move(region);
  } catch (const Refusal&) {
    return entry->second;
  }
}

bool Search::takeAsWritten(const Tree& statement) {
  const Region* region = std::get_if<Region>(&asWritten(statement));
  if (region != nullptr) result_.program.regions.emplace_back(*region).isMarked = isMarked_;
  return region != nullptr;
}

bool Search::isParallelAsWritten(const Tree& statement) {
  const Region* region = std::get_if<Region>(&asWritten(statement));
  return region != nullptr && region->statements.size() == 1;
}

bool Search::holdsLoopAsWritten(const Tree& statement) {
  return findTree(statement, [this](const Tree& node) {
           return node.isLoop() && std::holds_alternative<Region>(asWritten(node));
         }) != nullptr;
}

/// A part of a run. Without a loop it gains nothing from a region.
void Search::retry(Run run) {
  if (!isMarked_) return among(run);
  if (std::ranges::any_of(run, hasLoop)) attempt(run);
}

Region Search::regionOf(Run run) {
  checkNotGoverned(frontEnd_, run.front());
  int loops = 0;
  for (const Tree& statement : run) {
    checkRoomForLoop(loopDepth(statement) - 1, statement.begin);
    forEachTree(statement, [&loops](const Tree& part) {
      if (part.isLoop()) checkLoopCount(++loops, part.begin);
    });
  }
  const std::unique_ptr<Site> site = frontEnd_.siteOf(procedure_, run);
  return model(run, *site, Rewriting::AllCalls);
}

/// The region that runs steps ahead, if `loop` is a time loop that needs one.
const std::optional<Region>& Search::regionAheadIn(const Tree& loop) {
  const auto [entry, isNew] = regionsAhead_.try_emplace(&loop);
  if (!isNew || isMarked_ || !loop.isLoop() || (!hasLoop(loop.body()) && !callsUsers(loop.body())))
    return entry->second;
  try {
    checkNotGoverned(frontEnd_, loop);
    const Run run(&loop, 1);
    Region region = model(run, *frontEnd_.siteOf(procedure_, run), Rewriting::StepsAhead);
    checkFusing(region);
    const auto sharesOpening = [&](const Tree& inner) {
      return inner.isLoop() && inner.end == region.begin && regionAheadIn(inner);
    };
    if (!region.statements.empty() && findTree(loop.body(), sharesOpening) == nullptr &&
        !isParallelAsWritten(loop))
      entry->second = std::move(region);
    return entry->second;
  } catch (const Refusal&) {
    return entry->second;
  }
}

/// A nest that fails is tried again with less rewriting, as long as that could help.
Region Search::model(Run run, const Site& site, Rewriting rewriting) {
  Excerpt excerpt(calls_, site, procedure_, run, rewriting);
  if (run.size() == 1 && !excerpt.opening && assignmentsIn(excerpt.code) > largestExactNest &&
      isParallelAsWritten(run[0]))
    throw Refusal{run[0].begin, "", Reason::Quiet};
  // If such a region keeps its original code, that must not cost its neighbours theirs.
  if (excerpt.largeCall && run.size() > 1 && !isMarked_ && std::ranges::any_of(run, hasLoop))
    throw Refusal{*excerpt.largeCall, "", Reason::Quiet};
  try {
    verify(excerpt.code);
    checkCalls(excerpt);
    checkConstructs(excerpt.code);
    if (excerpt.largeCall || excerpt.opening) checkSizeOfCopies(excerpt);
    Region region = modelRegion(excerpt);
    if (excerpt.hasHoisted) checkInvariants(excerpt, region);
    // A summary may show what the exact model cannot, such as a work array of several shapes.
    if (excerpt.largeCall && !excerpt.opening && run.size() == 1 &&
        std::holds_alternative<Region>(asWritten(run[0])) && !hasParallelOuterLoop(region))
      throw Refusal{run[0].begin, "", Reason::Quiet};
    // Outside the markers no loop has a region.
    for (Statement& statement : region.statements)
      for (Counter& counter : statement.counters) counter.isCopy = counter.isCopy && !isMarked_;
    return region;
  } catch (const Refusal&) {
    if (excerpt.opening) throw;
    if (excerpt.largeCall) return model(run, site, Rewriting::SmallCalls);
    // A call that could not be inlined is the obstacle, and not those that could.
    const bool isAsWritten =
        excerpt.inlined.empty() || run.size() > 1 || (excerpt.hasUnknownCall && !isMarked_);
    if (isAsWritten && !excerpt.hasHoisted) throw;
  }
  return model(run, site, Rewriting::None);
}

/// An unknown call stays outside all regions, unless markers ask for the loop around it.
void Search::checkCalls(const Excerpt& excerpt) {
  if (!excerpt.hasUnknownCall) return;
  const Run statements = excerpt.statements();
  const bool isOneNest = statements.size() == 1 && hasLoop(statements[0]);
  if (isMarked_ &&
      (excerpt.rules.takesLoopsBesideCalls ? isOneNest
                                           : isAllAboutCalls(calls_, excerpt.code, false)))
    return;
  for (const Tree& statement : statements)
    if (const Tree* call = calls_.unknownCallIn(statement))
      throw isOneNest ? calls_.refusalOf(*call) : Refusal{statement.begin, "", Reason::Quiet};
}

/// Markers overrule the mere chance that an unknown compiler fuses products.
void Search::checkFusing(const Region& region) {
  const Dialect& dialect = frontEnd_.dialect;
  const Statement* fused = dialect.fusesAlternatingSums ? fusedByVectoriser(region) : nullptr;
  if (fused == nullptr) return;
  const int offset = frontEnd_.lines.starts()[fused->line - 1] + fused->column - 1;
  const std::string cause = fusingCause;
  if (dialect.isKnown || !isMarked_) throw Refusal{offset, cause, Reason::Fusing};
  result_.notes.push_back(
      diagnostic(frontEnd_.lines.locate(offset), "note", cause + "; --compiler finds out"));
}

} // namespace polyloom::extract
