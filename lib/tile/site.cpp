#include "tile/site.hpp"

#include "model/cost.hpp"
#include "model/naming.hpp"

namespace polyloom {
namespace {

using Mode = Node::Mode;

constexpr std::int64_t mostUnrolled = 27;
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

/// The row for the statements here, without what the loops around fix if that changes no distance.
std::optional<Values> Site::reducedRow(const Values& row) const {
  Values own;
  Values plain;
  bool isFixed = true;
  for (const int s : nest_.statements()) {
    Affine value = (own[s] = row.at(s)).affine;
    const bool isOwnFixed = nest_.isFixed(s, value);
    isFixed = isFixed && isOwnFixed;
    for (int v = region().parameterCount(); v < value.size(); ++v)
      if (value.uses(v) && nest_.isFixed(s, Affine::variable(v))) value.set(v, 0);
    plain[s] = isOwnFixed ? Affine(value.constant()) : value;
  }
  if (own.size() == 1) {
    plain.begin()->second.affine.setConstant(0);
    return isFixed ? std::nullopt : std::optional(plain);
  }
  const auto keepsDistance = [&](const Live& live) {
    return live.pairs.implies(
        Constraint{nest_.distance(live, own) - nest_.distance(live, plain), true});
  };
  const auto dropped = [&](const auto& entry) { return own.at(entry.first) - entry.second; };
  const bool dropsAlike = std::ranges::all_of(
      plain, [&](const auto& entry) { return dropped(entry) == dropped(*plain.begin()); });
  if (isFixed && !isConstant(own) && nest_.isParallel(own)) return std::nullopt;
  if (plain != own && (dropsAlike || isFixed) && std::ranges::all_of(nest_.live(), keepsDistance))
    own = plain;
  return isConstant(own) && isSameForAll(own) ? std::nullopt : std::optional(own);
}

std::optional<Values> Site::nextRow() const {
  if (nest_.pieces().empty()) return std::nullopt;
  for (const Values& row : job_->order)
    if (std::optional<Values> own = reducedRow(row)) return own;
  return std::nullopt;
}

std::vector<Values> Site::rows() const {
  std::vector<Values> result;
  Nest shape = nest_.withoutDependences();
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
    if (isConstant(row) || (!result.empty() && !nest_.isForward(row))) break;
    result.push_back(std::move(row));
  }
  return result;
}

std::vector<int> Site::freeCounters(int s) const {
  std::vector<int> counters = consecutive(region().parameterCount(), statement(s).depth());
  std::erase_if(counters, [&](int v) { return nest_.isFixed(s, Affine::variable(v)); });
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
  for (const int s : nest_.statements()) byDepth[count(freeCounters(s))].push_back(s);
  return byDepth.empty() ? std::vector<int>() : byDepth.rbegin()->second;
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

bool Site::unrollsWhole() const {
  return std::ranges::all_of(nest_.statements(), [&](int s) {
    std::int64_t instances = 1;
    for (const int counter : freeCounters(s)) {
      instances *= constantLength(s, counter).value_or(longestConstant);
      if (instances > mostUnrolled) return false;
    }
    return true;
  });
}

std::string Site::reserve(const Values& row, const std::string& suffix) {
  for (const auto& [known, name] : reserved_)
    if (known == row) return name;
  Values own;
  for (const int s : nest_.statements()) own[s] = row.at(s);
  names_.push_back(unusedName(loopName(region(), own) + suffix, names_));
  reserved_.emplace_back(row, names_.back());
  return names_.back();
}

Node& Site::named(std::string name, const Values& row, Mode mode, int jam) {
  Node node{.kind = Node::Kind::Loop, .name = std::move(name), .mode = mode, .jam = jam};
  for (const int s : nest_.statements()) node.values[s] = row.at(s);
  node.note = std::exchange(note_, "");
  nest_ = nest_.inside(node.values, jam);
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

Node& Site::tiles(const Values& row, std::int64_t size, bool threads) {
  const Values values = tilesOf(row, size);
  const bool joinsTeam = !chain_.empty() && chain_.back().mode == Mode::Parallel;
  const bool isParallel = threads && (hasThreads_ || joinsTeam) && nest_.isParallel(values);
  const Mode mode = isParallel ? Mode::Parallel : Mode::Serial;
  if (size == 1) return loop(values, mode);
  names_.push_back(unusedName(tileName(*this, row), names_));
  return named(names_.back(), values, mode, 1);
}

void Site::wavefront(const std::vector<Values>& tileRows, const std::vector<std::string>& names) {
  Values sum = tileRows[0];
  for (int r = 1; r < count(tileRows); ++r) sum = sum + tileRows[r];
  names_.push_back(unusedName("wave", names_));
  named(names_.back(), sum, Mode::Serial, 1);
  const Mode mode = hasThreads_ ? Mode::Parallel : Mode::Serial;
  for (int r = 0; r < count(tileRows); ++r) {
    names_.push_back(unusedName(names[r], names_));
    named(names_.back(), tileRows[r], r == 0 ? mode : Mode::Serial, 1);
  }
}

Site Site::at(Nest nest) const {
  Site result = *this;
  result.nest_ = std::move(nest);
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
