//! What only the tray app asks of the engine. The rest is tested through the `hubport` program.

use std::fs;
use std::time::Duration;

use hubport_connectors::{
    ActivityQuery, Caller, ConnectorConfig, FilesystemConfig, Permission, Via,
};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{CsvFormat, Engine, Error, Home, Role, ShareState, StartError};

struct Fixture {
    folder: TempDir,
    home: Home,
}

impl Fixture {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        fs::create_dir_all(folder.path().join("docs/Angebote")).unwrap();
        for name in ["a.txt", "b.tmp", ".env"] {
            fs::write(folder.path().join("docs").join(name), "text").unwrap();
        }
        let home = Home::under(folder.path().join("home"), folder.path().join("hubport"));
        Self { folder, home }
    }

    fn config(&self, change: impl FnOnce(&mut FilesystemConfig)) -> ConnectorConfig {
        let path = Some(self.folder.path().join("docs"));
        let mut config =
            FilesystemConfig { path, permission: Permission::Full, ..Default::default() };
        change(&mut config);
        ConnectorConfig::Filesystem(config)
    }

    async fn start(&self, role: Role) -> Result<Engine, StartError> {
        Engine::start(self.home.clone(), role).await
    }

    async fn start_with_share(&self) -> Engine {
        let engine = self.start(Role::Tray).await.unwrap();
        engine.add_share("docs", self.config(|_| {})).await.unwrap();
        engine
    }
}

async fn write(engine: &Engine) -> Result<Value, String> {
    let caller = Caller { via: Via::Local, on_request: None };
    let gate = engine.served("docs").unwrap().gate;
    gate.call(&caller, "write_file", json!({"path": "a.txt", "content": "new"})).await
}

#[tokio::test]
async fn the_tray_takes_over_from_a_headless_engine_and_yields_to_nobody() {
    let fixture = Fixture::new();
    let headless = fixture.start(Role::Headless).await.unwrap();
    headless.add_share("docs", fixture.config(|_| {})).await.unwrap();

    let tray = fixture.start(Role::Tray).await.unwrap();
    headless.stopped().await;
    assert!(matches!(headless.retry().await, Err(Error::Stopped)));
    assert_eq!(tray.snapshots().borrow().shares[0].name, "docs");
    for role in [Role::Tray, Role::Headless] {
        assert!(matches!(fixture.start(role).await, Err(StartError::AlreadyRunning)));
    }
    tray.shutdown().await;
}

#[tokio::test]
async fn an_edit_holds_and_is_published_before_the_command_returns() {
    let fixture = Fixture::new();
    let engine = fixture.start_with_share().await;
    write(&engine).await.unwrap();

    let narrowed = fixture.config(|config| config.permission = Permission::ReadOnly);
    engine.update_share("docs", narrowed.clone()).await.unwrap();
    assert!(write(&engine).await.unwrap_err().contains("read-only"));
    assert_eq!(engine.snapshots().borrow().shares[0].config, narrowed);

    let empty = fixture.config(|config| config.path = None);
    assert!(matches!(engine.update_share("docs", empty).await, Err(Error::Config { .. })));
    engine.set_enabled("docs", false).await.unwrap();
    assert_eq!(engine.snapshots().borrow().shares[0].state, ShareState::Off);
    engine.shutdown().await;
}

#[tokio::test]
async fn the_preview_hides_what_the_assistant_cannot_see_and_works_while_off() {
    let fixture = Fixture::new();
    let engine = fixture.start_with_share().await;
    let config = fixture.config(|config| {
        config.exclude = vec!["*.tmp".to_owned()];
        config.tools = Some(vec!["search_files".to_owned()]);
    });
    engine.update_share("docs", config).await.unwrap();
    engine.set_enabled("docs", false).await.unwrap();

    let preview = engine.preview("docs", "").await.unwrap();
    let mut seen: Vec<_> = preview.entries.iter().map(|e| (e.path.as_str(), e.is_folder)).collect();
    seen.sort();
    assert_eq!(seen, [("Angebote", true), ("a.txt", false)]);
    engine.shutdown().await;
}

#[tokio::test]
async fn activity_and_last_use_outlast_a_restart() {
    let fixture = Fixture::new();
    let engine = fixture.start_with_share().await;
    write(&engine).await.unwrap();
    engine.shutdown().await;

    let engine = fixture.start(Role::Tray).await.unwrap();
    let mut snapshots = engine.snapshots();
    let used = snapshots.wait_for(|snapshot| snapshot.shares[0].activity.last_used.is_some());
    drop(tokio::time::timeout(Duration::from_secs(60), used).await.unwrap().unwrap());
    let file = fixture.folder.path().join("activity.csv");
    let export =
        engine.export_activity(ActivityQuery::default(), file.clone(), CsvFormat::default());
    assert_eq!(export.await.unwrap(), 1);
    assert!(fs::read_to_string(file).unwrap().contains(r#""write_file","/a.txt","ok""#));
    engine.shutdown().await;
}

#[tokio::test]
async fn settings_that_become_unreadable_close_every_share_and_are_kept_by_a_reset() {
    let fixture = Fixture::new();
    let engine = fixture.start_with_share().await;
    engine.reset_settings().await.unwrap();
    let gate = engine.served("docs").unwrap().gate;

    let file = fixture.home.settings_file();
    fs::write(&file, "{ damaged").unwrap();
    engine.retry().await.unwrap();
    assert!(engine.snapshots().borrow().settings_problem.is_some());
    let caller = Caller { via: Via::Local, on_request: None };
    assert!(gate.call(&caller, "read_file", json!({"path": "a.txt"})).await.is_err());

    engine.reset_settings().await.unwrap();
    assert!(engine.snapshots().borrow().settings_problem.is_none());
    let mut files = fs::read_dir(file.parent().unwrap()).unwrap().flatten();
    assert!(files.any(|kept| fs::read(kept.path()).is_ok_and(|bytes| bytes == b"{ damaged")));
    engine.shutdown().await;
}
