//! `write_file` and `create_directory`.

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;
use hubport_documents::Format;
use serde_json::json;

use super::{EXPECTED_VERSION, Editor, PATH, Tool};
use crate::confine::{Intent, Kind, Open, Place};
use crate::error::{Context, Error};
use crate::filesystem::Filesystem;
use crate::gate::Call;
use crate::text::{Conventions, Layout, read_range};
use crate::tool::{Effect, Reply, Shape, optional, required, structured};

/// Windows' classic limit, which Office keeps to.
const MAX_OFFICE_PATH: usize = 259;
const MAX_COUNTED_BYTES: u64 = 16 << 20;

pub static WRITE_FILE: Tool = Tool {
    name: "write_file",
    title: "Write a file",
    description: "Creates a file with any missing folders, replaces all of an existing one, or appends to it. An existing text file \
        keeps its encoding and line ends. To change part of a file, use edit_file. PDF and Office files cannot be written as \
        text; in a .csv for German Excel, separate columns with semicolons.",
    effect: Effect::Alters,
    parameters: &[
        PATH,
        required("content", Shape::Text, "The text, or the bytes as base64"),
        optional("base64", Shape::Flag, "The content is base64. Default: false"),
        optional(
            "append",
            Shape::Flag,
            "Add to the end instead of replacing the file. Default: false",
        ),
        EXPECTED_VERSION,
    ],
    run: |connector, call| Box::pin(write_file(connector, call)),
};

pub static CREATE_DIRECTORY: Tool = Tool {
    name: "create_directory",
    title: "Create a folder",
    description: "Creates a folder. If it exists already, nothing changes.",
    effect: Effect::Adds,
    parameters: &[
        PATH,
        optional("parents", Shape::Flag, "Also create missing folders above it. Default: false"),
    ],
    run: |connector, call| Box::pin(create_directory(connector, call)),
};

async fn write_file(connector: Arc<Filesystem>, call: Arc<Call>) -> Reply {
    let address = connector.named_address(&call.arguments, "path")?;
    if call.arguments.text("path").ends_with(['/', '\\']) {
        return Err(Error::argument("path", "ends like a folder's. Add the file's name"));
    }
    connector.edit(call, address, write).await
}

async fn create_directory(connector: Arc<Filesystem>, call: Arc<Call>) -> Reply {
    let address = connector.named_address(&call.arguments, "path")?;
    connector.edit(call, address, |editor| {
        let done = editor.change(|| Ok([editor.address.locate(editor.root, Intent::Write)?]), |change, [place]| match place.kind() {
            Some(Kind::Directory) => Ok(()),
            Some(_) => Err(Error::Exists(place.shown, "It is not a folder.")),
            None if place.missing > 1 && !editor.call.arguments.flag("parents") => {
                Err(Error::unsuitable(&place.shown, "lies in a folder that does not exist. Pass parents: true to create that too"))
            }
            None => {
                change.make_parents(&place);
                change.make_folder(&place)
            }
        })?;
        structured(json!({"path": editor.address.shown(), "change_id": done.id}))
    })
    .await
}

fn write(editor: Editor) -> Reply {
    let ((sha256, note), stat, change_id) = editor.change_file(|change, place| {
        let append = editor.call.arguments.flag("append") && place.stat.is_some();
        let bytes = bytes_to_write(&editor, place, append)?;
        if append {
            return change.append(place, bytes).map(|()| (None, None));
        }
        let note = what_is_replaced(place)?;
        change.make_parents(place);
        Ok((Some(change.write(place, bytes)?), note))
    })?;
    structured(json!({
        "path": editor.address.shown(),
        "size": stat.size,
        "version": stat.version(),
        "change_id": change_id,
        "sha256": sha256,
        "note": note,
        "warning": editor.depth_warning(),
    }))
}

fn bytes_to_write(editor: &Editor, place: &Place, append: bool) -> Result<Vec<u8>, Error> {
    let (arguments, shown) = (&editor.call.arguments, &place.shown);
    let content = arguments.text("content");
    if arguments.flag("base64") {
        let compact: Vec<u8> = content.bytes().filter(|byte| !byte.is_ascii_whitespace()).collect();
        let bytes = STANDARD_PAD_INDIFFERENT.decode(compact).map_err(|_| {
            Error::argument("content", "is not valid base64; it may have been cut off")
        })?;
        return match Format::of_name(place.name()).map(|format| format.check_container(&bytes)) {
            Some(_) if append => Err(Error::unsuitable(
                shown,
                "is a document, which appending would damage. Write the whole file",
            )),
            Some(Err(cause)) => Err(Error::Unwritable(shown.clone(), cause)),
            _ => Ok(bytes),
        };
    }
    refuse_document(place)?;
    let encoded = match existing_conventions(place, content)? {
        Some(kept) if append => kept.encode(&kept.line_ends(content)),
        Some(kept) => kept.encode_file(&kept.line_ends(content)),
        None if append && place.existing()?.size > 0 => {
            return Err(Error::unsuitable(shown, "is binary, so text cannot be appended to it"));
        }
        None => Conventions::for_new_file(place.name(), content).encode_file(content),
    };
    encoded.map_err(|cause| Error::unsuitable(shown, cause))
}

/// `None` unless there is text already.
fn existing_conventions(place: &Place, content: &str) -> Result<Option<Conventions>, Error> {
    match place.stat {
        Some(stat) if stat.size > 0 => {
            Conventions::of_file(&place.open_file(Open::Read)?.0, content).at(&place.shown)
        }
        _ => Ok(None),
    }
}

/// `read_file` gives a document's text, so writing that text back would destroy it.
pub fn refuse_document(place: &Place) -> Result<(), Error> {
    let why = "is a PDF, Office or mail document, which text would destroy. Write the text to a new .md, .txt or .csv file, \
        or give a whole document's bytes with base64: true";
    Format::of_name(place.name()).map_or(Ok(()), |_| Err(Error::unsuitable(&place.shown, why)))
}

/// Models forget `append`, and should notice.
fn what_is_replaced(place: &Place) -> Result<Option<String>, Error> {
    let Some(stat) = place.stat.filter(|stat| stat.size > 0) else { return Ok(None) };
    let mut bytes = Vec::new();
    if stat.size <= MAX_COUNTED_BYTES {
        read_range(place.open_file(Open::Read)?.0, 0, stat.size, &mut bytes).at(&place.shown)?;
    }
    let lines = Layout::of(&bytes).filter(|_| !bytes.is_empty()).map(|layout| {
        layout.count_lines(&bytes)
            + usize::from(layout.line_ends(&bytes).next_back() != Some(bytes.len()))
    });
    let amount = match lines {
        Some(1) => "1 line".to_owned(),
        Some(lines) => format!("{lines} lines"),
        None => format!("{} bytes", stat.size),
    };
    Ok(Some(format!("This replaced {amount}. The user can undo it in Hubport.")))
}

impl Editor<'_> {
    /// Changes the content of the call's file, and also says how the file is afterwards.
    pub(super) fn change_file<T>(
        &self,
        plan: impl FnOnce(&mut crate::journal::Change, &Place) -> Result<T, Error>,
    ) -> Result<(T, crate::confine::Stat, i64), Error> {
        let done = self.change(
            || Ok([self.address.locate(self.root, Intent::Write)?]),
            |change, [place]| {
                self.check_writable(&place)?;
                plan(change, &place)
            },
        )?;
        Ok((done.value, done.result.ok_or(Error::Internal)?, done.id))
    }

    pub(super) fn check_writable(&self, place: &Place) -> Result<(), Error> {
        self.check_version(place)?;
        match place.stat {
            Some(stat) if stat.kind == Kind::Directory => {
                Err(Error::IsAFolder(place.shown.clone()))
            }
            Some(stat) if stat.kind != Kind::File => Err(Error::Special(place.shown.clone())),
            Some(stat) if stat.write_protected => Err(Error::WriteProtected(place.shown.clone())),
            _ => Ok(()),
        }
    }

    pub(super) fn depth_warning(&self) -> Option<String> {
        let length = self.address.mount.spelled().to_string_lossy().encode_utf16().count()
            + 1
            + self.address.path.encode_utf16().count();
        (length > MAX_OFFICE_PATH)
            .then(|| format!("The full path has {length} characters. Office cannot open files past {MAX_OFFICE_PATH}, so move it to a shorter one."))
    }
}
