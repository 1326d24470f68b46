#!/bin/bash
# Usage: fetch.sh CACHE peers|linux
# Puts the peers or Debian's Linux source into the benchmark's cache, unless they are there.
set -euo pipefail
mkdir -p "$1"
cd "$1"

fetch_peers() {
  mkdir -p bin
  if [ ! -e bin/rg ]; then
    if command -v micromamba >/dev/null; then
      micromamba create --quiet --yes --prefix "$PWD/ripgrep" --channel conda-forge ripgrep=15.2.0
    else
      cargo install --locked --root ripgrep ripgrep@15.2.0
    fi
    ln -sf ../ripgrep/bin/rg bin/
  fi
  if [ ! -e bin/rust-mcp-filesystem ]; then
    # The profile that its makers release it with.
    cargo install --locked --profile dist --root rust-mcp-filesystem rust-mcp-filesystem@0.4.5
    ln -sf ../rust-mcp-filesystem/bin/rust-mcp-filesystem bin/
  fi
  if [ ! -e bin/mcp-server-filesystem ]; then
    npm install --silent --prefix reference @modelcontextprotocol/server-filesystem@2026.8.31
    ln -sf ../reference/node_modules/.bin/mcp-server-filesystem bin/
  fi
}

fetch_linux() {
  [ -d linux ] && return
  rm -rf download
  mkdir -p download/linux
  (
    cd download
    apt-get download "$(apt-cache depends linux-source | grep -om1 'linux-source-[0-9.]*')"
    dpkg-deb --extract ./*.deb package
    tar --extract --file package/usr/src/linux-source-*.tar.xz --directory linux --strip-components 1
  )
  mv download/linux linux
  rm -rf download
}

"fetch_$2" >&2
