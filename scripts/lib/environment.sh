# shellcheck shell=bash
# The variables that make the cache's tools the ones in use.

# shellcheck source=scripts/lib/locations.sh
source "$(dirname "${BASH_SOURCE[0]}")/locations.sh"

export METAL2VULKAN_SPIRV_HEADERS=$spirv_headers_source

export CCACHE_DIR=$cache/ccache
export CCACHE_BASEDIR=$root
export CCACHE_SLOPPINESS=pch_defines,time_macros
export CCACHE_PCH_EXTSUM=1
export CCACHE_MAXSIZE=2G

use_host_tools() {
  export METAL2VULKAN_HOST_TOOLS=$host_tools
  export PATH=$host_tools/bin:$PATH
}

# Adds to the machine's own drivers, so that a real GPU stays visible.
use_vulkan_tools() {
  local drivers=("$vulkan_tools"/share/vulkan/icd.d/lvp_icd*.json)
  export VK_ADD_DRIVER_FILES=${drivers[0]}
  export VK_LAYER_PATH=$vulkan_tools/share/vulkan/explicit_layer.d
  export PATH=$vulkan_tools/bin:$PATH
  # lavapipe would take its cached texture code for that of another width, and crash or miscompute.
  export MESA_SHADER_CACHE_DIR=$cache/mesa-${LP_NATIVE_VECTOR_WIDTH:-default}
  # Dawn opens the loader by name. A folder of its own keeps the tools' other libraries from Node.
  local loader=$host_tools/lib/libvulkan.so.1 folder=$host_tools/vulkan-loader
  [[ -e $loader ]] || return 0
  [[ -e $folder/libvulkan.so.1 ]] || { mkdir -p "$folder" && ln -sf "$loader" "$folder/"; }
  export LD_LIBRARY_PATH=$folder${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
}

use_emscripten_tools() {
  export METAL2VULKAN_EMSCRIPTEN=$emscripten
  export CCACHE_COMPILERTYPE=clang
  export METAL2VULKAN_WASM_DEPENDENCIES=$wasm_dependencies
  export PATH=$emscripten_tools/bin:$PATH
  # An emsdk or a native compiler that the user has activated would redirect ours.
  unset EM_CACHE EM_CONFIG EMSDK_PYTHON BINARYEN LLVM NODE_JS CFLAGS CPPFLAGS CXXFLAGS LDFLAGS
}

# configure PRESET TOOLS ARGUMENTS...: CMake never notices by itself that its compiler has moved.
configure() {
  local preset=$1 tools=$2
  shift 2
  local folder=$root/build/$preset
  [[ $(cat "$folder/tools" 2>/dev/null) == "$tools $root" ]] || set -- --fresh "$@"
  cmake -S "$root" --preset "$preset" --log-level=WARNING "$@" >/dev/null
  echo "$tools $root" >"$folder/tools"
}
