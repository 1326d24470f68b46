//! 32 clients at once, through `hubport connect` and over HTTP.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};
use std::{fs, thread};

use fastrand::Rng;
use serde_json::{Value, json};

use super::processes::{Usage, usage};
use super::wire::{Answer, Wire};
use super::{Served, SetOnDrop, add_share, amount, assert_serves, greeting, seeded, with_share};
use crate::documents::build::endless_pdf;
use crate::filesystem::office::paths;
use crate::support::{Scratch, wait_until};

const CLIENTS: usize = 32;
const TOPICS: usize = 40;
const SAMPLES: u32 = 120;

/// What one client did.
#[derive(Default)]
struct Tally {
    times: BTreeMap<&'static str, Vec<Duration>>,
    appended: Vec<String>,
    increments: usize,
}

#[test]
fn many_clients_get_right_answers_lose_no_write_and_leak_nothing() {
    let (scratch, mut random) = (with_share(), seeded());
    (0..archive_size()).for_each(|it| drop(scratch.write(&format!("docs/{}", name(it)), text(it))));
    let (log, counter) = (scratch.write("docs/log.txt", ""), scratch.write("docs/zahl.txt", "0"));
    add_share(&scratch, "schalter");
    let served = Served::start(scratch);
    let (idle, over) = (usage(&served.engine), AtomicBool::new(false));
    let duration = Duration::from_secs(amount(4, 600));

    let (samples, tallies): (Vec<Usage>, Vec<Tally>) = thread::scope(|scope| {
        let (ends_the_clients, served, over) = (SetOnDrop(&over), &served, &over);
        let clients = (0..CLIENTS).map(|number| (number, random.fork()));
        let mut clients: Vec<_> = clients
            .map(|(number, random)| scope.spawn(move || work(served, number, random, over)))
            .collect();
        clients.push(scope.spawn(|| toggle(&served.scratch, over)));
        let samples = (0..SAMPLES).take_while(|_| !clients.iter().any(|it| it.is_finished()));
        let samples = samples.map(|_| thread::sleep(duration / SAMPLES));
        let samples = samples.map(|()| usage(&served.engine)).collect();
        drop(ends_the_clients);
        (samples, clients.into_iter().map(|client| client.join().unwrap()).collect())
    });

    let mut appended: Vec<_> = tallies.iter().flat_map(|tally| &tally.appended).collect();
    let log = fs::read_to_string(log).unwrap();
    let mut lines: Vec<_> = log.split_inclusive('\n').collect();
    appended.sort();
    lines.sort();
    assert!(lines == appended, "{} lines after {} appends", lines.len(), appended.len());
    let increments: usize = tallies.iter().map(|tally| tally.increments).sum();
    assert_eq!(fs::read_to_string(counter).unwrap(), increments.to_string());

    wait_until("the clients' sockets to close", || usage(&served.engine).sockets <= idle.sockets);
    // The indexes and the log stay open.
    wait_until("their files to close", || usage(&served.engine).handles <= idle.handles + 20);
    report(&tallies, duration);
    for (what, figure) in [
        ("MiB", (|it| it.memory_mib) as fn(&Usage) -> usize),
        ("handles", |it| it.handles),
        ("threads", |it| it.threads),
    ] {
        let quarters = samples.chunks(samples.len() / 4);
        let medians: Vec<_> = quarters
            .map(|it| quantile(&mut it.iter().map(figure).collect::<Vec<_>>(), 50))
            .collect();
        eprintln!("load: median {what} in each quarter: {medians:?}");
        // Abandoned HTTP sessions gather for the first five minutes, and the short form ends sooner.
        assert!(amount(true, false) || medians[3] <= medians[2] * 11 / 10, "{what} grew");
    }
}

#[test]
fn searches_that_do_not_end_hold_up_neither_a_read_nor_a_toggle() {
    let scratch = with_share();
    scratch.write("docs/endlos.pdf", endless_pdf());
    let _engine = scratch.start_engine();
    let mut client = scratch.client(&["connect", "docs"]);
    let search = json!({"name": "search_files", "arguments": {"content": "Wort"}});
    let searches = [(); 40].map(|()| client.send_request("tools/call", search.clone()));

    client.call("read_file", greeting());
    client.call("write_file", json!({"path": "neu.txt", "content": "neu"}));
    assert_serves(&mut Wire::connect(&scratch, "docs"));
    scratch.run(&["share", "disable", "docs"]);
    // A search that had ended before the toggle would have another answer.
    for id in searches {
        assert!(client.response(id).unwrap().to_string().contains("turned this share off"));
    }
}

fn work(served: &Served, number: usize, mut random: Rng, over: &AtomicBool) -> Tally {
    let open = || match number % 4 {
        0 => Wire::http_session(&served.access),
        1 => Wire::http_stateless(&served.access),
        _ => Wire::connect(&served.scratch, "docs"),
    };
    let (mut wire, mut tally, own) = (open(), Tally::default(), format!("eigen/{number}.txt"));
    for step in (0..).take_while(|&step| step < 10 || !over.load(Relaxed)) {
        let (started, file) = (Instant::now(), random.usize(..archive_size()));
        let mark = format!("Marke{number}x{step}x");
        let kind = match random.u8(..100) {
            0..50 => {
                assert_eq!(wire.text("read_file", json!({"path": name(file)})), text(file));
                "read"
            }
            50..65 => {
                let topic = file % TOPICS;
                let query = json!({"content": format!("thema{topic}x"), "limit": 1000});
                let expected: Vec<_> = (topic..archive_size()).step_by(TOPICS).map(name).collect();
                assert_eq!(found(&mut wire, query), expected);
                "search"
            }
            65..70 => {
                let listed = wire.result("glob_files", json!({"pattern": format!("{file:05}.*")}));
                assert_eq!(paths(&listed), [name(file)]);
                "glob"
            }
            70..82 => {
                wire.result("write_file", json!({"path": own, "content": mark}));
                assert_eq!(wire.text("read_file", json!({"path": own})), mark);
                assert_eq!(found(&mut wire, json!({"content": mark, "path": "eigen"})), [&*own]);
                "write, read and find"
            }
            82..91 => {
                let line = format!("{number} {step}\n");
                wire.result(
                    "write_file",
                    json!({"path": "log.txt", "content": line, "append": true}),
                );
                tally.appended.push(line);
                "append to one file"
            }
            91..99 => {
                tally.increments += usize::from(increment(&mut wire));
                "increment one number"
            }
            _ => {
                wire = open();
                "leave without a word"
            }
        };
        tally.times.entry(kind).or_default().push(started.elapsed());
    }
    tally
}

/// Says whether nobody else was faster.
fn increment(wire: &mut Wire) -> bool {
    let read = wire.call("read_file", json!({"path": "zahl.txt"})).done();
    let number: usize = read["content"][0]["text"].as_str().unwrap().parse().unwrap();
    let (content, version) = ((number + 1).to_string(), &read["_meta"]["version"]);
    let write = json!({"path": "zahl.txt", "content": content, "expected_version": version});
    let answer = wire.call("write_file", write);
    let is_done = matches!(answer, Answer::Done(_));
    if !is_done {
        answer.assert_refused("has changed");
    }
    is_done
}

fn toggle(scratch: &Scratch, over: &AtomicBool) -> Tally {
    let (mut wire, mut tally) = (Wire::connect(scratch, "schalter"), Tally::default());
    while !over.load(Relaxed) {
        let started = Instant::now();
        scratch.run(&["share", "disable", "schalter"]);
        tally.times.entry("toggle").or_default().push(started.elapsed());
        wire.call("read_file", greeting()).assert_refused("off");
        scratch.run(&["share", "enable", "schalter"]);
        assert_serves(&mut wire);
        thread::sleep(Duration::from_millis(500));
    }
    tally
}

fn found(wire: &mut Wire, query: Value) -> Vec<String> {
    paths(&wire.result("search_files", query))
}

fn report(tallies: &[Tally], duration: Duration) {
    let mut all = BTreeMap::<_, Vec<Duration>>::new();
    for (kind, times) in tallies.iter().flat_map(|tally| &tally.times) {
        all.entry(kind).or_default().extend(times);
    }
    eprintln!("load: {CLIENTS} clients for {duration:?}");
    for (kind, mut times) in all {
        let [median, slow] = [50, 99].map(|percent| quantile(&mut times, percent));
        eprintln!("load: {:8} x {kind}: median {median:.1?}, 99% {slow:.1?}", times.len());
    }
}

fn quantile<T: Ord + Copy>(values: &mut [T], percent: usize) -> T {
    *values.select_nth_unstable(values.len() * percent / 100).1
}

fn archive_size() -> usize {
    amount(200, 4000)
}

fn name(file: usize) -> String {
    format!("archiv/{:02}/{file:05}.txt", file / 100)
}

fn text(file: usize) -> String {
    format!("Thema{}x\n{}", file % TOPICS, format!("Vorgang {file} für Müller\n").repeat(100))
}
