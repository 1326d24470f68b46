#![allow(clippy::print_stdout, reason = "this is how cargo is told")]

use std::process::Command;
use std::{env, io};

const ICON: &str = "../../../icons/rendered/app.ico";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    if env::var_os("CARGO_CFG_WINDOWS").is_some() {
        return embed_windows_resources();
    }
    pack_relocations();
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

fn glibc_minor_version() -> Option<u32> {
    let output = Command::new("getconf").arg("GNU_LIBC_VERSION").output().ok()?;
    String::from_utf8(output.stdout).ok()?.trim().strip_prefix("glibc 2.")?.parse().ok()
}
