# shellcheck shell=bash
# Fetches the source trees of LLVM and SPIRV-Tools.

# shellcheck source=scripts/lib/locations.sh
source "$(dirname "${BASH_SOURCE[0]}")/locations.sh"

# download_from_debian FOLDER PACKAGE VERSION: leaves the package's upstream archive in the folder.
# It asks the machine's own mirror, needs no root and leaves the system's package lists alone.
download_from_debian() (
  cd "$1" || return
  local apt=$cache/apt mirror
  # shellcheck disable=SC2016
  mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep -m 1 '/debian/$') ||
    return
  mkdir -p "$apt/lists/partial" "$apt/parts"
  echo "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror trixie main" \
    >"$apt/sources.list"
  local options=(-qq -o "Dir::Etc::SourceList=$apt/sources.list"
    -o "Dir::Etc::SourceParts=$apt/parts" -o "Dir::State::Lists=$apt/lists" -o "Dir::Cache=$apt"
    -o "APT::Sandbox::User=$(id -un)")
  apt-get "${options[@]}" update && apt-get "${options[@]}" source --download-only "$2" &&
    mv ./*"$3".orig.tar.* archive
)

# download_from_upstream FOLDER URL [SHA256]
download_from_upstream() {
  curl --fail --location --retry 3 --progress-bar --output "$1/archive" "$2" ||
    fail "cannot download $2; docs/building.md says how to give a source tree instead"
  [[ -z $3 || $(sha256 <"$1/archive") == "$3" ]] || fail "$2 does not have the expected SHA-256"
}

# fetch_source FOLDER DEBIAN_PACKAGE VERSION URL SHA256 MEMBER...
fetch_source() {
  local folder=$1 package=$2 version=$3 url=$4 checksum=$5
  shift 5
  local download=$folder/download
  mkdir -p "$download"
  # Debian's copy is signed, and reachable from machines that see only their package mirror.
  if ! { grep -qsx ID=debian /etc/os-release &&
    locked apt download_from_debian "$download" "$package" "$version"; }; then
    download_from_upstream "$download" "$url" "$checksum"
  fi
  local top
  top=$({ tar -tf "$download/archive" 2>/dev/null || true; } | head -n 1)
  tar -xf "$download/archive" -C "$folder" --no-same-owner --strip-components 1 \
    "${@/#/${top%%/*}/}"
  rm -rf "$download"
}

need_llvm_source() {
  [[ -z ${METAL2VULKAN_LLVM_SOURCE-} ]] || return 0
  local release=https://github.com/llvm/llvm-project/releases/download/llvmorg-$llvm_version
  once "$llvm_source" "fetching the source of LLVM $llvm_version (200 MB)" \
    fetch_source "$llvm_source" llvm-toolchain-22 "$llvm_version" \
    "$release/llvm-project-$llvm_version.src.tar.xz" \
    922f1817a0df7b1489272d18134ee0087a8b068828f87ac63b9861b1a9965888 \
    cmake llvm/include llvm/lib third-party/siphash
}

need_spirv_tools_source() {
  [[ -z ${METAL2VULKAN_SPIRV_TOOLS_SOURCE-} ]] || return 0
  local tag=v${spirv_tools_version/\~/.}
  once "$spirv_tools_source" "fetching the source of SPIRV-Tools $tag" \
    fetch_source "$spirv_tools_source" spirv-tools "$spirv_tools_version" \
    "https://github.com/KhronosGroup/SPIRV-Tools/archive/refs/tags/$tag.tar.gz" "" ""
}

need_spirv_headers_source() {
  [[ -z ${METAL2VULKAN_SPIRV_HEADERS_SOURCE-} ]] || return 0
  local tag=vulkan-sdk-$spirv_headers_version
  once "$spirv_headers_source" "fetching SPIRV-Headers $spirv_headers_version" \
    fetch_source "$spirv_headers_source" spirv-headers "$spirv_headers_version" \
    "https://github.com/KhronosGroup/SPIRV-Headers/archive/refs/tags/$tag.tar.gz" "" ""
}
