#include "candidates.hpp"
#include "commands.hpp"
#include "kept.hpp"

#include "support/ranges.hpp"
#include "support/text.hpp"

#include <chrono>
#include <cmath>

#include <unistd.h>

namespace polyloom::driver {
namespace {

std::string milliseconds(double seconds) {
  return std::to_string(std::lround(1000 * seconds)) + " ms";
}

/// The words of a line `tile-size b N` of a tiling, or none for another line.
Words tileSizeLine(std::string_view line) {
  const Words words = splitWords(line.substr(0, line.find('#'))).value_or(Words());
  return count(words) >= 3 && words[0] == "tile-size" ? words : Words();
}

/// The run-time size that the model has chosen, or 0 if the tiling has none.
int modelledSize(const std::string& tiling) {
  for (const std::string_view line : linesOf(tiling))
    if (const Words words = tileSizeLine(line); !words.empty()) return std::stoi(words[2]);
  return 0;
}

std::string tilingWithSize(const Candidate& candidate) {
  std::string text;
  for (const std::string_view line : linesOf(candidate.tiling)) {
    Words words = tileSizeLine(line);
    if (words.empty() || candidate.size == 0) {
      text += line;
      continue;
    }
    words[2] = std::to_string(candidate.size);
    text.append(line.substr(0, line.find("tile-size"))).append(join(words, " ") + "\n");
  }
  return text;
}

class Tuner {
public:
  Tuner(const Invocation& invocation, const Words& arguments, std::string output)
      : candidates_(invocation, arguments), output_(std::move(output)) {}

  void search(double seconds) {
    std::tie(default_, bestTime_) = candidates_.start();
    end_ = now() + seconds;
    save(default_);
    savePieces();
    report("the default: " + milliseconds(bestTime_));

    vary("--ratio", {"1:1"});
    vary("--l2", {"512K", "1M", "256K", "2M", "4M"});
    vary("--vector-registers", {"16", "32", "24"});
    vary("--vector-bits", {"256", "512"});
    vary("--ratio", {"1:4", "1:1:16", "1:2", "2:1"});
    vary("--l1", {"32K", "16K", "64K", "128K"});
    vary("--sizes", {"32", "64", "16,16,256", "32,32,1024", "128"});

    // Each winner has beaten only the one before, so the last meets the default once more.
    std::string gain;
    if (best_.label != default_.label) {
      if (const std::optional<Duel> duel = finalDuel()) {
        gain = ", in " + std::to_string(std::lround(100 * duel->own / duel->rival)) +
               "% of the default's time";
      } else {
        report(best_.label + ": not faster than the default after all");
        save(default_);
      }
    }
    report(saved() + gain);
  }

  [[nodiscard]] std::string saved() const {
    return best_.label.empty() ? "nothing was saved" : "saved " + output_ + ": " + best_.label;
  }

private:
  /// The least times of two candidates.
  struct Duel {
    double own = INFINITY;
    double rival = INFINITY;
  };

  static double now() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch())
        .count();
  }

  /// For another candidate with its three rounds against the best, and the five final ones.
  [[nodiscard]] bool hasTime() const { return now() + (1 + 2 * 3 + 2 * 5) * bestTime_ < end_; }

  void save(const Candidate& candidate) {
    writeFile(output_,
              "# Chosen by polyloom tune: " + candidate.label + "\n" + tilingWithSize(candidate));
    best_ = candidate;
  }

  /// The pieces of the user's own mapping cannot be found again from the tiling.
  void savePieces() const {
    if (!namesPieces(default_.tiling)) return;
    const std::string file = fs::path(output_).replace_extension(".trc");
    if (!fs::exists(file)) writeFile(file, candidates_.pieces());
    if (readFile(file).contents == candidates_.pieces())
      report("the tiling splits statements, so name " + file + " together with it");
    else
      report(diagnostic({file}, "warning", "not replaced, but " + output_ + " needs other pieces"));
  }

  /// The times, if `challenger` takes less than `share` of the rival's in three quarters of the
  /// rounds.
  std::optional<Duel> wins(const Candidate& challenger, const Candidate& rival, int rounds,
                           double share) {
    Duel duel;
    for (int round = 0, lost = 0; round < rounds; ++round) {
      const double other = candidates_.time(rival);
      const double own = candidates_.time(challenger);
      if (own >= share * other && ++lost > rounds / 4) return std::nullopt;
      duel = {std::min(duel.own, own), std::min(duel.rival, other)};
    }
    return duel.own < duel.rival ? std::optional(duel) : std::nullopt;
  }

  std::optional<Duel> finalDuel() {
    try {
      return wins(best_, default_, 5, 1);
    } catch (const Unfit&) {
      return std::nullopt;
    }
  }

  /// Returns the candidate's time, if it is fit, and saves it if it is the best. One fast run may
  /// be luck, so it must also win three rounds.
  std::optional<double> consider(const Candidate& candidate) {
    try {
      const double seconds = candidates_.time(candidate);
      const auto duel = seconds < bestTime_ ? wins(candidate, best_, 3, 0.97) : std::nullopt;
      if (duel) {
        bestTime_ = duel->own;
        save(candidate);
      }
      report(candidate.label + ": " +
             (duel ? milliseconds(bestTime_) + ", the best so far" : milliseconds(seconds)));
      return seconds;
    } catch (const Unfit& unfit) {
      report(candidate.label + ": " + unfit.problem + "; skipped");
      return std::nullopt;
    }
  }

  /// With one build: from the model's size outward in each direction while the times keep up, and
  /// then between the neighbours of the fastest.
  void searchSize(const Candidate& built) {
    int fastest = 0;
    double fastestTime = INFINITY;
    const auto keepsUp = [&](int size) {
      if (size < 2 || size > 65536 || !hasTime()) return false;
      const std::optional<double> seconds = consider(
          {built.label + ", b = " + std::to_string(size), built.tiling, built.program, size});
      if (seconds && *seconds < fastestTime)
        std::tie(fastest, fastestTime) = std::pair(size, *seconds);
      return seconds && *seconds <= 1.1 * fastestTime && size <= 8 * fastest && 8 * size >= fastest;
    };
    const int usual = modelledSize(built.tiling);
    for (int size = usual; keepsUp(size);) size *= 2;
    for (int size = usual / 2; keepsUp(size);) size /= 2;
    for (const int quarters : {3, 6}) keepsUp(fastest * quarters / 4);
  }

  /// Whether two options of `tile` add up. Each way of sizing the tiles excludes the others.
  static bool combine(const std::string& a, const std::string& b) {
    return a.starts_with("--vector-") || b.starts_with("--vector-") ||
           (a.starts_with("--l") && b.starts_with("--l"));
  }

  /// Tries each value on top of the options that have won so far.
  void vary(const std::string& option, const Words& values) {
    for (const std::string& value : values) {
      if (!hasTime()) return;
      std::map<std::string, std::string> options = chosen_;
      std::erase_if(options, [&](const auto& other) { return !combine(option, other.first); });
      options[option] = value;
      Words words;
      for (const auto& [name, given] : options) append(words, {name, given});
      const fs::path leader = best_.program;
      try {
        const std::optional<Candidate> candidate = candidates_.build(words);
        if (candidate && options.contains("--ratio"))
          searchSize(*candidate);
        else if (candidate)
          consider(*candidate);
      } catch (const Unfit& unfit) {
        report(join(words, " ") + ": " + unfit.problem + "; skipped");
      }
      if (best_.program != leader) chosen_ = options;
    }
  }

  Candidates candidates_;
  std::string output_;
  double end_ = 0;
  Candidate default_;
  /// It is always the one on disk.
  Candidate best_;
  double bestTime_ = 0;
  std::map<std::string, std::string> chosen_;
};

std::string tilingFile(const Invocation& invocation) {
  const std::string& source = invocation.operands[0];
  const std::optional<std::string> given = invocation.value("-o");
  const std::string file = given.value_or(fs::path(source).replace_extension(".tile"));
  if (!file.ends_with(".tile")) throw UsageError("-o takes a name that ends in .tile");
  if (!isFile(source)) throw Error({source}, "there is no such file");
  // One that Make has made, and nobody has edited, is no loss.
  if (!given && isEdited(file))
    throw Error({source}, file + " exists; name it with -o to replace it");
  if (::access(folderOf(file).c_str(), W_OK) != 0 || fs::is_directory(file))
    throw Error({source}, "cannot write " + file);
  return file;
}

} // namespace

int tune(Invocation invocation, const Words& arguments) {
  const auto decisions =
      std::ranges::stable_partition(invocation.operands, [](const std::string& file) {
        return !contains(Words{".sched", ".trafo", ".qual", ".trc"}, suffixOf(file));
      });
  const int sources = count(invocation.operands) - count(decisions);
  if (sources == 0) throw UsageError("expected a source file");
  if (sources > 1) throw UsageError("expected one source file; others go after --with");
  const auto seconds = numberIn(invocation.value("--seconds").value_or("60"), 1, 999999);
  if (!seconds) throw UsageError("--seconds takes a number from 1 to 999999");
  Tuner tuner(invocation, arguments, tilingFile(invocation));
  try {
    tuner.search(*seconds);
    return 0;
  } catch (const Interrupted&) {
    // That drops the signal, which would otherwise end the program.
    for (const int signal : {SIGHUP, SIGINT, SIGTERM}) std::signal(signal, SIG_IGN);
    report("interrupted; " + tuner.saved());
    return 128 + SIGINT;
  }
}

} // namespace polyloom::driver
