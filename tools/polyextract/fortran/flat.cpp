#include "fortran/flat.hpp"

#include "symbolic/delinearise.hpp"

namespace polyloom::fortran {
namespace {

/// Drops the references that only the old subscripts made.
void dropUnusedReferences(Draft& draft) {
  std::vector<int> places(draft.references.size(), -1);
  std::vector<Reference> kept;
  const std::function<void(Expr&)> renumber = [&](Expr& expr) {
    for (Expr& operand : expr.operands) renumber(operand);
    if (expr.kind != Expr::Kind::Element) return;
    if (places[expr.access] < 0) {
      places[expr.access] = count(kept);
      kept.push_back(std::move(draft.references[expr.access]));
    }
    expr.access = places[expr.access];
  };
  renumber(draft.body);
  draft.references = std::move(kept);
}

class Unflattener {
public:
  Unflattener(Evaluator& evaluator, Drafts& drafts, Path path, int dimension)
      : evaluator_(evaluator), symbols_(evaluator.symbols), drafts_(drafts), path_(std::move(path)),
        dimension_(dimension) {}

  void run() {
    if (!collect()) return;
    const Polynomial offset = takeSharedOffset();
    split_ = delinearise(symbols_, flat_);
    if (dimension_ > 0 && (count(split_.strides) > 1 || split_.strides[0].isConstant())) return;
    for (int k = 0; k < count(flat_); ++k)
      for (const Polynomial& subscript : split_.subscripts[k])
        if (!evaluator_.affine(subscript, flat_[k].domain)) return;
    if (evaluator_.excerpt.written.contains(path_) && !assumeDistinct()) return;
    std::vector<std::string> terms;
    if (!offset.isZero()) terms.push_back("(" + evaluator_.textOf(offset) + ")");
    for (int d = 0; d < count(split_.strides); ++d) {
      const Polynomial& stride = split_.strides[d];
      const std::string factor =
          stride.symbol() ? evaluator_.textOf(stride) : "(" + evaluator_.textOf(stride) + ")";
      terms.push_back((stride == Polynomial(Int(1)) ? "$" : factor + "*$") + std::to_string(d));
    }
    std::string pattern = join(terms, " + ");
    if (dimension_ == 0)
      drafts_.flat[path_] = {count(split_.strides), std::move(pattern)};
    else
      drafts_.strided[{path_, dimension_}] = pattern.substr(0, pattern.size() - 1);
    int next = 0;
    for (Draft& draft : drafts_.statements) rewrite(draft, next);
  }

private:
  /// Whether all the subscripts are known, and one has a counter in a product or beside another.
  bool collect() {
    bool isFlat = false;
    for (const Draft& draft : drafts_.statements)
      for (const Reference& reference : draft.references) {
        if (reference.path != path_) continue;
        if (!reference.subscripts[dimension_]) return false;
        const Polynomial value =
            symbols_.withPins(symbols_.resolved(*reference.subscripts[dimension_], draft.domain));
        for (const auto& [monomial, coefficient] : value.terms())
          isFlat = isFlat ||
                   (varies(monomial) && (count(monomial) > 1 || abs(coefficient) >= likelyColumn));
        flat_.push_back({value, draft.domain});
      }
    return isFlat;
  }

  [[nodiscard]] bool varies(const Monomial& monomial) const {
    return std::ranges::any_of(monomial, [this](int v) { return symbols_[v].level > 0; });
  }

  /// Takes away the terms that all subscripts have, and that no loop changes.
  Polynomial takeSharedOffset() {
    Polynomial offset;
    for (const auto& term : flat_[0].value.terms()) {
      const auto hasIt = [&term](const FlatSubscript& x) {
        return contains(x.value.terms(), term);
      };
      if (!varies(term.first) && std::ranges::all_of(flat_, hasIt))
        offset.add(term.first, term.second);
    }
    for (FlatSubscript& subscript : flat_) subscript.value = subscript.value - offset;
    return offset;
  }

  /// Each subscript but the first must keep to a window as wide as its dimension.
  bool assumeDistinct() {
    const std::vector<Assumptions::Clause> before = evaluator_.assumptions.clauses;
    for (int d = 1; d < count(split_.strides); ++d) {
      const std::optional<Polynomial> extent =
          split_.strides[d - 1].exactQuotient(split_.strides[d]);
      if (extent && (assumeWindow(d, 1, *extent) || assumeWindow(d, -1, *extent))) continue;
      evaluator_.assumptions.clauses = before;
      return false;
    }
    if (!split_.strides.back().isConstant())
      addOnce(evaluator_.preconditions, evaluator_.textOf(split_.strides.back()) + " /= 0");
    return true;
  }

  /// For a window that starts at the least value of `sign` times subscript `d`.
  bool assumeWindow(int d, const Int& sign, const Polynomial& extent) {
    std::optional<Int> start;
    for (int k = 0; k < count(flat_); ++k) {
      const std::optional<Int> least =
          symbols_.leastOver(sign * split_.subscripts[k][d], flat_[k].domain);
      if (!least) return false;
      start = std::min(start.value_or(*least), *least);
    }
    return std::ranges::all_of(consecutive(0, count(flat_)), [&](int k) {
      return evaluator_.assumptions.assume({{extent + *start - sign * split_.subscripts[k][d] - 1}},
                                           flat_[k].domain);
    });
  }

  /// `next` counts the references in the order of `collect`.
  void rewrite(Draft& draft, int& next) {
    std::map<int, std::vector<Expr>> operands;
    for (int r = 0; r < count(draft.references); ++r) {
      Reference& reference = draft.references[r];
      if (reference.path != path_) continue;
      const std::vector<Polynomial>& subscripts = split_.subscripts[next++];
      reference.subscripts.insert(
          reference.subscripts.erase(reference.subscripts.begin() + dimension_), subscripts.begin(),
          subscripts.end());
      if (dimension_ > 0) reference.strided.push_back(count(reference.subscripts) - 1 - dimension_);
      for (const Polynomial& subscript : subscripts)
        operands[r].push_back(
            indexExpr(*evaluator_.affine(subscript, draft.domain), wideInteger()));
    }
    if (operands.empty()) return;
    const std::function<void(Expr&)> replace = [&](Expr& expr) {
      for (Expr& operand : expr.operands) replace(operand);
      if (expr.kind != Expr::Kind::Element || !operands.contains(expr.access)) return;
      const std::vector<Expr>& own = operands[expr.access];
      expr.operands.insert(expr.operands.erase(expr.operands.begin() + dimension_), own.begin(),
                           own.end());
    };
    replace(draft.body);
    dropUnusedReferences(draft);
  }

  /// A constant factor from this on may be the length of a column.
  static constexpr int likelyColumn = 16;

  Evaluator& evaluator_;
  Symbols& symbols_;
  Drafts& drafts_;
  const Path path_;
  /// In the model's order. Only the first may become several.
  const int dimension_;
  std::vector<FlatSubscript> flat_;
  Delinearised split_;
};

} // namespace

void unflatten(Evaluator& evaluator, Drafts& drafts) {
  // An element's text is evaluated within the loops, where a saved bound may have changed.
  if (evaluator.hasSavedBounds) return;
  std::vector<std::pair<Path, int>> arrays;
  for (const Draft& draft : drafts.statements)
    for (const Reference& reference : draft.references)
      if (!drafts.locals.contains(reference.path[0]))
        addOnce(arrays, {reference.path, count(reference.subscripts)});
  for (const auto& [path, rank] : arrays) {
    if (rank == 0) continue;
    Unflattener(evaluator, drafts, path, 0).run();
    const int added = drafts.flat.contains(path) ? drafts.flat[path].dimensions - 1 : 0;
    for (int d = 1; d < rank; ++d) Unflattener(evaluator, drafts, path, d + added).run();
  }
}

} // namespace polyloom::fortran
