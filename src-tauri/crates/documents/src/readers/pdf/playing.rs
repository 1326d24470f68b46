//! Plays a PDF's pages as if for display, those of a long one on several cores.

use std::num::NonZero;
use std::sync::mpsc;
use std::thread;

use hayro_interpret::hayro_syntax::Pdf;
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::kurbo::Rect;
use hayro_interpret::{
    Context, InterpreterCache, InterpreterSettings, TransformExt, interpret_page,
};

use super::fragments::Collector;
use crate::DocumentError;
use crate::error::Result;
use crate::worker::PARSER_STACK_BYTES;

/// Each thread loads the fonts again, which fewer pages do not make up for.
const MIN_PAGES_PER_THREAD: usize = 16;
const MAX_THREADS: usize = 4;
/// How far a thread may get ahead of the page that is being written.
const PAGES_AHEAD: usize = 8;

/// Gives `each` what the pages show, in their order.
pub(super) fn for_each_page(
    pdf: &Pdf,
    mut each: impl FnMut(usize, &Page<'_>, Collector) -> Result<()>,
) -> Result<()> {
    let threads = match pdf.pages().len() / MIN_PAGES_PER_THREAD {
        0 | 1 => 1,
        most => thread::available_parallelism().map_or(1, NonZero::get).min(most).min(MAX_THREADS),
    };
    let mut pages = pdf.pages().iter().enumerate();
    if threads == 1 {
        let mut play = player(pdf);
        return pages.try_for_each(|(index, page)| each(index, page, play(page)));
    }
    thread::scope(|scope| {
        let start = |first| {
            let (played, received) = mpsc::sync_channel(PAGES_AHEAD);
            let play = move || {
                let mut own = pdf.pages().iter().skip(first).step_by(threads).map(player(pdf));
                own.try_for_each(|shown| played.send(shown).map_err(drop))
            };
            let thread = thread::Builder::new().stack_size(PARSER_STACK_BYTES);
            thread.spawn_scoped(scope, play).map(|_| received)
        };
        let lanes = (0..threads).map(start).collect::<std::io::Result<Vec<_>>>();
        let lanes = lanes.map_err(|cause| DocumentError::WorkerUnavailable(cause.to_string()))?;
        // A lane ends early only in a panic, which the scope passes on.
        pages.try_for_each(|(index, page)| {
            each(index, page, lanes[index % threads].recv().map_err(DocumentError::damaged)?)
        })
    })
}

fn player<'a>(pdf: &'a Pdf) -> impl FnMut(&'a Page<'a>) -> Collector {
    let (cache, settings) = (InterpreterCache::new(), InterpreterSettings::default());
    move |page| {
        let (width, height) = page.render_dimensions();
        let area = Rect::new(0.0, 0.0, width.into(), height.into());
        let transform = page.initial_transform(true).to_kurbo();
        let mut context = Context::new(transform, area, &cache, pdf.xref(), settings.clone());
        let mut collector = Collector::default();
        interpret_page(page, &mut context, &mut collector);
        collector
    }
}
