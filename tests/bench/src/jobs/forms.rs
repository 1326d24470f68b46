//! Resolving and launching forms. There is no peer, so the rows show costs.

use std::fs;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use crate::Bench;
use crate::mcp::Client;
use crate::programs::HUBPORT;
use crate::race::Race;
use crate::report::describe_time;

/// Every row has a rule and an expression that reads a parent.
const FORMS: &str = r#"
- name: small
  type: command
  command: [echo, $(site)]
  fields: [{ name: site, type: enum, values: [shop, blog], required: true }]
- name: nested
  type: command
  command: [cat, $(__values_file__)]
  fields:
    - { name: site, type: text, default: ulm }
    - { name: vms, type: list, subform: vm }
- name: vm
  type: subform
  fields:
    - { name: host, type: text, required: true, regex: '^[a-z0-9]+$' }
    - { name: fqdn, type: local_out, expression: "'$(host).$(__parent__.site)'" }
    - { name: disks, type: list, subform: disk }
- name: disk
  type: subform
  fields:
    - { name: size, type: number, required: true, minValue: 1 }
    - { name: tag, type: local_out, expression: "'$(__parent__.__parent__.site)-$(__parent__.host)-$(size)'" }
"#;
const ROWS: [usize; 4] = [50, 125, 250, 500];
const ROWS_PER_VM: usize = 5;
/// How much more a row may cost among the most rows than among the fewest.
const LINEAR: f64 = 1.25;

pub fn run(bench: &mut Bench) -> Result<()> {
    let (home, folder) = (bench.programs.scratch()?, bench.programs.scratch()?);
    fs::write(folder.path().join("forms.yml"), FORMS)?;
    let mut command = bench.programs.hubport(home.path(), &["forms-connector", "--forms"]);
    command.arg(folder.path());
    let small = json!({"form": "small", "values": {"site": "shop"}});

    if bench.wants("forms-resolve") {
        let mut client = Client::start(&mut command)?;
        let time = median(|| Ok(resolve(&mut client, &small)?.0))?;
        bench.report.add_cost(
            "forms-resolve",
            "Resolve a form of one field",
            describe_time(time),
            None,
        );
    }
    if bench.wants("forms-launch") {
        let mut client = Client::start(&mut command)?;
        let time = median(|| launch(&mut client, &small))?;
        bench.report.add_cost(
            "forms-launch",
            "Launch `echo` and read its job",
            describe_time(time),
            None,
        );
    }
    if bench.wants("forms-rows") {
        // In turns, so that a change in the machine's load does not pass for a trend.
        let mut race = Race::new();
        for rows in ROWS {
            let (mut client, request) = (Client::start(&mut command)?, nested(rows));
            race.add(HUBPORT, move |_| {
                let (time, output) = resolve(&mut client, &request)?;
                let last = rows / ROWS_PER_VM - 1;
                ensure!(
                    output["vms"][last]["disks"][3]["tag"] == format!("ulm-vm{last}-4"),
                    "wrong rows"
                );
                Ok(time)
            });
        }
        let mut first = None;
        for (rows, (_, time)) in ROWS.into_iter().zip(race.run()) {
            let time = time?;
            let each = time / rows as u32;
            let is_linear = first.map(|first| each.div_duration_f64(first) <= LINEAR);
            first.get_or_insert(each);
            bench.report.add_cost(
                &format!("forms-rows-{rows}"),
                &format!("Resolve {rows} nested rows"),
                format!("{}, {} a row", describe_time(time), describe_time(each)),
                is_linear.map(|holds| ("linear", holds)),
            );
        }
    }
    Ok(())
}

fn nested(rows: usize) -> Value {
    let disks: Vec<_> = (1..ROWS_PER_VM).map(|size| json!({"size": size})).collect();
    let vms = (0..rows / ROWS_PER_VM).map(|it| json!({"host": format!("vm{it}"), "disks": disks}));
    json!({"form": "nested", "values": {"vms": vms.collect::<Value>()}})
}

fn resolve(client: &mut Client, request: &Value) -> Result<(Duration, Value)> {
    let (time, mut result) = client.call("resolve_field", request)?;
    ensure!(result["structuredContent"]["complete"] == true, "the form is not complete");
    Ok((time, result["structuredContent"]["modeledExtravars"].take()))
}

fn launch(client: &mut Client, request: &Value) -> Result<Duration> {
    let started = Instant::now();
    let id = client.call("launch_job", request)?.1["structuredContent"]["id"].take();
    let (_, job) = client.call("get_job", &json!({"id": id, "wait_seconds": 10}))?;
    ensure!(job["structuredContent"]["output"] == "shop\n", "wrong output");
    Ok(started.elapsed())
}

fn median(mut attempt: impl FnMut() -> Result<Duration>) -> Result<Duration> {
    let mut race = Race::new();
    race.add(HUBPORT, |_| attempt());
    race.run().remove(0).1
}
