//! What only the tray app does with a forms share. The rest is tested through the `hubport` program.

use std::fs;

use hubport_connectors::{Caller, ConfigError, ConnectorConfig, Gate, Via};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::task::JoinHandle;

use crate::{Answer, Engine, Error, Home, Role, write_support_file};

const FORM: &str = r#"
name: f
type: command
command: [/bin/cp, $(__values_file__), "$(note).json"]
env: { PASS: "x$(p)" }
fields: [{ name: note, type: text }, { name: p, type: password }]
"#;

fn config(json: Value) -> ConnectorConfig {
    serde_json::from_value(json).unwrap()
}

async fn start(folder: &TempDir) -> (Home, Engine) {
    let forms = folder.path().join("forms");
    fs::create_dir(&forms).unwrap();
    fs::write(forms.join("f.yml"), FORM).unwrap();
    let home = Home::under(folder.path().join("home"), folder.path().join("hubport"));
    let engine = Engine::start(home.clone(), Role::Tray).await.unwrap();
    engine.add_share("tasks", config(json!({"kind": "forms", "forms": forms}))).await.unwrap();
    (home, engine)
}

fn call(gate: &Gate, tool: &'static str, arguments: Value) -> JoinHandle<Result<Value, String>> {
    let (gate, caller) = (gate.clone(), Caller { via: Via::Local, on_request: None });
    tokio::spawn(async move { gate.call(&caller, tool, arguments).await })
}

#[tokio::test]
async fn the_owner_sees_the_exact_command_and_that_one_runs() {
    let folder = TempDir::new().unwrap();
    let ((home, engine), forms) = (start(&folder).await, folder.path().join("forms"));
    let (gate, mut questions) = (engine.served("tasks").unwrap().gate, engine.attend_questions());
    // The password is chosen so that masking by text would hide the other value.
    let values = json!({"note": "Akte Meier", "p": "Meier"});
    let launched = call(&gate, "launch_job", json!({"form": "f", "values": values}));
    let question = questions.wait_for(|open| !open.is_empty()).await.unwrap()[0].clone();
    let details: Vec<_> = question.details.iter().map(|it| (it.name, it.text.as_str())).collect();
    let expected = [
        ("command", "/bin/cp ⟨values⟩ \"Akte Meier.json\""),
        ("form", "f"),
        ("working_directory", forms.to_str().unwrap()),
        ("environment", "PASS=x********"),
        ("values", "{↵\n  \"note\": \"Akte Meier\",↵\n  \"p\": \"********\"↵\n}"),
    ];
    assert_eq!(details, expected);

    fs::write(forms.join("f.yml"), FORM.replace(".json", ".edited")).unwrap();
    engine.answer(question.id, Answer::Always).await.unwrap();
    let id = launched.await.unwrap().unwrap()["id"].take();
    let job = call(&gate, "get_job", json!({"id": id, "wait_seconds": 50})).await.unwrap().unwrap();
    assert_eq!(job["status"], "success");
    let copied = fs::read_to_string(forms.join("Akte Meier.json")).unwrap();
    assert_eq!(copied.parse::<Value>().unwrap(), values);

    let (snapshot, support) = (json!(*engine.snapshots().borrow()), folder.path().join("support"));
    assert!(snapshot.to_string().contains("Akte"));
    write_support_file(&home, snapshot, &[], &support).unwrap();
    assert!(!fs::read_to_string(support).unwrap().contains("Akte"));

    let denied = call(&gate, "launch_job", json!({"form": "f", "values": values}));
    let question = questions.wait_for(|open| !open.is_empty()).await.unwrap()[0].clone();
    engine.answer(question.id, Answer::Deny).await.unwrap();
    assert!(denied.await.unwrap().unwrap_err().contains("denied"));
    assert!(!forms.join("Akte Meier.edited").exists());
    engine.shutdown().await;
}

#[tokio::test]
async fn an_edit_cannot_make_the_forms_writable() {
    let folder = TempDir::new().unwrap();
    let (_, engine) = start(&folder).await;
    let files = |path: &str, permission: &str| {
        config(
            json!({"kind": "filesystem", "path": folder.path().join(path), "permission": permission}),
        )
    };
    engine.add_share("all", files("", "read-only")).await.unwrap();
    engine.add_share("docs", files("docs", "full")).await.unwrap();
    let moved = config(json!({"kind": "forms", "forms": folder.path().join("docs/forms")}));
    for (share, edited) in
        [("all", files("", "full")), ("docs", files("forms", "full")), ("tasks", moved)]
    {
        let refused = engine.update_share(share, edited).await;
        assert!(matches!(refused, Err(Error::Config { error: ConfigError::FormsWritable { .. } })));
    }
    engine.shutdown().await;
}
