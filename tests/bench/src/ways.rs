//! One connector on each of its interfaces: alone, through `hubport connect`, and over HTTP.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::Value;
use tempfile::TempDir;

use crate::Bench;
use crate::http::HttpClient;
use crate::mcp::{Caller, Client};
use crate::programs::{CONNECT, HTTP, HUBPORT, Hubport, run};
use crate::race::Race;

const ROUNDS: usize = 50;
/// Only making a token needs a keyring, so one runs for just that long.
const WITH_KEYRING: &str =
    r#"printf bench | gnome-keyring-daemon --unlock --components=secrets >/dev/null && "$@""#;

pub struct Ways {
    alone: Client,
    shared: Hubport,
    http: HttpClient,
    _home: TempDir,
}

/// A call, and a text that its result must hold. In both, `#` becomes a name that is the same for
/// all steps of one round and interface.
pub struct Step<'a> {
    pub tool: &'a str,
    pub remark: &'a str,
    /// As JSON.
    pub arguments: &'a str,
    pub expected: &'a str,
    /// A call that is made first and not timed, and the field of its result that `%` becomes.
    pub after: Option<(&'a Step<'a>, &'a str)>,
}

pub const fn step<'a>(tool: &'a str, arguments: &'a str, expected: &'a str) -> Step<'a> {
    Step { tool, remark: "", arguments, expected, after: None }
}

impl Ways {
    /// `connector` is the command that runs it alone, with its flags.
    pub fn start(bench: &Bench, connector: &[&str]) -> Result<Ways> {
        let (programs, home) = (&bench.programs, bench.programs.scratch()?);
        let alone = Client::start(&mut programs.hubport(home.path(), connector))?;
        let shared = programs.share(|add| add.args(connector).args(["--approve", "never"]))?;
        run(&mut programs.hubport(shared.home.path(), &["http", "listen", "127.0.0.1:0"]))?;
        let http = HttpClient::new(&enable_http(&programs.hubport, shared.home.path())?)?;
        Ok(Ways { alone, shared, http, _home: home })
    }

    pub fn clients(&mut self) -> [&mut Client; 2] {
        [&mut self.alone, &mut self.shared.client]
    }

    pub fn time(&mut self, bench: &mut Bench, row: &str, steps: &[Step]) {
        for Step { tool, remark, arguments, expected, after } in steps {
            let callers: [(_, &mut dyn Caller); 3] = [
                (HUBPORT, &mut self.alone),
                (CONNECT, &mut self.shared.client),
                (HTTP, &mut self.http),
            ];
            let mut race = Race::with_rounds(ROUNDS);
            for (way, (name, caller)) in callers.into_iter().enumerate() {
                race.add(name, move |round| {
                    let mut id = String::new();
                    if let Some((first, field)) = after {
                        let (_, result) = caller.call_any(first.tool, &first.arguments.parse()?)?;
                        id = result["structuredContent"][field].to_string();
                    }
                    let name = format!("n{way}r{round}");
                    let filled = |text: &str| text.replace('#', &name).replace('%', &id);
                    let (time, result) = caller.call_any(tool, &filled(arguments).parse()?)?;
                    let text = crate::mcp::text_of(&result);
                    let is_right = result["isError"] != true && text.contains(&filled(expected));
                    ensure!(is_right, "{tool} gave {}", &text[..text.floor_char_boundary(300)]);
                    Ok(time)
                });
            }
            bench.report.add_ways(row, format!("`{tool}` {remark}").trim_end(), race.run());
        }
    }
}

fn enable_http(hubport: &Path, home: &Path) -> Result<Value> {
    let mut command = Command::new("dbus-run-session");
    command.args(["--", "sh", "-c", WITH_KEYRING, "sh"]).arg(hubport);
    command.args(["http", "enable", "bench", "--json"]);
    for variable in ["HUBPORT_HOME", "HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR"] {
        command.env(variable, home);
    }
    // The bus is talkative, so its words are shown only with a failure.
    let output = command.output()?;
    ensure!(output.status.success(), "no token: {}", String::from_utf8_lossy(&output.stderr));
    Ok(serde_json::from_slice(&output.stdout)?)
}
