//! The engine, a link, a worker or a client is killed while changes and other calls are under way.

use std::collections::BTreeMap;
use std::net::TcpListener;
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

use fastrand::Rng;
use serde_json::json;

use super::processes::{Process, started_by};
use super::wire::{Answer, Wire};
use super::writer::{Writer, undo_all};
use super::{SetOnDrop, amount, bystanders, seeded, with_share};
use crate::support::{Running, Scratch, program, wait_for, wait_until};

/// Stands in for `ai-hub-cli mcp hubport connect NAME`, and joins `docs` to the test's socket.
const WRAPPER: &str = r#"#!/bin/bash
if [ "$4" = docs ]; then "${@:2}" <>"/dev/tcp/127.0.0.1/${AI_HUB_URL##*:}" >&0; else cat; fi
exit
"#;
const ROUNDS_PER_UNDO: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Victim {
    Engine,
    /// While it starts and recovers.
    StartingEngine,
    Link,
    Worker,
    Client,
}

struct Rig {
    engine: Running,
    hub: TcpListener,
    link: Option<Wire>,
    random: Rng,
    kills: BTreeMap<Victim, usize>,
    /// Those that were acknowledged.
    events: Vec<String>,
    scratch: Scratch,
}

#[test]
fn kills_tear_no_file_lose_no_undo_leave_no_process_and_show_in_the_status() {
    let mut rig = Rig::start();
    let (mut round, mut acknowledged, mut cut_off) = (0, 0, 0);
    while rig.kills.values().sum::<usize>() < amount(1, 1000) {
        let mut victims = [Victim::Engine, Victim::Link, Victim::Worker, Victim::Client].repeat(2);
        rig.random.shuffle(&mut victims);
        let mut writers = Vec::new();
        for (victim, number) in victims.into_iter().zip(round..) {
            writers.extend(rig.round(number, victim));
        }
        round += ROUNDS_PER_UNDO;

        // The calls of a vanished client end here at the latest, and the link's backoff starts anew.
        rig.scratch.run(&["share", "disable", "docs"]);
        rig.link = None;
        let newest = wait_for("every change to be settled", || {
            let log = rig.scratch.run(&["activity", "--share", "docs", "--limit", "2000"]);
            Some(log).filter(|log| !log.contains("It has not finished."))
        });
        let since_undo = newest.lines().take_while(|line| !line.contains("  undo  "));
        cut_off += since_undo.filter(|line| line.contains("was interrupted")).count();
        writers.iter().for_each(Writer::wait_until_whole);
        acknowledged += undo_all(&rig.scratch, writers);
        rig.scratch.run(&["share", "enable", "docs"]);
    }
    bystanders::wait_until_events_are_handled(&rig.scratch, &rig.events);
    kill_engine(&mut rig.engine);
    assert!(acknowledged > 0);
    eprintln!("kills: {:?}", rig.kills);
    eprintln!(
        "kills: {acknowledged} changes acknowledged and undone, {cut_off} cut off and taken back"
    );
    eprintln!("kills: {} events acknowledged and handled", rig.events.len());
}

impl Rig {
    fn start() -> Self {
        let (mut scratch, hub) = (with_share(), TcpListener::bind("127.0.0.1:0").unwrap());
        hub.set_nonblocking(true).unwrap();
        scratch.write_program("bin/ai-hub-cli", WRAPPER);
        scratch.set("AI_HUB_URL", format!("http://{}", hub.local_addr().unwrap()));
        scratch.set("AI_HUB_API_KEY", "key-of-the-test");
        bystanders::add_shares(&scratch);
        let engine = spawn_engine(&scratch);
        let (kills, events) = Default::default();
        Self { engine, hub, link: None, random: seeded(), kills, events, scratch }
    }

    fn round(&mut self, number: usize, victim: Victim) -> [Writer; 3] {
        let link = self.link.take().unwrap_or_else(|| self.await_link());
        let scratch = &self.scratch;
        let mut wires = [link, Wire::connect(scratch, "docs"), Wire::connect(scratch, "docs")];
        let client = Process::find(wires[1].process.as_ref().unwrap().0.id()).unwrap();
        let mut writers =
            [0, 1, 2].map(|it| Writer::new(scratch, format!("{number}-{it}"), self.random.fork()));

        let over = AtomicBool::new(false);
        let killed = thread::scope(|scope| {
            let _ends_the_clients = SetOnDrop(&over);
            let over = &over;
            for (writer, wire) in writers.iter_mut().zip(&mut wires) {
                scope.spawn(move || {
                    while !over.load(Relaxed) {
                        match writer.change(wire) {
                            Answer::Lost => return,
                            // An ending link cancels its calls.
                            Answer::Refused(why) => assert!(why.contains("cancelled"), "{why}"),
                            Answer::Done(_) => {}
                        }
                    }
                });
            }
            scope.spawn(move || bystanders::read_documents(scratch, over));
            scope.spawn(move || bystanders::run_commands(scratch, over));
            let events = &mut self.events;
            scope.spawn(move || events.extend(bystanders::dispatch_events(scratch, number, over)));
            thread::sleep(Duration::from_micros(self.random.u64(20_000..300_000)));
            match victim {
                Victim::Client => client.kill(),
                Victim::Link | Victim::Worker => wait_for("a victim", || {
                    self.random.choice(candidates(&self.engine, victim))?.kill().then_some(true)
                }),
                _ => kill_engine(&mut self.engine),
            }
        });
        *self.kills.entry(victim).or_default() += usize::from(killed);

        match victim {
            Victim::Engine => {
                writers.iter().for_each(Writer::assert_no_file_is_torn);
                self.restart_engine();
            }
            Victim::Link => wait_until("the status to show the loss", || {
                self.scratch.status_of("docs")["state"] != "connected"
            }),
            _ => {
                assert_eq!(self.scratch.status_of("docs")["state"], "connected");
                self.link = wires.into_iter().next();
            }
        }
        writers.iter().for_each(Writer::wait_until_whole);
        writers
    }

    fn restart_engine(&mut self) {
        assert_eq!(self.scratch.status_of("docs")["state"], "off");
        if self.random.bool() {
            let mut starting = spawn_engine(&self.scratch);
            thread::sleep(Duration::from_micros(self.random.u64(..30_000)));
            kill_engine(&mut starting);
            *self.kills.entry(Victim::StartingEngine).or_default() += 1;
        }
        self.engine = spawn_engine(&self.scratch);
    }

    /// The link comes back by itself, and counts as connected only once a request has passed.
    fn await_link(&self) -> Wire {
        let link = wait_for("a link that lives", || {
            let mut link = Wire::link(self.hub.accept().ok()?.0);
            assert_ne!(self.scratch.status_of("docs")["state"], "connected");
            matches!(link.request("ping", json!({})), Answer::Done(_)).then_some(link)
        });
        self.scratch.wait_for_state("docs", "connected");
        link
    }
}

/// In a session of its own, by which its orphans can be found.
fn spawn_engine(scratch: &Scratch) -> Running {
    let mut command = scratch.command("setsid");
    command.arg(program()).arg("run").stdin(Stdio::null()).stderr(Stdio::null());
    Running(command.spawn().unwrap())
}

fn kill_engine(engine: &mut Running) -> bool {
    let (id, family) = (engine.0.id(), started_by(engine.0.id()));
    assert_eq!(engine.0.try_wait().unwrap(), None, "the engine has ended by itself");
    engine.0.kill().unwrap();
    engine.wait();
    wait_until("all that the engine started to end", || {
        !family.iter().any(Process::lives) && started_by(id).is_empty()
    });
    true
}

/// A link is a process group: the wrapper, its guard and `hubport connect`.
fn candidates(engine: &Running, victim: Victim) -> Vec<Process> {
    let family = started_by(engine.0.id());
    let is_in_group_of = |process: &Process, command: &str| {
        family.iter().any(|other| other.group == process.group && other.command.contains(command))
    };
    let fits = |process: &&Process| match victim {
        Victim::Link => is_in_group_of(process, "connect docs"),
        _ => !is_in_group_of(process, "ai-hub-cli"),
    };
    family.iter().filter(fits).cloned().collect()
}
