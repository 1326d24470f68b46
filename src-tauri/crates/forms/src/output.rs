//! The values that a program gets, laid out by the fields' `model` paths.

use std::sync::Arc;

use crate::form::{DateType, Field, Kind};
use crate::options::cut;
use crate::placeholder::Step;
use crate::value::{Record, Value};

/// A field's value as it goes out.
pub fn shape(field: &Field, value: &Value) -> Value {
    match &field.kind {
        Kind::Choice(choice) if !choice.output_object => {
            cut(value, choice.columns.value.as_deref())
        }
        Kind::Date(DateType::Month) => with_months_from_one(value),
        _ => value.clone(),
    }
}

/// Two records at one path merge one level deep; otherwise the later value wins.
pub fn put(target: &mut Value, path: &[Step], value: &Value) {
    match (path.split_first(), &mut *target) {
        (None, Value::Record(earlier)) if let Value::Record(later) = value => {
            Arc::make_mut(earlier).extend(Record::clone(later));
        }
        (None, _) => *target = value.clone(),
        (Some((Step::Key(key), rest)), Value::Record(record)) => {
            put(Arc::make_mut(record).entry(key.clone()).or_default(), rest, value);
        }
        (Some((&Step::Index(index), rest)), Value::List(items)) => {
            let items = Arc::make_mut(items);
            items.resize(items.len().max(index + 1), Value::Null);
            put(&mut items[index], rest, value);
        }
        (Some((step, _)), _) => {
            *target = match step {
                Step::Key(_) => Value::Record(Arc::default()),
                Step::Index(_) => Value::List(Arc::default()),
            };
            put(target, path, value);
        }
    }
}

fn with_months_from_one(value: &Value) -> Value {
    let mut value = value.clone();
    if let Some(month) = value.get("month").and_then(Value::to_f64) {
        put(&mut value, &[Step::Key("month".into())], &Value::number(month + 1.0));
    }
    value
}
