# shellcheck shell=bash disable=SC2034
# Where each part of the toolchain lies in the cache. A folder is named after its inputs, so
# checkouts with different recipes share one cache.

# shellcheck source=scripts/lib/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

host_tools=$cache/host-$(key <"$root/scripts/environments/host.yml")
vulkan_tools=$cache/vulkan-$(key <"$root/scripts/environments/vulkan.yml")
emscripten_tools=$cache/emscripten-$(key <"$root/scripts/environments/emscripten.yml")
emscripten=$emscripten_tools/lib/emscripten-4.0.9

llvm_version=22.1.8
spirv_tools_version=2025.1~rc1
spirv_headers_version=1.4.309.0

llvm_source=${METAL2VULKAN_LLVM_SOURCE:-$cache/llvm-$llvm_version}
spirv_tools_source=${METAL2VULKAN_SPIRV_TOOLS_SOURCE:-$cache/spirv-tools-${spirv_tools_version/\~/.}}
spirv_headers_source=${METAL2VULKAN_SPIRV_HEADERS_SOURCE:-$cache/spirv-headers-$spirv_headers_version}

# The list of LLVM's files and their tuning name only the inner folder, so a change to them reuses
# the object files.
wasm_build=$cache/wasm-$(
  {
    cat "$root"/wasm/dependencies/{CMakeLists.txt,llvm.cmake}
    echo "$emscripten_tools $llvm_source $spirv_tools_source $spirv_headers_source"
  } | key
)
wasm_dependencies=$wasm_build/subset-$(cat "$root"/wasm/dependencies/{llvm-files.txt,tuning.cmake} | key)
