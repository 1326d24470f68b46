use tracing::Level;
use tracing_appender::rolling::{Builder, Rotation};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::Home;

const DAYS_KEPT: usize = 7;

/// Logs to one file a day. If the folder cannot be written, Hubport runs without a log.
pub fn start_logging(home: &Home) {
    let _ = home.create();
    let files = Builder::new()
        .rotation(Rotation::DAILY)
        .max_log_files(DAYS_KEPT)
        .filename_prefix("hubport")
        .filename_suffix("log")
        .build(home.logs());
    let Ok(files) = files else { return };
    // Only Hubport's own events: libraries log whole messages, which hold file contents.
    let own_events = Targets::new().with_target("hubport", Level::INFO);
    let layer = tracing_subscriber::fmt::layer().with_writer(files).with_ansi(false);
    let _ = tracing_subscriber::registry().with(layer.with_filter(own_events)).try_init();
}
