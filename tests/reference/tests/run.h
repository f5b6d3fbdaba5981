#pragma once

#include "reference/kernel.h"
#include "reference/kernel_text.h"

#include <cstring>

namespace metal2vulkan::reference {

template <typename T> Bytes bytesOf(const std::vector<T>& values) {
  Bytes bytes(values.size() * sizeof(T));
  std::memcpy(bytes.data(), values.data(), bytes.size());
  return bytes;
}

template <typename T> std::vector<T> valuesOf(const Bytes& bytes) {
  std::vector<T> values(bytes.size() / sizeof(T));
  std::memcpy(values.data(), bytes.data(), values.size() * sizeof(T));
  return values;
}

/// One threadgroup, with buffer i at parameter i.
inline Dispatch dispatchOf(uint32_t threads, std::vector<Bytes> buffers) {
  Dispatch dispatch;
  dispatch.threadgroupSize = dispatch.grid = {threads, 1, 1};
  dispatch.buffers = std::move(buffers);
  for (uint32_t buffer = 0; buffer < dispatch.buffers.size(); ++buffer)
    dispatch.arguments[buffer] = buffer;
  return dispatch;
}

inline Outcome run(const KernelText& text, const Dispatch& dispatch,
                   const RunOptions& options = {}) {
  const std::string module = toModule(text);
  return Kernel({text.name, module}).run(dispatch, options);
}

/// A kernel with `%i` in the grid, `%t` in the threadgroup, `%lane`, `%own` in `%words` and 64
/// words
/// `@shared`.
inline KernelText wordKernel(const std::string& body) {
  return {"test",
          {"device uint words", "uint thread_position_in_grid i",
           "uint thread_index_in_threadgroup t", "uint thread_index_in_simdgroup lane"},
          "  %own = getelementptr i32, ptr addrspace(1) %words, i32 %i\n" + body,
          "@shared = internal addrspace(3) global [64 x i32] undef, align 4"};
}

inline Outcome runWords(const std::string& body, uint32_t threads, const RunOptions& options = {}) {
  return run(wordKernel(body), dispatchOf(threads, {Bytes(size_t{4} * threads)}), options);
}

} // namespace metal2vulkan::reference
