#include "tile/blocking.hpp"

#include "deps/order.hpp"
#include "model/naming.hpp"
#include "support/text.hpp"

namespace polyloom {
namespace {

constexpr const char* tripSuffix = "_trip";

/// The line of the source loop that `loop` follows, or 0.
int sourceLine(const Region& region, const Node& loop) {
  for (const auto& [s, value] : loop.values)
    if (const int counter = value.size() - 1 - region.parameterCount();
        counter >= 0 && value.isAffine())
      return region.statements[s].counters[counter].line;
  return 0;
}

/// Whether it has one iteration at most, like the loop that gives a counter its last value.
bool runsOnce(const ChosenLoop& chosen) {
  const Region& region = chosen.nest.region();
  return std::ranges::all_of(chosen.nest.pieces(), [&](const Piece& piece) {
    const int depth = region.statements[piece.statement].depth();
    const std::vector<int> second = parametersThen(region, piece.domain.dims(), depth);
    const auto gap = [&](const Node& loop) {
      const Quasi& value = loop.values.at(piece.statement);
      return value.renumbered(second) - value;
    };
    Polyhedron pairs = piece.domain.moved(piece.domain.dims() + depth, second);
    pairs.intersect(piece.domain);
    for (const Node* loop : chosen.outer) pairs.addEquality(gap(*loop));
    return !pairs.allows(gap(*chosen.loop) - 1);
  });
}

class LoopFinder {
public:
  LoopFinder(std::string wanted, Language language)
      : wanted_(std::move(wanted)), language_(language) {}

  /// `here` has the loops around `nodes`, and the instances that reach them.
  void search(std::vector<Node>& nodes, ChosenLoop here) {
    if (nodes.empty() || here.nest.pieces().empty()) return;
    if (nodes[0].kind == Node::Kind::Part) return searchParts(nodes, here);
    Node& node = nodes[0];
    if (node.kind == Node::Kind::Loop) {
      const int line = sourceLine(here.nest.region(), node);
      addOnce(known_, node.name + (line > 0 ? " at line " + std::to_string(line) : ""));
      if (isCalled(here.nest.region(), node, wanted_, language_) ||
          (line > 0 && std::to_string(line) == wanted_)) {
        here.loop = &node;
        lines_.push_back(std::to_string(line));
        found_.push_back(std::move(here));
        return;
      }
      here.outer.push_back(&node);
      here.nest = here.nest.inside(node.values, node.jam);
    }
    search(node.children, std::move(here));
  }

  ChosenLoop theOnlyOne(const Location& where) {
    constexpr int mostShown = 20;
    if (!std::ranges::all_of(found_, runsOnce)) std::erase_if(found_, runsOnce);
    if (count(found_) == 1) return std::move(found_.front());
    if (!found_.empty())
      throw Error(where, "expected " + shown(wanted_) +
                             " to be one loop, but it fits those at lines " + join(lines_, ", "));
    known_.resize(std::min(count(known_), mostShown));
    if (count(known_) == mostShown) known_.back() = "...";
    throw Error(
        where,
        "expected the counter or the line of a loop that is modelled (" +
            (known_.empty() ? "there is none" : join(known_, ", ")) + "), but found " +
            shown(wanted_) +
            "; a loop that is not affine in the counters around it needs markers of its own");
  }

private:
  void searchParts(std::vector<Node>& parts, const ChosenLoop& here) {
    Partition partition = here.nest.partition(parts);
    for (int p = 0; p < count(parts); ++p)
      search(parts[p].children, {here.region, nullptr, here.outer, std::move(partition.parts[p])});
  }

  std::string wanted_;
  Language language_;
  std::vector<std::string> known_;
  std::vector<ChosenLoop> found_;
  std::vector<std::string> lines_;
};

} // namespace

bool countsTrips(const Node& loop) {
  return loop.name.ends_with(tripSuffix);
}

bool isCalled(const Region& region, const Node& loop, const std::string& name, Language language) {
  const auto folded = [language](const std::string& text) {
    return language == Language::Fortran ? lowerCase(text) : text;
  };
  const std::string own = folded(sourceName(region, loop.name));
  return folded(loop.name) == folded(name) || own == folded(name) ||
         own == folded(name) + tripSuffix;
}

ChosenLoop chooseLoop(const Program& program, const std::vector<Dependences>& dependences,
                      std::vector<Plan>& plans, const std::string& nameOrLine) {
  LoopFinder finder(nameOrLine, program.language);
  for (int r = 0; r < count(plans); ++r)
    finder.search(plans[r].tree.children,
                  {r, nullptr, {}, Nest(program.regions[r], dependences[r], plans[r].reassociate)});
  return finder.theOnlyOne({program.path});
}

} // namespace polyloom
