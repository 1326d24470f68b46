//! The fields of an object that a script or a client passed. Null means "not given".

use serde_json::{Map, Value};

use crate::error::Error;

const MAX_NAME_BYTES: usize = 8 << 10;
/// Well below what the JSON parser reads, since what is stored comes back inside other objects.
const MAX_NESTING: usize = 64;

pub struct Fields {
    /// How messages name the object, such as `chunks[2]`.
    owner: String,
    given: Map<String, Value>,
}

impl Fields {
    /// A misspelt filter must not match everything, so only the `known` fields are taken.
    pub fn of(owner: impl ToString, value: Value, known: &[&str]) -> Result<Fields, Error> {
        let owner = owner.to_string();
        let mut given = match value {
            Value::Null => Map::new(),
            Value::Object(given) => given,
            _ => return Err(Error::argument(&owner, "must be an object")),
        };
        given.retain(|_, value| !value.is_null());
        match given.keys().find(|name| !known.contains(&name.as_str())) {
            None => Ok(Fields { owner, given }),
            Some(name) => Err(Error::argument(
                &format!("{owner}.{}", &name[..name.floor_char_boundary(100)]),
                format!("is unknown. The fields are: {}", known.join(", ")),
            )),
        }
    }

    pub fn path(&self, name: &str) -> String {
        format!("{}.{name}", self.owner)
    }

    pub fn wrong(&self, name: &str, problem: impl ToString) -> Error {
        Error::argument(&self.path(name), problem)
    }

    pub fn take(&mut self, name: &str) -> Option<Value> {
        self.given.remove(name)
    }

    pub fn text(&mut self, name: &str) -> Result<Option<String>, Error> {
        match self.take(name) {
            None => Ok(None),
            Some(Value::String(text)) => Ok(Some(text)),
            Some(_) => Err(self.wrong(name, "must be a string")),
        }
    }

    /// An id or a type. An empty one counts as not given.
    pub fn name(&mut self, name: &str) -> Result<Option<String>, Error> {
        let taken = self.take(name).filter(|value| value != "");
        taken.map(|value| as_name(value).map_err(|problem| self.wrong(name, problem))).transpose()
    }

    pub fn required_name(&mut self, name: &str) -> Result<String, Error> {
        self.name(name)?.ok_or_else(|| self.wrong(name, "is required"))
    }

    pub fn flag(&mut self, name: &str) -> Result<Option<bool>, Error> {
        let flag = |value: Value| value.as_bool();
        let taken = self.take(name).map(flag);
        taken.map(|flag| flag.ok_or_else(|| self.wrong(name, "must be true or false"))).transpose()
    }

    /// Any value that is to be stored.
    pub fn data(&mut self, name: &str) -> Result<Option<Value>, Error> {
        match self.take(name) {
            Some(value) if nesting(&value) > MAX_NESTING => {
                Err(self.wrong(name, format!("is nested more than {MAX_NESTING} levels deep")))
            }
            taken => Ok(taken),
        }
    }

    pub fn object(&mut self, name: &str) -> Result<Option<Value>, Error> {
        match self.data(name)? {
            Some(value) if !value.is_object() => Err(self.wrong(name, "must be an object")),
            taken => Ok(taken),
        }
    }
}

fn nesting(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(nesting).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(nesting).max().unwrap_or(0),
        _ => 0,
    }
}

/// Records from other systems often have numbers as ids.
pub fn as_name(value: Value) -> Result<String, String> {
    match value {
        Value::String(text) if text.len() <= MAX_NAME_BYTES => Ok(text),
        Value::String(_) => Err(format!("is longer than {} KiB", MAX_NAME_BYTES >> 10)),
        Value::Number(number) => Ok(number.to_string()),
        _ => Err("must be a string".into()),
    }
}

/// The UUID that stands for `name`: itself if it is one, else one that is derived from it.
pub fn uuid_of(name: &str) -> String {
    const DASHES: [usize; 4] = [8, 13, 18, 23];
    let fits = |(at, byte): (usize, u8)| {
        if DASHES.contains(&at) { byte == b'-' } else { byte.is_ascii_hexdigit() }
    };
    if name.len() == 36 && name.bytes().enumerate().all(fits) {
        return name.to_ascii_lowercase();
    }
    // Version 8, variant 1. A file name from macOS may spell its umlauts in two characters.
    let hex = super::uploads::sha256_hex(crate::confine::name::composed(name).as_bytes());
    format!("{}-{}-8{}-8{}-{}", &hex[..8], &hex[8..12], &hex[12..15], &hex[15..18], &hex[18..30])
}
