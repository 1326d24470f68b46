//! Confinement: the only way from a path to a file.
//!
//! A [`Root`] walks a path one name at a time, each opened inside the handle of the one before and
//! never through a link. It reads links and follows them itself, so it always knows the real place
//! that the rules are asked about, and a link swapped in later gains nothing.

pub mod absolute;
pub mod name;
mod place;
mod root;
mod rules;
mod sys;
pub mod walk;

pub use place::{Place, open_regular};
pub use root::{Intent, MAX_DEPTH, Root};
pub use rules::{Protection, Rules};
pub use sys::{Attributes, Dir, Kind, Link, Open, Stat, is_in_use, lower_thread_priority};
