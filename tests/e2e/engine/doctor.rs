use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::{fs, thread};

use serde_json::Value;

use super::{KEY, add_share, assert_has, make_certificates, with_share};
use crate::support::{Hub, Running, Scratch, finish};

fn signed_in_to(url: &str) -> Scratch {
    let mut scratch = with_share(&[]);
    scratch.set("AI_HUB_URL", url);
    scratch.set("AI_HUB_API_KEY", KEY);
    Hub::install_wrapper(&scratch.folder("bin"));
    scratch
}

/// The checks that fail. The exit code must agree.
fn failures(scratch: &Scratch) -> Vec<Value> {
    let run = finish(&mut scratch.hubport(&["doctor", "--json"]), "");
    let mut checks: Vec<Value> = serde_json::from_str(&run.stdout).unwrap();
    checks.retain(|check| check["verdict"] == "failed");
    assert_eq!(run.code, Some(i32::from(!checks.is_empty())));
    checks
}

#[track_caller]
fn assert_only_failure(scratch: &Scratch, problem: &str, detail: &str) {
    let failures = failures(scratch);
    assert_eq!(failures.iter().map(|check| &check["problem"]).collect::<Vec<_>>(), [problem]);
    assert_has(&failures[0]["detail"], detail);
}

/// Answers every request in the same way, unless it carries the key.
fn server_that_answers(answer: &'static str) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            if !lines.take_while(|line| !line.is_empty()).any(|line| line.contains(KEY)) {
                let _ = write!(stream, "HTTP/1.1 {answer}\r\nContent-Length: 0\r\n\r\n");
            }
        }
    });
    url
}

#[test]
fn local_use_is_healthy_and_a_missing_folder_is_not() {
    let scratch = with_share(&[]);
    assert!(failures(&scratch).is_empty());
    add_share(&scratch, "gone", &[]);
    fs::remove_dir_all(scratch.path().join("gone")).unwrap();
    assert_only_failure(&scratch, "folder-offline", "gone");
    let _engine = scratch.start_engine();
    assert_only_failure(&scratch, "folder-offline", "gone");
}

#[test]
fn a_hub_that_answers_passes_and_a_missing_wrapper_fails() {
    let scratch = signed_in_to(&server_that_answers("401 Unauthorized"));
    assert!(failures(&scratch).is_empty());
    fs::remove_dir_all(scratch.folder("bin")).unwrap();
    assert_only_failure(&scratch, "wrapper-missing", "ai-hub-cli");
    assert_only_failure(
        &signed_in_to(&server_that_answers("502 Bad Gateway")),
        "hub-unreachable",
        "502",
    );
}

#[test]
fn a_proxy_that_wants_a_sign_in_is_named() {
    let proxy =
        server_that_answers("407 Proxy Authentication Required\r\nProxy-Authenticate: Negotiate");
    let hub = server_that_answers("200 OK");
    for hub in [hub.replace("http:", "https:"), hub] {
        let scratch = signed_in_to(&hub);
        scratch.run(&["set", "proxy", &proxy]);
        assert_only_failure(&scratch, "proxy-needs-sign-in", "407");
    }
}

#[test]
fn an_untrusted_certificate_names_its_issuer() {
    const SERVER: &str = "const [key, cert] = ['key.pem', 'cert.pem'].map((f) => fs.readFileSync(f));
        const server = https.createServer({ key, cert }, (_, response) => response.end());
        server.listen(0, '127.0.0.1', () => console.log(`https://127.0.0.1:${server.address().port}`));";
    let files = Scratch::new();
    make_certificates(&files);
    let mut server = Running::piped(files.command("node").args(["-e", SERVER]));
    let url = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();

    let mut scratch = signed_in_to(&url);
    assert_only_failure(&scratch, "certificate-untrusted", "issued by Inspection-CA:");
    // Only on Linux can the system's trust store be replaced for one process.
    if cfg!(target_os = "linux") {
        scratch.set("SSL_CERT_FILE", files.path().join("ca.pem"));
        assert!(failures(&scratch).is_empty());
    }
}
