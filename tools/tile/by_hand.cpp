#include "by_hand.hpp"

#include "common/stage.hpp"
#include "deps/proof.hpp"
#include "format/sections.hpp"
#include "support/text.hpp"
#include "tile/blocking.hpp"

namespace polyloom {
namespace {

constexpr std::int64_t largestValue = 1'000'000;

int optionNumber(const Invocation& invocation, const std::string& name, std::int64_t least,
                 int usual) {
  const std::optional<std::string> text = invocation.value(name);
  if (!text) return usual;
  if (const auto number = numberIn(*text, least, largestValue)) return static_cast<int>(*number);
  throw UsageError(name + " takes a whole number from " + std::to_string(least) + " to " +
                   std::to_string(largestValue) + ", not " + shown(*text));
}

int countGiven(const Invocation& invocation, std::initializer_list<const char*> names) {
  return static_cast<int>(
      std::ranges::count_if(names, [&](const char* name) { return invocation.has(name); }));
}

std::string answered(const Answer& answer) {
  std::string line = std::to_string(answer.code) + ": " + answer.text + "\n";
  if (answer.code != 1) throw NegativeAnswer(line);
  return line;
}

void checkStepSign(const Invocation& invocation, const Blocking& blocking, const Location& where) {
  const std::string sign = blocking.direction() > 0 ? "+" : "-";
  if (invocation.value("--step-sign").value_or(sign) != sign)
    throw Error(where, "the step of this loop has the sign " + sign + ", against --step-sign");
}

/// The plans to start from. Where nothing was decided, the regions that are not changed stay.
Planned startingPlans(const Invocation& invocation, const Stream& stream, Analysis analysis) {
  const bool assumeLegal = invocation.has("--assume-legal");
  Planned planned =
      plansInForce(stream, std::move(analysis), invocation.has("--reassociate"), assumeLegal);
  const bool isUndecided = !stream.find("sched") && !stream.find("trafo") && !stream.find("tile");
  for (int r = 0; r < count(planned.plans); ++r) {
    Plan& plan = planned.plans[r];
    prove(planned.target.program.regions[r], planned.target.dependences[r], plan, assumeLegal);
    plan.keepsOriginal = plan.keepsOriginal || isUndecided;
  }
  return planned;
}

} // namespace

std::vector<Option> byHandOptions() {
  return {{"--block", "LOOP", "block the loop with this counter or at this line"},
          {"--factor", "N", "iterations in a block"},
          {"--level", "N", "the loop that gets the block in its body; LOOP is 1"},
          {"--check", "", "say whether the blocking can be applied"},
          {"--advice", "", "say whether it will pay"},
          {"--safe", "", "say whether it gives the same results"},
          {"--apply", "", "apply it"},
          {"--step-sign", "+|-", "the sign of the loop's step"},
          {"--verbose", "N", "how much the blocked code comments on itself, from 0 to 2"},
          {"--interchange", "A,B", "swap loop A of the tree with loop B within it"}};
}

bool isByHand(const Invocation& invocation) {
  const int actions = countGiven(invocation, {"--check", "--advice", "--safe", "--apply"});
  const int modes = countGiven(invocation, {"--block", "--interchange"});
  if (modes > 1 || (modes > 0 && countGiven(invocation, {"--sizes", "--always"}) > 0))
    throw UsageError("--block and --interchange exclude each other, --sizes and --always");
  if (!invocation.has("--block")) {
    if (actions + countGiven(invocation, {"--factor", "--level", "--step-sign", "--verbose"}) > 0)
      throw UsageError("the options of a blocking need --block");
  } else if (actions != 1 || !invocation.has("--factor")) {
    throw UsageError("--block needs --factor and one of --check, --advice, --safe and --apply");
  }
  if (const auto sign = invocation.value("--step-sign"); sign && sign != "+" && sign != "-")
    throw UsageError("--step-sign takes '+' or '-', not " + shown(*sign));
  if (const auto pair = invocation.value("--interchange");
      pair && std::ranges::count(*pair, ',') != 1)
    throw UsageError("--interchange takes two loops with a comma between them, not " +
                     shown(*pair));
  return modes > 0;
}

std::string runByHand(const Invocation& invocation,
                      const std::function<Machine(const Program&)>& machineFor) {
  const int factor = optionNumber(invocation, "--factor", -largestValue, 0);
  const int level = optionNumber(invocation, "--level", 0, 0);
  const int verbosity = optionNumber(invocation, "--verbose", 0, 1);
  const bool assumeLegal = invocation.has("--assume-legal");
  const std::string pair = invocation.value("--interchange").value_or("");

  auto [stream, analysis] = StageInput(invocation);
  auto [target, plans] = startingPlans(invocation, stream, std::move(analysis));
  const ChosenLoop chosen =
      chooseLoop(target.program, target.dependences, plans,
                 invocation.value("--block").value_or(pair.substr(0, pair.find(','))));
  const Region& region = target.program.regions[chosen.region];
  const Dependences& dependences = target.dependences[chosen.region];
  if (invocation.has("--interchange")) {
    interchange(chosen, pair.substr(pair.find(',') + 1), target.program.language);
  } else {
    Blocking blocking(chosen, factor, level);
    if (!countsTrips(*chosen.loop)) checkStepSign(invocation, blocking, region.location);
    if (invocation.has("--check")) return answered(blocking.check());
    if (invocation.has("--advice"))
      return answered(blocking.advice(dependences, machineFor(target.program)));
    const Answer safety = blocking.safe();
    if (invocation.has("--safe")) return answered(safety);
    if (safety.code < (assumeLegal ? 0 : 1))
      throw Error(region.location,
                  safety.text + (safety.code == 0 ? " (--assume-legal accepts this)" : ""));
    blocking.apply(verbosity);
  }
  Plan& plan = plans[chosen.region];
  plan.keepsOriginal = false;
  prove(region, dependences, plan, assumeLegal);
  stream.put("tile", writeTile(target.program, plans));
  return invocation.emitted(stream);
}

} // namespace polyloom
