//! `delete_file`.

use std::sync::Arc;

use serde_json::json;

use super::subtree::{Subtree, child, refuse_hidden};
use super::{Editor, PATH, Tool};
use crate::confine::Intent;
use crate::error::Error;
use crate::filesystem::Filesystem;
use crate::gate::Call;
use crate::tool::{Effect, Reply, Shape, optional, structured};

pub static DELETE_FILE: Tool = Tool {
    name: "delete_file",
    title: "Delete a file or folder",
    description: "Deletes a file, a link or a folder. A recovery copy is kept first, so the user can undo it.",
    effect: Effect::Alters,
    parameters: &[
        PATH,
        optional(
            "recursive",
            Shape::Flag,
            "Delete a folder with all that it holds. Default: false",
        ),
    ],
    run: |connector, call| Box::pin(delete_file(connector, call)),
};

async fn delete_file(connector: Arc<Filesystem>, call: Arc<Call>) -> Reply {
    let address = connector.named_address(&call.arguments, "path")?;
    connector.edit(call, address, delete).await
}

fn delete(editor: Editor) -> Reply {
    let Editor { root, job, address, call, .. } = editor;
    let done = editor.change(|| Ok([address.locate(root, Intent::Remove)?]), |change, [place]| {
        let inside = Subtree::of(root, &place, job)?;
        refuse_hidden(&place, inside.hidden)?;
        if !inside.entries.is_empty() && !call.arguments.flag("recursive") {
            return Err(Error::unsuitable(&place.shown, "is a folder that is not empty. Pass recursive: true to delete it with all that it holds"));
        }
        change.reserve(inside.bytes() + place.existing()?.size)?;
        for (path, _) in inside.entries.iter().rev() {
            change.remove(&child(root, &place, path)?)?;
        }
        change.remove(&place)
    })?;
    structured(json!({"path": address.shown(), "change_id": done.id}))
}
