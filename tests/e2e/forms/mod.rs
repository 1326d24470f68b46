//! The forms connector.

#[cfg(unix)]
mod ansible;
#[cfg(unix)]
mod examples;
mod expressions;
mod fields;
mod files;
#[cfg(unix)]
mod jobs;
mod launching;
mod overlap;
#[cfg(unix)]
mod passwords;
mod properties;
mod rows;

use serde_json::{Value, json};

use crate::support::{Client, Scratch, assert_has, program, wait_for};

const CONNECTOR: [&str; 3] = ["forms-connector", "--forms", "forms"];

/// A connector on the folder `forms`, most often with one form named `f`.
struct Desk {
    client: Client,
    scratch: Scratch,
}

impl Desk {
    /// `fields` are the items of `f`'s list of fields. It runs a program that every system has.
    fn with_fields(fields: &str) -> Desk {
        Desk::with_file(&form_text(fields))
    }

    fn with_file(text: &str) -> Desk {
        let scratch = Scratch::new();
        scratch.write("forms/f.yml", text);
        Desk::open(scratch)
    }

    /// `forms/run` is a shell script with this body.
    #[cfg(unix)]
    fn with_script(text: &str, script: &str) -> Desk {
        let desk = Desk::with_file(text);
        desk.scratch.write_program("forms/run", &format!("#!/bin/sh\n{script}\n"));
        desk
    }

    fn open(mut scratch: Scratch) -> Desk {
        scratch.set("USER", "erika");
        Desk { client: scratch.client(&CONNECTOR), scratch }
    }

    #[track_caller]
    fn resolve(&mut self, values: Value) -> Value {
        self.client.call("resolve_field", json!({"form": "f", "values": values}))
    }

    /// The output of `f`, which must be complete.
    #[track_caller]
    fn output(&mut self, values: Value) -> Value {
        let resolved = self.resolve(values);
        assert_eq!(resolved["complete"], true, "{resolved:#}");
        resolved["modeledExtravars"].clone()
    }

    /// The structured content of a call that must fail with that code.
    #[track_caller]
    fn failure(&mut self, tool: &str, arguments: Value, code: &str) -> Value {
        let result = self.client.call_raw(tool, arguments);
        assert_eq!(result["isError"], true, "{result:#}");
        assert_eq!(result["structuredContent"]["code"], code, "{result:#}");
        result["structuredContent"].clone()
    }

    #[track_caller]
    fn refusal(&mut self, values: Value, code: &str) -> Value {
        self.failure("launch_job", json!({"form": "f", "values": values}), code)
    }

    #[track_caller]
    fn launch(&mut self, values: Value) -> Value {
        self.client.call("launch_job", json!({"form": "f", "values": values}))["id"].clone()
    }

    #[track_caller]
    fn ended(&mut self, id: &Value) -> Value {
        wait_for("the job to end", || {
            let job = self.client.call("get_job", json!({"id": id, "wait_seconds": 5}));
            (job["status"] != "running").then_some(job)
        })
    }

    /// What a job of `f` prints, which must succeed.
    #[track_caller]
    fn run(&mut self, values: Value) -> String {
        let id = self.launch(values);
        let job = self.ended(&id);
        assert_eq!(job["status"], "success", "{}", job["output"].as_str().unwrap());
        job["output"].as_str().unwrap().to_owned()
    }

    fn names(&mut self) -> Vec<String> {
        let listed = self.client.call("list_forms", json!({}));
        let forms = listed["forms"].as_array().unwrap().iter();
        forms.map(|form| form["name"].as_str().unwrap().to_owned()).collect()
    }
}

fn form_text(fields: &str) -> String {
    format!(
        "name: f\ntype: command\ncommand: [{}, --version]\nfields:\n{fields}\n",
        json!(program())
    )
}

#[track_caller]
fn field<'a>(resolved: &'a Value, name: &str) -> &'a Value {
    let found = resolved["fields"].as_array().unwrap().iter().find(|field| field["name"] == name);
    found.unwrap_or_else(|| panic!("no field {name} in {resolved:#}"))
}

/// The `type` of each rule that a field breaks.
fn broken_rules(resolved: &Value, name: &str) -> Vec<String> {
    let errors = resolved["validationErrors"][name].as_array().into_iter().flatten();
    errors.map(|error| error["type"].as_str().unwrap().to_owned()).collect()
}

/// What the owner is told of the folder `forms`: each broken form's file, line and cause.
fn broken_forms(scratch: &Scratch) -> Vec<Value> {
    scratch.write("forms/sound.yml", form_text("").replace("name: f", "name: sound"));
    scratch.run(&[&["share", "add", "tasks"], &CONNECTOR[..]].concat());
    let _engine = scratch.start_engine();
    let status = wait_for("the forms to be read", || {
        Some(scratch.status_of("tasks")).filter(|status| status["forms"].get(0).is_some())
    });
    status["broken_forms"].as_array().unwrap().clone()
}
