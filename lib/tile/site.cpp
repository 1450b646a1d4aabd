#include "tile/site.hpp"

#include "deps/pipelines.hpp"
#include "deps/staging.hpp"
#include "model/cost.hpp"
#include "model/naming.hpp"

namespace polyloom {
namespace {

using Mode = Node::Mode;

/// Longer loops count as unknown, so that products of lengths cannot overflow.
constexpr std::int64_t longestConstant = 1 << 20;

bool isSameForAll(const Values& row) {
  return std::ranges::all_of(
      row, [&](const auto& entry) { return entry.second == row.begin()->second; });
}

} // namespace

bool isConstant(const Values& row) {
  return std::ranges::all_of(row, [](const auto& entry) { return entry.second.isConstant(); });
}

Values tilesOf(Values row, std::int64_t size) {
  for (auto& [s, value] : row) value = floorDiv(value, size);
  return row;
}

Values operator+(Values a, const Values& b) {
  for (auto& [s, value] : a) value = value + b.at(s);
  return a;
}

std::string tileName(const Site& site, const Values& row) {
  const std::string name = loopName(site.region(), row);
  return name + (name.size() == 1 ? name : "_tile");
}

Node partOf(const std::vector<int>& statements, Nodes children) {
  Node part{.kind = Node::Kind::Part, .children = std::move(children)};
  for (const int s : statements) part.members[s] = {};
  return part;
}

Node partWith(Members members, Nodes children) {
  return {.kind = Node::Kind::Part, .members = std::move(members), .children = std::move(children)};
}

/// `row` for the statements here, or nothing if it orders none of their instances. Terms that the
/// loops around fix are dropped if that changes no distance: inside loop t, `t + i` becomes `i`.
std::optional<Values> Site::reducedRow(const Values& row) const {
  Values own;
  Values plain;
  bool isFixed = true;
  for (const int s : nest_->statements()) {
    Affine value = (own[s] = row.at(s)).affine;
    const bool isOwnFixed = nest_->isFixed(s, value);
    isFixed = isFixed && isOwnFixed;
    for (int v = region().parameterCount(); v < value.size(); ++v)
      if (value.uses(v) && nest_->isFixed(s, Affine::variable(v))) value.set(v, 0);
    plain[s] = isOwnFixed ? Affine(value.constant()) : value;
  }
  if (own.size() == 1) {
    plain.begin()->second.affine.setConstant(0);
    return isFixed ? std::nullopt : std::optional(plain);
  }
  const auto keepsDistance = [&](const Live& live) {
    return live.pairs.implies(
        Constraint{nest_->distance(live, own) - nest_->distance(live, plain), true});
  };
  const auto dropped = [&](const auto& entry) { return own.at(entry.first) - entry.second; };
  const bool dropsAlike = std::ranges::all_of(
      plain, [&](const auto& entry) { return dropped(entry) == dropped(*plain.begin()); });
  if (isFixed && !isConstant(own) && nest_->isParallel(own)) return std::nullopt;
  if (plain != own && (dropsAlike || isFixed) && std::ranges::all_of(nest_->live(), keepsDistance))
    own = plain;
  return isConstant(own) && isSameForAll(own) ? std::nullopt : std::optional(own);
}

std::optional<Values> Site::nextRow() const {
  if (nest_->pieces().empty()) return std::nullopt;
  for (const Values& row : job_->order)
    if (std::optional<Values> own = reducedRow(row)) return own;
  return std::nullopt;
}

std::vector<Values> Site::rows() const {
  std::vector<Values> result;
  Nest shape = nest_->withoutDependences();
  for (const Values& row : job_->order) {
    const std::optional<Values> own = reducedRow(row);
    if (!own) continue;
    const bool isNew = std::ranges::any_of(
        *own, [&](const auto& entry) { return !shape.isFixed(entry.first, entry.second.affine); });
    if (!isNew && !isConstant(*own)) continue;
    result.push_back(*own);
    shape = shape.inside(*own);
  }
  return result;
}

std::vector<Values> Site::band() const {
  std::vector<Values> result;
  for (Values& row : rows()) {
    // Even the first row may run backward: rows() leaves out a row that only orders statements.
    if (isConstant(row) || !nest_->isForward(row)) break;
    result.push_back(std::move(row));
  }
  return result;
}

std::vector<int> Site::freeCounters(int s) const {
  std::vector<int> counters = consecutive(region().parameterCount(), statement(s).depth());
  std::erase_if(counters, [&](int v) { return nest_->isFixed(s, Affine::variable(v)); });
  return counters;
}

int Site::counterOf(int s, const Values& row) const {
  int found = -1;
  for (const int v : freeCounters(s))
    if (row.at(s).uses(v)) found = v;
  return found;
}

std::vector<int> Site::deepest() const {
  std::map<int, std::vector<int>> byDepth;
  for (const int s : nest_->statements()) byDepth[count(freeCounters(s))].push_back(s);
  if (byDepth.empty()) return {};
  // The borders of a sweep come last, so that the first statement is typical of the work.
  std::vector<int>& found = byDepth.rbegin()->second;
  if (found.size() > 1)
    std::ranges::stable_partition(found, [this](int s) { return !isBorder(s); });
  return found;
}

bool Site::isBorder(int s) const {
  const std::vector<int> counters = freeCounters(s);
  return std::ranges::all_of(statement(s).domain.pieces(), [&](const Polyhedron& piece) {
    return std::ranges::any_of(counters,
                               [&](int v) { return polyloom::constantLength(piece, v) == 1; });
  });
}

std::optional<std::int64_t> Site::constantLength(int s, int counter) const {
  if (counter < 0) return 1;
  std::int64_t longest = 0;
  for (const Polyhedron& piece : statement(s).domain.pieces()) {
    const std::optional<Int> length = polyloom::constantLength(piece, counter);
    if (!length || *length > longestConstant) return std::nullopt;
    longest = std::max(longest, length->small());
  }
  return longest;
}

int Site::longLoops(int s, std::int64_t length) const {
  return static_cast<int>(
      std::ranges::count_if(freeCounters(s), [&](int v) { return !isShorterThan(s, v, length); }));
}

bool Site::unrollsWhole() const {
  return std::ranges::all_of(nest_->statements(), [&](int s) {
    std::int64_t instances = 1;
    for (const int counter : freeCounters(s)) {
      instances *= constantLength(s, counter).value_or(longestConstant);
      if (instances > cost::mostUnrolled) return false;
    }
    return true;
  });
}

std::string Site::reserve(const Values& row, const std::string& suffix) {
  for (const auto& [known, name] : reserved_)
    if (known == row) return name;
  Values own;
  for (const int s : nest_->statements()) own[s] = row.at(s);
  names_.push_back(unusedName(loopName(region(), own) + suffix, names_));
  reserved_.emplace_back(row, names_.back());
  return names_.back();
}

Node& Site::named(std::string name, const Values& row, Mode mode, int jam, const TileSize& size) {
  Node node{
      .kind = Node::Kind::Loop, .name = std::move(name), .mode = mode, .jam = jam, .size = size};
  for (const int s : nest_->statements()) node.values[s] = row.at(s);
  node.note = std::exchange(note_, "");
  loops_.push_back(node.values);
  // A band lets a reduction run backward, but the stages of a pipeline would race on it.
  if (!chain_.empty() && chain_.back().mode == Mode::Pipelined &&
      againstPipeline(*aroundLast_, chain_.back().values, node.values))
    chain_.back().mode = Mode::Serial;
  aroundLast_ = nest_;
  // Tiles that shrink for the threads leave the nest as it is: their loop carries no dependence.
  if (size.ratio > 0)
    nest_ = std::make_shared<Nest>(
        nest_->inTile(node.values, Affine::variable(size.origin), size.extent));
  if (!size.isSet()) nest_ = std::make_shared<Nest>(nest_->inside(node.values, jam));
  if (mode != Mode::Serial) hasThreads_ = false;
  isRepeated_ = true;
  isUnrolled_ = mode == Mode::Unrolled;
  isJammed_ = isJammed_ || jam > 1;
  return chain_.emplace_back(std::move(node));
}

Node& Site::loop(const Values& row, Mode mode, int jam) {
  std::string name = reserve(row);
  std::erase_if(reserved_, [&](const auto& entry) { return entry.second == name; });
  return named(std::move(name), row, mode, jam);
}

void Site::namedLoop(const std::string& name, const Values& row, Mode mode) {
  named(names_.emplace_back(unusedName(name, names_)), row, mode, 1);
}

bool Site::mayUseThreads() const {
  return hasThreads_ || (!chain_.empty() && chain_.back().mode == Mode::Parallel);
}

/// A name for a loop over tiles. It differs from the source's counters and parameters too, since
/// the rows below may use it for the tile's origin.
std::string Site::newTileName(const Values& row) {
  std::vector<std::string> taken = names_;
  for (const int s : nest_->statements()) append(taken, variableNames(region(), statement(s)));
  return names_.emplace_back(unusedName(tileName(*this, row), taken));
}

Node& Site::tiles(const Values& row, std::int64_t size, bool threads) {
  const Values values = tilesOf(row, size);
  const bool isParallel = threads && mayUseThreads() && nest_->isParallel(values);
  const Mode mode = isParallel ? Mode::Parallel : Mode::Serial;
  return size == 1 ? loop(values, mode) : named(newTileName(row), values, mode, 1);
}

void Site::sharedTiles(const Values& row, std::int64_t unit, std::int64_t least,
                       std::int64_t most) {
  const std::int64_t units = std::max<std::int64_t>(most / unit, 1);
  if (!mayUseThreads() || job_->options.isPlain) {
    tiles(row, units * unit, true);
    return;
  }
  const TileSize size{.least = static_cast<int>(std::clamp<std::int64_t>(least / unit, 1, units)),
                      .most = static_cast<int>(units)};
  named(newTileName(row), tilesOf(row, unit), Mode::Parallel, 1, size);
  shared_ = row;
}

bool Site::hasSharedTiles(int s, const Values& row) const {
  return shared_.contains(s) && shared_.at(s) == row.at(s);
}

Tiled Site::givenTiles(const Values& row, int dimension, Mode mode) {
  const std::vector<int>& sizes = job_->options.sizes;
  const int size = sizes[std::min(dimension, count(sizes) - 1)];
  if (!(mode == Mode::Parallel ? mayUseThreads() : hasThreads_)) mode = Mode::Serial;
  if (mode == Mode::Pipelined && job_->options.isPlain) mode = Mode::Serial;
  const std::string name = newTileName(row);
  const TileParameters& parameters = job_->parameters;
  if (origins_ == parameters.origins) {
    named(name, tilesOf(row, size), mode, 1);
    return {row, size};
  }
  const TileSize own{.ratio = size,
                     .origin = parameters.firstOrigin() + origins_++,
                     .extent = Affine::variable(parameters.first, size)};
  named(name, row, mode, 1, own);
  return {row, 0, Affine::variable(own.origin), own.extent, name};
}

bool Site::save(int s, const Expr& read, const Pivot& pivot, const std::string& suffix) {
  const std::string text = describe(region(), statement(s), read);
  const Expr* named = findExpression(region(), statement(s), text, true);
  const auto parts = [&](const Values& loop) { return loop.at(s).uses(pivot.counter); };
  if (named == nullptr || *named != read || read.type.spelling.empty() ||
      std::ranges::any_of(loops_, parts) ||
      !obstacleToSaving(*nest_, job_->dependences, s, read, pivot).empty())
    return false;
  nest_ = std::make_shared<Nest>(withSavedPivots(*nest_, job_->dependences, s, read, pivot));
  add({.kind = Node::Kind::Save,
       .name = region().arrays[statement(s).accesses[read.access].array].name + suffix,
       .statement = s,
       .expression = text});
  return true;
}

bool Site::wavefront(const std::vector<Values>& tileRows, const std::vector<std::string>& names) {
  Mode mode = job_->isAsynchronous ? Mode::Pipelined : Mode::Parallel;
  if (!hasThreads_) mode = Mode::Serial;
  if (!job_->isAsynchronous) {
    Values sum = tileRows[0];
    for (int r = 1; r < count(tileRows); ++r) sum = sum + tileRows[r];
    if (!nest_->isForward(sum)) return false;
    namedLoop("wave", sum, Mode::Serial);
  }
  for (int r = 0; r < count(tileRows); ++r) {
    const Mode own = r + 1 < count(tileRows) ? mode : Mode::Serial;
    if (own == Mode::Parallel && !nest_->isParallel(tileRows[r])) return false;
    namedLoop(names[r], tileRows[r], own);
  }
  return true;
}

Site Site::at(Nest nest) const {
  Site result = *this;
  result.nest_ = std::make_shared<Nest>(std::move(nest));
  result.chain_.clear();
  return result;
}

Nodes Site::above(Nodes below) const {
  for (int n = count(chain_) - 1; n >= 0; --n) {
    Node node = chain_[n];
    node.children = std::move(below);
    below = {};
    below.push_back(std::move(node));
  }
  return below;
}

} // namespace polyloom
