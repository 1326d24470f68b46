//! glibc keeps what indexing has freed, which would count against the idle app for good.

use std::ffi::c_int;
use std::time::Duration;

use hubport_engine::{Engine, Snapshot};

/// The indexer lets go of its buffers just after it reports that it is done.
const AFTER_INDEXING: Duration = Duration::from_secs(2);

unsafe extern "C" {
    safe fn malloc_trim(keep: usize) -> c_int;
}

pub async fn release_after_indexing(engine: Engine) {
    let is_indexing = |now: &Snapshot| now.shares.iter().any(|it| it.activity.indexing.is_some());
    let mut snapshots = engine.snapshots();
    while snapshots.wait_for(is_indexing).await.is_ok()
        && snapshots.wait_for(|now| !is_indexing(now)).await.is_ok()
    {
        tokio::time::sleep(AFTER_INDEXING).await;
        malloc_trim(0);
    }
}
