#include "format/sections.hpp"

#include "format/body.hpp"
#include "format/names.hpp"
#include "format/scop_check.hpp"
#include "format/scop_words.hpp"
#include "support/lines.hpp"

#include <set>

namespace polyloom {
namespace {

/// Lines, columns and positions stay far enough below the largest `int` to be counted on.
constexpr int largestPlace = 1'000'000'000;
constexpr int shortestFortranLine = 72;

class ScopReader {
public:
  explicit ScopReader(const Section& section) : in_(section.cursor()), lines_(in_) {}

  Program read(const Section* source) {
    readFileLine(source);
    if (lines_.accept("start")) program_.start = in_.number("a byte of the file", 0, sourceBytes_);
    while (lines_.accept("edit")) {
      if (program_.language != Language::Fortran) in_.fail("only Fortran has edits");
      program_.edits.push_back(readEdit());
    }
    while (lines_.accept("type")) types_.readDeclaration(in_);
    while (lines_.accept("region")) readRegion();
    lines_.expectEnd();
    return std::move(program_);
  }

private:
  Region& region() { return program_.regions.back(); }

  void readFileLine(const Section* source) {
    lines_.expect("file");
    program_.path = in_.string("a path");
    in_.expect("language");
    program_.language = static_cast<Language>(in_.expectOneOf(languageWords));
    if (program_.language == Language::Fortran) readForm();
    in_.expect("bytes");
    sourceBytes_ = in_.number("the size of the file", 0, INT64_MAX);
    in_.expect("checksum");
    const std::string_view sum = in_.until("# \t");
    if (source == nullptr) return;
    program_.source = readSource(*source);
    if (std::ssize(program_.source) != sourceBytes_ || checksum({program_.source}) != sum)
      throw Error(source->location,
                  "expected the source that section 'scop' describes, but its size or checksum "
                  "differs; edit " +
                      onOneLine(program_.path) + " itself and run polyextract again");
  }

  void readForm() {
    program_.form.isFixed = in_.expectOneOf(formWords) == 1;
    program_.form.lineLength =
        static_cast<int>(in_.number("a line length", shortestFortranLine, largestPlace));
    program_.form.isPreprocessed = in_.accept("preprocessed");
  }

  /// `at LINE:COLUMN`.
  Location readPlace() {
    Location place{program_.path};
    in_.expect("at");
    place.line = in_.natural("a line", largestPlace);
    in_.expect(":");
    place.column = in_.natural("a column", largestPlace);
    return place;
  }

  Edit readEdit() {
    Edit edit{.kind = static_cast<Edit::Kind>(in_.expectOneOf(fileEditWords))};
    edit.offset = in_.number("a byte of the file", 0, sourceBytes_);
    edit.text = readText("source text");
    if (edit.kind == Edit::Kind::Overwrite && edit.offset + count(edit.text) > sourceBytes_)
      in_.fail("this text runs past the end of the file");
    return edit;
  }

  AsWritten::Copy readCopy() {
    using Role = AsWritten::Copy::Role;
    AsWritten::Copy copy{readText("a variable"), static_cast<Role>(in_.expectOneOf(copyWords))};
    if (copy.role >= Role::Target) copy.type = types_.readName(in_);
    if (copy.role > Role::Sum && in_.accept("by")) copy.function = readText("a function");
    if (copy.role == Role::Target && program_.language != Language::C)
      in_.fail("only C has copies of what a pointer points to");
    return copy;
  }

  void readAsWritten() {
    const Location where = in_.location();
    const std::vector<Statement>& statements = region().statements;
    if (statements.empty() || count(statements) > 2 ||
        commonDepth(statements.front(), statements.back()) != 1 || statements.back().depth() != 1)
      in_.fail("expected one or two statements before this, in one loop");
    AsWritten& written = region().written.emplace();
    in_.expect("bytes");
    written.begin = in_.number("an offset", region().begin, region().end);
    in_.expect("to");
    written.end = in_.number("an offset", written.begin, region().end);
    in_.expect("counter");
    written.counter = readText("a variable");
    written.declaresCounter = in_.accept("declared");
    written.isUneven = in_.accept("uneven");
    written.mayFail = in_.accept("may-fail");
    while (lines_.accept("private")) written.copies.push_back(readCopy());
    const auto targets =
        std::ranges::count(written.copies, AsWritten::Copy::Role::Target, &AsWritten::Copy::role);
    const auto indices = targets > 0 ? AsWritten::Ranges + 2 * targets : +AsWritten::Last;
    const Expr& call = statements[0].body;
    if (statements[0].depth() != 1 || call.kind != Expr::Kind::Call ||
        std::ranges::count(call.operands, Expr::Kind::Index, &Expr::kind) != indices ||
        count(call.operands) != indices)
      throw Error(where, "expected the first statement to be a call of " + std::to_string(indices) +
                             " indices");
    while (lines_.accept("edit")) {
      const Edit& edit = written.edits.emplace_back(readEdit());
      const int bytes = edit.kind == Edit::Kind::Overwrite ? count(edit.text) : 0;
      if (edit.offset < written.begin || edit.offset + bytes > written.end)
        in_.fail("this text lies outside the body");
    }
  }

  void readRegion() {
    const std::int64_t lastBegin = program_.regions.empty() ? 0 : region().begin;
    const std::int64_t lastEnd = program_.regions.empty() ? 0 : region().end;
    // The instances of a template may have the same bytes.
    const bool mayRepeat =
        !program_.regions.empty() &&
        std::ranges::count(region().checks, BuildCheck::Kind::Instance, &BuildCheck::kind) > 0;
    readRegionNumber(in_, count(program_.regions));
    program_.regions.emplace_back();
    names_.clear();
    region().location = readPlace();
    in_.expect("bytes");
    region().begin = in_.number("an offset", mayRepeat ? lastBegin : lastEnd, sourceBytes_);
    in_.expect("to");
    region().end = in_.number("an offset", region().begin, sourceBytes_);
    if (region().begin < lastEnd && (region().begin != lastBegin || region().end != lastEnd))
      in_.fail("these bytes overlap a part of the region before");
    region().isMarked = in_.accept("marked");
    region().isSerial = in_.accept("serial");
    region().isPure = region().isSerial && in_.accept("pure");
    region().aliasesAnyType = in_.accept("any-alias");
    region().hasMathInCalls = in_.accept("math-in-calls");
    region().hasScalarMath = in_.accept("scalar-math");
    if (in_.accept("threads")) region().threads = readText("source text");

    while (lines_.accept("edit")) region().edits.push_back(readEdit());
    while (lines_.accept("parameter")) readParameter();
    lines_.expect("context");
    region().context = readSet(in_, spaceOf(region(), {}));
    while (lines_.accept("check")) readCheck();
    while (lines_.accept("reserved"))
      while (!in_.atLineEnd()) region().reserved.push_back(in_.identifier("a name"));
    while (lines_.accept("array")) readArrayDeclaration();
    while (lines_.accept("statement")) readStatementDeclaration();
    while (lines_.accept("exit")) readExit();
    if (lines_.accept("as-written")) readAsWritten();
  }

  std::string readNewName(std::string_view what) {
    if (!names_.emplace(in_.nextName()).second) in_.expected("a name that is not yet taken");
    return in_.identifier(what);
  }

  Type readIntegerType() {
    Type type = types_.readName(in_);
    if (!type.isInteger() && type.kind != Type::Kind::Bool) in_.fail("expected an integer type");
    return type;
  }

  std::string readText(std::string_view what) {
    std::string text = in_.string(what);
    if (text.empty()) in_.fail("expected " + std::string(what) + " that is not empty");
    return text;
  }

  void readParameter() {
    if (region().parameterCount() == mostParameters)
      in_.fail("a region may have at most " + counted(mostParameters, "parameter"));
    Parameter parameter{.name = readNewName("the name of a parameter")};
    parameter.type = readIntegerType();
    parameter.text = in_.accept("text") ? readText("source text") : parameter.name;
    if (in_.accept("hint")) parameter.hint = readInteger(in_, "an integer");
    region().parameters.push_back(std::move(parameter));
  }

  void readCheck() {
    BuildCheck check{.kind = static_cast<BuildCheck::Kind>(in_.expectOneOf(checkWords))};
    check.text = readText("source text");
    if (check.kind == BuildCheck::Kind::Expansion) check.expected = in_.string("its expansion");
    region().checks.push_back(std::move(check));
  }

  std::string optionalText(std::string_view keyword) {
    return lines_.accept(keyword) ? in_.string("source text") : "";
  }

  void readArrayDeclaration() {
    const Location where = in_.location();
    Array array{.name = readNewName("the name of an array")};
    array.type = types_.readName(in_);
    in_.expect("rank");
    array.rank = in_.natural("a rank", highestRank);
    array.reach = static_cast<Array::Reach>(in_.expectOneOf(reachWords));
    if (in_.accept("scope")) array.scopeDepth = in_.natural("a depth", deepestLoopNest);
    if (in_.accept("tables")) array.tableDims = in_.natural("a number of tables", array.rank);
    array.hasConditionalRows = array.tableDims > 0 && in_.accept("conditional");
    array.isLiveOut = !in_.accept("dead-after");

    array.element = optionalText("element");
    array.address = optionalText("address");
    array.strides.resize(array.rank);
    if (lines_.accept("strides"))
      for (std::string& stride : array.strides) stride = in_.string("a stride for each dimension");
    array.size = optionalText("size");
    array.extentHints.resize(array.rank);
    if (lines_.accept("extents"))
      for (std::int64_t& extent : array.extentHints) extent = in_.number("an extent", 0, INT64_MAX);
    array.object = optionalText("object");
    // Report a mistyped keyword as such, before `checkArray` misses the line that it starts.
    lines_.expectNext({"array", "statement", "exit", "region", "end"});
    checkArray(array, where);
    region().arrays.push_back(std::move(array));
  }

  void readLoops(Placed& placed) {
    while (lines_.accept("loop")) {
      if (placed.depth() == deepestLoopNest)
        in_.fail("loops may be nested at most " + std::to_string(deepestLoopNest) + " deep");
      Counter counter{.name = readNewName("the name of a counter")};
      counter.direction = in_.expectOneOf(directionWords) == 0 ? 1 : -1;
      in_.expect("line");
      counter.line = in_.natural("a line", largestPlace);
      counter.sharing = static_cast<Counter::Sharing>(in_.acceptOneOf(sharingWords).value_or(0));
      counter.isPromised = counter.sharing != Counter::Sharing::None && in_.accept("promised");
      counter.isCopy = in_.accept("copy");
      placed.counters.push_back(std::move(counter));
    }
    for (const Counter& counter : placed.counters) names_.erase(counter.name);
  }

  void readPlaced(Placed& placed, const std::string& name) {
    readLoops(placed);
    lines_.expect("position");
    const std::string what = "a position of " + counted(placed.depth() + 1, "number");
    for (int k = 0; k <= placed.depth(); ++k)
      placed.position.push_back(in_.natural(what, largestPlace));
    lines_.expect("domain");
    const Location where = in_.location();
    placed.domain =
        checkedDomain(region(), readSet(in_, spaceOf(region(), {tupleOf(placed, name)})), where);
  }

  void readAccess(Statement& statement) {
    Access access;
    access.array = readArray(in_, region());
    in_.expect("@");
    in_.expect(std::to_string(statement.accesses.size()));
    access.reads = in_.accept("read");
    access.write = static_cast<Access::Write>(in_.acceptOneOf(writeWords).value_or(0));
    access.isCertain = !in_.accept("uncertain");
    access.isReadInCall = !in_.accept("direct");
    access.isAnyOrder = in_.accept("any-order");
    if (!in_.sees("[") && !in_.sees("{"))
      in_.expected(
          "'read', 'may-write' or 'must-write', 'uncertain' and a relation, in this order");
    const Tuple element = tupleOf(region().arrays[access.array]);
    access.relation = readSet(in_, spaceOf(region(), {tupleOf(statement), element}));
    statement.accesses.push_back(std::move(access));
  }

  void readStatementDeclaration() {
    const Location where = in_.location();
    Statement statement;
    statement.number = nextStatementNumber(in_).value_or(0);
    if (statement.number <= lastNumber_ || statement.number > largestPlace)
      in_.expected("a name such as S" + std::to_string(lastNumber_ + 1));
    lastNumber_ = statement.number;
    in_.name("a statement");
    const Location place = readPlace();
    statement.line = place.line;
    statement.column = place.column;
    readPlaced(statement, statement.name());
    while (lines_.accept("access")) readAccess(statement);

    lines_.expect("body");
    in_.findLine();
    const Location bodyPlace = in_.location();
    statement.body = readBody(in_, program_.language, region(), statement, types_);
    for (Access& access : statement.accesses)
      access.isReadInCall = access.isReadInCall && isWithinReachOfCall(region(), statement, access);
    checkAccesses(region(), statement, bodyPlace);
    region().statements.push_back(std::move(statement));
    checkPosition(region(), where);
  }

  void readExit() {
    const Location where = in_.location();
    LoopExit exit;
    exit.variable = readText("a variable");
    exit.type = readIntegerType();
    readPlaced(exit, "");
    if (exit.depth() == 0) throw Error(where, "expected a 'loop' for this exit");
    region().exits.push_back(std::move(exit));
  }

  Cursor in_;
  KeywordLines lines_;
  TypeTable types_;
  Program program_;
  std::int64_t sourceBytes_ = 0;
  int lastNumber_ = 0;
  /// Of the region's parameters and arrays, and of the counters being read.
  std::set<std::string> names_;
};

} // namespace

Program readScop(const Section& scop, const Section* source) {
  return ScopReader(scop).read(source);
}

} // namespace polyloom
