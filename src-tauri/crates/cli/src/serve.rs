//! The two commands that keep running: a connector alone, and the engine.

use std::cell::LazyCell;
use std::sync::mpsc;
use std::time::Duration;
use std::{io, thread};

use hubport_connectors::{ConnectorConfig, Gate, HANDSHAKE, Host, ShareActivity};
use hubport_engine::{
    Engine, Home, Policy, Role, keep_forms_apart, reach_saved_shares, start_logging,
};
use tokio::runtime::Builder;
use tokio::sync::watch;

use crate::terminal::tell;

const WARNINGS_WAIT: Duration = Duration::from_secs(1);

pub fn connector(home: &Home, config: ConnectorConfig) -> anyhow::Result<()> {
    config.validate()?;
    let policy = Policy::readable()?;
    let admitted = admit(&policy, &config)?;
    if let Err(error) = home.create() {
        tell(format_args!("warning: {}: {error}", home.data().display()));
    }
    let host = Host::new(home.places());
    host.use_network(home.clone());
    policy.bind(&host);
    let announcement = keep_forms_apart(home, &host, &policy, &admitted)?;
    reach_saved_shares(home, &host);
    host.recover();
    let runtime = Builder::new_current_thread().enable_all().build()?;
    let served = runtime.block_on(async {
        let gate = Gate::new(config.command(), &host);
        gate.open(&admitted)?;
        if let ConnectorConfig::Forms(_) = config {
            tokio::spawn(warn_of_broken_forms(gate.activity()));
        }
        let warned = LazyCell::new(|| warn_in_background(admitted));
        let after_handshake = async {
            tokio::time::sleep(HANDSHAKE).await;
            LazyCell::force(&warned);
            let _published = announcement.map(|it| it.publish());
            std::future::pending().await
        };
        let served = tokio::select! {
            biased;
            stop = stop_requested() => Ok(stop?),
            served = gate.serve_stdio() => Ok(served?),
            forbidden = follow_policy(policy, &config, &host, &gate) => forbidden,
            never = after_handshake => never,
        };
        let _ = warned.recv_timeout(WARNINGS_WAIT);
        served
    });
    host.shutdown();
    runtime.shutdown_background();
    served
}

pub fn engine(home: Home) -> anyhow::Result<()> {
    start_logging(&home);
    let runtime = Builder::new_multi_thread().enable_all().build()?;
    let ran = runtime.block_on(async {
        let engine = Engine::start(home, Role::Headless).await?;
        let snapshot = engine.snapshots().borrow().clone();
        if let Some(problem) = snapshot.policy.problem.or(snapshot.settings_problem) {
            tell(format_args!("nothing is shared: {problem}"));
        }
        tell("running. `hubport status` shows the shares; Ctrl+C stops.");
        tokio::select! {
            stop = stop_requested() => stop?,
            () = engine.stopped() => tell("the tray app has taken over"),
        }
        engine.shutdown().await;
        Ok(())
    });
    runtime.shutdown_background();
    ran
}

/// What the policy leaves of `config`.
pub fn admit(policy: &Policy, config: &ConnectorConfig) -> anyhow::Result<ConnectorConfig> {
    let admitted = policy.admit(config)?;
    if admitted != *config {
        tell("warning: served read-only, as your organisation allows no changes");
    }
    Ok(admitted)
}

/// Returns only when a new policy forbids the connector.
async fn follow_policy(
    mut policy: Policy,
    config: &ConnectorConfig,
    host: &Host,
    gate: &Gate,
) -> anyhow::Result<()> {
    loop {
        policy.replaced().await;
        policy = Policy::readable()?;
        policy.bind(host);
        gate.open(&admit(&policy, config)?)?;
    }
}

/// Warnings look at the folders, and a stalled drive must not hold up the start.
/// The channel closes when they are out.
pub fn warn_in_background(config: ConnectorConfig) -> mpsc::Receiver<()> {
    let (done, warned) = mpsc::channel();
    thread::spawn(move || {
        config.warnings().iter().for_each(|warning| tell(format_args!("warning: {warning}")));
        drop(done);
    });
    warned
}

/// A connector that runs alone has no window to show them in.
async fn warn_of_broken_forms(mut activity: watch::Receiver<ShareActivity>) {
    let mut told = Vec::new();
    loop {
        let broken = activity.borrow_and_update().broken_forms.clone();
        for form in broken.iter().filter(|form| !told.contains(*form)) {
            tell(format_args!("warning: {form}"));
        }
        told = broken;
        if activity.changed().await.is_err() {
            return;
        }
    }
}

#[cfg(unix)]
async fn stop_requested() -> io::Result<()> {
    use tokio::signal::unix::{SignalKind, signal};

    let mut terminate = signal(SignalKind::terminate())?;
    tokio::select! {
        _ = terminate.recv() => Ok(()),
        interrupted = tokio::signal::ctrl_c() => interrupted,
    }
}

#[cfg(windows)]
async fn stop_requested() -> io::Result<()> {
    let mut closed = tokio::signal::windows::ctrl_close()?;
    tokio::select! {
        _ = closed.recv() => Ok(()),
        interrupted = tokio::signal::ctrl_c() => interrupted,
    }
}
