use std::io::{self, BufWriter, Write};

use hubport_connectors::{ActivityEntry, ActivityQuery, Host};
use hubport_engine::{CsvFormat, Error, Home, Store, all_activity, write_csv};
use jiff::tz::TimeZone;

use crate::args::{ActivityFlags, UndoFlags};
use crate::terminal::{plain, print, tell, text};

pub fn show(home: &Home, flags: ActivityFlags) -> anyhow::Result<()> {
    let host = open_host(home)?;
    let share = flags.share.map(|name| known_name(home, &host, name)).transpose()?;
    let query = ActivityQuery { share, ..ActivityQuery::default() };
    let mut all = all_activity(host.journal(), query);
    let entries = all.by_ref().take(flags.limit.unwrap_or(usize::MAX));
    let mut out = BufWriter::new(io::stdout().lock());
    match flags.csv {
        Some(separator) => {
            anyhow::ensure!(matches!(separator, ',' | ';' | '\t'), "--csv takes ',', ';' or a tab");
            write_csv(entries, &CsvFormat { separator, ..CsvFormat::default() }, &mut out)?;
        }
        None if flags.json => write_json(entries, &mut out)?,
        None => write_lines(entries, &mut out)?,
    }
    out.flush()?;
    if all.next().is_some() {
        tell("there are older entries; leave out --limit to see all");
    }
    Ok(())
}

pub fn undo(home: &Home, flags: UndoFlags) -> anyhow::Result<()> {
    let host = open_host(home)?;
    host.recover();
    let undone = match (flags.id, flags.share.zip(flags.since)) {
        (Some(id), _) => host.journal().undo(id).map(|()| vec![id]),
        (None, Some((share, since))) => {
            host.journal().undo_since(&known_name(home, &host, share)?, since)
        }
        (None, None) => anyhow::bail!("give an ID, or --share and --since"),
    };
    host.shutdown();
    let undone = undone?;
    if undone.is_empty() {
        print("No change of that share since then is left to undo.")?;
    }
    Ok(undone.iter().try_for_each(|id| print(format_args!("Undid change {id}.")))?)
}

fn open_host(home: &Home) -> io::Result<Host> {
    home.create()?;
    Ok(Host::new(home.places()))
}

/// A name that is not saved may still be in the log: a removed share's, or a connector's.
fn known_name(home: &Home, host: &Host, name: String) -> Result<String, Error> {
    Store::new(home).share_name(&name).or_else(|unknown| {
        let query = ActivityQuery { share: Some(name.clone()), limit: 1, ..Default::default() };
        if host.journal().activity(&query)?.is_empty() { Err(unknown) } else { Ok(name) }
    })
}

fn write_json(
    entries: impl Iterator<Item = Result<ActivityEntry, Error>>,
    out: &mut impl Write,
) -> anyhow::Result<()> {
    out.write_all(b"[")?;
    for (position, entry) in entries.enumerate() {
        let separator = if position == 0 { "" } else { ",\n " };
        write!(out, "{separator}{}", serde_json::to_string(&entry?)?)?;
    }
    Ok(out.write_all(b"]\n")?)
}

fn write_lines(
    entries: impl Iterator<Item = Result<ActivityEntry, Error>>,
    out: &mut impl Write,
) -> anyhow::Result<()> {
    let zone = TimeZone::system();
    for entry in entries {
        let entry = entry?;
        let note = match (&entry.detail, entry.undone, entry.undoable) {
            (_, true, _) => "  (undone)".to_owned(),
            (_, _, true) => "  (can be undone)".to_owned(),
            (Some(detail), ..) => format!("  ({detail})"),
            (None, ..) => String::new(),
        };
        let line = format!(
            "{:>6}  {}  {:7}  {}  {}  {}{note}",
            entry.id,
            zone.to_datetime(entry.time).strftime("%F %T"),
            text(&serde_json::to_value(entry.outcome)?),
            entry.share,
            entry.tool,
            entry.command.iter().chain(&entry.paths).cloned().collect::<Vec<_>>().join(", "),
        );
        writeln!(out, "{}", plain(line.trim_end()))?;
    }
    Ok(())
}
