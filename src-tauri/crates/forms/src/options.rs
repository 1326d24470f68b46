//! The options of an enum, and which of them a sent value means.

use std::collections::HashMap;
use std::sync::Arc;

use crate::value::{Record, Value, as_typed};

pub const AUTO: &str = "__auto__";
pub const NONE: &str = "__none__";
pub const ALL: &str = "__all__";
const WHOLE_RECORD: &str = "*";

#[derive(Default)]
pub struct Columns {
    pub value: Option<String>,
    pub preview: Option<String>,
    pub placeholder: Option<String>,
    pub listed: Vec<String>,
}

pub struct Options {
    pub list: Arc<Vec<Value>>,
    /// The option that a text means.
    positions: HashMap<String, usize>,
}

impl Options {
    pub fn new(values: &Value, columns: &Columns) -> Options {
        let list = match values {
            Value::List(list) => list.clone(),
            Value::Null => Arc::default(),
            one => Arc::new(vec![one.clone()]),
        };
        let mut positions = HashMap::new();
        let mut offer = |cell: Option<&Value>, position| {
            if let Some(cell) = cell.filter(|cell| cell.is_scalar()) {
                positions.entry(as_typed(&cell.text())).or_insert(position);
            }
        };
        for (position, option) in list.iter().enumerate() {
            let value = |record| cell(record, columns.value.as_deref());
            offer(option.as_record().map_or(Some(option), value), position);
        }
        for column in columns.preview.iter().chain(&columns.listed) {
            list.iter().enumerate().for_each(|(position, it)| offer(it.get(column), position));
        }
        // In any other column, a text counts only if a single record has it.
        let mut holders = HashMap::new();
        for (position, option) in list.iter().enumerate() {
            for cell in option.as_record().into_iter().flat_map(Record::values) {
                if cell.is_scalar() {
                    let holder = holders.entry(cell.text()).or_insert(Some(position));
                    holder.take_if(|first| *first != position);
                }
            }
        }
        for (text, holder) in holders {
            holder.inspect(|&position| offer(Some(&Value::from(&*text)), position));
        }
        Options { list, positions }
    }

    pub fn position(&self, sent: &Value) -> Option<usize> {
        match sent {
            Value::List(_) => None,
            Value::Record(wanted) if wanted.is_empty() => None,
            Value::Record(wanted) => self.list.iter().position(|option| {
                wanted.iter().all(|(key, value)| option.get(key).is_some_and(|it| it.is(value)))
            }),
            scalar => self.positions.get(&as_typed(&scalar.text())).copied(),
        }
    }
}

/// A record, or each of a list, cut to a column: the named one, or else the first.
pub fn cut(chosen: &Value, column: Option<&str>) -> Value {
    match chosen {
        _ if column == Some(WHOLE_RECORD) => chosen.clone(),
        Value::List(items) => items.iter().map(|item| cut(item, column)).collect(),
        Value::Record(record) => cell(record, column).cloned().unwrap_or_default(),
        scalar => scalar.clone(),
    }
}

fn cell<'a>(record: &'a Record, column: Option<&str>) -> Option<&'a Value> {
    match column {
        None | Some(WHOLE_RECORD) => record.values().next(),
        Some(column) => record.get(column),
    }
}
