#include "c/extract.hpp"
#include "common/tool.hpp"
#include "format/analysis.hpp"
#include "format/headers.hpp"
#include "fortran/extract.hpp"
#include "region/remedies.hpp"
#include "support/text.hpp"

namespace polyloom {
namespace {

constexpr std::size_t largestSource = std::size_t{16} << 20;

std::vector<std::string> compilerFlags(const Invocation& invocation) {
  std::vector<std::string> flags;
  for (const auto& [name, value] : invocation.options) {
    if (name == "-std=") flags.push_back(name + value);
    if (name == "-I" || name == "-D" || name == "-U") append(flags, {name, value});
  }
  return flags;
}

fortran::Options fortranOptions(const Invocation& invocation) {
  constexpr int shortestLine = 72;
  constexpr int longestLine = 1'000'000;
  fortran::Options options{.preprocesses = invocation.has("--preprocess")};
  for (const auto& [name, value] : invocation.options) {
    if (name == "-I" || name == "-D" || name == "-U") append(options.flags, {name, value});
    if (name == "-I") options.includeFolders.push_back(value);
    if (name == "--module") options.moduleFiles.push_back(value);
  }
  if (const std::optional<std::string> form = invocation.value("--form")) {
    if (form != "fixed" && form != "free") throw UsageError("--form takes 'fixed' or 'free'");
    options.isFixed = form == "fixed";
  }
  if (const std::optional<std::string> text = invocation.value("--line-length")) {
    const std::optional<Int> length = text == "none" ? longestLine : Int::parse(*text);
    if (!length || *length < shortestLine || *length > longestLine)
      throw UsageError("--line-length takes 'none' or a number from 72 to 1000000");
    options.lineLength = static_cast<int>(length->small());
  }
  return options;
}

Extraction extractSource(const Invocation& invocation, const InputFile& file) {
  const bool isFortran = fortran::hasFortranSuffix(file.name) || invocation.has("--form");
  if (trimmed(file.contents).empty())
    throw Error({file.name, 1, 1}, std::string("expected ") + (isFortran ? "Fortran" : "C") +
                                       " source, but the input is empty");
  if (isFortran) return fortran::extract(file.name, file.contents, fortranOptions(invocation));
  return c::extract(file.name, file.contents, compilerFlags(invocation));
}

std::string extractFile(const Invocation& invocation) {
  if (invocation.operands.size() > 1) throw UsageError("expected one source file");
  const InputFile file = invocation.readInputs().front();
  if (file.contents.size() > largestSource)
    throw Error({file.name}, "a source file may have at most 16 MiB");
  Extraction extraction = extractSource(invocation, file);
  for (const std::string& header : extraction.headers) invocation.protect(header);
  for (const std::string& header : extraction.systemHeaders) invocation.protect(header);
  for (const auto& [location, cause, isMarked] : extraction.omissions) {
    if (isMarked && invocation.has("--strict"))
      throw Error(location, "cannot model this: " + cause);
    if (isMarked || invocation.has("--verbose"))
      report(diagnostic(location, isMarked ? "warning" : "note", "left as it is: " + cause));
    if (invocation.has("--verbose")) report("  to unblock it: " + remedyFor(cause));
  }
  if (invocation.value("--emit") == "headers") return writeHeaders(extraction.headers);
  Stream stream = writeAnalysis(analyse(std::move(extraction.program)));
  if (!extraction.headers.empty()) stream.put("headers", writeHeaders(extraction.headers));
  return invocation.emitted(stream);
}

} // namespace
} // namespace polyloom

int main(int argc, char** argv) {
  using namespace polyloom;
  const Tool tool{
      "polyextract",
      "[FILE]",
      "Model the loop nests of C or Fortran; write the sections source, scop and dep.",
      {{"-I", "DIR", "look for headers in DIR"},
       {"-D", "NAME[=VALUE]", "define a macro"},
       {"-U", "NAME", "undefine a macro"},
       {"-std=", "STANDARD", "the version of C, such as c99 or gnu17"},
       {"--form", "fixed|free", "read Fortran in this source form, whatever the suffix"},
       {"--line-length", "N", "the last column of Fortran that is read, or none"},
       {"--preprocess", "", "preprocess Fortran, whatever the suffix"},
       {"--module", "FILE", "read the Fortran modules of FILE"},
       {"--verbose", "", "say why each loop was not taken, and what would unblock it"}}};
  return runTool(tool, argc, argv, extractFile);
}
