#include "common/tool.hpp"
#include "compiler/flags.hpp"
#include "format/analysis.hpp"
#include "format/headers.hpp"
#include "format/scop.hpp"
#include "fortran/extract.hpp"
#include "openscop/decisions.hpp"
#include "openscop/import.hpp"
#include "openscop/scatterings.hpp"
#include "support/text.hpp"
#include "clang/extract.hpp"
#include "clang/parse.hpp"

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

fortran::Options fortranOptions(const Invocation& invocation, const std::string& path,
                                const std::optional<Compiler>& compiler) {
  constexpr int shortestLine = 72;
  using fortran::longestLine;
  fortran::Options options = compiler ? fortran::optionsOf(*compiler, path) : fortran::Options();
  if (invocation.has("--preprocess")) options.preprocesses = true;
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
  std::optional<CompilerCommand> command;
  if (const auto text = invocation.value("--compiler")) command = readCompilerCommand(*text);
  const bool isFortran = command && !command->language.empty()
                             ? command->language.starts_with('f')
                             : fortran::hasFortranSuffix(file.name) || invocation.has("--form");
  if (trimmed(file.contents).empty())
    throw Error({file.name, 1, 1}, std::string("expected ") + (isFortran ? "Fortran" : "C") +
                                       " source, but the input is empty");
  const Language language = isFortran ? Language::Fortran : Language::C;
  std::optional<Compiler> compiler;
  if (command) {
    append(command->words, compilerFlags(invocation));
    if (command->language.empty() && hasCxxSuffix(file.name)) command->language = "c++";
    compiler = askCompiler(*command, language);
  }
  const Dialect dialect =
      compiler ? dialectOf(*compiler) : Dialect{.isCxx = hasCxxSuffix(file.name)};
  if (!dialect.obstacle.empty()) return leftAlone(file, dialect.obstacle);
  const bool onlyLowers = invocation.has("--dump-ir");
  Extraction extraction =
      isFortran ? fortran::extractFile(file.name, file.contents,
                                       fortranOptions(invocation, file.name, compiler), dialect,
                                       onlyLowers)
                : c::extractFile(c::parse(file, compilerFlags(invocation), compiler, dialect.isCxx),
                                 file, dialect, onlyLowers);
  if (compiler) extraction.program.target = targetOf(*compiler);
  return extraction;
}

Extraction reportedExtraction(const Invocation& invocation, const InputFile& file) {
  if (file.contents.size() > largestSource)
    throw Error({file.name}, "a source file may have at most 16 MiB");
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
       {"--openscop", "", "write OpenScop, from a source file or a stream"},
       {"--dump-ir", "", "write the procedures as the analysis gets them, in place of the stream"},
       {"--no-temporaries", "", "let no later tool give a variable copies"},
       {"--verbose", "", "say why each loop was not taken, and what would unblock it"}}};
  return runTool(tool, argc, argv, extractFile);
}
