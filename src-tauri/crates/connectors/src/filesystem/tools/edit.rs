//! `edit_file`.

use std::ops::Range;
use std::sync::Arc;

use serde_json::json;
use unicode_normalization::UnicodeNormalization;

use super::write::refuse_document;
use super::{EXPECTED_VERSION, Editor, PATH, Tool};
use crate::confine::{Intent, Open, Place};
use crate::error::Error;
use crate::filesystem::Filesystem;
use crate::filesystem::content::read_all;
use crate::gate::Call;
use crate::text::{self, Conventions, Layout};
use crate::tool::{Effect, Reply, Shape, optional, required, structured};

const MAX_FILE_BYTES: u64 = 64 << 20;
const MAX_EDITS: usize = 1000;

pub static EDIT_FILE: Tool = Tool {
    name: "edit_file",
    title: "Edit a text file",
    description: "Replaces passages in a text file and leaves all else as it is. Edits apply in order. Each old_text must \
        occur exactly once, or nothing changes. Gives a diff.",
    effect: Effect::Alters,
    parameters: &[
        PATH,
        required("edits", Shape::Records(&["old_text", "new_text"]), "The passages to replace"),
        optional("dry_run", Shape::Flag, "Only give the diff. Default: false"),
        EXPECTED_VERSION,
    ],
    run: |connector, call| Box::pin(edit_file(connector, call)),
};

async fn edit_file(connector: Arc<Filesystem>, call: Arc<Call>) -> Reply {
    if call.arguments.records("edits").len() > MAX_EDITS {
        return Err(Error::argument("edits", format!("may hold at most {MAX_EDITS} edits")));
    }
    let address = connector.named_address(&call.arguments, "path")?;
    connector.edit(call, address, |editor| {
        let (diff, stat, change_id) = if editor.call.arguments.flag("dry_run") {
            let place = editor.address.locate(editor.root, Intent::Write)?;
            editor.check_writable(&place)?;
            (edited(&editor, &place)?.1, place.existing()?, None)
        } else {
            let (diff, stat, id) = editor.change_file(|change, place| {
                let (bytes, diff) = edited(&editor, place)?;
                change.write(place, bytes).map(|_| diff)
            })?;
            (diff, stat, Some(id))
        };
        structured(json!({"path": editor.address.shown(), "diff": diff, "version": stat.version(), "change_id": change_id}))
    })
    .await
}

/// The file's new bytes, and the diff.
fn edited(editor: &Editor, place: &Place) -> Result<(Vec<u8>, String), Error> {
    let unsuitable = |why: &dyn std::fmt::Display| Error::unsuitable(&place.shown, why);
    refuse_document(place)?;
    let (file, stat) = place.open_file(Open::Read)?;
    if stat.size > MAX_FILE_BYTES {
        return Err(unsuitable(&format_args!(
            "is too large to edit: the limit is {} MiB",
            MAX_FILE_BYTES >> 20
        )));
    }
    let bytes = read_all(&file, stat.size, &place.shown, editor.job)?;
    let layout = Layout::of(&bytes).ok_or_else(|| unsuitable(&"is binary, not text"))?;
    let (mark, body) = bytes.split_at(layout.start);
    let conventions = Conventions::of(layout, body);
    let old = conventions.encoding.decode_without_bom_handling(body).0;
    if conventions.encode(&old).ok().as_deref() != Some(body) {
        return Err(unsuitable(&format_args!(
            "holds bytes that are not valid {}, which an edit would destroy",
            conventions.encoding.name()
        )));
    }
    let mut new = old.to_string();
    for (number, edit) in (1..).zip(editor.call.arguments.records("edits")) {
        editor.job.tick()?;
        let field = |name: &str| edit[name].as_str().unwrap_or_default().replace("\r\n", "\n");
        let (range, replacement) = replacement(&new, &field("old_text"), &field("new_text"))
            .map_err(|problem| {
                unsuitable(&format_args!(
                    "was not changed: the old_text of edit {number} {problem}"
                ))
            })?;
        new.replace_range(range, &conventions.line_ends(&replacement));
    }
    let body = conventions.encode(&new).map_err(|cause| unsuitable(&cause))?;
    Ok(([mark, &body].concat(), text::diff(&place.shown, &old, &new)))
}

/// Finds `old` whatever its line ends and however its umlauts are composed, and narrows the edit to
/// what differs, so that the bytes around it stay as they are.
fn replacement(text: &str, old: &str, new: &str) -> Result<(Range<usize>, String), &'static str> {
    if old.is_empty() {
        return Err("is empty");
    }
    let plain = text.replace("\r\n", "\n");
    let forms: [fn(&str) -> String; 3] =
        [str::to_owned, |text| text.nfc().collect(), |text| text.nfd().collect()];
    let found = forms.iter().find_map(|form| Some((plain.find(&form(old))?, form(old), form(new))));
    let (start, old, new) =
        found.ok_or("was not found. Read the file, and copy the passage exactly")?;
    if plain[plain.ceil_char_boundary(start + 1)..].contains(&old) {
        return Err("occurs more than once. Add some of the text around it");
    }
    let same = |(one, other): &(char, char)| one == other;
    let head: usize =
        old.chars().zip(new.chars()).take_while(same).map(|(c, _)| c.len_utf8()).sum();
    let tail: usize = old[head..]
        .chars()
        .rev()
        .zip(new[head..].chars().rev())
        .take_while(same)
        .map(|(c, _)| c.len_utf8())
        .sum();
    let in_text = |offset: usize| {
        let dropped = text
            .match_indices("\r\n")
            .enumerate()
            .take_while(|(earlier, (at, _))| at - earlier < offset)
            .count();
        offset + dropped
    };
    Ok((
        in_text(start + head)..in_text(start + old.len() - tail),
        new[head..new.len() - tail].to_owned(),
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_changes_only_what_differs_whatever_the_line_ends() {
        let mut random = fastrand::Rng::with_seed(20);
        for _ in 0..500 {
            let lines: Vec<_> = (0..8)
                .map(|number| format!("Zeile ü{number}{}", ["\n", "\r\n"][random.usize(..2)]))
                .collect();
            let (first, changed, last) =
                (random.usize(..3), random.usize(3..5), random.usize(5..8));
            let old = lines[first..=last].concat().replace("\r\n", "\n");
            let swap = |text: &str| text.replace(&format!("ü{changed}"), "größer");
            let mut text = lines.concat();
            let (range, new) = replacement(&text, &old, &swap(&old)).unwrap();
            text.replace_range(range, &new);
            assert_eq!(text, swap(&lines.concat()));
        }
    }

    #[test]
    fn overlapping_occurrences_are_ambiguous() {
        assert!(replacement("aaa", "aa", "b").unwrap_err().contains("more than once"));
    }
}
