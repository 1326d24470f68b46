//! The life of worker processes, watched through `/proc`.

use std::process::Command;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::{fs, thread};

use hubport_documents::{DocumentError, Format, Pool, Priority};
use serde_json::json;

use super::{Share, assert_holds, build, fixture};
use crate::support::{program, wait_for, wait_until};

fn workers_of(share: &Share) -> Vec<String> {
    let threads = fs::read_dir(format!("/proc/{}/task", share.client.pid())).unwrap().flatten();
    let children: String =
        threads.filter_map(|task| fs::read_to_string(task.path().join("children")).ok()).collect();
    children.split_whitespace().map(str::to_owned).collect()
}

fn has_ended(process: &str) -> bool {
    fs::read_to_string(format!("/proc/{process}/stat")).map_or(true, |stat| stat.contains(") Z "))
}

fn kill(process: &str) {
    assert!(Command::new("sh").args(["-c", "kill -KILL $0", process]).status().unwrap().success());
}

/// Starts a read that will not finish, and gives the request's id and the worker.
fn start_endless_read() -> (Share, u64, String) {
    let mut share =
        Share::of(&[("a.pdf", build::endless_pdf()), ("b.pdf", fixture("vertrag.pdf"))]);
    let call = json!({"name": "read_file", "arguments": {"path": "a.pdf"}});
    let id = share.client.send_request("tools/call", call);
    let worker = wait_for("a worker", || workers_of(&share).pop());
    (share, id, worker)
}

#[test]
fn a_worker_starts_late_sees_no_secret_and_is_replaced_when_killed() {
    let mut share =
        Share::of(&[("a.pdf", fixture("vertrag.pdf")), ("a.odt", fixture("vertrag.odt"))]);
    assert!(workers_of(&share).is_empty());
    share.read("a.pdf");
    let worker = wait_for("a worker", || workers_of(&share).pop());
    let environment = fs::read_to_string(format!("/proc/{worker}/environ")).unwrap();
    assert!(!environment.contains("secret-of-the-test"), "{environment}");

    kill(&worker);
    assert_holds(&share.read("a.odt"), &["Rahmenvertrag"]);
}

#[test]
fn a_worker_that_keeps_being_killed_fails_only_its_call() {
    let (mut share, id, first) = start_endless_read();
    kill(&first);
    kill(&wait_for("a second try", || workers_of(&share).into_iter().find(|id| *id != first)));
    let result = share.client.response(id).unwrap();
    assert_holds(&result.to_string(), &["\"isError\":true", "try again"]);
    assert_holds(&share.read("b.pdf"), &["Rahmenvertrag"]);
}

#[test]
fn a_busy_worker_ends_with_its_parent() {
    let (share, _, worker) = start_endless_read();
    drop(share);
    wait_until("the worker to end", || has_ended(&worker));
}

#[test]
fn cancelling_a_read_ends_its_worker() {
    let (mut share, id, worker) = start_endless_read();
    share.client.notify("notifications/cancelled", json!({"requestId": id}));
    wait_until("the worker to end", || has_ended(&worker));
    assert_holds(&share.read("b.pdf"), &["Rahmenvertrag"]);
}

#[test]
fn an_idle_worker_ends() {
    let mut share = Share::of(&[("a.pdf", fixture("vertrag.pdf"))]);
    share.read("a.pdf");
    let worker = wait_for("a worker", || workers_of(&share).pop());
    wait_until("the worker to end", || !workers_of(&share).contains(&worker));
}

#[test]
fn a_full_background_queue_holds_up_no_read_and_can_be_cancelled() {
    const CALLS: usize = 5;
    let pool = Pool::new(program().to_owned());
    let (endless, questions, is_wanted) =
        (build::endless_pdf(), AtomicUsize::new(0), AtomicBool::new(true));
    let keep_going = || {
        questions.fetch_add(1, SeqCst);
        is_wanted.load(SeqCst)
    };
    thread::scope(|scope| {
        let index = || pool.extract(Format::Pdf, &endless, Priority::Background, &keep_going);
        let calls = [(); CALLS].map(|()| scope.spawn(index));
        wait_until("all calls to wait", || questions.load(SeqCst) > 2 * CALLS);
        let read = pool.extract(Format::Rtf, br"{\rtf1 Eilig}", Priority::Interactive, &|| true);
        is_wanted.store(false, SeqCst);
        assert_eq!(read.unwrap().text, "Eilig\n");
        for call in calls {
            assert_eq!(call.join().unwrap(), Err(DocumentError::Cancelled));
        }
    });
}
