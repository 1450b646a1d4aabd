#include "steps.hpp"

#include <set>

namespace polyloom::view {
namespace {

/// Indices of instances.
using Crowd = std::vector<int>;

/// The instances that reach each of a node's children.
std::vector<Crowd> sharedOut(const Scene& scene, const Node& node, const Crowd& crowd) {
  std::vector<Crowd> shares(node.children.size());
  for (const int k : crowd) {
    const Instance& instance = scene.instances[k];
    const auto child = std::ranges::find_if(node.children, [&](const Node& part) {
      if (part.kind == Node::Kind::Loop) return part.values.contains(instance.statement);
      const auto member = part.members.find(instance.statement);
      return part.kind != Node::Kind::Part ||
             (member != part.members.end() && holdsAt(member->second, instance.point));
    });
    if (child != node.children.end()) shares[child - node.children.begin()].push_back(k);
  }
  return shares;
}

bool isTileLoop(const Node& node) {
  return std::ranges::any_of(node.values, [](const auto& entry) {
    return !entry.second.isAffine() && entry.second.affine.isConstant();
  });
}

class Runner {
public:
  explicit Runner(Scene& scene) : scene_(scene) {}

  /// Returns the step after the last.
  int run(const Node& node, const Crowd& crowd, int start) {
    if (crowd.empty()) return start;
    if (node.kind != Node::Kind::Loop) return runBelow(node, crowd, start);
    if (node.mode == Node::Mode::Pipelined && !node.children.empty() &&
        node.children[0].kind == Node::Kind::Loop)
      return runPipeline(node, crowd, start);
    const bool isAtOnce = node.mode == Node::Mode::Parallel || node.mode == Node::Mode::Vector;
    int end = start;
    for (const auto& entry : iterationsOf(node, crowd))
      end = std::max(end, runBelow(node, entry.second, isAtOnce ? start : end));
    return end;
  }

private:
  /// Numbers them too, if they are tiles.
  std::map<Int, Crowd> iterationsOf(const Node& loop, const Crowd& crowd) {
    std::map<Int, Crowd> iterations;
    for (const int k : crowd) {
      const Instance& instance = scene_.instances[k];
      if (const auto value = loop.values.find(instance.statement); value != loop.values.end())
        iterations[value->second.at(instance.point)].push_back(k);
    }
    for (const auto& [value, iteration] : iterations) {
      if (!endsTiles(loop) || scene_.instances[iteration[0]].tile >= 0) continue;
      for (const int k : iteration) scene_.instances[k].tile = tiles_;
      ++tiles_;
    }
    return iterations;
  }

  /// An iteration of the inner loop waits for those up to the same value in the earlier rows.
  int runPipeline(const Node& loop, const Crowd& crowd, int start) {
    const Node& inner = loop.children[0];
    std::map<Int, int> ends;
    int last = start;
    for (const auto& row : iterationsOf(loop, crowd)) {
      for (const auto& [value, iteration] : iterationsOf(inner, row.second)) {
        int ready = start;
        for (const auto& [other, end] : ends) ready = other <= value ? std::max(ready, end) : ready;
        ends[value] = runBelow(inner, iteration, ready);
        last = std::max(last, ends[value]);
      }
    }
    return last;
  }

  /// A note on a loop says that another shape starts there.
  static bool endsTiles(const Node& loop) {
    return isTileLoop(loop) && (loop.children.empty() || !isTileLoop(loop.children[0]) ||
                                !loop.children[0].note.empty());
  }

  int runBelow(const Node& node, Crowd crowd, int step) {
    const std::vector<Crowd> shares = sharedOut(scene_, node, crowd);
    for (int c = 0; c < count(shares); ++c) step = run(node.children[c], shares[c], step);
    if (!shares.empty()) return step;
    std::ranges::sort(crowd, {}, [this](int k) { return originalTime(scene_, k); });
    for (const int k : crowd) scene_.instances[k].step = step++;
    return step;
  }

  Scene& scene_;
  int tiles_ = 0;
};

/// A loop of a mapping, or the rank of a statement's part among its siblings.
struct Row {
  Axis axis;
  Quasi value;
  bool isLoop = false;
};

/// The rows of `statement` below `parent`, outermost first.
void gatherRows(const Node& parent, int statement, std::vector<Row>& rows) {
  for (int c = 0; c < count(parent.children); ++c) {
    const Node& node = parent.children[c];
    if (node.values.contains(statement))
      rows.push_back({{node.name, node.mode == Node::Mode::Parallel ? "parallel " : ""},
                      node.values.at(statement),
                      true});
    else if (node.members.contains(statement))
      rows.push_back({{"row " + std::to_string(rows.size()), "order"}, Affine(c)});
    else
      continue;
    gatherRows(node, statement, rows);
  }
}

/// The number of different places on `axes` that the instances of `statements` have.
int placesOn(const Scene& scene, const std::vector<int>& statements,
             const std::vector<Axis>& axes) {
  std::set<std::vector<Int>> places;
  for (const Instance& instance : scene.instances) {
    if (!contains(statements, instance.statement)) continue;
    std::vector<Int> place;
    for (const Axis& axis : axes)
      if (instance.target.contains(axis.name)) place.push_back(instance.target.at(axis.name));
    places.insert(place);
  }
  return count(places);
}

/// The first loops that tell the instances of the figure's deepest statement apart. A single one
/// leaves room for the order of the statements around it.
void chooseTargetAxes(const Scene& scene, Figure& figure, const std::vector<Row>& rows) {
  const int lead = figure.statements[0];
  const std::vector<std::string> names =
      variableNames(*scene.region, scene.region->statements[lead]);
  std::vector<Axis>& axes = figure.targetAxes;
  for (const Row& row : rows) {
    if (!row.isLoop || axes.size() == 3) continue;
    const int before = placesOn(scene, {lead}, axes);
    axes.push_back({row.axis.name, row.axis.label + row.value.str(names)});
    if (placesOn(scene, {lead}, axes) == before) axes.pop_back();
  }
  for (const Row& row : rows) {
    if (axes.size() != 1 || row.axis.name == axes[0].name) break;
    if (!row.isLoop && placesOn(scene, figure.statements, {row.axis}) > 1)
      axes.insert(axes.begin(), row.axis);
  }
}

} // namespace

std::vector<Int> originalTime(const Scene& scene, int instance) {
  const Instance& own = scene.instances[instance];
  const Statement& statement = scene.region->statements[own.statement];
  return listOf(originalRows(*scene.region, statement),
                [&](const Affine& row) { return row.at(own.point); });
}

void runTree(Scene& scene, const Node& tree) {
  scene.steps = Runner(scene).run(tree, consecutive(0, count(scene.instances)), 0);
}

void assignOwners(Scene& scene, const Node& tree, const std::vector<Stage>& stages, int ranks) {
  for (Instance& instance : scene.instances) instance.owner = 0;
  for (const Stage& stage : stages) {
    Crowd crowd = consecutive(0, count(scene.instances));
    const Node* node = &tree;
    for (const int child : stage.path) {
      crowd = sharedOut(scene, *node, crowd)[child];
      node = &node->children[child];
    }
    std::map<Int, Crowd> places;
    for (const int k : crowd) {
      const Instance& instance = scene.instances[k];
      if (const auto place = stage.places.find(instance.statement); place != stage.places.end())
        places[place->second.at(instance.point)].push_back(k);
    }
    for (const auto& [place, members] : places) {
      const Int& first = places.begin()->first;
      const Int owner = stage.cycle > 0
                            ? floorMod(floorDiv(place, stage.cycle), ranks)
                            : floorDiv((place - first) * ranks, places.rbegin()->first - first + 1);
      for (const int k : members) scene.instances[k].owner = static_cast<int>(owner.small());
    }
  }
}

void mapInstances(Scene& scene, const Node& mapping) {
  const Region& region = *scene.region;
  std::vector<std::vector<Row>> rows(region.statements.size());
  for (int s = 0; s < count(rows); ++s) {
    gatherRows(mapping, s, rows[s]);
    const std::vector<std::string> names = variableNames(region, region.statements[s]);
    std::vector<std::string> values;
    for (const Row& row : rows[s]) values.push_back(row.value.str(names));
    scene.mappings.push_back("[" +
                             join({names.begin() + region.parameterCount(), names.end()}, ", ") +
                             "] → [" + join(values, ", ") + "]");
  }
  for (Instance& instance : scene.instances)
    for (const Row& row : rows[instance.statement])
      instance.target[row.axis.name] = row.value.at(instance.point);
  for (Figure& figure : scene.figures) chooseTargetAxes(scene, figure, rows[figure.statements[0]]);
}

} // namespace polyloom::view
