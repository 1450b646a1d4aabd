#include "comm/routines.hpp"
#include "commgen/programs.hpp"
#include "common/files.hpp"
#include "common/stage.hpp"
#include "deps/proof.hpp"
#include "distribute/cuts.hpp"
#include "distribute/distribution.hpp"
#include "format/comm.hpp"
#include "support/encoding.hpp"
#include "support/ranges.hpp"
#include "support/text.hpp"
#include "tile/tile.hpp"

#include <filesystem>

namespace polyloom {
namespace {

namespace fs = std::filesystem;

/// The folders of --templates, and then the installed one.
std::vector<fs::path> templateFolders(const Invocation& invocation) {
  std::vector<fs::path> folders;
  for (const Invocation::Given& option : invocation.options) {
    if (option.name != "--templates") continue;
    std::error_code ignored;
    if (!fs::is_directory(option.value, ignored))
      throw Error({option.value}, "this is not a folder");
    folders.emplace_back(option.value);
  }
  const fs::path tools = fs::read_symlink("/proc/self/exe").parent_path();
  folders.push_back((tools / POLYLOOM_TEMPLATES_FROM_TOOLS).lexically_normal());
  return folders;
}

TemplateFile readTextFile(const Invocation& invocation, const std::string& path) {
  invocation.protect(path);
  const InputFile file = readFile(path);
  return {file.name, plainText(file.name, file.contents)};
}

TemplateHost hostOf(const Invocation& invocation) {
  const auto find = [&invocation, folders = templateFolders(invocation)](
                        const std::string& name) -> std::optional<TemplateFile> {
    std::error_code ignored;
    for (const fs::path& folder : folders)
      if (fs::is_regular_file(folder / name, ignored))
        return readTextFile(invocation, folder / name);
    return std::nullopt;
  };
  return {find, runPreprocessor};
}

CommTable tableOf(const Invocation& invocation, const TemplateHost& host) {
  const std::optional<std::string> path = invocation.value("--table");
  const std::optional<TemplateFile> file =
      path ? readTextFile(invocation, *path) : host.find("table");
  if (!file) throw Error({templateFolders(invocation).back() / "table"}, "this file is missing");
  return CommTable(Cursor(file->text, {file->path}));
}

/// The option's value, which must be one of `words`. The first is the default.
std::string oneOf(const Invocation& invocation, const std::string& option,
                  const std::vector<std::string_view>& words) {
  const std::string given = invocation.value(option).value_or(std::string(words.front()));
  if (!contains(words, lowerCase(given)))
    throw UsageError(option + " takes " + alternatives(words) + ", not " + shown(given));
  return lowerCase(given);
}

RoutineChoices defaultsOf(const Invocation& invocation) {
  const auto checked = [&](const std::string& option,
                           std::string (*objectionTo)(std::string_view)) {
    const std::optional<std::string> text = invocation.value(option);
    if (const std::string objection = text ? objectionTo(*text) : ""; !objection.empty())
      throw UsageError(option + ": " + objection);
    return text.value_or("");
  };
  RoutineChoices defaults{.op = checked("--operator", objectionToOperator),
                          .name = checked("--name", objectionToName),
                          .templateName = invocation.value("--template").value_or("")};
  if (const std::optional<std::string> name = invocation.value("--type")) {
    defaults.type = findElementType(*name);
    if (defaults.type == nullptr)
      throw UsageError("--type takes " + elementTypeNames() + ", not " + shown(*name));
  }
  if (invocation.has("--from-record") && invocation.has("--template"))
    throw UsageError("--template is for requests: a record has its template");
  if (!invocation.has("--from-record") && invocation.has("--operator"))
    throw UsageError("--operator is for --from-record: a request has its operator");
  return defaults;
}

std::string listOfCases(const CommTable& table) {
  std::string text;
  for (const CaseBlock& block : table.blocks())
    for (const CommTemplate& entry : block.templates)
      for (const CaseRow& row : block.rows) text += row.text + " by " + entry.name + "\n";
  return text;
}

/// Whether the input is a stream, or sections of one.
bool isStream(const std::vector<InputFile>& files) {
  return std::ranges::any_of(files, [](const InputFile& file) {
    const std::string text = plainText(file.name, file.contents);
    Cursor in(text, {file.name});
    return (in.findLine() && in.sees("%%")) || lowerCase(file.name).ends_with(".scop");
  });
}

/// A tree that can be cut into stages, in place of `plan`, which cannot.
Plan plainPlan(const Region& region, const Dependences& dependences, const Mapping& mapping,
               const Plan& plan) {
  TileOptions options{.machine = Machine::host(), .isPlain = true, .always = plan.leastWork == 0};
  if (plan.vectorBytes > 0 && plan.vectorBytes != options.machine.vectorBytes)
    options.machine = {.vectorBytes = plan.vectorBytes};
  return tile(region, dependences, mapping, options);
}

std::string addCommunication(const Invocation& invocation, const std::vector<InputFile>& files,
                             const CommTable& table, const TemplateHost& host) {
  for (const std::string name : {"--type", "--language", "--template", "--name", "--compiler",
                                 "--from-record", "--operator"})
    if (invocation.has(name)) throw UsageError(name + " is for requests, not for a stream");
  auto [stream, analysis] = StageInput(invocation, files);
  std::ignore = stream.require("source");
  const bool assumeLegal = invocation.has("--assume-legal");
  const bool reassociate = invocation.has("--reassociate");
  const Planned planned = plansInForce(stream, analysis, reassociate, assumeLegal);
  const auto& [program, dependences] = planned.target;
  checkStartable(program);
  Communication communication;
  std::vector<Mapping> mappings;
  for (int r = 0; r < count(planned.plans); ++r) {
    const Region& region = program.regions[r];
    const Plan& plan = planned.plans[r];
    if (!plan.keepsOriginal) prove(region, dependences[r], plan, assumeLegal);
    std::optional<Plan> plain;
    if (!plan.keepsOriginal && !isPlainTree(plan.tree)) {
      if (mappings.empty())
        mappings = mappingsInForce(stream, analysis, reassociate, assumeLegal).mappings;
      plain = plainPlan(region, dependences[r], mappings[r], plan);
    }
    Distribution& own = communication.regions.emplace_back(
        distribute(region, dependences[r], plain.value_or(plan), program.language,
                   invocation.has("--always")));
    if (!own.stages.empty()) own.plan = std::move(plain);
  }
  std::vector<RoutineOrder> orders =
      readOrders(Cursor(messengerRequests, {"commgen"}), table, false, {.isEmbedded = true});
  orders[0].choices.type = &byteElement;
  orders[1].choices.type = &longElement;
  communication.messengers =
      writeRoutines(orders, table, program.language == Language::Fortran, host);
  stream.put("comm", writeComm(planned, communication));
  return invocation.emitted(stream);
}

std::string generateRoutines(const Invocation& invocation) {
  const bool isFortran = oneOf(invocation, "--language", {"c", "fortran"}) == "fortran";
  const std::string emitted = invocation.value("--emit").value_or("");
  const bool emitsSection = emitted != "source" && contains(sectionNames(), emitted);
  const std::string product =
      emitsSection ? emitted : oneOf(invocation, "--emit", {"source", "record", "object", "comm"});
  if (product == "object" && !invocation.has("-o")) throw UsageError("--emit object needs -o");
  const RoutineChoices defaults = defaultsOf(invocation);
  const TemplateHost host = hostOf(invocation);
  const CommTable table = tableOf(invocation, host);
  if (invocation.has("--list")) return listOfCases(table);

  const std::vector<InputFile> files = invocation.readInputs();
  if (isStream(files) || emitsSection) return addCommunication(invocation, files, table, host);
  if (invocation.has("--always")) throw UsageError("--always is for a stream, not for requests");
  std::vector<RoutineOrder> orders;
  for (const InputFile& file : files) {
    const std::string text = plainText(file.name, file.contents);
    append(orders,
           readOrders(Cursor(text, {file.name}), table, invocation.has("--from-record"), defaults));
  }
  if (product == "record") {
    std::string records;
    for (const RoutineOrder& order : orders) records += order.record.str() + "\n";
    return records;
  }
  std::string source = writeRoutines(orders, table, isFortran, host);
  if (product == "source") return source;
  const std::string compiler = isFortran ? "mpif90" : "mpicc";
  return runCompiler(invocation.value("--compiler").value_or(compiler), source, isFortran);
}

} // namespace
} // namespace polyloom

int main(int argc, char** argv) {
  using namespace polyloom;
  const Tool tool{
      "commgen",
      "[FILE...]",
      "Distribute the loops of a stream over MPI ranks; add the section comm.\n"
      "Or write MPI communication routines in C or Fortran, for requests such as s = +{x}.",
      {{"--always", "", "distribute what can be, however little is gained"},
       reassociateOption(),
       {"--type", "TYPE", "int32, int64, float, double, complex, dcomplex or logical"},
       {"--language", "NAME", "c (the default) or fortran"},
       {"--template", "NAME", "the algorithm: hypercube, tree, ring, collective, ..."},
       {"--name", "NAME", "the name of the routine"},
       {"--emit", "WHAT", "source (the default), record or object; of a stream, a section"},
       {"--compiler", "PROGRAM", "for --emit object, in place of mpicc or mpif90"},
       {"--from-record", "", "read records in place of requests"},
       {"--operator", "OP", "the operator of the records"},
       {"--templates", "DIR", "look here first for templates and the table"},
       {"--table", "FILE", "use this table"},
       {"--list", "", "write a request for each template and case"}},
      false};
  return runTool(tool, argc, argv, generateRoutines);
}
