//! The filesystem connector's tools.

mod changes;
mod edit;
mod list;
mod query;
mod read;
mod remove;
mod search;
mod subtree;
mod transfer;
mod write;

use std::sync::Arc;

pub use changes::LIST_CHANGES;
pub use list::{GLOB_FILES, LIST_DIRECTORY, Listing};
pub use read::READ_FILE;
pub use search::SEARCH_FILES;

use super::Filesystem;
use super::address::Address;
use crate::confine::{Place, Root};
use crate::error::Error;
use crate::gate::Call;
use crate::job::Job;
use crate::journal::{Change, Done};
use crate::page::{Finished, Page, decode_cursor};
use crate::tool::{Arguments, Parameter, Shape, optional, required};

type Tool = crate::tool::Tool<Filesystem>;

pub static TOOLS: [&Tool; 12] = [
    &SEARCH_FILES,
    &READ_FILE,
    &LIST_DIRECTORY,
    &GLOB_FILES,
    &read::GET_FILE_INFO,
    &LIST_CHANGES,
    &write::WRITE_FILE,
    &edit::EDIT_FILE,
    &write::CREATE_DIRECTORY,
    &transfer::COPY_FILE,
    &transfer::MOVE_FILE,
    &remove::DELETE_FILE,
];

const MAX_ENTRIES: usize = 10_000;
/// A result is sent twice, once with every escape doubled, and a message holds 8 MiB.
pub const MAX_RESULT_BYTES: usize = 5 << 19;

const PATH: Parameter =
    required("path", Shape::Path, "Path in the share, such as Angebote/2026/Müller.pdf");
const FOLDER: Parameter = optional("path", Shape::Path, "Folder in the share. Default: its top");
const LIMIT: Parameter = optional(
    "limit",
    Shape::Count,
    "Entries per page, up to 10000. Without it, the result is whole",
);
const CURSOR: Parameter = optional("cursor", Shape::Text, "The next_cursor of the page before");
const EXPECTED_VERSION: Parameter = optional(
    "expected_version",
    Shape::Text,
    "The version from read_file or get_file_info. If the file has changed since, nothing is written",
);

/// What `text` takes up in JSON.
pub fn json_length(text: &str) -> usize {
    let count = |is_escaped: fn(u8) -> bool| text.bytes().filter(|&byte| is_escaped(byte)).count();
    text.len() + 5 * count(|byte| byte < 0x20) + count(|byte| byte == b'"' || byte == b'\\')
}

fn requested_page<T>(arguments: &Arguments, default_limit: usize) -> Result<Page<T>, Error> {
    let from = arguments.optional("cursor").map(decode_cursor).transpose()?;
    Ok(Page::new(
        from.unwrap_or_default(),
        arguments.count("limit").unwrap_or(default_limit).min(MAX_ENTRIES),
    ))
}

/// A caller who does not page would take a cut result for the whole.
fn require_whole_unless_paged<T>(
    found: &mut Finished<T>,
    arguments: &Arguments,
) -> Result<(), Error> {
    let too_long = found.fit(MAX_RESULT_BYTES, |path, _| json_length(path) + 90);
    match arguments.count("limit").is_none() && arguments.optional("cursor").is_none() {
        true if too_long => Err(Error::NeedsPaging("fits into one message")),
        true if found.out_of_time => Err(Error::NeedsPaging("this drive can list in time")),
        true if found.next.is_some() => Err(Error::NeedsPaging("10,000 entries")),
        _ => Ok(()),
    }
}

/// A call that changes one root.
struct Editor<'a> {
    connector: &'a Filesystem,
    call: &'a Call,
    address: &'a Address,
    root: &'a Root,
    job: &'a Job,
}

impl Filesystem {
    async fn edit<T: Send + 'static>(
        self: Arc<Self>,
        call: Arc<Call>,
        address: Address,
        work: impl FnOnce(Editor) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let (mount, waiting) = (address.mount.clone(), call.clone());
        mount
            .run(Some(&waiting), move |root, job| {
                work(Editor { connector: &self, call: &call, address: &address, root, job })
            })
            .await
    }
}

impl Editor<'_> {
    /// Makes one undoable change to the places that `locate` finds.
    fn change<T, const N: usize>(
        &self,
        locate: impl Fn() -> Result<[Place; N], Error>,
        plan: impl FnOnce(&mut Change, [Place; N]) -> Result<T, Error>,
    ) -> Result<Done<T>, Error> {
        let claimed = locate()?;
        let site = (self.root, self.address.mount.prefix.as_str());
        let logged = |id| _ = self.call.logged_as.set(id);
        let outcome = self.connector.share.host.journal().change(
            &self.call.request,
            site,
            &claimed,
            self.job,
            logged,
            |change| {
                let places = locate()?;
                // A link on the way may have changed while we waited, and leads elsewhere now.
                match places.iter().zip(&claimed).find(|(place, claimed)| place.key != claimed.key)
                {
                    Some((moved, _)) => Err(Error::Changed(moved.shown.clone())),
                    None => plan(change, places),
                }
            },
        );
        for place in &claimed {
            self.connector.changed(
                self.root,
                place.missing_folders().first().copied().unwrap_or(&place.path),
                place.stat.is_none(),
            );
        }
        outcome
    }

    fn check_version(&self, place: &Place) -> Result<(), Error> {
        match self.call.arguments.optional("expected_version") {
            Some(expected) if place.stat.is_none_or(|stat| stat.version() != expected) => {
                Err(Error::Changed(place.shown.clone()))
            }
            _ => Ok(()),
        }
    }
}
