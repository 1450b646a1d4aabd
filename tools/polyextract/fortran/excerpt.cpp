#include "fortran/excerpt.hpp"

#include "fortran/calls.hpp"
#include "fortran/resolve.hpp"
#include "support/text.hpp"

namespace polyloom::fortran {
namespace {

bool mayCycle(const Node& node) {
  return jumpOutOf(node, Node::Kind::Cycle) != nullptr;
}

bool alwaysCycles(const Block& block) {
  return std::ranges::count(block, Node::Kind::Cycle, &Node::kind) > 0;
}

/// A loop's body that does the same without CYCLE.
///
///     if (c) then; a; cycle; end if; b   =>   if (c) then; a; else; b; end if
void removeCycles(Block& block, int depth) {
  const auto node = std::ranges::find_if(block, mayCycle);
  if (node == block.end()) return;
  if (node->is(Node::Kind::Cycle)) {
    block.erase(node, block.end());
    return;
  }
  Block rest(std::make_move_iterator(node + 1), std::make_move_iterator(block.end()));
  block.erase(node + 1, block.end());
  std::vector<Block>& branches = block.back().blocks;
  const bool isFirst = alwaysCycles(branches[0]);
  if (depth > deepestNest || (!rest.empty() && !isFirst && !alwaysCycles(branches[1])))
    throw Refusal{jumpOutOf(block.back(), Node::Kind::Cycle)->offset,
                  "a jump to the end of a loop from within several conditions"};
  append(branches[isFirst ? 1 : 0], std::move(rest));
  for (Block& branch : branches) removeCycles(branch, depth + 1);
}

void removeAllCycles(Block& block) {
  for (Node& node : block) {
    for (Block& inner : node.blocks) removeAllCycles(inner);
    if (node.isLoop()) removeCycles(node.blocks[0], 0);
  }
}

} // namespace

Path pathOf(const Term& designator) {
  Path path;
  for (const Term& part : designator.operands) path.push_back(part.entity);
  return path;
}

const Entity* scalarOf(const Term& term) {
  return term.isName() && term.rank == 0 ? term[0].entity : nullptr;
}

std::set<Path> writtenIn(const Node& node) {
  std::set<Path> paths;
  forEachNode(node, [&](const Node& part) {
    if (part.is(Node::Kind::Assign) || part.is(Node::Kind::Do)) paths.insert(pathOf(part.terms[0]));
    if (part.is(Node::Kind::Call))
      for (const Term& variable : std::span(part.terms).subspan(1)) paths.insert(pathOf(variable));
  });
  return paths;
}

Term integerTerm(const Int& value, int offset) {
  return {.kind = Term::Kind::Literal,
          .text = value.str(),
          .offset = offset,
          .spelt = value.str(),
          .type = defaultType(Type::Kind::Signed)};
}

Term truthTerm(bool value) {
  const std::string text = value ? ".true." : ".false.";
  return {.kind = Term::Kind::Literal,
          .text = text,
          .spelt = text,
          .type = defaultType(Type::Kind::Bool)};
}

Term unaryTerm(const std::string& op, Term operand) {
  const int offset = operand.offset;
  Term term = termOf(Term::Kind::Unary, op, offset, {std::move(operand)});
  term.type = term[0].type;
  term.rank = term[0].rank;
  return term;
}

Term binaryTerm(const std::string& op, Term a, Term b) {
  for (Term* operand : {&a, &b})
    if (operand->is(Term::Kind::Binary) ||
        (operand->is(Term::Kind::Unary) && operand->text != "()"))
      *operand = unaryTerm("()", std::move(*operand));
  const int offset = a.offset;
  Term term = termOf(Term::Kind::Binary, op, offset, {std::move(a), std::move(b)});
  term.type = op == "<" || op == ">" || op == "<=" || op == ">="
                  ? defaultType(Type::Kind::Bool)
                  : promoted(term[0].type, term[1].type);
  return term;
}

Term inquiryTerm(const std::string& name, const Term& array, int dimension) {
  Term term = termOf(Term::Kind::Inquiry, name, array.offset, {array, integerTerm(dimension + 1)});
  term.type = wideInteger();
  return term;
}

Node assignmentNode(Term target, Term value, int offset) {
  return {
      .kind = Node::Kind::Assign, .offset = offset, .terms = {std::move(target), std::move(value)}};
}

Excerpt::Excerpt(const File& file, std::span<const Node> run, bool isMarked)
    : file(file), run(run), takesCalls(isMarked && isAllAboutCalls(run)) {
  statements = resolved(run, *this);
  removeAllCycles(statements);
  std::set<Path> seen;
  const auto note = [&](const Term& term) {
    if (term.is(Term::Kind::Designator) && term[0].entity->scope != nullptr &&
        seen.insert(pathOf(term)).second)
      designators.push_back(term);
  };
  for (const Node& statement : statements)
    forEachNode(statement, [&](const Node& node) {
      for (const Term& term : node.terms) forEachTerm(term, note);
    });
  exposeVariables(*this);
  for (const Node& statement : statements) written.merge(writtenIn(statement));
  for (const auto& [variable, offset] : readByFunctions)
    if (takesCalls || written.contains({variable}))
      throw Refusal{offset, "this function reads the global " + shown(variable->name) +
                                ", which the loops may change"};
}

Term Excerpt::newVariable(const std::string& name, const Type& type, int offset) {
  const Entity& entity = made_.emplace_back(Entity{name});
  written.insert({&entity});
  Term term = termOf(Term::Kind::Designator, "", offset,
                     {{.kind = Term::Kind::Part,
                       .text = name,
                       .offset = offset,
                       .spelt = name,
                       .entity = &entity}});
  term.type = type;
  return term;
}

bool Excerpt::isInvariant(const Term& term) const {
  if (term.is(Term::Kind::Designator) && written.contains(pathOf(term))) return false;
  const std::vector<Term>& parts = term.is(Term::Kind::Inquiry) ? term[0].operands : term.operands;
  return std::ranges::all_of(parts, [this](const Term& part) { return isInvariant(part); });
}

bool Excerpt::hides(const std::string& name) const {
  if (file.macros.contains(name)) return true;
  if (const Entity* entity = meaningOf(scope(), name).entity)
    return entity->role != Entity::Role::Intrinsic;
  const auto usesAsVariable = [&](const Line& line) {
    return line.mayMention(name) && line.text.find(name + "(") == std::string::npos;
  };
  const auto [entry, isNew] = isImplied_.try_emplace(name);
  for (const Scope* around = scope().unit; isNew && around != nullptr; around = around->host)
    if (implicitType(*around, name) != nullptr &&
        std::ranges::any_of(around->lines, usesAsVariable))
      entry->second = true;
  return entry->second;
}

std::string Excerpt::intrinsic(const std::string& name) const {
  if (hides(name))
    throw Refusal{middle(), "the new code needs the intrinsic function " + shown(name) +
                                ", but that name is taken"};
  return name;
}

} // namespace polyloom::fortran
