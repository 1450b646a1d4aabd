#include "mpi/outlined.hpp"

#include "distribute/traffic.hpp"
#include "lower/loops.hpp"
#include "lower/lower.hpp"
#include "lower/magnitude.hpp"
#include "lower/ranges.hpp"
#include "mpi/calls.hpp"
#include "mpi/operands.hpp"
#include "support/text.hpp"

namespace polyloom {
namespace {

/// Steps and places are sums of multiples of the sizes, and may have this many more bits.
constexpr int bitsOfGrowth = 8;
constexpr int allBits = 64;

class Outliner {
public:
  Outliner(const Region& region, const Dependences& dependences, const Plan& plan,
           const Distribution& distribution, const Naming& naming, int number)
      : region_(region), dependences_(dependences), plan_(plan), stages_(distribution.stages),
        naming_(naming), cuts_(provenCuts(region, dependences, plan, distribution)),
        traffic_(trafficOf(dependences, stages_, cuts_)), operands_(region, dependences, naming),
        sizes_(region.parameterCount()), context_(simpleHull(region.context.pieces())),
        number_(std::to_string(number)) {}

  Outlined run(const Kernel& kernel, bool assumeLegal) {
    for (int k = 0; k < count(stages_); ++k) addWorker(k, assumeLegal);
    for (int k = 0; k < count(stages_); ++k)
      operands_.bindParameters(result_.workers[k].region, stepsOf(k));
    result_.operands = operands_.all();
    if (count(result_.operands) > mostSharedArrays)
      throw Unscannable("it has too many arrays and named constants");
    writeDriver();
    const std::map<int, Set> used = usedElements(region_, operands_.arrays());
    const std::string box = naming_.own("limits");
    Outline measure = boxesOf(used, sizes_, box);
    const CallBuilder clear = call("clear").name(box).number(operands_.dimensions());
    measure.children.insert(measure.children.begin(),
                            Outline::leaf(Polyhedron(sizes_), clear.action()));
    result_.measure =
        callerOf(naming_.own("measure" + number_), "the subscripts that " + title() + " uses", {},
                 0, writeLoops(measure, context_));
    result_.launch = launchOf(region_, kernel, operands_, used, naming_, result_);
    result_.launch.parameterBits = std::min(kernel.parameterBits, bits_ - bitsOfGrowth);
    return std::move(result_);
  }

private:
  [[nodiscard]] CallBuilder call(const std::string& word) const {
    return CallBuilder(naming_.support(word));
  }

  [[nodiscard]] int stepsOf(int k) const { return count(cuts_[k].steps()); }

  [[nodiscard]] std::string title() const {
    return "the region at line " + std::to_string(region_.location.line);
  }

  [[nodiscard]] std::string titleOf(int k) const {
    return "a block of stage " + std::to_string(k + 1) + " of " + title();
  }

  [[nodiscard]] std::string nameOf(const std::string& word, int k) const {
    return naming_.own(word + number_ + "_" + std::to_string(k + 1));
  }

  void addWorker(int k, bool assumeLegal) {
    if (sizes_ + stepsOf(k) > mostSizesAndSteps) throw Unscannable("it has too many parameters");
    LocalWork work = localWork(dependences_, plan_, cuts_[k], stages_[k]);
    operands_.relocate(work.region);
    Kernel kernel =
        lowered(work.region, work.dependences, work.plan, {naming_.language, assumeLegal});
    operands_.adopt(kernel.code);
    // The first rank has tested all this.
    bits_ = std::min(bits_, std::exchange(kernel.parameterBits, allBits));
    kernel.context = {{}};
    kernel.footprints.clear();
    kernel.probes = {};
    kernel.room.clear();
    // The report counts only what a single rank runs.
    work.region.location = {};
    result_.workers.push_back({nameOf("work", k), "one step of " + titleOf(k),
                               std::move(work.region), std::move(work.plan), std::move(kernel)});
  }

  Caller callerOf(std::string name, std::string purpose, const std::vector<std::string>& more,
                  int steps, Code code) {
    Caller caller{std::move(name), std::move(purpose), Region(), std::move(code)};
    caller.region.parameters = region_.parameters;
    caller.region.reserved = region_.reserved;
    for (const std::string& own : more) caller.region.parameters.push_back({own});
    operands_.bindParameters(caller.region, steps);
    bits_ =
        std::min(bits_, safeParameterBits({.code = caller.code}, caller.region.parameterCount()));
    return caller;
  }

  /// Adds a routine over `steps` steps and `blocks` blocks, and returns its name. For an empty
  /// outline it returns that of the support's routine which does nothing.
  std::string addSet(const std::string& name, const std::string& purpose, int k, int steps,
                     int blocks, const Outline& outline) {
    std::vector<std::string> more = stepAndBlockNames(cuts_[k]);
    more.erase(more.begin() + steps, more.begin() + stepsOf(k));
    more.resize(steps + 2 * blocks);
    Code code = writeLoops(outline, context_.extended(sizes_ + count(more)));
    if (code.isEmpty()) return naming_.support("nothing");
    result_.sets.push_back(callerOf(name, purpose, more, steps, std::move(code)));
    return name;
  }

  [[nodiscard]] Outline runsIn(const ElementSets& sets, int known) const {
    Outline all;
    for (const auto& [array, set] : sets) {
      Outline& own = all.children.emplace_back(Outline{.note = region_.arrays[array].name});
      for (const Polyhedron& piece : set.pieces())
        own.children.push_back(
            runsOf(piece, known, call("add_run").number(operands_.placeOf(array))));
    }
    return all;
  }

  /// Widens `box` to each subscript of `sets`. A set that depends on a block is first
  /// enlarged to its shadow, which needs fewer loops.
  [[nodiscard]] Outline boxesOf(const ElementSets& sets, int known, const std::string& box) const {
    Outline all;
    for (const auto& [array, set] : sets) {
      for (int d = 0; d < set.dims() - known; ++d) {
        Set values(known + 1);
        for (const Polyhedron& piece : set.pieces()) {
          const Polyhedron image = imageOf(piece, known, {Affine::variable(known + d)});
          values.add(known > sizes_ ? image.shadow() : image);
        }
        values = values.coalesced();
        for (const Polyhedron& piece : values.pieces())
          all.children.push_back(runsOf(
              piece, known, call("widen").name(box).number(operands_.firstDimensionOf(array) + d)));
      }
    }
    return all;
  }

  /// The range of the next step of the stages `group` after `depth` steps, or that of a place.
  [[nodiscard]] Range rangeAt(const std::vector<int>& group, int depth, bool ofPlace) const {
    std::vector<Polyhedron> shadows;
    for (const int k : group) {
      const std::vector<const Node*> steps = cuts_[k].steps();
      for (const auto& [s, domain] : cuts_[k].nest.pieces()) {
        std::vector<Quasi> values;
        values.reserve(depth + 1);
        for (int d = 0; d < depth; ++d) values.push_back(steps[d]->values.at(s));
        values.push_back((ofPlace ? stages_[k].places : steps[depth]->values).at(s));
        addOnce(shadows, imageOf(domain, sizes_, values).shadow());
      }
    }
    return rangeOf(shadows, context_.extended(sizes_ + depth));
  }

  /// The loops over the steps of `group`, whose stages share their first `depth` steps.
  [[nodiscard]] Code stepLoops(const std::vector<int>& group, int depth) const {
    Code block;
    for (auto first = group.begin(); first != group.end();) {
      if (stepsOf(*first) == depth) {
        const Range places = rangeAt({*first}, depth, true);
        CallBuilder step = call("step");
        step.number(*first++).range(places.lower, places.upper).number(depth);
        for (const int v : consecutive(sizes_, depth)) step.value(Affine::variable(v));
        block.children.push_back(step.code());
        continue;
      }
      const Node* step = cuts_[*first].steps()[depth];
      const auto end =
          std::find_if(first, group.end(), [&](int k) { return !contains(cuts_[k].nodes, step); });
      const std::vector<int> inner(std::exchange(first, end), end);
      Range range = rangeAt(inner, depth, false);
      if (range.lower.empty() || range.upper.empty()) throw Unscannable("a loop has no bound");
      block.children.push_back({.kind = Code::Kind::Loop,
                                .variable = sizes_ + depth,
                                .loop = {step->name},
                                .lower = std::move(range.lower),
                                .upper = std::move(range.upper),
                                .children = {stepLoops(inner, depth + 1)}});
      if (depth == 0 && dropsOldValues(stages_, cuts_))
        block.children.back().children[0].children.push_back(call("drop").code());
    }
    return block;
  }

  Code describeStage(int k) {
    const Traffic& traffic = traffic_[k];
    const int known = sizes_ + 2;
    Outline inward = runsIn(traffic.scatter, known);
    for (int c = count(operands_.arrays()); c < count(operands_.all()); ++c)
      inward.children.push_back(runsOf(Polyhedron(known), known, call("add_run").number(c)));
    const Range places = rangeAt({k}, 0, true);
    ElementSets late = traffic.gather;
    std::erase_if(late, [&](const auto& entry) { return traffic.finished.contains(entry.first); });
    CallBuilder stage = call("add_stage").name(result_.workers[k].name);
    stage.name(addSet(nameOf("in", k), "what " + titleOf(k) + " starts from", k, 0, 1, inward));
    stage.name(
        addSet(nameOf("out", k), "the results of " + titleOf(k), k, 0, 1, runsIn(late, known)));
    stage.name(addSet(nameOf("uses", k), "the subscripts in " + titleOf(k), k, 0, 1,
                      boxesOf(traffic.touched, known, naming_.support("box"))));
    stage.name(traffic.kept.empty()
                   ? naming_.support("nothing")
                   : addSet(nameOf("keeps", k), "what " + titleOf(k) + " still needs after a step",
                            k, 1, 1, runsIn(traffic.kept, known + 1)));
    return stage.number(stages_[k].cycle).range(places.lower, places.upper).code();
  }

  void writeDriver() {
    Code code;
    for (const Operand& operand : result_.operands) {
      const std::string bytes =
          naming_.language == Language::C
              ? "sizeof(" + operand.type.spelling + ")"
              : "storage_size(" + naming_.sample(count(code.children)) + ") / 8";
      code.children.push_back(call("add_array").number(operand.rank).text(bytes).code());
      code.children.back().note = operand.name;
    }
    for (int k = 0; k < count(stages_); ++k) {
      code.children.push_back(describeStage(k));
      for (const auto& [l, sets] : traffic_[k].sends) {
        const std::string to = std::to_string(l + 1);
        const std::string name =
            addSet(nameOf("send", k) + "_" + to,
                   "what one step of " + titleOf(k) + " sends to a block of stage " + to, k,
                   stepsOf(k), 2, runsIn(sets, sizes_ + stepsOf(k) + 4));
        code.children.push_back(call("add_link").name(name).number(k).number(l).code());
      }
      if (traffic_[k].finished.empty()) continue;
      const std::string name =
          addSet(nameOf("finishes", k), "the results of one step of " + titleOf(k), k, stepsOf(k),
                 1, runsIn(traffic_[k].finished, sizes_ + stepsOf(k) + 2));
      code.children.push_back(call("add_link").name(name).number(k).number(count(stages_)).code());
    }
    append(code.children, {call("scatter").code(), stepLoops(consecutive(0, count(stages_)), 0),
                           call("gather").code()});
    result_.driver = callerOf(naming_.own("region" + number_), title() + ", on every rank", {}, 0,
                              std::move(code));
  }

  const Region& region_;
  const Dependences& dependences_;
  const Plan& plan_;
  const std::vector<Stage>& stages_;
  const Naming& naming_;
  std::vector<Cut> cuts_;
  std::vector<Traffic> traffic_;
  Operands operands_;
  int sizes_;
  Polyhedron context_;
  /// Of the region, in the names of its routines.
  std::string number_;
  int bits_ = allBits;
  Outlined result_;
};

} // namespace

std::string Naming::item(const std::string& list, int k) const {
  const std::string index = std::to_string(k);
  return list + (language == Language::C ? "[" + index + "]" : "(" + index + ")");
}

Outlined outlined(const Region& region, const Dependences& dependences, const Plan& plan,
                  const Kernel& kernel, const Distribution& distribution, const Naming& naming,
                  int number, bool assumeLegal) {
  return Outliner(region, dependences, plan, distribution, naming, number).run(kernel, assumeLegal);
}

} // namespace polyloom
