//! `{{event.objectId}}` in a tool's arguments. A placeholder is always a whole value, so that an
//! event's text never becomes part of a command or a path.

use serde_json::{Map, Value};

const ROOTS: [&str; 2] = ["event", "changes"];

/// Fails for one that stands inside other text.
pub fn occur_in(arguments: &Map<String, Value>) -> Result<bool, String> {
    let mut occurs = false;
    visit(&mut Value::Object(arguments.clone()), &mut |_| {
        occurs = true;
        Ok(Value::Null)
    })?;
    Ok(occurs)
}

pub fn fill(arguments: &Map<String, Value>, context: &Value) -> Result<Map<String, Value>, String> {
    let mut look_up = |path: &str| {
        let found = context.pointer(&format!("/{}", path.replace('.', "/"))).cloned();
        found.ok_or_else(|| format!("This run has no `{path}` to put into the tool's arguments."))
    };
    let mut filled = arguments.clone();
    filled.values_mut().try_for_each(|value| visit(value, &mut look_up))?;
    Ok(filled)
}

fn visit(
    value: &mut Value,
    replace: &mut impl FnMut(&str) -> Result<Value, String>,
) -> Result<(), String> {
    match value {
        Value::Array(items) => items.iter_mut().try_for_each(|item| visit(item, replace)),
        Value::Object(fields) => fields.values_mut().try_for_each(|field| visit(field, replace)),
        Value::String(text) => {
            let inner = text.split("{{").skip(1).filter_map(|rest| Some(rest.split_once("}}")?.0));
            let is_ours =
                |path: &&str| ROOTS.contains(&path.trim().split('.').next().unwrap_or(""));
            match inner.into_iter().find(is_ours) {
                None => return Ok(()),
                Some(path) if path.len() + 4 == text.len() => *value = replace(path.trim())?,
                Some(path) => {
                    return Err(format!(
                        "{{{{{path}}}}} must be a whole value. To build a text from it, use a script."
                    ));
                }
            }
            Ok(())
        }
        _ => Ok(()),
    }
}
