//! What has happened in a space, in the order that it was told.

use jiff::Timestamp;
use rusqlite::types::Value as Column;
use rusqlite::{Connection, OptionalExtension, Row, params, params_from_iter};
use serde_json::{Value, json};

use super::fields::{Fields, uuid_of};
use super::{Space, SpaceError, begin_write, require_room};
use crate::error::Error;
use crate::gate::{Chain, Sender};
use crate::time;

const MAX_EVENT_BYTES: usize = 1 << 20;
const DEFAULT_PAGE: usize = 50;
const MAX_PAGE: usize = 500;
const MAX_PAGE_BYTES: usize = 4 << 20;
/// An event goes once it is both this old and behind this many others.
const KEPT_NANOSECONDS: i64 = 400 * 86_400 * 1_000_000_000;
const KEPT_EVENTS: i64 = 100_000;
const PRUNE_EVERY: i64 = 1000;
/// The fields to filter by, with their columns.
const FILTERS: [(&str, &str); 3] =
    [("type", "type"), ("objectId", "object"), ("causedBy", "caused_by")];

pub struct StoredEvent {
    pub sequence: i64,
    /// As scripts get it.
    pub event: Value,
    pub chain: Option<Chain>,
    bytes: usize,
}

struct Query {
    equal: Vec<(&'static str, String)>,
    /// The sequence number to go on from.
    cursor: Option<i64>,
    ascending: bool,
    limit: usize,
}

impl Space {
    /// An event whose `id` is stored already changes nothing, and gives the stored one.
    pub(crate) async fn dispatch(&self, event: Value, sender: &Sender) -> Result<Value, Error> {
        let event = complete(event)?;
        let body = event.to_string();
        if body.len() > MAX_EVENT_BYTES {
            let problem = format!("is larger than {} MiB as JSON", MAX_EVENT_BYTES >> 20);
            return Err(Error::argument("event", problem));
        }
        let chain = sender.cause.as_deref().map(|chain| json!(chain).to_string());
        let database = self.database.clone();
        self.with(move |connection| {
            let (mut stored, duplicate) = insert(connection, event, &body, chain)?;
            if !duplicate {
                database.bell.ring();
            }
            stored["duplicate"] = duplicate.into();
            Ok(stored)
        })
        .await
    }

    pub async fn last_event(&self, filter: Value) -> Result<Value, Error> {
        let mut fields = Fields::of("filter", filter, &FILTERS.map(|(name, _)| name))?;
        let query =
            Query { equal: filters(&mut fields)?, cursor: None, ascending: false, limit: 1 };
        let (mut events, _) = self.with(move |connection| query.run(connection)).await?;
        Ok(events.pop().map(|stored| stored.event).unwrap_or_default())
    }

    pub async fn get_events(&self, query: Value) -> Result<Value, Error> {
        let query = Query::parse(query)?;
        let (events, more) = self.with(move |connection| query.run(connection)).await?;
        let next = events.last().filter(|_| more).map(|last| last.sequence.to_string());
        let events: Value = events.into_iter().map(|stored| stored.event).collect();
        Ok(Value::from_iter([("events", events), ("nextCursor", next.into())]))
    }

    /// The next page of events of one type, oldest first.
    pub async fn events_after(&self, sequence: i64, kind: &str) -> Result<Vec<StoredEvent>, Error> {
        let equal = vec![("type", kind.to_owned())];
        let query = Query { equal, cursor: Some(sequence), ascending: true, limit: MAX_PAGE };
        Ok(self.with(move |connection| query.run(connection)).await?.0)
    }

    /// Every later event has a higher number. It blocks.
    pub fn last_sequence(&self) -> Result<i64, SpaceError> {
        let last = "SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'events'";
        self.database.with(|connection| Ok(connection.query_row(last, [], |row| row.get(0))?))
    }
}

/// Checks an event, and gives it an id and a time if it has none.
fn complete(event: Value) -> Result<Value, Error> {
    let known = ["type", "id", "objectId", "causedBy", "timestamp", "data", "metadata"];
    let mut fields = Fields::of("event", event, &known)?;
    let timestamp = match fields.take("timestamp") {
        None => Ok(Timestamp::now()),
        Some(Value::String(text)) => time::parse_time(&text),
        Some(other) => (other.as_f64())
            .and_then(|milliseconds| Timestamp::from_millisecond(milliseconds as i64).ok())
            .ok_or(time::TimeError),
    };
    let timestamp = timestamp.map_err(|error| fields.wrong("timestamp", error))?;
    let fresh = || uuid_of(&format!("{} {}", time::now(), fastrand::u128(..)));
    let parts = [
        ("type", Some(fields.required_name("type")?.into())),
        ("id", Some(fields.name("id")?.unwrap_or_else(fresh).into())),
        ("objectId", fields.name("objectId")?.map(Value::from)),
        ("causedBy", fields.name("causedBy")?.map(Value::from)),
        ("timestamp", Some(format!("{timestamp:.3}").into())),
        ("data", fields.data("data")?),
        ("metadata", fields.object("metadata")?),
    ];
    Ok(parts.into_iter().filter_map(|(name, value)| Some((name, value?))).collect())
}

/// Also says whether the event was there before.
fn insert(
    connection: &mut Connection,
    mut event: Value,
    body: &str,
    chain: Option<String>,
) -> Result<(Value, bool), SpaceError> {
    let transaction = begin_write(connection)?;
    let [id, kind, object, caused_by] =
        ["id", "type", "objectId", "causedBy"].map(|name| event[name].as_str());
    let earlier = transaction
        .prepare_cached("SELECT sequence, chain, body FROM events WHERE id = ?")?
        .query_row([id], read)
        .optional()?;
    if let Some(earlier) = earlier {
        return Ok((earlier.event, true));
    }
    let now = time::now();
    transaction
        .prepare_cached("INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)")?
        .execute(params![id, kind, object, caused_by, now, chain, body])?;
    let sequence = transaction.last_insert_rowid();
    if sequence % PRUNE_EVERY == 0 {
        // Only the oldest are looked at, and more of them than have come since the last time.
        transaction.execute(
            "DELETE FROM events WHERE stored < ?1
             AND sequence < min(?2, (SELECT min(sequence) FROM events) + ?3)",
            [now - KEPT_NANOSECONDS, sequence - KEPT_EVENTS, 10 * PRUNE_EVERY],
        )?;
    }
    require_room(&transaction)?;
    transaction.commit()?;
    event["sequence"] = sequence.to_string().into();
    Ok((event, false))
}

fn filters(fields: &mut Fields) -> Result<Vec<(&'static str, String)>, Error> {
    let mut equal = Vec::new();
    for (name, column) in FILTERS {
        equal.extend(fields.name(name)?.map(|value| (column, value)));
    }
    Ok(equal)
}

impl Query {
    fn parse(query: Value) -> Result<Query, Error> {
        let known = ["type", "objectId", "causedBy", "limit", "cursor", "direction"];
        let mut fields = Fields::of("query", query, &known)?;
        let limit = match fields.take("limit").map(|limit| limit.as_f64()) {
            None => DEFAULT_PAGE,
            Some(Some(limit)) if limit >= 1.0 => (limit as usize).min(MAX_PAGE),
            Some(_) => return Err(fields.wrong("limit", "must be a number from 1")),
        };
        let ascending = match fields.text("direction")?.as_deref() {
            None | Some("desc") => false,
            Some("asc") => true,
            Some(_) => return Err(fields.wrong("direction", "must be \"asc\" or \"desc\"")),
        };
        let cursor = fields.name("cursor")?.map(|cursor| cursor.parse()).transpose();
        let cursor = cursor
            .map_err(|_| fields.wrong("cursor", "must be a nextCursor, or an event's sequence"))?;
        Ok(Query { equal: filters(&mut fields)?, cursor, ascending, limit })
    }

    /// Also says whether more follow.
    fn run(self, connection: &Connection) -> Result<(Vec<StoredEvent>, bool), SpaceError> {
        let (beyond, order, start) =
            if self.ascending { (">", "ASC", 0) } else { ("<", "DESC", i64::MAX) };
        // The plus keeps SQLite off the index of types, which are few, where there is a better one.
        let unindexed = |column| if column == "type" && self.equal.len() > 1 { "+" } else { "" };
        let equal =
            self.equal.iter().map(|&(name, _)| format!("AND {}{name} = ? ", unindexed(name)));
        let mut statement = connection.prepare_cached(&format!(
            "SELECT sequence, chain, body FROM events WHERE sequence {beyond} ? {} ORDER BY sequence {order}",
            equal.collect::<String>()
        ))?;
        let values = self.equal.into_iter().map(|(_, value)| Column::Text(value));
        let values = std::iter::once(Column::Integer(self.cursor.unwrap_or(start))).chain(values);
        let (mut events, mut bytes) = (Vec::new(), 0);
        for stored in statement.query_map(params_from_iter(values), read)? {
            let stored = stored?;
            bytes += stored.bytes;
            if events.len() == self.limit || bytes > MAX_PAGE_BYTES {
                return Ok((events, true));
            }
            events.push(stored);
        }
        Ok((events, false))
    }
}

fn read(row: &Row) -> rusqlite::Result<StoredEvent> {
    let (sequence, chain, body): (i64, Option<String>, String) = row.try_into()?;
    let mut event: serde_json::Map<String, Value> = crate::storage::from_json(&body)?;
    event.insert("sequence".into(), sequence.to_string().into());
    let chain = chain.as_deref().map(crate::storage::from_json).transpose()?;
    Ok(StoredEvent { sequence, event: event.into(), chain, bytes: body.len() })
}
