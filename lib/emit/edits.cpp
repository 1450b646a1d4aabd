#include "emit/edits.hpp"

#include "emit/lines.hpp"

#include <ranges>

namespace polyloom {

std::map<std::size_t, std::string> insertionsOf(std::vector<Edit> edits, const Program& program,
                                                const Page& page, Runtime& runtime) {
  std::map<std::size_t, std::string> insertions;
  // Several regions may ask for one splice.
  std::vector<Edit> splices;
  std::ranges::stable_partition(edits, [](const Edit& x) { return x.kind == Edit::Kind::Declare; });
  for (const Edit& edit : edits) {
    if (edit.kind == Edit::Kind::Overwrite || contains(splices, edit)) continue;
    std::string text = edit.text;
    if (edit.kind == Edit::Kind::Splice) {
      splices.push_back(edit);
      if (const std::size_t at = text.find("$()"); at != std::string::npos)
        text.replace(at, 1, runtime.use("fail"));
      // A directive counts as ours only on a line of our own.
      if (text.starts_with('\n') || text.starts_with('!'))
        text.insert(text.starts_with('\n') ? 1 : 0, originMark(0));
    } else if (program.language == Language::Fortran) {
      FortranLines lines(program.form, program.form.isFixed ? "" : page.indentAt(edit.offset));
      lines.add(text);
      text = originMark(0) + lines.text();
    }
    if (const std::size_t at = text.rfind('\n'); at != std::string::npos)
      text.insert(at + 1, originMark(page.lineAt(edit.offset)));
    insertions[edit.offset] += text;
  }
  return insertions;
}

std::string editedText(const Program& program, std::size_t begin, std::size_t end,
                       const std::vector<Edit>& edits, const Page& page, Runtime& runtime) {
  std::string text = program.source.substr(begin, end - begin);
  for (const Edit& edit : edits)
    if (edit.kind == Edit::Kind::Overwrite)
      text.replace(edit.offset - begin, edit.text.size(), edit.text);
  const auto insertions = insertionsOf(edits, program, page, runtime);
  for (const auto& [offset, more] : insertions | std::views::reverse)
    text.insert(offset - begin, more);
  return text;
}

} // namespace polyloom
