//! A folder to share, and what tests ask about it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Client, Scratch};

pub struct Office {
    pub scratch: Scratch,
    pub root: PathBuf,
}

impl Office {
    pub fn new() -> Office {
        let scratch = Scratch::new();
        Office { root: scratch.folder("Ablage"), scratch }
    }

    /// Each file holds its own path.
    pub fn with(paths: &[&str]) -> Office {
        let office = Office::new();
        paths.iter().for_each(|path| drop(office.put(path, path)));
        office
    }

    pub fn put(&self, path: &str, content: impl AsRef<[u8]>) -> PathBuf {
        self.scratch.write(&format!("Ablage/{path}"), content)
    }

    pub fn at(&self, path: &str) -> PathBuf {
        self.root.join(path).components().collect()
    }

    #[track_caller]
    pub fn bytes(&self, path: &str) -> Vec<u8> {
        fs::read(self.at(path)).unwrap()
    }

    #[track_caller]
    pub fn text(&self, path: &str) -> String {
        String::from_utf8(self.bytes(path)).unwrap()
    }

    pub fn command(&self, flags: &[&str]) -> Command {
        self.scratch.hubport(
            &[&["filesystem-connector", "--path", self.root.to_str().unwrap()], flags].concat(),
        )
    }

    pub fn serve(&self, flags: &[&str]) -> Client {
        Client::start(&mut self.command(flags))
    }

    pub fn full(&self) -> Client {
        self.serve(&["--permission", "full"])
    }

    /// Bound by file permissions even if the tests run as root.
    #[cfg(target_os = "linux")]
    pub fn unprivileged(&self, flags: &[&str]) -> Client {
        use std::os::unix::fs::MetadataExt;
        if fs::metadata(&self.root).unwrap().uid() != 0 {
            return self.serve(flags);
        }
        let plain = self.command(flags);
        let mut command = self.scratch.command("setpriv");
        Client::start(
            command.arg("--bounding-set=-all").arg(plain.get_program()).args(plain.get_args()),
        )
    }

    /// The flag value for a volume on a new folder beside the share.
    pub fn volume(&self, name: &str, folder: &str) -> String {
        format!("{name}={}", self.scratch.folder(folder).display())
    }

    #[track_caller]
    pub fn undo(&self, change: &Value) {
        self.scratch.run(&["undo", &change["change_id"].to_string()]);
    }

    #[track_caller]
    pub fn undo_error(&self, change: &Value) -> String {
        self.scratch.fail(&["undo", &change["change_id"].to_string()])
    }

    pub fn activity(&self) -> Vec<Value> {
        serde_json::from_value(self.scratch.json(&["activity", "--json"])).unwrap()
    }

    pub fn tree(&self) -> Tree {
        tree(&self.root)
    }
}

/// Every entry with its permissions, and its content and time or its target.
pub type Tree = BTreeMap<String, String>;

pub fn tree(folder: &Path) -> Tree {
    let mut entries = Tree::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let (name, path, metadata) = (
            entry.file_name().to_string_lossy().into_owned(),
            entry.path(),
            entry.metadata().unwrap(),
        );
        let what = if metadata.is_symlink() {
            format!("link to {:?}", fs::read_link(&path).unwrap())
        } else if metadata.is_dir() {
            entries.extend(
                tree(&path).into_iter().map(|(inner, what)| (format!("{name}/{inner}"), what)),
            );
            format!("folder {:?}", metadata.permissions())
        } else {
            let content = fs::read(&path).unwrap();
            format!(
                "{:?} {:?} {}",
                metadata.permissions(),
                metadata.modified().unwrap(),
                String::from_utf8_lossy(&content)
            )
        };
        entries.insert(name, what);
    }
    entries
}

/// The paths in a listing or a search result.
#[track_caller]
pub fn paths(result: &Value) -> Vec<String> {
    let items = result["entries"].as_array().or(result["matches"].as_array()).unwrap();
    items.iter().map(|item| item["path"].as_str().unwrap().to_owned()).collect()
}

#[track_caller]
pub fn read(client: &mut Client, path: &str) -> String {
    client.call_text("read_file", json!({"path": path}))
}

#[track_caller]
pub fn write(client: &mut Client, path: &str, content: &str) -> Value {
    client.call("write_file", json!({"path": path, "content": content}))
}

#[track_caller]
pub fn search(client: &mut Client, content: &str) -> Vec<String> {
    paths(&client.call("search_files", json!({"content": content, "limit": 10_000})))
}

#[track_caller]
pub fn everything(client: &mut Client) -> Vec<String> {
    paths(&client.call("list_directory", json!({"recursive": true, "include_hidden": true})))
}

/// The call must fail with a message that has `words` in it.
#[track_caller]
pub fn refuses(client: &mut Client, tool: &str, arguments: Value, words: &str) {
    let message = client.call_error(tool, arguments.clone());
    assert!(message.contains(words), "{tool} {arguments}: {message}");
}

/// Every way of reading or changing `path`. `other` is a file that may be used freely.
pub fn every_use(path: &str, other: &str) -> Vec<(&'static str, Value)> {
    vec![
        ("read_file", json!({"path": path})),
        ("read_file", json!({"path": path, "base64": true})),
        ("get_file_info", json!({"path": path})),
        ("list_directory", json!({"path": path})),
        ("glob_files", json!({"path": path, "pattern": "*"})),
        ("search_files", json!({"path": path, "content": "e"})),
        ("copy_file", json!({"source": path, "destination": "kopie", "recursive": true})),
        ("write_file", json!({"path": path, "content": "x"})),
        ("write_file", json!({"path": path, "content": "x", "append": true})),
        (
            "edit_file",
            json!({"path": path, "edits": [{"old_text": "e", "new_text": "x"}], "dry_run": true}),
        ),
        ("create_directory", json!({"path": path, "parents": true})),
        ("copy_file", json!({"source": other, "destination": path, "overwrite": true})),
        ("move_file", json!({"source": other, "destination": path, "overwrite": true})),
        ("move_file", json!({"source": path, "destination": "verschoben"})),
        ("delete_file", json!({"path": path, "recursive": true})),
    ]
}

pub fn pick<'a>(random: &mut fastrand::Rng, choices: &[&'a str]) -> &'a str {
    choices[random.usize(..choices.len())]
}
