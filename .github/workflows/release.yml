# Builds the archive, the wheel and the npm packages on each platform. For a tag it also drafts a
# GitHub release with them. It publishes to no registry.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    name: ${{ matrix.platform }}
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        include:
          # A program needs the glibc that it was built with, or a later one. This image has 2.28.
          - { platform: linux-x64, runner: ubuntu-24.04, container: "almalinux:8" }
          - { platform: linux-arm64, runner: ubuntu-24.04-arm, container: "almalinux:8" }
          - { platform: macos-x64, runner: macos-15-intel }
          - { platform: macos-arm64, runner: macos-15 }
          # Otherwise the program would need Visual C++'s runtime to be installed.
          - { platform: windows-x64, runner: windows-2025, flags: -C target-feature=+crt-static }
    env:
      CARGO_INCREMENTAL: 0
      MACOSX_DEPLOYMENT_TARGET: "11.0"
      RUSTFLAGS: ${{ matrix.flags }}
    steps:
      - name: Install the container's tools
        if: matrix.container
        run: |
          dnf install --assumeyes gcc gcc-c++ git python3.12 python3.12-pip
          ln --symbolic --force /usr/bin/python3.12 /usr/local/bin/python3
      - name: Keep links and line ends as they are
        run: |
          git config --global core.symlinks true
          git config --global core.autocrlf false
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: dtolnay/rust-toolchain@1.95.0
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - uses: actions/setup-python@v6
        if: ${{ !matrix.container }}
        with:
          python-version: "3.12"

      - name: Check the tag against the version
        if: github.ref_type == 'tag'
        run: grep --fixed-strings --line-regexp "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - run: cargo xtask packages
      - run: cargo xtask dist standard

      - name: Recall a skill with each package
        run: .ci/try-packages target/packages

      # That package is the same everywhere, so one job's is enough.
      - name: Leave out the npm package that has no binaries
        if: matrix.platform != 'linux-x64'
        run: rm target/packages/skillbook-[0-9]*.tgz
      - name: Collect the files
        run: cp target/dist/*.tar.gz target/dist/*.sha256 target/packages
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.platform }}
          path: target/packages
          if-no-files-found: error

  draft:
    name: Draft the release
    needs: build
    if: github.ref_type == 'tag'
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          path: files
          merge-multiple: true
      - name: Attach the files and their checksums
        working-directory: files
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum -- *.tar.gz *.whl *.tgz >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes ./*
