#include "lower/dump.hpp"

#include "ir/notation.hpp"

#include <array>

namespace polyloom {
namespace {

std::string traitsText(const Code& code) {
  constexpr std::array modes = {"", "parallel", "vector", "unrolled", "pipelined"};
  const LoopTraits& loop = code.loop;
  std::vector<std::string> words;
  const auto say = [&words](bool holds, const std::string& word) {
    if (holds) words.push_back(word);
  };
  say(loop.mode != Node::Mode::Serial, modes.at(static_cast<int>(loop.mode)));
  say(loop.jam > 1, "jam " + std::to_string(loop.jam));
  say(loop.collapsed > 0, "starts a team for " + std::to_string(loop.collapsed));
  say(loop.isDynamic, "dynamic");
  say(loop.isSimd, "simd");
  say(loop.lanes > 0, std::to_string(loop.lanes) + " lanes");
  say(!loop.reductions.empty(), "reduces");
  return words.empty() ? "" : " (" + join(words, ", ") + ")";
}

class Dumper {
public:
  Dumper(const Kernel& kernel, const Region& region) : kernel_(kernel), region_(region) {
    for (const Parameter& parameter : region.parameters) names_.push_back(parameter.name);
    if (kernel.tileSize >= 0) name(kernel.tileSize, "b");
    for (const SharedSize& size : kernel.sharedSizes) name(size.variable, size.name + "_size");
  }

  void write(const Code& code, const std::string& indent) {
    const auto line = [&](const std::string& words) { text += indent + words + "\n"; };
    const auto child = [&](int k, const std::string& head) {
      if (k >= count(code.children)) return;
      line(head);
      write(code.children[k], indent + "  ");
    };
    if (!code.note.empty()) line("# " + code.note);
    for (const int b : code.buffers) line("buffer " + declaration(b));
    if (code.variable >= 0) name(code.variable, code.loop.name);
    switch (code.kind) {
    case Code::Kind::Loop:
      child(0, "for " + range(code) + (code.step == 1 ? "" : " step " + spelt(code.increment())) +
                   traitsText(code) +
                   (code.condition.empty() ? "" : " if " + spelt(code.condition)));
      child(1, "for the rest of " + code.loop.name);
      return;
    case Code::Kind::Cover:
      child(0, "cover " + range(code) + traitsText(code));
      child(1, "before the aligned vectors");
      child(2, "for the aligned vectors");
      return;
    case Code::Kind::If:
    case Code::Kind::Test:
      child(0,
            "if " + (code.kind == Code::Kind::If ? spelt(code.condition)
                                                 : phrase(code.action.body, speller(code)).text));
      child(1, "else");
      return;
    case Code::Kind::Statement:
      std::ranges::for_each(statementLines(code.action.body, speller(code)), line);
      return;
    case Code::Kind::Let:
      line("let " + code.loop.name + " = " +
           (code.lower.empty() ? spelt(code.upper, -1) : spelt(code.lower, 1)));
      break;
    case Code::Kind::Block: break;
    }
    for (const Code& part : code.children) write(part, indent);
  }

  std::string text;

private:
  void name(int variable, const std::string& name) {
    names_.resize(std::max(count(names_), variable + 1));
    names_[variable] = name;
  }

  [[nodiscard]] std::string spelt(const Quasi& value) const { return value.str(names_); }

  [[nodiscard]] std::string spelt(const Limit& limit, int side) const {
    const auto folded = [](bool isMaximum, const std::vector<std::string>& values) {
      return values.size() == 1 ? values[0]
                                : (isMaximum ? "max(" : "min(") + join(values, ", ") + ")";
    };
    std::vector<std::string> lists;
    for (const std::vector<Quasi>& list : limit) {
      const auto values = listOf(list, [&](const Quasi& value) { return spelt(value); });
      lists.push_back(folded(side > 0, values));
    }
    return folded(side < 0, lists);
  }

  [[nodiscard]] std::string spelt(const std::vector<Conjunction>& condition) const {
    std::vector<std::string> choices;
    for (const Conjunction& choice : condition) {
      std::vector<std::string> tests;
      for (const Constraint& test : choice)
        tests.push_back(spelt(test.value) + (test.isEquality ? " = 0" : " >= 0"));
      choices.push_back(join(tests, " and "));
    }
    return join(choices, " or ");
  }

  [[nodiscard]] std::string range(const Code& loop) const {
    const std::string lower = spelt(loop.lower, 1);
    const std::string upper = spelt(loop.upper, -1);
    return loop.loop.name + " = " +
           (loop.step.sign() < 0 ? upper + " to " + lower : lower + " to " + upper);
  }

  /// Buffers are numbered, since several may have one name.
  [[nodiscard]] std::string memoryName(int memory) const {
    const int b = memory - kernel_.arrays;
    return b < 0 ? region_.arrays[memory].name : kernel_.buffers[b].name + "." + std::to_string(b);
  }

  [[nodiscard]] std::string declaration(int b) const {
    const Buffer& buffer = kernel_.buffers[b];
    std::string words = buffer.type.spelling + " " + memoryName(kernel_.arrays + b);
    for (const Limit& extent : buffer.extents) words += "[" + spelt(extent, -1) + "]";
    if (buffer.lanes > 0) words += " in " + std::to_string(buffer.lanes) + " lanes";
    if (buffer.scratch >= 0)
      words += " at byte " + std::to_string(buffer.offset) + " of scratch block " +
               std::to_string(buffer.scratch);
    return words;
  }

  [[nodiscard]] Speller speller(const Code& code) const {
    return [this, &code](const Expr& expr) -> std::optional<Phrase> {
      if (expr.kind == Expr::Kind::Index)
        return Phrase{spelt(code.action.indices[expr.access]), Precedence::Sum};
      if (expr.kind != Expr::Kind::Element) return std::nullopt;
      std::string words = memoryName(expr.access);
      for (const Expr& subscript : expr.operands)
        words += "[" + phrase(subscript, speller(code)).text + "]";
      return Phrase{words};
    };
  }

  const Kernel& kernel_;
  const Region& region_;
  std::vector<std::string> names_;
};

} // namespace

std::string dump(const Kernel& kernel, const Region& region) {
  Dumper dumper(kernel, region);
  dumper.write(kernel.code, "  ");
  return dumper.text;
}

} // namespace polyloom
