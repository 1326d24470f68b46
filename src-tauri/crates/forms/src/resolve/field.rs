//! One field: whether it is shown, and where its value comes from.

use std::collections::HashSet;
use std::sync::Arc;

use super::scope::{Column, Read, Scope, Source, State, Status, Violation};
use super::{Resolver, input};
use crate::form::{Condition, Field, Formula, Kind, Test};
use crate::mask::Mask;
use crate::options::Options;
use crate::placeholder::Template;
use crate::value::{Record, Value};

/// Every row may read the same large value, so the sum over a request is limited.
const MAX_COPIED_BYTES: usize = 64 << 20;
const MAX_ERROR_BYTES: usize = 500;

impl Resolver<'_> {
    pub(super) fn field(&mut self, scope: &Scope, position: usize) -> State {
        let (field, plan) = (&scope.form.fields[position], scope.form.plan(scope.globals.catalog));
        let given = scope.given.get(&field.name).filter(|_| field.editable);
        let source = match (given, &field.kind) {
            (Some(_), _) => Source::Input,
            (None, Kind::Computed) => Source::Computed,
            (None, _) => Source::Default,
        };
        let mut state = State { source, ..State::default() };
        if !field.ignore_incomplete && !plan.in_cycle[position] {
            let unsettled =
                plan.needs[position].iter().filter(|&&it| !scope.states[it].is_settled());
            state.waiting_for = unsettled.map(|&it| scope.form.fields[it].name.clone()).collect();
            if !state.waiting_for.is_empty() {
                return state;
            }
        }
        if !self.is_shown(scope, field) {
            return State { status: Status::Hidden, source: Source::Hidden, ..state };
        }

        state.status = Status::Resolved;
        let mut start = self.default(scope, field);
        state.default = start.value.clone();
        let computed = self.compute(scope, field, &field.formula).unwrap_or_else(|cause| {
            (state.status, state.error) = (Status::Error, Some(cause));
            Read::default()
        });
        // A deleted row may lack what its computed fields read. They then drop out.
        if scope.deleted && !field.editable && state.error.is_some() {
            return State { status: Status::Resolved, ..State::default() };
        }
        let original = scope.original.get(&field.name);
        let original = original.filter(|_| field.is_readonly() || field.rows().is_some());
        if let Some(value) = original {
            // The list's own expression may have made it of what the caller wrote.
            start = Read { value: value.clone(), is_free: true };
        }
        if let Kind::Choice(choice) = &field.kind {
            state.is_free = computed.is_free;
            state.options = Some(match field.formula {
                Formula::None => choice.fixed.clone(),
                _ => Arc::new(Options::new(&computed.value, &choice.columns)),
            });
        } else if !computed.value.is_null() && original.is_none() {
            state.source = if given.is_some() { Source::Input } else { Source::Computed };
            start = computed;
        } else if given.is_none() {
            state.source = Source::Default;
        }
        if !matches!(field.kind, Kind::Choice(_) | Kind::Checkbox) {
            state.is_free = given.is_some() || start.is_free;
        }
        self.accept(scope, field, given, &start.value, &mut state);
        state.needs_input = !scope.deleted
            && (state.needs_input
                || (field.required && !state.rejected && is_blank(field, &state)));
        state
    }

    /// `start` is what the field holds if nothing is given.
    fn accept(
        &mut self,
        scope: &Scope,
        field: &Field,
        given: Option<&Value>,
        start: &Value,
        state: &mut State,
    ) {
        if let Err(problem) = input::accept(field, given.unwrap_or(start), given.is_some(), state) {
            let label = scope.show(&field.label);
            let description = match &field.kind {
                Kind::Yaml(Some(message), _) => scope.show(message),
                _ => format!("{label} {}", problem.description),
            };
            if let Kind::File = field.kind {
                let cause =
                    format!("the file field `{}` has a value, which is unsupported", field.name);
                self.unsupported.get_or_insert(cause);
            }
            state.reject(Violation::new(problem.rule, description));
        } else if let Some(rows) = field.rows()
            && let Err(cause) = self.resolve_rows(scope, field, rows, start, state)
        {
            state.error = Some(cause.clone());
            state.reject(Violation::new("rows", cause));
        }
    }

    fn is_shown(&mut self, scope: &Scope, field: &Field) -> bool {
        let visibility = &field.visibility;
        let mut results =
            visibility.conditions.iter().map(|it| self.holds(scope, it) != it.negated);
        let holds = if visibility.any { results.any(|it| it) } else { results.all(|it| it) };
        visibility.conditions.is_empty() || holds != visibility.negated
    }

    fn holds(&mut self, scope: &Scope, condition: &Condition) -> bool {
        match &condition.test {
            Test::OneOf(values) => {
                let actual = scope.read(&condition.target, Column::Value).value;
                actual.items().iter().any(|item| values.iter().any(|value| value.is(item)))
            }
            Test::IsValid(wanted) => scope.form.position(&condition.target).is_some_and(|target| {
                let state = &scope.states[target];
                let is_valid = state.status == Status::Resolved
                    && state.is_settled()
                    && self.validate(scope, target).is_empty();
                state.status != Status::Hidden && is_valid == *wanted
            }),
        }
    }

    fn default(&mut self, scope: &Scope, field: &Field) -> Read {
        let mut default = self.compute(scope, field, &field.default).unwrap_or_else(|cause| {
            if let Formula::Code(_) = field.default {
                self.warn(format!("`{}` has no default: {cause}", field.name));
            }
            Read::default()
        });
        if let Kind::Password = field.kind {
            default.value = default.value.concealed();
        }
        default
    }

    fn compute(&mut self, scope: &Scope, field: &Field, formula: &Formula) -> Result<Read, String> {
        let template = match formula {
            Formula::None => return Ok(Read::default()),
            Formula::Fixed(value) => return Ok(Read { value: value.clone(), is_free: false }),
            Formula::Unsupported(cause) => return Err(cause.clone()),
            Formula::Text(template) | Formula::Code(template) => template,
        };
        // Once the limit is passed, nothing more is copied.
        self.spend(0)?;
        let (mut inputs, mut is_free) = (Vec::new(), false);
        for reference in &template.references {
            let read = scope.read(reference, Column::Placeholder);
            if read.value.is_null() && !field.ignore_incomplete {
                return Err(format!("it reads `{}`, which has no value", reference.written));
            }
            is_free |= read.is_free;
            inputs.push(read.value);
        }
        let value = match (formula, &field.kind) {
            (Formula::Code(_), _) => self.evaluate(template, &inputs)?,
            (_, Kind::Choice(_) | Kind::List(_) | Kind::Yaml(..) | Kind::Date(_))
                if template.is_one_placeholder() =>
            {
                inputs.pop().unwrap_or_default()
            }
            _ => self.paste(template, &inputs)?,
        };
        Ok(Read { value, is_free })
    }

    fn paste(&mut self, template: &Template, inputs: &[Value]) -> Result<Value, String> {
        let text = template.fill(inputs.iter().map(Value::text));
        self.spend(text.len())?;
        let is_secret = inputs.iter().any(|input| !input.secrets().is_empty());
        Ok(if is_secret { Value::Secret(text.into()) } else { Value::Text(text.into()) })
    }

    fn evaluate(&mut self, code: &Template, inputs: &[Value]) -> Result<Value, String> {
        let json: Vec<_> = inputs.iter().map(|it| (!it.is_null()).then(|| it.json())).collect();
        self.spend(json.iter().flatten().map(String::len).sum())?;
        let secrets: Vec<_> = inputs.iter().flat_map(Value::secrets).collect();
        let values: Vec<_> = json.iter().map(Option::as_deref).collect();
        let result = match self.evaluator.evaluate(&code.pieces, &values) {
            Ok(result) => result.unwrap_or_else(|| "null".into()),
            Err(failure) => {
                let cause = Mask::new(secrets).apply(&failure.to_string());
                return Err(cause[..cause.floor_char_boundary(MAX_ERROR_BYTES)].to_owned());
            }
        };
        self.spend(result.len())?;
        let result =
            serde_json::from_str(&result).map_err(|it| format!("its result is unfit: {it}"))?;
        if secrets.is_empty() {
            return Ok(result);
        }
        if has_secret_key(&result, &secrets, code, inputs) {
            return Err("it puts a password into a key, where it cannot be masked".into());
        }
        Ok(conceal_new_texts(&result, inputs))
    }

    fn spend(&mut self, bytes: usize) -> Result<(), String> {
        self.copied_bytes += bytes;
        if self.copied_bytes > MAX_COPIED_BYTES {
            return Err(format!(
                "placeholders and expressions exceed {} MiB",
                MAX_COPIED_BYTES >> 20
            ));
        }
        Ok(())
    }
}

/// A key that the source or an input spells out is plain, even if a short password is part of it.
fn has_secret_key(result: &Value, secrets: &[Arc<str>], code: &Template, inputs: &[Value]) -> bool {
    let mut plain = HashSet::new();
    for input in inputs {
        input.walk(&mut |value| {
            plain.extend(value.as_record().into_iter().flat_map(Record::keys).map(String::as_str));
            if let Value::Text(text) = value {
                plain.insert(&**text);
            }
        });
    }
    let is_secret = |key: &String| {
        !plain.contains(key.as_str())
            && secrets.iter().any(|secret| key.contains(&**secret))
            && !code.pieces.iter().any(|piece| piece.contains(key))
    };
    let mut found = false;
    result.walk(&mut |value| found |= value.as_record().is_some_and(|it| it.keys().any(is_secret)));
    found
}

/// What an expression makes of a password is secret too, unless it is a text that was plain before.
fn conceal_new_texts(result: &Value, inputs: &[Value]) -> Value {
    let mut plain = HashSet::new();
    for input in inputs {
        input.walk(&mut |value| {
            if let Value::Text(text) = value {
                plain.insert(text);
            }
        });
    }
    result.map_scalars(&|value| match value {
        Value::Text(text) if !plain.contains(text) => value.concealed(),
        _ => value.clone(),
    })
}

fn is_blank(field: &Field, state: &State) -> bool {
    match (&field.kind, &state.value) {
        (Kind::Checkbox, value) => !value.is_truthy(),
        (Kind::Computed, value) => value.is_null(),
        (Kind::List(rows), value) => value.items().iter().all(|row| rows.is_deleted(row)),
        (_, value) => value.is_empty() || value.as_str().is_some_and(|it| it.trim().is_empty()),
    }
}
