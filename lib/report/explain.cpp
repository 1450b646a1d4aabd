#include "report/explain.hpp"

#include "deps/aliasing.hpp"
#include "emit/page.hpp"
#include "report/obstacles.hpp"
#include "report/treatment.hpp"
#include "support/text.hpp"

#include <set>

namespace polyloom {
namespace {

/// The report on one region.
class Explainer {
public:
  Explainer(const Program& program, const Region& region, const Dependences& dependences,
            const Plan& plan, const Kernel* kernel)
      : region_(region), dependences_(dependences), plan_(plan), kernel_(kernel),
        obstacles_(region, dependences, plan.reassociate) {
    const Page page(program, false);
    source_ = page.excerpt(region);
    firstLine_ = page.firstLineOf(region);
  }

  std::string run() {
    text_ = diagnostic(region_.location, "note", headline());
    std::map<int, std::vector<int>> nests;
    for (int s = 0; s < count(region_.statements); ++s)
      if (region_.statements[s].depth() > 0) nests[region_.statements[s].position[0]].push_back(s);
    if (region_.written && isReplaced())
      explainAsWritten();
    else
      for (const auto& entry : nests) explainNest(entry.second);
    if (isReplaced()) explainGuard();
    return text_;
  }

private:
  static constexpr int mostObstacles = 3;

  [[nodiscard]] bool isReplaced() const { return kernel_ != nullptr; }

  void say(int depth, const std::string& line) {
    text_ += "\n" + std::string(2 * depth, ' ') + line;
  }

  [[nodiscard]] std::string headline() const {
    const std::string note = plan_.tree.note.empty() ? "" : ": " + plan_.tree.note;
    if (isReplaced() && region_.written)
      return "loop " + region_.written->counter + " goes on threads, with its body as written";
    if (isReplaced())
      return "new loops for " + counted(count(region_.statements), "statement") + note;
    if (!plan_.keepsOriginal)
      return "kept as it was, since its new loops cannot be written or cannot gain";
    return "kept as it was" + (note.empty() ? ", since its main work would gain nothing" : note);
  }

  /// The start of the user's line, with its number.
  [[nodiscard]] std::string quoted(int line) const {
    constexpr std::size_t longest = 76;
    const std::vector<std::string_view> lines = linesOf(source_);
    std::string label = "line " + std::to_string(line);
    if (line < firstLine_ || line >= firstLine_ + count(lines)) return label;
    const std::string_view own = trimmed(lines[line - firstLine_]);
    if (own.size() <= longest) return label + ": " + onOneLine(own);
    return label + ": " + onOneLine(own.substr(0, own.rfind(' ', longest) + 1)) + "...";
  }

  void explainAsWritten() {
    std::vector<std::string> names;
    for (const AsWritten::Copy& copy : region_.written->copies) names.push_back(copy.name);
    if (!names.empty()) say(1, "threads get copies of their own of " + join(names, ", "));
    if (count(region_.statements) > 1) say(1, "the iterations take turns for the end of the body");
    if (region_.written->mayFail) say(1, "an error exit waits for the iterations before it");
  }

  void explainNest(const std::vector<int>& statements) {
    const Counter& outermost = region_.statements[statements[0]].counters[0];
    say(1, "the nest of loop " + outermost.name + " (line " + std::to_string(outermost.line) + ")");
    std::vector<Treatment> treatments(statements.size());
    for (int k = 0; k < count(statements) && isReplaced(); ++k)
      treatments[k] = treatmentOf(region_, plan_.tree, *kernel_, statements[k]);
    for (int k = 0; k < count(statements) && isReplaced(); ++k) {
      const bool goesOn = k > 0 && treatments[k - 1].sentences == treatments[k].sentences;
      const int line = region_.statements[statements[k]].line;
      if (!goesOn || line != region_.statements[statements[k - 1]].line) say(2, quoted(line));
      if (k + 1 < count(statements) && treatments[k + 1].sentences == treatments[k].sentences)
        continue;
      for (const std::string& sentence : treatments[k].sentences) say(3, sentence);
      if (!treatments[k].hasThreads) say(3, "on one thread");
    }
    for (int k = 0; k < count(statements); ++k) explainLoops(statements[k], treatments[k]);
  }

  /// The loops around a statement that are outside its threads, if it has any.
  void explainLoops(int s, const Treatment& treatment) {
    const Statement& statement = region_.statements[s];
    for (int level = 0; level < statement.depth(); ++level) {
      const Counter& counter = statement.counters[level];
      if (treatment.hasThreads && !contains(treatment.aroundThreads, counter.name)) continue;
      if (!told_.emplace(statement.position.begin(), statement.position.begin() + level + 1).second)
        continue;
      const std::string loop =
          "loop " + counter.name + " (line " + std::to_string(counter.line) + ")";
      if (!isReplaced() && counter.sharing == Counter::Sharing::Threads) {
        say(2, loop + " keeps its directive, and the threads that this gives it");
        break;
      }
      const std::vector<Obstacle> found = obstacles_.ofLoop(s, level);
      if (found.empty()) say(2, loop + " has independent iterations" + whyUnused());
      for (int k = 0; k < std::min(count(found), mostObstacles); ++k) {
        say(2, loop + (k == 0 ? " is serial: " : " also: ") + found[k].cause);
        say(3, "to unblock it: " + found[k].remedy);
      }
      if (count(found) > mostObstacles)
        say(2, loop + " also depends on " + counted(count(found) - mostObstacles, "more variable"));
    }
  }

  [[nodiscard]] std::string whyUnused() const {
    if (region_.isSerial) return ", but has to stay on the thread that reaches it";
    if (!isReplaced() && !plan_.keepsOriginal) return "";
    if (region_.isSerial) return ", but no threads may start here";
    return plan_.leastWork > 0 ? ", but no gain is expected from threads"
                               : ", but is not chosen for threads";
  }

  void explainGuard() {
    std::vector<std::string> copied;
    for (const Temporary& temporary : dependences_.temporaries)
      if (temporary.depth > 0) addOnce(copied, region_.arrays[temporary.array].name);
    if (!copied.empty()) say(1, "iterations get copies of their own of " + join(copied, ", "));
    if (plan_.tileSize > 0)
      say(1, "b is " + std::to_string(plan_.tileSize) + ", or what POLYLOOM_TILE says at run time");

    const std::vector<bool> isWritten = writtenArrays(region_);
    const Aliasing aliasing(region_);
    std::vector<std::string> tested;
    for (int a = 0; a < count(region_.arrays); ++a)
      for (int b = 0; b < count(region_.arrays) && isWritten[a]; ++b)
        if (a != b && mayOverlap(region_.arrays[a], region_.arrays[b]) && !aliasing.mixes(a, b))
          addOnce(tested, region_.arrays[a].name);
    if (!tested.empty())
      say(1, "the original runs if another array overlaps " + join(tested, " or "));
    if (kernel_->isTentative)
      say(1, "the loops check some reads as they go, and are undone if one meets such an overlap");
    if (!kernel_->room.empty()) say(1, "the original runs if the copies would outgrow the arrays");
    if (plan_.leastWork > 0)
      say(1, "the original runs with fewer than " + counted(plan_.leastWork, "operation") +
                 " (--always lifts this)");
  }

  const Region& region_;
  const Dependences& dependences_;
  const Plan& plan_;
  const Kernel* kernel_;
  std::string source_;
  int firstLine_ = 1;
  Obstacles obstacles_;
  /// The positions of the loops that were explained.
  std::set<std::vector<int>> told_;
  std::string text_;
};

} // namespace

std::string explain(const Program& program, const Region& region, const Dependences& dependences,
                    const Plan& plan, const Kernel* kernel) {
  return Explainer(program, region, dependences, plan, kernel).run();
}

} // namespace polyloom
