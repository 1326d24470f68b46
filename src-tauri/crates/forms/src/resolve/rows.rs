//! The rows of a list, each resolved as a form of its own.

use super::scope::{Parent, Scope, Source, State};
use super::{Faults, Resolver};
use crate::form::{Field, Form, Kind, Rows};
use crate::output::put;
use crate::placeholder::Step;
use crate::value::Value;

/// In one request, over all levels.
const MAX_ROWS: usize = 500;
const MAX_DELETED_ROWS: usize = 5000;
pub const MAX_ROW_DEPTH: usize = 24;

struct Row {
    value: Value,
    output: Value,
    faults: Faults,
}

impl Resolver<'_> {
    /// `start` holds the rows that the form itself has.
    pub(super) fn resolve_rows(
        &mut self,
        scope: &Scope,
        field: &Field,
        rows: &Rows,
        start: &Value,
        state: &mut State,
    ) -> Result<(), String> {
        let subform = scope.globals.catalog.subform_of(rows).ok_or("its subform is missing")?;
        if state.value.is_null() {
            return Ok(());
        }
        let (sent, is_list) = (state.value.items(), matches!(field.kind, Kind::List(_)));
        self.count(scope, rows, sent)?;
        if state.source == Source::Input {
            check_changes(rows, sent, start.as_list().map_or(0, <[Value]>::len))?;
        }
        let (mut values, mut outputs, mut faults) = (Vec::new(), Vec::new(), Vec::new());
        for (index, given) in sent.iter().enumerate() {
            let original = match state.source {
                Source::Input => original_of(given, subform, start.items()),
                _ => Some(given),
            };
            let row = self.row(scope, subform, rows, given, original);
            values.push(row.value);
            outputs.push(row.output);
            faults.push(Faults { index: Some(is_list.then_some(index)), ..row.faults });
        }
        let whole = |mut rows: Vec<Value>| {
            if is_list { rows.into_iter().collect() } else { rows.pop().unwrap_or_default() }
        };
        (state.value, state.rows) = (whole(values), Some((whole(outputs), faults)));
        // A row's own fields may read what the caller wrote anywhere above.
        state.is_free = true;
        Ok(())
    }

    fn count(&mut self, scope: &Scope, rows: &Rows, sent: &[Value]) -> Result<(), String> {
        let deleted = sent.iter().filter(|row| scope.deleted || rows.is_deleted(row)).count();
        let (live, deleted) = (self.rows + sent.len() - deleted, self.deleted_rows + deleted);
        if live > MAX_ROWS {
            return Err(format!("a call takes at most {MAX_ROWS} rows, over all levels"));
        }
        if deleted > MAX_DELETED_ROWS {
            return Err(format!("a call takes at most {MAX_DELETED_ROWS} deleted rows"));
        }
        if scope.depth == MAX_ROW_DEPTH && !sent.is_empty() {
            return Err(format!("rows are nested at most {MAX_ROW_DEPTH} levels deep"));
        }
        (self.rows, self.deleted_rows) = (live, deleted);
        Ok(())
    }

    fn row(
        &mut self,
        parent: &Scope,
        subform: &Form,
        rows: &Rows,
        given: &Value,
        original: Option<&Value>,
    ) -> Row {
        let mut scope =
            Scope::new(parent.globals, subform, given.clone(), Parent::Resolved(parent));
        (scope.depth, scope.deleted) = (parent.depth + 1, parent.deleted || rows.is_deleted(given));
        scope.original = original.cloned().unwrap_or_default();
        // A deleted row gains nothing and needs nothing, but what it carries goes out, so is checked.
        if scope.deleted {
            let carried = subform.fields.iter().map(|field| given.get(&field.name).is_some());
            scope.reported = Some(carried.collect());
        }
        self.resolve(&mut scope);

        let set = scope.reported_fields().filter(|(_, state)| !state.value.is_null());
        let mut value: Value =
            set.map(|(field, state)| (&field.name, state.value.clone())).collect();
        let mut output = scope.output();
        for marker in rows.markers() {
            if let Some(mark) = given.get(marker) {
                let (path, mark) = ([Step::Key(marker.clone())], Value::Bool(mark.is_truthy()));
                put(&mut value, &path, &mark);
                put(&mut output, &path, &mark);
            }
        }
        Row { value, output, faults: scope.faults() }
    }
}

/// A sent row names one of the form's own by its read-only values, and so can keep but not set them.
fn original_of<'a>(sent: &Value, subform: &Form, own: &'a [Value]) -> Option<&'a Value> {
    // The caller knows a password only by its mask.
    let is_key = |field: &&Field| field.is_readonly() && !matches!(field.kind, Kind::Password);
    let keys = subform.fields.iter().filter(is_key);
    let keys: Vec<_> = keys.filter_map(|it| Some((&it.name, sent.get(&it.name)?))).collect();
    if keys.is_empty() {
        return None;
    }
    own.iter().find(|row| {
        keys.iter().all(|(name, value)| row.get(name).is_none_or(|own| own.is_like(value)))
            && keys.iter().any(|(name, _)| row.get(name).is_some())
    })
}

/// Rows need have no identity, so their number and their markers tell what was added or removed.
fn check_changes(rows: &Rows, sent: &[Value], at_start: usize) -> Result<(), String> {
    let kept = sent.iter().filter(|row| !rows.is_inserted(row)).count();
    if !rows.allow_insert && (kept < sent.len() || kept > at_start) {
        return Err("rows cannot be added to this list".into());
    }
    if !rows.allow_delete && (kept < at_start || sent.iter().any(|row| rows.is_deleted(row))) {
        return Err("rows cannot be removed from this list".into());
    }
    Ok(())
}
