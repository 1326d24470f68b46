//! Registration, with the stand-in for `ai-hub-cli`.

use std::fs;

use serde_json::json;

use super::{
    CONTENTS, KEY, a_txt, add_share, assert_has, assert_in_no_file, assert_reads, with_share,
};
use crate::support::{Hub, Running, Scratch, program};

fn signed_in() -> (Scratch, Hub) {
    let (mut scratch, hub) = (with_share(&[]), Hub::start());
    scratch.set("AI_HUB_URL", hub.url());
    scratch.set("AI_HUB_API_KEY", KEY);
    (scratch, hub)
}

fn with_wrapper() -> (Scratch, Hub) {
    let (scratch, hub) = signed_in();
    Hub::install_wrapper(&scratch.folder("bin"));
    (scratch, hub)
}

#[test]
fn a_share_is_connected_only_once_a_request_has_come_through_its_link() {
    let (scratch, hub) = with_wrapper();
    let _engine = scratch.start_engine();
    let mut link = hub.accept();
    let args = link.started["args"].as_array().unwrap();
    assert_eq!([&args[0], &args[2], &args[3]], ["mcp", "connect", "docs"]);
    assert_eq!(fs::canonicalize(args[1].as_str().unwrap()).ok(), fs::canonicalize(program()).ok());
    assert_eq!(link.started["env"]["AI_HUB_API_KEY"], KEY);

    assert_reads(&mut scratch.client(&["connect", "docs"]));
    assert_eq!(scratch.status_of("docs")["state"], "connecting");

    link.order("start", json!({}));
    assert_eq!(link.call("read_file", a_txt())["content"][0]["text"], CONTENTS);
    scratch.wait_for_state("docs", "connected");
    let activity = scratch.json(&["activity", "--json"]);
    assert_eq!([&activity[0]["via"], &activity[1]["via"]], ["hub", "local"]);
    assert_in_no_file(&scratch.home(), KEY);
    assert_in_no_file(&scratch.home().join("logs"), CONTENTS);
}

#[test]
fn a_failing_link_shows_its_last_words_returns_and_disturbs_no_other() {
    let (scratch, hub) = with_wrapper();
    let _engine = scratch.start_engine();
    let mut healthy = hub.register();
    add_share(&scratch, "other", &[]);
    let fail = || {
        let words = format!("{}\n401: key {KEY} is not valid\n", CONTENTS.repeat(9000));
        hub.accept().order("exit", json!({"code": 3, "words": words}));
    };
    let detail = crate::support::wait_for("the failure to show", || {
        fail();
        let statuses = (0..10).map(|_| scratch.status_of("other"));
        statuses
            .into_iter()
            .find(|status| status["state"] == "retrying")
            .map(|status| status["detail"].to_string())
    });
    assert_has(&detail, "exit code 3");
    assert_has(&detail, "401: key [key] is not valid");
    assert_eq!(healthy.call("read_file", a_txt())["content"][0]["text"], CONTENTS);

    crate::support::finish(
        &mut scratch.hubport(&["doctor", "--support-file", "hubport/logs/support.json"]),
        "",
    );
    assert_has(fs::read_to_string(scratch.home().join("logs/support.json")).unwrap(), "link ended");
    assert_in_no_file(&scratch.home(), KEY);
    assert_in_no_file(&scratch.home().join("logs"), "vertraulich");
}

#[test]
fn a_wrapper_that_has_lost_its_server_is_not_connected_and_is_restarted() {
    let (scratch, hub) = with_wrapper();
    let _engine = scratch.start_engine();
    let mut link = hub.register();
    scratch.wait_for_state("docs", "connected");
    link.order("dropServer", json!({}));
    link.wait_for_end();
    assert_ne!(scratch.status_of("docs")["state"], "connected");
    let _link = hub.register();
    scratch.wait_for_state("docs", "connected");
}

#[test]
fn a_pause_keeps_the_link_so_that_the_assistant_is_told() {
    let (scratch, hub) = with_wrapper();
    let _engine = scratch.start_engine();
    let mut link = hub.register();
    scratch.run(&["pause"]);
    assert_has(link.call("read_file", a_txt()), "paused");
    scratch.run(&["resume"]);
    assert_eq!(link.call("read_file", a_txt())["content"][0]["text"], CONTENTS);
}

#[test]
fn a_stubborn_wrapper_and_its_child_end_with_the_share_and_with_a_killed_engine() {
    let (scratch, hub) = with_wrapper();
    let stubborn_pair = || {
        let mut link = hub.register();
        link.order("beStubborn", json!({"withChild": true}));
        let mut child = hub.accept();
        child.order("beStubborn", json!({}));
        [link, child]
    };
    let engine = scratch.start_engine();
    let pair = stubborn_pair();
    scratch.run(&["share", "disable", "docs"]);
    pair.into_iter().for_each(|process| process.wait_for_end());

    scratch.run(&["share", "enable", "docs"]);
    let pair = stubborn_pair();
    drop(engine);
    pair.into_iter().for_each(|process| process.wait_for_end());
}

#[test]
fn a_missing_wrapper_is_named_and_noticed_when_it_appears() {
    let (mut scratch, hub) = signed_in();
    let path = scratch
        .command("")
        .get_envs()
        .find(|(name, _)| *name == "PATH")
        .unwrap()
        .1
        .unwrap()
        .to_owned();
    let later = scratch.path().join("not/there/yet");
    let folders = std::env::split_paths(&path).chain([later.clone()]);
    scratch.set("PATH", std::env::join_paths(folders).unwrap());
    let _engine = scratch.start_engine();
    assert_has(&scratch.wait_for_state("docs", "attention")["detail"], "ai-hub-cli was not found");
    assert_reads(&mut scratch.client(&["connect", "docs"]));

    fs::create_dir_all(&later).unwrap();
    Hub::install_wrapper(&later);
    let _link = hub.register();
    scratch.wait_for_state("docs", "connected");
}

#[test]
fn the_chosen_wrapper_and_proxy_take_effect_at_once() {
    let (scratch, hub) = signed_in();
    let _engine = scratch.start_engine();
    assert_has(scratch.fail(&["set", "wrapper", "docs/a.txt"]), "not a program");
    let wrapper = Hub::install_wrapper(&scratch.folder("Eigene Programme"));
    scratch.run(&["set", "wrapper", wrapper.to_str().unwrap()]);
    let direct = hub.accept();
    assert!(direct.started["env"]["HTTPS_PROXY"].is_null());

    scratch.run(&["set", "proxy", "proxy.invalid:8080"]);
    direct.wait_for_end();
    assert_eq!(hub.accept().started["env"]["HTTPS_PROXY"], "http://proxy.invalid:8080");
}

#[test]
fn an_assistant_cannot_replace_a_wrapper_that_lies_in_its_share() {
    let scratch = with_share(&["--permission", "full"]);
    // A copy, so that a failure of this test harms nothing.
    let name = format!("wrapper{}", std::env::consts::EXE_SUFFIX);
    fs::copy(program(), scratch.folder("docs").join(&name)).unwrap();
    let _engine = scratch.start_engine();
    let mut client = scratch.client(&["connect", "docs"]);
    client.call("get_file_info", json!({"path": name}));
    scratch.run(&["set", "wrapper", &format!("docs/{name}")]);
    client.call_error(
        "move_file",
        json!({"source": "a.txt", "destination": name, "overwrite": true}),
    );
    assert_reads(&mut client);
}

#[test]
fn an_insecure_hub_in_the_environment_gets_no_key() {
    let (mut scratch, _hub) = with_wrapper();
    scratch.set("AI_HUB_URL", "http://hub.invalid");
    fs::remove_dir_all(scratch.folder("bin")).unwrap();
    let _engine = scratch.start_engine();
    assert_has(&scratch.wait_for_state("docs", "attention")["detail"], "must use https");
}

#[test]
fn mcp_registers_any_server_and_gives_the_wrappers_exit_code() {
    let (scratch, hub) = with_wrapper();
    let server = ["mcp", program().to_str().unwrap(), "filesystem-connector", "--path", "docs"];
    let mut foreground = Running::piped(&mut scratch.hubport(&server));
    let mut link = hub.register();
    assert_eq!(link.started["args"], json!(server));
    assert_eq!(link.call("read_file", a_txt())["content"][0]["text"], CONTENTS);
    link.order("exit", json!({"code": 7, "words": ""}));
    assert_eq!(foreground.wait(), Some(7));

    assert_has(Scratch::new().fail(&["mcp", "server"]), "hubport login");
}

#[cfg(unix)]
#[test]
fn a_wrapper_that_only_the_login_shell_knows_is_found() {
    let (mut scratch, hub) = signed_in();
    let folder = scratch.folder("tools");
    Hub::install_wrapper(&folder);
    scratch.write("user/.profile", format!("printf Welcome; export PATH=\"$PATH\":{folder:?}"));
    scratch.set("SHELL", "/bin/sh");
    let _engine = scratch.start_engine();
    assert_has(&hub.accept().started["env"]["PATH"], folder.to_str().unwrap());
}

#[cfg(unix)]
#[test]
fn a_login_shell_that_hangs_is_given_up_on() {
    let (mut scratch, hub) = with_wrapper();
    let shell = scratch.write_program("shell", "#!/bin/sh\nsleep 600\n");
    scratch.set("SHELL", shell);
    let _engine = scratch.start_engine();
    let _link = hub.register();
    scratch.wait_for_state("docs", "connected");
}

#[cfg(unix)]
#[test]
fn a_terminated_engine_ends_its_links_and_exits_cleanly() {
    let (scratch, hub) = with_wrapper();
    let mut engine = scratch.start_engine();
    let link = hub.register();
    crate::support::finish(
        scratch.command("sh").args(["-c", &format!("kill {}", engine.0.id())]),
        "",
    )
    .success();
    assert_eq!(engine.wait(), Some(0));
    link.wait_for_end();
}

#[cfg(target_os = "linux")]
#[test]
fn links_are_restarted_when_the_clock_jumps_as_after_sleep() {
    let (scratch, hub) = with_wrapper();
    let library =
        format!("/usr/lib/{}-linux-gnu/faketime/libfaketimeMT.so.1", std::env::consts::ARCH);
    assert!(fs::exists(&library).unwrap(), "this test needs libfaketime");
    let offset = scratch.write("offset", "+0");
    let mut run = scratch.hubport(&["run"]);
    run.env("LD_PRELOAD", library).env("FAKETIME_TIMESTAMP_FILE", &offset);
    let _engine =
        Running::piped(run.envs([("FAKETIME_NO_CACHE", "1"), ("DONT_FAKE_MONOTONIC", "1")]));
    let before = hub.accept();

    fs::rename(scratch.write("next-offset", "+1h"), offset).unwrap();
    before.wait_for_end();
    assert_eq!(hub.accept().started["args"][3], "docs");
}
