name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    env:
      METAL2VULKAN_CHROMIUM: google-chrome
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 26
          cache: npm
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cache/metal2vulkan/*
            !~/.cache/metal2vulkan/conda
          key: toolchain-${{ hashFiles('scripts/environments/*', 'scripts/lib/locations.sh', 'wasm/dependencies/*') }}
      - run: .ci/run
      - run: npm pack --ignore-scripts
      - uses: actions/upload-artifact@v4
        with:
          name: package
          path: metal2vulkan-*.tgz
