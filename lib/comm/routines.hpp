#pragma once

#include "comm/table.hpp"
#include "comm/template.hpp"

namespace polyloom {

/// One line of input, with the template and the case that it asks for.
struct RoutineOrder {
  CommRecord record;
  RoutineChoices choices;
  Location location;
};

/// Reads requests, or records, one on each line. `defaults` hold where a line says nothing.
std::vector<RoutineOrder> readOrders(Cursor in, const CommTable& table, bool areRecords,
                                     const RoutineChoices& defaults);

/// One source file with all the routines. One that is ordered twice is written once.
std::string writeRoutines(const std::vector<RoutineOrder>& orders, const CommTable& table,
                          bool isFortran, const TemplateHost& host);

} // namespace polyloom
