//! A web server on loopback that tells what it was asked.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::thread;

use serde_json::{Map, Value, json};

pub struct Server {
    /// With its port.
    pub host: String,
    connections: Arc<AtomicUsize>,
}

impl Server {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server =
            Self { host: listener.local_addr().unwrap().to_string(), connections: Arc::default() };
        let connections = server.connections.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                connections.fetch_add(1, SeqCst);
                answer(stream);
            }
        });
        server
    }

    pub fn was_reached(&self) -> bool {
        self.connections.load(SeqCst) > 0
    }
}

/// `/302?TARGET` redirects, `/f/NAME` is a text, and all else is the request as JSON.
fn answer(mut stream: TcpStream) {
    let mut reader = BufReader::new(&stream);
    let lines = reader.by_ref().lines().map_while(Result::ok);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let [method, path, ..] = head[0].split(' ').collect::<Vec<_>>()[..] else { return };
    let fields = head.iter().filter_map(|line| line.split_once(": "));
    let headers: Map<_, _> =
        fields.map(|(name, value)| (name.to_lowercase(), value.into())).collect();
    let length = headers.get("content-length").and_then(Value::as_str);
    let mut body = String::new();
    reader.take(length.map_or(0, |it| it.parse().unwrap())).read_to_string(&mut body).unwrap();

    let typed = |mime| format!("200 OK\r\nContent-Type: {mime}");
    let (start, body) = match (path, path[1..].split_once('?')) {
        (_, Some((status, target))) if status.starts_with('3') => {
            (format!("{status} Moved\r\nLocation: {target}"), Vec::new())
        }
        ("/circle", _) => ("302 Moved\r\nLocation: /circle".into(), Vec::new()),
        ("/gone", _) => ("404 Not Found".into(), Vec::new()),
        ("/latin", _) => (typed("text/plain; charset=ISO-8859-1"), b"Gr\xfc\xdfe".to_vec()),
        _ if path.starts_with("/f/") => (typed("text/plain"), "Wartung\n\n Aufzug \n".into()),
        _ => {
            let told = json!({"method": method, "path": path, "headers": headers, "body": body});
            (typed("application/json"), told.to_string().into())
        }
    };
    let length = body.len();
    let head = format!("HTTP/1.1 {start}\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n");
    let _ = stream.write_all(&[head.as_bytes(), &body].concat());
}
