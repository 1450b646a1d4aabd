#include "openscop/document.hpp"

#include "format/names.hpp"
#include "support/text.hpp"

namespace polyloom::openscop {
namespace {

std::string cell(const std::string& text) {
  constexpr int width = 4;
  return std::string(std::max(width - count(text), 0) + 1, ' ') + text;
}

/// `names` are those of the parameters, the inputs and the outputs.
std::string matrixText(const Relation& relation, const Polyhedron& part,
                       std::vector<std::string> names) {
  const int parameters = part.dims() - relation.inputs - relation.outputs;
  for (int k = 1; k <= part.locals(); ++k) names.push_back("e" + std::to_string(k));
  std::vector<int> columns = consecutive(parameters + relation.inputs, relation.outputs);
  append(columns, consecutive(parameters, relation.inputs));
  append(columns, consecutive(part.dims(), part.locals()));
  append(columns, consecutive(0, parameters));

  const System& system = part.system();
  std::vector<std::string> sizes;
  for (const int size : {count(system.equalities) + count(system.inequalities), count(columns) + 2,
                         relation.outputs, relation.inputs, part.locals(), parameters})
    sizes.push_back(std::to_string(size));
  std::string text = join(sizes, " ") + "\n# e/i";
  for (const int v : columns) text += cell(names[v]);
  text += cell("1") + "\n";
  for (const bool isEquality : {true, false}) {
    for (const Affine& row : isEquality ? system.equalities : system.inequalities) {
      text += cell(isEquality ? "0" : "1");
      for (const int v : columns) text += cell(row[v].str());
      text += cell(row.constant().str()) + "  # " + row.str(names);
      text += isEquality ? " = 0\n" : " >= 0\n";
    }
  }
  return text;
}

/// `names` are those of the parameters and the iterators.
std::string relationText(const Relation& relation, std::vector<std::string> names) {
  for (int k = 0; k < relation.outputs && relation.kind > Relation::Kind::Domain; ++k) {
    if (relation.kind == Relation::Kind::Scattering)
      names.push_back("c" + std::to_string(k + 1));
    else
      names.push_back(k == 0 ? "Arr" : "[" + std::to_string(k) + "]");
  }
  std::vector<Polyhedron> parts = relation.points.pieces();
  if (parts.empty()) parts.emplace_back(relation.points.dims(), System::contradiction());
  std::string text = wordFor(relationWords, relation.kind) + "\n";
  if (count(parts) > 1) text += std::to_string(parts.size()) + "  # parts\n";
  for (const Polyhedron& part : parts) text += matrixText(relation, part, names);
  return text;
}

std::string extensionText(const Extension& extension) {
  const std::string lines(trimmed(extension.text));
  return "<" + extension.name + ">\n" + lines + (lines.empty() ? "</" : "\n</") + extension.name +
         ">\n";
}

std::string entryText(const Entry& entry, std::vector<std::string> names) {
  append(names, entry.iterators);
  std::vector<std::string> relations;
  if (entry.domain) relations.push_back(relationText(*entry.domain, names));
  if (entry.scattering) relations.push_back(relationText(*entry.scattering, names));
  for (const Relation& access : entry.accesses) relations.push_back(relationText(access, names));
  std::string text = std::to_string(relations.size()) + "  # relations\n" + join(relations, "\n");
  text += "\n" + std::to_string(entry.extensions.size()) + "  # extensions\n";
  for (const Extension& extension : entry.extensions) text += extensionText(extension);
  return text;
}

} // namespace

std::string writeDocument(const Document& document) {
  std::vector<std::string> texts;
  for (const Scop& scop : document) {
    std::string text = "<OpenScop>\n" + scop.language + "\n\n";
    text += relationText(scop.context, scop.parameters) + "\n";
    text += scop.parameters.empty() ? "0  # no names\n"
                                    : "1  # the parameters have names\n" +
                                          extensionText({"strings", join(scop.parameters, " ")});
    text += "\n" + std::to_string(scop.entries.size()) + "  # statements\n\n";
    for (int s = 0; s < count(scop.entries); ++s)
      text += "# statement " + std::to_string(s + 1) + "\n" +
              entryText(scop.entries[s], scop.parameters) + "\n";
    for (const Extension& extension : scop.extensions) text += extensionText(extension);
    texts.push_back(text + "</OpenScop>\n");
  }
  return join(texts, "\n");
}

} // namespace polyloom::openscop
