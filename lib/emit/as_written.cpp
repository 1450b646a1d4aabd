#include "emit/as_written.hpp"

#include "emit/edits.hpp"

namespace polyloom {

std::string writtenBody(const Program& program, const AsWritten& written, const Page& page,
                        Runtime& runtime) {
  std::string text = program.source.substr(written.begin, written.end - written.begin);
  for (const Edit& edit : written.edits)
    if (edit.kind == Edit::Kind::Overwrite)
      text.replace(edit.offset - written.begin, edit.text.size(), edit.text);
  const auto insertions = insertionsOf(written.edits, program, page, runtime);
  for (auto at = insertions.rbegin(); at != insertions.rend(); ++at)
    text.insert(at->first - written.begin, at->second);
  const bool isC = program.language == Language::C;
  return originMark(page.lineAt(written.begin)) + (isC ? page.indentAt(written.begin) : "") + text +
         (text.ends_with('\n') ? "" : "\n") + originMark(0);
}

bool testsStack(const Kernel& kernel) {
  // A thread's whole stack is 128 KiB with some C libraries.
  constexpr int alwaysThere = 65536;
  return !kernel.stack.isConstant() || kernel.stack.affine.constant() > alwaysThere;
}

std::string copyClauses(const Region& region) {
  if (!region.written) return "";
  const AsWritten& written = *region.written;
  std::vector<std::string> scratch;
  std::vector<std::string> kept;
  if (!written.declaresCounter) scratch.push_back(written.counter);
  for (const AsWritten::Copy& copy : written.copies)
    (copy.keepsLast ? kept : scratch).push_back(copy.name);
  const auto clause = [](const std::string& word, const std::vector<std::string>& names) {
    return names.empty() ? "" : " " + word + "(" + join(names, ", ") + ")";
  };
  return (written.mayFail ? " schedule(static)" : "") + clause("private", scratch) +
         clause("firstprivate", kept) + clause("lastprivate", kept);
}

} // namespace polyloom
