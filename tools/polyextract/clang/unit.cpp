#include "clang/unit.hpp"

#include "clang/parse_limits.hpp"

#include <span>

namespace polyloom::c {
namespace {

/// No such file exists: libclang is given its text.
constexpr const char* predefinedPath = "/<predefined>";

std::string withoutContinuations(std::string text) {
  for (std::size_t at = text.find('\\'); at != std::string::npos; at = text.find('\\', at)) {
    const std::size_t end = text.find_first_not_of(" \t", at + 1);
    if (end != std::string::npos && (text[end] == '\n' || text[end] == '\r'))
      text.erase(at, end - at + (text.compare(end, 2, "\r\n") == 0 ? 2 : 1));
    else
      ++at;
  }
  return text;
}

int fileOffset(CXSourceLocation location, CXFile* file = nullptr) {
  unsigned offset = 0;
  clang_getExpansionLocation(location, file, nullptr, nullptr, &offset);
  return static_cast<int>(offset);
}

Location locationOf(CXDiagnostic diagnostic, const std::string& path) {
  CXFile file = nullptr;
  unsigned line = 0;
  unsigned column = 0;
  clang_getExpansionLocation(clang_getDiagnosticLocation(diagnostic), &file, &line, &column,
                             nullptr);
  if (file == nullptr) return {path};
  return {take(clang_getFileName(file)), static_cast<int>(line), static_cast<int>(column)};
}

} // namespace

std::string take(CXString text) {
  const char* characters = clang_getCString(text);
  std::string result = characters != nullptr ? characters : "";
  clang_disposeString(text);
  return result;
}

std::string nameOf(CXCursor cursor) {
  return take(clang_getCursorSpelling(cursor));
}

std::vector<CXCursor> childrenOf(CXCursor cursor) {
  std::vector<CXCursor> children;
  const auto collect = [](CXCursor child, CXCursor, CXClientData list) {
    static_cast<std::vector<CXCursor>*>(list)->push_back(child);
    return CXChildVisit_Continue;
  };
  clang_visitChildren(cursor, collect, &children);
  return children;
}

std::vector<CXCursor> expressionsIn(CXCursor cursor) {
  std::vector<CXCursor> children = childrenOf(cursor);
  std::erase_if(children, [](CXCursor child) { return clang_isExpression(child.kind) == 0; });
  return children;
}

std::vector<CXCursor> fieldsOf(CXType record) {
  std::vector<CXCursor> fields;
  const auto collect = [](CXCursor field, CXClientData list) {
    static_cast<std::vector<CXCursor>*>(list)->push_back(field);
    return CXVisit_Continue;
  };
  clang_Type_visitFields(record, collect, &fields);
  return fields;
}

void forEachCursor(CXCursor cursor, std::function<void(CXCursor)> visit) {
  const auto call = [](CXCursor child, CXCursor, CXClientData function) {
    (*static_cast<std::function<void(CXCursor)>*>(function))(child);
    return CXChildVisit_Recurse;
  };
  clang_visitChildren(cursor, call, &visit);
}

bool isFromSystem(CXCursor cursor) {
  return clang_Location_isInSystemHeader(clang_getCursorLocation(cursor)) != 0;
}

std::string ownHeaderFolder() {
  return POLYLOOM_CLANG_RESOURCES "/include";
}

Unit::Unit(const std::string& path, const std::string& source, const Settings& settings)
    : index_(clang_createIndex(0, 0), clang_disposeIndex),
      unit_(nullptr, clang_disposeTranslationUnit) {
  // -Wno-everything also lets the old C pass that Clang refuses by default and GCC takes.
  std::vector<const char*> words = {
      "-xc",      "-Wno-everything", "-ferror-limit=0", "-fno-spell-checking",
      "-imacros", predefinedPath,    "-resource-dir"};
  words.push_back(POLYLOOM_CLANG_RESOURCES);
  for (const std::string& flag : settings.flags) words.push_back(flag.c_str());
  const std::string name = path.starts_with('-') ? "./" + path : path;
  const std::string predefined = "#pragma clang system_header\n" + settings.predefined;
  std::vector contents{CXUnsavedFile{name.c_str(), source.data(), source.size()},
                       CXUnsavedFile{predefinedPath, predefined.data(), predefined.size()}};
  for (const auto& [header, text] : settings.replaced)
    contents.push_back({header.c_str(), text.data(), text.size()});
  CXTranslationUnit unit = nullptr;
  const ParseLimits limits(path);
  const CXErrorCode status = clang_parseTranslationUnit2(
      index_.get(), name.c_str(), words.data(), count(words), contents.data(), contents.size(),
      CXTranslationUnit_DetailedPreprocessingRecord, &unit);
  unit_.reset(unit);
  if (status != CXError_Success)
    throw Error({path}, "libclang cannot parse the file with these options");
  file_ = clang_getFile(unit, name.c_str());
  listErrors(path);
  listFiles(path);
}

void Unit::listErrors(const std::string& path) {
  for (unsigned k = 0; k < clang_getNumDiagnostics(unit_.get()); ++k) {
    const std::unique_ptr<void, decltype(&clang_disposeDiagnostic)> diagnostic(
        clang_getDiagnostic(unit_.get(), k), clang_disposeDiagnostic);
    const CXDiagnosticSeverity severity = clang_getDiagnosticSeverity(diagnostic.get());
    if (severity < CXDiagnostic_Error) continue;
    const CXSourceLocation place = clang_getDiagnosticLocation(diagnostic.get());
    const Location location = locationOf(diagnostic.get(), path);
    errors.push_back({location, take(clang_getDiagnosticSpelling(diagnostic.get())), place,
                      clang_Location_isInSystemHeader(place) != 0,
                      severity == CXDiagnostic_Fatal || location.line == 0});
  }
}

void Unit::listFiles(const std::string& ownPath) {
  std::vector<CXFile> all = {file_};
  std::function<void(CXFile, std::span<CXSourceLocation>)> note =
      [&](CXFile file, std::span<CXSourceLocation> stack) {
        addOnce(all, file);
        if (!stack.empty()) inclusions_.emplace(file, offsetOf(stack.back()));
      };
  const auto call = [](CXFile file, CXSourceLocation* stack, unsigned depth,
                       CXClientData function) {
    (*static_cast<decltype(note)*>(function))(file, {stack, depth});
  };
  clang_getInclusions(unit_.get(), call, &note);
  for (CXFile file : all) {
    const std::string path = take(clang_getFileName(file));
    if (path == predefinedPath) continue;
    std::size_t size = 0;
    const char* contents = clang_getFileContents(unit_.get(), file, &size);
    const CXSourceLocation start = clang_getLocationForOffset(unit_.get(), file, 0);
    files.push_back({file == file_ ? ownPath : path,
                     {contents, size},
                     clang_Location_isInSystemHeader(start) != 0,
                     file});
  }
}

std::vector<Token> Unit::tokensIn(CXSourceRange range) const {
  CXToken* found = nullptr;
  unsigned length = 0;
  clang_tokenize(unit_.get(), range, &found, &length);
  std::vector<Token> tokens;
  tokens.reserve(length);
  for (const CXToken& raw : std::span(found, length)) {
    const CXSourceRange extent = clang_getTokenExtent(unit_.get(), raw);
    Token& token = tokens.emplace_back();
    token.text = withoutContinuations(take(clang_getTokenSpelling(unit_.get(), raw)));
    token.kind = clang_getTokenKind(raw);
    token.begin = fileOffset(clang_getRangeStart(extent), &token.file);
    token.end = fileOffset(clang_getRangeEnd(extent));
  }
  clang_disposeTokens(unit_.get(), found, length);
  return tokens;
}

std::vector<Token> Unit::tokensOf(const File& file) const {
  if (file.contents.empty()) return {};
  return tokensIn(
      clang_getRange(clang_getLocationForOffset(unit_.get(), file.handle, 0),
                     clang_getLocationForOffset(unit_.get(), file.handle, file.contents.size())));
}

Token Unit::tokenAt(CXSourceLocation location) const {
  std::vector<Token> found = tokensIn(clang_getRange(location, location));
  return found.empty() ? Token() : std::move(found[0]);
}

int Unit::offsetOf(CXSourceLocation location) const {
  CXFile file = nullptr;
  const int offset = fileOffset(location, &file);
  return file != nullptr && clang_File_isEqual(file, file_) != 0 ? offset : -1;
}

int Unit::firstOffsetOf(CXCursor declaration) const {
  const CXSourceLocation location = clang_getCursorLocation(clang_getCanonicalCursor(declaration));
  CXFile file = nullptr;
  fileOffset(location, &file);
  const auto inclusion = inclusions_.find(file);
  return inclusion != inclusions_.end() ? inclusion->second : offsetOf(location);
}

std::vector<std::pair<int, int>> Unit::skippedRanges(const File& file) const {
  CXSourceRangeList* list = clang_getSkippedRanges(unit_.get(), file.handle);
  std::vector<std::pair<int, int>> ranges;
  for (const CXSourceRange& range : std::span(list->ranges, list->count))
    ranges.emplace_back(fileOffset(clang_getRangeStart(range), nullptr),
                        fileOffset(clang_getRangeEnd(range), nullptr));
  clang_disposeSourceRangeList(list);
  return ranges;
}

std::vector<std::string> Unit::includedFiles(bool ofSystem) const {
  std::vector<std::string> paths;
  for (const File& file : std::span(files).subspan(1))
    if (file.isSystem == ofSystem) addOnce(paths, file.path);
  return paths;
}

std::string Unit::presumedFileAt(int offset) const {
  CXString name{};
  clang_getPresumedLocation(clang_getLocationForOffset(unit_.get(), file_, offset), &name, nullptr,
                            nullptr);
  return take(name);
}

std::vector<CXCursor> Unit::indexedScopes() const {
  std::vector<CXCursor> found;
  IndexerCallbacks callbacks{};
  // It reports the declaration of an instance as that of its template.
  callbacks.indexEntityReference = [](CXClientData list, const CXIdxEntityRefInfo* use) {
    auto& scopes = *static_cast<std::vector<CXCursor>*>(list);
    if (scopes.empty() || clang_equalCursors(scopes.back(), use->container->cursor) == 0)
      scopes.push_back(use->container->cursor);
  };
  const std::unique_ptr<void, decltype(&clang_IndexAction_dispose)> action(
      clang_IndexAction_create(index_.get()), clang_IndexAction_dispose);
  clang_indexTranslationUnit(action.get(), &found, &callbacks, sizeof callbacks,
                             unsigned{CXIndexOpt_IndexImplicitTemplateInstantiations} |
                                 unsigned{CXIndexOpt_IndexFunctionLocalSymbols},
                             unit_.get());
  std::erase_if(found, [this](CXCursor x) { return offsetOf(clang_getCursorLocation(x)) < 0; });
  return found;
}

bool Unit::encloses(CXCursor cursor, CXSourceLocation location) {
  const CXSourceRange extent = clang_getCursorExtent(cursor);
  CXFile own = nullptr;
  CXFile other = nullptr;
  const int offset = fileOffset(location, &other);
  return fileOffset(clang_getRangeStart(extent), &own) <= offset &&
         offset <= fileOffset(clang_getRangeEnd(extent)) && clang_File_isEqual(own, other) != 0;
}

} // namespace polyloom::c
