#include "metal2vulkan/library.h"

#include "air/listing.h"
#include "link.h"
#include "reflect/signature.h"
#include "translate.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/Support/JSON.h>

namespace metal2vulkan {
namespace {

constexpr size_t kMaxNamesInHint = 8;
constexpr size_t kMaxModuleMebibytes = 64;

bool isGraphics(Stage stage) {
  return stage == Stage::Vertex || stage == Stage::Fragment || stage == Stage::Mesh;
}

/// JSON lists a name with its invalid UTF-8 replaced, and callers ask for it in that form.
std::string asListed(llvm::StringRef name) {
  return llvm::json::isUTF8(name) ? name.str() : llvm::json::fixUTF8(name);
}

/// An entry point, with the module that its strings and pointers belong to.
struct LoadedEntry {
  air::LoadedModule module;
  air::EntryPoint entry;
};

Failure checkStage(const FunctionInfo& function) {
  if (isGraphics(function.stage) || hasThreadgroups(function.stage))
    return std::nullopt;
  return makeError(code::kUnsupportedStage,
                   llvm::Twine(toString(function.stage)) + " functions are not supported yet",
                   "kernel, vertex, fragment, object and mesh functions are");
}

} // namespace

struct Library::Contents {
  std::string bytes;
  std::vector<air::ModuleSource> modules;
  std::vector<FunctionInfo> functions;
  std::vector<size_t> moduleOfFunction;
  llvm::StringMap<size_t> functionByName;
  std::optional<reflect::VaryingLocations> locations;
  /// By key, whether every function that writes the varying does so for each primitive.
  llvm::StringMap<bool> writtenPerPrimitive;

  void add(FunctionInfo function, size_t module) {
    if (!functionByName.try_emplace(asListed(function.name), functions.size()).second)
      return;
    functions.push_back(std::move(function));
    moduleOfFunction.push_back(module);
  }

  Result<size_t> find(std::string_view name) const {
    if (const auto found = functionByName.find(asListed(name)); found != functionByName.end())
      return found->second;
    std::string names;
    for (const FunctionInfo& function : llvm::ArrayRef(functions).take_front(kMaxNamesInHint))
      names += (names.empty() ? "" : ", ") + function.name;
    if (functions.size() > kMaxNamesInHint)
      names += " and " + std::to_string(functions.size() - kMaxNamesInHint) +
               " more, which 'inspect' lists";
    return makeError(code::kUnknownFunction, "there is no function '" + llvm::Twine(name) + "'",
                     names.empty() ? "the input has no functions" : "the input has " + names);
  }

  Failure checkOnce(size_t module) {
    if (modules[module].bytes.size() > kMaxModuleMebibytes << 20U)
      return makeError(code::kTooLarge,
                       "the module is larger than " + llvm::Twine(kMaxModuleMebibytes) + " MiB",
                       "split its source into smaller files");
    Failure failure = air::checkHash(modules[module]);
    if (!failure)
      modules[module].hash = {};
    return failure;
  }

  Result<air::LoadedModule> loadModule(size_t index) {
    if (Failure failure = checkOnce(index))
      return *failure;
    return air::LoadedModule::load(modules[index]);
  }

  Result<air::Listing> list(std::string_view name) {
    const Result<size_t> function = find(name);
    if (!function)
      return function.error();
    if (Failure failure = checkOnce(moduleOfFunction[*function]))
      return *failure;
    return air::listModule(modules[moduleOfFunction[*function]]);
  }

  /// The listing reads a copy of its own, as reading every body could change what is inlined. A
  /// module that cannot be listed may still translate, and then has no lines.
  void trackLines(std::string_view name, const Options& options, air::LoadedModule& module) {
    if (!options.lineMap)
      return;
    if (const Result<air::Listing> listing = list(name))
      module.trackLines(listing->lines);
  }

  Result<LoadedEntry> loadEntry(size_t function) {
    Result<air::LoadedModule> module = loadModule(moduleOfFunction[function]);
    if (!module)
      return module.error();
    Result<air::EntryPoint> entry = air::readEntryPoint(**module, functions[function]);
    if (!entry)
      return entry.error();
    return LoadedEntry{std::move(*module), std::move(*entry)};
  }

  /// Reads the signature of every function with varyings, once. One that cannot be read
  /// cannot be translated either, and so pairs with nothing.
  const reflect::VaryingLocations& varyingLocations(size_t current, const air::EntryPoint& entry) {
    if (locations)
      return *locations;
    std::vector<std::vector<std::string>> interfaces;
    const auto add = [&](const air::EntryPoint& function) {
      interfaces.push_back(varyingKeysOf(function));
      if (function.stage != Stage::Fragment)
        for (const air::Argument* varying : varyingsOf(function))
          writtenPerPrimitive.try_emplace(varying->matchingKey(), true).first->second &=
              varying->perPrimitive;
    };
    for (const auto [index, function] : llvm::enumerate(functions)) {
      if (!isGraphics(function.stage))
        continue;
      if (moduleOfFunction[index] == moduleOfFunction[current]) {
        if (const auto sibling = air::readEntryPoint(*entry.function->getParent(), function))
          add(*sibling);
      } else if (const Result<LoadedEntry> loaded = loadEntry(index)) {
        add(loaded->entry);
      }
    }
    return locations.emplace(reflect::assignVaryingLocations(interfaces));
  }

  /// Vulkan's fragment stage must know which inputs belong to primitives, and AIR does not say.
  Options withPerPrimitive(const air::EntryPoint& entry, Options options) const {
    if (options.perPrimitive)
      return options;
    auto& names = options.perPrimitive.emplace();
    for (const air::Argument* varying : varyingsOf(entry))
      if (writtenPerPrimitive.lookup(varying->matchingKey()))
        names.emplace(varying->name);
    return options;
  }

  Result<LoadedEntry> loadSupported(size_t function) {
    if (Failure failure = checkStage(functions[function]))
      return *failure;
    return loadEntry(function);
  }

  Result<LoadedEntry> loadAs(std::string_view name, Stage stage) {
    const Result<size_t> function = find(name);
    if (!function)
      return inFunction(function.error(), name);
    if (const Stage own = functions[*function].stage;
        own != stage && !(own == Stage::Mesh && stage == Stage::Vertex))
      return inFunction(
          makeError(code::kInvalidOption,
                    "its stage is " + llvm::Twine(toString(own)) + ", not " + toString(stage)),
          name);
    Result<LoadedEntry> loaded = loadSupported(*function);
    if (!loaded)
      return inFunction(loaded.error(), name);
    return loaded;
  }

  Failure translate(std::string_view name, const Options& options, Translation& translation) {
    const Result<size_t> function = find(name);
    if (!function)
      return function.error();
    Result<LoadedEntry> loaded =
        options.passthrough ? loadAs(name, Stage::Fragment) : loadSupported(*function);
    if (!loaded)
      return loaded.error();
    trackLines(name, options, loaded->module);
    air::EntryPoint& entry = loaded->entry;
    if (varyingsOf(entry).empty())
      return translateEntryPoint(loaded->module, entry, {}, options, translation);
    const reflect::VaryingLocations& shared = varyingLocations(*function, entry);
    return translateEntryPoint(loaded->module, entry, shared, withPerPrimitive(entry, options),
                               translation);
  }
};

Library::Library(std::unique_ptr<Contents> contents) : contents_(std::move(contents)) {}
Library::Library(Library&&) noexcept = default;
Library& Library::operator=(Library&&) noexcept = default;
Library::~Library() = default;

Result<Library> Library::open(std::string bytes, const OpenOptions& options) {
  auto contents = std::make_unique<Contents>();
  contents->bytes = std::move(bytes);
  Result<air::Container> container = air::readContainer(contents->bytes);
  if (!container)
    return container.error();
  contents->modules = std::move(container->modules);
  if (!options.checkHashes)
    for (air::ModuleSource& source : contents->modules)
      source.hash = {};
  if (auto& listed = container->functions) {
    for (air::ListedFunction& function : *listed)
      contents->add(std::move(function.info), function.module);
    return Library(std::move(contents));
  }
  for (size_t index = 0; index < contents->modules.size(); ++index) {
    const Result<air::LoadedModule> module = contents->loadModule(index);
    if (!module)
      return module.error();
    for (FunctionInfo& function : air::listFunctions(**module))
      contents->add(std::move(function), index);
  }
  return Library(std::move(contents));
}

const std::vector<FunctionInfo>& Library::functions() const { return contents_->functions; }

Result<std::string> Library::describe(std::string_view function) {
  const Result<size_t> index = contents_->find(function);
  if (!index)
    return index.error();
  const Result<LoadedEntry> loaded = contents_->loadEntry(*index);
  if (!loaded)
    return loaded.error();
  return reflect::describeSignature(loaded->entry);
}

Result<std::string> Library::disassemble(std::string_view function) {
  Result<air::Listing> listing = contents_->list(function);
  if (!listing)
    return inFunction(listing.error(), function);
  return std::move(listing->text);
}

Result<std::string_view> Library::sourceArchive(std::string_view function) const {
  const Result<size_t> index = contents_->find(function);
  if (!index)
    return index.error();
  return contents_->modules[contents_->moduleOfFunction[*index]].sourceArchive;
}

Translation Library::translate(std::string_view function, const Options& options) {
  Translation translation;
  const Failure failure = contents_->translate(function, options, translation);
  if (failure)
    translation = {.diagnostics = {*failure}};
  translation.ok = !failure;
  for (Diagnostic& diagnostic : translation.diagnostics)
    diagnostic.entry = function;
  return translation;
}

Pipeline Library::link(const LinkedFunction& vertex, const LinkedFunction& fragment) {
  Result<LoadedEntry> first = vertex.library->contents_->loadAs(vertex.name, Stage::Vertex);
  if (!first)
    return {.diagnostics = {first.error()}};
  Result<LoadedEntry> second = fragment.library->contents_->loadAs(fragment.name, Stage::Fragment);
  if (!second)
    return {.diagnostics = {second.error()}};
  vertex.library->contents_->trackLines(vertex.name, vertex.options, first->module);
  fragment.library->contents_->trackLines(fragment.name, fragment.options, second->module);
  return linkEntryPoints({first->module, first->entry, vertex.options},
                         {second->module, second->entry, fragment.options});
}

Result<uint32_t> Library::decode(std::string_view function) {
  const Result<size_t> index = contents_->find(function);
  if (!index)
    return index.error();
  const Result<air::LoadedModule> module =
      contents_->loadModule(contents_->moduleOfFunction[*index]);
  if (!module)
    return module.error();
  for (llvm::Function& defined : **module)
    if (Failure failure = module->readBody(defined))
      return *failure;
  return (*module)->getInstructionCount();
}

} // namespace metal2vulkan
