#include "extract/forwarding.hpp"

#include "deps/analysis.hpp"
#include "deps/order.hpp"
#include "extract/temporaries.hpp"
#include "model/cost.hpp"
#include "model/cost_constants.hpp"
#include "solve/elimination.hpp"

#include <ranges>

namespace polyloom {
namespace {

/// Beyond these, the region gets too slow to schedule and its loops are cut into too many parts.
constexpr int mostStatementsAfterForwarding = 40;
constexpr int mostPiecesOfCopy = 4;
constexpr std::int64_t forwardingBudget = 1'000'000;

/// A writer, as it is to run in front of a reader.
struct Copy {
  int writer = 0;
  /// The parameters and the writer's counters, over the parameters and the reader's counters.
  std::vector<Affine> instance;
  /// The instances of the reader that take their value from it.
  Set domain;
};

/// One access that reads the temporary, and where its values come from.
struct Read {
  int reader = 0;
  int access = 0;
  std::vector<Copy> copies;
};

class Forwarder {
public:
  Forwarder(Region& region, int array)
      : region_(region), statements_(region.statements), array_(array),
        parameters_(region.parameterCount()) {}

  /// Whether all reads can be served by copies, and that is worth it. Throws OutOfBudget.
  bool findCopies() {
    for (int s = 0; s < count(statements_); ++s)
      for (int a = 0; a < count(statements_[s].accesses); ++a) {
        const Access& access = statements_[s].accesses[a];
        if (access.array != array_) continue;
        if (access.writes() ? !onlyDefines(statements_[s]) : !mayTakeCopies(statements_[s]))
          return false;
        access.writes() ? writers_.push_back(s) : reads_.push_back({s, a});
      }
    if (writers_.empty() || reads_.empty() ||
        !std::ranges::all_of(reads_, [this](Read& read) { return findCopies(read); }))
      return false;
    int size = count(statements_) - count(writers_);
    for (const Read& read : reads_) size += count(read.copies);
    return size <= std::max(mostStatementsAfterForwarding, count(statements_)) &&
           std::ranges::all_of(writers_, [this](int writer) { return isWorthCopying(writer); });
  }

  void rewrite(const std::function<std::string(const std::string&)>& name) {
    std::vector<std::vector<Statement>> before(statements_.size());
    std::vector<int> scalars;
    for (const Read& read : reads_) {
      const Array& whole = region_.arrays[array_];
      scalars.push_back(count(region_.arrays));
      region_.arrays.push_back({.name = scalars.size() == 1 ? whole.name : name(whole.name),
                                .type = whole.type,
                                .reach = Array::Reach::Local,
                                .scopeDepth = statements_[read.reader].depth(),
                                .isLiveOut = false});
      for (const Copy& copy : read.copies)
        before[read.reader].push_back(statementFor(copy, statements_[read.reader], scalars.back()));
    }
    if (region_.arrays[array_].reach != Array::Reach::Local)
      region_.arrays[scalars[0]].name = name(region_.arrays[array_].name);
    for (int k = 0; k < count(reads_); ++k)
      redirect(statements_[reads_[k].reader], reads_[k].access, scalars[k]);
    for (int s = count(statements_) - 1; s >= 0; --s) {
      if (contains(writers_, s)) statements_.erase(statements_.begin() + s);
      if (!before[s].empty()) insertBefore(s, std::move(before[s]));
    }
    eraseArray(region_, array_);
  }

private:
  /// Whether `writer` does nothing but store a value in the temporary that it computes from other
  /// memory. A call might set errno.
  [[nodiscard]] bool onlyDefines(const Statement& writer) const {
    const Expr& body = writer.body;
    const auto acts = [](const Expr& part) {
      return part.kind >= Expr::Kind::Assign ||
             (part.kind == Expr::Kind::Call && !isOneInstruction(part));
    };
    const Aliasing aliasing(region_);
    return body.kind == Expr::Kind::Assign && body.op == Op::Assign &&
           !anyExpr(body.operands[1], acts) &&
           std::ranges::all_of(writer.accesses, [&](const Access& access) {
             return (access.array == array_ ? !access.reads : !access.writes()) &&
                    !aliasing.isMixed(access.array) && affineSubscripts(region_, access);
           });
  }

  /// A sum or a recurrence would keep the copies from the threads and vectors that they have alone.
  [[nodiscard]] bool mayTakeCopies(const Statement& reader) const {
    const int innermost = parameters_ + reader.depth() - 1;
    return reader.depth() > 0 && std::ranges::none_of(reader.accesses, [&](const Access& store) {
             if (!store.writes()) return false;
             const auto subscripts = affineSubscripts(region_, store);
             const auto moves = [innermost](const Affine& x) { return x.uses(innermost); };
             const auto readsElsewhere = [&store](const Access& other) {
               return other.array == store.array && &other != &store;
             };
             return !subscripts || std::ranges::any_of(reader.accesses, readsElsewhere) ||
                    (store.reads && std::ranges::none_of(*subscripts, moves));
           });
  }

  [[nodiscard]] bool isWorthCopying(int writer) const {
    const Statement& statement = statements_[writer];
    int copies = 0;
    for (const Read& read : reads_)
      copies += static_cast<int>(std::ranges::count(read.copies, writer, &Copy::writer));
    return (copies - 1) * (operationsIn(statement.body) + count(statement.accesses)) <=
           cost::mostRecomputed;
  }

  /// Takes the writers that share most loops with the reader, latest first. They must leave none of
  /// its instances without a value from the same iteration of those loops.
  bool findCopies(Read& read) {
    const Statement& reader = statements_[read.reader];
    int level = 0;
    for (const int w : writers_) level = std::max(level, commonDepth(statements_[w], reader));
    Set open = reader.domain;
    for (const int w : writers_ | std::views::reverse) {
      if (w > read.reader || commonDepth(statements_[w], reader) < level) continue;
      if (open.intersected(region_.context).isIntegerEmpty()) break;
      std::optional<Copy> copy = copyOf(w, read, level);
      if (!copy) return false;
      const Set reached = copy->domain;
      copy->domain = inContext(reached.intersected(open));
      open = open.minus(reached, budget_);
      if (copy->domain.pieces().empty()) continue;
      if (count(copy->domain.pieces()) > mostPiecesOfCopy || mayChangeOperand(*copy, reader, level))
        return false;
      read.copies.insert(read.copies.begin(), std::move(*copy));
    }
    // A reader with more loops than all its writers would compute each value many times.
    const auto isAsDeep = [&](const Copy& x) {
      return statements_[x.writer].depth() >= reader.depth();
    };
    return open.intersected(region_.context).isIntegerEmpty() &&
           std::ranges::any_of(read.copies, isAsDeep);
  }

  /// Without the pieces and constraints that the context makes needless.
  Set inContext(const Set& set) {
    Set result(set.dims());
    for (const Polyhedron& piece : set.pieces())
      if (!Set(piece).intersected(region_.context).isIntegerEmpty()) result.add(piece);
    return result.coalesced().disjoint(budget_);
  }

  /// For all the instances of the reader whose element `w` writes in the same iteration of the
  /// first `level` loops. Nothing unless the element tells which instance of `w` does.
  [[nodiscard]] std::optional<Copy> copyOf(int w, const Read& read, int level) const {
    const Statement& writer = statements_[w];
    const Statement& reader = statements_[read.reader];
    const int first = parameters_ + reader.depth();
    const std::vector<int> places = parametersThen(region_, first, writer.depth());
    const auto stored = affineSubscripts(region_, writer.accesses[writer.body.operands[0].access]);
    const auto loaded = affineSubscripts(region_, reader.accesses[read.access]);
    if (!loaded) return std::nullopt;
    std::vector<Affine> rows;
    rows.reserve(level + loaded->size());
    for (int d = 0; d < level; ++d)
      rows.push_back(Affine::variable(first + d) - Affine::variable(parameters_ + d));
    for (int d = 0; d < count(*loaded); ++d)
      rows.push_back((*stored)[d].renumbered(places) - (*loaded)[d]);
    Conjunction sameElement;
    for (const Affine& row : rows) sameElement.push_back({row, true});
    Copy copy{
        w,
        {},
        writer.domain.moved(first + writer.depth(), places).where(sameElement).projected(first)};
    for (const int v : places) copy.instance.push_back(Affine::variable(v));
    for (int v = first; v < first + writer.depth(); ++v) {
      const auto pivot = std::ranges::find_if(rows, [v](const Affine& x) { return x[v].isUnit(); });
      if (pivot == rows.end()) return std::nullopt;
      const Affine equality = std::exchange(*pivot, Affine());
      for (Affine& row : rows) cancel(row, v, equality);
      for (Affine& value : copy.instance) cancel(value, v, equality);
    }
    return copy;
  }

  /// Whether an element that the writer reads may be stored to, or go out of scope, between the
  /// writer's instance and the reader's. `level` loops lie around both.
  [[nodiscard]] bool mayChangeOperand(const Copy& copy, const Statement& reader, int level) const {
    for (const Access& operand : statements_[copy.writer].accesses) {
      if (operand.array == array_) continue;
      if (region_.arrays[operand.array].scopeDepth > level) return true;
      for (const Statement& other : statements_)
        for (const Access& store : other.accesses)
          if (store.array == operand.array && store.writes() &&
              commonDepth(other, reader) >= level &&
              mayStoreBetween(copy, reader, operand, other, store, level))
            return true;
    }
    return false;
  }

  [[nodiscard]] bool mayStoreBetween(const Copy& copy, const Statement& reader,
                                     const Access& operand, const Statement& other,
                                     const Access& store, int level) const {
    // The variables are the parameters, the three statements' counters, and the subscripts.
    const Statement& writer = statements_[copy.writer];
    const int ofWriter = parameters_ + reader.depth();
    const int ofOther = ofWriter + writer.depth();
    const int rank = region_.arrays[store.array].rank;
    const int ofElement = ofOther + other.depth();
    Conjunction same;
    for (int d = 0; d < writer.depth(); ++d)
      same.push_back({Affine::variable(ofWriter + d) - copy.instance[parameters_ + d], true});
    const std::vector<Affine> subscripts = *affineSubscripts(region_, operand);
    for (int d = 0; d < rank; ++d)
      same.push_back(
          {Affine::variable(ofElement + d) - subscripts[d].composed(copy.instance), true});
    const Set conflicts =
        touchedBy(instancesOf(region_, other), store)
            .moved(ofElement + rank, parametersThen(region_, ofOther, other.depth() + rank))
            .intersected(copy.domain)
            .where(same);
    for (int early = level; early <= commonDepth(writer, other); ++early)
      for (int late = level; late <= commonDepth(other, reader); ++late) {
        const auto isAfter = runsBefore(writer, ofWriter, other, ofOther, early);
        const auto isBefore = runsBefore(other, ofOther, reader, parameters_, late);
        if (isAfter && isBefore && !conflicts.where(*isAfter).where(*isBefore).isIntegerEmpty())
          return true;
      }
    return false;
  }

  [[nodiscard]] Statement statementFor(const Copy& copy, const Statement& reader,
                                       int scalar) const {
    Statement statement = statements_[copy.writer];
    static_cast<Placed&>(statement) = {reader.counters, reader.position, copy.domain};
    for (Access& access : statement.accesses) {
      std::vector<Affine> subscripts = *affineSubscripts(region_, access);
      for (Affine& subscript : subscripts) subscript = subscript.composed(copy.instance);
      access.relation = affineRelation(parameters_ + reader.depth(), subscripts);
    }
    composeIndices(statement.body, copy.instance);
    redirect(statement, statement.body.operands[0].access, scalar);
    return statement;
  }

  /// Makes access number `access` one of `scalar`.
  void redirect(Statement& statement, int access, int scalar) const {
    statement.accesses[access].array = scalar;
    statement.accesses[access].relation = affineRelation(parameters_ + statement.depth(), {});
    dropSubscripts(statement.body, access);
  }

  static void dropSubscripts(Expr& expr, int access) {
    if (expr.access == access) expr.operands.clear();
    for (Expr& operand : expr.operands) dropSubscripts(operand, access);
  }

  /// Puts `copies` in front of statement `s`, within its innermost loop.
  void insertBefore(int s, std::vector<Statement> copies) {
    const Placed place = statements_[s];
    const int depth = place.depth();
    const auto makeRoom = [&](Placed& other) {
      if (commonDepth(other, place) == depth && other.position[depth] >= place.position[depth])
        other.position[depth] += count(copies);
    };
    std::ranges::for_each(statements_, makeRoom);
    std::ranges::for_each(region_.exits, makeRoom);
    for (int k = 0; k < count(copies); ++k) copies[k].position[depth] = place.position[depth] + k;
    statements_.insert(statements_.begin() + s, copies.begin(), copies.end());
  }

  Region& region_;
  std::vector<Statement>& statements_;
  const int array_;
  const int parameters_;
  std::vector<int> writers_;
  std::vector<Read> reads_;
  Budget budget_{forwardingBudget};
};

} // namespace

// The last writers go first: their copies read earlier temporaries, which can then follow them.
void forwardTemporaries(Region& region,
                        const std::function<std::string(const std::string&)>& name) {
  if (std::ranges::count(region.arrays, Array::Reach::Everything, &Array::reach) > 0) return;
  std::vector<std::string> candidates;
  for (const Statement& statement : region.statements | std::views::reverse)
    for (const Access& access : statement.accesses)
      if (const Array& array = region.arrays[access.array]; access.writes() && array.rank > 0 &&
                                                            !array.isLiveOut &&
                                                            !isReadInCall(region, access.array))
        addOnce(candidates, array.name);
  for (const std::string& candidate : candidates) try {
      const auto array = std::ranges::find(region.arrays, candidate, &Array::name);
      Forwarder forwarder(region, static_cast<int>(array - region.arrays.begin()));
      if (forwarder.findCopies()) forwarder.rewrite(name);
    } catch (const OutOfBudget&) {
      continue;
    }
}

} // namespace polyloom
