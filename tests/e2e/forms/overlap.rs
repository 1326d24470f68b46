//! Forms and writable folders stay apart, whichever comes first and however it is set up.

use std::fs;

use serde_json::json;

use super::{Desk, assert_has, form_text};
use crate::support::{Scratch, finish, wait_until};

const REFUSAL: &str = "lets the assistant write";
const FORMS: &str = "forms-connector --forms forms";

fn with_forms() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("forms/f.yml", form_text(""));
    scratch
}

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

fn writable(folder: &str) -> String {
    format!("filesystem-connector --permission full --path {folder}")
}

#[test]
fn saving_or_starting_the_second_of_the_two_is_refused() {
    let writers = [
        writable("."),
        writable("forms"),
        writable("FORMS/"),
        writable("forms/scripts"),
        writable("other --volume all=."),
        "sandbox --workspace forms".into(),
        "js-executor --workspace .".into(),
    ];
    for writer in &writers {
        for (first, second) in [(FORMS, writer.as_str()), (writer, FORMS)] {
            let scratch = with_forms();
            scratch.run(&words(&format!("share add first {first}")));
            scratch.run(&words("share disable first"));
            assert_has(scratch.fail(&words(&format!("share add second {second}"))), REFUSAL);
            assert_has(scratch.fail(&words(second)), REFUSAL);
            assert_eq!(scratch.json(&words("share list --json")).as_array().unwrap().len(), 1);
        }
    }
}

#[test]
fn hubports_own_workspaces_count() {
    let scratch = with_forms();
    scratch.run(&words("share add scripts js-executor"));
    assert_has(scratch.fail(&words("forms-connector --forms hubport/data/chats")), REFUSAL);
    scratch.run(&words(&format!("share add tasks {FORMS}")));
}

#[test]
fn folders_that_are_only_read_or_only_near_are_fine() {
    let scratch = with_forms();
    let others = [
        "filesystem-connector --path .",
        &writable("forms2"),
        &writable("other --volume all=.:ro"),
    ];
    for (number, connector) in [FORMS].into_iter().chain(others).enumerate() {
        scratch.run(&words(&format!("share add s{number} {connector}")));
    }
    assert_has(Desk::open(scratch).run(json!({})), "hubport");
}

#[test]
fn connectors_that_run_alone_count_while_they_run() {
    let (scratch, writer) = (with_forms(), writable("."));
    for (first, second) in [(FORMS, writer.as_str()), (&writer, FORMS)] {
        let running = scratch.client(&words(first));
        wait_until("the second to be refused", || {
            finish(&mut scratch.hubport(&words(second)), "").stderr.contains(REFUSAL)
        });
        assert_has(scratch.fail(&words(&format!("share add s {second}"))), REFUSAL);
        drop(running);
        assert!(!scratch.client(&words(second)).tool_names().is_empty());
    }
}

#[test]
fn settings_edited_by_hand_stop_the_forms_until_they_are_mended() {
    let mut desk = Desk::with_fields("");
    desk.scratch.run(&words(&format!("share add tasks {FORMS} --approve never")));
    desk.scratch.run(&words("share add docs filesystem-connector --path ."));
    let settings = desk.scratch.home().join("config/settings.json");
    fs::write(&settings, fs::read_to_string(&settings).unwrap().replace("read-only", "full"))
        .unwrap();
    assert_has(&desk.refusal(json!({}), "access_denied")["message"], REFUSAL);

    let _engine = desk.scratch.start_engine();
    assert_has(&desk.scratch.wait_for_state("tasks", "attention")["detail"], "`docs`");
    desk.client = desk.scratch.client(&["connect", "tasks"]);
    desk.failure("list_forms", json!({}), "access_denied");
    desk.refusal(json!({}), "access_denied");
    desk.scratch.run(&words("share remove docs"));
    desk.scratch.wait_for_state("tasks", "local");
    assert_has(desk.run(json!({})), "hubport");
}

#[cfg(unix)]
#[test]
fn links_are_followed_also_when_they_change() {
    use std::os::unix::fs::symlink;

    let scratch = with_forms();
    let (docs, top) = (scratch.folder("docs"), scratch.path().to_owned());
    scratch.run(&words(&format!("share add docs {}", writable("docs"))));
    symlink(scratch.folder("docs/inner"), top.join("into")).unwrap();
    symlink("../forms", docs.join("out")).unwrap();
    symlink("docs/out", top.join("through")).unwrap();
    for folder in ["into", "docs/out", "through", "forms/../docs/new"] {
        assert_has(scratch.fail(&["share", "add", "tasks", "forms", "--forms", folder]), REFUSAL);
    }

    let mut desk = Desk::open(scratch);
    desk.run(json!({}));
    fs::rename(top.join("forms/f.yml"), docs.join("f.yml")).unwrap();
    symlink(docs.join("f.yml"), top.join("forms/f.yml")).unwrap();
    desk.refusal(json!({}), "access_denied");
    fs::remove_dir_all(top.join("forms")).unwrap();
    symlink(&docs, top.join("forms")).unwrap();
    desk.refusal(json!({}), "access_denied");
}

#[cfg(unix)]
#[test]
fn a_program_or_script_in_a_writable_folder_is_not_launched() {
    let scratch = with_forms();
    scratch.folder("docs");
    scratch.write_program("docs/run.sh", "#!/bin/sh\necho ran");
    scratch.run(&words(&format!("share add docs {}", writable("docs"))));
    let mut desk = Desk::open(scratch);
    let form = |command| format!("{{ name: f, type: command, command: [{command}] }}");
    for command in ["../docs/run.sh", "sh, ../docs/run.sh", "env, sh, ../docs/run.sh"] {
        desk.scratch.write("forms/f.yml", form(command));
        assert_has(&desk.refusal(json!({}), "access_denied")["message"], REFUSAL);
    }
    desk.scratch.write("forms/f.yml", form("cat, ../docs/run.sh"));
    assert_has(desk.run(json!({})), "echo ran");
}

#[cfg(target_os = "linux")]
#[test]
fn a_writable_share_from_the_policy_counts() {
    use crate::support::{Policy, program};

    let scratch = with_forms();
    Policy::wrap(&scratch, program());
    let Some(policy) = Policy::new(&scratch) else { return };
    let managed = |line: &str| {
        finish(scratch.command(scratch.path().join("bin/hubport")).args(words(line)), "")
    };
    policy.set(json!({"WritableShares": {"Ablage": scratch.path()}}));
    assert_has(managed(FORMS).failure(), "`Ablage`");
    assert_has(managed(&format!("share add tasks {FORMS}")).failure(), "`Ablage`");
    policy.set(json!({"Shares": {"Ablage": scratch.path()}}));
    managed(&format!("share add tasks {FORMS}")).success();
}
