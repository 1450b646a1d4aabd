#pragma once

#include "lower/code.hpp"

#include <map>
#include <set>

/// Runs the code of a kernel, in any state between the passes.
///
/// Integers are computed as in C. A real number is a hash of the operations that made it, so two
/// are equal only if they had the same operands in the same order. Loops on threads or in lanes run
/// backward, which shows up iterations that are not independent.
namespace polyloom::passes {

using Value = std::int64_t;
/// The number of an array, and then the subscripts.
using Address = std::vector<Value>;

/// What a run does to the region's arrays.
struct Trace {
  /// The values that each element gets, in order.
  std::map<Address, std::vector<Value>> stores;
  std::set<Address> loads;
};

/// Thrown when a run takes too many steps to be worth comparing.
struct TooLong {};

/// What an element holds before the region.
Value initialValue(const Address& address, const Type& type);

/// Throws std::runtime_error if the code leaves a buffer.
Trace run(const Kernel& kernel, const std::vector<Int>& parameters);

} // namespace polyloom::passes
