#include "comm/routines.hpp"

#include "support/ranges.hpp"
#include "support/text.hpp"

namespace polyloom {
namespace {

constexpr int mostOrders = 10000;

void checkOperator(const RoutineOrder& order, const CommTable& table) {
  const RoutineChoices& choices = order.choices;
  if (table.representative(choices.op) != table.representative(order.record.pattern().op))
    throw Error(order.location, "the operator " + shown(choices.op) + " does not fit the case " +
                                    shown(order.record.block->rows[order.record.row].text));
  const std::map<std::string, std::string> kinds = {
      {"PF_SUM", "+"}, {"PF_FUNC", "max"}, {"PF_MYOP", "myop"}};
  for (const std::string& define : order.record.defines())
    if (kinds.contains(define) && kinds.at(define) != table.representative(choices.op))
      throw Error(order.location,
                  "the define " + define + " does not fit the operator " + shown(choices.op));
  const BuiltinOperator* builtin = findBuiltinOperator(choices.op);
  if (builtin != nullptr && choices.type != nullptr &&
      (builtin->families & choices.type->family) == 0)
    throw Error(order.location,
                shown(choices.op) + " does not apply to the type " + shown(choices.type->name));
}

std::string routineNameOf(const RoutineOrder& order, const CommTable& table) {
  const RoutineChoices& choices = order.choices;
  if (!choices.name.empty()) return choices.name;
  const CaseShape& shape = order.record.pattern().shape;
  const BuiltinOperator* builtin = findBuiltinOperator(choices.op);
  std::string name = builtin != nullptr              ? std::string(builtin->word)
                     : table.isOperation(choices.op) ? lowerCase(choices.op)
                                                     : choices.op;
  (name += "_") += choices.type->name;
  if (shape.isCall) name += "_call";
  if (shape.isInPlace) name += "_inplace";
  if (shape.hasVectorInput) name += "_vector";
  if (shape.hasGroup) name += "_group";
  if (const std::string objection = objectionToName(name); !objection.empty())
    throw Error(order.location, objection + "; name the routine with 'as NAME'");
  return name;
}

Instantiation instantiationOf(const RoutineOrder& order, const CommTable& table, bool isFortran) {
  const CommRecord& record = order.record;
  const ElementType* type = order.choices.type;
  if (type == nullptr)
    throw Error(order.location, "no type is given: use --type, or start the line with 'TYPE:'");
  Instantiation wanted{.file = record.algorithm->file + (isFortran ? ".f90" : ".c"),
                       .location = record.algorithm->location,
                       .isFortran = isFortran,
                       .defines = record.defines(),
                       .userNames = {"NAME"},
                       .request = order.location};

  if (order.choices.isEmbedded) wanted.defines.emplace_back("PF_EMBEDDED");
  auto& texts = wanted.substitutions;
  texts = {{"OP", {}}, {"MPI_OP", {}}};
  texts["NAME"] = routineNameOf(order, table);
  texts["TYPE"] = isFortran ? type->fortran : type->c;
  texts["MPI_TYPE"] = isFortran ? type->fortranMpi : type->cMpi;
  if (const BuiltinOperator* builtin = findBuiltinOperator(order.choices.op)) {
    texts["OP"] = isFortran ? builtin->fortran : builtin->c;
    texts["MPI_OP"] = builtin->mpi;
  } else if (!table.isOperation(order.choices.op)) {
    texts["OP"] = order.choices.op;
    wanted.userNames.emplace_back("OP");
  }
  return wanted;
}

/// The external names of one source file, each with what it means.
class ExternalNames {
public:
  explicit ExternalNames(bool ignoresCase) : ignoresCase_(ignoresCase) {}

  /// False if the name has this meaning already. Throws an Error if it has another.
  bool claim(const std::string& name, const std::string& meaning, const Location& where) {
    const auto [entry, isNew] =
        claims_.try_emplace(ignoresCase_ ? lowerCase(name) : name, meaning, where);
    const auto& [earlier, place] = entry->second;
    if (earlier != meaning)
      throw Error(where, shown(name) + " names another routine or function at " + place.file + ":" +
                             std::to_string(place.line));
    return isNew;
  }

private:
  bool ignoresCase_;
  std::map<std::string, std::pair<std::string, Location>> claims_;
};

} // namespace

std::vector<RoutineOrder> readOrders(Cursor in, const CommTable& table, bool areRecords,
                                     const RoutineChoices& defaults) {
  std::vector<RoutineOrder> orders;
  if (!in.findLine())
    throw Error(in.location(), areRecords ? "expected a record" : "expected a request");
  do {
    if (count(orders) == mostOrders)
      in.fail("a file may ask for at most " + counted(mostOrders, "routine"));
    RoutineOrder order{.choices = defaults, .location = in.location()};
    RoutineChoices& choices = order.choices;
    readTypePrefix(in, choices);
    if (areRecords) {
      order.record = table.readRecord(in);
      readChoices(in, true, choices);
      if (choices.op.empty()) choices.op = order.record.pattern().op;
    } else {
      if (isDigit(in.next())) in.expected("a request (records need --from-record)");
      const CommCase wanted = readCommCase(in);
      readChoices(in, false, choices);
      choices.op = wanted.op;
      order.record = table.identify(wanted, choices.templateName, order.location);
    }
    checkOperator(order, table);
    orders.push_back(std::move(order));
  } while (in.findLine());
  return orders;
}

std::string writeRoutines(const std::vector<RoutineOrder>& orders, const CommTable& table,
                          bool isFortran, const TemplateHost& host) {
  ExternalNames names(isFortran);
  std::vector<std::string> routines;
  for (const RoutineOrder& order : orders) {
    const Instantiation wanted = instantiationOf(order, table, isFortran);
    const std::string type(order.choices.type->name);
    if (contains(wanted.userNames, "OP")) names.claim(order.choices.op, type, order.location);
    const std::string name = *wanted.substitutions.at("NAME");
    const std::string heading = name + ": record " + order.record.str() + ", " + type;
    const std::string op = wanted.substitutions.at("OP").value_or("");
    if (!names.claim(name, heading + " " + op, order.location)) continue;
    routines.push_back((isFortran ? "! " + heading + "\n" : "/* " + heading + " */\n") +
                       instantiateTemplate(wanted, host));
  }
  return join(routines, "\n");
}

} // namespace polyloom
