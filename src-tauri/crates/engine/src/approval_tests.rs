//! The owner's answers, given as the window gives them.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use hubport_connectors::{Caller, ConnectorConfig, FilesystemConfig, Permission, Question, Via};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::io::AsyncWriteExt;
use tokio::sync::watch;
use tokio::task::JoinHandle;

use crate::{Answer, Engine, Error, Home, Role};

const CALLER: Caller = Caller { via: Via::Local, on_request: None };
const TOUCH: &str = "echo x>> ran";

struct Owner {
    folder: TempDir,
    engine: Engine,
    questions: watch::Receiver<Vec<Arc<Question>>>,
}

type Called = JoinHandle<Result<Value, String>>;

impl Owner {
    async fn with_terminal() -> Owner {
        let owner = Owner::start(TempDir::new().unwrap()).await;
        owner.engine.add_share("share", ConnectorConfig::Terminal).await.unwrap();
        owner
    }

    async fn start(folder: TempDir) -> Owner {
        fs::create_dir_all(folder.path().join("work/below")).unwrap();
        let home = Home::under(folder.path().join("home"), folder.path().join("hubport"));
        let engine = Engine::start(home, Role::Tray).await.unwrap();
        Owner { questions: engine.attend_questions(), folder, engine }
    }

    fn work(&self) -> PathBuf {
        self.folder.path().join("work")
    }

    fn runs(&self) -> usize {
        fs::read_to_string(self.work().join("ran")).unwrap_or_default().lines().count()
    }

    fn call(&self, tool: &'static str, arguments: Value) -> Called {
        let gate = self.engine.served("share").unwrap().gate;
        tokio::spawn(async move { gate.call(&CALLER, tool, arguments).await })
    }

    fn run(&self, command: &str) -> Called {
        self.call("execute_terminal", json!({"command": command, "working_directory": self.work()}))
    }

    async fn questions(&mut self, count: usize) -> Vec<Arc<Question>> {
        soon(self.questions.wait_for(|open| open.len() == count)).await.unwrap().clone()
    }

    async fn answer(&mut self, called: Called, answer: Answer) -> Result<Value, String> {
        let id = self.questions(1).await[0].id;
        self.engine.answer(id, answer).await.unwrap();
        outcome(called).await
    }
}

async fn soon<T>(work: impl Future<Output = T>) -> T {
    tokio::time::timeout(Duration::from_secs(60), work).await.expect("it took too long")
}

async fn outcome(called: Called) -> Result<Value, String> {
    soon(called).await.unwrap()
}

#[tokio::test]
async fn the_owner_sees_all_of_a_call_and_a_denial_does_nothing() {
    let mut owner = Owner::with_terminal().await;
    let called = owner.call(
        "execute_terminal",
        json!({
            "command": "echo x>> ran \u{1b}[2K\u{202e}",
            "working_directory": owner.work(),
            "is_background": true,
            "files": [{"file_ref": "/f/1", "dest_path": "a"}, {"file_ref": "/f/2", "dest_path": "b"}],
            "output_file_paths": ["c"],
        }),
    );
    let question = owner.questions(1).await.remove(0);
    let shown: Vec<_> = question.details.iter().map(|it| (it.name, it.text.as_str())).collect();
    let expected = [
        ("command", "echo x>> ran ⟨U+001B⟩[2K⟨U+202E⟩"),
        ("working_directory", &owner.work().display().to_string()),
        ("files", "/f/1 → a↵\n/f/2 → b"),
        ("output_file_paths", "c"),
        ("is_background", "true"),
    ];
    assert_eq!(shown, expected);
    assert!(owner.answer(called, Answer::Deny).await.unwrap_err().contains("denied"));
    assert_eq!(owner.runs(), 0);
    assert!(matches!(
        owner.engine.answer(question.id, Answer::Once).await,
        Err(Error::QuestionGone)
    ));
}

#[tokio::test]
async fn once_holds_for_one_call() {
    let mut owner = Owner::with_terminal().await;
    owner.answer(owner.run(TOUCH), Answer::Once).await.unwrap();
    owner.answer(owner.run(TOUCH), Answer::Deny).await.unwrap_err();
    assert_eq!(owner.runs(), 1);
}

#[tokio::test]
async fn always_holds_for_that_exact_command_through_a_restart_until_it_is_revoked() {
    let mut owner = Owner::with_terminal().await;
    owner.answer(owner.run(TOUCH), Answer::Always).await.unwrap();
    owner.engine.shutdown().await;
    let mut owner = Owner::start(owner.folder).await;
    let folder = owner.work();
    let patient = json!({"command": TOUCH, "working_directory": folder, "timeout_seconds": 999});
    outcome(owner.call("execute_terminal", patient)).await.unwrap();

    for other in [
        json!({"command": format!("{TOUCH} && echo y"), "working_directory": folder}),
        json!({"command": TOUCH, "working_directory": folder.join("below")}),
        json!({"command": TOUCH, "working_directory": folder, "output_file_paths": ["secret"]}),
        json!({"command": TOUCH, "working_directory": folder, "files": [{"file_ref": "/f/1", "dest_path": "a"}]}),
    ] {
        owner.answer(owner.call("execute_terminal", other), Answer::Deny).await.unwrap_err();
    }
    let allowed = owner.engine.snapshots().borrow().shares[0].approval.always_allowed.clone();
    assert_eq!(allowed.iter().map(|it| &it.summary).collect::<Vec<_>>(), [TOUCH]);
    owner.engine.revoke_allowance("share", allowed[0].digest.clone()).await.unwrap();
    owner.answer(owner.run(TOUCH), Answer::Deny).await.unwrap_err();
    assert_eq!(owner.runs(), 2);
}

#[tokio::test]
async fn switching_off_or_pausing_withdraws_a_question_for_good() {
    let mut owner = Owner::with_terminal().await;
    let called = owner.run(TOUCH);
    let id = owner.questions(1).await[0].id;
    owner.engine.set_enabled("share", false).await.unwrap();
    assert!(outcome(called).await.unwrap_err().contains("turned this share off"));
    owner.engine.set_enabled("share", true).await.unwrap();
    assert!(matches!(owner.engine.answer(id, Answer::Always).await, Err(Error::QuestionGone)));

    let called = owner.run(TOUCH);
    owner.questions(1).await;
    owner.engine.pause(None).await.unwrap();
    assert!(outcome(called).await.unwrap_err().contains("paused"));
    owner.questions(0).await;
    assert_eq!(owner.runs(), 0);
}

#[tokio::test]
async fn a_client_that_cancels_withdraws_its_question() {
    let mut owner = Owner::with_terminal().await;
    let (mut client, server) = tokio::io::duplex(4096);
    let gate = owner.engine.served("share").unwrap().gate;
    tokio::spawn(async move { gate.serve(CALLER, server, tokio::io::sink()).await });
    let arguments = json!({"command": TOUCH, "working_directory": owner.work()});
    let params = json!({"name": "execute_terminal", "arguments": arguments});
    for (message, open) in [
        (json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}), 1),
        (
            json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 1}}),
            0,
        ),
    ] {
        client.write_all(format!("{message}\n").as_bytes()).await.unwrap();
        owner.questions(open).await;
    }
    assert_eq!(owner.runs(), 0);
}

#[tokio::test]
async fn questions_are_limited_and_end_with_no_when_no_one_is_left_to_ask() {
    let mut owner = Owner::with_terminal().await;
    let waiting: Vec<_> = (0..16).map(|_| owner.run(TOUCH)).collect();
    owner.questions(16).await;
    assert!(outcome(owner.run(TOUCH)).await.unwrap_err().contains("16 calls are waiting"));
    owner.questions = watch::channel(Vec::new()).1;
    for called in waiting {
        assert!(outcome(called).await.unwrap_err().contains("no one to ask"));
    }
    assert_eq!(owner.runs(), 0);
}

#[tokio::test]
async fn a_share_of_files_asks_about_the_chosen_tool_once_it_is_told_to() {
    let mut owner = Owner::start(TempDir::new().unwrap()).await;
    let path = Some(owner.work());
    let config = FilesystemConfig { path, permission: Permission::Full, ..Default::default() };
    owner.engine.add_share("share", ConnectorConfig::Filesystem(config)).await.unwrap();
    outcome(owner.call("delete_file", json!({"path": "below"}))).await.unwrap();

    owner.engine.set_approval("share", true, Some(vec!["delete_file".into()])).await.unwrap();
    outcome(owner.call("write_file", json!({"path": "ran", "content": "x"}))).await.unwrap();
    for (answer, left) in [(Answer::Deny, 1), (Answer::Once, 0)] {
        let _ = owner.answer(owner.call("delete_file", json!({"path": "ran"})), answer).await;
        assert_eq!(owner.runs(), left);
    }
}

#[cfg(unix)]
#[tokio::test]
async fn the_owner_stops_a_running_command() {
    let mut owner = Owner::with_terminal().await;
    let called = owner.run("sleep 600");
    let id = owner.questions(1).await[0].id;
    owner.engine.answer(id, Answer::Once).await.unwrap();
    let mut snapshots = owner.engine.snapshots();
    let listed = soon(snapshots.wait_for(|it| !it.shares[0].activity.running.is_empty())).await;
    let running = listed.unwrap().shares[0].activity.running[0].clone();
    owner.engine.stop_command("share", &running.id).unwrap();
    assert_eq!(outcome(called).await.unwrap()["stopped"], true);
    soon(snapshots.wait_for(|it| it.shares[0].activity.running.is_empty())).await.unwrap();
}
