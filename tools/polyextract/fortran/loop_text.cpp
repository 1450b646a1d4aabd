#include "extract/as_written.hpp"
#include "fortran/lower.hpp"
#include "support/text.hpp"

namespace polyloom::fortran {
namespace {

/// The name of the construct that `line` starts, or nothing.
std::string constructNameOf(const Line& line) {
  const auto end = std::ranges::find_if_not(line.text, isNameCharacter);
  const std::string_view rest(end, line.text.end());
  return rest.starts_with(':') && !rest.starts_with("::") ? std::string(line.text.begin(), end)
                                                          : "";
}

class FortranLoopText : public LoopText {
public:
  FortranLoopText(UnitFrontEnd& front, const Tree& loop)
      : front_(front), loop_(constructOf(loop)), refusal_{loop.begin, "", Reason::Quiet} {
    const Line* last = loop_.last;
    const bool hasEnd =
        last->text.starts_with("enddo") && last->text.find('=') == std::string::npos;
    lines_ = {loop_.first + 1, last + (hasEnd ? 0 : 1)};
    if (lines_.empty() || loop_.isConcurrent || front.unit.isPure ||
        lines_.front().sharesFirstLine || lines_.back().sharesLastLine)
      refuse();
    body = {lines_.front().begin, lines_.back().end};
    names = loop_.first->text;
    int position = loop_.first->offsetOf(0);
    for (const Line& line : lines_) {
      // The lines of an included file all have the place of the INCLUDE line.
      if (line.kind != Line::Kind::Statement || line.offsetOf(0) <= position ||
          (hasEnd && last->label != 0 && line.text.ends_with("goto" + std::to_string(last->label))))
        refuse();
      position = line.offsetOf(0);
      names += " " + line.text;
      if (line.label != 0) relabel(line);
    }
    forEachTree(loop, [this](const Tree& node) {
      if (node.variable != nullptr) names += " " + node.variable->name;
      if (node.is(Kind::Call)) names += " " + node.text;
    });
    for (const Line& line : std::span(loop_.first, last))
      if (const std::string name = constructNameOf(line); !name.empty()) removeName(name);
  }

  [[nodiscard]] bool mayBePrivate(const Variable& variable) const override {
    if (variable.origin == nullptr || variable.isAliased || !variable.type.scalar().isNumber())
      return false;
    const Entity& entity = entityOf(variable);
    const std::string name = lowerCase(variable.name);
    const auto hasOtherName = [&name](const Line& line) {
      return line.mayMention(name) &&
             (line.text.starts_with("namelist") || line.text.find("=>") != std::string::npos);
    };
    const auto usesIt = [&name](const auto& pair) {
      return pair.second.role == Entity::Role::StatementFunction &&
             mentions(pair.second.value, name);
    };
    return !entity.isOptional && !entity.isAssumedSize() &&
           std::ranges::none_of(front_.unit.lines, hasOtherName) &&
           std::ranges::none_of(entity.scope->unit->lines, hasOtherName) &&
           std::ranges::none_of(front_.unit.entities, usesIt);
  }

  [[nodiscard]] bool isLocal(const Variable& variable) const override {
    return isUsedOnlyIn(front_, variable, {loop_.first, loop_.last + 1});
  }

  [[nodiscard]] std::vector<Edit> splicesFor(const ErrorExit& exit) const override {
    const auto* unit = static_cast<const Scope*>(exit.procedure->origin);
    if (exit.branch == nullptr || !exit.branch->is(Kind::Block) || unit->isPure ||
        !contains(front_.units, unit))
      throw exit.refusal();
    const Tree& first = (*exit.branch)[0];
    const Line& line = *constructOf(first).first;
    const std::string call = "      call $()\n";
    if (line.sharesFirstLine || line.sharesLastLine || !line.macros.empty() ||
        line.offsetOf(0) == line.offsetOf(1))
      throw exit.refusal();
    if (&line != constructOf(*exit.branch->parent).first)
      return {{Edit::Kind::Splice, line.begin, call}};
    // The statement of a logical IF moves to a line of its own, in the same columns.
    const int start = constructOf(first).offset;
    if (line.label != 0 || start <= line.offsetOf(0)) throw exit.refusal();
    const std::string margin(std::max(front_.lines.locate(start).column - 1, 6), ' ');
    return {{Edit::Kind::Splice, start, "then\n" + call + margin},
            {Edit::Kind::Splice, line.end, "      end if\n"}};
  }

  [[nodiscard]] std::vector<Edit> replaced(const Tree& call,
                                           const std::vector<std::string>& lines) const override {
    const Line& line = *constructOf(call).first;
    if (!line.text.starts_with("call") || line.label != 0 || line.sharesFirstLine ||
        line.sharesLastLine)
      return {};
    std::string blanks = front_.file.contents.substr(line.begin, line.end - line.begin);
    std::ranges::replace_if(blanks, [](char c) { return c != '\n' && c != '\r'; }, ' ');
    std::vector<Edit> result = {{Edit::Kind::Overwrite, line.begin, blanks}};
    for (const std::string& text : lines) result.push_back({Edit::Kind::Insert, line.begin, text});
    return result;
  }

  [[nodiscard]] std::vector<Edit> orderedFrom(const Tree& block, int first) const override {
    const Line& line = *constructOf(block[first]).first;
    if (line.sharesFirstLine) return {};
    return {{Edit::Kind::Splice, line.begin, "!$omp ordered\n"},
            {Edit::Kind::Splice, body.end, "!$omp end ordered\n"}};
  }

private:
  [[noreturn]] void refuse() const {
    throw refusal_; // NOLINT(misc-throw-by-value-catch-by-reference): it is kept for several uses
  }

  /// Writes `text` over the characters of `line` from `at` on.
  void overwrite(const Line& line, std::size_t at, const std::string& text) {
    if (!line.macros.empty()) refuse();
    for (std::size_t k = 0; k < text.size(); ++k)
      edits.push_back({Edit::Kind::Overwrite, line.offsets[at + k], text.substr(k, 1)});
  }

  /// A label may stand only once in a procedure, so the copy gets another with as many digits.
  void relabel(const Line& labelled) {
    const std::string old = std::to_string(labelled.label);
    const auto isTaken = [this](int label) {
      return std::ranges::count(front_.unit.lines, label, &Line::label) > 0 ||
             front_.newLabels.contains(label);
    };
    const int least = std::stoi("1" + std::string(old.size() - 1, '0'));
    int label = 10 * least - 1;
    while (label >= least && isTaken(label)) --label;
    const std::size_t at = front_.file.contents.find(old, labelled.begin);
    if (label < least || std::cmp_greater_equal(at, labelled.offsetOf(0))) refuse();
    front_.newLabels.insert(label);
    const std::string fresh = std::to_string(label);
    edits.push_back({Edit::Kind::Overwrite, static_cast<std::int64_t>(at), fresh});
    for (const Line& line : lines_) {
      const std::string name = constructNameOf(line);
      const std::size_t start = name.empty() ? 0 : name.size() + 1;
      const std::size_t end = line.text.find_first_not_of("0123456789", start + 2);
      // `do10i = 1` is an assignment.
      if (line.text.compare(start, end - start, "do" + old) == 0 && startsLoop(line))
        overwrite(line, start + 2, fresh);
      if (line.text.ends_with("goto" + old)) overwrite(line, line.text.size() - old.size(), fresh);
    }
  }

  [[nodiscard]] bool startsLoop(const Line& line) const {
    return findTree(front_.procedure.body, [&line](const Tree& node) {
             return node.isLoop() && constructOf(node).first == &line;
           }) != nullptr;
  }

  /// So may the name of a construct. The copy does without: its jumps all go to the nearest loop.
  void removeName(const std::string& name) {
    for (const Line& line : lines_) {
      if (constructNameOf(line) == name) overwrite(line, 0, std::string(name.size() + 1, ' '));
      for (const char* word : {"enddo", "endif", "endblock", "endassociate", "endselect",
                               "endwhere", "else", "then", "cycle", "exit", "default", ")"})
        if (line.text.ends_with(word + name) &&
            (word[0] == ')' ? line.text.starts_with("case(") : !assigns(line)))
          overwrite(line, line.text.size() - name.size(), std::string(name.size(), ' '));
    }
  }

  [[nodiscard]] bool assigns(const Line& line) const {
    return findTree(front_.procedure.body, [&line](const Tree& node) {
             return node.is(Kind::Assign) && node.origin != nullptr &&
                    constructOf(node).first == &line;
           }) != nullptr;
  }

  UnitFrontEnd& front_;
  const Construct& loop_;
  const Refusal refusal_;
  std::span<const Line> lines_;
};

} // namespace

std::unique_ptr<LoopText> UnitFrontEnd::textOf(const Procedure& /*procedure*/, const Tree& loop) {
  return std::make_unique<FortranLoopText>(*this, loop);
}

} // namespace polyloom::fortran
