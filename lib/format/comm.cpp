#include "format/comm.hpp"

#include "deps/proof.hpp"
#include "distribute/cuts.hpp"
#include "distribute/obstacles.hpp"
#include "distribute/traffic.hpp"
#include "format/names.hpp"
#include "format/sections.hpp"
#include "support/text.hpp"

namespace polyloom {
namespace {

constexpr std::string_view treesWord = "trees";
constexpr std::string_view messengersWord = "routines";

/// How a path names child `k` of `parent`.
std::string pathWord(const Node& parent, int k) {
  const Node& node = parent.children[k];
  switch (node.kind) {
  case Node::Kind::Part: return "part " + std::to_string(k + 1);
  case Node::Kind::Loop: return "loop " + node.name;
  case Node::Kind::Pack: return "pack " + node.name;
  case Node::Kind::Hold: return "hold " + node.name;
  default: return "full";
  }
}

std::string pathText(const Plan& plan, const Stage& stage) {
  std::vector<std::string> words;
  const Node* node = &plan.tree;
  for (const int k : stage.path) {
    words.push_back(pathWord(*node, k));
    node = &node->children[k];
  }
  return words.empty() ? "" : " within " + join(words, ", ");
}

/// A line for each piece of the sets of a stage.
std::vector<std::string> trafficLines(const Cut& cut, const Traffic& traffic) {
  const Region& region = cut.nest.region();
  const std::vector<std::string> names = stepAndBlockNames(cut);
  const std::vector<std::string> block(names.end() - 4, names.end() - 2);
  std::vector<std::string> lines;
  const auto add = [&](const std::string& head, const ElementSets& sets,
                       const std::vector<std::string>& more) {
    for (const auto& [array, set] : sets) {
      Space space = spaceOf(region, {tupleOf(region.arrays[array])});
      append(space.parameters, more);
      for (const Polyhedron& piece : set.pieces())
        lines.push_back(head + " " + writeSet(piece, space));
    }
  };
  add("scatter", traffic.scatter, block);
  for (const auto& [stage, sets] : traffic.sends)
    add("send " + std::to_string(stage + 1), sets, names);
  add("gather", traffic.gather, block);
  return lines;
}

std::string placeText(const Region& region, int s, const Quasi& place) {
  const Statement& statement = region.statements[s];
  return instanceText(region, statement) + " -> [" + place.str(islNames(region, statement)) + "]";
}

std::string stagesText(const Region& region, const Dependences& dependences, const Plan& plan,
                       const Distribution& distribution) {
  if (distribution.stages.empty()) return "  one-rank " + inQuotes(distribution.reason) + "\n";
  const std::vector<Cut> cuts = provenCuts(region, dependences, plan, distribution);
  const std::vector<Traffic> traffic = trafficOf(dependences, distribution.stages, cuts);
  std::string text;
  if (distribution.leastWork > 0)
    text += "  least-work " + std::to_string(distribution.leastWork) + "\n";
  for (int k = 0; k < count(cuts); ++k) {
    const Stage& stage = distribution.stages[k];
    text += "  stage " + std::to_string(k + 1) +
            (stage.cycle == 0 ? " block" : " cyclic " + std::to_string(stage.cycle)) +
            pathText(plan, stage) + "\n";
    for (const auto& [s, place] : stage.places)
      text += "    place " + placeText(region, s, place) + "\n";
    for (const std::string& line : trafficLines(cuts[k], traffic[k])) text += "    " + line + "\n";
  }
  return text;
}

/// Takes all from the line `word` on out of `section`, and returns what follows that line.
std::optional<Section> cutOff(Section& section, std::string_view word) {
  Location where = section.location;
  for (const std::string_view line : linesOf(section.text)) {
    ++where.line;
    if (trimmed(line.substr(0, line.find('#'))) != word) continue;
    const std::size_t at = line.data() - section.text.data();
    Section rest{.text = section.text.substr(at + line.size()), .location = where};
    section.text.resize(at);
    return rest;
  }
  return std::nullopt;
}

class DistributionReader {
public:
  DistributionReader(Cursor& in, const Planned& planned, int index, std::optional<Plan> own)
      : in_(in), program_(planned.target.program), region_(program_.regions[index]),
        dependences_(planned.target.dependences[index]), result_{.plan = std::move(own)},
        plan_(result_.planOr(planned.plans[index])) {
    if (!in_.accept("region")) in_.expected("'region " + std::to_string(index + 1) + "'");
    readRegionNumber(in_, index);
    nextLine();
  }

  Distribution read() {
    if (in_.accept("one-rank")) {
      if (!in_.atLineEnd()) result_.reason = onOneLine(in_.string("a reason"));
      nextLine();
      return std::move(result_);
    }
    if (in_.accept("least-work")) {
      result_.leastWork = in_.number("a number of operations", 0, INT64_MAX);
      nextLine();
    }
    if (!in_.sees("stage")) in_.expected("'one-rank', 'least-work' or 'stage'");
    while (in_.sees("stage")) readStage();
    check();
    return std::move(result_);
  }

private:
  void nextLine() {
    in_.expectLineEnd();
    in_.findLine();
  }

  void readStage() {
    Stage& stage = result_.stages.emplace_back(Stage{.location = in_.location()});
    in_.expect("stage");
    const int number = count(result_.stages);
    if (number > mostStages) in_.fail("a region may have at most " + counted(mostStages, "stage"));
    if (!in_.accept(std::to_string(number)))
      in_.expected("the stage's number, " + std::to_string(number));
    if (in_.accept("cyclic"))
      stage.cycle = in_.number("the places in a block", 1, INT32_MAX);
    else if (!in_.accept("block"))
      in_.expected("'block' or 'cyclic'");
    if (in_.accept("within")) readPath(stage);
    nextLine();
    for (; in_.accept("place"); nextLine()) {
      const int s = readStatement(in_, region_);
      if (stage.places.contains(s))
        in_.fail("expected only one place for " + region_.statements[s].name());
      const std::vector<std::string> names = readCounters(in_, region_, region_.statements[s]);
      in_.expect("->");
      in_.open("[");
      stage.places[s] = readQuasi(in_, names);
      in_.close("]");
    }
    auto& lines = listed_.emplace_back();
    for (; in_.sees("scatter") || in_.sees("send") || in_.sees("gather"); nextLine()) {
      const Location where = in_.location();
      lines.emplace_back(withoutBlanks(in_.until("#")), where);
    }
  }

  void readPath(Stage& stage) {
    const Node* node = &plan_.tree;
    do {
      const Location where = in_.location();
      const std::string given = withoutBlanks(in_.until(",#"));
      std::vector<std::string> words(node->children.size());
      for (int k = 0; k < count(words); ++k) words[k] = pathWord(*node, k);
      const auto found = std::ranges::find(words, given, withoutBlanks);
      if (found == words.end())
        throw Error(where, words.empty()
                               ? "the tree ends before this"
                               : "expected " + alternatives({words.begin(), words.end()}) +
                                     ", as in the tree");
      stage.path.push_back(static_cast<int>(found - words.begin()));
      node = &node->children[stage.path.back()];
    } while (in_.accept(","));
  }

  void check() const {
    const Location& first = result_.stages[0].location;
    const std::string obstacle = obstacleToDistributing(region_, dependences_, program_.language);
    if (!obstacle.empty()) throw Error(first, "this region cannot be distributed: " + obstacle);
    const std::vector<Cut> cuts = provenCuts(region_, dependences_, plan_, result_);
    if (std::ranges::all_of(listed_, [](const auto& lines) { return lines.empty(); })) return;
    try {
      const std::vector<Traffic> traffic = trafficOf(dependences_, result_.stages, cuts);
      for (int k = 0; k < count(cuts); ++k) checkSets(k, trafficLines(cuts[k], traffic[k]));
    } catch (const OutOfBudget&) {
      throw Error(first, "the messages of these places are too intricate to derive");
    }
  }

  void checkSets(int k, const std::vector<std::string>& derived) const {
    const std::string advice = "; to have them derived, remove all sets of this stage";
    const auto& listed = listed_[k];
    if (listed.empty()) return;
    for (const auto& [line, where] : listed)
      if (std::ranges::find(derived, line, withoutBlanks) == derived.end())
        throw Error(where, "this set does not follow from the places" + advice);
    for (const std::string& line : derived)
      if (std::ranges::none_of(listed,
                               [&](const auto& own) { return own.first == withoutBlanks(line); }))
        throw Error(result_.stages[k].location, "the values '" + line + "' are missing" + advice);
  }

  Cursor& in_;
  const Program& program_;
  const Region& region_;
  const Dependences& dependences_;
  Distribution result_;
  const Plan& plan_;
  /// For each stage, the lines of its sets without their blanks.
  std::vector<std::vector<std::pair<std::string, Location>>> listed_;
};

} // namespace

std::string writeComm(const Planned& planned, const Communication& communication) {
  const Program& program = planned.target.program;
  std::string text;
  for (int r = 0; r < count(program.regions); ++r) {
    const Region& region = program.regions[r];
    text +=
        "# line " + std::to_string(region.location.line) + "\nregion " + std::to_string(r + 1) +
        "\n" +
        stagesText(region, planned.target.dependences[r],
                   communication.regions[r].planOr(planned.plans[r]), communication.regions[r]) +
        "\n";
  }
  const auto trees = listOf(communication.regions, [&](const Distribution& own) {
    return own.plan.value_or(Plan{.keepsOriginal = true});
  });
  if (!std::ranges::all_of(trees, &Plan::keepsOriginal))
    text.append(treesWord) += "\n" + writeTile(program, trees) + "\n";
  return text.append(messengersWord) + "\n" + writeSource(communication.messengers);
}

Communication readComm(Section comm, const Planned& planned, bool assumeLegal) {
  const Program& program = planned.target.program;
  const std::optional<Section> messengers = cutOff(comm, messengersWord);
  std::vector<Plan> trees(planned.plans.size(), {.keepsOriginal = true});
  if (const std::optional<Section> own = cutOff(comm, treesWord)) trees = readTile(*own, program);

  Cursor in = comm.cursor();
  in.findLine();
  Communication result;
  for (int r = 0; r < count(trees); ++r) {
    std::optional<Plan> own;
    if (!trees[r].keepsOriginal) {
      prove(program.regions[r], planned.target.dependences[r], trees[r], assumeLegal);
      own = std::move(trees[r]);
    }
    result.regions.push_back(DistributionReader(in, planned, r, std::move(own)).read());
  }
  if (messengers) result.messengers = readSource(*messengers);
  if (!in.atLineEnd() || trimmed(result.messengers).empty())
    in.expected("'routines' and their text, since the program has " +
                counted(count(trees), "region"));
  return result;
}

std::string explain(const Region& region, const Plan& plan, const Distribution& distribution) {
  if (distribution.stages.empty())
    return diagnostic(region.location, "note",
                      "runs on one rank" +
                          (distribution.reason.empty() ? "" : ": " + distribution.reason));
  std::string text = diagnostic(region.location, "note",
                                "distributed in " + counted(count(distribution.stages), "stage"));
  for (const Stage& stage : distribution.stages) {
    const auto& [s, place] = *std::ranges::max_element(stage.places, {}, [&](const auto& entry) {
      return region.statements[entry.first].depth();
    });
    text += "\n  " + placeText(region, s, place) +
            (stage.cycle == 0 ? ", one block for each rank"
                              : ", dealt round in blocks of " + std::to_string(stage.cycle)) +
            (stage.path.empty() ? "" : ",") + pathText(distribution.planOr(plan), stage);
  }
  if (distribution.plan) text += "\n  the ranks run plainer tiles than a single rank does";
  if (distribution.leastWork > 0)
    text += "\n  with fewer than " + counted(distribution.leastWork, "operation") +
            ", one rank runs it";
  return text;
}

} // namespace polyloom
