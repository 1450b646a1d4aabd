#include "fortran/opening.hpp"

#include "support/text.hpp"

namespace polyloom::fortran {

Opening openingIn(const UnitFrontEnd& front, const Tree& loop) {
  const Construct& construct = constructOf(loop);
  const Line& head = *construct.first;
  const Line& end = *construct.last;
  const Scope& unit = front.unit;
  const auto refuse = [&loop] { throw Refusal{loop.begin, "", Reason::Quiet}; };
  // The lines of an included file all stand where its INCLUDE line does.
  const auto standsAlone = [](const Line& line) {
    return !line.sharesFirstLine && !line.sharesLastLine && (&line)[-1].end <= line.begin &&
           line.end <= (&line)[1].begin;
  };
  const bool endsPlainly =
      end.text == "continue" || (end.text.starts_with("enddo") && !contains(end.text, '='));
  const bool sharesEnd = findTree(loop.body(), [&end](const Tree& node) {
                           return node.isLoop() && constructOf(node).last == &end;
                         }) != nullptr;
  if (&head == front.file.lines.data() || &end == &front.file.lines.back() || !endsPlainly ||
      sharesEnd || !standsAlone(head) || !standsAlone(end) || construct.isConcurrent)
    refuse();
  Opening opening{end.begin};
  if (!loop.is(Kind::Count)) return opening;

  const std::string line = std::to_string(front.lines.locate(loop.begin).line);
  opening.last = "polyloom_last_" + line;
  opening.skipped = "polyloom_skipped_" + line;
  // Lines of the preprocessor before the first statement may enclose more declarations.
  const Line& first = unit.executableLines.front();
  const int start = first.begin;
  const auto usesName = [&opening](const Line& x) { return x.mayMention(opening.last); };
  if (head.label != 0 || !head.macros.empty() || callsUsers(loop[2]) ||
      first.kind == Line::Kind::Preprocessor || first.kind == Line::Kind::Conditional ||
      &first == front.file.lines.data() || !standsAlone(first) ||
      std::ranges::any_of(unit.lines, usesName))
    refuse();
  // A comment in front of the loop may be a directive that must stay there.
  const int before = std::max((&head)[-1].end, start);
  opening.edits = {
      {Edit::Kind::Declare, start, "integer(8) :: " + opening.last + ", " + opening.skipped},
      {Edit::Kind::Insert, before, opening.last + " = " + textOf(construct.terms[2])},
      {Edit::Kind::Insert, before, opening.skipped + " = 0"}};
  for (const std::string& text : {"if (" + opening.skipped + " > 0) then",
                                  "  " + opening.skipped + " = " + opening.skipped + " - 1",
                                  std::string("  cycle"), std::string("end if")})
    opening.edits.push_back({Edit::Kind::Insert, head.end, text});
  return opening;
}

} // namespace polyloom::fortran
