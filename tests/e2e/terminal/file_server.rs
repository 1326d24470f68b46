//! Serves files on loopback as the hub is assumed to, and in the ways that go wrong.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use super::KEY;
use crate::support::Scratch;

pub struct FileServer {
    pub url: String,
    requests: Arc<Mutex<Vec<(String, bool)>>>,
}

impl FileServer {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let requests = Arc::<Mutex<Vec<_>>>::default();
        let seen = requests.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let seen = seen.clone();
                thread::spawn(move || answer(stream, &seen));
            }
        });
        Self { url, requests }
    }

    /// A scratch home whose environment names this server as its hub.
    pub fn as_hub() -> (Scratch, Self) {
        let (mut scratch, server) = (Scratch::new(), Self::start());
        scratch.set("AI_HUB_URL", &server.url);
        scratch.set("AI_HUB_API_KEY", KEY);
        (scratch, server)
    }

    /// Each path that was asked for, and whether the key came with it.
    pub fn requests(&self) -> Vec<(String, bool)> {
        self.requests.lock().unwrap().clone()
    }
}

fn answer(mut stream: TcpStream, seen: &Mutex<Vec<(String, bool)>>) {
    let mut lines = BufReader::new(stream.try_clone().unwrap()).lines().map_while(Result::ok);
    let head: Vec<_> = lines.by_ref().take_while(|line| !line.is_empty()).collect();
    let Some(path) = head.first().and_then(|line| line.split(' ').nth(1)) else { return };
    let has_key = head.iter().any(|line| line.ends_with(&format!(": Bearer {KEY}")));
    seen.lock().unwrap().push((path.to_owned(), has_key));
    let rest = match path.split_once("?to=").ok_or(path) {
        Ok((_, target)) => format!("302 Found\r\nLocation: {target}\r\nContent-Length: 0\r\n\r\n"),
        Err("/f/gone") => "404 Not Found\r\nContent-Length: 0\r\n\r\n".into(),
        Err("/f/cut" | "/f/stalls") => "200 OK\r\nContent-Length: 1000\r\n\r\nthe start".into(),
        Err("/f/huge") => "200 OK\r\nContent-Length: 3000000000\r\n\r\nthe start".into(),
        Err("/login") => "200 OK\r\nContent-Type: text/html\r\nContent-Length: 0\r\n\r\n".into(),
        Err(_) => format!("200 OK\r\nContent-Length: {}\r\n\r\nbytes of {path}", path.len() + 9),
    };
    let _ = write!(stream, "HTTP/1.1 {}", rest.replacen("\r\n", "\r\nConnection: close\r\n", 1));
    if path == "/f/stalls" {
        lines.next();
    }
}
