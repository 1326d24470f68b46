//! Which automations led to a call, so that those which start each other for ever can be stopped.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::confine::name;
use crate::time;

const MAX_TRACES: usize = 50_000;
/// File times are this coarse.
const FILE_CLOCK_SLACK: i64 = 20_000_000;

/// Part of the stored formats of events and automations.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Chain {
    /// Tells apart the chains that began with different runs.
    pub root: i64,
    /// By name, the first one first.
    pub automations: Vec<String>,
}

/// What automations did lately that may have changed files.
#[derive(Default)]
pub struct Traces(Mutex<VecDeque<Arc<Trace>>>);

struct Trace {
    chain: Arc<Chain>,
    /// The folded name of what was written; `None` for a program, which may write anything.
    /// Not its path, as the same folder has another in each share.
    written: Option<String>,
    started: i64,
    ended: AtomicI64,
}

/// Its call ends when this is dropped.
pub struct Tracing(Arc<Trace>);

impl Traces {
    pub(super) fn begin(&self, chain: &Arc<Chain>, written: Option<&str>) -> Tracing {
        let trace = Arc::new(Trace {
            chain: chain.clone(),
            written: written.map(|path| name::folded(name::split(path).1)),
            started: time::now(),
            ended: AtomicI64::new(i64::MAX),
        });
        let mut traces = self.0.lock();
        if traces.len() == MAX_TRACES {
            traces.pop_front();
        }
        traces.push_back(trace.clone());
        Tracing(trace)
    }

    /// The shortest chain behind these changes, each a path and a time, all later than `since`.
    /// `None` if one of them is not an automation's work.
    pub fn chain_behind<'a>(
        &self,
        changes: impl Iterator<Item = (&'a str, i64)>,
        since: i64,
    ) -> Option<Chain> {
        let traces = self.0.lock();
        let recent = || traces.iter().filter(|trace| trace.ended.load(Relaxed) >= since);
        let writers: HashMap<_, _> =
            recent().filter_map(|trace| Some((trace.written.as_deref()?, trace))).collect();
        let programs: Vec<_> = recent().filter(|trace| trace.written.is_none()).collect();
        let chains = changes.map(|(path, time)| {
            let writer = path.rsplit('/').find_map(|part| writers.get(&*name::folded(part)));
            let program = || programs.iter().rfind(|trace| trace.ran_at(time));
            writer.or_else(program).map(|trace| &trace.chain)
        });
        let chains: Vec<_> = chains.collect::<Option<_>>()?;
        chains.into_iter().min_by_key(|chain| chain.automations.len()).map(|it| Chain::clone(it))
    }
}

impl Trace {
    fn ran_at(&self, time: i64) -> bool {
        let ended = self.ended.load(Relaxed).saturating_add(FILE_CLOCK_SLACK);
        (self.started - FILE_CLOCK_SLACK..=ended).contains(&time)
    }
}

impl Drop for Tracing {
    fn drop(&mut self) {
        self.0.ended.store(time::now(), Relaxed);
    }
}
