#include "memory.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace metal2vulkan::reference {
namespace {

constexpr uint32_t kMaxThreadgroupMemory = 32768;

} // namespace

Memory::Memory(Program& program, const Dispatch& dispatch, const RunOptions& options,
               Outcome& outcome)
    : program_(program), options_(options), outcome_(outcome),
      bufferStart_((options.variation.garbage * 0x01010101U) & ~15U) {
  addRegion("null", Space::Device, 0);
  for (const Variable& variable : program.variables) {
    Region& region = addRegion(variable.name, variable.space, variable.size);
    if (variable.space == Space::Thread) {
      region.local = &variable;
      continue;
    }
    region.bytes = variable.initial;
    grow(region, variable.size);
  }
  // A buffer's address is unspecified too, so it changes with the garbage.
  if (options.variation.garbage != 0)
    addRegion("nothing", Space::Device, 0);
  for (uint32_t buffer = 0; buffer < dispatch.buffers.size(); ++buffer) {
    addBuffersUpTo(buffer);
    Region& region = *regions_.back();
    region.bytes = dispatch.buffers[buffer];
    region.marks.assign(region.bytes.size(), {.known = true});
    region.limit = std::max<uint64_t>(region.limit, region.bytes.size());
  }
  for (const auto& [place, target] : dispatch.pointers) {
    const uint64_t address = addressOfBuffer(target);
    Bytes& bytes = regions_[bufferRegions_.at(place.buffer)]->bytes;
    if (place.offset + sizeof(address) > bytes.size())
      throw Error("a pointer lies outside its buffer");
    std::memcpy(&bytes[place.offset], &address, sizeof(address));
  }
}

Memory::Region& Memory::addRegion(std::string name, Space space, uint64_t limit) {
  Region& region = *regions_.emplace_back(std::make_unique<Region>());
  region.name = std::move(name);
  region.space = space;
  region.limit = limit;
  return region;
}

void Memory::addBuffersUpTo(uint32_t buffer) {
  for (auto next = static_cast<uint32_t>(bufferRegions_.size()); next <= buffer; ++next) {
    bufferRegions_.push_back(static_cast<uint32_t>(regions_.size()));
    addRegion("buffer " + std::to_string(next), Space::Device,
              options_.supplier != nullptr ? options_.maxBufferSize : 0)
        .buffer = next;
  }
}

uint64_t Memory::addThreadgroupArgument(uint32_t parameter, uint32_t length) {
  Region& region =
      addRegion(program_.signature.parameters[parameter].element.name, Space::Threadgroup,
                options_.supplier != nullptr ? kMaxThreadgroupMemory : length);
  region.parameter = parameter;
  return addressOf(regions_.size() - 1);
}

uint64_t Memory::addressOfBuffer(Location location) const {
  return addressOf(bufferRegions_.at(location.buffer)) + bufferStart_ + location.offset;
}

std::optional<uint32_t> Memory::bufferAt(uint64_t address) const {
  const uint64_t region = address >> kOffsetBits;
  return region < regions_.size() ? regions_[region]->buffer : std::nullopt;
}

void Memory::grow(Region& region, uint64_t size) const {
  region.bytes.resize(size, region.space == Space::Threadgroup ? options_.variation.garbage : 0);
  region.marks.resize(size);
}

void Memory::beginThreadgroup() {
  clock.beginThreadgroup();
  for (const auto& region : regions_)
    if (region->space == Space::Threadgroup) {
      std::ranges::fill(region->bytes, options_.variation.garbage);
      std::ranges::fill(region->marks, Mark{});
    }
}

void Memory::fail(Fault fault, std::string message) {
  if (outcome_.fault != Fault::None)
    return;
  outcome_.fault = fault;
  outcome_.message = std::move(message);
  outcome_.steps = options_.maxSteps - program_.registers.fuel;
  program_.registers.fuel = -1;
}

Memory::View Memory::refuse(Fault fault, const Region& region, uint64_t offset, Access access) {
  if (outcome_.fault == Fault::None)
    fail(fault, std::string(access.isStore ? "a store of " : "a load of ") +
                    std::to_string(access.size) + " bytes at " +
                    std::to_string(signExtend(offset, kOffsetBits)) + " in " + region.name);
  return {};
}

void Memory::supply(uint32_t buffer, uint64_t offset, Access access) {
  Region& region = *regions_[bufferRegions_[buffer]];
  const uint32_t size = byteSize(access.scalar);
  for (uint64_t at = offset; at < offset + access.size; at += size) {
    Mark* marks = &region.marks[at];
    if (std::all_of(marks, marks + size, [](Mark mark) { return mark.known; }))
      continue;
    const Location location{buffer, static_cast<uint32_t>(at)};
    uint64_t bits = 0;
    if (access.scalar == Scalar::Address) {
      const Location target = options_.supplier->pointee(location);
      addBuffersUpTo(target.buffer);
      outcome_.suppliedPointers[location] = target;
      bits = addressOfBuffer(target);
    } else {
      bits = options_.supplier->value(location, access.scalar);
      outcome_.supplied.push_back({location, size, bits});
    }
    for (uint32_t byte = 0; byte < size; ++byte, bits >>= 8) {
      if (!marks[byte].known)
        region.bytes[at + byte] = static_cast<uint8_t>(bits);
      marks[byte].known = true;
    }
  }
}

void Memory::recordRead(Region& region, uint64_t offset, Access access) {
  const bool threadgroup = region.space == Space::Threadgroup;
  for (uint64_t at = offset; at < offset + access.size; ++at) {
    History::Cell& cell = region.history[at];
    if (clock.isConcurrent(cell.writer, threadgroup))
      refuse(Fault::Race, region, offset, access);
    cell.reader = clock.addReader(cell.reader, threadgroup);
  }
}

void Memory::settle() {
  if (pending_.region == nullptr)
    return;
  Region& region = *std::exchange(pending_.region, nullptr);
  const bool threadgroup = region.space == Space::Threadgroup;
  for (uint32_t byte = 0; byte < pending_.size; ++byte) {
    History::Cell& cell = region.history[pending_.offset + byte];
    // A store that changes nothing gives the same result in any order.
    if (pending_.before[byte] != region.bytes[pending_.offset + byte] &&
        (clock.isConcurrent(cell.writer, threadgroup) ||
         clock.isConcurrent(cell.reader, threadgroup)))
      refuse(Fault::Race, region, pending_.offset, {.size = pending_.size, .isStore = true});
    cell.writer = clock.now();
  }
}

Memory::View Memory::locate(uint64_t address, Access access) {
  settle();
  --program_.registers.fuel;
  // Rounding names the right region for a negative offset too.
  const uint64_t number = (address + addressOf(1) / 2) >> kOffsetBits;
  Region& region = *regions_[number < regions_.size() ? number : 0];
  const uint64_t offset = (address - (region.buffer ? bufferStart_ : 0)) & lowBits(kOffsetBits);
  if (offset + access.size > region.limit)
    return refuse(Fault::OutOfBounds, region, offset, access);
  // Apple's GPUs need no more than words to be aligned, but a bound buffer's contract says more.
  const uint32_t alignment =
      region.buffer ? access.alignment : std::min<uint32_t>(access.alignment, 4);
  if ((offset & (alignment - 1)) != 0)
    return refuse(Fault::Misaligned, region, offset, access);

  if (dropsStores && access.isStore && region.buffer)
    return {};

  View view;
  if (region.local != nullptr) {
    view.bytes = program_.registers.frame + region.local->frameOffset + offset;
    view.marks = reinterpret_cast<Mark*>(view.bytes + region.local->size);
  } else {
    if (offset + access.size > region.bytes.size())
      grow(region, offset + access.size);
    view = {&region.bytes[offset], &region.marks[offset]};
    if (options_.supplier != nullptr && region.buffer && !access.isStore)
      supply(*region.buffer, offset, access);
    if (region.space != Space::Constant && !access.isSynchronized) {
      if (access.isStore) {
        pending_.region = &region;
        pending_.offset = offset;
        pending_.size = access.size;
        std::memcpy(pending_.before, view.bytes, access.size);
      } else {
        recordRead(region, offset, access);
      }
    }
  }
  if (access.isStore) {
    const uint32_t within = byteSize(access.scalar) - 1;
    for (uint32_t byte = 0; byte < access.size; ++byte)
      view.marks[byte] = {.scalar = access.scalar, .first = (byte & within) == 0, .known = true};
  }
  return view;
}

uint8_t* Memory::access(uint64_t address, Access access) {
  uint8_t* bytes = locate(address, access).bytes;
  return bytes != nullptr ? bytes : scratch_;
}

uint64_t Memory::load(uint64_t address, Scalar scalar, bool synchronized) {
  const auto size = static_cast<uint16_t>(byteSize(scalar));
  uint64_t bits = 0;
  std::memcpy(&bits, access(address, {size, size, scalar, false, synchronized}), size);
  return bits;
}

void Memory::store(uint64_t address, Scalar scalar, uint64_t bits, bool synchronized) {
  const auto size = static_cast<uint16_t>(byteSize(scalar));
  std::memcpy(access(address, {size, size, scalar, true, synchronized}), &bits, size);
}

void Memory::copy(uint64_t target, uint64_t source, uint64_t size) {
  if (size == 0)
    return;
  // Words are the best guess at what a supplier should invent.
  const Scalar unit = (size | source) % 4 == 0 ? Scalar::Int32 : Scalar::Int8;
  const View from = locate(
      source, {.size = static_cast<uint32_t>(std::min<uint64_t>(size, ~0U)), .scalar = unit});
  if (from.bytes == nullptr)
    return;
  const Bytes bytes(from.bytes, from.bytes + size);
  const std::vector<Mark> marks(from.marks, from.marks + size);
  for (uint64_t done = 0; done < size; done += kGarbageSize) {
    const auto count = static_cast<uint32_t>(std::min<uint64_t>(size - done, kGarbageSize));
    const View to = locate(target + done, {.size = count, .isStore = true});
    if (to.bytes == nullptr)
      return;
    std::memcpy(to.bytes, &bytes[done], count);
    for (uint32_t byte = 0; byte < count; ++byte)
      if (marks[done + byte].scalar != Scalar::None)
        to.marks[byte] = marks[done + byte];
  }
}

void Memory::finish() {
  for (const auto& region : regions_)
    if (region->parameter)
      outcome_.threadgroupLengths[*region->parameter] = static_cast<uint32_t>(region->bytes.size());
  for (const uint32_t number : bufferRegions_) {
    Region& region = *regions_[number];
    outcome_.bytesWritten +=
        std::ranges::count_if(region.marks, [](Mark mark) { return mark.scalar != Scalar::None; });
    outcome_.buffers.push_back(std::move(region.bytes));
    outcome_.marks.push_back(std::move(region.marks));
  }
}

} // namespace metal2vulkan::reference
