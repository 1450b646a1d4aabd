#pragma once

#include "tile/blocking.hpp"

namespace polyloom {

/// Whether it pays to sink blocks of `factor` iterations of `loop` below the loops `passed`, and
/// why. `nest` has the instances that reach `loop`.
Answer adviceOn(const Nest& nest, const Dependences& dependences, const Machine& machine,
                const Node& loop, const std::vector<Values>& passed, std::int64_t factor);

} // namespace polyloom
