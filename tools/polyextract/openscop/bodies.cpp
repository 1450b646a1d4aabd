#include "openscop/bodies.hpp"

#include "emit/c/statements.hpp"
#include "emit/fortran/statements.hpp"
#include "emit/page.hpp"
#include "support/text.hpp"

namespace polyloom::openscop {
namespace {

/// The length of the name, number, literal, comment or other character that starts `code`.
std::size_t tokenLength(std::string_view code) {
  if (code.starts_with("//") || code[0] == '#') return std::min(code.find('\n'), code.size());
  if (code.starts_with("/*")) return std::min(code.find("*/", 2), code.size() - 2) + 2;
  std::size_t length = 1;
  if (code[0] == '"' || code[0] == '\'') {
    while (length < code.size() && code[length] != code[0]) length += code[length] == '\\' ? 2 : 1;
    return std::min(length + 1, code.size());
  }
  while (isNameCharacter(code[0]) && length < code.size() &&
         (isNameCharacter(code[length]) || (isDigit(code[0]) && code[length] == '.')))
    ++length;
  return length;
}

/// Fortran statements, one after another.
class OneLine : public Lines {
public:
  OneLine() : Lines("") {}

  void add(const std::string& line) override { addVerbatim((text().empty() ? "" : "; ") + line); }
  void comment(const std::string& /*text*/) override {}
};

/// `expr` as a part of `action`, whose variables are the statement's own.
Expr inAction(Expr expr, const Region& region, const Statement& statement, Action& action) {
  for (Expr& operand : expr.operands)
    operand = inAction(std::move(operand), region, statement, action);
  if (expr.kind == Expr::Kind::Index) expr.access = action.index(expr.index).access;
  if (expr.kind != Expr::Kind::Element) return expr;
  expr.access = statement.accesses[expr.access].array;
  for (int d = region.arrays[expr.access].scopeDepth - 1; d >= 0; --d)
    expr.operands.insert(expr.operands.begin(),
                         action.index(Affine::variable(region.parameterCount() + d)));
  return expr;
}

/// Binds the counters, and returns what takes the names of `variables` back to the model's.
Renaming bindCounters(Variables& variables, const Region& region, const Statement& statement) {
  const std::vector<std::string> names = variableNames(region, statement);
  std::map<std::string, std::string> own;
  for (int v = 0; v < count(names); ++v)
    own[v < region.parameterCount() ? variables.name(v) : variables.bind(v, names[v] + "_")] =
        names[v];
  return [own](const std::string& name, bool) { return own.contains(name) ? own.at(name) : name; };
}

} // namespace

std::string renamed(std::string_view code, const Renaming& rename) {
  std::string result;
  while (!code.empty()) {
    const std::string token(code.substr(0, tokenLength(code)));
    code.remove_prefix(token.size());
    const std::string_view before = trimmed(result);
    if (token.starts_with("//") || token.starts_with("/*") || token[0] == '#')
      result += ' ';
    else if (isNameCharacter(token[0]) && !isDigit(token[0]))
      result += rename(token, before.ends_with('.') ||
                                  (before.ends_with("->") && !before.ends_with("-->")));
    else
      result += onOneLine(token);
  }
  return std::string(trimmed(result));
}

std::set<std::string> namesIn(std::string_view code) {
  std::set<std::string> names;
  renamed(code, [&](const std::string& name, bool) { return *names.insert(name).first; });
  return names;
}

std::string bodyText(const Program& program, const Region& region, const Statement& statement) {
  Action action;
  Expr body = inAction(statement.body, region, statement, action);
  action.body = std::move(body);
  std::vector<int> locals = consecutive(0, count(region.arrays));
  std::erase_if(locals, [&](int a) { return region.arrays[a].reach != Array::Reach::Local; });

  Runtime runtime(program);
  if (program.language == Language::Fortran) {
    FortranVariables variables(region, runtime);
    const Renaming back = bindCounters(variables, region, statement);
    FortranStatements statements(region, program.form, variables);
    for (const int a : locals) statements.put(a, {region.arrays[a].name});
    OneLine line;
    statements.write(action, line);
    return renamed(withoutMarks(line.text()), back);
  }
  CVariables variables(region, runtime);
  const Renaming back = bindCounters(variables, region, statement);
  Statements statements(region, variables);
  for (const int a : locals) statements.call(a, region.arrays[a].name);
  std::vector<std::string> lines = statements.lines(action);
  for (std::string& line : lines) line = trimmed(line);
  // Other tools put a body below a loop without braces.
  const std::string text = renamed(join(lines, " "), back);
  return count(lines) == 1 && action.body.kind < Expr::Kind::Block ? text : "{ " + text + " }";
}

} // namespace polyloom::openscop
