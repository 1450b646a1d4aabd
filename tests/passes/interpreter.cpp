#include "interpreter.hpp"

#include <cstdlib>

namespace polyloom::passes {
namespace {

using Bits = std::uint64_t;

constexpr int mostSteps = 100'000;
/// A loop that depends on data is cut off after this many rounds.
constexpr int mostRounds = 3;

Value mixed(Value seed, Value more) {
  const Bits product =
      (static_cast<Bits>(seed) * 31 + static_cast<Bits>(more) + 1) * 0x9e3779b97f4a7c15;
  return static_cast<Value>(product ^ product >> 29);
}

Value hashOf(const std::string& text) {
  return static_cast<Value>(std::hash<std::string>()(text));
}

bool isWhole(const Type& type) {
  return type.isInteger() || type.kind == Type::Kind::Bool;
}

Value convertedTo(const Type& type, Value value) {
  if (type.kind == Type::Kind::Bool) return static_cast<Value>(value != 0);
  if (!type.isInteger() || type.bytes >= 8) return value;
  const int spare = 64 - 8 * type.bytes;
  const Bits high = static_cast<Bits>(value) << spare;
  return type.kind == Type::Kind::Signed ? static_cast<Value>(high) >> spare
                                         : static_cast<Value>(high >> spare);
}

Value combined(Op op, bool isInteger, Value a, Value b) {
  switch (op) {
  case Op::Less: return static_cast<Value>(a < b);
  case Op::LessEqual: return static_cast<Value>(a <= b);
  case Op::Greater: return static_cast<Value>(a > b);
  case Op::GreaterEqual: return static_cast<Value>(a >= b);
  case Op::Equal: return static_cast<Value>(a == b);
  case Op::NotEqual: return static_cast<Value>(a != b);
  case Op::Assign:
  case Op::Comma: return b;
  default: break;
  }
  const auto x = static_cast<Bits>(a);
  const auto y = static_cast<Bits>(b);
  switch (isInteger ? op : Op::None) {
  case Op::Add: return static_cast<Value>(x + y);
  case Op::Subtract: return static_cast<Value>(x - y);
  case Op::Multiply: return static_cast<Value>(x * y);
  case Op::Divide: return b > 0 ? a / b : 0;
  case Op::Remainder: return b > 0 ? a % b : 0;
  case Op::ShiftLeft: return static_cast<Value>(x << (y % 64));
  case Op::ShiftRight: return a >> (y % 64);
  case Op::BitAnd: return a & b;
  case Op::BitOr: return a | b;
  case Op::BitXor: return a ^ b;
  default: return mixed(mixed(static_cast<Value>(op), a), b);
  }
}

class Interpreter {
public:
  Interpreter(const Kernel& kernel, std::vector<Int> parameters)
      : kernel_(kernel), variables_(std::move(parameters)) {
    if (kernel.tileSize >= 0) variable(kernel.tileSize) = 3;
    for (const SharedSize& size : kernel.sharedSizes) variable(size.variable) = size.least;
  }

  void run(const Code& code) {
    if (++steps_ > mostSteps) throw TooLong();
    for (const int b : code.buffers) buffers_[b].clear();
    switch (code.kind) {
    case Code::Kind::Loop: return loop(code);
    case Code::Kind::Cover: return cover(code);
    case Code::Kind::Statement: return statement(code.action);
    case Code::Kind::If:
    case Code::Kind::Test:
      if (const int k = holds(code) ? 0 : 1; k < count(code.children)) run(code.children[k]);
      return;
    case Code::Kind::Let:
      variable(code.variable) = code.lower.empty() ? limit(code.upper, -1) : limit(code.lower, 1);
      break;
    case Code::Kind::Block: break;
    }
    for (const Code& child : code.children) run(child);
  }

  Trace trace;

private:
  enum class Flow : std::uint8_t { Normal, Break, Continue };

  Int& variable(int v) {
    variables_.resize(std::max(count(variables_), v + 1));
    return variables_[v];
  }

  [[nodiscard]] Value at(const Quasi& value) const { return value.at(variables_).small(); }

  [[nodiscard]] Value limit(const Limit& lists, int side) const {
    Value best = INT64_MAX;
    for (const std::vector<Quasi>& list : lists) {
      Value greatest = INT64_MIN;
      for (const Quasi& value : list) greatest = std::max(greatest, side * at(value));
      best = std::min(best, greatest);
    }
    return side * best;
  }

  bool holds(const Code& branch) {
    action_ = &branch.action;
    if (branch.kind == Code::Kind::Test) return valueOf(branch.action.body) != 0;
    return std::ranges::any_of(branch.condition, [&](const Conjunction& tests) {
      return std::ranges::all_of(tests, [&](const Constraint& test) {
        return test.isEquality ? at(test.value) == 0 : at(test.value) >= 0;
      });
    });
  }

  void runAt(const Code& loop, Value value, int child) {
    variable(loop.variable) = value;
    run(loop.children[child]);
  }

  void loop(const Code& code) {
    const Value first = limit(code.lower, 1);
    const Value last = limit(code.upper, -1);
    const Value step = at(code.increment());
    const bool isConcurrent =
        code.loop.mode == Node::Mode::Parallel || code.loop.mode == Node::Mode::Vector;
    if (step < 0 || (isConcurrent && first <= last)) {
      for (Value x = step < 0 ? last : last - (last - first) % step; x >= first;
           x -= std::abs(step))
        runAt(code, x, 0);
      return;
    }
    const bool hasRest = code.children.size() > 1;
    Value x = first;
    const bool suits = code.condition.empty() || holds(code);
    for (; suits && x + (hasRest ? step - 1 : 0) <= last; x += step) runAt(code, x, 0);
    for (; hasRest && x <= last; ++x) runAt(code, x, 1);
  }

  void cover(const Code& code) {
    const Value first = limit(code.lower, 1);
    const Value last = limit(code.upper, -1);
    const int lanes = code.loop.lanes;
    runAt(code, first, 0);
    action_ = &code.action;
    bool slides = false;
    for (Value x = first + lanes - (addressOf(code.action.body).back() & (lanes - 1)); x < last;
         x += lanes) {
      const bool isSliding = code.children.size() > 1 && x + lanes <= last;
      if (isSliding && !std::exchange(slides, true)) runAt(code, x, 1);
      runAt(code, x, isSliding ? 2 : 0);
    }
    runAt(code, last, 0);
  }

  /// All lanes are computed before any is stored.
  void statement(const Action& action) {
    action_ = &action;
    if (action.lanes == 0) {
      execute(action.body);
      return;
    }
    const Int first = variable(action.laneVariable);
    std::vector<std::pair<Address, Value>> results;
    for (lane_ = 0; lane_ < action.lanes; ++lane_) {
      variable(action.laneVariable) = first + lane_;
      results.push_back(resultOf(action.body));
    }
    variable(action.laneVariable) = first;
    for (const auto& [address, value] : results) store(address, value);
  }

  Flow execute(const Expr& expr) {
    const std::vector<Expr>& parts = expr.operands;
    const auto goesOn = [&](const Expr& test) {
      return test.kind == Expr::Kind::Block || valueOf(test) != 0;
    };
    switch (expr.kind) {
    case Expr::Kind::Block:
      for (const Expr& part : parts)
        if (const Flow flow = execute(part); flow != Flow::Normal) return flow;
      break;
    case Expr::Kind::If:
      if (const int k = valueOf(parts[0]) != 0 ? 1 : 2; k < count(parts)) return execute(parts[k]);
      break;
    case Expr::Kind::For:
      execute(parts[0]);
      for (int round = 0; round < mostRounds && goesOn(parts[1]); ++round, execute(parts[2]))
        if (execute(parts[3]) == Flow::Break) break;
      break;
    case Expr::Kind::DoWhile:
      for (int round = 0; round < mostRounds; ++round)
        if (execute(parts[0]) == Flow::Break || !goesOn(parts[1])) break;
      break;
    case Expr::Kind::Break: return Flow::Break;
    case Expr::Kind::Continue: return Flow::Continue;
    default: valueOf(expr);
    }
    return Flow::Normal;
  }

  Address addressOf(const Expr& element) {
    Address address = {element.access};
    for (const Expr& subscript : element.operands) address.push_back(valueOf(subscript));
    if (element.access < kernel_.arrays) return address;
    const Buffer& buffer = kernel_.buffers[element.access - kernel_.arrays];
    for (int d = 0; d < count(buffer.extents); ++d)
      if (element.operands[d].kind == Expr::Kind::Index &&
          (address[d + 1] < 0 || address[d + 1] >= limit(buffer.extents[d], -1)))
        throw std::runtime_error("a subscript leaves the buffer " + buffer.name);
    if (buffer.lanes > 0) address.push_back(lane_);
    return address;
  }

  Value load(const Address& address, const Type& type) {
    if (address[0] >= kernel_.arrays)
      return convertedTo(type, buffers_[address[0] - kernel_.arrays][address]);
    trace.loads.insert(address);
    const auto known = trace.stores.find(address);
    return known != trace.stores.end() ? known->second.back() : initialValue(address, type);
  }

  void store(const Address& address, Value value) {
    if (address[0] < kernel_.arrays)
      trace.stores[address].push_back(value);
    else
      buffers_[address[0] - kernel_.arrays][address] = value;
  }

  std::pair<Address, Value> resultOf(const Expr& assignment) {
    const Expr& target = assignment.operands[0];
    const bool steps = isIncrement(assignment.op);
    const Value operand = steps ? 1 : valueOf(assignment.operands[1]);
    const Address address = addressOf(target);
    const Value old = assignment.op == Op::Assign ? 0 : load(address, target.type);
    const bool isInteger = isWhole(target.type) && (steps || isWhole(assignment.operands[1].type));
    return {address, convertedTo(target.type,
                                 combined(arithmeticOf(assignment.op), isInteger, old, operand))};
  }

  Value call(const Expr& expr) {
    const std::vector<Expr>& parts = expr.operands;
    if (expr.intrinsic == Intrinsic::Shuffle) {
      const int lane = lane_ + std::stoi(parts[2].text);
      const Expr& vector = parts[lane / action_->lanes];
      return load({vector.access, lane % action_->lanes}, vector.type);
    }
    // These take only addresses, and here no arrays overlap.
    if (expr.intrinsic >= Intrinsic::IsAbandoned && expr.intrinsic <= Intrinsic::Keep) return 0;
    std::vector<Value> values;
    values.reserve(parts.size());
    for (const Expr& part : parts) values.push_back(valueOf(part));
    // As fmin and fmax do, these ignore a NaN.
    constexpr Value missing = INT64_MIN + 1;
    if (count(values) == 2 && values[0] != values[1]) std::erase(values, missing);
    switch (expr.intrinsic) {
    case Intrinsic::Minimum: return std::ranges::min(values);
    case Intrinsic::Maximum: return std::ranges::max(values);
    case Intrinsic::BitAnd: return values[0] & values[1];
    case Intrinsic::BitOr: return values[0] | values[1];
    case Intrinsic::BitXor: return values[0] ^ values[1];
    case Intrinsic::Lowest: return INT64_MIN;
    case Intrinsic::Highest: return INT64_MAX;
    case Intrinsic::NotANumber: return missing;
    case Intrinsic::IsNaN: return 0;
    case Intrinsic::IsNaNOrMinusZero: return static_cast<Value>(values[0] % 16 == 0);
    case Intrinsic::Differs: return static_cast<Value>(values[0] != values[1]);
    // Every other block is computed again without its padding.
    case Intrinsic::Undo: return ++undone_ % 2;
    default: {
      const Value hash = std::accumulate(values.begin(), values.end(), hashOf(expr.text), mixed);
      return isWhole(expr.type) ? hash & 1 : hash;
    }
    }
  }

  Value valueOf(const Expr& expr) {
    const std::vector<Expr>& parts = expr.operands;
    switch (expr.kind) {
    case Expr::Kind::Constant:
      return isWhole(expr.type) ? std::strtol(expr.text.c_str(), nullptr, 0) : hashOf(expr.text);
    case Expr::Kind::Index: return at(action_->indices[expr.access]);
    case Expr::Kind::Element: return load(addressOf(expr), expr.type);
    case Expr::Kind::Select: return valueOf(parts[valueOf(parts[0]) != 0 ? 1 : 2]);
    case Expr::Kind::Convert: return convertedTo(expr.type, valueOf(parts[0]));
    case Expr::Kind::Call: return call(expr);
    case Expr::Kind::Assign: {
      const auto [address, value] = resultOf(expr);
      store(address, value);
      return value;
    }
    default: break;
    }
    const Value first = valueOf(parts[0]);
    if (expr.op == Op::Parentheses || expr.op == Op::Plus) return first;
    if (expr.op == Op::Not) return static_cast<Value>(first == 0);
    if (isShortCircuit(expr.op))
      return static_cast<Value>(((first != 0) == (expr.op == Op::Or) ? first : valueOf(parts[1])) !=
                                0);
    const bool isInteger = isWhole(expr.type);
    if (expr.kind == Expr::Kind::Unary)
      return convertedTo(expr.type,
                         combined(Op::Subtract, isInteger, expr.op == Op::Negate ? 0 : -1, first));
    return convertedTo(expr.type, combined(expr.op, isInteger, first, valueOf(parts[1])));
  }

  const Kernel& kernel_;
  std::vector<Int> variables_;
  std::map<Value, std::map<Address, Value>> buffers_;
  const Action* action_ = nullptr;
  int lane_ = 0;
  int steps_ = 0;
  int undone_ = 0;
};

} // namespace

// Integers are small, since they may be subscripts.
Value initialValue(const Address& address, const Type& type) {
  const Value hash = std::accumulate(address.begin(), address.end(), Value(), mixed);
  return isWhole(type) ? hash & 1 : hash;
}

Trace run(const Kernel& kernel, const std::vector<Int>& parameters) {
  Interpreter interpreter(kernel, parameters);
  interpreter.run(kernel.code);
  return std::move(interpreter.trace);
}

} // namespace polyloom::passes
