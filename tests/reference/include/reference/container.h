#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace metal2vulkan::reference {

/// The input cannot be read, or the reference cannot run it.
class Error : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// In the order of a metallib's `TYPE` tag.
enum class Stage : uint8_t { Vertex, Fragment, Kernel };

/// A function of any stage. The reference runs them all as kernels, over vertices or pixels.
struct KernelSource {
  std::string name;
  /// The bitcode or text of its module, within the file.
  std::string_view module;
  Stage stage = Stage::Kernel;
};

/// The entry points of a metallib, a bitcode file or `.ll` text. Throws `Error`.
std::vector<KernelSource> listKernels(std::string_view file);

} // namespace metal2vulkan::reference
