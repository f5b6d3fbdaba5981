// SIMD-group and quad operations. A quad is treated as a SIMD-group of four.

#include "machine.h"

#include <algorithm>

namespace metal2vulkan::reference {
namespace {

/// Where a lane's result comes from.
struct Source {
  uint64_t lane;
  /// Which of that lane's operands.
  uint32_t operand = 0;
};

using Route = Source (*)(const GroupCall& group, uint64_t lane, uint64_t amount);

Source filled(const GroupCall& group, uint64_t lane, bool down) {
  const Call call = group[static_cast<uint32_t>(lane)];
  const uint64_t delta = call[2].bits();
  const uint64_t modulo = call.size() > 3 ? call[3].bits() : group.width();
  if (!std::has_single_bit(modulo) || delta > modulo)
    return {group.width()};
  const uint64_t position = lane % modulo;
  const bool wraps = down ? position + delta >= modulo : position < delta;
  return {lane - position + ((down ? position + delta : position + modulo - delta) % modulo),
          wraps ? 1U : 0U};
}

#define ROUTE(name, ...)                                                                           \
  {name,                                                                                           \
   []([[maybe_unused]] const GroupCall& group, [[maybe_unused]] uint64_t lane,                     \
      [[maybe_unused]] uint64_t amount) -> Source { return __VA_ARGS__; }}

const std::map<std::string_view, Route> kRoutes = {
    ROUTE("shuffle", {amount}),
    ROUTE("broadcast", {amount}),
    ROUTE("broadcast_first", {static_cast<uint64_t>(std::countr_zero(group.activeLanes()))}),
    ROUTE("shuffle_xor", {lane ^ amount}),
    ROUTE("shuffle_up", {amount <= lane ? lane - amount : lane}),
    ROUTE("shuffle_down", {lane + amount < group.width() ? lane + amount : lane}),
    ROUTE("shuffle_rotate_up", {(lane - amount) % group.width()}),
    ROUTE("shuffle_rotate_down", {(lane + amount) % group.width()}),
    ROUTE("shuffle_and_fill_up", filled(group, lane, false)),
    ROUTE("shuffle_and_fill_down", filled(group, lane, true)),
};

#undef ROUTE

GroupHandler shuffle(Route route) {
  return [=](Machine& machine, const GroupCall& group) {
    group.forActiveLanes([&](uint32_t lane) {
      const Call call = group[lane];
      const Source source = route(group, lane, call.size() > 1 ? call[1].bits() : 0);
      for (uint32_t element = 0; element < call.result().lanes(); ++element) {
        uint64_t bits = source.lane >= group.width() ? machine.garbage() : 0;
        if (const auto from = static_cast<uint32_t>(source.lane); group.isActive(from))
          bits = group[from][source.operand].bits(element);
        call.result().setBits(element, bits);
      }
    });
  };
}

enum class Operation : uint8_t { Sum, Product, Min, Max, And, Or, Xor };
enum class Extent : uint8_t { All, Inclusive, Exclusive };

struct Reduction {
  Operation operation;
  Extent extent;
  ValueType type;
  bool isSigned;

  [[nodiscard]] uint64_t combineReals(const Rounding& rounding, double x, double y) const {
    switch (operation) {
    case Operation::Sum:
      return encodeReal(type.scalar, rounding.exact(type.scalar, x + y));
    case Operation::Product:
      return encodeReal(type.scalar, rounding.exact(type.scalar, x * y));
    default:
      return encodeReal(type.scalar,
                        operation == Operation::Min ? std::fmin(x, y) : std::fmax(x, y));
    }
  }

  [[nodiscard]] uint64_t combine(const Rounding& rounding, uint64_t x, uint64_t y) const {
    if (isReal(type.scalar))
      return combineReals(rounding, decodeReal(type.scalar, x), decodeReal(type.scalar, y));
    const bool isBelow = isSigned ? signExtend(x, type.bits) < signExtend(y, type.bits) : x < y;
    const uint64_t results[] = {x + y, x * y, isBelow ? x : y, isBelow ? y : x, x & y,
                                x | y, x ^ y};
    return results[static_cast<int>(operation)];
  }

  /// Metal does not say in what order, so varied runs take another one each.
  [[nodiscard]] uint64_t reduce(const Rounding& rounding, std::vector<uint64_t> values) const {
    if (values.empty()) {
      const int identity = operation == Operation::Product ? 1 : 0;
      return isReal(type.scalar) ? encodeReal(type.scalar, identity) : identity;
    }
    for (uint64_t step = 0; values.size() > 1; ++step) {
      if (rounding.varies())
        std::swap(values[mix(rounding.seed(), step) % values.size()], values.back());
      const uint64_t last = values.back();
      values.pop_back();
      values.back() = combine(rounding, values.back(), last);
    }
    return values.front();
  }

  void operator()(Machine& machine, const GroupCall& group) const {
    for (uint32_t element = 0; element < type.lanes; ++element) {
      std::vector<uint64_t> values;
      group.forActiveLanes([&](uint32_t lane) {
        if (extent == Extent::Exclusive)
          group[lane].result().setBits(element, reduce(machine.rounding, values));
        values.insert(values.begin(), group[lane][0].bits(element));
        if (extent == Extent::Inclusive)
          group[lane].result().setBits(element, reduce(machine.rounding, values));
      });
      if (extent == Extent::All) {
        const uint64_t total = reduce(machine.rounding, values);
        group.forActiveLanes([&](uint32_t lane) { group[lane].result().setBits(element, total); });
      }
    }
  }
};

GroupHandler reduction(std::string_view stem, ValueType type, bool isSigned) {
  Extent extent = Extent::All;
  for (const auto& [prefix, scan] :
       {std::pair<std::string_view, Extent>{"prefix_inclusive_", Extent::Inclusive},
        {"prefix_exclusive_", Extent::Exclusive}})
    if (stem.starts_with(prefix)) {
      stem.remove_prefix(prefix.size());
      extent = scan;
    }
  static const std::map<std::string_view, Operation> operations = {
      {"sum", Operation::Sum}, {"product", Operation::Product}, {"min", Operation::Min},
      {"max", Operation::Max}, {"and", Operation::And},         {"or", Operation::Or},
      {"xor", Operation::Xor}, {"all", Operation::And},         {"any", Operation::Or},
  };
  const auto found = operations.find(stem);
  return found == operations.end() ? GroupHandler()
                                   : Reduction{found->second, extent, type, isSigned};
}

uint64_t ballot(const GroupCall& group) {
  uint64_t mask = 0;
  group.forActiveLanes([&](uint32_t lane) { mask |= (group[lane][0].bits() & 1) << lane; });
  return mask;
}

using Vote = uint64_t (*)(const GroupCall& group, uint32_t lane);

#define VOTE(name, expression)                                                                     \
  {name, []([[maybe_unused]] const GroupCall& group, [[maybe_unused]] uint32_t lane) -> uint64_t { \
     return expression;                                                                            \
   }}

const std::map<std::string_view, Vote> kVotes = {
    VOTE("ballot", ballot(group)),
    VOTE("active_threads_mask", group.activeLanes()),
    VOTE("is_first", (group.activeLanes() & lowBits(lane)) == 0),
    VOTE("vote_all", (~group[lane][0].bits() & lowBits(group.width())) == 0),
    VOTE("vote_any", (group[lane][0].bits() & lowBits(group.width())) != 0),
};

#undef VOTE

GroupHandler bindStem(std::string_view stem, const Callee& callee, bool isSigned) {
  if (const auto route = kRoutes.find(stem); route != kRoutes.end())
    return shuffle(route->second);
  if (const auto vote = kVotes.find(stem); vote != kVotes.end())
    return [vote = vote->second](Machine&, const GroupCall& group) {
      group.forActiveLanes(
          [&](uint32_t lane) { group[lane].result().setBits(0, vote(group, lane)); });
    };
  return reduction(stem, callee.result.type, isSigned);
}

} // namespace

GroupHandler bindSimd(const Callee& callee, const Name& name) {
  if (name[1].ends_with("_is_helper_thread"))
    return [](Machine& machine, const GroupCall& group) {
      group.forActiveLanes(
          [&](uint32_t lane) { group[lane].result().setBits(0, machine.isHelper(lane) ? 1 : 0); });
    };
  const bool isQuad = name[1].starts_with("quad_");
  if (!isQuad && !name[1].starts_with("simd_"))
    return {};
  GroupHandler handler = bindStem(name[1].substr(5), callee, name.has("s"));
  if (!isQuad || !handler)
    return handler;
  return [handler](Machine& machine, const GroupCall& group) {
    for (uint32_t first = 0; first < group.width(); first += 4)
      if (const GroupCall quad = group.quad(first); quad.activeLanes() != 0)
        handler(machine, quad);
  };
}

} // namespace metal2vulkan::reference
