#include "linking_options.h"

#include <llvm/ADT/STLExtras.h>

namespace metal2vulkan {

void readLinkedFunctions(const OptionValue& value, Options& options) {
  std::vector<std::string>& names = options.linkedFunctions.emplace();
  for (const OptionValue& item : value.items()) {
    if (llvm::is_contained(names, item.text()))
      value.reject("a list in which no name stands twice");
    names.push_back(item.text());
  }
}

void readEffect(const OptionValue& value, Options& options) {
  EffectOptions& effect = options.effect;
  const auto readScale = [&](const OptionValue& scale) {
    effect.scale = scale.json().getAsNumber().value_or(0);
    if (effect.scale < 0x1p-10 || effect.scale > 0x1p10)
      scale.reject("a number from 1/1024 to 1024");
  };
  const auto readImages = [&](const OptionValue& images) {
    for (const OptionValue& item : images.items())
      effect.images.insert(item.json().getAsString() ? item.text() : std::to_string(item.slot()));
  };
  value.fields(
      {{"scale", readScale},
       {"fill", [&](const OptionValue& it) { effect.fill = it.boolean(); }},
       {"images", readImages},
       {"destination", [&](const OptionValue& it) { effect.destination = it.boolean(); }}});
}

} // namespace metal2vulkan
