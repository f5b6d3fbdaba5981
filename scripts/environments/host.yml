# What the native build and the linters need.
dependencies:
  - actionlint=1.7
  - ccache=4.14
  - clang-tools=22.1.0
  - clangxx=22.1.0
  - cmake=4.4
  - gtest=1.18
  - libpng=1.6
  - libvulkan-headers=1.4.341
  - libvulkan-loader=1.4.341
  - lld=22.1.0
  - llvmdev=22.1.0
  - ninja=1.13
  - nlohmann_json=3.12
  - shellcheck=0.11
  - spirv-tools=2025.1
  - zlib=1.3
  - sel(linux): gxx=16
  - sel(linux): sysroot_linux-64=2.28
