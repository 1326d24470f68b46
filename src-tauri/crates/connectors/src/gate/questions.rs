//! The calls that wait for the owner's answer.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use parking_lot::Mutex;
use serde::Serialize;
use tokio::sync::{oneshot, watch};
use ts_rs::TS;

use super::Call;
use super::approval::{Allowance, Detail, visible};
use crate::error::Error;
use crate::journal::Via;

const ANSWER_WAIT: Duration = Duration::from_millis(if cfg!(test) { 50 } else { 120_000 });
const MAX_WAITING_PER_SHARE: usize = 16;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct Question {
    pub id: u32,
    pub share: String,
    pub tool: String,
    pub via: Via,
    /// As the client names itself.
    pub client: String,
    pub details: Vec<Detail>,
    /// What "always allow" saves.
    pub allowance: Allowance,
    /// From then on the answer is no.
    #[ts(type = "string")]
    pub expires: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NotApproved {
    #[error("The owner denied this call on their computer. Nothing was done.")]
    Denied,
    #[error(
        "This call needs the owner's approval on their computer, and they did not answer within two minutes. Nothing was done."
    )]
    NoAnswer,
    #[error(
        "This call needs the owner's approval, and there is no one to ask, as the Hubport app is not running. Nothing was done."
    )]
    NoOneToAsk,
    #[error(
        "{MAX_WAITING_PER_SHARE} calls are waiting for the owner's approval already. Nothing was done."
    )]
    TooMany,
}

#[derive(Clone, Default)]
pub struct Questions(Arc<Shared>);

#[derive(Default)]
struct Shared {
    /// Whoever holds a receiver is someone to ask.
    open: watch::Sender<Vec<Arc<Question>>>,
    answers: Mutex<(u32, BTreeMap<u32, oneshot::Sender<bool>>)>,
}

/// Takes its question back when the call ends, however it ends.
struct Asked<'a>(&'a Questions, u32);

impl Questions {
    /// Oldest first. While no one holds this receiver, every question is answered with no at once.
    pub fn attend(&self) -> watch::Receiver<Vec<Arc<Question>>> {
        self.0.open.subscribe()
    }

    pub fn find(&self, id: u32) -> Option<Arc<Question>> {
        self.0.open.borrow().iter().find(|question| question.id == id).cloned()
    }

    /// Says whether the call was still waiting.
    pub fn answer(&self, id: u32, allowed: bool) -> bool {
        self.withdraw(id).is_some_and(|answer| answer.send(allowed).is_ok())
    }

    pub(super) async fn ask(
        &self,
        call: &Call,
        details: Vec<Detail>,
        allowance: Allowance,
    ) -> Result<(), Error> {
        let (asked, answer) = self.put(call, details, allowance)?;
        let refusal = tokio::select! {
            biased;
            () = call.cancelled() => return Err(Error::Cancelled),
            answer = answer => match answer {
                Ok(true) => return Ok(()),
                _ => NotApproved::Denied,
            },
            () = self.0.open.closed() => NotApproved::NoOneToAsk,
            () = tokio::time::sleep(ANSWER_WAIT) => NotApproved::NoAnswer,
        };
        drop(asked);
        Err(refusal.into())
    }

    fn put(
        &self,
        call: &Call,
        details: Vec<Detail>,
        allowance: Allowance,
    ) -> Result<(Asked<'_>, oneshot::Receiver<bool>), NotApproved> {
        let (last_id, answers) = &mut *self.0.answers.lock();
        let request = &call.request;
        let waiting = self.0.open.borrow().iter().filter(|it| it.share == request.share).count();
        if waiting >= MAX_WAITING_PER_SHARE {
            return Err(NotApproved::TooMany);
        }
        *last_id += 1;
        let question = Question {
            id: *last_id,
            share: request.share.clone(),
            tool: request.tool.clone(),
            via: request.via,
            client: visible(&request.client[..request.client.floor_char_boundary(100)]),
            details,
            allowance,
            expires: Timestamp::now().checked_add(ANSWER_WAIT).unwrap_or(Timestamp::MAX),
        };
        let (answer, answered) = oneshot::channel();
        answers.insert(*last_id, answer);
        self.0.open.send_modify(|open| open.push(Arc::new(question)));
        Ok((Asked(self, *last_id), answered))
    }

    fn withdraw(&self, id: u32) -> Option<oneshot::Sender<bool>> {
        let answer = self.0.answers.lock().1.remove(&id)?;
        self.0.open.send_modify(|open| open.retain(|question| question.id != id));
        Some(answer)
    }
}

impl Drop for Asked<'_> {
    fn drop(&mut self) {
        self.0.withdraw(self.1);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::{Approval, Caller, ConnectorConfig, Gate, Host, Places, Via};

    #[tokio::test]
    async fn no_answer_in_time_means_no() {
        let folder = tempfile::tempdir().unwrap();
        let [data, cache, program] = ["data", "cache", "hubport"].map(|it| folder.path().join(it));
        let host = Host::new(Places { data, cache, private: Vec::new(), program });
        let (gate, questions) = (Gate::new("share", &host), host.questions().attend());
        gate.open(&ConnectorConfig::Terminal).unwrap();
        gate.set_approval(Approval::default_for(&ConnectorConfig::Terminal));
        let arguments = json!({"command": "echo > ran", "working_directory": folder.path()});
        let caller = Caller { via: Via::Local, on_request: None };
        let refusal = gate.call(&caller, "execute_terminal", arguments).await.unwrap_err();
        assert!(refusal.contains("did not answer"), "{refusal}");
        assert!(questions.has_changed().unwrap() && questions.borrow().is_empty());
        assert!(!folder.path().join("ran").exists());
    }
}
