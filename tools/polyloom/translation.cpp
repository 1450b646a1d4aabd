#include "translation.hpp"

#include "modules.hpp"
#include "rebuild.hpp"
#include "whole_source.hpp"

#include "format/sections.hpp"
#include "support/ranges.hpp"
#include "support/text.hpp"

#include <boost/algorithm/string/erase.hpp>

namespace polyloom::driver {
namespace {

class Translator {
public:
  Translator(const Invocation& invocation, const CompilerCommand& command, const Jobs& jobs,
             const Job& job, const TranslationRequest& request)
      : reading_(readingOf(invocation, command, job)), command_(command), jobs_(jobs), job_(job),
        request_(request), source_(readFile(job.path()).contents) {
    // Make does not compile a source again when only the statements in a module have changed.
    for (Invocation::Given& option : reading_.options)
      if (option.name == "--module") option.name = "--interface";
  }

  Translation operator()() const {
    if (!job_.isCxx) return withModules();
    const WholeSource whole(command_, job_);
    std::optional<Translation> translation = withHeaders(whole);
    // The headers of C++ take long to parse.
    if (!translation && (request_.speaks || reading_.has("--mpi") || hasLoopKeyword(source_)))
      translation = run(reading_, source_);
    if (!translation) translation.emplace();
    translation->preprocessed = whole.preprocessedSource();
    return *translation;
  }

private:
  /// `text` is what the operand of `reading` holds.
  [[nodiscard]] Translation run(const Invocation& reading, const std::string& text) const {
    Translation translation;
    try {
      Pipeline pipeline(reading, &translation.messages);
      const Stream stream({{"<stream>", pipeline.stream()}});
      if (const Section* calls = stream.find("calls")) translation.calls = readHeaders(*calls);
      // The operand may lie in a temporary folder.
      translation.model = checksum(
          {boost::algorithm::erase_all_copy(stream.find("scop")->text, reading.operands[0])});
      if (translation.model == request_.knownModel) return translation;
      if (std::string result = pipeline.result(); result != text)
        translation.result = std::move(result);
    } catch (const StageFailed& failure) {
      translation.failure = failure;
    }
    return translation;
  }

  [[nodiscard]] Translation withModules() const {
    const auto with = [this](const Words& modules) {
      Invocation reading = reading_;
      for (const std::string& file : modules) reading.options.push_back({"--interface", file});
      return run(reading, source_);
    };
    if (request_.knowsModules) return with({});
    // Most files have nothing to gain, and for those a guess at their modules will do.
    const Words modules = moduleSources(command_, jobs_, job_, request_.speaks);
    Translation translation = with(modules);
    if (!translation.result || request_.speaks) return translation;
    const Words checked = moduleSources(command_, jobs_, job_, true);
    return checked == modules ? translation : with(checked);
  }

  /// Nothing if the source is to be translated alone, which then also reports any failure.
  [[nodiscard]] std::optional<Translation> withHeaders(const WholeSource& whole) const {
    if (!whole.hasLoopsInHeaders()) return std::nullopt;
    Invocation reading = reading_;
    reading.operands = {whole.file()};
    Translation translation = run(reading, whole.text());
    if (translation.failure || (translation.result && !whole.isFaithful())) return std::nullopt;
    translation.messages = whole.withOriginalPlaces(translation.messages);
    return translation;
  }

  Invocation reading_;
  const CompilerCommand& command_;
  const Jobs& jobs_;
  const Job& job_;
  const TranslationRequest& request_;
  const std::string source_;
};

} // namespace

std::string compilerOf(const CompilerCommand& command, const Job& job, bool keepsStorage) {
  Words compiler =
      joined({command.program(), command.words(Flag | ModuleFolder), job.source.language});
  // cc itself keeps Fortran's arrays where they were, so the result need not move any.
  if (const Words storage = storageFlags(job); !storage.empty() && keepsStorage)
    append(compiler, job.has("-fopenmp") ? Words{"-frecursive"} : storage);
  return quoteWords(compiler);
}

Invocation readingOf(Invocation invocation, const CompilerCommand& command, const Job& job) {
  invocation.options.push_back(
      {"--compiler", compilerOf(command, job, !invocation.has("--update"))});
  invocation.operands = {job.path()};
  return invocation;
}

bool hasMarkers(const std::string& source) {
  return std::ranges::any_of(linesOf(source), [](std::string_view line) {
    std::string text = lowerCase(line);
    std::erase_if(text, [](unsigned char letter) { return std::isspace(letter) != 0; });
    return text.starts_with("#pragmascop") || text.find("$pragmascop") == 1;
  });
}

Translation translationOf(const Invocation& invocation, const CompilerCommand& command,
                          const Jobs& jobs, const Job& job, const TranslationRequest& request) {
  return Translator(invocation, command, jobs, job, request)();
}

} // namespace polyloom::driver
