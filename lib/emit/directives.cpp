#include "emit/directives.hpp"

namespace polyloom {
namespace {

int widestElement(const Code& code) {
  int bytes = 1;
  forEachExpr(code.action.body, [&bytes](const Expr& expr) {
    if (expr.kind == Expr::Kind::Element) bytes = std::max(bytes, expr.type.bytes);
  });
  for (const Code& child : code.children) bytes = std::max(bytes, widestElement(child));
  return bytes;
}

std::string reductionClauses(const std::vector<Combined>& all, const ReductionSpeller& reduction) {
  std::string text;
  for (const Combined& combined : all) text += " reduction(" + reduction(combined) + ")";
  return text;
}

/// Small tiles are handed out several at a time when there are very many.
std::string chunkOf(const Code& loop, const Variables& variables) {
  constexpr int mostChunks = 512;
  if (loop.step != 1 || !constantOf(loop.lower) || loop.upper.size() != 1 ||
      loop.upper[0].size() != 1)
    return "";
  Quasi chunk = loop.upper[0][0];
  if (chunk.floors.size() != 1 || !chunk.affine.isConstant()) return "";
  const Quasi::Floor& tiles = chunk.floors[0];
  if (tiles.divisor > mostChunks) return "";
  return ", " +
         variables.upper({{floorDiv(tiles.numerator, tiles.divisor * mostChunks)}, {constant(1)}});
}

std::string workClause(const Code& loop, const Plan& plan, const Variables& variables) {
  const Work& work = loop.loop.work;
  const std::int64_t least = plan.leastParallelWork;
  if (work.empty() ||
      (work.size() == 1 && work[0].size() == 1 && work[0][0].affine.constant() >= least))
    return "";
  return " if (" + variables.reaches(work, least) + ")";
}

} // namespace

bool isParallel(const Code& code) {
  return code.kind == Code::Kind::Loop && code.loop.mode == Node::Mode::Parallel;
}

bool isWorthUnrolling(std::int64_t times) {
  constexpr std::int64_t longestUnrolled = 64;
  return times > 1 && times <= longestUnrolled;
}

int lanesOf(const Code& loop, const Plan& plan) {
  return plan.vectorBytes / widestElement(loop);
}

std::string simdClauses(const Code& loop, const Plan& plan, const ReductionSpeller& reduction) {
  const int lanes = lanesOf(loop, plan);
  const bool fills = lanes > 1 && (loop.fixedLength() == 0 || loop.fixedLength() >= lanes);
  return (fills ? " simdlen(" + std::to_string(lanes) + ")" : "") +
         reductionClauses(loop.loop.reductions, reduction);
}

std::string parallelClauses(const Code& loop, const Plan& plan, const Variables& variables,
                            const ReductionSpeller& reduction) {
  int depth = 0;
  bool hasTiles = false;
  std::vector<Combined> reductions;
  for (const Code* part = &loop; isParallel(*part); part = part->children.data()) {
    ++depth;
    hasTiles = hasTiles || (part->loop.isTile && !part->loop.sharesLines);
    for (const Combined& combined : part->loop.reductions) addOnce(reductions, combined);
  }
  std::string text;
  if (depth > 1) text += " collapse(" + std::to_string(depth) + ")";
  if (hasTiles) text += " schedule(dynamic" + (depth == 1 ? chunkOf(loop, variables) : "") + ")";
  return text + workClause(loop, plan, variables) + reductionClauses(reductions, reduction);
}

std::string pipelineClauses(const Code& loop, const Plan& plan, const Variables& variables,
                            const std::string& threads) {
  return " schedule(monotonic: dynamic) num_threads(" + threads + ")" +
         workClause(loop, plan, variables);
}

std::string waitCondition(const Code& loop, const Variables& variables) {
  const std::optional<Int>& first = loop.loop.firstWait;
  if (!first || constantOf(loop.lower).value_or(*first - 1) >= *first) return "";
  return variables.condition({{{loop.lastOfIteration() - *first}}}).text;
}

std::string stageOf(const Code& loop, const Variables& variables) {
  const std::string first = variables.lower(loop.lower);
  const std::string& name = variables.name(loop.variable);
  std::string passed = first == "0" ? name : "(" + name + " - (" + first + "))";
  if (loop.step == 1) return passed;
  return passed + " / " + variables.value(loop.increment()).within(Precedence::Prefix);
}

} // namespace polyloom
