# shellcheck shell=bash
# Installs programs: from conda-forge into the cache, and a browser.

# shellcheck source=scripts/lib/locations.sh
source "$(dirname "${BASH_SOURCE[0]}")/locations.sh"

download_micromamba() {
  local platform
  case $(uname -sm) in
    "Linux x86_64") platform=linux-64 ;;
    "Linux aarch64") platform=linux-aarch64 ;;
    "Darwin x86_64") platform=osx-64 ;;
    "Darwin arm64") platform=osx-arm64 ;;
    *) fail "building needs Linux or macOS, not $(uname -sm)" ;;
  esac
  local release=https://github.com/mamba-org/micromamba-releases/releases/download/2.9.0-0
  mkdir -p "$1"
  curl --fail --location --retry 3 --progress-bar --output "$1/micromamba" \
    "$release/micromamba-$platform" || fail "cannot download micromamba; install it and run again"
  chmod +x "$1/micromamba"
}

# conda_forge VERB PREFIX ARGUMENTS...
conda_forge() {
  local verb=$1 prefix=$2 micromamba=micromamba
  shift 2
  if ! have micromamba; then
    once "$cache/micromamba" "downloading micromamba" download_micromamba "$cache/micromamba"
    micromamba=$cache/micromamba/micromamba
  fi
  # Its output is long, and with --quiet it does not say why it failed.
  local log=$prefix.log
  if ! locked conda-forge "$micromamba" "$verb" --yes --override-channels --channel conda-forge \
    --root-prefix "$cache/conda" --prefix "$prefix" "$@" >"$log" 2>&1; then
    tail -n 30 "$log" >&2
    fail "cannot install from conda-forge; the whole log is $log"
  fi
  rm "$log"
}

install_emscripten() {
  conda_forge create "$emscripten_tools" --file "$root/scripts/environments/emscripten.yml"
  # The package pins binaryen 117, which lacks options that every optimised link passes.
  conda_forge install "$emscripten_tools" --no-deps binaryen=121
}

install_vulkan() {
  conda_forge create "$vulkan_tools" --file "$root/scripts/environments/vulkan.yml"
  # The manifest has a bare file name, with which the layer silently stays unloaded.
  PREFIX=$vulkan_tools perl -pi -e 's|("library_path": ")(?=lib)|$1$ENV{PREFIX}/lib/|' \
    "$vulkan_tools"/share/vulkan/explicit_layer.d/*validation.json
}

need_emscripten_tools() {
  once "$emscripten_tools" "installing Emscripten" install_emscripten
}

need_host_tools() {
  once "$host_tools" "installing Clang, LLVM, GoogleTest and the linters" \
    conda_forge create "$host_tools" --file "$root/scripts/environments/host.yml"
}

need_vulkan_tools() {
  once "$vulkan_tools" "installing lavapipe and Vulkan's validation layer" install_vulkan
}

# Prints the path of an installed Chromium or Chrome.
find_browser() {
  local name
  for name in "${METAL2VULKAN_CHROMIUM-}" chromium chromium-browser google-chrome \
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome" \
    /Applications/Chromium.app/Contents/MacOS/Chromium; do
    if command -v "$name"; then return; fi
  done
  return 1
}

install_browser() {
  local as_root=(env DEBIAN_FRONTEND=noninteractive)
  [[ $EUID == 0 ]] || as_root=(sudo "${as_root[@]}")
  "${as_root[@]}" apt-get -qq update
  "${as_root[@]}" apt-get -qq install --yes --no-install-recommends chromium >/dev/null
}

need_browser() {
  if find_browser >/dev/null; then return; fi
  have apt-get || fail "the tests need Chrome or Chromium; install one or set METAL2VULKAN_CHROMIUM"
  say "installing Chromium with apt-get"
  locked browser install_browser
}
