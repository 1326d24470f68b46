//! Work that runs beside the supervisor and reports one value to it.

use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::task::JoinHandle;

use crate::Error;

/// Dropping it ends the work.
pub(crate) struct Job<T> {
    value: Arc<Mutex<T>>,
    task: JoinHandle<()>,
}

pub(crate) struct Report<T> {
    value: Arc<Mutex<T>>,
    changed: Arc<Notify>,
}

impl<T: Clone> Job<T> {
    pub fn start<F>(first: T, changed: &Arc<Notify>, work: impl FnOnce(Report<T>) -> F) -> Self
    where
        F: Future<Output = ()> + Send + 'static,
    {
        let value = Arc::new(Mutex::new(first));
        let task = tokio::spawn(work(Report { value: value.clone(), changed: changed.clone() }));
        Self { value, task }
    }

    pub fn get(&self) -> T {
        self.value.lock().clone()
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.task.abort();
    }
}

impl<T> Report<T> {
    pub fn set(&self, value: T) {
        *self.value.lock() = value;
        self.changed.notify_one();
    }
}

pub(crate) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Error> + Send + 'static,
) -> Result<T, Error> {
    tokio::task::spawn_blocking(work).await.map_err(Error::io)?
}
