#![allow(clippy::print_stdout, reason = "this is how cargo is told")]

use std::process::Command;
use std::{env, io};

const ICON: &str = "../../../icons/rendered/app.ico";
const START_UP_ORDER: &str = "start-up.ld";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    if env::var_os("CARGO_CFG_WINDOWS").is_some() {
        return embed_windows_resources();
    }
    pack_relocations();
    order_start_up_code()?;
    Ok(())
}

/// The version information comes from `Cargo.toml`.
fn embed_windows_resources() -> io::Result<()> {
    println!("cargo::rerun-if-changed={ICON}");
    tauri_winres::WindowsResource::new()
        .set("ProductName", "Hubport")
        .set("CompanyName", "Hubport")
        .set("FileDescription", "Hubport command line")
        .set_icon(ICON)
        .set_manifest(include_str!("../../../installer/windows/program.manifest"))
        .compile()
}

/// Unpacked, they take almost 2 MiB of every running connector's memory. Older loaders need them so.
fn pack_relocations() {
    let is_native = env::var("HOST") == env::var("TARGET");
    if is_native && glibc_minor_version().is_some_and(|minor| minor >= 36) {
        println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
    }
}

/// Scattered, the code of a start brings a third of the program into memory. Linkers other than
/// the usual ones may not understand the script.
fn order_start_up_code() -> io::Result<()> {
    let is = |name, value| env::var(name).is_ok_and(|found| found == value);
    let flags = env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    let has_usual_linker = env::var_os("RUSTC_LINKER").is_none()
        && !flags.contains("linker")
        && !flags.contains("fuse-ld");
    if is("CARGO_CFG_TARGET_OS", "linux") && is("PROFILE", "release") && has_usual_linker {
        println!("cargo::rerun-if-changed={START_UP_ORDER}");
        println!("cargo::rustc-link-arg-bins=-T{}", std::path::absolute(START_UP_ORDER)?.display());
    }
    Ok(())
}

fn glibc_minor_version() -> Option<u32> {
    let output = Command::new("getconf").arg("GNU_LIBC_VERSION").output().ok()?;
    String::from_utf8(output.stdout).ok()?.trim().strip_prefix("glibc 2.")?.parse().ok()
}
