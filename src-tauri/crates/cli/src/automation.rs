//! `hubport automation`. Comments on the arguments are the help text.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use clap::{ArgGroup, Args, Subcommand};
use hubport_engine::{
    Action, Automation, AutomationError, DEFAULT_ATTEMPTS, Error, Home, Run, Store, Trigger,
};
use jiff::SignedDuration;
use serde_json::{Map, Value, json};

use crate::args::parse_duration;
use crate::status::readable_snapshot;
use crate::terminal::{plain, print, print_table, tell, text};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum AutomationCommand {
    /// Save a script or a tool call, with what starts it; a new automation is on
    Add(Box<AddFlags>),
    /// Show each automation's state
    List {
        #[arg(long)]
        json: bool,
    },
    /// Print what is saved, as JSON
    Show { name: String },
    /// Switch on, and catch up on the events and changes since it was switched off
    Enable { name: String },
    /// Switch off, and end the run that is under way
    Disable { name: String },
    /// Remove it, with its runs and what waits for it
    Remove { name: String },
    /// Run it once now, and print its logs and result
    Run { name: String },
    /// Show the latest runs with their logs, newest first
    Runs {
        name: String,
        #[arg(long)]
        json: bool,
    },
    /// Queue the events and changes that were given up again
    Retry { name: String },
    /// Drop the events and changes that were given up
    Discard { name: String },
}

#[derive(Args)]
#[command(group = ArgGroup::new("trigger").required(true))]
#[command(group = ArgGroup::new("action").required(true))]
pub struct AddFlags {
    name: String,
    /// Where it runs: a js-executor share for a script, or the share that has the tool
    #[arg(long)]
    share: String,
    /// A TypeScript or JavaScript file, which is copied
    #[arg(long, group = "action", value_name = "FILE")]
    script: Option<PathBuf>,
    /// The script itself
    #[arg(long, group = "action", allow_hyphen_values = true)]
    code: Option<String>,
    /// One tool to call
    #[arg(long, group = "action")]
    tool: Option<String>,
    /// The tool's arguments; a value like "{{event.objectId}}" is filled in
    #[arg(long, conflicts_with_all = ["script", "code"], value_name = "JSON", value_parser = parse_object)]
    arguments: Option<Map<String, Value>>,
    /// For example 30s, 15m or 1d
    #[arg(long, group = "trigger", value_name = "DURATION", value_parser = parse_seconds)]
    every: Option<u32>,
    /// In local time, for example "30 7 * * MON-FRI"
    #[arg(long, group = "trigger", value_name = "EXPRESSION")]
    cron: Option<String>,
    /// For each event of this type
    #[arg(long, group = "trigger", value_name = "TYPE")]
    on_event: Option<String>,
    /// Whose events: another JS share, or js-executor for those that run alone
    #[arg(long, conflicts_with_all = ["every", "cron", "on_files"], value_name = "SHARE")]
    from: Option<String>,
    /// When files in this share change
    #[arg(long, group = "trigger", value_name = "SHARE")]
    on_files: Option<String>,
    /// Only for files that match
    #[arg(long, conflicts_with_all = ["every", "cron", "on_event"], value_name = "GLOB")]
    pattern: Option<String>,
    /// Also for the files that are there already
    #[arg(long, conflicts_with_all = ["every", "cron", "on_event"])]
    existing: bool,
    /// The script's time limit
    #[arg(long, conflicts_with = "tool", value_name = "DURATION", value_parser = parse_seconds)]
    timeout: Option<u32>,
    /// How often a run is tried before it is given up
    #[arg(long, default_value_t = DEFAULT_ATTEMPTS)]
    attempts: u32,
    /// Change the automation of this name, if there is one
    #[arg(long)]
    replace: bool,
}

pub fn run(home: &Home, command: AutomationCommand) -> anyhow::Result<()> {
    let store = Store::new(home);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let _context = runtime.enter();
    let id = |name: String| store.automation_id(&name);
    match command {
        AutomationCommand::Add(flags) => {
            add(&store, *flags)?;
            if readable_snapshot(home)?["running"] == false {
                tell("saved; it runs once the tray app or `hubport run` is started");
            }
        }
        AutomationCommand::List { json } => list(home, json)?,
        AutomationCommand::Show { name } => {
            print(format_args!("{:#}", json!(store.automation(id(name)?)?)))?
        }
        AutomationCommand::Enable { name } => store.enable_automation(id(name)?, true)?,
        AutomationCommand::Disable { name } => store.enable_automation(id(name)?, false)?,
        AutomationCommand::Remove { name } => store.remove_automation(id(name)?)?,
        AutomationCommand::Retry { name } => store.retry_automation(id(name)?)?,
        AutomationCommand::Discard { name } => store.discard_failed(id(name)?)?,
        AutomationCommand::Run { name } => {
            let id = id(name)?;
            let output = store.wait_for_run(id, store.run_automation(id)?)?.output;
            output.logs.iter().flat_map(|entry| entry.lines()).for_each(tell);
            output.result.map(|result| print(plain(&result))).transpose()?;
            if let Some(error) = output.error {
                bail!("{error}");
            }
        }
        AutomationCommand::Runs { name, json } => match store.automation_runs(id(name)?)? {
            runs if json => print(format_args!("{:#}", json!(runs)))?,
            runs => runs.iter().try_for_each(print_run)?,
        },
    }
    Ok(())
}

fn add(store: &Store, flags: AddFlags) -> anyhow::Result<()> {
    let AddFlags { name, share, attempts, pattern, existing, .. } = flags;
    let trigger = match (flags.every, flags.cron, flags.on_event, flags.on_files) {
        (Some(seconds), ..) => Trigger::Every { seconds },
        (_, Some(expression), ..) => Trigger::Cron { expression },
        (_, _, Some(event_type), _) => {
            Trigger::Event { share: flags.from.unwrap_or_else(|| share.clone()), event_type }
        }
        (.., files) => Trigger::Files { share: files.unwrap_or_default(), pattern, existing },
    };
    let action = match flags.tool {
        Some(tool) => Action::Tool { share, tool, arguments: flags.arguments.unwrap_or_default() },
        None => {
            let code = flags.script.as_deref().map(read_script).transpose()?.or(flags.code);
            Action::Script { share, code: code.unwrap_or_default(), timeout_seconds: flags.timeout }
        }
    };
    let id = match store.automation_id(&name) {
        Err(Error::Automation { error: AutomationError::NotFound }) => None,
        found => Some(found?).filter(|_| flags.replace),
    };
    let enabled = id.map(|id| store.automation(id)).transpose()?.is_none_or(|it| it.enabled);
    store.save_automation(id, Automation { name, enabled, trigger, action, attempts })?;
    Ok(())
}

fn read_script(file: &Path) -> anyhow::Result<String> {
    let bytes = std::fs::read(file).with_context(|| format!("--script {}", file.display()))?;
    let (code, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!malformed, "--script {}: the file is not saved as UTF-8", file.display());
    Ok(code.into_owned())
}

fn list(home: &Home, json: bool) -> anyhow::Result<()> {
    let snapshot = readable_snapshot(home)?;
    if let Some(problem) = snapshot["automations_problem"].as_str() {
        bail!("{problem}");
    }
    if json {
        return Ok(print(format_args!("{:#}", snapshot["automations"]))?);
    }
    let row = |it: &Value| {
        let trigger = &it["trigger"];
        let when = match trigger["kind"].as_str() {
            Some("every") => {
                let interval = SignedDuration::from_secs(trigger["seconds"].as_i64().unwrap_or(0));
                format!("every {interval:#}")
            }
            Some("cron") => text(&trigger["expression"]),
            Some("event") => format!("on event {}", text(&trigger["type"])),
            _ => format!("on files in {}", text(&trigger["share"])),
        };
        let counts = format!("{} waiting, {} given up", it["waiting"], it["failed"]);
        [text(&it["name"]), text(&it["state"]), when, counts, text(&it["detail"])]
    };
    let rows: Vec<_> = snapshot["automations"].as_array().into_iter().flatten().map(row).collect();
    if rows.is_empty() {
        print("No automations yet. See `hubport automation add --help`.")?;
    }
    Ok(print_table(&rows)?)
}

fn print_run(run: &Run) -> std::io::Result<()> {
    let Run { summary, attempt, subject, output, .. } = run;
    let started = jiff::tz::TimeZone::system().to_datetime(summary.started);
    let (outcome, trigger) = (text(&json!(summary.outcome)), text(&json!(run.trigger)));
    let subject = plain(subject.as_deref().unwrap_or(&trigger));
    print(format_args!(
        "{}  {outcome}  {subject}  (attempt {attempt})",
        started.strftime("%F %T")
    ))?;
    let told = output.logs.iter().chain(&output.result).chain(&output.error);
    told.flat_map(|it| it.lines()).try_for_each(|line| print(format_args!("    {}", plain(line))))
}

fn parse_seconds(text: &str) -> anyhow::Result<u32> {
    let duration = parse_duration(text)?;
    ensure!(duration == Duration::from_secs(duration.as_secs()), "give whole seconds");
    duration.as_secs().try_into().context("that is too long")
}

fn parse_object(text: &str) -> anyhow::Result<Map<String, Value>> {
    serde_json::from_str(text).map_err(|why| anyhow::anyhow!("give a JSON object ({why})"))
}
