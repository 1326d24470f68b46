//! What the owner can do with automations, on the command line and in the window.

use std::time::Duration;

use hubport_connectors::{Closed, Errand, FileBatch, Profile, Via};
use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::intake::{bare, for_event, for_files, tracking_file};
use super::ledger::{self, Ledger, Saved, Stored};
use super::queue::{self, NewWork};
use super::runner::{SCRIPT_TOOL, constant, output_of, script_arguments};
use super::{
    Automation, AutomationError, Occasion, Run, RunOutcome, RunOutput, Trigger, now, runs,
};
use crate::policy::in_force;
use crate::share_name::same_name;
use crate::socket::engine_holds_lock;
use crate::{ConnectorKind, Engine, Error, Store};

const RUN_POLL: Duration = Duration::from_millis(20);

impl Store {
    pub fn automation_id(&self, name: &str) -> Result<u32, Error> {
        Ok(self.find_automation(|saved| same_name(&saved.automation.name, name))?.id)
    }

    pub fn automation(&self, id: u32) -> Result<Automation, Error> {
        Ok(Automation::clone(&self.find_automation(|saved| saved.id == id)?.automation))
    }

    /// Without `id` it is added. A new trigger counts from now.
    pub fn save_automation(&self, id: Option<u32>, automation: Automation) -> Result<u32, Error> {
        let (policy, settings) = in_force(self.home())?;
        policy.check_kind(ConnectorKind::Js)?;
        self.store_automation(id, &automation.checked(&settings)?)
    }

    /// The events and changes of the time that it is off are kept for it.
    pub fn enable_automation(&self, id: u32, enabled: bool) -> Result<(), Error> {
        match self.automation(id)? {
            unchanged if unchanged.enabled == enabled => Ok(()),
            former => self.store_automation(Some(id), &Automation { enabled, ..former }).map(drop),
        }
    }

    pub fn remove_automation(&self, id: u32) -> Result<(), Error> {
        let former = self.edit_automation(id, ledger::remove)?;
        self.forget_tracking(id, &former.trigger);
        Ok(())
    }

    pub fn retry_automation(&self, id: u32) -> Result<(), Error> {
        self.edit_automation(id, queue::retry_failed).map(drop)
    }

    pub fn discard_failed(&self, id: u32) -> Result<(), Error> {
        self.edit_automation(id, queue::discard_failed).map(drop)
    }

    /// Newest first.
    pub fn automation_runs(&self, id: u32) -> Result<Vec<Run>, Error> {
        Ok(Ledger::new(self.home()).read(|connection| runs::all(connection, id))?)
    }

    /// Queues one run ahead of all others, and gives the number that `wait_for_run` takes.
    /// Call it within a tokio runtime.
    pub fn run_automation(&self, id: u32) -> Result<i64, Error> {
        let automation = self.automation(id)?;
        self.require_served(&automation)?;
        let sample = match &automation.trigger {
            Trigger::Every { .. } | Trigger::Cron { .. } => bare(Occasion::Manual),
            Trigger::Files { share, .. } => for_files(share, FileBatch::default()),
            Trigger::Event { share, event_type } => {
                let space = self.space(share);
                let last = space.last_event(json!({"type": event_type}));
                let last = tokio::runtime::Handle::current().block_on(last).map_err(Error::io)?;
                if last.is_null() { bare(Occasion::Manual) } else { for_event(last, None) }
            }
        };
        let work = NewWork { occasion: Occasion::Manual, lane: None, ..sample };
        let work = Ledger::new(self.home()).write(|connection| queue::add(connection, id, work))?;
        self.apply()?;
        Ok(work)
    }

    pub fn wait_for_run(&self, id: u32, work: i64) -> Result<Run, Error> {
        let (ledger, automation) = (Ledger::new(self.home()), self.automation(id)?);
        while ledger.read(|connection| queue::holds(connection, work))? {
            self.require_served(&automation)?;
            std::thread::sleep(RUN_POLL);
        }
        let ended = |run: &Run| run.work == work && run.summary.outcome != RunOutcome::Running;
        let run = self.automation_runs(id)?.into_iter().find(ended);
        run.ok_or_else(|| Error::io("the automation was changed before it ran"))
    }

    fn require_served(&self, automation: &Automation) -> Result<(), Error> {
        let (policy, mut settings) = in_force(self.home())?;
        policy.check_kind(ConnectorKind::Js)?;
        if !engine_holds_lock(self.home())? {
            return Err(Error::Stopped);
        }
        if settings.current_pause().is_some() {
            return Err(AutomationError::Paused.into());
        }
        let share = settings.share(automation.action.share())?;
        if !share.enabled {
            return Err(AutomationError::ShareClosed { share: share.name.clone() }.into());
        }
        policy.check_connector(&share.connector)
    }

    fn store_automation(&self, id: Option<u32>, automation: &Automation) -> Result<u32, Error> {
        let former = id.map(|id| self.automation(id)).transpose()?;
        let trigger = &automation.trigger;
        // A schedule does not make up for the time that it was off.
        let continues = former.as_ref().is_some_and(|former| {
            trigger.continues(&former.trigger) && (former.enabled || trigger.share().is_some())
        });
        let position = (!continues).then(|| self.present_position(trigger)).transpose()?;
        let save = |connection: &_| ledger::save(connection, id, automation, position);
        let id = Ledger::new(self.home()).write(save)?;
        self.apply()?;
        if let Some(former) = former.filter(|former| former.trigger.share() != trigger.share()) {
            self.forget_tracking(id, &former.trigger);
        }
        Ok(id)
    }

    fn present_position(&self, trigger: &Trigger) -> Result<i64, Error> {
        match trigger {
            Trigger::Every { .. } | Trigger::Cron { .. } => Ok(now()),
            Trigger::Files { existing: true, .. } => Ok(0),
            Trigger::Files { .. } => Ok(now() * 1_000_000),
            Trigger::Event { share, .. } => self.space(share).last_sequence().map_err(Error::io),
        }
    }

    /// Gives the automation as it was.
    fn edit_automation(
        &self,
        id: u32,
        edit: fn(&rusqlite::Connection, u32) -> Stored<()>,
    ) -> Result<Automation, Error> {
        let former = self.automation(id)?;
        Ledger::new(self.home()).write(|connection| edit(connection, id))?;
        self.apply()?;
        Ok(former)
    }

    fn find_automation(&self, is_it: impl FnMut(&Saved) -> bool) -> Stored<Saved> {
        let saved = Ledger::new(self.home()).read(ledger::all)?;
        saved.into_iter().find(is_it).ok_or(AutomationError::NotFound)
    }

    fn forget_tracking(&self, id: u32, former: &Trigger) {
        if let Trigger::Files { share, .. } = former {
            let _ = std::fs::remove_file(tracking_file(self.home(), id, share));
        }
    }
}

impl Engine {
    pub async fn automation(&self, id: u32) -> Result<Automation, Error> {
        self.edit(move |store| store.automation(id)).await
    }

    pub async fn save_automation(&self, id: Option<u32>, new: Automation) -> Result<u32, Error> {
        self.edit(move |store| store.save_automation(id, new)).await
    }

    pub async fn remove_automation(&self, id: u32) -> Result<(), Error> {
        self.edit(move |store| store.remove_automation(id)).await
    }

    pub async fn enable_automation(&self, id: u32, enabled: bool) -> Result<(), Error> {
        self.edit(move |store| store.enable_automation(id, enabled)).await
    }

    /// Returns once the run is queued.
    pub async fn run_automation(&self, id: u32) -> Result<(), Error> {
        self.edit(move |store| store.run_automation(id).map(drop)).await
    }

    pub async fn retry_automation(&self, id: u32) -> Result<(), Error> {
        self.edit(move |store| store.retry_automation(id)).await
    }

    pub async fn discard_failed(&self, id: u32) -> Result<(), Error> {
        self.edit(move |store| store.discard_failed(id)).await
    }

    pub async fn automation_runs(&self, id: u32) -> Result<Vec<Run>, Error> {
        self.edit(move |store| store.automation_runs(id)).await
    }

    /// The playground. The script runs unasked; its calls to other shares need their approval.
    pub async fn try_script(
        &self,
        share: &str,
        code: String,
        profile: Profile,
    ) -> Result<RunOutput, Error> {
        let served = self.served(share)?;
        match served.gate.closed() {
            None => {}
            Some(Closed::Paused) => return Err(AutomationError::Paused.into()),
            Some(_) => return Err(AutomationError::ShareClosed { share: served.name }.into()),
        }
        let errand = Errand {
            via: Via::Owner,
            client: served.name.clone(),
            automation: (profile == Profile::Automation)
                .then(|| constant("playground", "playground", &served.name)),
            chain: None,
            cancelled: CancellationToken::new(),
        };
        let called = served.gate.run_errand(errand, SCRIPT_TOOL, script_arguments(&code, None));
        Ok(output_of(SCRIPT_TOOL, called.await))
    }
}
