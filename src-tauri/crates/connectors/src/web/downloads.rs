//! Files from the hub, put in place before anything runs.

use std::collections::VecDeque;
use std::fs::File;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use futures::{StreamExt, TryStreamExt, stream};
use parking_lot::Mutex;
use sha2::{Digest, Sha256};
use tokio::io::AsyncWriteExt;
use url::Url;

use super::hub::patiently;
use super::{Hub, Locate, WebError};
use crate::confine::{Dir, Intent, Kind, Open, Place, name};
use crate::error::{Context, Error};
use crate::gate::Call;
use crate::host::Host;
use crate::job::blocking;
use crate::tool::{Parameter, Shape, optional};

const MAX_FILES: usize = 100;
const MAX_FILE_BYTES: u64 = 2 << 30;
const AT_ONCE: usize = 4;
const REMEMBERED: usize = 1000;

pub const FILES: Parameter = optional(
    "files",
    Shape::Records(&["file_ref", "dest_path"]),
    "Files to download from AI Hub first: each a file_ref such as /f/<hash>, and the dest_path to save it at. If one fails, nothing runs.",
);

#[derive(Clone)]
pub struct Downloads {
    host: Host,
    /// The keys and stamps of the files that were put in place. The hub still has what they hold.
    own: Arc<Mutex<VecDeque<(String, u64)>>>,
}

/// A download under a temporary name, on the drive of its place. It is removed when dropped.
struct Staged {
    dir: Arc<Dir>,
    name: String,
    dest_path: String,
    key: String,
}

impl Downloads {
    pub fn new(host: &Host) -> Downloads {
        Downloads { host: host.clone(), own: Arc::default() }
    }

    /// The `file_ref` and `dest_path` of each of a call's [`FILES`].
    pub fn wanted(call: &Call) -> Vec<(String, String)> {
        let text = |value: &serde_json::Value| value.as_str().unwrap_or_default().to_owned();
        let files = call.arguments.records("files").iter();
        files.map(|file| (text(&file["file_ref"]), text(&file["dest_path"]))).collect()
    }

    pub async fn fetch(&self, call: &Call, locate: &Locate) -> Result<(), Error> {
        self.fetch_all(call, Self::wanted(call), locate).await
    }

    /// No file is put in place until all have arrived whole.
    pub async fn fetch_all(
        &self,
        call: &Call,
        wanted: Vec<(String, String)>,
        locate: &Locate,
    ) -> Result<(), Error> {
        if wanted.is_empty() {
            return Ok(());
        }
        if wanted.len() > MAX_FILES {
            return Err(Error::argument("files", format!("may list at most {MAX_FILES} files")));
        }
        tokio::select! {
            () = call.cancelled() => Err(Error::Cancelled),
            done = self.download_all(call, wanted, locate) => done,
        }
    }

    async fn download_all(
        &self,
        call: &Call,
        wanted: Vec<(String, String)>,
        locate: &Locate,
    ) -> Result<(), Error> {
        let hub = Hub::of(&self.host).await.map_err(|cause| failed(&wanted[0].0, cause))?;
        let mut downloads = Vec::new();
        for (file_ref, dest_path) in &wanted {
            let url = hub.address_of(file_ref);
            let url = url.ok_or_else(|| WebError::NotOfTheHub(shortened(file_ref)))?;
            downloads.push(self.download(call, &hub, url, file_ref, dest_path, locate));
        }
        let staged: Vec<_> = stream::iter(downloads).buffered(AT_ONCE).try_collect().await?;
        let (downloads, locate) = (self.clone(), locate.clone());
        blocking(move || downloads.put_in_place(&staged, &locate)).await
    }

    async fn download(
        &self,
        call: &Call,
        hub: &Hub,
        url: Url,
        file_ref: &str,
        dest_path: &str,
        locate: &Locate,
    ) -> Result<Staged, Error> {
        let (path, locate) = (dest_path.to_owned(), locate.clone());
        let (staged, file) = blocking(move || Staged::create(path, &locate)).await?;
        let mut file = tokio::fs::File::from_std(file);
        let mut response = hub.open(&self.host, url).await.map_err(|why| failed(file_ref, why))?;
        let (announced, mut size) = (response.content_length().unwrap_or_default(), 0);
        while let Some(chunk) =
            patiently(response.chunk()).await.map_err(|why| failed(file_ref, why))?
        {
            size += chunk.len() as u64;
            if size.max(announced) > MAX_FILE_BYTES {
                return Err(failed(file_ref, "it is larger than 2 GiB".into()));
            }
            file.write_all(&chunk).await.at(dest_path)?;
            call.add_progress(chunk.len() as u64);
        }
        file.flush().await.at(dest_path)?;
        file.sync_data().await.at(dest_path)?;
        Ok(staged)
    }

    fn put_in_place(&self, staged: &[Staged], locate: &Locate) -> Result<(), Error> {
        let mut moves = Vec::new();
        for (index, file) in staged.iter().enumerate() {
            let path = &file.dest_path;
            if staged[..index].iter().any(|earlier| name::overlap(&earlier.key, &file.key)) {
                return Err(Error::argument("files", format!("uses the dest_path `{path}` twice")));
            }
            let place = locate(path, Intent::Write)?;
            let is_own = |stamp| self.own.lock().contains(&(place.key.clone(), stamp));
            if place.stat.is_none_or(|stat| is_own(stat.stamp())) {
                moves.push((file, place));
            } else if !file.equals(&place)? {
                let advice = "It differs from the download, so nothing was replaced or run. Choose another dest_path.";
                return Err(Error::Exists(path.clone(), advice));
            }
        }
        for (file, place) in moves {
            let stamp = file.move_to(&place).at(&file.dest_path)?;
            let mut own = self.own.lock();
            own.push_front((place.key, stamp));
            own.truncate(REMEMBERED);
        }
        Ok(())
    }
}

impl Staged {
    fn create(dest_path: String, locate: &Locate) -> Result<(Staged, File), Error> {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        let place = locate(&dest_path, Intent::Write)?;
        if dest_path.ends_with(['/', '\\']) || place.kind().is_some_and(|kind| kind != Kind::File) {
            return Err(Error::unsuitable(
                &dest_path,
                "is not a file's path, as dest_path must be",
            ));
        }
        let tag = format!("{:x}-{}", crate::time::now(), COUNT.fetch_add(1, Relaxed));
        let name = name::temporary(tag);
        let file = place.parent.open_any(&name, Open::Create).at(&dest_path)?;
        Ok((Staged { dir: place.parent, name, dest_path, key: place.key }, file))
    }

    fn equals(&self, place: &Place) -> Result<bool, Error> {
        let (theirs, stat) = place.open_file(Open::Read)?;
        let compare = || {
            let (ours, own) = crate::confine::open_regular(&self.dir, &self.name, Open::Read)?;
            Ok(own.size == stat.size && digest(ours)? == digest(theirs)?)
        };
        compare().at(&self.dest_path)
    }

    /// Gives the stamp that the file has there.
    fn move_to(&self, place: &Place) -> io::Result<u64> {
        let dir = place.make_folders()?;
        self.dir.rename(&self.name, &dir, place.name(), place.stat.is_some())?;
        Ok(dir.stat(place.name())?.stamp())
    }
}

impl Drop for Staged {
    fn drop(&mut self) {
        let _ = self.dir.remove(&self.name, Kind::File);
    }
}

fn digest(file: File) -> io::Result<impl PartialEq> {
    use io::BufRead;
    let (mut reader, mut digest) = (io::BufReader::with_capacity(256 << 10, file), Sha256::new());
    while let block @ [_, ..] = reader.fill_buf()? {
        digest.update(block);
        let length = block.len();
        reader.consume(length);
    }
    Ok(digest.finalize())
}

fn failed(file_ref: &str, cause: String) -> Error {
    WebError::Download { file_ref: shortened(file_ref), cause }.into()
}

fn shortened(file_ref: &str) -> String {
    file_ref[..file_ref.floor_char_boundary(200)].to_owned()
}
