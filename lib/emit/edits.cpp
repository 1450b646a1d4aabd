#include "emit/edits.hpp"

#include "emit/lines.hpp"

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
      if (const std::size_t at = text.find('$'); at != std::string::npos)
        text.replace(at, 1, runtime.use("fail"));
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

} // namespace polyloom
