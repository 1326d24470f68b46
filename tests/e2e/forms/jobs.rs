//! Jobs: their records, their limits and their ends.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use super::{CONNECTOR, Desk, assert_has};
use crate::support::{finish, wait_for, wait_until};

const FORM: &str = r#"
name: f
type: command
command: [./run, $(__values_file__), 1.10, "$$(x)"]
fields: [{ name: t, type: text }, { name: p, type: password }]
"#;

impl Desk {
    fn wait_for_output(&mut self, id: &Value) -> String {
        wait_for("the job's first line", || {
            let job = self.client.call("get_job", json!({"id": id}));
            job["output"].as_str()?.lines().next().map(str::to_owned)
        })
    }

    fn wait_until_gone(&self, process: &str) {
        wait_until("the job's child to end", || {
            let mut ps = self.scratch.command("ps");
            let state = finish(ps.args(["-o", "stat=", "-p", process]), "").stdout;
            state.trim().is_empty() || state.trim().starts_with('Z')
        });
    }
}

#[test]
fn a_job_is_recorded_under_the_user_and_can_be_read_after_a_restart() {
    let mut desk =
        Desk::with_script(FORM, "cat \"$1\"; echo; echo \"$2 $3\"; echo oops >&2; exit 3");
    let id = desk.launch(json!({"t": "a"}));
    let mut job = desk.ended(&id);
    desk.client.finish();
    let mut desk = Desk::open(desk.scratch);
    assert_eq!(desk.client.call("get_job", json!({"id": id})), job);
    assert_eq!(desk.client.call("get_job", json!({"id": id, "tail": 1}))["output"], "oops\n");
    assert!(job["start"].take().is_string() && job["end"].take().is_string());
    let expected = json!({
        "id": 1, "form": "f", "status": "failed", "exit_code": 3, "start": null, "end": null,
        "user": "erika", "job_type": "command", "subjobs": [], "extravars": {"t": "a"},
        "step": null, "parent_id": null, "output": "{\"t\":\"a\"}\n1.10 $(x)\noops\n",
    });
    assert_eq!(job, expected);
    assert_eq!(desk.launch(json!({})), 2);
}

#[test]
fn the_values_file_is_private_and_goes_with_its_job() {
    let mut desk = Desk::with_script(FORM, "ls -l \"$1\" | cut -c1-10; printf %s \"$1\"");
    let output = desk.run(json!({}));
    let (mode, file) = output.trim().split_once('\n').unwrap();
    assert_eq!(mode, "-rw-------");
    assert!(!Path::new(file).exists());
}

#[test]
fn a_job_that_a_crash_cut_off_says_so_and_leaves_no_password() {
    let mut desk = Desk::with_script(FORM, "echo \"$1\"; exec sleep 20");
    let id = desk.launch(json!({"p": "hunter2"}));
    let file = desk.wait_for_output(&id);
    let mut other = desk.scratch.client(&CONNECTOR);
    assert_eq!(other.call("get_job", json!({"id": id}))["status"], "running");
    assert_has(fs::read_to_string(&file).unwrap(), "hunter2");
    drop((desk.client, other));

    let mut desk = Desk::open(desk.scratch);
    wait_until("the values file to go", || !Path::new(&file).exists());
    let job = desk.ended(&id);
    assert_eq!(job["status"], "aborted");
    assert_has(&job["output"], &format!("{file}\\n[Hubport ended while this job ran."));
}

#[test]
fn the_time_limit_ends_the_whole_tree() {
    let mut desk = Desk::with_script(&format!("{FORM}timeout: 3"), "sleep 100 & echo $!; wait");
    let id = desk.launch(json!({}));
    let job = desk.ended(&id);
    assert_eq!(job["status"], "failed");
    assert_has(&job["output"], "time limit of 3 s");
    let child = desk.wait_for_output(&id);
    desk.wait_until_gone(&child);
}

#[test]
fn turning_the_share_off_stops_its_jobs() {
    let mut desk = Desk::with_script(FORM, "sleep 100 & echo $!; wait");
    desk.scratch
        .run(&[&["share", "add", "tasks"], &CONNECTOR[..], &["--approve", "never"]].concat());
    let _engine = desk.scratch.start_engine();
    desk.client = desk.scratch.client(&["connect", "tasks"]);
    let id = desk.launch(json!({"t": "Vertraulich"}));
    let child = desk.wait_for_output(&id);

    let support = wait_for("the job to be listed", || {
        finish(&mut desk.scratch.hubport(&["doctor", "--support-file", "support.json"]), "");
        let text = fs::read_to_string(desk.scratch.path().join("support.json")).unwrap();
        text.contains("\"running\": 1").then_some(text)
    });
    assert!(!support.contains("Vertraulich"));

    desk.scratch.run(&["share", "disable", "tasks"]);
    desk.wait_until_gone(&child);
    desk.scratch.run(&["share", "enable", "tasks"]);
    let job = desk.ended(&id);
    assert_eq!(job["status"], "aborted");
    assert_has(&job["output"], "stopped by the owner");
}

#[test]
fn nothing_is_launched_without_a_record() {
    let mut desk = Desk::with_script(FORM, "touch ran");
    desk.run(json!({}));
    desk.client.finish();
    fs::remove_file(desk.scratch.path().join("forms/ran")).unwrap();
    let file = desk.scratch.home().join("data/jobs.sqlite");
    let mut newer = fs::read(&file).unwrap();
    // SQLite's header holds `user_version` here.
    newer[63] = 2;
    fs::write(&file, &newer).unwrap();
    for suffix in ["sqlite-wal", "sqlite-shm"] {
        let _ = fs::remove_file(file.with_extension(suffix));
    }
    let mut desk = Desk::open(desk.scratch);
    assert_has(&desk.refusal(json!({}), "internal_error")["message"], "format 2");
    assert_eq!(fs::read(&file).unwrap(), newer);
    assert!(!desk.scratch.path().join("forms/ran").exists());
}

#[test]
fn a_missing_program_is_named() {
    assert_has(
        &Desk::with_file(FORM).refusal(json!({}), "internal_error")["message"],
        "`./run` was not found",
    );
}
