//! When a scheduled automation is due, whatever the clock does. Times are milliseconds since 1970.

use std::time::Duration;

use croner::Cron;
use jiff::tz::TimeZone;

use super::{AutomationError, Trigger, now, time_of};

/// Timers stand still while the computer sleeps, so the wall clock is read at least this often.
const CLOCK_CHECK: Duration = Duration::from_secs(30);
/// A clock that is corrected by less does not repeat a fixed time.
const CORRECTION: i64 = 3 * 3_600_000;

pub enum Schedule {
    Every(i64),
    Cron(Box<Cron>),
}

#[derive(Debug, PartialEq)]
pub enum Step {
    /// Once, however many times were missed. `last` is what the next step counts from.
    Run {
        last: i64,
    },
    /// The clock was set back.
    Restart,
    Wait {
        until: i64,
    },
}

impl Schedule {
    /// `None` for a trigger that is no schedule.
    pub fn of(trigger: &Trigger) -> Result<Option<Schedule>, AutomationError> {
        let bad = |message: String| AutomationError::BadCron { message };
        let schedule = match trigger {
            Trigger::Every { seconds: 0 } => return Err(AutomationError::BadInterval),
            Trigger::Every { seconds } => Schedule::Every(i64::from(*seconds) * 1000),
            Trigger::Cron { expression } if expression.len() > 1024 => {
                return Err(bad("it is too long".into()));
            }
            Trigger::Cron { expression } => {
                let parser =
                    croner::parser::CronParser::builder().year(croner::parser::Year::Disallowed);
                let cron = parser.build().parse(expression).map_err(|why| bad(why.to_string()))?;
                Schedule::Cron(Box::new(cron))
            }
            Trigger::Event { .. } | Trigger::Files { .. } => return Ok(None),
        };
        match schedule.after(now(), &TimeZone::UTC) {
            Some(_) => Ok(Some(schedule)),
            None => Err(bad("there is no such day".into())),
        }
    }

    pub fn after(&self, last: i64, zone: &TimeZone) -> Option<i64> {
        match self {
            Schedule::Every(interval) => Some(last + interval),
            Schedule::Cron(cron) => {
                let start = time_of(last / 1000 * 1000).to_zoned_datetime(zone.clone());
                Some(cron.find_next_occurrence(&start, false).ok()?.timestamp().as_millisecond())
            }
        }
    }

    pub fn step(&self, last: i64, now: i64, zone: &TimeZone) -> Step {
        let due = self.after(last, zone).unwrap_or(i64::MAX);
        match *self {
            Schedule::Every(_) if now < last => Step::Restart,
            Schedule::Cron(_) if now < last - CORRECTION => Step::Restart,
            _ if now < due => Step::Wait { until: due },
            // Counting from the due time keeps it from drifting.
            Schedule::Every(interval) if now - due < interval / 2 => Step::Run { last: due },
            _ => Step::Run { last: now },
        }
    }
}

/// Returns at that time or earlier.
pub async fn sleep_towards(time: i64) {
    let left = Duration::from_millis(time.saturating_sub(now()).max(0).unsigned_abs());
    tokio::time::sleep(left.min(CLOCK_CHECK)).await;
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOUR: i64 = 3_600_000;

    fn cron(expression: &str) -> Schedule {
        Schedule::of(&Trigger::Cron { expression: expression.into() }).unwrap().unwrap()
    }

    fn at(time: &str) -> i64 {
        time.parse::<jiff::Timestamp>().unwrap().as_millisecond()
    }

    /// The readings of the clock at which it runs.
    fn runs(schedule: &Schedule, clock: impl IntoIterator<Item = i64>) -> Vec<i64> {
        let zone = TimeZone::posix("CET-1CEST,M3.5.0,M10.5.0/3").unwrap();
        let mut clock = clock.into_iter();
        let (mut last, mut runs) = (clock.next().unwrap(), Vec::new());
        for now in clock {
            match schedule.step(last, now, &zone) {
                Step::Run { last: counted } => {
                    last = counted;
                    runs.push(now);
                }
                Step::Restart => last = now,
                Step::Wait { until } => assert!(until > now),
            }
        }
        runs
    }

    #[test]
    fn a_daily_time_runs_once_on_the_days_when_summer_time_starts_and_ends() {
        let day = |start| (0..24 * 60).map(move |minute| at(start) + minute * 60_000 + 7);
        let nightly = cron("30 2 * * *");
        assert_eq!(runs(&nightly, day("2027-03-27T12:00Z")), [at("2027-03-28T01:00Z") + 7]);
        assert_eq!(runs(&nightly, day("2027-10-30T12:00Z")), [at("2027-10-31T00:30Z") + 7]);
    }

    #[test]
    fn what_sleep_missed_runs_once() {
        let start = at("2027-01-04T10:10Z");
        let woken = start + 100 * HOUR;
        for schedule in [cron("0 * * * *"), Schedule::Every(HOUR)] {
            assert_eq!(runs(&schedule, [start, woken, woken + 1, woken + 60_000]), [woken]);
        }
    }

    #[test]
    fn a_corrected_clock_repeats_nothing_and_a_wrong_year_stalls_nothing() {
        let (daily, seven) = (cron("0 7 * * *"), at("2027-01-04T06:00Z"));
        assert_eq!(runs(&daily, [seven - HOUR, seven, seven - 60_000, seven + 1]), [seven]);
        let wrong = at("2031-01-01T00:00Z");
        assert_eq!(runs(&daily, [wrong, seven - HOUR, seven]), [seven]);
        assert_eq!(runs(&Schedule::Every(HOUR), [wrong, seven - HOUR, seven]), [seven]);
    }

    #[test]
    fn an_interval_neither_drifts_nor_bunches() {
        let mut random = fastrand::Rng::with_seed(8);
        let late = (0..=1000).map(|tick| tick * HOUR + tick.min(1) * random.i64(0..5000));
        assert_eq!(runs(&Schedule::Every(HOUR), late).len(), 1000);

        let mut now = 0;
        let fitful = (0..5000).map(|_| {
            now += random.i64(0..HOUR) * random.i64(0..3);
            now
        });
        let runs = runs(&Schedule::Every(HOUR), fitful);
        assert!(runs.len() > 1000 && runs.windows(2).all(|pair| pair[1] - pair[0] > HOUR / 2));
    }
}
