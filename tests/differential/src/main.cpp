#include "cases.h"
#include "device.h"
#include "entries.h"
#include "files.h"
#include "report.h"
#include "workers.h"

#include <iostream>
#include <regex>

#include <getopt.h>

using namespace metal2vulkan::differential;
namespace fs = std::filesystem;

namespace {

constexpr const char* kUsage = R"(usage: differential [OPTION]... [FILE | FOLDER]...
Runs kernels on the CPU reference and, translated, on Vulkan, and compares all their memory.
Without a path it takes the corpus.

  --cases              the project's own kernels instead
  --only REGEX         kernels whose "project/file name" has a match
  --sample N           so many of them, taken from each project in turn
  --seed N             of the sample and the inputs (1)
  --options JSON       the translator's options, or @FILE
  --fold-constants     give function constants to the translator, not to the pipeline
  --reference-only     choose and check the inputs, and translate nothing
  --require-all        fail if a kernel is not compared
  --no-cache           search for inputs again, and keep none
  --hints FOLDER       where PROJECT.hints is
  --jobs N             worker processes (1)
  --timeout SECONDS    for one kernel (300)
  --list               print every kernel's verdict, not only failures
  --verbose            also print inputs, differences and blocks that did not run
  --dump FOLDER        write each kernel's last module and reflection there

Exit status: 0 no kernel failed; 1 one did; 2 a wrong call; 77 there is no corpus.
)";

constexpr int kNoCorpus = 77;

using Arguments = std::map<std::string, std::string>;

Arguments readArguments(int count, char** words) {
  std::vector<option> options;
  for (const char* name : {"cases", "fold-constants", "reference-only", "require-all", "no-cache",
                           "list", "verbose", "help"})
    options.push_back({name, no_argument, nullptr, 0});
  for (const char* name : {"only", "sample", "seed", "options", "hints", "jobs", "timeout", "dump"})
    options.push_back({name, required_argument, nullptr, 0});
  options.emplace_back();
  Arguments arguments;
  for (int index = 0, found = 0;
       (found = getopt_long(count, words, "", options.data(), &index)) != -1;) {
    if (found != 0)
      throw std::invalid_argument("see --help");
    arguments[options[index].name] = options[index].has_arg == required_argument ? optarg : "";
  }
  return arguments;
}

std::string textOf(const Arguments& arguments, const std::string& name,
                   const std::string& otherwise) {
  return arguments.contains(name) ? arguments.at(name) : otherwise;
}

uint64_t numberOf(const Arguments& arguments, const std::string& name, uint64_t otherwise) {
  const std::string text = textOf(arguments, name, std::to_string(otherwise));
  if (!std::regex_match(text, std::regex("[1-9][0-9]{0,8}")))
    throw std::invalid_argument("--" + name + " takes a positive number");
  return std::stoull(text);
}

fs::path folderFrom(const char* variable, const fs::path& otherwise) {
  const char* value = std::getenv(variable);
  return value != nullptr && *value != 0 ? fs::path(value) : otherwise;
}

fs::path cacheFolder() {
  return folderFrom("METAL2VULKAN_CACHE", folderFrom("HOME", ".") / ".cache/metal2vulkan");
}

CheckSettings settingsOf(const Arguments& arguments) {
  DeviceSettings device;
  device.options = textOf(arguments, "options", "{}");
  if (device.options.starts_with('@'))
    device.options = readFile(device.options.substr(1));
  device.foldConstants = arguments.contains("fold-constants");
  device.dump = textOf(arguments, "dump", "");
  return {.host = hostStateOf(device),
          .seed = numberOf(arguments, "seed", 1),
          .cache = arguments.contains("no-cache") ? fs::path() : cacheFolder() / "differential",
          .runner = arguments.contains("reference-only") ? Runner() : runnerOnVulkan(device),
          .log = arguments.contains("verbose") ? &std::cout : nullptr};
}

std::vector<Entry> selectEntries(const Arguments& arguments, const std::vector<fs::path>& paths) {
  std::vector<Entry> entries = arguments.contains("cases") ? ownCases() : std::vector<Entry>();
  for (const fs::path& path : paths)
    std::ranges::move(
        findEntries(path, textOf(arguments, "hints", METAL2VULKAN_DIFFERENTIAL "/hints")),
        std::back_inserter(entries));
  const std::regex only(textOf(arguments, "only", ""));
  std::erase_if(entries, [&](const Entry& entry) {
    return !std::regex_search(entry.project + "/" + entry.file + " " + entry.source.name, only);
  });
  if (entries.empty())
    throw std::invalid_argument("no kernel is selected");
  if (arguments.contains("sample"))
    return sampleEntries(std::move(entries), numberOf(arguments, "sample", 1),
                         numberOf(arguments, "seed", 1));
  return entries;
}

int run(const Arguments& arguments, std::vector<fs::path> paths) {
  if (arguments.contains("help")) {
    std::cout << kUsage;
    return 0;
  }
  const CheckSettings settings = settingsOf(arguments);
  if (paths.empty() && !arguments.contains("cases")) {
    paths.push_back(folderFrom("METAL2VULKAN_CORPUS", cacheFolder() / "corpus"));
    if (!fs::is_directory(paths[0])) {
      std::cout << "There is no corpus in " << paths[0].string()
                << ", so no real kernel was compared.\n";
      return kNoCorpus;
    }
  }
  const std::vector<Entry> entries = selectEntries(arguments, paths);
  const bool requiresAll = arguments.contains("require-all");
  const bool listsAll = arguments.contains("list") || arguments.contains("verbose");
  Report report;
  runInWorkers(
      entries.size(),
      {numberOf(arguments, "jobs", 1), static_cast<unsigned>(numberOf(arguments, "timeout", 300))},
      [&](size_t index) {
        Verdict verdict = check(entries[index], settings);
        // The worker prints it, so that it follows the kernel's own lines.
        if (settings.log != nullptr)
          std::cout << describe(entries[index], verdict) << '\n';
        return verdict;
      },
      [&](size_t index, const Verdict& verdict) {
        report.add(entries[index], verdict);
        const bool isPrinted = settings.log != nullptr && verdict.blocks != 0;
        if (!isPrinted && (listsAll || verdict.status == Status::Failed ||
                           (requiresAll && verdict.status != Status::Compared)))
          std::cout << describe(entries[index], verdict) << std::endl;
      });
  report.print(std::cout);
  const size_t least = requiresAll ? entries.size() : 1;
  return report.failed() != 0 || report.compared() < least ? 1 : 0;
}

} // namespace

int main(int count, char** words) {
  try {
    const Arguments arguments = readArguments(count, words);
    return run(arguments, {words + optind, words + count});
  } catch (const std::exception& error) {
    std::cerr << "differential: " << error.what() << '\n';
    return 2;
  }
}
