#pragma once

#include "extract/region_editor.hpp"

/// What an elimination with panels needs if one of its statements may leave the region.
namespace polyloom::extract {

/// Makes that statement run the `delayed` operations of the steps from `first` up to its own,
/// before it leaves. False if their loops have bounds that a plain loop cannot.
bool catchUpAtStop(RegionEditor& editor, const std::vector<Statement>& delayed,
                   const Affine& first);

/// No statement may pass the stop, so each reads a scalar that the stop may set. No body names it,
/// and so it needs no storage.
void addBarrier(RegionEditor& editor);

} // namespace polyloom::extract
