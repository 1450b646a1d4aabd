#include "ir/directive.hpp"

#include "support/ranges.hpp"
#include "support/text.hpp"

#include <charconv>
#include <map>

namespace polyloom::ir {
namespace {

/// The words that names of constructs consist of. Each stands before those that it starts with.
constexpr std::string_view constructWords[] = {
    "parallel",   "for",      "do",        "simd",     "single",        "master",   "masked",
    "barrier",    "sections", "section",   "critical", "taskloop",      "taskwait", "taskyield",
    "taskgroup",  "task",     "workshare", "atomic",   "flush",         "target",   "teams",
    "distribute", "loop",     "kernels",   "serial",   "data",          "update",   "enter",
    "exit",       "cancel",   "scan",      "declare",  "threadprivate", "requires", "routine"};

/// The parts of `list` between its commas.
std::vector<std::string> itemsIn(std::string_view list) {
  std::vector<std::string> items;
  for (std::size_t start = 0, end = 0; end != std::string::npos; start = end + 1) {
    end = list.find(',', start);
    items.emplace_back(trimmed(list.substr(start, end - start)));
  }
  return items;
}

std::vector<std::string> namesInClause(std::string_view text) {
  std::vector<std::string> names;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::size_t first = at;
    while (at < text.size() && isNameCharacter(text[at])) ++at;
    if (at > first && !isDigit(text[first])) names.emplace_back(text.substr(first, at - first));
  }
  return names;
}

class DirectiveReader {
public:
  DirectiveReader(std::string_view text, int offset) : rest_(text), result_{.offset = offset} {}

  Directive read() {
    const bool isOpenMp = accept("omp");
    if (!isOpenMp) accept("acc");
    result_.isEnd = accept("end");
    readName();
    if (!isOpenMp) result_.seal("a directive of OpenACC");
    classify();
    while (accept(",") || !rest_.empty()) readClause();
    return std::move(result_);
  }

private:
  bool accept(std::string_view word) {
    rest_ = trimmed(rest_);
    if (!rest_.starts_with(word)) return false;
    rest_ = trimmed(rest_.substr(word.size()));
    return true;
  }

  void readName() {
    if (accept("ordered")) words_.emplace_back("ordered");
    const auto acceptsNext = [this](std::string_view word) {
      if (rest_.starts_with("simdlen") || !accept(word)) return false;
      words_.emplace_back(word);
      return true;
    };
    while (std::ranges::any_of(constructWords, acceptsNext)) continue;
    result_.name = join(words_, " ");
  }

  void classify() {
    static constexpr std::string_view modelled[] = {"parallel",
                                                    "for",
                                                    "do",
                                                    "parallel for",
                                                    "parallel do",
                                                    "parallel for simd",
                                                    "parallel do simd",
                                                    "for simd",
                                                    "do simd",
                                                    "simd",
                                                    "single",
                                                    "master",
                                                    "masked",
                                                    "barrier"};
    // The threads of the host run these, and any statement may stand in them.
    static constexpr std::string_view onHost[] = {
        "sections", "parallel sections", "section", "critical",        "task",
        "taskloop", "taskgroup",         "ordered", "parallel master", "parallel masked"};
    const auto hasAny = [this](std::initializer_list<std::string_view> words) {
      return std::ranges::any_of(words, [this](std::string_view x) { return contains(words_, x); });
    };
    result_.forks = hasAny({"parallel", "target", "teams", "kernels", "serial"});
    result_.sharesLoop = hasAny({"for", "do"});
    result_.isSimd = hasAny({"simd"});
    result_.loops = hasAny({"for", "do", "simd", "loop", "taskloop", "distribute"}) ? 1 : 0;
    const std::string what =
        words_.empty() ? "a directive that is not known" : "the directive " + shown(result_.name);
    if (contains(onHost, result_.name))
      refuse(what);
    else if (!contains(modelled, result_.name))
      result_.seal(what);
    // New code has `simd` directives of its own, and calls.
    result_.isSealed = result_.isSealed || result_.isSimd;
  }

  void refuse(const std::string& what) {
    if (result_.obstacle.empty()) result_.obstacle = what;
  }

  /// The text within the parentheses that come next, if any do.
  std::string_view argument() {
    if (!accept("(")) return {};
    std::size_t end = 0;
    for (int depth = 1; end < rest_.size(); ++end) {
      depth += static_cast<int>(rest_[end] == '(') - static_cast<int>(rest_[end] == ')');
      if (depth == 0) break;
    }
    const std::string_view text = trimmed(rest_.substr(0, end));
    rest_.remove_prefix(std::min(end + 1, rest_.size()));
    return text;
  }

  void readClause() {
    if (rest_.empty() || accept("nowait") || accept("untied") || accept("mergeable")) return;
    const std::size_t length = std::ranges::find_if_not(rest_, isNameCharacter) - rest_.begin();
    const std::string clause(rest_.substr(0, length));
    rest_.remove_prefix(length == 0 && rest_[0] != '(' ? 1 : length);
    const std::string_view text = argument();
    append(result_.names, namesInClause(text));
    if (clause == "private") return addNames(text, result_.privates);
    if (clause == "lastprivate") return addNames(text, result_.lastPrivates);
    if (clause == "shared" || clause == "proc_bind" || clause == "order") return;
    if (clause == "default") return readDefault(text);
    append(result_.reads, namesInClause(lowerCase(text)));
    if (clause == "firstprivate") return addNames(text, result_.firstPrivates);
    if (clause == "reduction") return readReduction(text);
    if (clause == "collapse") return readCollapse(text);
    readOtherClause(clause, text);
  }

  void readOtherClause(const std::string& clause, std::string_view text) {
    const std::string what = "the clause " + shown(clause);
    if (clause == "num_threads") {
      if (text != "omp_get_max_threads()") result_.threads = text;
    } else if (clause == "if") {
      result_.condition = text;
    } else if (clause == "schedule") {
      result_.hasFixedChunks =
          text.find(',') != std::string::npos && text.find("static") != std::string::npos;
    } else if (clause == "safelen") {
      result_.hasSafeLength = true;
    } else if (isListed(" copyin copyprivate linear depend ", clause) ||
               (text.empty() && clause == "ordered") || (clause.empty() && !text.empty())) {
      refuse(what);
    } else if (!isListed(" simdlen aligned nontemporal ", clause)) {
      result_.seal(what);
    }
  }

  void addNames(std::string_view list, std::vector<std::string>& names) {
    for (std::string& item : itemsIn(list)) {
      if (item.empty() || !std::ranges::all_of(item, isNameCharacter))
        refuse(shown(item) + " in a clause, which is not the name of one variable");
      names.push_back(std::move(item));
    }
  }

  void readDefault(std::string_view text) {
    result_.restrictsNames = text != "shared";
    if (text != "shared" && text != "none")
      refuse("the clause " + shown("default(" + std::string(text) + ")"));
  }

  void readReduction(std::string_view text) {
    static const std::map<std::string_view, std::string> spellings = {
        {"+", "+"},     {"-", "+"},    {"*", "*"},   {"&", "&"},      {"|", "|"},
        {"^", "^"},     {"iand", "&"}, {"ior", "|"}, {"ieor", "^"},   {"min", "min"},
        {"max", "max"}, {"&&", "&&"},  {"||", "||"}, {".and.", "&&"}, {".or.", "||"}};
    const std::size_t colon = text.find(':');
    const std::string_view op = trimmed(text.substr(0, colon));
    if (colon == std::string::npos || !spellings.contains(op))
      return refuse("a reduction by " + shown(op));
    std::vector<std::string> names;
    addNames(text.substr(colon + 1), names);
    for (const std::string& name : names) result_.reductions.push_back({spellings.at(op), name});
  }

  void readCollapse(std::string_view text) {
    const char* first = text.data();
    const auto [last, error] = std::from_chars(first, first + text.size(), result_.loops);
    if (error != std::errc() || last != first + text.size() || result_.loops < 1)
      result_.seal("a clause 'collapse' without a plain number");
  }

  std::string_view rest_;
  std::vector<std::string> words_;
  Directive result_;
};

} // namespace

bool Directive::standsAlone() const {
  return isListed(" barrier flush taskwait taskyield scan update ", name) ||
         name.starts_with("cancel") || name.ends_with(" update") || name.ends_with("enter data") ||
         name.ends_with("exit data");
}

bool Directive::isDeclarative() const {
  return name.starts_with("declare") || isListed(" threadprivate requires routine ", name);
}

void Directive::seal(const std::string& what) {
  if (obstacle.empty()) obstacle = what;
  isSealed = true;
}

Directive parseDirective(std::string_view text, int offset) {
  return DirectiveReader(text, offset).read();
}

} // namespace polyloom::ir
