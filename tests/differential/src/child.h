#pragma once

#include "reference/kernel.h"

#include <nlohmann/json.hpp>

#include <cstdio>

namespace metal2vulkan::differential {

/// A line of JSON, followed by the bytes of its blobs.
struct Message {
  nlohmann::json json;
  std::vector<reference::Bytes> blobs;
};

/// A process that exchanges messages on its standard input and output. It ends with this one.
class Child {
public:
  explicit Child(std::vector<std::string> command);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  /// Throws `std::runtime_error` if the process has ended.
  Message ask(Message message);

private:
  int process_ = 0;
  FILE* requests_ = nullptr;
  FILE* replies_ = nullptr;
};

} // namespace metal2vulkan::differential
