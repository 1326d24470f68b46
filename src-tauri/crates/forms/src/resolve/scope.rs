//! A form or a row while it is resolved, and what placeholders read in it.

use std::sync::Arc;

use serde::Serialize;

use super::Faults;
use crate::catalog::Catalog;
use crate::form::{Field, Form, Kind};
use crate::options::{Options, cut};
use crate::output;
use crate::placeholder::{PARENT, Reference, Template, follow};
use crate::value::{Record, Value};

pub const USER: &str = "__user__";
/// Of a value in a label or a message.
const MAX_QUOTED_BYTES: usize = 200;

pub struct Globals<'a> {
    pub catalog: &'a Catalog,
    pub root: &'a Form,
    pub user: Value,
}

pub struct Scope<'a> {
    pub globals: &'a Globals<'a>,
    pub form: &'a Form,
    pub(super) given: Value,
    /// The row that this one stands for, among those that the form starts its list with.
    pub(super) original: Value,
    pub(super) parent: Parent<'a>,
    pub(super) states: Vec<State>,
    /// The fields that are asked for; `None` is all.
    pub(super) reported: Option<Vec<bool>>,
    /// It is, or lies in, a row that is marked as deleted, so nothing is required.
    pub(super) deleted: bool,
    pub(super) depth: usize,
}

#[derive(Clone, Copy)]
pub enum Parent<'a> {
    Given(&'a Value),
    Resolved(&'a Scope<'a>),
}

#[derive(Default)]
pub struct State {
    pub status: Status,
    pub source: Source,
    pub value: Value,
    /// The caller had a free hand in it, rather than a choice among the form's own values.
    pub is_free: bool,
    pub default: Value,
    pub options: Option<Arc<Options>>,
    pub needs_input: bool,
    /// What was sent does not fit the field, and was dropped.
    pub rejected: bool,
    pub violations: Vec<Violation>,
    pub error: Option<String>,
    pub waiting_for: Vec<String>,
    /// For a field with rows: those in output shape, and what is wrong in each.
    pub rows: Option<(Value, Vec<Faults>)>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Status {
    #[default]
    Waiting,
    Resolved,
    Hidden,
    Error,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Source {
    Input,
    #[default]
    Default,
    Computed,
    Hidden,
}

#[derive(Clone, Debug, Serialize)]
pub struct Violation {
    #[serde(rename = "type")]
    pub rule: &'static str,
    pub description: String,
}

#[derive(Clone, Default)]
pub struct Read {
    pub value: Value,
    pub is_free: bool,
}

/// Which column stands for an enum's record.
#[derive(Clone, Copy)]
pub enum Column {
    Placeholder,
    Value,
}

impl<'a> Globals<'a> {
    pub fn new(catalog: &'a Catalog, root: &'a Form, user: &str) -> Self {
        let user = Value::from_iter([
            ("username", user.into()),
            ("type", "local".into()),
            ("groups", Value::List(Arc::default())),
            ("roles", Value::from_iter([Value::from("public")])),
        ]);
        Globals { catalog, root, user }
    }
}

impl<'a> Scope<'a> {
    pub(super) fn new(
        globals: &'a Globals<'a>,
        form: &'a Form,
        given: Value,
        parent: Parent<'a>,
    ) -> Self {
        let states = form.fields.iter().map(|_| State::default()).collect();
        let (original, reported) = (Value::Null, None);
        Scope { globals, form, given, original, parent, states, reported, deleted: false, depth: 0 }
    }

    pub fn read(&self, reference: &Reference, column: Column) -> Read {
        let mut scope = self;
        for climbed in 1..=reference.climbs {
            match scope.parent {
                Parent::Resolved(parent) => scope = parent,
                Parent::Given(given) => {
                    let above = (climbed..reference.climbs).try_fold(given, |it, _| it.get(PARENT));
                    let named = match &*reference.name {
                        "" => above,
                        name => above.and_then(|it| it.get(name)).or_else(|| self.constant(name)),
                    };
                    let value = named.map(|it| follow(it, &reference.path)).unwrap_or_default();
                    return Read { value, is_free: true };
                }
            }
        }
        scope.read_own(reference, column)
    }

    /// For a label or a message: secrets are masked, and long values cut.
    pub(super) fn show(&self, template: &Template) -> String {
        template.fill(template.references.iter().map(|reference| {
            let value = self.read(reference, Column::Placeholder).value;
            let shown = value.shown();
            let end = shown.floor_char_boundary(MAX_QUOTED_BYTES);
            format!("{}{}", &shown[..end], if end < shown.len() { "…" } else { "" })
        }))
    }

    /// Each field that goes out, with its value as it does.
    pub fn outputs(&self) -> impl Iterator<Item = (&Field, Read)> {
        self.reported_fields().filter_map(|(field, state)| {
            let value = output::shape(field, state.shaped());
            (!value.is_null()).then_some((field, Read { value, is_free: state.is_free }))
        })
    }

    pub fn output(&self) -> Value {
        let mut whole = Value::from(Record::new());
        for (field, read) in self.outputs() {
            field.models.iter().for_each(|model| output::put(&mut whole, model, &read.value));
        }
        whole
    }

    pub(super) fn reports(&self, position: usize) -> bool {
        self.reported.as_ref().is_none_or(|reported| reported[position])
    }

    fn read_own(&self, reference: &Reference, column: Column) -> Read {
        if reference.name.is_empty() {
            let fields = self.form.fields.iter().zip(&self.states);
            let set = fields.filter(|(_, state)| !state.value.is_null());
            let value = set.map(|(field, state)| (&field.name, state.shaped().clone())).collect();
            return Read { value, is_free: true };
        }
        let Some(&position) = self.form.positions.get(&reference.name) else {
            let value = self.constant(&reference.name).map(|it| follow(it, &reference.path));
            return Read { value: value.unwrap_or_default(), is_free: false };
        };
        let (field, state) = (&self.form.fields[position], &self.states[position]);
        let value = match &field.kind {
            Kind::Computed
                if let (Column::Value, Some(name), []) =
                    (column, &field.value_column, &reference.path[..]) =>
            {
                cut(&state.value, Some(name))
            }
            Kind::Choice(choice) if reference.path.is_empty() => match column {
                Column::Placeholder => cut(&state.value, choice.columns.placeholder.as_deref()),
                Column::Value => cut(&state.value, choice.columns.value.as_deref()),
            },
            _ => follow(state.shaped(), &reference.path),
        };
        Read { value, is_free: state.is_free }
    }

    fn constant(&self, name: &str) -> Option<&Value> {
        let Globals { catalog, root, user } = self.globals;
        let own = if name == USER { Some(user) } else { self.form.variables.get(name) };
        own.or_else(|| catalog.constant(root, name))
    }
}

impl State {
    /// Whether the fields that need it can go on.
    pub fn is_settled(&self) -> bool {
        match self.status {
            Status::Waiting => false,
            Status::Hidden | Status::Error => true,
            Status::Resolved => !self.needs_input && !self.rejected && !self.has_bad_rows(),
        }
    }

    pub fn row_faults(&self) -> &[Faults] {
        self.rows.as_ref().map_or(&[], |(_, faults)| faults)
    }

    pub fn has_bad_rows(&self) -> bool {
        self.row_faults().iter().any(|row| !row.is_empty())
    }

    pub fn reject(&mut self, violation: Violation) {
        (self.value, self.rejected) = (Value::Null, true);
        self.violations.push(violation);
    }

    /// Its value, with rows in output shape.
    fn shaped(&self) -> &Value {
        self.rows.as_ref().map_or(&self.value, |(output, _)| output)
    }
}

impl Violation {
    pub fn new(rule: &'static str, description: impl Into<String>) -> Violation {
        Violation { rule, description: description.into() }
    }
}
