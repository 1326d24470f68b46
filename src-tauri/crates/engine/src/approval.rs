//! The owner's say over single calls.

use std::sync::Arc;

use hubport_connectors::Question;
use serde::Deserialize;
use tokio::sync::watch;
use ts_rs::TS;

use crate::{Engine, Error};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Answer {
    Once,
    /// This exact call, from now on.
    Always,
    Deny,
}

impl Engine {
    /// The calls that wait, oldest first. While no one holds this receiver, all are refused.
    pub fn attend_questions(&self) -> watch::Receiver<Vec<Arc<Question>>> {
        self.host.questions().attend()
    }

    pub async fn answer(&self, id: u32, answer: Answer) -> Result<(), Error> {
        let questions = self.host.questions();
        let question = questions.find(id).ok_or(Error::QuestionGone)?;
        if answer == Answer::Always {
            let Question { share, allowance, .. } = Question::clone(&question);
            self.edit(move |store| {
                store.edit_approval(&share, |approval| {
                    approval.always_allowed.retain(|allowed| allowed.digest != allowance.digest);
                    approval.always_allowed.push(allowance);
                })
            })
            .await?;
        }
        questions.answer(id, answer != Answer::Deny).then_some(()).ok_or(Error::QuestionGone)
    }

    /// `only` names the tools to ask about; `None` is all that change or run something.
    pub async fn set_approval(
        &self,
        share: &str,
        ask: bool,
        only: Option<Vec<String>>,
    ) -> Result<(), Error> {
        self.edit_named(share, move |store, share| {
            store.edit_approval(share, |approval| (approval.ask, approval.only) = (ask, only))
        })
        .await
    }

    pub async fn revoke_allowance(&self, share: &str, digest: String) -> Result<(), Error> {
        self.edit_named(share, move |store, share| {
            store.edit_approval(share, |it| it.always_allowed.retain(|it| it.digest != digest))
        })
        .await
    }

    /// Ends one of the share's running commands.
    pub fn stop_command(&self, share: &str, id: &str) -> Result<(), Error> {
        self.served(share).map(|served| served.gate.stop(id))
    }
}
