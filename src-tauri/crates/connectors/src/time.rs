//! Times as people and programs write them.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;

#[derive(Debug, thiserror::Error)]
#[error("is not a time. Write it like 2026-03-01T14:30:00Z, or as a date like 2026-03-01")]
pub struct TimeError;

/// RFC 3339, or a date or time without an offset, which is then local.
pub fn parse_time(text: &str) -> Result<Timestamp, TimeError> {
    let text = text.trim();
    let local = || {
        Ok::<_, jiff::Error>(
            text.parse::<DateTime>()?.to_zoned_datetime(TimeZone::system())?.timestamp(),
        )
    };
    text.parse().or_else(|_| local()).map_err(|_| TimeError)
}

/// As in [`crate::confine::Stat`].
pub fn nanoseconds(time: Timestamp) -> i64 {
    time.as_nanosecond().clamp(i64::MIN.into(), i64::MAX.into()) as i64
}

pub fn from_nanoseconds(nanoseconds: i64) -> Timestamp {
    Timestamp::from_nanosecond(nanoseconds.into()).unwrap_or_default()
}

pub fn now() -> i64 {
    nanoseconds(Timestamp::now())
}
