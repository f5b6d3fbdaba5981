// Stands in for libFuzzer in builds without it: fuzz-TARGET FOLDER runs each file there once.

#include "fuzz.h"

#include <filesystem>
#include <fstream>
#include <iostream>

int main(int count, char** arguments) {
  using metal2vulkan::fuzz::require;
  require(count == 2, "give one folder of inputs");
  require(!std::filesystem::is_empty(arguments[1]), "the folder is empty");
  for (const std::filesystem::path& path : std::filesystem::directory_iterator(arguments[1])) {
    std::cout << path.string() << std::endl;
    std::ifstream file(path, std::ios::binary);
    const std::vector<uint8_t> bytes(std::istreambuf_iterator<char>(file), {});
    LLVMFuzzerTestOneInput(bytes.data(), bytes.size());
  }
}
