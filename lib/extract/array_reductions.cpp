#include "extract/scalariser.hpp"
#include "support/text.hpp"

namespace polyloom::extract {
namespace {

class ReductionLoops {
public:
  ReductionLoops(Scalariser& scalariser, const Tree& call, Run steps, std::vector<Tree>& before)
      : maker_(scalariser), build_(scalariser.build), call_(call), steps_(steps), before_(before),
        type_(call[0].type.number), ranges_(scalariser.rangesOf(call[0])),
        seeksGreatest_(call.function == ArrayFunction::Greatest ||
                       call.function == ArrayFunction::PlaceOfGreatest) {
    const int along = static_cast<int>(call.value.value_or(0).small());
    for (const Tree& operand : call.operands) scalariser.assumeConformance(operand, ranges_);
    if (call.value) ranges_ = {Tree(ranges_[along])};
    // gfortran's library leaves the result of masked empty lines as it was.
    if (count(call.operands) > 1 && call.value && rankOf(call) > 0)
      scalariser.assumeAtMost(build_.number(1), build_.lengthOf(ranges_[0]));
    loops_ = scalariser.loopsOver(ranges_, along);
    std::vector<Tree> all(steps.begin(), steps.end());
    all.insert(all.begin() + along, loops_.steps.begin(), loops_.steps.end());
    if (count(call.operands) > 1) mask_ = scalariser.elementOf(call[1], all, body_);
    element_ = scalariser.elementOf(call[0], all, body_);
  }

  std::vector<Tree> run() {
    switch (call_.function) {
    case ArrayFunction::Sum: return {accumulated("total", Op::Add, 0)};
    case ArrayFunction::Product: return {accumulated("factors", Op::Multiply, 1)};
    case ArrayFunction::Count: return {counted()};
    case ArrayFunction::Any:
    case ArrayFunction::All: return {searched(call_.function == ArrayFunction::Any)};
    case ArrayFunction::Greatest:
    case ArrayFunction::Least: return {extremum()};
    default: return places();
    }
  }

private:
  static Tree small(int value) { return literalTree(value, {Type::Kind::Signed, 4, "integer"}); }

  [[nodiscard]] Tree truth(bool value) const {
    Tree node = build_.falsehood();
    if (value) node.text = ".true.";
    return node;
  }

  Tree started(const std::string& name, const Type& type, Tree first) {
    Tree variable = maker_.newVariable(name, {type}, 0, before_);
    before_.push_back(maker_.assignment(variable, std::move(first)));
    return variable;
  }

  /// Adds the loops, which run `masked_` where the mask holds, and then `unmasked`.
  void addLoops(std::vector<Tree> unmasked = {}) {
    if (mask_)
      body_.push_back(maker_.choice(*mask_, std::move(masked_)));
    else
      append(body_, std::move(masked_));
    append(body_, std::move(unmasked));
    before_.push_back(loops_.around(std::move(body_)));
  }

  [[nodiscard]] Tree updated(const Tree& variable, Op op, Tree operand) const {
    return maker_.assignment(variable,
                             treeOf(Kind::Binary, op, variable.type, std::move(operand), variable));
  }

  Tree accumulated(const std::string& name, Op op, int first) {
    Tree result = started(name, type_, small(first));
    masked_.push_back(updated(result, op, build_.sealed(element_)));
    addLoops();
    return result;
  }

  Tree counted() {
    const Type& type = call_.type.number;
    Tree result = started("hits", type, small(0));
    masked_.push_back(maker_.choice(
        element_, {updated(result, Op::Add, convertedTree(small(1), type, Op::Cast))}));
    addLoops();
    return result;
  }

  /// The loops end at the first element that has the value `wanted`, as the compiler's do.
  Tree searched(bool wanted) {
    Tree result = started(wanted ? "is_any" : "are_all", type_, truth(!wanted));
    const Tree leave{.kind = Kind::Break, .text = shown(call_.text), .begin = maker_.offset};
    const auto isWanted = [&](const Tree& value) {
      return wanted ? value : build_.negation(value);
    };
    masked_.push_back(
        maker_.choice(isWanted(element_), {maker_.assignment(result, truth(wanted)), leave}));
    std::vector<Tree> body = std::move(body_);
    append(body, std::move(masked_));
    for (const Tree& head : loops_.heads) {
      if (&head != loops_.heads.data()) body.push_back(maker_.choice(isWanted(result), {leave}));
      body = {ElementLoops{{head}}.around(std::move(body))};
    }
    // Outside all loops it is one statement, which does not end the region.
    if (maker_.evaluator.state.counters.empty()) {
      body = {maker_.choice(truth(true), std::move(body))};
      body[0].isRare = true;
    }
    append(before_, std::move(body));
    return result;
  }

  [[nodiscard]] std::string kindSuffix() const { return "_" + std::to_string(type_.bytes); }

  [[nodiscard]] Tree constant(const std::string& text) const {
    return {.kind = Kind::Named, .text = text, .type = {type_}, .begin = maker_.offset};
  }

  [[nodiscard]] std::string intrinsic(const std::string& name) const {
    return maker_.evaluator.symbols.vocabulary.intrinsic(name);
  }

  /// The real number that has the bits of the integer `single`, or in 8 bytes those of `wide`.
  [[nodiscard]] Tree withBits(const std::string& single, const std::string& wide) const {
    return constant(intrinsic("transfer") + "(" + (type_.bytes == 4 ? single : wide) +
                    kindSuffix() + ", 0.0" + kindSuffix() + ")");
  }

  /// The value that beats no other: an infinity, or an end of the range of the integers.
  [[nodiscard]] Tree weakest() const {
    if (!type_.isInteger())
      return seeksGreatest_ ? withBits("-8388608", "-4503599627370496")
                            : withBits("2139095040", "9218868437227405312");
    const std::string huge = intrinsic("huge") + "(0" + kindSuffix() + ")";
    return constant(seeksGreatest_ ? "(-" + huge + " - 1" + kindSuffix() + ")" : huge);
  }

  [[nodiscard]] Tree weakestFinite() const {
    return constant((seeksGreatest_ ? "-" : "") + intrinsic("huge") + "(0.0" + kindSuffix() + ")");
  }

  [[nodiscard]] Tree notANumber() const { return withBits("2143289344", "9221120237041090560"); }

  [[nodiscard]] Tree beats(const Tree& a, const Tree& b) const {
    return build_.test(a, seeksGreatest_ ? Op::Greater : Op::Less, b);
  }

  [[nodiscard]] Tree isNoNan(const Tree& value) const {
    return build_.test(value, seeksGreatest_ ? Op::GreaterEqual : Op::LessEqual, weakest());
  }

  [[nodiscard]] Tree keptIfBetter(const Tree& best, const Tree& value) const {
    return maker_.choice(beats(value, best), {maker_.assignment(best, value)});
  }

  /// The element, or the weakest value where the mask fails.
  Tree candidate() {
    if (!mask_) return element_;
    Tree variable = maker_.newVariable("candidate", {type_}, 0, body_);
    body_.push_back(maker_.assignment(variable, weakest()));
    masked_.push_back(maker_.assignment(variable, element_));
    return variable;
  }

  Tree startedExtremum() {
    return started(seeksGreatest_ ? "greatest" : "least", type_, weakest());
  }

  /// NaNs are passed over, and the first of equal zeros counts. If all elements are NaN, so is the
  /// result; if there are none, it is the weakest finite number.
  Tree extremum() {
    Tree best = startedExtremum();
    addLoops({keptIfBetter(best, candidate())});
    if (type_.isInteger()) return best;
    std::vector<Tree> mending = {maker_.assignment(best, weakestFinite())};
    if (seeksGreatest_ && !mask_ && element_.intrinsic == Intrinsic::Absolute)
      mending.push_back(maker_.choice(hasElements(), {maker_.assignment(best, notANumber())}));
    else
      ReductionLoops(maker_, call_, steps_, mending).classify(best);
    before_.push_back(maker_.choice(beats(weakestFinite(), best), std::move(mending)));
    before_.back().isRare = true;
    return best;
  }

  [[nodiscard]] Tree hasElements() const {
    Tree all;
    for (const Tree& range : ranges_) {
      Tree holds = build_.test(build_.lengthOf(range), Op::Greater, build_.number(0));
      all = all.is(Kind::Empty) ? std::move(holds) : build_.test(all, Op::And, std::move(holds));
    }
    return all;
  }

  /// Where no element is finite, makes `best` an infinity if one element is, or else NaN if one is.
  void classify(const Tree& best) {
    const Tree isUnset = beats(best, weakest());
    masked_.push_back(
        maker_.choice(isNoNan(element_), {maker_.assignment(best, weakest())},
                      {maker_.choice(isUnset, {maker_.assignment(best, notANumber())})}));
    addLoops();
  }

  /// Those of the first extreme number, or else of the first NaN, or else 0.
  std::vector<Tree> places() {
    const Tree best = startedExtremum();
    std::vector<Tree> results;
    std::vector<Tree> noting;
    for (const Tree& step : loops_.steps) {
      results.push_back(started("place", call_.type.number, small(0)));
      // Without a mask the first element is the answer until another beats it.
      if (!mask_)
        before_.back() = maker_.choice(hasElements(), {maker_.assignment(results.back(), small(1))},
                                       {before_.back()});
      noting.push_back(
          maker_.assignment(results.back(), build_.arithmetic(step, Op::Add, build_.number(1))));
    }
    const Tree value = maker_.newVariable("candidate", {type_}, 0, masked_);
    masked_.push_back(maker_.assignment(value, element_));
    Tree isFirst = build_.test(results[0], Op::Equal, small(0));
    std::vector<Tree> taking = noting;
    taking.push_back(maker_.assignment(best, value));
    std::vector<Tree> otherwise;
    if (!type_.isInteger()) {
      otherwise = {maker_.choice(std::move(isFirst), noting)};
      const Tree lacksNumber = started("lacks_number", truthType(build_.language), truth(true));
      taking.push_back(maker_.assignment(lacksNumber, truth(false)));
      isFirst = build_.test(lacksNumber, Op::And, isNoNan(value));
    }
    masked_.push_back(maker_.choice(build_.test(beats(value, best), Op::Or, std::move(isFirst)),
                                    std::move(taking), std::move(otherwise)));
    addLoops();
    return results;
  }

  Scalariser& maker_;
  const Builder& build_;
  const Tree& call_;
  Run steps_;
  std::vector<Tree>& before_;
  /// Of the elements.
  const Type type_;
  /// Those that are reduced.
  std::vector<Tree> ranges_;
  const bool seeksGreatest_;
  ElementLoops loops_;
  std::optional<Tree> mask_;
  Tree element_;
  /// The statements of an iteration: those up to the test of the mask, and those under it.
  std::vector<Tree> body_;
  std::vector<Tree> masked_;
};

} // namespace

std::vector<Tree> reduced(Scalariser& scalariser, const Tree& call, Run steps,
                          std::vector<Tree>& before) {
  return ReductionLoops(scalariser, call, steps, before).run();
}

} // namespace polyloom::extract
