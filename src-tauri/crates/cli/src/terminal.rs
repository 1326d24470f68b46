//! Output for people. File names and others' messages must not be able to steer the terminal.

use std::fmt::Display;
use std::io::{self, Write};

use serde_json::Value;

/// A line on stdout.
pub fn print(line: impl Display) -> io::Result<()> {
    writeln!(io::stdout(), "{line}")
}

/// A message on stderr.
pub fn tell(message: impl Display) {
    let _ = writeln!(io::stderr(), "hubport: {}", plain(&message.to_string()));
}

pub fn print_table<const N: usize>(rows: &[[String; N]]) -> io::Result<()> {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths: [usize; N] = std::array::from_fn(|column| width(column).unwrap_or(0));
    rows.iter().try_for_each(|row| {
        let cells = row.iter().zip(widths).map(|(cell, width)| format!("{:width$}  ", plain(cell)));
        print(cells.collect::<String>().trim_end())
    })
}

pub fn plain(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// A JSON string's text; nothing for any other value.
pub fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}
