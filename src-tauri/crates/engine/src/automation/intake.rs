//! Turns a trigger into work. The work and the trigger's new position are one transaction, so
//! nothing is lost or queued twice.

use std::convert::Infallible;
use std::path::PathBuf;

use hubport_connectors::{Chain, FileBatch, FileFeed};
use jiff::tz::TimeZone;
use serde_json::{Value, json};

use super::ledger::{self, Saved};
use super::queue::{self, NewWork};
use super::runner::Runner;
use super::schedule::{Schedule, Step, sleep_towards};
use super::{Occasion, Trigger, now};
use crate::home::short_hash;
use crate::job::blocking;
use crate::{Error, Home};

impl Runner {
    /// Goes on until it fails.
    pub(super) async fn take_in(&self) -> Result<Infallible, Error> {
        let Saved { id, automation, .. } = self.saved.clone();
        let read = move |ledger: &ledger::Ledger| ledger.read(|it| ledger::position(it, id));
        let position = self.ledger.with(read).await?;
        match (&automation.trigger, Schedule::of(&automation.trigger)?, &self.source) {
            (_, Some(schedule), _) => self.follow_schedule(&schedule, position).await,
            (Trigger::Event { share, event_type }, ..) => {
                self.follow_events(share, event_type, position).await
            }
            (Trigger::Files { share, pattern, .. }, _, Some(gate)) => {
                let record = tracking_file(&self.home, id, share);
                let feed = FileFeed::new(gate.clone(), record, pattern.clone());
                self.follow_files(share, feed, position).await
            }
            _ => std::future::pending().await,
        }
    }

    async fn follow_schedule(
        &self,
        schedule: &Schedule,
        mut last: i64,
    ) -> Result<Infallible, Error> {
        loop {
            let now = now();
            match schedule.step(last, now, &TimeZone::system()) {
                Step::Run { last: counted } => {
                    last = self.enqueue(vec![bare(Occasion::Schedule)], counted).await?;
                }
                Step::Restart => last = self.enqueue(Vec::new(), now).await?,
                Step::Wait { until } => sleep_towards(until).await,
            }
            self.report(Self::INTAKE, None);
        }
    }

    async fn follow_events(
        &self,
        share: &str,
        kind: &str,
        mut last: i64,
    ) -> Result<Infallible, Error> {
        let space = self.host.space(share);
        let (mut listener, asked) = (space.listen().await, space.clone());
        // A store that was deleted, or restored from a backup, gives out lower numbers again.
        if blocking(move || asked.last_sequence().map_err(Error::io)).await? < last {
            last = self.enqueue(Vec::new(), 0).await?;
        }
        loop {
            let events = space.events_after(last, kind).await.map_err(Error::io)?;
            self.report(Self::INTAKE, None);
            match events.last().map(|stored| stored.sequence) {
                Some(sequence) => {
                    let work = events.into_iter().map(|it| for_event(it.event, it.chain));
                    last = self.enqueue(work.collect(), sequence).await?;
                }
                None => listener.rung().await,
            }
        }
    }

    async fn follow_files(
        &self,
        share: &str,
        mut feed: FileFeed,
        mut since: i64,
    ) -> Result<Infallible, Error> {
        loop {
            let changes = feed.next(since).await.map_err(Error::io)?;
            self.report(Self::INTAKE, None);
            let work = changes.batches.into_iter().map(|batch| for_files(share, batch));
            since = self.enqueue(work.collect(), changes.until).await?;
        }
    }

    /// Gives `position` back.
    async fn enqueue(&self, work: Vec<NewWork>, position: i64) -> Result<i64, Error> {
        let saved = self.saved.clone();
        let add = move |connection: &_| {
            if !ledger::advance(connection, &saved, position)? {
                return Ok(());
            }
            work.into_iter().try_for_each(|work| queue::add(connection, saved.id, work).map(drop))
        };
        self.ledger.with(|ledger| ledger.write(add)).await?;
        self.wake.notify_one();
        self.progressed.notify_one();
        Ok(position)
    }
}

pub(super) fn tracking_file(home: &Home, automation: u32, share: &str) -> PathBuf {
    home.data().join(format!("automation-{automation}-{}.json", short_hash(share.as_bytes())))
}

pub(super) fn bare(occasion: Occasion) -> NewWork {
    NewWork { occasion, lane: None, subject: None, chain: None, input: json!({}) }
}

/// The events of one object keep their order.
pub(super) fn for_event(event: Value, chain: Option<Chain>) -> NewWork {
    let [kind, object] = ["type", "objectId"].map(|name| event[name].as_str());
    let subject = kind.into_iter().chain(object).collect::<Vec<_>>().join(" ");
    NewWork {
        occasion: Occasion::Event,
        lane: object.map(str::to_owned),
        subject: Some(subject),
        chain,
        input: Value::from_iter([("event", event)]),
    }
}

/// All batches keep their order.
pub(super) fn for_files(share: &str, batch: FileBatch) -> NewWork {
    let mut paths = batch.created.iter().chain(&batch.modified).chain(&batch.deleted);
    let subject = paths.next().map(|first| match paths.count() {
        0 => first.clone(),
        more => format!("{first} (+{more})"),
    });
    let mut changes = json!(batch);
    changes["share"] = share.into();
    NewWork {
        occasion: Occasion::Files,
        lane: Some(String::new()),
        subject,
        chain: batch.chain,
        input: Value::from_iter([("changes", changes)]),
    }
}
