#pragma once

#include "reference/kernel.h"

namespace metal2vulkan::differential {

struct Difference {
  reference::Location location;
  /// Such as `float at 16: expected 1.5 within 0, got 2`.
  std::string text;
};

struct Comparison {
  std::vector<Difference> differences;
  /// Written bytes that are unspecified, or that agree only within a tolerance too wide to mean
  /// much.
  uint64_t looseBytes = 0;
};

/// What a correct device may leave in the buffers of one dispatch.
class Expectation {
public:
  Expectation(reference::Kernel& kernel, reference::Dispatch dispatch);

  /// Runs the kernel with other garbage and in another order. Gives the reason if the input has no
  /// one right answer.
  std::optional<std::string> checkDeterminacy();

  /// Runs as many further variations as it takes to explain the buffers, up to a limit.
  Comparison compare(const std::vector<reference::Bytes>& actual);

  [[nodiscard]] const reference::Dispatch& dispatch() const { return dispatch_; }
  [[nodiscard]] const reference::Outcome& outcome() const { return outcome_; }
  [[nodiscard]] bool isMostlyLoose(uint64_t looseBytes) const {
    return 2 * looseBytes > outcome_.bytesWritten;
  }

private:
  /// A scalar that the kernel wrote, or a byte that it did not.
  struct Element {
    reference::Location location;
    reference::Scalar scalar;

    [[nodiscard]] uint32_t size() const { return std::max(byteSize(scalar), 1U); }
    [[nodiscard]] uint64_t bitsIn(const std::vector<reference::Bytes>& buffers) const;
  };

  /// An element in which the device differs from the reference.
  struct Dispute {
    Element element;
    uint64_t expected;
    uint64_t actual;
    std::vector<uint64_t> varied;
    /// Only some of the varied runs write it, and only those count.
    bool isSometimesWritten = false;
  };

  enum class Ruling : uint8_t { Wrong, Loose, Close };

  [[nodiscard]] std::vector<Dispute>
  findDisputes(const std::vector<reference::Bytes>& buffers) const;
  static void addVariation(Dispute& dispute, const reference::Outcome& varied,
                           const std::vector<reference::Bytes>& actual);
  [[nodiscard]] static double tolerance(const Dispute& dispute);
  [[nodiscard]] Ruling rule(const Dispute& dispute) const;
  [[nodiscard]] static std::string describe(const Dispute& dispute);
  reference::Outcome runVariation(const reference::Variation& variation);
  /// Marks what changes with this garbage as unspecified.
  std::optional<std::string> tryGarbage(uint8_t garbage);

  reference::Kernel& kernel_;
  reference::Dispatch dispatch_;
  reference::Outcome outcome_;
  /// Parallel to the buffers.
  std::vector<std::vector<bool>> unspecified_;
  uint64_t unspecifiedBytes_ = 0;
  /// The mean magnitude of the finite floats written to each buffer.
  std::vector<double> magnitudes_;
};

} // namespace metal2vulkan::differential
