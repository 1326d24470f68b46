//! The whole product under load, faults and random input. Each test has a short form and, with
//! `HUBPORT_LONG=1`, a long one. `HUBPORT_SEED` chooses other random inputs.

mod bystanders;
mod clients;
mod damage;
mod fuzz;
mod kills;
mod limits;
mod load;
mod processes;
mod stored;
mod surroundings;
mod wire;
mod writer;

use std::path::Path;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{env, thread};

use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::{Keyring, Running, Scratch, finish};
use wire::Wire;

const GREETING: &str = "Grüße";
const INSIDE: &str = "TEST_HAS_OWN_MOUNTS";

fn amount<T>(short: T, long: T) -> T {
    if env::var_os("HUBPORT_LONG").is_some() { long } else { short }
}

fn seeded() -> Rng {
    Rng::with_seed(env::var("HUBPORT_SEED").map_or(1, |seed| seed.parse().unwrap()))
}

/// A scratch home with a share `docs` that allows changes, and holds `gruss.txt`.
fn with_share() -> Scratch {
    let scratch = Scratch::new();
    add_share(&scratch, "docs");
    scratch
}

fn add_share(scratch: &Scratch, name: &str) {
    scratch.write(&format!("{name}/gruss.txt"), GREETING);
    scratch.run(&["share", "add", name, "filesystem", "--path", name, "--permission", "full"]);
}

fn greeting() -> Value {
    json!({"path": "gruss.txt"})
}

#[track_caller]
fn assert_serves(wire: &mut Wire) {
    assert_eq!(wire.text("read_file", greeting()), GREETING);
}

/// An engine that serves `docs` over HTTP too.
struct Served {
    engine: Running,
    /// `url` and `token`.
    access: Value,
    keyring: Keyring,
    scratch: Scratch,
}

impl Served {
    fn start(mut scratch: Scratch) -> Self {
        let keyring = Keyring::start(&mut scratch);
        scratch.run(&["http", "listen", "127.0.0.1:0"]);
        let engine = scratch.start_engine();
        Self {
            engine,
            access: scratch.json(&["http", "enable", "docs", "--json"]),
            keyring,
            scratch,
        }
    }
}

/// Runs the calling test again in a mount namespace of its own, where it may mount what it likes
/// without the rest of the computer seeing it.
fn with_own_mounts(test: impl FnOnce()) {
    if env::var_os(INSIDE).is_some() {
        return test();
    }
    let unshare = || {
        let mut command = Command::new("unshare");
        command.args(["--user", "--map-root-user", "--mount"]);
        command
    };
    if finish(unshare().arg("true"), "").code != Some(0) {
        return assert!(env::var_os("CI").is_none(), "user namespaces are needed");
    }
    let mut again = unshare();
    again.arg(env::current_exe().unwrap()).args(["--include-ignored", "--nocapture", "--exact"]);
    again.arg(thread::current().name().unwrap()).env(INSIDE, "1");
    let ran = again.env("HUBPORT_PROGRAM", crate::support::program()).output().unwrap();
    eprint!("{}", String::from_utf8_lossy(&ran.stderr));
    assert!(String::from_utf8_lossy(&ran.stdout).contains("1 passed"));
}

fn mount_empty_disk(at: &Path, size: &str) {
    let mut mount = Command::new("mount");
    finish(mount.args(["-n", "-t", "tmpfs", "-o", &format!("size={size}"), "none"]).arg(at), "")
        .success();
}

/// Changes, drops, doubles or cuts off some of the bytes.
fn mutate(random: &mut Rng, original: &[u8]) -> Vec<u8> {
    let mut bytes = original.to_vec();
    for _ in 0..random.usize(1..4) {
        let start = random.usize(..=bytes.len());
        let end = random.usize(start..=bytes.len().min(start + 8));
        let replacement = match random.u8(..8) {
            0 => return bytes[..start].to_vec(),
            1 | 2 => Vec::new(),
            3 | 4 => bytes[start..end].repeat(2),
            5 => (start..end).map(|_| random.u8(..)).collect(),
            _ => (start..end).filter_map(|_| random.choice(original).copied()).collect(),
        };
        bytes.splice(start..end, replacement);
    }
    bytes
}

/// Ends a scope's threads also when the test fails.
struct SetOnDrop<'a>(&'a AtomicBool);

impl Drop for SetOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// Preloaded, it changes the time for that process alone.
fn faketime_library() -> String {
    let library = format!("/usr/lib/{}-linux-gnu/faketime/libfaketimeMT.so.1", env::consts::ARCH);
    assert!(Path::new(&library).exists(), "this test needs libfaketime");
    library
}
