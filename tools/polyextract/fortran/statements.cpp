#include "fortran/statements.hpp"

#include "fortran/declarations.hpp"
#include "support/text.hpp"

namespace polyloom::fortran {
namespace {

[[noreturn]] void refuseUnknown(Phrases& in, const Scope& scope) {
  if (Scope scratch; readDeclaration(in.line(), scratch)) {
    scope.unit->obstacle = "declarations follow a statement that is not understood";
  } else if (in.seesName() && in.rest().find_first_of("(=") != std::string::npos) {
    in.designator();
    in.expect("=");
    in.expression();
    in.expectEnd();
  }
  in.expected("an executable statement");
}

/// A call that cannot be read stays an Other.
void readCall(Phrases in, Construct& node) {
  node.text = "a call of " + shown(Phrases(in).name());
  node.reason = Reason::Call;
  Construct attempt;
  tolerate(attempt, [&] {
    Term callee = in.designator();
    if (count(callee.operands) > 1) {
      node.text = "a call of the type-bound procedure " + shown(callee.operands.back().spelt);
      node.reason = Reason::Other;
    }
    if (!in.atEnd()) return;
    node.kind = Construct::Kind::Call;
    node.terms = {std::move(callee)};
  });
}

} // namespace

void tolerate(Construct& node, const std::function<void()>& read) {
  try {
    read();
  } catch (const Refusal& refusal) {
    node.kind = Construct::Kind::Other;
    node.offset = refusal.offset;
    node.text = refusal.cause;
    node.reason = refusal.reason;
  }
}

void readAssociations(Phrases& in, Scope& scope, bool selects) {
  in.accept("(");
  while (in.seesName()) {
    Entity& entity = scope.declare(in.name());
    entity.role = Entity::Role::Associate;
    in.accept("=>");
    Phrases selector = in;
    in.skipItem();
    Construct attempt;
    if (!selects) tolerate(attempt, [&] { entity.value = selector.expression(); });
    if (entity.value.is(Term::Kind::Missing))
      entity.obstacle =
          selects ? "gets its type or rank from a SELECT" : "is associated with " + attempt.text;
    in.accept(",");
  }
}

Term caseTest(const Term& selector, const std::vector<Term>& values) {
  const auto both = [](Op op, Term a, Term b) {
    const int offset = b.offset;
    if (a.is(Term::Kind::Missing) || b.is(Term::Kind::Missing))
      return a.is(Term::Kind::Missing) ? b : a;
    return operationOf(op, "", isShortCircuit(op), offset, {std::move(a), std::move(b)});
  };
  const auto compare = [&](Op op, const Term& value) {
    return value.is(Term::Kind::Missing) ? value : both(op, selector, value);
  };
  Term test;
  for (const Term& value : values)
    test = both(Op::Or, test,
                value.is(Term::Kind::Range) ? both(Op::And, compare(Op::GreaterEqual, value[0]),
                                                   compare(Op::LessEqual, value[1]))
                                            : compare(Op::Equal, value));
  return test;
}

Constructs readCounters(Phrases& in, const Construct& loop, const std::string& what) {
  constexpr int mostCounters = 16;
  if (Phrases ahead = in; ahead.accept("(") && ahead.holds("::"))
    throw Refusal{in.offset(), what + " that declares its counters"};
  Constructs parts;
  for (Term& item : in.list()) {
    Construct part = loop;
    if (item.keyword.empty()) part.kind = Construct::Kind::If;
    if (part.is(Construct::Kind::If)) {
      part.terms = {item};
      parts.insert(parts.begin(), std::move(part));
      continue;
    }
    if (!item.is(Term::Kind::Range)) throw Fault{item.offset, "expected the range of a counter"};
    const Term name{Term::Kind::Part, item.keyword, item.offset, {}, item.keyword};
    part.terms = {termOf(Term::Kind::Designator, "", item.offset, {name}), item[0], item[1],
                  item[2]};
    part.isConcurrent = true;
    parts.push_back(std::move(part));
  }
  if (parts.empty() || !parts.back().is(Construct::Kind::Do) || count(parts) > mostCounters)
    in.expected("1 to 16 counters");
  return parts;
}

/// Any number in the rest of the statement may be a label.
void noteJumps(Phrases& in, const Scope& scope, Construct& node, const std::string& what) {
  node.kind = Construct::Kind::Jump;
  node.reason = Reason::Jump;
  node.text = what;
  while (!in.atEnd())
    if (isDigit(in.rest()[0]))
      scope.unit->jumps.emplace(in.number(), node.offset);
    else
      in.accept(in.rest().substr(0, 1));
}

void readKeywordStatement(Phrases& in, const Scope& scope, const std::vector<OpenLoop>& loops,
                          Construct& node) {
  const std::string_view word = in.acceptAny(
      {"exit",      "cycle",   "goto",     "return", "stop",     "errorstop",  "call",
       "read",      "write",   "print",    "open",   "close",    "inquire",    "rewind",
       "backspace", "endfile", "flush",    "wait",   "allocate", "deallocate", "nullify",
       "format",    "data",    "entry",    "assign", "pause",    "sync",       "lock",
       "unlock",    "event",   "namelist", "type",   "encode",   "decode",     "accept"});
  if (word.empty()) refuseUnknown(in, scope);
  node.text = "the statement " + shown(word);
  node.stops = word == "stop" || word == "errorstop";
  if (word == "call" && in.seesName()) readCall(in, node);
  if (word == "return" && in.atEnd()) node.kind = Construct::Kind::Return;
  if (word == "return" || word == "exit" || word == "cycle") node.reason = Reason::Jump;
  if (word == "exit" || word == "cycle") {
    const bool isNearest = !loops.empty() && (in.atEnd() || in.rest() == loops.back().name);
    node.kind = !isNearest       ? Construct::Kind::Jump
                : word == "exit" ? Construct::Kind::Exit
                                 : Construct::Kind::Cycle;
    if (loops.empty() && in.atEnd()) throw Fault{node.offset, shown(word) + " must be in a loop"};
    return;
  }
  if (word == "goto" && !loops.empty() && in.rest() == std::to_string(loops.back().quietEnd)) {
    node.kind = Construct::Kind::Cycle;
    return;
  }
  const auto has = [&](std::string_view part) { return in.rest().find(part) != std::string::npos; };
  if (word == "goto" || word == "assign" || has("end=") || has("err=") || has("eor=") ||
      (word == "call" && (has(",*") || has("(*") || has("&"))))
    noteJumps(in, scope, node, node.text);
}

} // namespace polyloom::fortran
