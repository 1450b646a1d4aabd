#include "fortran/blocks.hpp"

#include "fortran/associations.hpp"
#include "fortran/declarations.hpp"
#include "fortran/directives.hpp"
#include "fortran/statements.hpp"
#include "support/text.hpp"

namespace polyloom::fortran {
namespace {

class BlockParser {
public:
  BlockParser(std::span<const Line> lines, Scope& unit) : lines_(lines), scope_(&unit) {}

  Constructs run() {
    Constructs body = readBlock();
    if (!lines_.empty())
      throw Fault{lines_[0].offsetOf(0), shown(lines_[0].spelt) + " belongs to no open construct"};
    return body;
  }

private:
  using Kind = Construct::Kind;

  [[nodiscard]] bool seesWord(std::string_view word) const {
    return !lines_.empty() && lines_[0].kind == Line::Kind::Statement &&
           lines_[0].text.starts_with(word) && !Phrases(lines_[0]).seesAssignment() &&
           Phrases(lines_[0]).constructName().empty();
  }

  [[nodiscard]] bool seesEndOfBlock() const {
    return lines_.empty() || (seesWord("end") && !seesWord("endfile")) || seesWord("else") ||
           seesWord("case") || seesWord("typeis(") || seesWord("classis(") ||
           seesWord("classdefault") || seesWord("rank");
  }

  Phrases take() {
    last_ = lines_.data();
    lines_ = lines_.subspan(1);
    return Phrases(*last_);
  }

  /// Up to a line that ends it, or through the statement with the label `label`.
  Constructs readBlock(int label = 0) {
    if (++depth_ > ir::deepestSyntax / 4)
      throw Fault{last_->offsetOf(0), "constructs may be nested at most " +
                                          std::to_string(ir::deepestSyntax / 4) + " deep"};
    Constructs block;
    while (!seesEndOfBlock()) {
      block.push_back(readStatement());
      if (label == 0 || last_->label != label) continue;
      block.back().sharesEnd = true;
      break;
    }
    --depth_;
    return withDirectivesGrouped(std::move(block));
  }

  void readEnd(const Construct& opening, std::string_view word, const std::string& spelling) {
    if (!seesWord(word))
      throw Fault{opening.offset, "this construct has no " + spelling +
                                      (lines_.empty() ? "" : " before " + shown(lines_[0].spelt))};
    take();
  }

  [[nodiscard]] Construct newConstruct(Kind kind, int offset, std::string text = "") const {
    return {.kind = kind,
            .text = std::move(text),
            .offset = offset,
            .first = last_,
            .last = last_,
            .scope = scope_};
  }

  Construct readStatement() {
    Phrases in = take();
    const Line& line = in.line();
    Construct node = newConstruct(Kind::Other, in.offset());
    if (line.kind == Line::Kind::Statement) {
      readConstruct(in, node);
    } else if (line.kind == Line::Kind::MissingFile) {
      node.kind = Kind::Jump;
      scope_->obstacle = node.text = "the included file " + shown(line.text) + " was not found";
      node.reason = Reason::UnknownName;
    } else {
      node.text = line.kind == Line::Kind::Conditional ? "a line that only some builds compile"
                  : line.kind == Line::Kind::Directive ? "an OpenMP or OpenACC directive"
                                                       : "a directive for the preprocessor";
    }
    node.last = last_;
    if (!line.fault.empty() && !line.text.starts_with("format("))
      tolerate(node, [&] { throw Fault{line.begin, line.fault}; });
    return node;
  }

  void readConstruct(Phrases& in, Construct& node) {
    const std::string name = in.constructName();
    Phrases after = in;
    const std::string_view word =
        in.seesAssignment()
            ? "="
            : after.acceptAny({"if", "selectcase", "selecttype", "selectrank", "associate", "where",
                               "forall", "critical", "block", "do"});
    if (word == "do") return readDo(after, name, node);
    Phrases head = after;
    after.skipList();
    if (word == "if" && after.rest() == "then") return readIf(head, node);
    if (word.empty() || word == "=" || !after.atEnd())
      return tolerate(node, [&] { readAction(in, node); });
    if (word == "selectcase") return readSelect(head, node);
    if (word == "if") return tolerate(node, [&] { after.expected("a statement"); });
    if (word == "where") return readWhere(head, node);
    if (word == "forall") {
      readForall(head, node, [this] { return readBlock(); });
      return readEnd(node, "endforall", "END FORALL");
    }
    readScoped(std::string(word), head, node);
  }

  /// Reads the statements of a WHERE or a FORALL, in which no directive may stand.
  Constructs readWithoutDirectives(const std::function<Constructs()>& read) {
    Scope* const outer = std::exchange(scope_, &scope_->library->newScope(scope_, false));
    scope_->isConcurrent = true;
    Constructs block = read();
    scope_ = outer;
    return block;
  }

  /// Each ELSEWHERE with a mask is a Where in the second block of the one before.
  void readWhere(Phrases& in, Construct& node) {
    const auto readPart = [this] { return readWithoutDirectives([this] { return readBlock(); }); };
    node.kind = Kind::Where;
    tolerate(node, [&] { readCondition(in, node); });
    node.blocks = {readPart(), {}};
    if (seesWord("elsewhere(")) {
      Phrases next = take();
      next.accept("elsewhere");
      Construct& inner = node.blocks[1].emplace_back(newConstruct(Kind::Where, last_->offsetOf(0)));
      if (++depth_ < ir::deepestSyntax / 4) readWhere(next, inner);
      --depth_;
      inner.last = last_;
      return;
    }
    if (seesWord("elsewhere")) {
      take();
      node.blocks[1] = readPart();
    }
    readEnd(node, "endwhere", "END WHERE");
  }

  void readForall(Phrases& in, Construct& node, const std::function<Constructs()>& readBody) {
    node.kind = Kind::Forall;
    Constructs parts;
    tolerate(node,
             [&] { parts = readCounters(in, newConstruct(Kind::Do, node.offset), "a FORALL"); });
    node.blocks = {nested(std::move(parts), readWithoutDirectives(readBody))};
  }

  /// The assignment after the head of a WHERE or a FORALL that has no END.
  Constructs readOneAssignment(Phrases in) {
    in.skipList();
    Construct part = newConstruct(Kind::Other, in.offset());
    tolerate(part, [&] {
      if (!in.seesAssignment()) in.expected("an assignment");
      readAction(in, part);
    });
    return {std::move(part)};
  }

  /// A construct with names of its own.
  void readScoped(const std::string& word, Phrases& in, Construct& node) {
    const std::string end = word.starts_with("select") ? "select" : word;
    node.text = "the construct " + shown(word);
    node.reason = Reason::Construct;
    Scope* const outer = std::exchange(scope_, &scope_->library->newScope(scope_, false));
    node.inner = scope_;
    if (word == "block" || word == "associate") {
      node.kind = Kind::Scoped;
      node.text = word == "block" ? "a BLOCK that declares more than plain local variables"
                                  : "an ASSOCIATE whose selectors depend on what it changes";
    }
    if (word == "block") {
      const std::span<const Line> rest = parseSpecification(lines_, *scope_);
      Constructs& declarations = node.blocks.emplace_back();
      while (lines_.size() > rest.size())
        declarations.push_back(newConstruct(Kind::Other, take().offset(), "a declaration"));
    } else if (word == "associate" || end == "select") {
      readAssociations(in, *scope_, end == "select");
    }
    node.blocks.push_back(readBlock());
    while (!lines_.empty() && !seesWord("end") && word != "block") {
      const Construct guard = newConstruct(Kind::Other, take().offset(), node.text);
      append(node.blocks.emplace_back(1, guard), readBlock());
    }
    if (word == "associate") checkSelectors(node, *scope_);
    scope_ = outer;
    readEnd(node, "end" + end, "END " + end);
  }

  static void readCondition(Phrases& in, Construct& node) {
    in.expect("(");
    node.terms.push_back(in.expression());
    in.expect(")");
  }

  /// Each ELSE IF is an If in the second block of the one before.
  void readIf(Phrases& in, Construct& node) {
    node.kind = Kind::If;
    tolerate(node, [&] { readCondition(in, node); });
    node.blocks.resize(2);
    node.blocks[0] = readBlock();
    if (seesWord("elseif(")) {
      Phrases next = take();
      next.accept("elseif");
      Construct inner = newConstruct(Kind::If, last_->offsetOf(0));
      if (++depth_ < ir::deepestSyntax / 4)
        readIf(next, inner);
      else
        readBlock();
      --depth_;
      inner.last = last_;
      inner.sharesEnd = true;
      node.blocks[1].push_back(std::move(inner));
      return;
    }
    if (seesWord("else")) {
      take();
      node.blocks[1] = readBlock();
    }
    readEnd(node, "endif", "END IF");
  }

  /// A chain of Ifs, which ends in the default case. Without other cases, an Other.
  void readSelect(Phrases& in, Construct& node) {
    constexpr int mostCases = 64;
    Construct head = newConstruct(Kind::If, node.offset);
    tolerate(head, [&] { readCondition(in, head); });
    readBlock();
    Constructs cases;
    Constructs rest;
    while (seesWord("case")) {
      Phrases line = take();
      line.accept("case");
      Construct branch = head;
      branch.sharesEnd = true;
      if (line.sees("(") && head.is(Kind::If))
        tolerate(branch, [&] { branch.terms[0] = caseTest(head.terms[0], line.list()); });
      branch.blocks = {readBlock()};
      if (line.sees("default"))
        rest = std::move(branch.blocks[0]);
      else
        cases.push_back(std::move(branch));
    }
    readEnd(node, "endselect", "END SELECT");
    node.text = "the construct 'select case'";
    node.reason = Reason::Construct;
    if (cases.empty() || count(cases) > mostCases) {
      for (Construct& branch : cases) node.blocks.push_back(std::move(branch.blocks[0]));
      node.blocks.push_back(std::move(rest));
      return;
    }
    std::ranges::reverse(cases);
    for (Construct& branch : cases) {
      branch.last = last_;
      branch.blocks.push_back(std::exchange(rest, {}));
      rest.push_back(std::move(branch));
    }
    rest[0].sharesEnd = false;
    node = std::move(rest[0]);
  }

  void readDo(Phrases& in, const std::string& name, Construct& node) {
    const int label = in.number();
    in.accept(",");
    Scope* const outer = scope_;
    Constructs inner;
    tolerate(node, [&] { readControl(in, node, inner); });
    const auto end = std::ranges::find(label == 0 ? lines_.first(0) : lines_, label, &Line::label);
    const bool isQuiet = label != 0 && end != lines_.end() &&
                         (end->text == "continue" || end->text.starts_with("enddo"));
    loops_.push_back({name, label, isQuiet ? label : 0});
    Constructs body = readBlock(label);
    loops_.pop_back();
    scope_ = outer;
    if (label == 0 || last_->label != label) {
      readEnd(node, "enddo",
              label == 0 ? "END DO" : "statement with the label " + std::to_string(label));
      if (label != 0 && last_->label != label)
        throw Fault{node.offset,
                    "this loop has no statement with the label " + std::to_string(label)};
    }
    node.blocks.push_back(nested(std::move(inner), std::move(body)));
  }

  /// `body` inside the loops and the mask `parts`, of which the first is the innermost.
  [[nodiscard]] Constructs nested(Constructs parts, Constructs body) const {
    for (Construct& part : parts) {
      part.blocks = {std::exchange(body, {})};
      if (part.is(Kind::If)) part.blocks.emplace_back();
      part.last = last_;
      body.push_back(std::move(part));
    }
    return body;
  }

  /// `inner` gets the mask and the other loops of a DO CONCURRENT, innermost first.
  void readControl(Phrases& in, Construct& node, Constructs& inner) {
    if (in.atEnd() || in.accept("while(")) {
      node.kind = Kind::While;
      node.terms = {in.atEnd() ? Term{Term::Kind::Literal, ".true.", node.offset, {}, ".true."}
                               : in.expression()};
      in.accept(")");
    } else if (in.sees("concurrent(")) {
      readConcurrent(in, node, inner);
    } else {
      node.kind = Kind::Do;
      node.terms.resize(4);
      node.terms[0] = in.designator();
      in.expect("=");
      node.terms[1] = in.expression();
      in.expect(",");
      node.terms[2] = in.expression();
      if (in.accept(",")) node.terms[3] = in.expression();
    }
    in.expectEnd();
  }

  void readConcurrent(Phrases& in, Construct& node, Constructs& inner) {
    scope_ = &scope_->library->newScope(scope_, false);
    scope_->isConcurrent = true;
    in.accept("concurrent");
    Constructs parts = readCounters(in, newConstruct(Kind::Do, node.offset), "a DO CONCURRENT");
    while (!in.acceptAny({"shared", "default"}).empty()) in.skipList();
    if (!in.atEnd()) throw Refusal{in.offset(), "a DO CONCURRENT with variables of its own"};
    node.kind = Kind::Do;
    node.terms = std::move(parts.back().terms);
    node.isConcurrent = true;
    parts.pop_back();
    inner = std::move(parts);
  }

  void readAction(Phrases& in, Construct& node) {
    if (in.seesAssignment()) {
      node.terms.push_back(in.designator());
      if (in.accept("=>")) {
        if (in.seesName()) node.terms.push_back(in.designator());
        if (!in.atEnd()) node.terms.clear();
        throw Refusal{node.offset, "a pointer assignment", Reason::Pointer};
      }
      in.expect("=");
      node.terms.push_back(in.expression());
      in.expectEnd();
      node.kind = Kind::Assign;
    } else if (in.atEnd() || in.rest() == "continue") {
      node.kind = Kind::Nothing;
    } else if (in.accept("if")) {
      readOneLineIf(in, node);
    } else if (in.accept("where")) {
      node.kind = Kind::Where;
      node.blocks = {readWithoutDirectives([&] { return readOneAssignment(in); }), {}};
      readCondition(in, node);
    } else if (in.accept("forall")) {
      readForall(in, node, [this, head = in] { return readOneAssignment(head); });
    } else {
      readKeywordStatement(in, *scope_, loops_, node);
    }
  }

  void readOneLineIf(Phrases& in, Construct& node) {
    Phrases action = in;
    action.skipList();
    Construct part = newConstruct(Kind::Other, action.offset());
    Phrases again = action;
    const bool isIf = !again.seesAssignment() && again.accept("if") && again.skipList();
    if (!again.atEnd() && isDigit(again.rest()[0]))
      noteJumps(again, *scope_, part, "an arithmetic IF");
    else if (isIf)
      action.expected("a statement other than IF");
    else
      tolerate(part, [&] { readAction(action, part); });
    node.kind = Kind::If;
    node.blocks = {{std::move(part)}, {}};
    readCondition(in, node);
  }

  std::span<const Line> lines_;
  Scope* scope_;
  const Line* last_ = nullptr;
  std::vector<OpenLoop> loops_;
  int depth_ = 0;
};

} // namespace

Constructs parseBlock(std::span<const Line> lines, Scope& unit) {
  return BlockParser(lines, unit).run();
}

} // namespace polyloom::fortran
