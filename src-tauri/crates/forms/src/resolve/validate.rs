//! A field's rules. A rule that cannot be checked fails.

use std::collections::HashSet;

use super::Resolver;
use super::scope::{Column, Scope, Status, Violation};
use crate::form::{Check, Kind, Measure, Relation};
use crate::options::cut;
use crate::placeholder::{Reference, Template};
use crate::value::Value;

/// Why a rule fails, as a sentence without its subject.
enum Failed {
    /// The form's own description replaces this.
    Broken(String),
    Unchecked(String),
}

impl Resolver<'_> {
    pub(super) fn validate(&mut self, scope: &Scope, position: usize) -> Vec<Violation> {
        let (field, state) = (&scope.form.fields[position], &scope.states[position]);
        if field.rules.is_empty() || state.needs_input {
            return Vec::new();
        }
        let value = match &field.kind {
            Kind::Choice(choice) => cut(&state.value, choice.columns.value.as_deref()),
            Kind::List(rows) if !state.value.is_null() => {
                state.value.items().iter().filter(|row| !rows.is_deleted(row)).cloned().collect()
            }
            _ => state.value.clone(),
        };
        if value.is_empty() {
            return Vec::new();
        }
        let violations = field.rules.iter().filter_map(|rule| {
            let failed = match &rule.check {
                Check::Limit { measure, is_maximum, limit } => {
                    check_limit(scope, &value, *measure, *is_maximum, limit)
                }
                Check::Pattern(pattern) => self.check_pattern(&value, pattern),
                Check::Against(relation, other) => compare(scope, &value, *relation, other),
            };
            let description = match (failed.err()?, &rule.description) {
                (Failed::Broken(_), Some(description)) => scope.show(description),
                (Failed::Broken(why), None) => format!("{} {why}", scope.show(&field.label)),
                (Failed::Unchecked(why), _) => {
                    format!("{} cannot be checked: {why}", scope.show(&field.label))
                }
            };
            Some(Violation::new(rule.name, description))
        });
        violations.collect()
    }

    fn check_pattern(&mut self, value: &Value, pattern: &str) -> Result<(), Failed> {
        for item in value.items() {
            let matches = self.evaluator.matches(pattern, &item.text());
            if !matches.map_err(|failure| Failed::Unchecked(failure.to_string()))? {
                return Err(Failed::Broken(format!("must match {pattern}")));
            }
        }
        Ok(())
    }
}

/// Such a field makes the form incomplete anyway, and the rule is checked once it is settled.
fn is_pending(scope: &Scope, reference: &Reference) -> bool {
    let state = scope.form.position(reference).map(|position| &scope.states[position]);
    !scope.deleted && state.is_some_and(|state| state.status == Status::Waiting)
}

fn check_limit(
    scope: &Scope,
    value: &Value,
    measure: Measure,
    is_maximum: bool,
    limit: &Template,
) -> Result<(), Failed> {
    if limit.references.iter().any(|reference| is_pending(scope, reference)) {
        return Ok(());
    }
    let inputs = limit.references.iter().map(|it| scope.read(it, Column::Placeholder).value);
    let bound = Value::from(&*limit.fill(inputs.map(|input| input.text().into_owned()))).to_f64();
    let bound = bound.ok_or_else(|| Failed::Unchecked("its limit is not a number".into()))?;
    let fits = |actual: f64| if is_maximum { actual <= bound } else { actual >= bound };
    let (passes, verb, unit) = match (measure, value.as_list()) {
        (Measure::Value, _) => {
            (value.items().iter().all(|it| it.to_f64().is_some_and(fits)), "be", "")
        }
        (Measure::Length, Some(items)) => (fits(items.len() as f64), "have", " items"),
        (Measure::Length, None) => {
            (fits(value.text().encode_utf16().count() as f64), "have", " characters")
        }
    };
    let side = if is_maximum { "most" } else { "least" };
    let broken = || Failed::Broken(format!("must {verb} at {side} {}{unit}", scope.show(limit)));
    passes.then_some(()).ok_or_else(broken)
}

fn compare(
    scope: &Scope,
    value: &Value,
    relation: Relation,
    other: &Reference,
) -> Result<(), Failed> {
    if is_pending(scope, other) {
        return Ok(());
    }
    let found = scope.read(other, Column::Value).value;
    let each_is_listed = |wanted: bool| {
        let Some(listed) = found.as_list() else { return false };
        if value.as_list().is_none() {
            return listed.iter().any(|it| it.is(value)) == wanted;
        }
        let listed: HashSet<_> = listed.iter().map(Value::json).collect();
        value.items().iter().all(|item| listed.contains(&item.json()) == wanted)
    };
    let (passes, demand) = match relation {
        Relation::Truthy => (found.is_truthy(), "is valid only with"),
        Relation::Falsy => (!found.is_truthy(), "is valid only without"),
        Relation::Lacks => (each_is_listed(false), "must not be in"),
        Relation::Holds => (each_is_listed(true), "must be in"),
        Relation::Equals => (value.is_like(&found), "must be the same as"),
    };
    passes.then_some(()).ok_or_else(|| Failed::Broken(format!("{demand} `{}`", other.written)))
}
