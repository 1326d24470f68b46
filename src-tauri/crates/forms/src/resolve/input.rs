//! Whether a value has its field's type. No message quotes the value.

use std::collections::HashSet;
use std::sync::Arc;

use jiff::Timestamp;
use jiff::civil::{Date, DateTime, Time};

use super::scope::{State, Violation};
use crate::form::{Choice, DateType, Field, Kind};
use crate::options::{ALL, AUTO, NONE};
use crate::value::{MASK, Value};
use crate::yaml;

pub const NOT_IN_OPTIONS: &str = "notInOptions";

/// Sets the state's value. The error's description is a sentence without its subject.
pub fn accept(
    field: &Field,
    raw: &Value,
    is_sent: bool,
    state: &mut State,
) -> Result<(), Violation> {
    let must_be = |what: &str| Violation::new("type", format!("must be {what}"));
    let is_unset = raw.is_null() || raw.as_str() == Some("");
    state.value = match &field.kind {
        Kind::Text | Kind::Password if raw.is_null() => Value::Null,
        Kind::Text | Kind::Password if raw.as_str().is_none() && (is_sent || !raw.is_scalar()) => {
            return Err(must_be("a string"));
        }
        Kind::Password if is_sent && raw.as_str() == Some(MASK) => {
            return Err(must_be("the password itself, not its mask; leave it out for the default"));
        }
        Kind::Password => raw.concealed(),
        Kind::Text if raw.as_str().is_some() => raw.clone(),
        Kind::Text => Value::from(&*raw.text()),
        Kind::Computed if is_sent && !raw.is_scalar() => return Err(must_be("a single value")),
        Kind::Computed => raw.clone(),
        Kind::Checkbox if is_unset => Value::Bool(false),
        Kind::Checkbox => match (raw, raw.as_str().filter(|_| !is_sent)) {
            (Value::Bool(_), _) => raw.clone(),
            (_, Some("true" | "yes" | "on")) => Value::Bool(true),
            (_, Some("false" | "no" | "off")) => Value::Bool(false),
            _ => return Err(must_be("true or false")),
        },
        Kind::List(_) if is_unset => Value::List(Arc::default()),
        _ if is_unset => Value::Null,
        Kind::Number => raw.to_number().ok_or_else(|| must_be("a number, like 1.5"))?,
        Kind::Date(kind) => date(*kind, raw).map_err(must_be)?,
        Kind::Choice(choice) => return choose(choice, raw, state),
        Kind::Yaml(_, row) => parsed(raw, row.is_some())?,
        Kind::List(_) => match raw.as_list() {
            Some(rows) if rows.iter().all(|row| row.as_record().is_some()) => raw.clone(),
            _ => return Err(must_be("a list of objects")),
        },
        Kind::File if raw.is_empty() => Value::Null,
        Kind::File => {
            return Err(Violation::new("file", "is a file field, which cannot be filled in"));
        }
    };
    Ok(())
}

/// A choice is replaced by the option itself, so nothing else gets through.
fn choose(choice: &Choice, raw: &Value, state: &mut State) -> Result<(), Violation> {
    let Some(options) = state.options.clone().filter(|_| state.error.is_none()) else {
        return Ok(());
    };
    let is_only = |word| matches!(raw.items(), [only] if only.as_str() == Some(word));
    if is_only(ALL) && choice.multiple {
        state.value = Value::List(options.list.clone());
        return Ok(());
    }
    if is_only(AUTO) || is_only(NONE) || is_only(ALL) {
        state.needs_input = is_only(AUTO);
        return Ok(());
    }
    if raw.as_list().is_some() && !choice.multiple {
        return Err(Violation::new("type", "must be one choice, not a list"));
    }
    let unknown = || Violation::new(NOT_IN_OPTIONS, "must be one of its options");
    let (mut seen, mut chosen) = (HashSet::new(), Vec::new());
    for sent in raw.items() {
        let position = options.position(sent).ok_or_else(unknown)?;
        if !seen.insert(position) {
            return Err(Violation::new("type", "must name each choice once"));
        }
        chosen.push(options.list[position].clone());
    }
    state.value = if choice.multiple {
        chosen.into_iter().collect()
    } else {
        chosen.pop().unwrap_or_default()
    };
    Ok(())
}

fn parsed(raw: &Value, is_row: bool) -> Result<Value, Violation> {
    let invalid = |description| Violation::new("validYaml", description);
    let mut value = raw.clone();
    if let Some(text) = raw.as_str() {
        // The parser's own words may quote the text, and that may hold a password.
        value = yaml::parse_value(text).map_err(|mistake| {
            invalid(format!("must be valid YAML, but is not in line {}", mistake.line.unwrap_or(1)))
        })?;
    }
    if is_row && !value.is_null() && value.as_record().is_none() {
        return Err(invalid("must be an object".into()));
    }
    Ok(if let Value::Secret(_) = raw { value.concealed() } else { value })
}

fn date(kind: DateType, raw: &Value) -> Result<Value, &'static str> {
    // Annotations in brackets would let any text through.
    let text = |value: &Value| value.as_str().filter(|it| !it.contains('[')).map(str::to_owned);
    let is_date = |value: &Value| {
        text(value)
            .is_some_and(|it| it.parse::<DateTime>().is_ok() || it.parse::<Timestamp>().is_ok())
    };
    let whole = |value: &Value, most: f64| {
        value
            .to_f64()
            .filter(|it| it.fract() == 0.0 && (0.0..=most).contains(it))
            .map(Value::number)
    };
    let parts = |limits: &[(&str, f64)]| {
        let keys = raw.as_record().filter(|it| (2..=limits.len()).contains(&it.len()))?.len();
        let part = |&(key, most): &(&str, f64)| Some((key.to_owned(), whole(raw.get(key)?, most)?));
        limits[..keys].iter().map(part).collect::<Option<Value>>()
    };
    match kind {
        DateType::Date => is_date(raw).then(|| raw.clone()).ok_or("a date, like 2027-03-01"),
        DateType::Week => (raw.as_list().is_some_and(|it| it.len() == 2 && it.iter().all(is_date)))
            .then(|| raw.clone())
            .ok_or("a list of its first and last day, like 2027-03-01"),
        DateType::Year => whole(raw, 9999.0).ok_or("a year, like 2027"),
        DateType::Time => (text(raw).and_then(|it| it.parse::<Time>().ok()).map(|_| raw.clone()))
            .or_else(|| parts(&[("hours", 23.0), ("minutes", 59.0), ("seconds", 59.0)]))
            .ok_or("a time, like 14:30"),
        DateType::Month => (text(raw).and_then(|it| format!("{it}-01").parse::<Date>().ok()))
            .map(|first| {
                let (month, year) = (f64::from(first.month() - 1), f64::from(first.year()));
                Value::from_iter([("month", Value::number(month)), ("year", Value::number(year))])
            })
            .or_else(|| parts(&[("month", 11.0), ("year", 9999.0)]))
            .ok_or("a month, like 2027-03"),
    }
}
