//! The sessions of one share. Many clients never end theirs, so the longest unused makes way.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::streamable_http_server::session::{SessionId, SessionManager};

const MAX_SESSIONS_PER_SHARE: usize = 256;
/// rmcp has the same limit, but counts our own notifications as use, and a busy share sends many.
const MAX_IDLE: Duration = Duration::from_secs(300);

pub(super) struct Sessions {
    manager: Arc<LocalSessionManager>,
    /// When each was last used, and what its running requests hold.
    uses: Mutex<HashMap<SessionId, (Instant, InUse)>>,
}

/// A session does not make way while a request or a stream holds this.
pub(super) type InUse = Arc<()>;

impl Sessions {
    pub fn new() -> Self {
        let mut manager = LocalSessionManager::default();
        // rmcp would keep every answer for a minute, to resume event streams that are never sent.
        manager.session_config.completed_cache_ttl = Duration::ZERO;
        Self { manager: Arc::new(manager), uses: Mutex::default() }
    }

    pub fn manager(&self) -> Arc<LocalSessionManager> {
        self.manager.clone()
    }

    pub fn enter(&self, id: &str) -> Option<InUse> {
        let mut uses = self.uses.lock();
        let (last, in_use) = uses.get_mut(id)?;
        *last = Instant::now();
        Some(in_use.clone())
    }

    pub async fn admit(&self, new: SessionId) {
        let unused = {
            let open = self.manager.sessions.read().await;
            let mut uses = self.uses.lock();
            uses.retain(|id, _| open.contains_key(id));
            uses.entry(new).or_insert_with(|| (Instant::now(), InUse::default()));
            let idle = uses.iter().filter(|(_, (_, in_use))| Arc::strong_count(in_use) == 1);
            let mut idle: Vec<_> = idle.map(|(id, (last, _))| (*last, id.clone())).collect();
            idle.sort();
            let expired = idle.partition_point(|(last, _)| last.elapsed() > MAX_IDLE);
            idle.truncate(expired.max(uses.len().saturating_sub(MAX_SESSIONS_PER_SHARE)));
            idle.iter().for_each(|(_, id)| drop(uses.remove(id)));
            idle
        };
        for (_, id) in unused {
            let _ = self.manager.close_session(&id).await;
        }
    }

    pub fn close_all(&self) {
        let manager = self.manager();
        // There is no runtime when the process is on its way out, and then nothing is left to close.
        let Ok(runtime) = tokio::runtime::Handle::try_current() else { return };
        runtime.spawn(async move {
            let open: Vec<_> = manager.sessions.read().await.keys().cloned().collect();
            for id in open {
                let _ = manager.close_session(&id).await;
            }
        });
    }
}
