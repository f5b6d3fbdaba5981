#include "derivatives.h"

namespace metal2vulkan::reference {

std::optional<LanePair> derivativeLanes(const Machine& machine, const GroupCall& quad,
                                        uint32_t lane, uint32_t axis) {
  if (quad.activeLanes() != 15)
    return std::nullopt;
  const uint32_t step = 1U << axis;
  const uint32_t from = machine.rounding.seed() % 4 >= 2 ? 0 : lane & ~step;
  return LanePair{from, from + step};
}

GroupHandler bindDerivative(const Callee& /*callee*/, const Name& name) {
  const bool isWidth = name[1] == "fwidth";
  if (!isWidth && name[1] != "dfdx" && name[1] != "dfdy")
    return {};
  return [isWidth, only = name[1] == "dfdx" ? 0U : 1U](Machine& machine, const GroupCall& quad) {
    quad.forActiveLanes([&](uint32_t lane) {
      const Value result = quad[lane].result();
      if (!derivativeLanes(machine, quad, lane, 0))
        return result.fill(static_cast<uint8_t>(machine.garbage()));
      for (uint32_t element = 0; element < result.lanes(); ++element) {
        const auto along = [&](uint32_t axis) {
          const auto [from, to] = derivativeLanes(machine, quad, lane, axis).value_or(LanePair());
          return machine.rounding.exact(result.scalar(),
                                        quad[to][0].real(element) - quad[from][0].real(element));
        };
        const double value = isWidth ? std::fabs(along(0)) + std::fabs(along(1)) : along(only);
        result.setReal(element, machine.rounding.exact(result.scalar(), value));
      }
    });
  };
}

} // namespace metal2vulkan::reference
