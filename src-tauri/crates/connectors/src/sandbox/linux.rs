//! bubblewrap: a file system, processes and a network of the command's own. Landlock would still
//! let a command list, `chmod` and `touch` the user's files.

use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};
use std::{env, fs};

use hubport_process::search_path;
use rustix::io::{FdFlags, fcntl_setfd};
use tokio::process::Command;

use super::{Cell, seccomp};

pub const PATH: &[&str] = &["/usr/local/bin", "/usr/bin", "/bin", "/usr/sbin", "/sbin"];

const PROGRAMS: [&str; 7] = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32"];
/// The starts of the names in `/etc` that programs need and that hold no secret.
const SETTINGS: [&str; 23] = [
    "ImageMagick",
    "alternatives",
    "ca-certificates",
    "crypto-policies",
    "fonts",
    "ghostscript",
    "group",
    "hosts",
    "java",
    "ld.so",
    "libreoffice",
    "localtime",
    "magic",
    "matplotlibrc",
    "mime.types",
    "nsswitch.conf",
    "os-release",
    "passwd",
    "protocols",
    "python3",
    "resolv.conf",
    "services",
    "texmf",
];
/// Private keys lie beside these.
const CERTIFICATES: [&str; 5] = [
    "/etc/ssl/certs",
    "/etc/ssl/cert.pem",
    "/etc/ssl/openssl.cnf",
    "/etc/pki/ca-trust",
    "/etc/pki/tls/certs",
];

pub fn confiner() -> Result<PathBuf, String> {
    let path = env::var_os("PATH").unwrap_or_default();
    let found = env::split_paths(&path).find_map(|folder| search_path::find_in(&folder, "bwrap"));
    found.ok_or_else(|| "bwrap was not found; install the package bubblewrap".into())
}

/// Where a command finds the workspace and its temporary folder.
pub fn inside(_workspace: &Path, _temporary: &Path) -> [PathBuf; 2] {
    ["/workspace".into(), "/tmp".into()]
}

pub fn confine(command: &mut Command, cell: &Cell, folder: &Path) -> io::Result<()> {
    // The first process of the sandbox stays in the tree's group, and takes all others with it.
    command.args(["--unshare-all", "--cap-drop", "ALL", "--hostname", "sandbox"]);
    command.args(cell.allow_network.then_some("--share-net"));
    for top in PROGRAMS {
        match fs::read_link(top) {
            Ok(target) => command.arg("--symlink").arg(target).arg(top),
            Err(_) => command.args(["--ro-bind-try", top, top]),
        };
    }
    let settings = fs::read_dir("/etc")?.flatten().filter(|entry| {
        SETTINGS
            .iter()
            .any(|start| entry.file_name().as_encoded_bytes().starts_with(start.as_ref()))
    });
    for path in settings.map(|entry| entry.path()).chain(CERTIFICATES.map(PathBuf::from)) {
        command.arg("--ro-bind-try").args([&path, &path]);
    }
    let is_visible = |it: &&PathBuf| PROGRAMS.iter().any(|top| it.starts_with(top)) && it.is_dir();
    for private in cell.private.iter().filter(is_visible) {
        command.arg("--tmpfs").arg(private);
    }
    let [workspace, temporary] = inside(&cell.workspace, &cell.temporary);
    command.arg("--bind").args([&cell.workspace, &workspace]);
    command.arg("--bind").args([&cell.temporary, &temporary]);
    // To root, much of /proc is writable without any capability.
    command.args([
        "--dev",
        "/dev",
        "--proc",
        "/proc",
        "--remount-ro",
        "/proc",
        "--remount-ro",
        "/",
    ]);

    let (filter, mut writer) = io::pipe()?;
    writer.write_all(&seccomp::filter(cell.allow_network)?)?;
    command.args(["--seccomp", &filter.as_raw_fd().to_string()]);
    // SAFETY: the closure makes one system call and allocates nothing.
    unsafe { command.pre_exec(move || Ok(fcntl_setfd(&filter, FdFlags::empty())?)) };
    command.arg("--chdir").arg(folder).arg("--").current_dir("/");
    Ok(())
}
