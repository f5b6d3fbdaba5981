#include "metal2vulkan/library.h"

#include "air/listing.h"
#include "air/shared_module.h"
#include "air/source_checks.h"
#include "link.h"
#include "prepare/effects.h"
#include "prepare/linker.h"
#include "reflect/signature.h"
#include "translate.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/Support/JSON.h>

namespace metal2vulkan {
namespace {

constexpr size_t kMaxNamesInHint = 8;

bool isGraphics(Stage stage) {
  return stage == Stage::Vertex || stage == Stage::Fragment || stage == Stage::Mesh;
}

/// JSON lists a name with its invalid UTF-8 replaced, and callers ask for it in that form.
std::string asListed(llvm::StringRef name) {
  return llvm::json::isUTF8(name) ? name.str() : llvm::json::fixUTF8(name);
}

/// An effect becomes a fragment function.
Stage translatedStage(Stage stage) {
  return stage == Stage::Visible || stage == Stage::Extern ? Stage::Fragment : stage;
}

/// An entry point, with the module that its strings and pointers belong to.
struct LoadedEntry {
  air::LoadedModule module;
  air::EntryPoint entry;
};

/// The module of several functions that was used last.
struct KeptModule {
  size_t index;
  air::SharedModule module;
  /// Each translation leaves constants in the context, so the module is read anew after these.
  size_t usesLeft;
};

} // namespace

struct Library::Contents {
  std::string bytes;
  std::vector<air::ModuleSource> modules;
  std::vector<FunctionInfo> functions;
  std::vector<size_t> moduleOfFunction;
  std::vector<size_t> functionsInModule;
  std::optional<KeptModule> kept;
  llvm::StringMap<size_t> functionByName;
  std::vector<Library> libraries;
  /// What its functions may call: its own, then those of `libraries`.
  std::vector<air::Symbol> symbols;
  std::optional<reflect::VaryingLocations> locations;
  /// By key, whether every function that writes the varying does so for each primitive.
  llvm::StringMap<bool> writtenPerPrimitive;

  Failure add(FunctionInfo function, size_t module) {
    const auto [known, isNew] =
        functionByName.try_emplace(asListed(function.name), functions.size());
    if (!isNew && functions[known->second].name == function.name)
      return std::nullopt;
    if (!isNew)
      return makeError(code::kInvalidAir, "two functions are both listed as '" + known->first() +
                                              "', as a name is not UTF-8");
    if (air::isCallable(function.stage))
      symbols.push_back({function, &modules[module]});
    functions.push_back(std::move(function));
    moduleOfFunction.push_back(module);
    ++functionsInModule[module];
    return std::nullopt;
  }

  /// For a container without a list of its functions.
  Failure addFunctionsOf(size_t index) {
    const Result<air::LoadedModule> module = loadModule(index);
    if (!module)
      return module.error();
    for (FunctionInfo& function : air::listFunctions(**module))
      if (Failure failure = add(std::move(function), index))
        return failure;
    for (const llvm::GlobalValue& global : (*module)->global_objects())
      if (!global.isDeclaration() && !global.hasLocalLinkage() &&
          !air::isIntrinsicName(global.getName()) && !functionByName.contains(global.getName()))
        symbols.push_back(
            {{.name = global.getName().str(), .stage = Stage::Export}, &modules[index]});
    return std::nullopt;
  }

  Failure addLibraries(OpenOptions options) {
    for (std::string& input : options.libraries) {
      Result<Library> library = open(std::move(input), {.checkHashes = options.checkHashes});
      if (!library) {
        Diagnostic error = library.error();
        error.message.insert(0, "in library " + std::to_string(libraries.size() + 1) + ": ");
        return error;
      }
      llvm::append_range(symbols, library->contents_->symbols);
      libraries.push_back(std::move(*library));
    }
    return std::nullopt;
  }

  /// Wraps an effect, and brings in what the function calls.
  Failure complete(size_t function, LoadedEntry& loaded, const Options& options) const {
    if (air::isCallable(loaded.entry.stage))
      if (Failure failure = prepare::wrapEffect(loaded.module, loaded.entry, options))
        return failure;
    return prepare::linkCallees(loaded.module, loaded.entry,
                                {symbols, &modules[moduleOfFunction[function]]}, options);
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
    Failure failure = air::checkSource(modules[module]);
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

  Failure keep(size_t index) {
    if (kept && kept->index == index)
      return std::nullopt;
    kept.reset();
    Result<air::LoadedModule> module = loadModule(index);
    if (!module)
      return module.error();
    kept.emplace(index, air::SharedModule(std::move(*module)), functionsInModule[index]);
    return std::nullopt;
  }

  /// A module with what the function needs, for the caller to change.
  Result<air::LoadedModule> loadModuleFor(size_t function) {
    const size_t index = moduleOfFunction[function];
    if (functionsInModule[index] == 1)
      return loadModule(index);
    if (Failure failure = keep(index))
      return *failure;
    std::optional<air::LoadedModule> part = kept->module.extract(functions[function].name);
    if (!part || --kept->usesLeft == 0)
      kept.reset();
    if (part && !prepare::needsLinking(**part))
      return std::move(*part);
    return loadModule(index);
  }

  Result<LoadedEntry> loadEntry(size_t function) {
    Result<air::LoadedModule> module = loadModuleFor(function);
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
      if (const size_t module = moduleOfFunction[index]; functionsInModule[module] > 1) {
        if (keep(module))
          continue;
        if (const Result<air::EntryPoint> described = kept->module.describe(function))
          add(*described);
      } else if (index == current) {
        add(entry);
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
        names.emplace(varying->matchingKey());
    return options;
  }

  Result<LoadedEntry> loadComplete(size_t function, const Options& options) {
    Result<LoadedEntry> loaded = loadEntry(function);
    if (!loaded)
      return loaded;
    trackLines(functions[function].name, options, loaded->module);
    if (Failure failure = complete(function, *loaded, options))
      return *failure;
    return loaded;
  }

  Result<LoadedEntry> loadAs(std::string_view name, Stage stage, const Options& options) {
    const Result<size_t> function = find(name);
    if (!function)
      return inFunction(function.error(), name);
    if (const Stage own = translatedStage(functions[*function].stage);
        own != stage && !(own == Stage::Mesh && stage == Stage::Vertex))
      return inFunction(
          makeError(code::kInvalidOption,
                    "its stage is " + llvm::Twine(toString(own)) + ", not " + toString(stage)),
          name);
    Result<LoadedEntry> loaded = loadComplete(*function, options);
    if (!loaded)
      return inFunction(loaded.error(), name);
    return loaded;
  }

  Failure translate(std::string_view name, const Options& options, Translation& translation) {
    const Result<size_t> function = find(name);
    if (!function)
      return function.error();
    Result<LoadedEntry> loaded = options.passthrough ? loadAs(name, Stage::Fragment, options)
                                                     : loadComplete(*function, options);
    if (!loaded)
      return loaded.error();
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

Result<Library> Library::open(std::string bytes, OpenOptions options) {
  auto contents = std::make_unique<Contents>();
  contents->bytes = std::move(bytes);
  Result<air::Container> container = air::readContainer(contents->bytes);
  if (!container)
    return container.error();
  contents->modules = std::move(container->modules);
  contents->functionsInModule.resize(contents->modules.size());
  if (!options.checkHashes)
    for (air::ModuleSource& source : contents->modules)
      source.hash = {};
  if (auto& listed = container->functions) {
    for (air::ListedFunction& function : *listed)
      if (Failure failure = contents->add(std::move(function.info), function.module))
        return *failure;
  } else {
    for (size_t index = 0; index < contents->modules.size(); ++index)
      if (Failure failure = contents->addFunctionsOf(index))
        return *failure;
  }
  if (Failure failure = contents->addLibraries(std::move(options)))
    return *failure;
  return Library(std::move(contents));
}

const std::vector<FunctionInfo>& Library::functions() const { return contents_->functions; }

Result<std::string> Library::describe(std::string_view function) {
  const Result<size_t> index = contents_->find(function);
  if (!index)
    return index.error();
  Result<LoadedEntry> loaded = contents_->loadEntry(*index);
  if (!loaded)
    return loaded.error();
  air::EntryPoint declared = loaded->entry;
  // The constants of linked functions are its own too. Only a translation reports a failure.
  if (!air::isCallable(declared.stage) && !contents_->symbols.empty() &&
      !contents_->complete(*index, *loaded, {}))
    for (const air::ConstantDeclaration& linked : loaded->entry.constants)
      if (llvm::none_of(declared.constants, [&](const auto& it) { return it.name == linked.name; }))
        declared.constants.push_back(linked);
  return reflect::describeSignature(declared);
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
  Result<LoadedEntry> first =
      vertex.library->contents_->loadAs(vertex.name, Stage::Vertex, vertex.options);
  if (!first)
    return {.diagnostics = {first.error()}};
  Result<LoadedEntry> second =
      fragment.library->contents_->loadAs(fragment.name, Stage::Fragment, fragment.options);
  if (!second)
    return {.diagnostics = {second.error()}};
  return linkEntryPoints({first->module, first->entry, vertex.options},
                         {second->module, second->entry, fragment.options});
}

void Library::trim() { contents_->kept.reset(); }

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
