#include "common/tool.hpp"
#include "compiler/flags.hpp"
#include "format/sections.hpp"
#include "fortran/extract.hpp"
#include "openscop/conversion.hpp"
#include "support/text.hpp"
#include "clang/extract.hpp"

namespace polyloom {
namespace {

/// The result for a file that is not even parsed.
Extraction leftAlone(const InputFile& file, const std::string& cause) {
  const std::size_t marker = lowerCase(file.contents).find("pragma scop");
  const bool isMarked = marker != std::string::npos;
  const Location where =
      LineTable(file.name, file.contents).locate(isMarked ? static_cast<int>(marker) : 0);
  return {{.path = file.name, .source = file.contents},
          {{{where.file, where.line}, cause, Reason::CompilerOptions, isMarked}}};
}

Extraction extractSource(const Invocation& invocation, const InputFile& file) {
  const Readings readings(invocation, file);
  const Reading& main = readings.main;
  if (!main.dialect.obstacle.empty()) return leftAlone(file, main.dialect.obstacle);
  const bool onlyLowers = invocation.has("--dump-ir");
  Extraction extraction = main.language == Language::C ? c::extractFile(readings, onlyLowers)
                                                       : fortran::extractFile(readings, onlyLowers);
  if (main.compiler) extraction.program.target = targetOf(*main.compiler);
  return extraction;
}

Extraction reportedExtraction(const Invocation& invocation, const InputFile& file) {
  Extraction extraction = extractSource(invocation, file);
  for (const std::string& header : extraction.headers) invocation.protect(header);
  for (const std::string& header : extraction.systemHeaders) invocation.protect(header);
  for (const auto& [location, cause, reason, isMarked] : extraction.omissions) {
    if (isMarked && invocation.has("--strict"))
      throw Error(location, "cannot model this: " + cause);
    if (isMarked || invocation.has("--verbose"))
      report(diagnostic(location, isMarked ? "warning" : "note", "left as it is: " + cause));
    if (invocation.has("--verbose")) report("  to unblock it: " + remedyFor(reason));
  }
  return extraction;
}

/// What the region declares has no storage but that of a temporary.
void dropTemporaries(Analysis& analysis) {
  for (int r = 0; r < count(analysis.dependences); ++r)
    std::erase_if(analysis.dependences[r].temporaries, [&](const Temporary& temporary) {
      return analysis.program.regions[r].arrays[temporary.array].reach != Array::Reach::Local;
    });
}

/// The operands, by what they hold.
struct Inputs {
  std::vector<InputFile> sources;
  std::vector<InputFile> documents;
  /// Streams and bare sections.
  std::vector<InputFile> sections;
};

Inputs sortedInputs(const Invocation& invocation) {
  Inputs inputs;
  std::vector<InputFile> others;
  for (InputFile& file : invocation.readInputs())
    (openscop::isDocument(file) ? inputs.documents : others).push_back(std::move(file));
  const bool takesStreams = invocation.has("--openscop") || !inputs.documents.empty();
  for (InputFile& file : others) {
    const std::string suffix = lowerCase(file.name.substr(file.name.rfind('.') + 1));
    const bool isSection = openscop::firstContent(file.contents).starts_with("%%") ||
                           (file.name.size() > suffix.size() && contains(sectionNames(), suffix));
    (takesStreams && isSection ? inputs.sections : inputs.sources).push_back(std::move(file));
  }
  if (inputs.sources.size() > 1) throw UsageError("expected one source file");
  if (inputs.documents.size() > 1) throw UsageError("expected one OpenScop file");
  if (!inputs.sources.empty() && !inputs.sections.empty())
    throw UsageError("expected a source file or a stream, but not both");
  return inputs;
}

std::string extractFile(const Invocation& invocation) {
  if (invocation.has("--openscop") && invocation.has("--emit"))
    throw UsageError("--openscop and --emit exclude each other");
  const Inputs inputs = sortedInputs(invocation);
  if (invocation.has("--dump-ir") && (inputs.sources.empty() || !inputs.documents.empty() ||
                                      invocation.has("--openscop") || invocation.has("--emit")))
    throw UsageError("--dump-ir takes one source file, and neither --emit nor --openscop");
  openscop::Document document;
  if (!inputs.documents.empty()) document = openscop::readDocument(inputs.documents[0]);

  Stream stream;
  Analysis analysis;
  if (!inputs.sections.empty()) {
    stream = Stream(inputs.sections);
    analysis = readAnalysis(stream);
    invocation.protect(analysis.program.path);
  } else if (!inputs.sources.empty()) {
    Extraction extraction = reportedExtraction(invocation, inputs.sources[0]);
    if (invocation.has("--dump-ir")) return extraction.trees;
    for (const std::string& note : extraction.notes) report(note);
    if (invocation.value("--emit") == "headers") return writeHeaders(extraction.headers);
    analysis = analyse(std::move(extraction.program));
    if (invocation.has("--no-temporaries")) dropTemporaries(analysis);
    stream = writeAnalysis(analysis);
    if (const std::set<std::string>& names = extraction.missingCallees; !names.empty())
      stream.put("calls", writeHeaders({names.begin(), names.end()}));
    if (!extraction.headers.empty()) stream.put("headers", writeHeaders(extraction.headers));
  } else if (invocation.has("--openscop")) {
    return openscop::writeDocument(document);
  } else {
    stream = writeAnalysis(openscop::importDocument(document, inputs.documents[0].name));
    stream.put("osl", writeSource(inputs.documents[0].contents));
    return invocation.emitted(stream);
  }
  if (!document.empty()) openscop::adoptScatterings(document, analysis, stream);
  if (!invocation.has("--openscop")) return invocation.emitted(stream);
  if (analysis.program.regions.empty() && stream.find("osl") == nullptr)
    throw Error({analysis.program.path}, "there is no region to write as OpenScop");
  return openscop::writeDocument(
      openscop::decidedDocument(stream, analysis, invocation.has("--assume-legal")));
}

} // namespace
} // namespace polyloom

int main(int argc, char** argv) {
  using namespace polyloom;
  const Tool tool{
      "polyextract",
      "[FILE...]",
      "Model the loop nests of C, C++, Fortran or OpenScop; write the sections source, scop and "
      "dep.",
      {{"--compiler", "COMMAND", "read the file as this compiler does, with these flags"},
       {"-I", "DIR", "look for headers in DIR"},
       {"-D", "NAME[=VALUE]", "define a macro"},
       {"-U", "NAME", "undefine a macro"},
       {"-std=", "STANDARD", "the version of C or C++, such as c99 or c++20"},
       {"--form", "fixed|free", "read Fortran in this source form, whatever the suffix"},
       {"--line-length", "N", "the last column of Fortran that is read, or none"},
       {"--preprocess", "", "preprocess Fortran, whatever the suffix"},
       {"--module", "FILE", "read the Fortran modules of FILE"},
       {"--interface", "FILE", "likewise, but rely on none of their procedures' statements"},
       {"--with", "FILE", "read the procedures of another source; may be repeated"},
       {"--with-compiler", "COMMAND", "the compiler and flags of the last --with"},
       {"--with-folder", "DIR", "the directory in which that source is compiled"},
       {"--with-symbols", "NAMES", "the only symbols that the program takes from that source"},
       {"--openscop", "", "write OpenScop, from a source file or a stream"},
       {"--dump-ir", "", "write the procedures as the analysis gets them, in place of the stream"},
       {"--no-temporaries", "", "let no later tool give a variable copies"},
       {"--verbose", "", "say why each loop was not taken, and what would unblock it"}}};
  return runTool(tool, argc, argv, extractFile);
}
