# What the WebAssembly build needs. llvm-tools-22 has the TableGen that matches LLVM's sources.
dependencies:
  - ccache=4.14
  - cmake=4.4
  - emscripten=4.0.9
  - llvm-tools-22=22.1.0
  - ninja=1.13
