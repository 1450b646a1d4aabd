#include "emit/generate.hpp"

#include "emit/as_written.hpp"
#include "emit/c/replacement.hpp"
#include "emit/edits.hpp"
#include "emit/fortran/replacement.hpp"
#include "emit/lines.hpp"
#include "emit/page.hpp"
#include "lower/lower.hpp"
#include "lower/work.hpp"
#include "support/text.hpp"

#include <boost/algorithm/string/replace.hpp>

namespace polyloom {
namespace {

/// The error exits in the text of `region` that the loops of other regions may reach by calls.
std::vector<Edit> splicesWithin(const Program& program, const Region& region) {
  std::vector<Edit> splices;
  for (const Region& other : program.regions)
    for (const Edit& edit : other.edits)
      if (edit.kind == Edit::Kind::Splice && region.begin < edit.offset && edit.offset < region.end)
        splices.push_back(edit);
  return splices;
}

/// The parameter that counts the steps of a region without bytes may call these two routines.
void adoptExtrema(std::string& block, Runtime& runtime) {
  for (const std::string word : {"min", "max"})
    if (block.find("polyloom_" + word + "(") != std::string::npos)
      boost::replace_all(block, "polyloom_" + word + "(", runtime.use(word) + "(");
}

} // namespace

Generated generate(const Program& program, const std::vector<Dependences>& dependences,
                   const std::vector<Plan>& plans, bool assumeLegal, bool hasLineDirectives,
                   Extension* extension) {
  const std::string& source = program.source;
  const std::size_t start = source.size() - withoutByteOrderMark(source).size();
  Runtime runtime(program);
  Page page(program, hasLineDirectives);
  const bool isC = program.language == Language::C;
  Generated result{.blocks = std::vector<std::string>(program.regions.size()),
                   .kernels = std::vector<Kernel>(program.regions.size())};
  // By the bytes that they replace. Where the instances of a template share those, the block of
  // each runs that of the one before it in the place of the original.
  std::map<std::pair<std::size_t, std::size_t>, std::string> blocks;
  std::vector<Edit> edits = program.edits;
  for (int r = 0; r < count(program.regions); ++r) {
    const Region& region = program.regions[r];
    if (plans[r].keepsOriginal) continue;
    const auto keep = [&](const std::string& why) {
      result.warnings.push_back(diagnostic(region.location, "warning", "left as it was: " + why));
    };
    const std::size_t begin = std::max<std::size_t>(region.begin, start);
    try {
      Kernel kernel = lowered(region, dependences[r], plans[r], {program.language, assumeLegal});
      if (isOutweighed(kernel.work)) continue;
      if (region.written) kernel.written = writtenBody(program, *region.written, page, runtime);
      std::string original =
          originMark(page.lineAt(begin)) + (isC ? page.indentAt(begin) : "") +
          editedText(program, begin, region.end, splicesWithin(program, region), page, runtime);
      original += (isC || !original.ends_with('\n') ? "\n" : "") + originMark(0);
      if (const auto other = blocks.find({begin, region.end}); other != blocks.end())
        original = page.indentAt(begin) + other->second;
      std::string block =
          isC ? replacement(region, plans[r], kernel, original, page.indentAt(begin), runtime)
              : fortranReplacement(region, plans[r], kernel, original, program, runtime);
      if (extension != nullptr)
        block = extension->around(r, kernel, block, page.indentAt(begin), runtime);
      if (isC && region.begin == region.end) adoptExtrema(block, runtime);
      // In C the first line goes on from the user's.
      block.insert(isC ? block.find('\n') + 1 : 0, originMark(0));
      result.blocks[r] = withoutMarks(block);
      blocks[{begin, region.end}] = std::move(block);
      result.kernels[r] = std::move(kernel);
      append(edits, region.edits);
    } catch (const Unscannable& cause) {
      keep(cause.what());
    } catch (const OutOfBudget&) {
      keep("its loops are too intricate to write");
    }
  }
  Additions more = extension != nullptr ? extension->additions(runtime) : Additions();
  if (blocks.empty()) edits.clear();
  for (const Edit& edit : edits)
    if (edit.kind == Edit::Kind::Overwrite) page.overwrite(edit.offset, edit.text);
  std::map<std::size_t, std::string> insertions = insertionsOf(edits, program, page, runtime);
  if (const std::size_t at = program.start.value_or(0); !more.start.empty())
    insertions[at] += isC ? more.start : originMark(0) + more.start + originMark(page.lineAt(at));
  page.copy(0, start);
  // The user's text comes first, unless its macros could reach the support, it uses the support's
  // modules, or it ends in the Ctrl-Z of DOS.
  const bool isSupportLast =
      !isC && !program.form.isPreprocessed && extension == nullptr && !contains(source, '\x1A');
  (isSupportLast ? more.bottom : more.top) += runtime.definitions();
  if (extension != nullptr ||
      std::ranges::any_of(result.blocks, [](const std::string& block) { return !block.empty(); }))
    page.write((isSupportLast ? "" : originMark(0)) + more.top + originMark(1));
  std::size_t done = start;
  auto next = insertions.begin();
  // What is inserted at the end of a region comes after it, even if the region has no bytes.
  const auto copyUpTo = [&](std::size_t end, std::size_t endOfRegion) {
    for (; next != insertions.end() && next->first <= end && next->first < endOfRegion; ++next) {
      const std::size_t at = std::max(next->first, done);
      page.copy(std::exchange(done, at), at);
      page.write(next->second);
    }
    page.copy(done, end);
  };
  for (const auto& [bytes, block] : blocks) {
    copyUpTo(std::max(bytes.first, done), bytes.second);
    page.write(block + originMark(page.lineAt(bytes.second)));
    done = bytes.second;
    // An error exit within a region has no place in its new code.
    while (next != insertions.end() && next->first > bytes.first && next->first < done) ++next;
  }
  copyUpTo(source.size(), SIZE_MAX);
  // The user's last line may lack its end, and may end in a backslash.
  if (!more.bottom.empty()) page.write("\n\n" + originMark(0) + more.bottom);
  result.source = page.output();
  return result;
}

} // namespace polyloom
