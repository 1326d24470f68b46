//! From an event to the end of the automation that handles it.

use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::json;

use crate::Bench;
use crate::mcp::Client;
use crate::programs;
use crate::report::describe_time;

const EVENTS: u32 = 1000;
const INDEX: &str =
    "const { id } = automation.event; await addChunks([{ id, text: `Akte ${id}` }])";

pub fn run(bench: &mut Bench) -> Result<()> {
    let mut share = bench.programs.share(|add| add.arg("js-executor"))?;
    let add = ["automation", "add", "index", "--share=bench", "--on-event=file", "--code", INDEX];
    programs::run(&mut bench.programs.hubport(share.home.path(), &add))?;

    let started = Instant::now();
    for id in 1..=EVENTS {
        share.client.call("event_dispatch", &json!({"type": "file", "id": id.to_string()}))?;
    }
    // They are handled in their order.
    while !is_indexed(&mut share.client, EVENTS)? {
        ensure!(started.elapsed() < Duration::from_secs(120), "the events were not handled");
        sleep(Duration::from_millis(10));
    }
    let what = "1,000 events, each dispatched and then indexed by a script";
    bench.report.add_cost("automation-events", what, describe_time(started.elapsed()), None);
    Ok(())
}

fn is_indexed(client: &mut Client, id: u32) -> Result<bool> {
    let (_, result) = client.call("rag_search", &json!({"query": id.to_string()}))?;
    Ok(result["structuredContent"]["chunks"][0].is_object())
}
