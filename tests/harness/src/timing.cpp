#include "timing.h"

namespace metal2vulkan::harness {

Timing::Timing(Session& session, std::span<double> milliseconds)
    : session_(session), milliseconds_(milliseconds) {
  if (!milliseconds.empty())
    stamps_ = session.create(vkCreateQueryPool, vkDestroyQueryPool,
                             {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                              .queryType = VK_QUERY_TYPE_TIMESTAMP,
                              .queryCount = 2 * countOf(milliseconds)});
}

void Timing::record(const std::function<void()>& work) {
  if (milliseconds_.empty()) {
    session_.barrier();
    work();
    return;
  }
  const uint32_t count = 2 * countOf(milliseconds_);
  vkCmdResetQueryPool(session_.commands(), stamps_, 0, count);
  for (uint32_t stamp = 0; stamp < count; stamp += 2) {
    writeStamp(stamp);
    work();
    writeStamp(stamp + 1);
  }
}

/// Without the barriers lavapipe takes the stamps again in each tile of a draw.
void Timing::writeStamp(uint32_t index) {
  session_.barrier();
  vkCmdWriteTimestamp(session_.commands(), VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, stamps_, index);
  session_.barrier();
}

void Timing::read() {
  if (milliseconds_.empty())
    return;
  std::vector<uint64_t> ticks(2 * milliseconds_.size());
  session_.instance().check(
      vkGetQueryPoolResults(session_.device(), stamps_, 0, countOf(ticks),
                            std::span(ticks).size_bytes(), ticks.data(), sizeof(uint64_t),
                            VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
      "read the time stamps");
  const double tick = session_.instance().limits().timestampPeriod / 1e6;
  for (size_t run = 0; run < milliseconds_.size(); ++run)
    milliseconds_[run] = static_cast<double>(ticks[2 * run + 1] - ticks[2 * run]) * tick;
}

} // namespace metal2vulkan::harness
