#include "format/edits.hpp"

#include "format/names.hpp"
#include "model/naming.hpp"
#include "support/text.hpp"

#include <array>

namespace polyloom {
namespace {

constexpr std::array<std::string_view, 6> editWords = {"interchange", "skew", "reverse",
                                                       "shift",       "fuse", "distribute"};
constexpr std::int64_t largestFactor = 1'000'000;

class EditReader {
public:
  EditReader(Cursor& in, const Program& program) : in_(in), program_(program) {
    for (const Region& region : program.regions) {
      for (const Parameter& parameter : region.parameters) addOnce(parameters_, parameter.name);
      for (const Statement& statement : region.statements)
        for (const Counter& counter : statement.counters)
          for (const std::string& name : {sourceName(region, counter.name), counter.name})
            addOnce(loops_, name);
    }
  }

  LoopEdit read() {
    LoopEdit edit{.location = in_.location()};
    edit.kind = static_cast<LoopEdit::Kind>(in_.expectOneOf(editWords));
    edit.other = edit.loop = readLoop();
    if (edit.kind == LoopEdit::Kind::Interchange || edit.kind == LoopEdit::Kind::Skew) {
      const Cursor before = in_;
      edit.other = readLoop();
      if (edit.other == edit.loop) before.expected("another loop");
    }
    if (edit.kind == LoopEdit::Kind::Fuse && hasOperand()) edit.other = readLoop();
    if (edit.kind == LoopEdit::Kind::Skew && hasOperand())
      edit.factor = in_.number("a factor", -largestFactor, largestFactor);
    if (edit.kind == LoopEdit::Kind::Shift) readAmount(edit);
    for (bool more = in_.accept("in"); more; more = in_.accept(","))
      edit.statements.push_back(readStatementNumber());
    if (!in_.atLineEnd() && !in_.accept(";")) in_.expected("'in', ';' or the end of the step");
    return edit;
  }

private:
  [[nodiscard]] bool hasOperand() const {
    return !in_.atLineEnd() && !in_.sees(";") && !in_.sees("in");
  }

  std::string readLoop() {
    const auto isAlike = [this](const std::string& loop) {
      return program_.language == Language::Fortran && lowerCase(loop) == lowerCase(in_.nextName());
    };
    auto found = std::ranges::find(loops_, in_.nextName());
    if (found == loops_.end()) found = std::ranges::find_if(loops_, isAlike);
    if (found == loops_.end())
      in_.expected("the counter of a loop (" +
                   (loops_.empty() ? "there is none" : join(loops_, ", ")) + ")");
    in_.identifier("a loop");
    return *found;
  }

  void readAmount(LoopEdit& edit) {
    const Quasi amount = readQuasi(in_, parameters_);
    if (!amount.isAffine()) in_.fail("expected an affine amount, without 'floor' or 'mod'");
    edit.offset = amount.affine.constant();
    for (int v = 0; v < amount.size(); ++v)
      if (amount.uses(v)) edit.parameterOffsets[parameters_[v]] = amount.affine[v];
  }

  int readStatementNumber() {
    const int number = nextStatementNumber(in_).value_or(0);
    if (!findStatement(program_, number))
      in_.expected("a statement (" + statementRange(program_) + ")");
    in_.name("a statement");
    return number;
  }

  Cursor& in_;
  const Program& program_;
  std::vector<std::string> parameters_;
  std::vector<std::string> loops_;
};

} // namespace

std::vector<LoopEdit> readEdits(std::string_view text, const Location& start,
                                const Program& program) {
  Cursor in(text, start);
  EditReader reader(in, program);
  std::vector<LoopEdit> edits;
  in.findLine();
  do edits.push_back(reader.read());
  while (in.findLine());
  return edits;
}

} // namespace polyloom
