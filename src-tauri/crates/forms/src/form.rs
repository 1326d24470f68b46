//! A form as it is after loading.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use crate::options::{Columns, Options};
use crate::placeholder::{Reference, Step, Template};
use crate::plan::Plan;
use crate::value::{Record, Value};
use crate::yaml::Mistake;

#[derive(Default)]
pub struct Form {
    pub name: String,
    pub(crate) purpose: Purpose,
    pub(crate) fields: Vec<Field>,
    pub(crate) positions: HashMap<String, usize>,
    /// What its `varsFiles` hold.
    pub(crate) variables: Record,
    /// It is meant for certain roles, which no one has here.
    pub(crate) restricted: Option<Mistake>,
    /// Why it can be resolved but not launched.
    pub(crate) unsupported: Option<Mistake>,
    pub(crate) enable_for_chat: bool,
    /// As it is written, with secrets marked.
    pub(crate) definition: Value,
    pub(crate) file: String,
    pub(crate) line: u32,
    pub(crate) plan: OnceLock<Plan>,
    pub(crate) fingerprint: OnceLock<String>,
}

#[derive(Default)]
pub enum Purpose {
    #[default]
    Subform,
    Action(Action),
    /// The name and the subform of each step.
    Wizard(Vec<(String, String)>),
    /// It is for a kind of server.
    Foreign,
}

pub struct Action {
    pub line: u32,
    pub is_ansible: bool,
    pub program: String,
    pub arguments: Vec<Template>,
    pub environment: Vec<(String, Template)>,
    /// Like `scripts`, relative to the forms folder.
    pub directory: String,
    /// The files besides the program that say what it does.
    pub scripts: Vec<String>,
    pub timeout: Duration,
}

pub struct Field {
    pub name: String,
    pub line: u32,
    pub type_name: &'static str,
    pub kind: Kind,
    pub label: Template,
    pub default: Formula,
    /// A computed field's value, an enum's options, or the rows that a list starts with.
    pub formula: Formula,
    /// Whether what the caller sends counts.
    pub editable: bool,
    pub ignore_incomplete: bool,
    pub visibility: Visibility,
    pub required: bool,
    pub rules: Vec<Rule>,
    /// Where it goes in the output, if anywhere.
    pub models: Vec<Vec<Step>>,
    pub as_credential: bool,
    /// What stands for a computed record in dependencies and rules.
    pub value_column: Option<String>,
}

pub enum Kind {
    Text,
    Password,
    Number,
    Checkbox,
    Date(DateType),
    Choice(Choice),
    Computed,
    /// With the message for a text that does not parse.
    Yaml(Option<Template>, Option<Rows>),
    List(Rows),
    File,
}

#[derive(Clone, Copy, PartialEq)]
pub enum DateType {
    Date,
    Time,
    Week,
    Month,
    Year,
}

pub struct Choice {
    pub fixed: Arc<Options>,
    pub columns: Columns,
    pub multiple: bool,
    pub output_object: bool,
}

pub struct Rows {
    pub subform: Subform,
    pub delete_marker: Option<String>,
    pub insert_marker: Option<String>,
    pub update_marker: Option<String>,
    pub allow_insert: bool,
    pub allow_delete: bool,
}

pub enum Subform {
    Named(String),
    Inline(Box<Form>),
}

#[derive(Default)]
pub enum Formula {
    #[default]
    None,
    Fixed(Value),
    Text(Template),
    Code(Template),
    /// It would run on a server; the text says so.
    Unsupported(String),
}

#[derive(Default)]
pub struct Visibility {
    pub conditions: Vec<Condition>,
    /// One condition is enough.
    pub any: bool,
    pub negated: bool,
}

pub struct Condition {
    pub target: Reference,
    pub negated: bool,
    pub test: Test,
}

pub enum Test {
    OneOf(Vec<Value>),
    IsValid(bool),
}

pub struct Rule {
    /// Its key in the file.
    pub name: &'static str,
    pub check: Check,
    pub description: Option<Template>,
}

pub enum Check {
    Limit { measure: Measure, is_maximum: bool, limit: Template },
    Pattern(String),
    Against(Relation, Reference),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Measure {
    Value,
    Length,
}

#[derive(Clone, Copy)]
pub enum Relation {
    Truthy,
    Falsy,
    Lacks,
    Holds,
    Equals,
}

impl Form {
    pub(crate) fn field(&self, name: &str) -> Option<&Field> {
        self.positions.get(name).map(|&position| &self.fields[position])
    }

    pub(crate) fn position(&self, reference: &Reference) -> Option<usize> {
        self.positions.get(reference.local_name()?).copied()
    }

    /// With those of its tables.
    pub(crate) fn all_fields(&self) -> Vec<&Field> {
        let mut all: Vec<_> = self.fields.iter().collect();
        for rows in self.fields.iter().filter_map(Field::rows) {
            if let Subform::Inline(table) = &rows.subform {
                all.extend(table.all_fields());
            }
        }
        all
    }

    /// The subforms that it names, each with the line that does.
    pub(crate) fn subform_names(&self) -> Vec<(&str, u32)> {
        let steps = if let Purpose::Wizard(steps) = &self.purpose { &steps[..] } else { &[] };
        let of_fields = self.all_fields().into_iter().filter_map(|field| {
            let Subform::Named(name) = &field.rows()?.subform else { return None };
            Some((name.as_str(), field.line))
        });
        steps.iter().map(|(_, subform)| (subform.as_str(), self.line)).chain(of_fields).collect()
    }
}

impl Action {
    pub fn references(&self) -> impl Iterator<Item = &Reference> {
        let values = self.environment.iter().map(|(_, value)| value);
        self.arguments.iter().chain(values).flat_map(|template| &template.references)
    }
}

impl Field {
    pub fn rows(&self) -> Option<&Rows> {
        match &self.kind {
            Kind::List(rows) | Kind::Yaml(_, Some(rows)) => Some(rows),
            _ => None,
        }
    }

    /// An input that the caller cannot set.
    pub fn is_readonly(&self) -> bool {
        !self.editable && !matches!(self.kind, Kind::Computed)
    }

    /// What must be settled before it is resolved.
    pub fn inputs(&self) -> impl Iterator<Item = &Reference> {
        let targets = self.visibility.conditions.iter().map(|condition| &condition.target);
        self.formula.references().iter().chain(self.default.references()).chain(targets)
    }

    /// What its rules compare it with.
    pub fn rule_inputs(&self) -> impl Iterator<Item = &Reference> {
        self.rules.iter().flat_map(|rule| match &rule.check {
            Check::Limit { limit, .. } => &limit.references[..],
            Check::Pattern(_) => &[],
            Check::Against(_, other) => std::slice::from_ref(other),
        })
    }

    pub fn references(&self) -> impl Iterator<Item = &Reference> {
        let texts = self.rules.iter().flat_map(|rule| &rule.description).chain([&self.label]);
        self.inputs().chain(self.rule_inputs()).chain(texts.flat_map(|text| &text.references))
    }
}

impl Rows {
    pub fn markers(&self) -> impl Iterator<Item = &String> {
        [&self.delete_marker, &self.insert_marker, &self.update_marker].into_iter().flatten()
    }

    pub fn is_deleted(&self, row: &Value) -> bool {
        is_marked(row, &self.delete_marker)
    }

    pub fn is_inserted(&self, row: &Value) -> bool {
        is_marked(row, &self.insert_marker)
    }
}

impl Formula {
    pub fn references(&self) -> &[Reference] {
        if let Formula::Text(it) | Formula::Code(it) = self { &it.references } else { &[] }
    }
}

fn is_marked(row: &Value, marker: &Option<String>) -> bool {
    marker.as_ref().and_then(|marker| row.get(marker)).is_some_and(Value::is_truthy)
}
