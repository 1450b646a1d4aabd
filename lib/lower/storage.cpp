#include "lower/outlining.hpp"
#include "lower/ranges.hpp"

namespace polyloom {
namespace {

/// The elements of a temporary's copies that one access touches.
struct Touch {
  int statement = 0;
  bool isCertainWrite = false;
  /// Over the parameters, the statement's counters and the subscripts.
  Polyhedron points;
  /// The temporary's counters, then the subscripts; affine in the counters where that is possible.
  std::vector<Quasi> coordinates;
  /// The value of the vector loop around it, if any.
  Quasi lane;
};

std::vector<Touch> touchesOf(const Temporary& temporary, const Step& step, const Region& region) {
  const int parameters = region.parameterCount();
  const int rank = region.arrays[temporary.array].rank;
  std::vector<Touch> touches;
  for (const Reached& reached : piecesBelow(step)) {
    const int s = reached.piece.statement;
    if (!contains(temporary.statements, s)) continue;
    const Statement& statement = region.statements[s];
    for (const Access& access : statement.accesses) {
      if (access.array != temporary.array) continue;
      Touch touch{s, access.write == Access::Write::Must, Polyhedron(0)};
      touch.coordinates = variablesFrom(parameters, temporary.depth);
      const std::optional<std::vector<Affine>> subscripts = affineSubscripts(region, access);
      for (int d = 0; d < rank; ++d)
        touch.coordinates.emplace_back(
            subscripts ? (*subscripts)[d] : Affine::variable(parameters + statement.depth() + d));
      for (const Node* loop : reached.loops)
        if (loop->mode == Node::Mode::Vector) touch.lane = loop->values.at(s);
      const Set points = access.relation.intersected(reached.piece.domain);
      for (const Polyhedron& piece : points.pieces()) touches.emplace_back(touch).points = piece;
    }
  }
  return touches;
}

/// Whether the loops around fix the coordinate, to the same value for all.
bool isFixed(const std::vector<Touch>& touches, int coordinate, const StepScope& scope) {
  std::vector<Quasi> values;
  for (const Touch& touch : touches) {
    const Quasi& value = touch.coordinates[coordinate];
    const int variables = scope.parameters() + scope.region->statements[touch.statement].depth();
    if (value.size() > variables) return false;
    const std::optional<Quasi> fixed =
        scope.placement(touch.statement, scope.valuesOf(touch.statement)).express(value);
    if (!fixed) return false;
    addOnce(values, *fixed);
  }
  return values.size() <= 1;
}

Polyhedron imageWith(const Touch& touch, std::vector<Quasi> more, const StepScope& scope) {
  std::vector<Quasi> values = scope.valuesOf(touch.statement);
  append(values, std::move(more));
  return imageOf(touch.points, scope.parameters(), values);
}

/// Only the context may tell that `line[n - 1]` does not lie before `line[0]`.
std::vector<Polyhedron> withinContext(const std::vector<Polyhedron>& pieces, const Region& region) {
  std::vector<Polyhedron> result;
  for (const Polyhedron& piece : pieces) {
    const Set context = region.context.moved(piece.dims(), consecutive(0, region.context.dims()));
    append(result, context.intersected(piece).pieces());
  }
  return result;
}

/// The coordinates in the order of the buffer's dimensions: one that follows vector lanes is last.
std::vector<int> layoutOf(const std::vector<Touch>& touches, int coordinates) {
  std::vector<int> order = consecutive(0, coordinates);
  std::ranges::stable_partition(order, [&](int coordinate) {
    return std::ranges::none_of(touches, [&](const Touch& touch) {
      return !touch.lane.isConstant() && (touch.coordinates[coordinate] - touch.lane).isConstant();
    });
  });
  return order;
}

Outline lastValues(const std::vector<Touch>& touches, const Stored& stored,
                   const StepScope& scope) {
  const Temporary& temporary = *stored.temporary;
  const Array& array = scope.region->arrays[temporary.array];
  const int first = scope.parameters() + count(scope.loops);
  const int coordinates = temporary.depth + array.rank;
  std::vector<int> where = consecutive(0, scope.parameters());
  append(where, consecutive(first, coordinates));
  const Set last = temporary.lastValues.moved(first + coordinates, where);
  if (last.pieces().empty()) return {};
  Set written(last.dims());
  for (const Touch& touch : touches)
    if (touch.isCertainWrite)
      written.unite(last.intersected(imageWith(touch, touch.coordinates, scope)));

  Action action;
  std::vector<Expr> real;
  for (const int v : consecutive(first + temporary.depth, array.rank))
    real.push_back(action.index(Affine::variable(v)));
  std::vector<Expr> copy;
  copy.reserve(stored.coordinates.size());
  for (int d = 0; d < count(stored.coordinates); ++d)
    copy.push_back(
        action.index(Affine::variable(first + stored.coordinates[d]) - stored.offsets[d]));
  action.body = assignment(element(temporary.array, array.type, std::move(real)),
                           element(stored.memory, array.type, std::move(copy)));
  Outline result{.note = "the last value of " + array.name};
  const Set merged = written.coalesced();
  for (const Polyhedron& piece : merged.pieces())
    result.children.push_back(
        Outline::nest(std::vector<std::string>(coordinates, "last"), Outline::leaf(piece, action)));
  return result;
}

} // namespace

Outline storeTemporary(const Temporary& temporary, const Step& step, StepScope& scope,
                       Outline& sequence) {
  const Array& array = scope.region->arrays[temporary.array];
  const std::vector<Touch> touches = touchesOf(temporary, step, *scope.region);
  Stored stored{&temporary};
  Buffer buffer{array.reach == Array::Reach::Local ? array.name : array.name + "_own", array.type};
  buffer.holdsCopies = true;
  buffer.isFilled = std::ranges::all_of(temporary.statements, [&](int s) {
    return std::ranges::all_of(scope.region->statements[s].accesses, [&](const Access& access) {
      return access.array != temporary.array ||
             (access.isCertain && access.write != Access::Write::May);
    });
  });
  // A compiler that cannot tell that the last value was written warns in the user's own code.
  if (array.rank == 0 && !temporary.lastValues.pieces().empty()) buffer.isFilled = false;
  for (const int coordinate : layoutOf(touches, temporary.depth + array.rank)) {
    const auto isRepeatedBy = [&](int other) {
      return std::ranges::all_of(touches, [&](const Touch& touch) {
        return touch.coordinates[other] == touch.coordinates[coordinate];
      });
    };
    if (std::ranges::any_of(stored.coordinates, isRepeatedBy) ||
        isFixed(touches, coordinate, scope))
      continue;
    std::vector<Polyhedron> pieces;
    for (const Touch& touch : touches)
      addOnce(pieces, imageWith(touch, {touch.coordinates[coordinate]}, scope));
    std::optional<Box> box = boxOf(pieces, scope.sizes);
    if (!box) box = boxOf(withinContext(pieces, *scope.region), scope.sizes);
    if (!box) throw Unscannable("no size is found for the copies of " + array.name);
    if (constantOf(box->extent) == Int(1)) continue;
    stored.coordinates.push_back(coordinate);
    stored.offsets.push_back(box->offset);
    buffer.extents.push_back(box->extent);
  }
  stored.memory = scope.declare(std::move(buffer), sequence);
  scope.stored.push_back(stored);
  return lastValues(touches, stored, scope);
}

} // namespace polyloom
