#include "emit/generate.hpp"

#include "emit/c/replacement.hpp"
#include "emit/fortran/replacement.hpp"
#include "emit/page.hpp"
#include "scan/scan.hpp"

namespace polyloom {
namespace {

constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";

} // namespace

Generated generate(const Program& program, const std::vector<Dependences>& dependences,
                   const std::vector<Plan>& plans, bool assumeLegal) {
  const std::string& source = program.source;
  const std::size_t start = source.starts_with(byteOrderMark) ? byteOrderMark.size() : 0;
  Runtime runtime(source);
  Page page(program);
  const bool isC = program.language == Language::C;
  const bool hasLineDirectives = isC || program.form.isPreprocessed;
  const std::string top = page.lineDirective(0);
  Generated result;
  std::string text;
  std::size_t done = start;
  for (int r = 0; r < count(program.regions); ++r) {
    const Region& region = program.regions[r];
    if (plans[r].keepsOriginal) continue;
    const auto keep = [&](const std::string& why) {
      result.warnings.push_back(diagnostic(region.location, "warning", "left as it was: " + why));
    };
    const std::size_t begin = std::max<std::size_t>(region.begin, done);
    try {
      const Kernel kernel = scan(region, dependences[r], plans[r], assumeLegal);
      const std::string original = source.substr(begin, region.end - begin);
      const std::string place = hasLineDirectives ? page.lineDirective(begin) : "";
      const std::string indent = page.indentAt(begin);
      std::string block =
          isC ? replacement(region, plans[r], kernel, place + indent + original + "\n", indent,
                            runtime)
              : fortranReplacement(region, plans[r], kernel, place + original, program);
      if (hasLineDirectives) block += page.lineDirective(region.end);
      text += source.substr(done, begin - done) + page.fitted(block);
      done = region.end;
    } catch (const Unscannable& cause) {
      keep(cause.what());
    } catch (const OutOfBudget&) {
      keep("its loops are too intricate to write");
    }
  }
  if (isC && done != start) text.insert(0, page.fitted(runtime.definitions() + top));
  result.source = source.substr(0, start) + text + source.substr(done);
  return result;
}

} // namespace polyloom
