//! From a caller's values to the state of every field.

mod field;
mod input;
mod report;
mod rows;
mod scope;
mod validate;

pub use report::{Faults, Report};
pub use rows::MAX_ROW_DEPTH;
pub(crate) use scope::{Column, Read, Scope, USER};

use std::sync::Arc;

use crate::catalog::Catalog;
use crate::code::Evaluator;
use crate::form::{Form, Kind, Purpose};
use crate::invocation::{Invocation, Refused};
use crate::value::Value;
use crate::yaml;
use scope::{Globals, Parent, Violation};

pub struct Request<'a> {
    pub form: &'a Form,
    pub values: Value,
    /// Resolve only this field and what it needs.
    pub field: Option<&'a str>,
    /// Resolve this subform or step of the form instead.
    pub subform: Option<&'a str>,
    /// What `subform` reads as `__parent__`.
    pub parent: Value,
    pub max_options: usize,
    pub user: &'a str,
    /// Keeps the payload's hash from telling anything about a password.
    pub hash_key: &'a [u8],
}

pub struct Resolution {
    pub report: Report,
    /// There is one if the whole form is complete and can be launched.
    pub invocation: Option<Invocation>,
    /// Why these values cannot be launched, complete or not.
    pub unsupported: Option<String>,
}

/// No message quotes a value.
#[derive(Debug, thiserror::Error)]
pub enum RequestError {
    #[error("There is no form named `{0}`. See list_forms.")]
    NoForm(String),
    #[error("The form `{0}` has a mistake. Hubport shows its owner the file, line and cause.")]
    Broken(String),
    #[error("Access denied: {0}.")]
    Restricted(String),
    #[error("`{0}` is a wizard. Resolve its steps one by one with `subform`: {1}.")]
    Wizard(String, String),
    #[error("The form `{0}` has no such {1}. See get_form.")]
    NoPart(String, &'static str),
    #[error("`values` has a key like `__this__` or `ansible_this`. Such names are reserved.")]
    ReservedName,
}

/// What one request has used up and found.
struct Resolver<'a> {
    evaluator: &'a mut dyn Evaluator,
    rows: usize,
    deleted_rows: usize,
    /// The bytes that placeholders have been filled with.
    copied_bytes: usize,
    secrets: Vec<Arc<str>>,
    warnings: Vec<String>,
    unsupported: Option<String>,
}

impl Catalog {
    pub fn resolve(
        &self,
        request: Request,
        evaluator: &mut dyn Evaluator,
    ) -> Result<Resolution, RequestError> {
        let root = request.form;
        let form = self.part(root, request.subform)?;
        if request.subform.is_none() && has_reserved_key(form, &request.values) {
            return Err(RequestError::ReservedName);
        }
        let globals = Globals::new(self, root, request.user);
        let parent = self.with_passwords_concealed(root, &request.parent);
        let mut scope = Scope::new(&globals, form, request.values, Parent::Given(&parent));
        if let Some(name) = request.field {
            let unknown = || RequestError::NoPart(form.name.clone(), "field");
            form.field(name).ok_or_else(unknown)?;
            let named: Vec<_> = form.fields.iter().map(|field| field.name == name).collect();
            scope.reported = Some(form.with_upstream(&named, self));
        }
        let mut resolver = Resolver {
            evaluator,
            rows: 0,
            deleted_rows: 0,
            copied_bytes: 0,
            secrets: Vec::new(),
            warnings: self.warnings(root),
            unsupported: self.unsupported(root),
        };
        resolver.resolve(&mut scope);

        let Resolver { secrets, mut warnings, unsupported, .. } = resolver;
        let is_whole = request.field.is_none() && request.subform.is_none();
        warnings.extend(unsupported.clone().filter(|_| is_whole));
        let (mut faults, mut invocation) = (scope.faults(), None);
        if let Purpose::Action(action) = &form.purpose
            && is_whole
            && faults.is_empty()
        {
            match Invocation::new(action, &scope, secrets, request.hash_key) {
                Ok(built) => invocation = Some(built),
                Err(Refused { name, cause }) => {
                    let violation = Violation::new("argument", format!("`{name}` {cause}"));
                    if let Some(&position) = form.positions.get(&name) {
                        scope.states[position].violations.push(violation.clone());
                    }
                    faults.refuse(name, violation);
                }
            }
        }
        let report =
            Report::new(&scope, faults, warnings, invocation.as_ref(), request.max_options);
        Ok(Resolution {
            report,
            invocation: invocation.filter(|_| unsupported.is_none()),
            unsupported,
        })
    }

    /// A step goes by its own name too.
    fn part<'a>(&'a self, root: &'a Form, name: Option<&str>) -> Result<&'a Form, RequestError> {
        let steps = if let Purpose::Wizard(steps) = &root.purpose { &steps[..] } else { &[] };
        let Some(name) = name else {
            let subforms: Vec<_> = steps.iter().map(|(_, subform)| subform.as_str()).collect();
            let wizard = || RequestError::Wizard(root.name.clone(), subforms.join(", "));
            return steps.is_empty().then_some(root).ok_or_else(wizard);
        };
        let named = |name: &str| self.family(root).into_iter().skip(1).find(|it| it.name == name);
        let found = named(name).or_else(|| named(&steps.iter().find(|step| step.0 == name)?.1));
        found.ok_or_else(|| RequestError::NoPart(root.name.clone(), "subform"))
    }

    /// For values that have passed through no form, whose passwords are known only by name.
    pub(crate) fn with_passwords_concealed(&self, root: &Form, values: &Value) -> Value {
        fn conceal(value: &Value, names: &[&String]) -> Value {
            match value {
                Value::List(items) => items.iter().map(|item| conceal(item, names)).collect(),
                Value::Record(record) => (record.iter())
                    .map(|(key, it)| {
                        (
                            key,
                            if names.contains(&key) { it.concealed() } else { conceal(it, names) },
                        )
                    })
                    .collect(),
                scalar => scalar.clone(),
            }
        }
        if let Some(text) = values.as_str() {
            // A `yaml` field's row may be written as text.
            let row = yaml::parse_value(text).ok().filter(|row| !row.is_scalar());
            let row = row.map(|row| self.with_passwords_concealed(root, &row));
            let has_password = row.is_some_and(|row| !row.secrets().is_empty());
            return if has_password { values.concealed() } else { values.clone() };
        }
        if values.is_scalar() {
            return values.clone();
        }
        let fields = self.family(root).into_iter().flat_map(Form::all_fields);
        let passwords = fields.filter(|field| matches!(field.kind, Kind::Password));
        conceal(values, &passwords.map(|field| &field.name).collect::<Vec<_>>())
    }
}

impl Resolver<'_> {
    fn resolve(&mut self, scope: &mut Scope) {
        let (form, catalog) = (scope.form, scope.globals.catalog);
        let wanted = scope.reported.as_ref().map(|reported| form.with_upstream(reported, catalog));
        for &position in &form.plan(catalog).order {
            if wanted.as_ref().is_none_or(|wanted| wanted[position]) {
                let state = self.field(scope, position);
                // A list's rows have brought their own.
                if form.fields[position].rows().is_none() {
                    self.secrets.extend(state.value.secrets());
                }
                scope.states[position] = state;
            }
        }
        for position in 0..form.fields.len() {
            if scope.reports(position) {
                let violations = self.validate(scope, position);
                scope.states[position].violations.extend(violations);
            }
        }
    }

    fn warn(&mut self, warning: String) {
        const MAX_WARNINGS: usize = 100;
        if self.warnings.len() < MAX_WARNINGS && !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }
}

/// Other undeclared keys are ignored, but these are sent to change what runs.
fn has_reserved_key(form: &Form, values: &Value) -> bool {
    let keys = values.as_record().into_iter().flat_map(|record| record.keys());
    keys.filter(|key| form.field(key).is_none())
        .any(|key| key.starts_with("ansible_") || (key.starts_with("__") && key.ends_with("__")))
}
