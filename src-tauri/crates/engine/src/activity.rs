//! The whole activity log, page by page, and as a CSV file that Excel opens as it is.

use std::io::Write;

use hubport_connectors::{ActivityEntry, ActivityQuery, Journal, Via};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;

use crate::Error;

const PAGE: u32 = 2000;
const LOOK_BACK: u32 = 200;

#[derive(Clone, Debug)]
pub struct CsvFormat {
    /// Excel splits at the system's list separator: `;` where the decimal sign is a comma.
    pub separator: char,
    pub headers: [String; 9],
}

impl Default for CsvFormat {
    fn default() -> Self {
        let headers =
            ["Time", "Share", "Via", "Client", "Tool", "Paths", "Outcome", "Detail", "Command"];
        Self { separator: ',', headers: headers.map(str::to_owned) }
    }
}

/// Every entry that matches, newest first, whatever the query's limit.
pub fn all_activity(
    journal: &Journal,
    query: ActivityQuery,
) -> impl Iterator<Item = Result<ActivityEntry, Error>> {
    let mut next = Some(ActivityQuery { limit: PAGE, ..query });
    let pages = std::iter::from_fn(move || {
        let query = next.take()?;
        let page = match journal.activity(&query) {
            Ok(page) => page,
            Err(error) => return Some(vec![Err(error.into())]),
        };
        next = page.last().map(|last| ActivityQuery { before: Some(last.id), ..query });
        Some(page.into_iter().map(Ok).collect())
    });
    pages.flatten()
}

/// When a client, rather than the owner, last used the share.
pub(crate) fn last_use(journal: &Journal, share: String) -> Result<Option<Timestamp>, Error> {
    let query = ActivityQuery { share: Some(share), limit: LOOK_BACK, ..ActivityQuery::default() };
    let recent = journal.activity(&query)?;
    Ok(recent.iter().find(|entry| entry.via != Via::Owner).map(|entry| entry.time))
}

/// Gives the number of entries written.
pub fn write_csv(
    entries: impl Iterator<Item = Result<ActivityEntry, Error>>,
    format: &CsvFormat,
    mut out: impl Write,
) -> Result<u32, Error> {
    // Without the byte order mark, Excel garbles umlauts.
    out.write_all("\u{feff}".as_bytes()).map_err(Error::io)?;
    let mut csv = csv::WriterBuilder::new()
        .delimiter(format.separator.try_into().map_err(Error::io)?)
        .terminator(csv::Terminator::CRLF)
        .quote_style(csv::QuoteStyle::Always)
        .from_writer(out);
    csv.write_record(&format.headers).map_err(Error::io)?;
    let zone = TimeZone::system();
    let mut count = 0;
    for entry in entries {
        let entry = entry?;
        // With a slash in front, no file name passes for a formula, a number or a date.
        let paths: Vec<String> =
            entry.paths.iter().map(|path| format!("/{}", path.trim_start_matches('/'))).collect();
        let row = [
            zone.to_datetime(entry.time).strftime("%Y-%m-%d %H:%M:%S").to_string(),
            as_text(&entry.share),
            word(entry.via),
            as_text(&entry.client),
            as_text(&entry.tool),
            paths.join("\n"),
            word(entry.outcome),
            as_text(entry.detail.as_deref().unwrap_or_default()),
            as_text(entry.command.as_deref().unwrap_or_default()),
        ];
        csv.write_record(row).map_err(Error::io)?;
        count += 1;
    }
    csv.flush().map_err(Error::io)?;
    Ok(count)
}

/// A spreadsheet takes what starts with `=`, `+`, `-`, `@` or a digit for something other than text.
fn as_text(text: &str) -> String {
    if text.is_empty() || text.starts_with(char::is_alphabetic) {
        text.to_owned()
    } else {
        format!("'{text}")
    }
}

fn word(variant: impl Serialize) -> String {
    serde_json::to_string(&variant).unwrap_or_default().replace('"', "")
}
