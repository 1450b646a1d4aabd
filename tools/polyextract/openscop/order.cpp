// The instances of an entry are the points (iterators, scattering) of its relation. Each dimension
// of the scattering in turn orders a group of entries: as a position if it is constant for them
// all, not at all if it is one function of their loops so far, and otherwise as a new loop.
// Entries that still tie run one after another, each in the order of its iterators.
#include "openscop/order.hpp"

#include "lower/ranges.hpp"
#include "solve/elimination.hpp"

#include <map>

namespace polyloom::openscop {
namespace {

/// `variable` as an affine function of `known`, if the equalities of each piece give the same one.
std::optional<Affine> functionOf(const Set& points, int variable,
                                 const std::vector<Affine>& known) {
  const int last = count(known);
  std::optional<Affine> result;
  for (const Polyhedron& piece : points.pieces()) {
    const std::vector<int> after = consecutive(last + 1, piece.dims() + piece.locals());
    System system = System{piece.system().equalities, {}}.renumbered(after);
    for (int k = 0; k <= last; ++k)
      system.equalities.push_back(
          (k < last ? known[k] : Affine::variable(variable)).renumbered(after) -
          Affine::variable(k));
    if (!eliminateEqualities(system, last + 1)) continue;
    Affine least; // by Euclid's algorithm, the combination with the least factor of `variable`
    for (Affine row : system.equalities) {
      while (row.size() == last + 1) {
        least.addMultiple(-floorDiv(least[last], row[last]), row);
        std::swap(least, row);
      }
    }
    if (!least[last].isUnit()) return std::nullopt;
    const Affine value = Affine::variable(last) - least[last] * least;
    if (result && *result != value) return std::nullopt;
    result = value;
  }
  return result.value_or(Affine());
}

class Nesting {
public:
  explicit Nesting(const Scop& scop) : scop_(scop), parameters_(count(scop.parameters)) {
    for (const Entry& entry : scop.entries)
      levels_ =
          std::max(levels_, entry.scattering ? entry.scattering->outputs : count(entry.iterators));
    for (int e = 0; e < count(scop.entries); ++e) members_.push_back(memberOf(e));
  }

  std::vector<Nested> run() && {
    int position = 0;
    if (!members_.empty()) arrange(consecutive(0, count(members_)), 0, position);
    auto result = listOf(members_, [&](Member& member) { return std::move(member.nested); });
    std::ranges::sort(result, {}, &Nested::position);
    return result;
  }

private:
  using Group = std::vector<int>;

  struct Member {
    Nested nested;
    /// Over the parameters, the iterators and `levels_` dimensions of the scattering.
    Set scattering;
    /// The parameters and the counters so far, over the same variables.
    std::vector<Affine> known;
  };

  [[nodiscard]] int depthOf(int e) const { return count(scop_.entries[e].iterators); }

  /// Without a scattering, the iterators stand for it. One that is too short ends in zeros.
  [[nodiscard]] Member memberOf(int e) const {
    const std::optional<Relation>& given = scop_.entries[e].scattering;
    const int first = parameters_ + depthOf(e);
    Conjunction rest;
    for (int level = given ? given->outputs : 0; level < levels_; ++level) {
      const bool isIterator = !given && level < depthOf(e);
      rest.push_back({Affine::variable(first + level) -
                          Affine::variable(parameters_ + level, isIterator ? 1 : 0),
                      true});
    }
    Member member;
    member.nested.entry = e;
    member.scattering =
        (given ? given->points : Set(Polyhedron(first))).extended(first + levels_).where(rest);
    member.known = variablesFrom<Affine>(0, parameters_);
    return member;
  }

  [[nodiscard]] std::optional<Affine> valueOf(int e, int variable) const {
    return functionOf(members_[e].scattering, variable, members_[e].known);
  }

  void arrange(const Group& group, int level, int& position) {
    if (level == levels_) {
      for (const int e : group) finish(e, position++);
      return;
    }
    std::map<std::optional<Affine>, Group> byValue;
    for (const int e : group) byValue[valueOf(e, parameters_ + depthOf(e) + level)].push_back(e);
    const std::optional<Affine>& least = byValue.begin()->first;
    const auto isParallel = [&](const auto& part) { return part.first->hasSameTerms(*least); };
    if (least && std::ranges::all_of(byValue, isParallel)) {
      for (const auto& part : byValue) arrange(part.second, level + 1, position);
      return;
    }
    const bool falls =
        std::ranges::all_of(group, [&](int e) { return iteratorAt(e, level, -1) >= 0; });
    for (const int e : group) {
      const int direction = falls ? -1 : 1;
      const int iterator = iteratorAt(e, level, direction);
      addLoop(e, position, parameters_ + depthOf(e) + level, direction,
              iterator < 0 ? "c" + std::to_string(level + 1)
                           : scop_.entries[e].iterators[iterator]);
    }
    ++position;
    int inner = 0;
    arrange(group, level + 1, inner);
  }

  /// The iterator that, times `sign`, is a dimension of the scattering; or -1.
  [[nodiscard]] int iteratorAt(int e, int level, int sign) const {
    const auto known = variablesFrom<Affine>(parameters_, depthOf(e));
    const std::optional<Affine> value =
        functionOf(members_[e].scattering, parameters_ + depthOf(e) + level, known);
    const bool isOne =
        value && !value->isConstant() && *value == Affine::variable(value->size() - 1, sign);
    return isOne ? value->size() - 1 : -1;
  }

  void addLoop(int e, int position, int variable, int direction, const std::string& name) {
    Member& member = members_[e];
    member.nested.position.push_back(position);
    member.nested.counters.push_back({name, direction, scop_.entries[e].location.line});
    member.known.push_back(Affine::variable(variable, direction));
  }

  void finish(int e, int position) {
    const Entry& entry = scop_.entries[e];
    Member& member = members_[e];
    for (int k = 0; k < depthOf(e); ++k) {
      std::optional<Affine> value = valueOf(e, parameters_ + k);
      if (!value) {
        value = Affine::variable(count(member.known));
        addLoop(e, std::exchange(position, 0), parameters_ + k, 1, entry.iterators[k]);
      }
      member.nested.iterators.push_back(std::move(*value));
    }
    member.nested.position.push_back(position);

    const std::vector<Quasi> counters(member.known.begin() + parameters_, member.known.end());
    const Set instances =
        entry.domain ? member.scattering.intersected(entry.domain->points) : member.scattering;
    member.nested.domain = Set(count(member.known));
    for (const Polyhedron& piece : instances.pieces())
      member.nested.domain.add(imageOf(piece, parameters_, counters));
  }

  const Scop& scop_;
  int parameters_;
  int levels_ = 0;
  std::vector<Member> members_;
};

} // namespace

std::vector<Nested> nestOf(const Scop& scop) {
  return Nesting(scop).run();
}

} // namespace polyloom::openscop
