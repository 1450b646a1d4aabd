#pragma once

#include "distribute/cuts.hpp"

namespace polyloom {

/// Elements, by array. The subscripts are the last dimensions. The pieces may overlap.
using ElementSets = std::map<int, Set>;

/// What moves for one block of a stage's places, `first .. last`.
struct Traffic {
  /// These three are over the parameters, `first` and `last`. The block reads `scatter` as it was
  /// before the region, leaves the last values of `gather`, and uses nothing outside `touched`.
  ElementSets scatter;
  ElementSets gather;
  ElementSets touched;
  /// By the stage that reads them, the values of one step that another block needs. They are over
  /// the parameters, the steps, `first` and `last`, and the same two of that other block.
  std::map<int, ElementSets> sends;
  /// Only if `dropsOldValues`: all that the block may need after an iteration of the outermost
  /// step. They are over the parameters, that step, `first` and `last`.
  ElementSets kept;
  /// Only if `dropsOldValues`, and for some arrays: the part of `gather` that one step writes. It
  /// is over the parameters, the steps, `first` and `last`.
  ElementSets finished;
};

/// Whether ranks give back the memory of values that they have received and used. Otherwise a rank
/// whose blocks are dealt round would in the end hold, say, every pivot row.
bool dropsOldValues(const std::vector<Stage>& stages, const std::vector<Cut>& cuts);

/// Follows each value from the instance that writes it to those that read it:
///
///     sends = { written(w) : w -> r is a flow, step(w) = step,
///               first <= place(w) <= last, first' <= place(r) <= last' }
///
/// A value is stored in the reader's copy of the array at the end of its step. That is safe, since
/// all readers of the value before it have run by then, and no other place touches the element in
/// that step. An instance that may write counts as one that reads the old value and writes it back.
/// Throws OutOfBudget.
std::vector<Traffic> trafficOf(const Dependences& dependences, const std::vector<Stage>& stages,
                               const std::vector<Cut>& cuts);

/// The dependences of the region if each conditional write were certain, and read first.
Dependences withCertainWrites(Region region, const Dependences& dependences);

/// That `first <= place <= last`, where these are the variables `first` and `first + 1`.
Conjunction inBlock(const Quasi& place, int first);

/// That an instance of `statement` belongs to the step and the block whose variables start at
/// `first`. The parameters and counters are at `where`.
Conjunction inStepAndBlock(const Cut& cut, const Stage& stage, int statement,
                           const std::vector<int>& where, int first);

} // namespace polyloom
