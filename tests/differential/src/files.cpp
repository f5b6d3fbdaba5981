#include "files.h"

#include <fstream>
#include <sstream>

#include <unistd.h>

namespace metal2vulkan::differential {

std::string readFile(const std::filesystem::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file)
    throw std::runtime_error("cannot read " + path.string());
  std::ostringstream contents;
  contents << file.rdbuf();
  return contents.str();
}

void replaceFile(const std::filesystem::path& path, const std::string& contents) {
  std::filesystem::create_directories(std::filesystem::absolute(path).parent_path());
  const std::string temporary = path.string() + "." + std::to_string(getpid());
  if (!(std::ofstream(temporary, std::ios::binary) << contents << std::flush))
    throw std::runtime_error("cannot write " + path.string());
  std::filesystem::rename(temporary, path);
}

} // namespace metal2vulkan::differential
