#include "lower/loops.hpp"

#include "lower/guards.hpp"
#include "lower/ranges.hpp"
#include "sets/lattice.hpp"

namespace polyloom {
namespace {

using Mode = Node::Mode;

/// A loop is cut into at most this many loops.
constexpr int mostParts = 7;
/// The same for a loop that would otherwise cross gaps between its statements.
constexpr int mostPartsWithGaps = 31;
/// After this many statements have been written, loops are not cut any more.
constexpr int mostStatements = 600;
/// The same for cuts through the statements of a loop that is not innermost.
constexpr int mostInOuterCuts = 60;

/// The one value that `rows` can leave for `variable`.
std::optional<Quasi> onlyValue(const std::vector<Affine>& rows, int variable) {
  std::optional<Quasi> value;
  for (const Affine& upper : rows)
    for (const Affine& lower : rows) {
      if (upper[variable].sign() > 0 || lower[variable] != -upper[variable]) continue;
      const Affine room = upper + lower;
      if (room.isConstant() && room.constant() < lower[variable] && !(value && value->isAffine()))
        value = boundFrom(upper, variable);
    }
  return value;
}

/// Whether `row` and one of `rows` leave a constant number of values between them.
bool closesWindow(const Affine& row, const std::vector<Affine>& rows) {
  return std::ranges::any_of(rows, [&](const Affine& other) { return (row + other).isConstant(); });
}

/// Whether `rows` make a window that moves with one of `variables`.
bool slidesWith(const std::vector<int>& variables, const std::vector<Affine>& rows) {
  return std::ranges::any_of(rows, [&](const Affine& row) {
    return std::ranges::any_of(variables, [&](int v) { return row.uses(v); }) &&
           closesWindow(row, rows);
  });
}

std::optional<Affine> affineLimit(const Limit& limit) {
  if (limit.size() != 1 || limit[0].size() != 1 || !limit[0][0].isAffine()) return std::nullopt;
  return limit[0][0].affine;
}

bool hasLoop(const Outline& outline) {
  return outline.kind == Outline::Kind::Loop || std::ranges::any_of(outline.children, hasLoop);
}

int leavesIn(const Outline& outline) {
  if (outline.kind == Outline::Kind::Leaf || outline.isOneStatement) return 1;
  int leaves = 0;
  for (const Outline& child : outline.children) leaves += leavesIn(child);
  return leaves;
}

/// Whether several statements lie in one innermost loop, where their tests would run at each point.
bool sharesInnermost(const Outline& outline) {
  if (outline.kind == Outline::Kind::Loop && !hasLoop(outline.children[0]))
    return leavesIn(outline) > 1;
  return std::ranges::any_of(outline.children, sharesInnermost);
}

/// A leaf, with the shadows of its domain by their number of dimensions.
struct Shadowed {
  const Outline* leaf = nullptr;
  std::vector<Polyhedron> shadows;
};
using Leaves = std::vector<const Shadowed*>;

/// What is known at a point of the code.
struct CodePoint {
  /// Over the parameters and the loops around.
  Polyhedron context;
  /// Those that may still run.
  Leaves leaves;
  /// The variables of the parallel loops that end right here, and those that they determine.
  std::vector<int> team;
  bool isInParallel = false;
  /// Below a jammed loop that carries dependences, each loop must stay whole.
  bool keepsShape = false;
};

/// A stretch of a loop's range.
struct Stretch {
  std::vector<Affine> cuts;
  Leaves leaves;
};

class Scanner {
public:
  Scanner(const Outline& root, const Polyhedron& context) { prepare(root, context); }

  Code write(const Outline& outline, const Polyhedron& context) {
    CodePoint place{context};
    for (const auto& entry : leaves_) place.leaves.push_back(&entry.second);
    return write(outline, place);
  }

private:
  void prepare(const Outline& outline, const Polyhedron& context) {
    for (const Outline& child : outline.children) prepare(child, context);
    if (outline.kind != Outline::Kind::Leaf) return;
    if (outline.domain.intersected(context).isIntegerEmpty()) return;
    Shadowed& own = leaves_[&outline];
    own = {&outline, std::vector<Polyhedron>(outline.domain.dims() + 1, Polyhedron(0))};
    Polyhedron shadow = outline.domain;
    for (int dims = shadow.dims(); dims > context.dims(); --dims) {
      shadow = Polyhedron(dims, shadow.system()).shadow().gist(context);
      own.shadows[dims] = shadow;
    }
  }

  void collect(const Outline& outline, const Leaves& alive, Leaves& found) const {
    for (const Outline& child : outline.children) collect(child, alive, found);
    const auto known = leaves_.find(&outline);
    if (known != leaves_.end() && contains(alive, &known->second)) found.push_back(&known->second);
  }

  Code write(const Outline& outline, const CodePoint& place) {
    switch (outline.kind) {
    case Outline::Kind::Sequence: return sequence(outline, place);
    case Outline::Kind::Loop: return loops(outline, place);
    case Outline::Kind::Versions: return versions(outline, place);
    case Outline::Kind::Test: return test(outline, place);
    default: return statement(outline, place);
    }
  }

  Code sequence(const Outline& outline, CodePoint place) {
    if (outline.children.size() > 1 || !outline.buffers.empty() || !outline.note.empty())
      place.team.clear();
    Code block{.note = outline.note, .buffers = outline.buffers};
    for (const Outline& child : outline.children) block.children.push_back(write(child, place));
    return tidied(std::move(block));
  }

  Code statement(const Outline& leaf, const CodePoint& place) {
    Leaves own;
    collect(leaf, place.leaves, own);
    if (own.empty() || leaf.domain.intersected(place.context).isIntegerEmpty()) return {};
    ++statements_;
    Code code{.kind = Code::Kind::Statement, .action = leaf.action};
    std::vector<Conjunction> tests = remainingTests(leaf.domain, place.context);
    if (tests.empty()) return {};
    if (tests.size() == 1) return guarded(std::move(tests[0]), std::move(code));
    return {.kind = Code::Kind::If, .condition = std::move(tests), .children = {std::move(code)}};
  }

  Code test(const Outline& outline, CodePoint place) {
    place.team.clear();
    Code code{.kind = Code::Kind::Test, .action = outline.action};
    for (const Outline& child : outline.children) code.children.push_back(write(child, place));
    return std::ranges::all_of(code.children, &Code::isEmpty) ? Code() : code;
  }

  Code versions(const Outline& outline, CodePoint place) {
    place.team.clear();
    const Polyhedron wanted = Polyhedron(place.context.dims()).where(outline.condition);
    CodePoint special = place;
    special.context.intersect(wanted);
    const Outline& general = outline.children.back();
    if (special.context.isIntegerEmpty()) return write(general, place);
    std::vector<Conjunction> tests = remainingTests(wanted, place.context);
    if (tests.size() != 1) return write(general, place);
    if (tests[0].empty()) return write(outline.children[0], place);
    Code code{.kind = Code::Kind::If, .condition = std::move(tests)};
    code.children.push_back(write(outline.children[0], special));
    if (const Conjunction& only = code.condition[0]; only.size() == 1 && !only[0].isEquality)
      place.context.addInequality(-only[0].value - 1);
    code.children.push_back(write(general, place));
    if (code.children[0].isEmpty() && !code.children[1].isEmpty()) {
      Conjunction all = std::move(code.condition[0]);
      code.condition.clear();
      for (const Constraint& test : all) append(code.condition, negated({test}));
      code.children.erase(code.children.begin());
      return code;
    }
    if (!code.children[1].isEmpty()) return code;
    return guarded(std::move(code.condition[0]), std::move(code.children[0]));
  }

  /// The leaf's shadow on the loop that comes next at `place`, within `cuts`.
  static Polyhedron shadowOf(const Shadowed& leaf, const CodePoint& place,
                             const std::vector<Affine>& cuts) {
    Polyhedron shadow = leaf.shadows[place.context.dims() + 1];
    for (const Affine& cut : cuts) shadow.addInequality(cut);
    return shadow;
  }

  static Stretch narrowed(Stretch stretch, const CodePoint& place) {
    std::erase_if(stretch.leaves, [&](const Shadowed* leaf) {
      return shadowOf(*leaf, place, stretch.cuts).intersected(place.context).isIntegerEmpty();
    });
    return stretch;
  }

  /// The two sides of a bound of one leaf that another leaf passes, in order. Unless
  /// `splitsLeaves`, each leaf must lie on one side.
  static std::vector<Stretch> halves(const Stretch& whole, const CodePoint& place,
                                     bool splitsLeaves) {
    const int variable = place.context.dims();
    std::vector<Affine> tried;
    for (const Shadowed* leaf : whole.leaves) {
      for (const Affine& row : boundsOn(leaf->shadows[variable + 1], variable)) {
        if (contains(tried, row)) continue;
        tried.push_back(row);
        const auto side = [&](const Affine& cut) {
          Stretch part = whole;
          part.cuts.push_back(cut);
          return narrowed(std::move(part), place);
        };
        Stretch outside = side(-row - 1);
        if (outside.leaves.empty()) continue;
        Stretch inside = side(row);
        if (!splitsLeaves && inside.leaves.size() + outside.leaves.size() > whole.leaves.size())
          continue;
        if (row[variable].sign() > 0) return {std::move(outside), std::move(inside)};
        return {std::move(inside), std::move(outside)};
      }
    }
    return {};
  }

  /// Nothing if there would be too many.
  static std::vector<Stretch> stretches(const Stretch& whole, const CodePoint& place,
                                        bool splitsLeaves, int most = mostParts) {
    std::vector<Stretch> result = {whole};
    for (int k = 0; k < count(result);) {
      std::vector<Stretch> two;
      if (result[k].leaves.size() > 1) two = halves(result[k], place, splitsLeaves);
      if (two.empty()) {
        ++k;
        continue;
      }
      if (splitsLeaves && count(result) == most) return {};
      result[k] = std::move(two[1]);
      result.insert(result.begin() + k, std::move(two[0]));
    }
    return result;
  }

  /// A test that the loop does not change, and that holds for some leaves and fails for the others.
  static std::optional<Affine> separatingTest(const Stretch& whole, const CodePoint& place) {
    const int variable = place.context.dims();
    const auto reached = [&](const Affine& side) {
      return narrowed({{side}, whole.leaves}, place).leaves.size();
    };
    std::vector<Affine> tried;
    for (const Shadowed* leaf : whole.leaves)
      for (const Affine& row : leaf->shadows[variable + 1].system().inequalities) {
        if (row.uses(variable) || contains(tried, row)) continue;
        tried.push_back(row);
        if (const std::size_t failing = reached(-row - 1);
            failing > 0 && reached(row) + failing == whole.leaves.size())
          return row;
      }
    return std::nullopt;
  }

  /// One loop for each outcome of `test`. A compiler does this by itself only at `-O3`.
  Code unswitched(const Outline& outline, const Affine& test, const CodePoint& outer) {
    Code block;
    for (const Affine& side : {test, -test - 1}) {
      CodePoint place = outer;
      place.context.addInequality(side);
      place.team.clear();
      block.children.push_back(guarded({{side}}, loops(outline, place)));
    }
    return tidied(std::move(block));
  }

  Code loops(const Outline& outline, const CodePoint& place) {
    Stretch whole;
    collect(outline, place.leaves, whole.leaves);
    whole = narrowed(std::move(whole), place);
    if (whole.leaves.empty()) return {};
    const LoopTraits& traits = outline.loop;
    const bool staysWhole =
        traits.isTile || traits.isOnThreads() || traits.isPaced || statements_ > mostStatements;
    if (staysWhole) return loop(outline, whole, place);
    if (place.keepsShape) return loopBelowJam(outline, whole, place);
    if (whole.leaves.size() > 1 && !hasLoop(outline.children[0]))
      if (const std::optional<Affine> test = separatingTest(whole, place))
        return unswitched(outline, *test, place);
    std::vector<Stretch> parts;
    // A statement that leaves the region is long, and should be written once.
    const auto leaves = [](const Shadowed* leaf) {
      return anyExpr(leaf->leaf->action.body,
                     [](const Expr& part) { return part.kind == Expr::Kind::Leave; });
    };
    const bool hasRoom =
        statements_ < mostInOuterCuts && std::ranges::none_of(whole.leaves, leaves);
    if (traits.jam > 1 || !hasLoop(outline.children[0]) || (hasRoom && sharesInnermost(outline)))
      parts = stretches(whole, place, true);
    if (parts.empty()) parts = betweenGaps(outline, whole, place);
    if (parts.empty()) parts = stretches(whole, place, false);
    Code block;
    for (const Stretch& part : parts) block.children.push_back(loop(outline, part, place));
    return tidied(std::move(block));
  }

  /// Nothing unless the loop has gaps, and few enough parts. One that is not innermost is cut only
  /// if each statement takes one value or a moving window.
  static std::vector<Stretch> betweenGaps(const Outline& outline, const Stretch& whole,
                                          const CodePoint& place) {
    const int variable = place.context.dims();
    const auto isShort = [&](const Shadowed* leaf) {
      const std::vector<Affine> rows = boundsOn(leaf->shadows[variable + 1], variable);
      return onlyValue(rows, variable) || slidesWith(consecutive(0, variable), rows);
    };
    if (whole.leaves.size() == 1 ||
        (hasLoop(outline.children[0]) && !std::ranges::all_of(whole.leaves, isShort)) ||
        !rangeIn(whole, place, {}).hasGaps)
      return {};
    return stretches(whole, place, true, mostPartsWithGaps);
  }

  /// The jammed iterations go through a loop that is cut one after another. That costs less than
  /// crossing its gaps.
  Code loopBelowJam(const Outline& outline, const Stretch& whole, const CodePoint& outer) {
    const std::vector<Stretch> parts = betweenGaps(outline, whole, outer);
    if (parts.empty()) return loop(outline, whole, outer);
    CodePoint place = outer;
    place.keepsShape = false;
    Code block{.note = "the parts of loop " + outline.loop.name, .loop = {.carries = true}};
    for (const Stretch& part : parts) block.children.push_back(loop(outline, part, place));
    return tidied(std::move(block));
  }

  /// Loops that share a team must form a box, so their bounds do not use each other's variables.
  static Range rangeIn(const Stretch& stretch, const CodePoint& place, const std::vector<int>& team,
                       bool isTight = false) {
    const auto withoutTeam = [&team](const Polyhedron& set) {
      if (team.empty()) return set;
      std::vector<int> where = consecutive(0, set.dims());
      for (const int v : team) where[v] = -1;
      return set.moved(set.dims(), where).shadow();
    };
    std::vector<Polyhedron> shadows;
    for (const Shadowed* leaf : stretch.leaves)
      addOnce(shadows, withoutTeam(shadowOf(*leaf, place, stretch.cuts)));
    Range range = rangeOf(shadows, withoutTeam(place.context), isTight);
    if (range.lower.empty() || range.upper.empty()) throw Unscannable("a loop has no bound");
    const int variable = place.context.dims();
    for (const Affine& cut : stretch.cuts) {
      Polyhedron known = place.context.extended(variable + 1);
      for (const Affine& row : range.rows) known.addInequality(row);
      if (known.implies(cut)) continue;
      range.rows.push_back(cut);
      for (std::vector<Quasi>& list : cut[variable].sign() > 0 ? range.lower : range.upper)
        addExtreme(list, boundFrom(cut, variable), cut[variable].sign());
    }
    return range;
  }

  Code loop(const Outline& outline, const Stretch& stretch, const CodePoint& outer) {
    const int variable = outer.context.dims();
    Code code{.kind = Code::Kind::Loop, .variable = variable, .loop = outline.loop};
    LoopTraits& traits = code.loop;
    std::vector<Lattice> strides;
    for (const Shadowed* leaf : stretch.leaves)
      addOnce(strides, traits.span.isZero() ? latticeOf(leaf->leaf->domain, variable) : Lattice());
    // In a team it would have to visit the points between its strides, or beside its window.
    const bool isSparse = !contains(strides, Lattice());
    if (traits.mode == Mode::Parallel && outer.isInParallel &&
        (outer.team.empty() || isSparse ||
         slidesWith(outer.team, rangeIn(stretch, outer, {}).rows)))
      traits.mode = Mode::Serial;
    const bool isParallel = traits.mode == Mode::Parallel;
    const std::vector<int> team = isParallel ? outer.team : std::vector<int>();
    Range range = rangeIn(stretch, outer, team, traits.mode == Mode::Serial && !traits.isTile);
    CodePoint place = outer;
    place.context = outer.context.extended(variable + 1);
    place.leaves = stretch.leaves;
    const std::optional<Quasi> only = onlyValue(range.rows, variable);
    const bool isExact = traits.mode == Mode::Pipelined || traits.isPaced || !traits.span.isZero();
    if (only && !outer.keepsShape && !isExact)
      return once(outline, *only, stretch, std::move(place));

    if (!traits.span.isZero()) stepByTiles(code, range);
    code.lower = std::move(range.lower);
    code.upper = std::move(range.upper);
    place.team = team;
    if (isParallel) place.team.push_back(variable);
    place.isInParallel = place.isInParallel || isParallel;
    place.keepsShape = place.keepsShape || (traits.jam > 1 && traits.carries);
    const bool interleaves = strides.size() > 1 && traits.jam == 1 && !place.keepsShape && !isExact;
    const std::optional<Lattice> period =
        interleaves ? commonPeriod(strides, affineLimit(code.lower)) : std::nullopt;
    if (!period) {
      for (const Affine& row : range.rows) place.context.addInequality(row);
      if (isSparse && strides.size() == 1) useStride(code, strides[0], place, outer.context);
    }
    Code body = period ? periodicBody(code, *period, range.rows, outline.children[0], place)
                       : write(outline.children[0], place);
    if (body.isEmpty()) return {};
    Conjunction tests = liftTests(body, isParallel ? place.team : std::vector{variable});
    code.children.push_back(std::move(body));
    return guarded(std::move(tests), std::move(code));
  }

  /// `range` has the origins of all tiles that hold something. The last of those that hold the
  /// least value comes first, and each further one starts where the one before ends.
  static void stepByTiles(Code& code, Range& range) {
    const Affine skipped = code.loop.span - 1;
    code.step = 0;
    for (std::vector<Quasi>& list : range.lower)
      for (Quasi& first : list) first = first + skipped;
    for (Affine& row : range.rows)
      if (row[code.variable].sign() > 0) row -= row[code.variable] * skipped;
  }

  /// A loop of one iteration is just its body.
  Code once(const Outline& outline, const Quasi& value, const Stretch& stretch, CodePoint place) {
    const int variable = place.context.dims() - 1;
    place.context.addEquality(value - Affine::variable(variable));
    Polyhedron inside(variable + 1);
    for (const Affine& cut : stretch.cuts) inside.addInequality(cut);
    const Polyhedron before = place.context;
    place.context.intersect(inside);
    if (place.context.isIntegerEmpty()) return {};
    if (!value.isAffine()) place.team.clear();
    if (std::ranges::any_of(place.team, [&](int v) { return value.uses(v); }))
      place.team.push_back(variable);
    Code body = write(outline.children[0], place);
    if (!stretch.cuts.empty())
      body = guarded(remainingTests(inside, before).at(0), std::move(body));
    if (value.isAffine() || !uses(body, variable)) {
      substitute(body, variable, value);
      return body;
    }
    Conjunction tests = liftTests(body, {variable});
    return guarded(std::move(tests),
                   withValue(variable, outline.loop.name, {{value}}, 1, std::move(body)));
  }

  /// Makes `code` step from period to period, and returns a body with a part for each place in one.
  ///
  ///     for j                         for j step 3
  ///       if (j % 3 == 1) S(j)   =>     S(j + 1)
  ///       if (j % 3 == 2) T(j)          T(j + 2)
  Code periodicBody(Code& code, const Lattice& period, const std::vector<Affine>& rows,
                    const Outline& outline, CodePoint place) {
    code.step = period.step;
    for (std::vector<Quasi>& list : code.lower)
      for (Quasi& first : list) first = first - floorMod(first - period.offset, period.step);
    place.team.clear();
    Polyhedron range(code.variable + 1);
    for (const Affine& row : rows) range.addInequality(row);
    Code block;
    for (Int residue = 0; residue < period.step; residue += 1) {
      const Quasi start = Affine::variable(code.variable) - residue;
      Polyhedron known = place.context.where({period.on(code.variable, residue)});
      if (code.lower.size() == 1)
        for (const Quasi& first : code.lower[0]) known.addInequality(start - first);
      if (code.upper.size() == 1)
        for (const Quasi& last : code.upper[0]) known.addInequality(last - start);
      CodePoint inside = place;
      inside.context = known.intersected(range);
      std::erase_if(inside.leaves, [&](const Shadowed* leaf) {
        return leaf->leaf->domain.intersected(inside.context).isIntegerEmpty();
      });
      if (inside.leaves.empty()) continue;
      Code part = guarded(remainingTests(range, known).at(0), write(outline, inside));
      substitute(part, code.variable, Affine::variable(code.variable) + residue);
      block.children.push_back(std::move(part));
    }
    return tidied(std::move(block));
  }

  static void useStride(Code& code, const Lattice& stride, CodePoint& place,
                        const Polyhedron& outer) {
    code.step = stride.step;
    for (std::vector<Quasi>& list : code.lower)
      for (Quasi& first : list) {
        const Quasi gap = floorMod(stride.offset - first, stride.step);
        if (!outer.implies(-gap)) first = first + gap;
      }
    place.context.add({stride.on(code.variable)});
  }

  std::map<const Outline*, Shadowed> leaves_;
  int statements_ = 0;
};

} // namespace

Code writeLoops(const Outline& outline, const Polyhedron& context) {
  return Scanner(outline, context).write(outline, context);
}

} // namespace polyloom
