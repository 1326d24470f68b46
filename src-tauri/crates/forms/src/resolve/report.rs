//! A resolution as the caller gets it. Values in it mask their own secrets.

use std::collections::BTreeMap;

use serde::Serialize;

use super::input::NOT_IN_OPTIONS;
use super::scope::{Scope, Source, State, Status, Violation};
use crate::form::{Field, Kind};
use crate::invocation::Invocation;
use crate::value::Value;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    form: String,
    complete: bool,
    #[serde(flatten)]
    pub faults: Faults,
    fields: Vec<FieldReport>,
    pub warnings: Vec<String>,
    form_fingerprint: String,
    #[serde(flatten)]
    payload: Option<Payload>,
}

/// What keeps a form or a row from being complete.
#[derive(Clone, Debug, Default)]
pub struct Faults {
    /// For a row. The row of a `yaml` field has no number.
    pub(super) index: Option<Option<usize>>,
    pub(super) missing: Vec<String>,
    pub(super) invalid: Vec<String>,
    pub(super) waiting: Vec<String>,
    pub(super) validation_errors: BTreeMap<String, Vec<Violation>>,
    pub(super) row_errors: BTreeMap<String, Vec<Faults>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Payload {
    modeled_extravars: Value,
    credentials: Value,
    payload_hash: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct FieldReport {
    name: String,
    label: String,
    #[serde(rename = "type")]
    type_name: &'static str,
    required: bool,
    visible: bool,
    status: Status,
    source: Source,
    #[serde(skip_serializing_if = "Value::is_null")]
    value: Value,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    needs_input: bool,
    #[serde(skip_serializing_if = "Value::is_null")]
    default: Value,
    #[serde(flatten)]
    options: Option<OptionsReport>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    not_in_options: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    validation_errors: Vec<Violation>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rows: Option<Vec<Faults>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    waiting_for: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct OptionsReport {
    options: Vec<Value>,
    option_count: usize,
    options_truncated: bool,
}

impl Report {
    pub(super) fn new(
        scope: &Scope,
        faults: Faults,
        warnings: Vec<String>,
        invocation: Option<&Invocation>,
        max_options: usize,
    ) -> Report {
        let root = scope.globals.root;
        let credentials = (scope.reported_fields())
            .filter(|(field, state)| field.as_credential && !state.value.is_null())
            .map(|(field, state)| (&field.name, state.value.clone()));
        let fields = scope.reported_fields();
        Report {
            form: root.name.clone(),
            complete: faults.is_empty(),
            faults,
            fields: fields
                .map(|(field, state)| field_report(scope, field, state, max_options))
                .collect(),
            warnings,
            form_fingerprint: scope.globals.catalog.fingerprint(root).to_owned(),
            payload: invocation.map(|invocation| Payload {
                modeled_extravars: invocation.values.clone(),
                credentials: credentials.collect(),
                payload_hash: invocation.payload_hash.clone(),
            }),
        }
    }
}

impl Scope<'_> {
    pub(super) fn faults(&self) -> Faults {
        let mut faults = Faults::default();
        for (field, state) in self.reported_fields() {
            let name = || field.name.clone();
            if state.status == Status::Waiting {
                faults.waiting.push(name());
            } else if state.needs_input && state.error.is_none() {
                faults.missing.push(name());
            } else if state.error.is_some() || !state.violations.is_empty() || state.has_bad_rows()
            {
                faults.invalid.push(name());
                let error = state.error.iter().filter(|_| state.status == Status::Error);
                let error = error.map(|cause| Violation::new("error", cause));
                let violations: Vec<_> = error.chain(state.violations.clone()).collect();
                faults
                    .validation_errors
                    .extend((!violations.is_empty()).then(|| (name(), violations)));
                let bad_rows: Vec<_> =
                    state.row_faults().iter().filter(|row| !row.is_empty()).cloned().collect();
                faults.row_errors.extend((!bad_rows.is_empty()).then(|| (name(), bad_rows)));
            }
        }
        faults
    }

    pub(super) fn reported_fields(&self) -> impl Iterator<Item = (&Field, &State)> {
        let all = self.form.fields.iter().zip(&self.states).enumerate();
        all.filter(|(position, _)| self.reports(*position)).map(|(_, both)| both)
    }
}

impl Faults {
    pub fn is_empty(&self) -> bool {
        self.missing.is_empty() && self.invalid.is_empty() && self.waiting.is_empty()
    }

    /// Each as a path with its kind, like `vms[1].disks[0].size (missing)`.
    pub fn flattened(&self) -> Vec<String> {
        let mut lines = Vec::new();
        self.flatten("", &mut lines);
        lines
    }

    pub(super) fn refuse(&mut self, name: String, violation: Violation) {
        self.invalid.push(name.clone());
        self.validation_errors.insert(name, vec![violation]);
    }

    fn flatten(&self, prefix: &str, lines: &mut Vec<String>) {
        lines.extend(self.missing.iter().map(|name| format!("{prefix}{name} (missing)")));
        for name in &self.invalid {
            if self.validation_errors.contains_key(name) {
                lines.push(format!("{prefix}{name} (invalid)"));
            }
            for row in self.row_errors.get(name).into_iter().flatten() {
                let index = row.index.flatten().map(|index| format!("[{index}]"));
                row.flatten(&format!("{prefix}{name}{}.", index.unwrap_or_default()), lines);
            }
        }
        lines.extend(self.waiting.iter().map(|name| format!("{prefix}{name} (waiting)")));
    }
}

/// A form has every key; a row has its index and the keys that are not empty.
impl Serialize for Faults {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeMap;

        let (mut map, is_form) = (out.serialize_map(None)?, self.index.is_none());
        if let Some(index) = self.index {
            map.serialize_entry("index", &index)?;
        }
        let lists =
            [("missing", &self.missing), ("invalid", &self.invalid), ("waiting", &self.waiting)];
        for (key, names) in lists {
            if is_form || !names.is_empty() {
                map.serialize_entry(key, names)?;
            }
        }
        if is_form || !self.validation_errors.is_empty() {
            map.serialize_entry("validationErrors", &self.validation_errors)?;
        }
        if is_form || !self.row_errors.is_empty() {
            map.serialize_entry("rowErrors", &self.row_errors)?;
        }
        map.end()
    }
}

fn field_report(scope: &Scope, field: &Field, state: &State, max_options: usize) -> FieldReport {
    let label = scope.show(&field.label);
    let mut validation_errors = state.violations.clone();
    if state.needs_input && field.required {
        validation_errors.push(match field.kind {
            Kind::Checkbox => Violation::new("checkboxRequired", format!("{label} must be true")),
            _ => Violation::new("required", format!("{label} is required")),
        });
    }
    FieldReport {
        name: field.name.clone(),
        label,
        type_name: field.type_name,
        required: field.required,
        visible: state.status != Status::Hidden,
        status: state.status,
        source: state.source,
        value: state.value.clone(),
        needs_input: state.needs_input,
        // A default's rows have not been through their subform, which knows the passwords.
        default: if field.rows().is_some() { Value::Null } else { state.default.clone() },
        options: state.options.as_ref().map(|options| OptionsReport {
            options: options.list.iter().take(max_options).cloned().collect(),
            option_count: options.list.len(),
            options_truncated: options.list.len() > max_options,
        }),
        not_in_options: state.violations.iter().any(|it| it.rule == NOT_IN_OPTIONS),
        validation_errors,
        rows: state.rows.as_ref().map(|(_, faults)| faults.clone()),
        error: state.error.clone(),
        waiting_for: state.waiting_for.clone(),
    }
}
