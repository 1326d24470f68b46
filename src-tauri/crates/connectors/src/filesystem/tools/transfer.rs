//! `move_file` and `copy_file`.

use std::sync::Arc;

use serde_json::json;

use super::subtree::{self, Subtree, child, refuse_hidden};
use super::{Editor, Tool};
use crate::confine::{Intent, Kind, Place, Protection, Root, name};
use crate::error::{Context, Error};
use crate::filesystem::Filesystem;
use crate::filesystem::address::Address;
use crate::gate::Call;
use crate::journal::Change;
use crate::tool::{Effect, Parameter, Reply, Shape, optional, required, structured};

const SOURCE: Parameter = required("source", Shape::Path, "Path of the file or folder");
const DESTINATION: Parameter = required(
    "destination",
    Shape::Path,
    "Its whole new path, name included. Missing folders are created",
);
const OVERWRITE: Parameter = optional(
    "overwrite",
    Shape::Flag,
    "Replace an existing file, or merge into an existing folder. Default: false",
);

pub static MOVE_FILE: Tool = Tool {
    name: "move_file",
    title: "Move or rename",
    description: "Moves or renames a file or folder. It cannot move from one volume to another: copy, then delete.",
    effect: Effect::Alters,
    parameters: &[SOURCE, DESTINATION, OVERWRITE],
    run: |connector, call| Box::pin(move_file(connector, call)),
};

pub static COPY_FILE: Tool = Tool {
    name: "copy_file",
    title: "Copy",
    description: "Copies a file or folder, also from one volume to another.",
    effect: Effect::Alters,
    parameters: &[
        SOURCE,
        DESTINATION,
        optional("recursive", Shape::Flag, "Needed to copy a folder. Default: false"),
        OVERWRITE,
    ],
    run: |connector, call| Box::pin(copy_file(connector, call)),
};

async fn move_file(connector: Arc<Filesystem>, call: Arc<Call>) -> Reply {
    let [source, destination] = addresses(&connector, &call)?;
    if !Arc::ptr_eq(&source.mount, &destination.mount) {
        return Err(Error::AcrossRoots);
    }
    connector
        .edit(call, destination, move |editor| {
            let locate = || {
                let from = source.locate(editor.root, Intent::Remove)?;
                Ok([
                    unless_respelled(editor.address.locate(editor.root, Intent::Write)?, &from)?,
                    from,
                ])
            };
            let done = editor.change(locate, |change, [to, from]| {
                editor.check_destination(&from, &to)?;
                let is_new = to.stat.is_none();
                let objects = |path: &str| {
                    editor.check_arrival(editor.root, &from, &to, path, is_new).is_err()
                };
                let (objection, hidden) = subtree::find(editor.root, &from, editor.job, objects)?;
                refuse_hidden(&from, hidden)?;
                objection.map_or(Ok(()), |path| {
                    editor.check_arrival(editor.root, &from, &to, &path, is_new)
                })?;
                change.make_parents(&to);
                editor.plan_move(change, &from, &to)
            })?;
            editor.transferred(&source, done.id, 0)
        })
        .await
}

async fn copy_file(connector: Arc<Filesystem>, call: Arc<Call>) -> Reply {
    let [source, destination] = addresses(&connector, &call)?;
    // On its own threads first, so that a source that is away is not blamed on the destination.
    let located = source.clone();
    let (origin, from) = source
        .mount
        .run(Some(&call), move |root, _| {
            Ok((Arc::new(root.clone()), located.locate(root, Intent::Read)?))
        })
        .await?;
    if from.existing()?.kind == Kind::Directory && !call.arguments.flag("recursive") {
        return Err(Error::unsuitable(
            &from.shown,
            "is a folder. Pass recursive: true to copy it with all that it holds",
        ));
    }
    connector
        .edit(call, destination, move |editor| {
            let done = editor.change(
                || Ok([editor.address.locate(editor.root, Intent::Write)?]),
                |change, [to]| {
                    editor.check_destination(&from, &to)?;
                    let inside = Subtree::of(&origin, &from, editor.job)?;
                    change.make_parents(&to);
                    let mut pairs = vec![(from.clone(), to.clone())].into_iter().map(Ok).chain(
                        inside.entries.iter().map(|(path, _)| {
                            editor.check_arrival(&origin, &from, &to, path, to.stat.is_none())?;
                            Ok::<_, Error>((
                                child(&origin, &from, path)?,
                                editor.arrival(&to, path)?,
                            ))
                        }),
                    );
                    pairs.try_for_each(|pair| {
                        let (from, to) = pair?;
                        if is_merge(&from, &to)? {
                            Ok(())
                        } else {
                            change.copy((&origin, &from), &to)
                        }
                    })?;
                    Ok(inside.hidden)
                },
            )?;
            editor.transferred(&source, done.id, done.value)
        })
        .await
}

fn addresses(connector: &Filesystem, call: &Call) -> Result<[Address; 2], Error> {
    let source = connector.named_address(&call.arguments, "source")?;
    let mut destination = connector.named_address(&call.arguments, "destination")?;
    // As in a shell, a trailing slash means "into this folder".
    if call.arguments.text("destination").ends_with(['/', '\\'])
        && !call.arguments.text("source").ends_with(['/', '\\'])
    {
        destination =
            connector.address(&name::join(&destination.shown(), name::split(&source.shown()).1))?;
    }
    Ok([source, destination])
}

/// In a change of letter case, most drives find the source at the destination.
fn unless_respelled(to: Place, from: &Place) -> Result<Place, Error> {
    let respelled = to.key == from.key
        && to.path != from.path
        && to.stat.is_some()
        && !to.parent.lists(to.name()).at(&to.shown)?;
    Ok(if respelled { Place { stat: None, missing: 1, ..to } } else { to })
}

/// Whether both are folders. One of each cannot replace the other.
fn is_merge(from: &Place, to: &Place) -> Result<bool, Error> {
    match (from.existing()?.kind == Kind::Directory, to.kind().map(|kind| kind == Kind::Directory))
    {
        (true, Some(false)) => {
            Err(Error::Exists(to.shown.clone(), "A folder cannot replace a file."))
        }
        (false, Some(true)) => Err(Error::Exists(
            to.shown.clone(),
            "It is a folder: add the file's name to the destination.",
        )),
        (_, to_is_folder) => Ok(to_is_folder == Some(true)),
    }
}

impl Editor<'_> {
    fn check_destination(&self, from: &Place, to: &Place) -> Result<(), Error> {
        let identity = |place: &Place| {
            place.stat.filter(|stat| stat.inode != 0).map(|stat| (stat.device, stat.inode))
        };
        if to.stat.is_some()
            && identity(from).map_or(from.key == to.key, |source| Some(source) == identity(to))
        {
            return Err(Error::unsuitable(&to.shown, "is the source itself"));
        }
        if name::overlap(&from.key, &to.key)
            && from.key != to.key
            && from.kind() == Some(Kind::Directory)
        {
            return Err(Error::unsuitable(
                &to.shown,
                "lies inside the source, or holds it. Choose a destination beside it",
            ));
        }
        is_merge(from, to)?;
        if to.stat.is_some() && !self.call.arguments.flag("overwrite") {
            return Err(Error::Exists(
                to.shown.clone(),
                "Nothing was replaced. Choose another name, or pass overwrite: true.",
            ));
        }
        Ok(())
    }

    /// Asks the rules about the place that `path` inside `from` would get inside `to`.
    fn check_arrival(
        &self,
        origin: &Root,
        from: &Place,
        to: &Place,
        path: &str,
        to_is_new: bool,
    ) -> Result<(), Error> {
        let (key, shown) =
            (self.root.key_of(&name::join(&to.path, path)), || name::join(&to.shown, path));
        if self.root.rules().hides(&key) {
            return Err(Error::Hidden(shown()));
        }
        // A project may take its own `.git` along to a new place: the assistant cannot have written that.
        let is_owners = || {
            to_is_new && origin.rules().is_autorun(&origin.key_of(&name::join(&from.path, path)))
        };
        match self.root.rules().protection(&key) {
            Some(Protection::Autorun) if is_owners() => Ok(()),
            protection => protection.map_or(Ok(()), |why| Err(Error::Protected(shown(), why))),
        }
    }

    /// In a folder that exists, a name may meet a link or another spelling, so it is looked up in full.
    fn arrival(&self, to: &Place, path: &str) -> Result<Place, Error> {
        if to.stat.is_none() {
            return child(self.root, to, path);
        }
        self.root.locate(&name::join(&to.path, path), &name::join(&to.shown, path), Intent::Write)
    }

    fn plan_move(&self, change: &mut Change, from: &Place, to: &Place) -> Result<(), Error> {
        if !is_merge(from, to)? {
            return change.rename(from, to);
        }
        let mut names = Vec::new();
        let listed = from.open_dir()?.list(|listed| {
            names.extend(listed.name.map(String::from));
            Ok(())
        });
        listed.at(&from.shown)?;
        for name in names {
            self.plan_move(change, &child(self.root, from, &name)?, &self.arrival(to, &name)?)?;
        }
        change.remove(from)
    }

    fn transferred(&self, source: &Address, change_id: i64, hidden: usize) -> Reply {
        structured(json!({
            "source": source.shown(),
            "destination": self.address.shown(),
            "change_id": change_id,
            "note": (hidden > 0).then_some("Files in it that are not shared were left out."),
            "warning": self.depth_warning(),
        }))
    }
}
