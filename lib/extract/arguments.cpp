#include "extract/arguments.hpp"

#include "extract/rewrite.hpp"

namespace polyloom::extract {
namespace {

/// Thrown where an argument cannot take the place of its parameter.
struct Mismatch {};

/// The elements of an array that an array parameter stands for.
struct View {
  struct Dimension {
    /// The dimension of `array` in which it moves, and by how much. An Empty stride is 1.
    int along = 0;
    Tree stride;
    /// The parameter's first subscript, and how many it has, if that is known.
    Tree lower;
    std::optional<Tree> length;
    /// Whether `length` is never negative.
    bool isSize = false;
  };

  Tree array;
  /// The subscripts of the first element.
  std::vector<Tree> origin;
  std::vector<Dimension> dimensions;
  /// Whether the parameter sees the array as one sequence, which does not end with a column.
  bool isSequence = false;
  /// Whether it gives several dimensions to an array that has one.
  bool isReshaped = false;
};

class ArgumentBinder {
public:
  ArgumentBinder(Excerpt& excerpt, const Tree& call, const Procedure& callee)
      : excerpt_(excerpt), build_(excerpt.build), call_(call), callee_(callee),
        changed_(variablesWrittenIn(callee.body)) {}

  Tree run(Tree body) {
    for (int k = 0; k < count(call_.operands); ++k)
      if (callee_.parameters[k]->isReference && contains(changed_, callee_.parameters[k]))
        changed_.push_back(ownerOf(passed(call_[k])));
    // The bounds of an array parameter may use the other parameters.
    for (const bool isArray : {false, true})
      for (int k = 0; k < count(call_.operands); ++k) {
        const Variable* parameter = callee_.parameters[k];
        if (parameter->type.isArray() != isArray) continue;
        isArray ? bindArray(parameter, passed(call_[k])) : bindScalar(parameter, passed(call_[k]));
      }
    for (const Variable* variable : callee_.variables)
      if (variable->isAutomatic && !variable->isParameter) bindLocal(variable);
    substitute(body);
    statements_.push_back(std::move(body));
    Tree block = blockTree(std::move(statements_), call_.begin);
    changeEachTree(block, [this](Tree& part) { part.begin = call_.begin; });
    return block;
  }

private:
  const Variable* ownCopyOf(const Variable* variable) {
    const Variable* copy = excerpt_.newVariable(*variable);
    scalars_[variable] = variableTree(copy, call_.begin);
    return copy;
  }

  /// Declares an array for the region.
  Tree newArray(const std::string& name, const Type& type, int rank) {
    const Variable* array = excerpt_.newVariable(name, excerpt_.arrayOf({type}, rank));
    statements_.push_back(declarationTree(array, {}, call_.begin));
    return variableTree(array, call_.begin);
  }

  void bindLocalArray(const Variable* variable) {
    const DataType& element = variable->type.scalar();
    if (!element.isNumber() || variable->isAliased) throw Mismatch();
    View view{.array = newArray(variable->name, element.number, variable->type.rank())};
    for (int d = 0; d < variable->type.rank(); ++d) {
      const Shape& shape = dimensionOf(variableTree(variable, call_.begin), d);
      if (!shape.lower || !shape.upper || shape.boundsMayVary) throw Mismatch();
      view.origin.push_back(declared(*shape.lower));
      const Tree range = rangeTree(view.origin.back(), declared(*shape.upper));
      view.dimensions.push_back({d, {}, range[0], build_.lengthOf(range)});
    }
    views_[variable] = std::move(view);
  }

  /// A new array that holds the value of the array expression `argument`, as a section.
  Tree computed(const Tree& argument) {
    const Tree* like = &argument;
    while (!like->isPlace()) {
      if (like->is(Kind::ArrayCall) || like->returnsArray()) throw Mismatch();
      like = &*std::ranges::find_if(like->operands, rankOf);
    }
    if (rankOf(wholeArrayOf(*like)) > 0) throw Mismatch();
    View view{.array = wholeArrayOf(*like), .origin = subscriptsOf(*like)};
    for (int d = 0; d < count(view.origin); ++d) addSubscript(view, d);
    std::vector<Tree> ranges;
    ranges.reserve(view.dimensions.size());
    for (const View::Dimension& dimension : view.dimensions)
      ranges.push_back(rangeTree(build_.number(1), *dimension.length));
    const Tree array = newArray("argument", argument.type.number, count(ranges));
    Tree section = elementTree(array, std::move(ranges));
    statements_.push_back(assignmentTree(section, argument));
    return section;
  }

  void bindLocal(const Variable* variable) {
    const auto declares = [variable](const Tree& node) {
      return node.is(Kind::Declare) && node.variable == variable;
    };
    const bool isDeclared = findTree(callee_.body, declares) != nullptr;
    // Such a variable only helps to swap others, and `Rotation` leaves out all its uses.
    if (variable->isMovable)
      return statements_.push_back(declarationTree(ownCopyOf(variable), {}, call_.begin));
    if (!isDeclared && variable->type.isArray()) return bindLocalArray(variable);
    const Variable* copy = ownCopyOf(variable);
    if (isDeclared) return;
    if (!variable->type.isNumber() && !variable->type.isRecord()) throw Mismatch();
    statements_.push_back(declarationTree(copy, {}, call_.begin));
  }

  void bindScalar(const Variable* parameter, const Tree& argument) {
    const DataType& type = parameter->type;
    if (parameter->isReference &&
        (rankOf(argument) > 0 ||
         (type.isRecord() ? !argument.type.isRecord() || !argument.isPlace()
                          : !type.isNumber() || !type.number.isLike(argument.type.number))))
      throw Mismatch();
    if (parameter->isReference && argument.isPlace()) {
      scalars_[parameter] = fixedPlace(argument);
      return;
    }
    Tree declaration = declarationTree(
        ownCopyOf(parameter),
        type.isNumber() ? convertedTree(argument, type.number, Op::Cast) : argument, call_.begin);
    if (argument.is(Kind::Convert))
      for (const Tree& extent : parameter->extents)
        declaration.operands.push_back(declared(extent));
    statements_.push_back(std::move(declaration));
  }

  /// `value` as it is when the call starts.
  Tree fixed(Tree value) {
    const bool callsOthers = callsUsers(callee_.body);
    const auto mayChange = [&](const Tree& node) {
      if (!node.is(Kind::Variable)) return node.callee != nullptr;
      const Variable* variable = node.variable;
      return variable->isAliased || (variable->isShared && callsOthers) ||
             contains(changed_, variable);
    };
    const bool isShapeOnly = value.isInquiry() && !holds(value, Kind::Element);
    if (isShapeOnly || findTree(value, mayChange) == nullptr) return value;
    return excerpt_.saved("at", std::move(value), statements_);
  }

  Tree fixedPlace(Tree place) {
    if (place.is(Kind::Element)) place.operands[1] = fixed(std::move(place.operands[1]));
    if (!place.is(Kind::Variable)) place.operands[0] = fixedPlace(std::move(place.operands[0]));
    return place;
  }

  /// A bound in the declaration of a parameter.
  Tree declared(Tree bound) {
    const auto isForeign = [this](const Tree& node) {
      const bool isName = node.kind <= Kind::Variable || node.is(Kind::Call);
      return node.is(Kind::Opaque) || (isName && !contains(callee_.parameters, node.variable) &&
                                       !excerpt_.site.mayName(node));
    };
    if (findTree(bound, isForeign) != nullptr) throw Mismatch();
    substitute(bound);
    return fixed(std::move(bound));
  }

  void bindArray(const Variable* parameter, const Tree& argument) {
    if (!argument.isPlace() && rankOf(argument) > 0)
      return bindArray(parameter, computed(argument));
    const Tree& array = wholeArrayOf(argument);
    // A pointer or an allocatable is passed with its bounds.
    if (parameter->isMovable) {
      if (!argument.isArrayPlace()) throw Mismatch();
      scalars_[parameter] = fixedPlace(argument);
      return;
    }
    if (!array.isArrayPlace() || rankOf(array) > 0 ||
        !array.type.scalar().number.isLike(parameter->type.scalar().number))
      throw Mismatch();
    View view{.array = fixedPlace(array),
              .origin = subscriptsOf(argument),
              .isSequence = argument.mayOverrun};
    if (view.origin.empty()) view.origin.assign(array.type.rank(), rangeTree());
    for (int d = 0; d < count(view.origin); ++d) addSubscript(view, d);
    const Tree whole = variableTree(parameter, call_.begin);
    const int rank = parameter->type.rank();
    const bool takesShape = !dimensionOf(whole, 0).upper && !dimensionOf(whole, 0).isOpen;
    const bool isSection = argument.is(Kind::Element) && !view.dimensions.empty();
    // The columns of a section run into each other only where the array's do.
    const auto isWhole = [](const Tree& subscript) { return isSameTree(subscript, rangeTree()); };
    const std::vector<Tree> given = subscriptsOf(argument);
    const bool isPlane = isSection && rank > 1 && count(view.dimensions) == rank &&
                         std::all_of(given.begin(), given.begin() + rank, isWhole);
    if (!takesShape && rank > 1 && array.type.rank() == 1 && !isSection) {
      view.dimensions.assign(rank, {});
      view.isSequence = view.isReshaped = true;
    } else if (!takesShape && (!isSection || rank > 1))
      takeAsSequence(view, rank, isSection && !isPlane, isPlane);
    if (count(view.dimensions) != rank) throw Mismatch();
    for (int d = 0; d < rank; ++d) {
      const Shape& shape = dimensionOf(whole, d);
      View::Dimension& dimension = view.dimensions[d];
      if (!shape.lower) throw Mismatch();
      dimension.lower = declared(*shape.lower);
      if (takesShape) continue;
      dimension.length.reset();
      dimension.isSize = false;
      if (shape.upper)
        dimension.length = build_.lengthOf(rangeTree(dimension.lower, declared(*shape.upper)));
      if (d + 1 == rank) continue;
      if (!view.isReshaped) {
        assumeSameLength(view, d);
        continue;
      }
      if (!dimension.length) throw Mismatch();
      assume(*dimension.length);
      view.dimensions[d + 1].stride =
          d == 0 ? *dimension.length
                 : build_.arithmetic(dimension.stride, Op::Multiply, *dimension.length);
    }
    views_[parameter] = std::move(view);
  }

  void addSubscript(View& view, int d) {
    Tree& subscript = view.origin[d];
    if (!subscript.is(Kind::Range)) {
      if (rankOf(subscript) > 0) throw Mismatch();
      subscript = fixed(std::move(subscript));
      return;
    }
    auto [lower, upper] = excerpt_.boundsOf(view.array, d);
    const bool isOpen = subscript[1].is(Kind::Empty) && dimensionOf(view.array, d).isOpen;
    const Tree range =
        rangeTree(fixed(subscript[0].is(Kind::Empty) ? lower : subscript[0]),
                  fixed(subscript[1].is(Kind::Empty) ? upper : subscript[1]), fixed(subscript[2]));
    // The bounds of an empty array are 1 and 0, whatever the user's other bound was meant for.
    if (subscript[0].is(Kind::Empty) != subscript[1].is(Kind::Empty) && lower.isInquiry() &&
        !isOpen)
      assume(build_.arithmetic(upper, Op::Subtract, lower));
    view.dimensions.push_back({d,
                               range[2],
                               {},
                               isOpen ? std::nullopt : std::optional(build_.lengthOf(range)),
                               lower.isInquiry() && isSameTree(subscript, rangeTree())});
    subscript = range[0];
  }

  /// A parameter with bounds of its own starts at an element and takes those that follow.
  static void takeAsSequence(View& view, int rank, bool isSection, bool isPlane) {
    const auto varies = [](const Tree& subscript) { return holds(subscript, Kind::Variable); };
    // A vector that starts in a fixed column is likely to cover the whole array.
    const bool isPart =
        rank < count(view.origin) && view.dimensions.empty() &&
        (rank > 1 || std::any_of(view.origin.begin() + 1, view.origin.end(), varies));
    if (isSection || (rank != count(view.origin) && !isPart && !isPlane)) throw Mismatch();
    view.dimensions.clear();
    for (int d = 0; d < rank; ++d) view.dimensions.push_back({d});
    view.isSequence = true;
  }

  void assume(Tree value) { statements_.push_back(statementTree(Kind::Assume, std::move(value))); }

  void assumeSameLength(const View& view, int d) {
    const auto [lower, upper] = excerpt_.boundsOf(view.array, d);
    const Tree actual = build_.lengthOf(rangeTree(lower, upper));
    if (!view.dimensions[d].length) throw Mismatch();
    append(statements_, assumedEqual(build_, actual, *view.dimensions[d].length));
  }

  [[nodiscard]] Tree lastOf(const View::Dimension& dimension) const {
    if (!dimension.length) throw Mismatch();
    return build_.arithmetic(build_.arithmetic(dimension.lower, Op::Add, *dimension.length),
                             Op::Subtract, build_.number(1));
  }

  /// The subscript of the array for a subscript or a Range of the parameter.
  [[nodiscard]] Tree mapped(const Tree& origin, const View::Dimension& dimension,
                            const Tree& subscript) const {
    const auto scaled = [&](Tree steps) {
      return dimension.stride.is(Kind::Empty)
                 ? steps
                 : build_.arithmetic(std::move(steps), Op::Multiply, dimension.stride);
    };
    if (!subscript.is(Kind::Range))
      return build_.arithmetic(origin, Op::Add,
                               scaled(build_.arithmetic(subscript, Op::Subtract, dimension.lower)));
    return rangeTree(
        mapped(origin, dimension, subscript[0].is(Kind::Empty) ? dimension.lower : subscript[0]),
        mapped(origin, dimension, subscript[1].is(Kind::Empty) ? lastOf(dimension) : subscript[1]),
        subscript[2].is(Kind::Empty) ? dimension.stride : scaled(subscript[2]));
  }

  Tree elementOf(const View& view, const Tree& node) {
    std::vector<Tree> given = subscriptsOf(node);
    for (Tree& subscript : given) substitute(subscript);
    // The whole parameter is passed on, as a section or as its first element.
    if (given.empty())
      for (const View::Dimension& dimension : view.dimensions)
        given.push_back(view.dimensions.back().length && !view.isSequence ? rangeTree()
                                                                          : dimension.lower);
    std::vector<Tree> subscripts = view.origin;
    for (int d = count(given) - 1; d >= 0; --d) {
      Tree& subscript = subscripts[view.dimensions[d].along];
      if (rankOf(subscript) > 0 || (view.isReshaped && d > 0 && rankOf(given[d]) > 0))
        throw Mismatch();
      subscript = mapped(subscript, view.dimensions[d], given[d]);
    }
    Tree element = elementTree(view.array, std::move(subscripts));
    element.mayOverrun = view.isSequence || node.mayOverrun;
    return element;
  }

  /// An empty array has the bounds 1 and 0, so only one that starts at 1 has simple answers.
  [[nodiscard]] Tree answerTo(const Tree& inquiry, const View& view) const {
    const View::Dimension& dimension = view.dimensions[inquiry.value->small()];
    const bool startsAtOne = dimension.lower.is(Kind::Literal) && dimension.lower.value == Int(1);
    if (!dimension.length || excerpt_.site.hides("max") ||
        (!inquiry.is(Kind::Size) && !startsAtOne))
      throw Mismatch();
    Tree answer = build_.number(1);
    if (!inquiry.is(Kind::LowerBound) && dimension.isSize) {
      answer = *dimension.length;
    } else if (!inquiry.is(Kind::LowerBound)) {
      answer = treeOf(Kind::Call, Op::None, answer.type, *dimension.length, build_.number(0));
      answer.intrinsic = Intrinsic::Maximum;
      answer.text = "max";
    }
    answer = convertedTree(std::move(answer), inquiry.type.number, Op::Cast);
    answer.fits = true;
    return answer;
  }

  /// A procedure that gets one element may go on to those that follow it in the parameter. They
  /// must follow it in the array too.
  void checkSequences(const Tree& call) const {
    const Procedure* inner = excerpt_.calls.frontEnd.definitionOf(*call.callee);
    for (int k = 0; k < count(call.operands); ++k) {
      const Tree& argument = passed(call[k]);
      const auto found = views_.find(wholeArrayOf(argument).variable);
      if (found == views_.end() || found->second.isSequence || rankOf(argument) > 0) continue;
      const std::vector<View::Dimension>& all = found->second.dimensions;
      const bool isDense = count(all) == 1 && all[0].along == 0 && all[0].stride.is(Kind::Empty);
      const bool isSection = argument.is(Kind::Variable) && all.back().length;
      const bool isScalar =
          inner != nullptr && k < count(inner->parameters) && !inner->parameters[k]->type.isArray();
      if (!isDense && !isSection && !isScalar) throw Mismatch();
    }
  }

  void substitute(Tree& node) {
    if (node.callee != nullptr) checkSequences(node);
    const Tree& array = node.isInquiry() ? node[0] : wholeArrayOf(node);
    if (const auto view = views_.find(array.variable); view != views_.end()) {
      node = node.isInquiry() ? answerTo(node, view->second) : elementOf(view->second, node);
      return;
    }
    for (Tree& operand : node.operands) substitute(operand);
    if (const auto scalar = scalars_.find(node.variable); scalar == scalars_.end()) {
      if (contains(callee_.parameters, node.variable)) throw Mismatch();
    } else if (node.is(Kind::Declare)) {
      node.variable = scalar->second.variable;
    } else {
      node = scalar->second;
    }
    if (node.is(Kind::Count) && node[0].variable == nullptr) throw Mismatch();
  }

  Excerpt& excerpt_;
  const Builder& build_;
  const Tree& call_;
  const Procedure& callee_;
  /// The variables that the callee changes, under its own names and under the caller's.
  std::vector<const Variable*> changed_;
  /// What takes the place of each variable of the callee.
  std::map<const Variable*, Tree> scalars_;
  std::map<const Variable*, View> views_;
  /// What runs before the body.
  std::vector<Tree> statements_;
};

} // namespace

const Tree& passed(const Tree& argument) {
  return argument.is(Kind::Reference) ? argument[0] : argument;
}

std::optional<Tree> withArguments(Excerpt& excerpt, const Tree& call, const Procedure& callee,
                                  Tree body) try {
  return ArgumentBinder(excerpt, call, callee).run(std::move(body));
} catch (const Mismatch&) {
  return std::nullopt;
}

} // namespace polyloom::extract
