# Tests on all three systems and makes all packages. A tag such as v0.1.0 also drafts a release.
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
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-2022, macos-15]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/toolchain
      - name: Allow the user namespaces in which tests mount drives
        if: runner.os == 'Linux'
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: npm test

  windows:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/toolchain
        with:
          targets: x86_64-pc-windows-gnu
      - run: sudo apt-get update && sudo apt-get install --yes --no-install-recommends gcc-mingw-w64-x86-64 nsis osslsigncode wine wine64 wine64-preloader wixl
      - run: node installer/windows.js
        env:
          HUBPORT_SIGNER: ${{ secrets.WINDOWS_CERTIFICATE && 'installer/windows/sign' || '' }}
          WINDOWS_CERTIFICATE: ${{ secrets.WINDOWS_CERTIFICATE }}
          WINDOWS_CERTIFICATE_PASSWORD: ${{ secrets.WINDOWS_CERTIFICATE_PASSWORD }}
          WINDOWS_TIMESTAMP_URL: ${{ vars.WINDOWS_TIMESTAMP_URL || 'http://timestamp.digicert.com' }}
      - uses: actions/upload-artifact@v4
        with: { name: packages-windows, path: target/packages }
      - uses: actions/upload-artifact@v4
        with: { name: programs-windows, path: target/staging/windows }

  # The programs of the job above, packaged once more and installed on a real Windows.
  windows-installation:
    needs: windows
    runs-on: windows-2022
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/toolchain
      - uses: actions/download-artifact@v5
        with: { name: programs-windows, path: target/programs }
      - run: choco install nsis --yes --no-progress
      - run: npm ci
      - run: node installer/test/windows.js --programs target/programs

  macos:
    runs-on: macos-15
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/toolchain
        with:
          targets: aarch64-apple-darwin x86_64-apple-darwin
      - run: node installer/macos.js
        env:
          APPLE_CERTIFICATE: ${{ secrets.APPLE_CERTIFICATE }}
          APPLE_CERTIFICATE_PASSWORD: ${{ secrets.APPLE_CERTIFICATE_PASSWORD }}
          APPLE_SIGNING_IDENTITY: ${{ secrets.APPLE_SIGNING_IDENTITY }}
          APPLE_ID: ${{ secrets.APPLE_ID }}
          APPLE_PASSWORD: ${{ secrets.APPLE_PASSWORD }}
          APPLE_TEAM_ID: ${{ secrets.APPLE_TEAM_ID }}
      - uses: actions/upload-artifact@v4
        with: { name: packages-macos, path: target/packages }

  linux:
    # The package needs a system at least as new as this one.
    runs-on: ubuntu-22.04
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/toolchain
      - run: node installer/linux.js
      - run: sudo apt-get install --yes xvfb && node installer/test/linux.js target/packages/*.deb
      - uses: actions/upload-artifact@v4
        with: { name: packages-linux, path: target/packages }

  release:
    if: github.ref_type == 'tag'
    needs: [test, windows-installation, macos, linux]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with: { pattern: packages-*, merge-multiple: true }
      - name: Check that the tag names the packages' version
        run: test -f "Hubport-${GITHUB_REF_NAME#v}-setup.exe"
      - run: cat -- *.sha256 >SHA256SUMS && rm -- *.sha256 && sha256sum --check SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --title "Hubport ${GITHUB_REF_NAME#v}" -- *
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
