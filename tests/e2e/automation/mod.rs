//! Events, chunks and automations.

mod chunks;
mod commands;
mod events;
mod failures;
mod files;
mod search;
mod triggers;

use serde_json::{Value, json};

use crate::support::{Client, Scratch, assert_has, wait_for, wait_until};

/// A home with the folder share `docs`, which allows changes, and the JS share `js`, which may use it.
struct Office(Scratch);

impl std::ops::Deref for Office {
    type Target = Scratch;

    fn deref(&self) -> &Scratch {
        &self.0
    }
}

impl Office {
    fn new() -> Self {
        let office = Self(Scratch::new());
        office.folder("docs");
        office.line("share add docs filesystem --path docs --permission full");
        office.line("share add js js-executor --use docs");
        office
    }

    /// Runs `hubport` with arguments that are split at spaces.
    #[track_caller]
    fn line(&self, line: &str) -> String {
        self.run(&line.split(' ').collect::<Vec<_>>())
    }

    /// Saves a script that runs in `js`. `flags` starts with its name.
    #[track_caller]
    fn add(&self, flags: &str, code: &str) {
        let mut arguments = vec!["automation", "add", "--share", "js", "--code", code];
        arguments.extend(flags.split(' '));
        self.run(&arguments);
    }

    fn js(&self) -> Client {
        self.client(&["connect", "js"])
    }

    #[track_caller]
    fn status(&self, name: &str) -> Value {
        let all = self.json(&["automation", "list", "--json"]);
        all.as_array().unwrap().iter().find(|it| it["name"] == name).unwrap().clone()
    }

    #[track_caller]
    fn until_state(&self, name: &str, state: &str) -> Value {
        let what = format!("{name} to be {state}");
        wait_for(&what, || Some(self.status(name)).filter(|status| status["state"] == state))
    }

    /// Oldest first.
    #[track_caller]
    fn runs(&self, name: &str) -> Vec<Value> {
        let runs = self.json(&["automation", "runs", name, "--json"]);
        runs.as_array().unwrap().iter().rev().cloned().collect()
    }

    /// What the successful runs returned, once there are at least `count`.
    #[track_caller]
    fn results(&self, name: &str, count: usize) -> Vec<Value> {
        let result =
            |run: Value| run["output"]["result"].as_str().unwrap_or("null").parse().unwrap();
        let succeeded = || self.runs(name).into_iter().filter(|run| run["outcome"] == "ok");
        wait_for(&format!("{count} runs of {name}"), || {
            Some(succeeded().map(result).collect::<Vec<Value>>()).filter(|all| all.len() >= count)
        })
    }

    #[track_caller]
    fn until_outcome(&self, name: &str, outcome: &str) {
        let is_last = || self.runs(name).last().is_some_and(|run| run["outcome"] == outcome);
        wait_until(&format!("a run of {name} to be {outcome}"), is_last);
    }
}

#[track_caller]
fn script(client: &mut Client, code: &str) -> Value {
    client.call("js_execute", json!({"code": code}))["result"].take()
}

#[track_caller]
fn dispatch(client: &mut Client, kind: &str, object: &str) -> Value {
    client.call("event_dispatch", json!({"type": kind, "objectId": object}))
}

/// The ids of the chunks that match, as they were given, the best first.
#[track_caller]
fn found(client: &mut Client, query: &str) -> Vec<String> {
    ids(&client.call("rag_search", json!({"query": query, "limit": 500})))
}

fn ids(result: &Value) -> Vec<String> {
    let chunks = result["chunks"].as_array().unwrap().iter();
    chunks.map(|chunk| chunk["sourceId"].as_str().unwrap().to_owned()).collect()
}
