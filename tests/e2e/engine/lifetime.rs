//! One engine for each user, and nothing that outlives it.

use std::path::Path;

use super::{KEY, assert_has, with_share};
use crate::support::{Scratch, program, wait_until};

#[test]
fn a_second_engine_is_refused_and_a_killed_one_is_replaced() {
    let scratch = with_share(&[]);
    let engine = scratch.start_engine();
    assert_has(scratch.fail(&["run"]), "already running");
    let mut client = scratch.client(&["connect", "docs"]);
    drop(engine);
    assert_has(client.wait().failure(), "stopped");
    let _engine = scratch.start_engine();
    scratch.wait_for_state("docs", "local");
}

/// Needs no Node, so it runs under Wine too: the wrapper's child is an engine with another home,
/// which ignores its input and can be asked whether it lives.
#[test]
fn a_wrappers_child_ends_with_its_share_and_with_a_killed_engine() {
    let (mut scratch, witness) = (with_share(&[]), Scratch::new());
    write_wrapper(&scratch, &witness.home());
    scratch.set("AI_HUB_URL", "http://127.0.0.1:1");
    scratch.set("AI_HUB_API_KEY", KEY);
    let engine = scratch.start_engine();
    wait_until("the child", || witness.engine_runs());

    scratch.run(&["share", "disable", "docs"]);
    wait_until("the child to end with the share", || !witness.engine_runs());
    scratch.run(&["share", "enable", "docs"]);
    wait_until("the child", || witness.engine_runs());

    drop(engine);
    wait_until("the child to end with the engine", || !witness.engine_runs());
}

#[cfg(unix)]
fn write_wrapper(scratch: &Scratch, home: &Path) {
    let script = format!("#!/bin/sh\nHUBPORT_HOME={home:?} {:?} run &\nwait\n", program());
    scratch.write_program("bin/ai-hub-cli", &script);
}

#[cfg(windows)]
fn write_wrapper(scratch: &Scratch, home: &Path) {
    let (home, program) = (home.display(), program().display());
    scratch
        .write("bin/ai-hub-cli.cmd", format!("@set HUBPORT_HOME={home}\r\n@\"{program}\" run\r\n"));
}
