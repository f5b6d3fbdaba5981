# Vulkan without a GPU. Apart from host.yml because lavapipe needs another LLVM.
dependencies:
  - glslang=16
  - mesa-lavapipe=26.2.3
  - vulkan-validation-layers=1.4.341
