# shellcheck shell=bash
# The variables that make the cache's tools the ones in use.

# shellcheck source=scripts/lib/locations.sh
source "$(dirname "${BASH_SOURCE[0]}")/locations.sh"

export METAL2VULKAN_SPIRV_HEADERS_SOURCE=$spirv_headers_source

export CCACHE_DIR=$cache/ccache
export CCACHE_BASEDIR=$root
export CCACHE_SLOPPINESS=pch_defines,time_macros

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
}
