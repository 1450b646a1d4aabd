#include "c/extract.hpp"
#include "common/tool.hpp"
#include "format/analysis.hpp"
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

std::string extractFile(const Invocation& invocation) {
  if (invocation.operands.size() > 1) throw UsageError("expected one source file");
  const InputFile file = invocation.readInputs().front();
  if (file.contents.size() > largestSource)
    throw Error({file.name}, "a source file may have at most 16 MiB");
  if (trimmed(file.contents).empty())
    throw Error({file.name, 1, 1}, "expected C source, but the input is empty");
  c::Extraction extraction = c::extract(file.name, file.contents, compilerFlags(invocation));
  for (const std::string& header : extraction.headers) invocation.protect(header);
  for (const auto& [location, cause, isMarked] : extraction.omissions) {
    if (isMarked && invocation.has("--strict"))
      throw Error(location, "cannot model this: " + cause);
    if (isMarked || invocation.has("--verbose"))
      report(diagnostic(location, isMarked ? "warning" : "note", "left as it is: " + cause));
  }
  return invocation.emitted(writeAnalysis(analyse(std::move(extraction.program))));
}

} // namespace
} // namespace polyloom

int main(int argc, char** argv) {
  using namespace polyloom;
  const Tool tool{"polyextract",
                  "[FILE]",
                  "Model the loop nests of a C file; write the sections source, scop and dep.",
                  {{"-I", "DIR", "look for headers in DIR"},
                   {"-D", "NAME[=VALUE]", "define a macro"},
                   {"-U", "NAME", "undefine a macro"},
                   {"-std=", "STANDARD", "the version of C, such as c99 or gnu17"},
                   {"--verbose", "", "in a file without markers, say why loops were not taken"}}};
  return runTool(tool, argc, argv, extractFile);
}
