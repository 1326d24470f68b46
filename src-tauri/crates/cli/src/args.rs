//! The command line. Comments on its items are the help text.

use std::ffi::OsString;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PathBufValueParser, PossibleValuesParser, TypedValueParser};
use clap::{ArgAction, Args, Parser, Subcommand};
use hubport_connectors::{
    Approval, ConnectorConfig, FilesystemConfig, FormsConfig, JsConfig, Permission, Profile,
    SandboxConfig, Volume, parse_time,
};
use jiff::{Span, SpanRelativeTo, Timestamp};

/// No real argument can hold it.
const NAME_MARK: &str = "\0";

/// Share folders with an AI assistant over MCP
#[derive(Parser)]
#[command(name = "hubport", version, defer = true)]
pub enum Command {
    #[command(flatten)]
    Connector(Connector),
    /// Run one shell command as the terminal connector would, and pass on its exit code
    TerminalRun {
        /// Print its process id, and leave it running
        #[arg(long)]
        background: bool,
        #[arg(long, value_name = "DIR")]
        working_dir: Option<String>,
        /// The whole command, in quotes
        command: String,
    },
    /// Run Python code as the Python connector would, and pass on its exit code
    PythonRun {
        #[arg(long, value_name = "DIR")]
        working_dir: Option<String>,
        code: String,
    },
    /// Add, list, switch and remove shares
    #[command(subcommand)]
    Share(ShareCommand),
    /// Run a script or a tool on a schedule, on an event, or when files change
    #[command(subcommand)]
    Automation(crate::automation::AutomationCommand),
    /// Save the hub's address and key in the keyring; the key is read from a prompt or stdin
    Login {
        /// Not needed where your organisation presets the hub
        #[arg(long)]
        url: Option<String>,
    },
    /// Remove the sign-in from the keyring and end all links
    Logout,
    /// Run the engine without a display
    Run,
    /// Serve a share of the running engine on stdio
    Connect { name: String },
    /// Register any stdio server with AI Hub, in the foreground
    Mcp {
        #[arg(required = true, trailing_var_arg = true, allow_hyphen_values = true)]
        command: Vec<OsString>,
    },
    /// Show the state of each share
    Status {
        #[arg(long)]
        json: bool,
    },
    /// Show what your organisation has decided, as JSON
    Policy,
    /// Refuse all calls until `resume`, or for a time
    Pause {
        /// For example 30m, 1h or 2d
        #[arg(long = "for", value_name = "DURATION", value_parser = parse_duration)]
        duration: Option<Duration>,
    },
    /// End a pause
    Resume,
    /// Show what assistants did, newest first
    Activity(ActivityFlags),
    /// Take back one change, or all changes to a share since a time
    Undo(UndoFlags),
    /// Check the keyring, proxy, hub, certificate, wrapper and each folder
    Doctor {
        #[arg(long)]
        json: bool,
        /// Also write a report that holds no key and no file contents
        #[arg(long, value_name = "FILE")]
        support_file: Option<PathBuf>,
    },
    /// Serve shares over Streamable HTTP
    #[command(subcommand)]
    Http(HttpCommand),
    /// Name the wrapper or the proxy
    #[command(subcommand)]
    Set(Setting),
    /// Print the TypeScript declarations of what scripts can use
    JsTypes,
    #[command(hide = true)]
    DocumentWorker,
    #[command(hide = true)]
    ScriptWorker,
}

// Each connector runs alone under its name, or is saved by `share add`, with the same flags.
#[derive(Parser)]
#[command(name = "hubport", defer = true)]
pub enum Connector {
    /// Serve folders on stdio, with no engine
    #[command(name = "filesystem-connector", alias = "filesystem")]
    Filesystem(FilesystemFlags),
    /// Run shell commands on this computer; not limited to any folder
    #[command(name = "terminal-executor", alias = "terminal")]
    Terminal,
    /// Run Python on this computer; not limited to any folder
    #[command(name = "python-executor", alias = "python")]
    Python,
    /// Both of the above
    #[command(name = "combined-executor", alias = "combined")]
    Combined,
    /// Shell commands and Python, confined to a workspace
    Sandbox(SandboxFlags),
    /// Run TypeScript and JavaScript, with events and a knowledge store
    #[command(name = "js-executor", alias = "js")]
    Js(JsFlags),
    /// Offer the named actions that a folder of forms defines
    #[command(name = "forms-connector", alias = "forms")]
    Forms {
        /// The folder of YAML forms
        #[arg(long, value_name = "DIR", value_parser = absolute_path())]
        forms: PathBuf,
    },
}

#[derive(Args)]
pub struct SandboxFlags {
    /// The one folder that commands can change; without it, a folder of Hubport's
    #[arg(long, value_name = "DIR", value_parser = absolute_path())]
    workspace: Option<PathBuf>,
    /// Let commands use the network
    #[arg(long)]
    allow_network: bool,
}

#[derive(Args)]
pub struct JsFlags {
    /// Chat has fs, mcp and help; automation has fetch
    #[arg(long, value_name = "chat|automation", default_value = "chat", value_parser = one_of([("chat", Profile::Chat), ("automation", Profile::Automation)]))]
    profile: Profile,
    /// Holds assets/ and workspace/; without it, a folder of Hubport's
    #[arg(long, value_name = "DIR", value_parser = absolute_path())]
    workspace: Option<PathBuf>,
    /// Let scripts call this share's tools; may be repeated
    #[arg(long = "use", value_name = "SHARE")]
    uses: Vec<String>,
    /// Let scripts of the automation profile fetch from this host; may be repeated
    #[arg(long, value_name = "HOST")]
    allow_host: Vec<String>,
}

#[derive(Args)]
pub struct ApprovalFlags {
    /// Whether calls that change or run something wait for you; by default those that run programs do
    #[arg(long, global = true, value_name = "ask|never", action = ArgAction::Set, value_parser = one_of([("ask", true), ("never", false)]))]
    approve: Option<bool>,
    /// Ask about these tools only
    #[arg(
        long,
        global = true,
        value_name = "a,b",
        value_delimiter = ',',
        conflicts_with = "approve"
    )]
    approve_only: Option<Vec<String>>,
}

#[derive(Args)]
pub struct FilesystemFlags {
    /// The primary folder
    #[arg(long, value_name = "DIR", value_parser = absolute_path())]
    path: Option<PathBuf>,
    /// A further folder, reached as NAME/...; may be repeated
    #[arg(short, long, value_name = "NAME=DIR[:ro]", value_parser = parse_volume)]
    volume: Vec<Volume>,
    #[arg(long, value_name = "read-only|full", default_value = "read-only")]
    permission: Permission,
    /// Allow only these tools
    #[arg(long, value_name = "a,b", value_delimiter = ',')]
    tools: Option<Vec<String>>,
    /// Turn list_changes on, and keep its state in this file
    #[arg(long, value_name = "FILE", value_parser = absolute_path())]
    change_tracking_file: Option<PathBuf>,
    /// Hide what matches; may be repeated
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// Also share keys, passwords and other secrets, which are hidden by default
    #[arg(long)]
    share_secrets: bool,
    /// Allow writing where code runs by itself, such as startup folders and git hooks
    #[arg(long)]
    allow_autorun: bool,
}

#[derive(Subcommand)]
#[command(defer = true)]
pub enum ShareCommand {
    /// Save a share and switch it on
    #[command(subcommand_value_name = "CONNECTOR", subcommand_help_heading = "Connectors")]
    #[command(disable_help_subcommand = true)]
    Add {
        #[arg(value_parser = |name: &str| anyhow::Ok(name.replace(NAME_MARK, "")))]
        name: String,
        #[command(flatten)]
        approval: ApprovalFlags,
        #[command(subcommand)]
        connector: Connector,
    },
    /// Show the saved shares
    List {
        #[arg(long)]
        json: bool,
    },
    /// Switch a share on
    Enable { name: String },
    /// Switch a share off
    Disable { name: String },
    /// Forget a share; its files, activity and undo copies stay, its events and chunks do not
    Remove { name: String },
    /// Print the configuration for a local MCP client
    ClientConfig { name: String },
    /// Make a real call through the running engine
    Test { name: String },
}

#[derive(Args)]
pub struct ActivityFlags {
    #[arg(long)]
    pub json: bool,
    /// As CSV for Excel; give ';' where the decimal sign is a comma
    #[arg(long, value_name = "SEPARATOR", conflicts_with = "json", num_args = 0..=1, default_missing_value = ",")]
    pub csv: Option<char>,
    #[arg(long, value_name = "NAME")]
    pub share: Option<String>,
    /// Only the newest N; without it, all
    #[arg(long, value_name = "N")]
    pub limit: Option<usize>,
}

#[derive(Args)]
pub struct UndoFlags {
    /// A change_id, or an id from `hubport activity`
    #[arg(required_unless_present_any = ["share", "since"], conflicts_with_all = ["share", "since"])]
    pub id: Option<i64>,
    #[arg(long, value_name = "NAME", requires = "since")]
    pub share: Option<String>,
    /// RFC 3339, or a date
    #[arg(long, value_name = "TIME", requires = "share", value_parser = parse_time)]
    pub since: Option<Timestamp>,
}

#[derive(Subcommand)]
#[command(defer = true)]
pub enum HttpCommand {
    /// Serve a share, and print its URL and token
    Enable(AccessFlags),
    /// Revoke a share's token, and print a new one
    Renew(AccessFlags),
    /// Stop serving a share, and revoke its token
    Disable { name: String },
    /// Choose the address; beyond loopback it needs a certificate
    Listen {
        #[arg(value_name = "IP:PORT")]
        address: SocketAddr,
        /// A name by which clients reach this machine; may be repeated
        #[arg(long, value_name = "NAME")]
        host: Vec<String>,
        /// The certificate chain, as PEM
        #[arg(long, value_name = "FILE", value_parser = absolute_path(), requires = "private_key")]
        certificate: Option<PathBuf>,
        /// Its private key, as PEM
        #[arg(long, value_name = "FILE", value_parser = absolute_path(), requires = "certificate")]
        private_key: Option<PathBuf>,
    },
}

#[derive(Args)]
pub struct AccessFlags {
    pub name: String,
    #[arg(long)]
    pub json: bool,
}

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Setting {
    /// Use this ai-hub-cli; without FILE, search for it
    Wrapper {
        #[arg(value_parser = absolute_path())]
        file: Option<PathBuf>,
    },
    /// Reach the hub through this proxy; without URL, use the system's
    Proxy { url: Option<String> },
}

impl From<ApprovalFlags> for Option<Approval> {
    fn from(ApprovalFlags { approve, approve_only: only }: ApprovalFlags) -> Self {
        let ask = approve.or(only.as_ref().map(|_| true))?;
        Some(Approval { ask, only, ..Approval::default() })
    }
}

impl From<Connector> for ConnectorConfig {
    fn from(connector: Connector) -> Self {
        match connector {
            Connector::Filesystem(flags) => Self::Filesystem(flags.into()),
            Connector::Terminal => Self::Terminal,
            Connector::Python => Self::Python,
            Connector::Combined => Self::Combined,
            Connector::Sandbox(SandboxFlags { workspace, allow_network }) => {
                Self::Sandbox(SandboxConfig { workspace, allow_network })
            }
            Connector::Js(JsFlags { profile, workspace, uses, allow_host }) => {
                Self::Js(JsConfig { profile, workspace, uses, fetch_hosts: allow_host })
            }
            Connector::Forms { forms } => Self::Forms(FormsConfig { forms }),
        }
    }
}

impl From<FilesystemFlags> for FilesystemConfig {
    fn from(flags: FilesystemFlags) -> Self {
        let tidy = |tools: Vec<String>| {
            tools
                .iter()
                .map(|tool| tool.trim().to_owned())
                .filter(|tool| !tool.is_empty())
                .collect()
        };
        Self {
            path: flags.path,
            volumes: flags.volume,
            permission: flags.permission,
            tools: flags.tools.map(tidy),
            change_tracking_file: flags.change_tracking_file,
            exclude: flags.exclude,
            share_secrets: flags.share_secrets,
            allow_autorun: flags.allow_autorun,
        }
    }
}

fn one_of<T: Copy + Send + Sync + 'static, const N: usize>(
    choices: [(&'static str, T); N],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.map(|(word, _)| word)).try_map(move |given| {
        let choice = choices.into_iter().find(|(word, _)| *word == given);
        choice.map(|(_, value)| value).ok_or("it is not one of the choices")
    })
}

/// The program's arguments. In `share add terminal terminal`, clap would take the name for the
/// connector, so it is marked.
fn given() -> Vec<OsString> {
    let mut given: Vec<_> = std::env::args_os().collect();
    if let [_, share, add, name, rest @ ..] = &mut given[..]
        && (share == "share" && add == "add")
        && let connectors = Connector::augment_subcommands(clap::Command::new(""))
        && connectors.find_subcommand(&*name).is_some()
        && rest.iter().any(|word| connectors.find_subcommand(word).is_some())
    {
        name.push(NAME_MARK);
    }
    given
}

/// A connector's start is spared the building of all other commands.
pub fn parse() -> Command {
    let given = given();
    match given.get(1).and_then(|name| name.to_str()).is_some_and(Connector::has_subcommand) {
        true => Command::Connector(Connector::parse_from(given)),
        false => Command::parse_from(given),
    }
}

pub fn absolute_path() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(make_absolute)
}

fn make_absolute(path: PathBuf) -> anyhow::Result<PathBuf> {
    // No shell expands the tilde in `NAME=~/x` or in a client's configuration file.
    let path = match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path,
    };
    anyhow::ensure!(path.to_str().is_some(), "the path is not valid Unicode");
    // Windows would take `D:` for the current folder on that drive.
    if cfg!(windows) && matches!(path.as_os_str().as_encoded_bytes(), [_, b':']) {
        return Ok(format!("{}\\", path.display()).into());
    }
    if path.is_absolute() {
        return Ok(path);
    }
    // A saved `../x` must not depend on the folder that the command happened to run in.
    let (mut start, mut rest) = (std::env::current_dir()?, path.as_path());
    while let Ok(below) = rest.strip_prefix("..") {
        start.pop();
        rest = below;
    }
    Ok(std::path::absolute(start.join(rest))?.components().collect())
}

fn parse_volume(text: &str) -> anyhow::Result<Volume> {
    let volume: Volume = text.parse()?;
    Ok(Volume { path: make_absolute(volume.path)?, ..volume })
}

pub fn parse_duration(text: &str) -> anyhow::Result<Duration> {
    let length =
        text.parse::<Span>().and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()));
    let length = length.ok().filter(|length| length.is_positive());
    Ok(length.ok_or_else(|| anyhow::anyhow!("give a length like 30m, 1h or 2d"))?.unsigned_abs())
}
