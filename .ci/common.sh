# Sourced by the scripts beside it.

ci_folder=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
cache=${HUBPORT_CI_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/hubport-ci}
rust_version=$(rustc --version | cut -d' ' -f2)
sysroot=$cache/sysroot-$rust_version
wine_prefix=$cache/wine

# Sets $target to the Rust target of a platform.
choose_target() {
  case ${1-} in
    windows) target=x86_64-pc-windows-gnu ;;
    macos) target=aarch64-apple-darwin ;;
    *) echo "The platform must be windows or macos, not '${1-}'." >&2; exit 2 ;;
  esac
}

toolchain_has_target() {
  [ -d "$(rustc --print sysroot)/lib/rustlib/$target" ]
}

use_wine() {
  export WINEPREFIX=$wine_prefix WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml='
}
