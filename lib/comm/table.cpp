#include "comm/table.hpp"

#include "support/ranges.hpp"
#include "support/text.hpp"

namespace polyloom {
namespace {

constexpr int definesPerWord = 16;
constexpr int mostDefines = 1024;
constexpr int mostCases = 4096;
constexpr int mostTemplates = 1024;
constexpr std::string_view anyFunction = "myop";

int wordsFor(int defines) {
  return (defines + definesPerWord - 1) / definesPerWord;
}

/// What an operator in a row of the table stands for.
std::string classOfPattern(const std::string& op) {
  const BuiltinOperator* builtin = findBuiltinOperator(op);
  if (builtin == nullptr) return lowerCase(op);
  return builtin->isInfix ? "+" : "max";
}

int findRow(const CaseBlock& block, const CaseShape& shape, const std::string& opClass) {
  for (int k = 0; k < count(block.rows); ++k) {
    const CommCase& pattern = block.rows[k].pattern;
    if (pattern.shape == shape && classOfPattern(pattern.op) == opClass) return k;
  }
  return -1;
}

/// Whether `keyword` starts the line, and not a case whose variable has that name.
bool seesHeading(Cursor in, std::string_view keyword) {
  return in.accept(keyword) && !contains(std::string_view("=(["), in.next());
}

void readDefines(Cursor& in, CaseBlock& block) {
  do {
    const std::string_view name = in.nextName();
    if (contains(block.defines, name)) in.fail("the define " + shown(name) + " is listed twice");
    if (count(block.defines) == mostDefines)
      in.fail("a block may have at most " + counted(mostDefines, "define"));
    block.defines.push_back(in.identifier("the name of a define"));
  } while (!in.atLineEnd());
}

void readRow(Cursor& in, CaseBlock& block) {
  if (count(block.rows) == mostCases)
    in.fail("a block may have at most " + counted(mostCases, "case"));
  const Location where = in.location();
  const std::string_view start = in.rest();
  CaseRow row{readCommCase(in)};
  row.text = trimmed(start.substr(0, start.size() - in.rest().size()));
  if (const int same = findRow(block, row.pattern.shape, classOfPattern(row.pattern.op)); same >= 0)
    throw Error(where, "this is the same case as " + shown(block.rows[same].text));
  for (const std::string& define : block.defines) {
    const std::string word = lowerCase(in.nextName());
    if (word != "yes" && word != "no") in.expected("Yes or No for " + define);
    in.accept(in.nextName());
    row.values.push_back(word == "yes");
  }
  in.expectLineEnd();
  block.rows.push_back(std::move(row));
}

} // namespace

std::vector<std::string> CommRecord::defines() const {
  std::vector<std::string> names;
  for (int d = 0; d < count(values); ++d)
    if (values[d]) names.push_back(block->defines[d]);
  return names;
}

std::string CommRecord::str() const {
  std::vector<int> words(wordsFor(count(values)));
  for (int d = 0; d < count(values); ++d)
    if (values[d]) words[d / definesPerWord] |= 1 << d % definesPerWord;
  std::string text = std::to_string(algorithm->number) + " " + std::to_string(row + 1) + " " +
                     std::to_string(words.size());
  for (const int word : words) text += " " + std::to_string(word);
  return text;
}

CommTable::CommTable(Cursor in) {
  in.findLine();
  do {
    CaseBlock& block = blocks_.emplace_back();
    do {
      readTemplate(in, block);
    } while (in.findLine() && in.sees("template"));
    if (!in.accept("case")) in.expected("'template' or 'case'");
    readDefines(in, block);
    while (in.findLine() && !seesHeading(in, "template")) readRow(in, block);
    if (block.rows.empty()) in.expected("a case");
  } while (in.findLine());
}

void CommTable::readTemplate(Cursor& in, CaseBlock& block) const {
  CommTemplate entry{.location = in.location()};
  in.expect("template");
  entry.number = static_cast<int>(in.number("the template's number", 1, mostTemplates));
  for (const CaseBlock& other : blocks_)
    if (std::ranges::count(other.templates, entry.number, &CommTemplate::number) > 0)
      throw Error(entry.location,
                  "there is a template " + std::to_string(entry.number) + " already");
  if (std::ranges::count(block.templates, in.nextName(), &CommTemplate::name) > 0)
    in.fail("these cases have a template " + shown(in.nextName()) + " already");
  entry.name = in.identifier("the template's name");
  if (in.atLineEnd()) in.expected("the template's file, without its suffix");
  entry.file = in.until(" \t#");
  in.expectLineEnd();
  block.templates.push_back(std::move(entry));
}

bool CommTable::isOperation(const std::string& op) const {
  const std::string word = lowerCase(op);
  if (word == anyFunction || findBuiltinOperator(op) != nullptr) return false;
  for (const CaseBlock& block : blocks_)
    for (const CaseRow& row : block.rows)
      if (lowerCase(row.pattern.op) == word) return true;
  return false;
}

std::string CommTable::representative(const std::string& op) const {
  if (findBuiltinOperator(op) != nullptr || isOperation(op)) return classOfPattern(op);
  return std::string(anyFunction);
}

CommRecord CommTable::identify(const CommCase& wanted, const std::string& templateName,
                               const Location& where) const {
  const std::string opClass = representative(wanted.op);
  std::vector<std::string_view> others;
  for (const CaseBlock& block : blocks_) {
    const int row = findRow(block, wanted.shape, opClass);
    if (row < 0) continue;
    for (const CommTemplate& entry : block.templates) {
      if (templateName.empty() || lowerCase(entry.name) == lowerCase(templateName))
        return {&block, &entry, row, block.rows[row].values};
      others.emplace_back(entry.name);
    }
  }
  if (others.empty())
    throw Error(where, "the table has no case of this form for " + shown(wanted.op) +
                           "; commgen --list shows those that it has");
  throw Error(where, "this case has no template " + shown(templateName) + ", only " +
                         alternatives(others));
}

CommRecord CommTable::readRecord(Cursor& in) const {
  CommRecord record;
  const Location where = in.location();
  const int number = in.natural("the number of a template");
  for (const CaseBlock& block : blocks_)
    for (const CommTemplate& entry : block.templates)
      if (entry.number == number) record = {&block, &entry};
  if (record.block == nullptr)
    throw Error(where, "the table has no template " + std::to_string(number));
  record.row =
      static_cast<int>(in.number("the number of a case", 1, count(record.block->rows))) - 1;

  const int defines = count(record.block->defines);
  const Location length = in.location();
  if (in.natural("the number of words") != wordsFor(defines))
    throw Error(length, "expected " + counted(wordsFor(defines), "word") + " for this template's " +
                            counted(defines, "define"));
  for (int first = 0; first < defines; first += definesPerWord) {
    const int bits = std::min(definesPerWord, defines - first);
    const int word = in.natural("a word of " + counted(bits, "define"), (1 << bits) - 1);
    for (int bit = 0; bit < bits; ++bit) record.values.push_back((word >> bit & 1) != 0);
  }
  return record;
}

} // namespace polyloom
