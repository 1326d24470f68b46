//! The record of jobs. The process that runs one holds a lock file for it, so whoever finds a
//! running job unlocked knows that it was cut off.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;
use parking_lot::Mutex;
use rusqlite::{Connection, OptionalExtension, TransactionBehavior, params};
use serde::Serialize;
use tokio::sync::watch;

use super::error::FormsError;
use crate::error::Error;
use crate::job::blocking;
use crate::storage::{StorageError, open_database, open_private, try_lock};
use crate::time;

const MIGRATIONS: [&str; 1] = [include_str!("jobs.sql")];
const MAX_JOBS: i64 = 2000;
const CUT_OFF: &str = "[Hubport ended while this job ran. It may have done part of its work.]\n";

pub struct Jobs {
    file: PathBuf,
    /// For the lock and the values file of each running job.
    folder: PathBuf,
    share: String,
    forms: String,
    database: Mutex<Option<Connection>>,
    pub ends: watch::Sender<()>,
}

pub struct NewJob {
    pub form: String,
    pub job_type: &'static str,
    pub user: String,
    pub extravars: String,
}

/// Its files go when this is dropped.
pub struct Running {
    pub id: i64,
    pub values_file: PathBuf,
    lock_file: PathBuf,
    _lock: File,
}

pub struct Ending {
    pub status: &'static str,
    pub exit_code: Option<i32>,
}

#[derive(Serialize)]
pub struct Job {
    id: i64,
    form: String,
    status: String,
    /// These three are for jobs of several steps, and always empty.
    step: (),
    parent_id: (),
    subjobs: [i64; 0],
    start: Timestamp,
    #[serde(skip_serializing_if = "Option::is_none")]
    end: Option<Timestamp>,
    user: String,
    job_type: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    exit_code: Option<i32>,
    extravars: serde_json::Value,
    pub output: String,
}

impl Jobs {
    pub fn new(data: &Path, share: &str, forms: &Path) -> Jobs {
        Jobs {
            file: data.join("jobs.sqlite"),
            folder: data.join("jobs"),
            share: share.to_owned(),
            forms: forms.components().collect::<PathBuf>().to_string_lossy().into_owned(),
            database: Mutex::default(),
            ends: watch::Sender::default(),
        }
    }

    /// A crash may have left a values file, with passwords in it.
    pub async fn clean_up(self: Arc<Self>) {
        let clean_up = move || {
            let has_files = fs::read_dir(&self.folder).is_ok_and(|mut it| it.next().is_some());
            has_files.then(|| self.on_database(|database| self.settle_cut_off(database)));
        };
        let _ = tokio::task::spawn_blocking(clean_up).await;
    }

    pub async fn begin(self: &Arc<Self>, job: NewJob) -> Result<Running, Error> {
        self.with(move |jobs, database| {
            let transaction = database.transaction_with_behavior(TransactionBehavior::Immediate)?;
            transaction.execute(
                "INSERT INTO jobs (share, folder, form, job_type, user, status, started, extravars)
                 VALUES (?, ?, ?, ?, ?, 'running', ?, ?)",
                params![
                    jobs.share,
                    jobs.forms,
                    job.form,
                    job.job_type,
                    job.user,
                    time::now(),
                    job.extravars
                ],
            )?;
            let id = transaction.last_insert_rowid();
            transaction.execute(
                "DELETE FROM jobs WHERE id <= ? AND status != 'running'",
                [id - MAX_JOBS],
            )?;
            let locked = || std::io::Error::other("another process holds the job's lock");
            let running = jobs.take(id)?.ok_or_else(locked)?;
            transaction.commit()?;
            Ok(running)
        })
        .await
    }

    /// A failure is only logged: the job runs on, and its record is settled later.
    pub async fn update(self: &Arc<Self>, id: i64, output: String, ending: Option<Ending>) {
        let has_ended = ending.is_some();
        let updated = self.with(move |_, database| {
            let Ending { status, exit_code } =
                ending.unwrap_or(Ending { status: "running", exit_code: None });
            let update =
                "UPDATE jobs SET output = ?, status = ?, exit_code = ?, ended = ? WHERE id = ?";
            Ok(database.execute(
                update,
                params![output, status, exit_code, has_ended.then(time::now), id],
            )?)
        });
        if let Err(error) = updated.await {
            tracing::warn!(job = id, %error, "a job's record cannot be written");
        }
        self.ends.send_if_modified(|()| has_ended);
    }

    pub async fn get(self: &Arc<Self>, id: usize) -> Result<Job, Error> {
        let found = self.with(move |jobs, database| {
            match jobs.read(database, id as i64)? {
                Some(job) if job.is_running() => jobs.settle_cut_off(database)?,
                other => return Ok(other),
            }
            jobs.read(database, id as i64)
        });
        found.await?.ok_or_else(|| FormsError::NoJob(id).into())
    }

    fn read(&self, database: &Connection, id: i64) -> Result<Option<Job>, StorageError> {
        let mut query = database
            .prepare_cached("SELECT * FROM jobs WHERE id = ? AND share = ? AND folder = ?")?;
        let job = query.query_row(params![id, self.share, self.forms], |row| {
            Ok(Job {
                id,
                form: row.get("form")?,
                status: row.get("status")?,
                start: time::from_nanoseconds(row.get("started")?),
                end: row.get::<_, Option<i64>>("ended")?.map(time::from_nanoseconds),
                user: row.get("user")?,
                job_type: row.get("job_type")?,
                step: (),
                parent_id: (),
                subjobs: [],
                exit_code: row.get("exit_code")?,
                extravars: row.get::<_, String>("extravars")?.parse().unwrap_or_default(),
                output: row.get("output")?,
            })
        });
        Ok(job.optional()?)
    }

    fn settle_cut_off(&self, database: &mut Connection) -> Result<(), StorageError> {
        let mut query = database.prepare_cached("SELECT id FROM jobs WHERE status = 'running'")?;
        let ids: Vec<i64> = query.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
        for id in ids {
            if let Some(_abandoned) = self.take(id)? {
                // When it ended is not known. It may also have ended well just now.
                database.execute(
                    "UPDATE jobs SET status = 'aborted', output = output || ?
                     WHERE id = ? AND status = 'running'",
                    params![CUT_OFF, id],
                )?;
            }
        }
        Ok(())
    }

    fn take(&self, id: i64) -> std::io::Result<Option<Running>> {
        let [lock_file, values_file] =
            ["lock", "json"].map(|it| self.folder.join(format!("{id}.{it}")));
        Ok(try_lock(&lock_file)?.map(|lock| Running { id, values_file, lock_file, _lock: lock }))
    }

    async fn with<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Jobs, &mut Connection) -> Result<T, StorageError> + Send + 'static,
    ) -> Result<T, Error> {
        let jobs = self.clone();
        blocking(move || Ok(jobs.on_database(|it| work(&jobs, it)).map_err(FormsError::from)?))
            .await
    }

    fn on_database<T>(
        &self,
        work: impl FnOnce(&mut Connection) -> Result<T, StorageError>,
    ) -> Result<T, StorageError> {
        match &mut *self.database.lock() {
            Some(database) => work(database),
            unopened => work(unopened.insert(open_database(&self.file, &MIGRATIONS)?)),
        }
    }
}

impl Job {
    pub fn is_running(&self) -> bool {
        self.status == "running"
    }
}

impl Running {
    pub fn write_values(&self, json: &str) -> std::io::Result<()> {
        self.remove_values();
        open_private(&self.values_file)?.write_all(json.as_bytes())
    }

    pub fn remove_values(&self) {
        let _ = fs::remove_file(&self.values_file);
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.remove_values();
        let _ = fs::remove_file(&self.lock_file);
    }
}
