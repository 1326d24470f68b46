//! Where the shares are that scripts may be granted.

use std::collections::HashMap;
use std::io::{BufRead, Write};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use crate::confine::name;
use crate::gate::{Gate, WeakGate};

/// The engine registers its gates. A connector that runs alone has to look elsewhere.
#[derive(Default)]
pub struct Shares {
    gates: Mutex<HashMap<String, WeakGate>>,
    elsewhere: OnceLock<Arc<FindShare>>,
}

/// Gives a share as it is set now, or the reason why not. It may block.
type FindShare = dyn Fn(&str) -> Result<Reach, String> + Send + Sync;

pub enum Reach {
    Gate(Gate),
    /// The two directions of an MCP session that has yet to begin.
    Session(Box<dyn BufRead + Send>, Box<dyn Write + Send>),
}

impl Shares {
    pub fn register(&self, share: &str, gate: &Gate) {
        let mut gates = self.gates.lock();
        gates.retain(|_, gate| gate.upgrade().is_some());
        gates.insert(name::folded(share), gate.downgrade());
    }

    pub fn gate(&self, share: &str) -> Option<Gate> {
        self.gates.lock().get(&name::folded(share))?.upgrade()
    }

    pub fn find_with(&self, find: impl Fn(&str) -> Result<Reach, String> + Send + Sync + 'static) {
        let _ = self.elsewhere.set(Arc::new(find));
    }

    pub(super) async fn reach(&self, share: &str) -> Result<Reach, String> {
        let Some(find) = self.elsewhere.get().cloned() else {
            let missing = || format!("there is no share named \"{share}\"");
            return self.gate(share).map(Reach::Gate).ok_or_else(missing);
        };
        let share = share.to_owned();
        tokio::task::spawn_blocking(move || find(&share)).await.map_err(|why| why.to_string())?
    }
}
