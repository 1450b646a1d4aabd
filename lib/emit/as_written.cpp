#include "emit/as_written.hpp"

#include "emit/edits.hpp"

namespace polyloom {

std::string writtenBody(const Program& program, const AsWritten& written, const Page& page,
                        Runtime& runtime) {
  const std::string text =
      editedText(program, written.begin, written.end, written.edits, page, runtime);
  const bool isC = program.language == Language::C;
  return originMark(page.lineAt(written.begin)) + (isC ? page.indentAt(written.begin) : "") + text +
         (text.ends_with('\n') ? "" : "\n") + originMark(0);
}

bool testsStack(const Kernel& kernel) {
  // A thread's whole stack is 128 KiB with some C libraries.
  constexpr int alwaysThere = 65536;
  return !kernel.stack.isConstant() || kernel.stack.affine.constant() > alwaysThere;
}

std::string sharedClause(const Region& region) {
  std::vector<std::string> kept;
  if (region.written)
    for (const AsWritten::Copy& copy : region.written->copies)
      if (copy.role == AsWritten::Copy::Role::KeepsLast) kept.push_back(copy.name);
  return kept.empty() ? "" : " shared(" + join(kept, ", ") + ")";
}

std::string copyClauses(const Region& region) {
  if (!region.written) return "";
  const AsWritten& written = *region.written;
  std::vector<std::string> own;
  std::vector<std::string> kept;
  if (!written.declaresCounter) own.push_back(written.counter);
  for (const AsWritten::Copy& copy : written.copies)
    if (copy.role != AsWritten::Copy::Role::Target)
      (copy.role == AsWritten::Copy::Role::KeepsLast ? kept : own).push_back(copy.name);
  const auto clause = [](const std::string& word, const std::vector<std::string>& names) {
    return names.empty() ? "" : " " + word + "(" + join(names, ", ") + ")";
  };
  const char* turns = count(region.statements) > 1 ? " ordered schedule(static, 1)"
                      : written.mayFail            ? " schedule(static)"
                                                   : "";
  return turns + clause("private", own) + clause("firstprivate", kept) +
         clause("lastprivate", kept);
}

} // namespace polyloom
