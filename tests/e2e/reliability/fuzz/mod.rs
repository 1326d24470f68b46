//! Hubport's own parsers. Input made from a model must give what the model says, and the same input
//! garbled must give a refusal or something that the share really holds.

mod cursors;
mod globs;
mod paths;
mod placeholders;
mod rtf;

use fastrand::Rng;

use super::mutate;
use super::wire::Wire;
use crate::support::Scratch;

fn serve(scratch: &Scratch) -> Wire {
    let arguments = "filesystem-connector --path docs --change-tracking-file changes.json";
    Wire::spawn(scratch.hubport(&arguments.split(' ').collect::<Vec<_>>()))
}

fn garble(random: &mut Rng, text: &str) -> String {
    String::from_utf8_lossy(&mutate(random, text.as_bytes())).into_owned()
}

fn some_of(random: &mut Rng, pieces: &[&str], most: usize) -> String {
    (0..random.usize(1..=most)).map(|_| *random.choice(pieces).unwrap()).collect()
}
