//! From YAML to forms. A key that is not known is a mistake, as it may be a misspelt restriction.

mod action;
mod field;
mod interpreters;
mod rules;

use std::collections::HashMap;

pub use action::{VALUES_FILE, is_ansible_setting};
pub use interpreters::check_program;

use crate::catalog::Files;
use crate::code::{Evaluator, Failure};
use crate::form::{Form, Purpose};
use crate::value::{Record, Value};
use crate::yaml::{self, Mistake, Node};

const MAX_FIELDS: usize = 500;
const MAX_NAME_CHARACTERS: usize = 200;

const FORM_KEYS: &str = "name type fields wizard description categories enableForChat roles \
    approval varsFiles credentials ansibleCredentials vaultCredentials notifications";
/// They only say how a browser shows the form, or what it shows next.
const DISPLAY_KEYS: &str = "icon iconColor iconSize overlayIcon overlayIconColor overlayIconText \
    overlayIconTextColor overlayIconTextPosition overlayIconTransform overlayIconCircle image \
    tileClass help showHelp order fieldGroupClasses source onSubmit onSuccess onFailure onFinish \
    onAbort disableRelaunch";
/// They need a server's users, credential store or mail.
const SERVER_KEYS: &str = "approval credentials ansibleCredentials vaultCredentials notifications";

/// Loads one form.
pub struct Loader<'a> {
    pub evaluator: &'a mut dyn Evaluator,
    pub files: &'a mut dyn Files,
    form: String,
    unsupported: Option<Mistake>,
}

/// A mapping whose values are read by type.
#[derive(Clone, Copy)]
pub struct Keys<'a>(pub &'a Node);

impl<'a> Loader<'a> {
    pub fn new(evaluator: &'a mut dyn Evaluator, files: &'a mut dyn Files) -> Self {
        Loader { evaluator, files, form: String::new(), unsupported: None }
    }

    pub fn form(mut self, node: &Node, file: &str) -> Result<Form, Mistake> {
        let keys = Keys::of(node, "a form")?;
        self.form = keys.needed_text("name")?.to_owned();
        if self.form.chars().count() > MAX_NAME_CHARACTERS {
            return Err(
                node.mistake(format!("a name has {MAX_NAME_CHARACTERS} characters at most"))
            );
        }
        for key in SERVER_KEYS.split(' ') {
            if let Some(found) = node.get(key).filter(|found| !found.value().is_empty()) {
                self.lacks(found, format!("has `{key}`"));
            }
        }
        let mut form = self.fields(node, "fields")?;
        form.purpose = self.purpose(keys, &form)?;
        if node.get("fields").is_none() && matches!(form.purpose, Purpose::Subform) {
            return Err(node.mistake("`fields` is missing"));
        }
        Ok(Form {
            variables: self.variables(keys)?,
            restricted: self.restriction(keys)?,
            enable_for_chat: keys.flag("enableForChat")?.unwrap_or(true),
            definition: definition(node),
            file: file.to_owned(),
            unsupported: self.unsupported,
            ..form
        })
    }

    /// A subform of the fields under `key`.
    fn fields(&mut self, node: &Node, key: &str) -> Result<Form, Mistake> {
        let (mut fields, mut positions) = (Vec::new(), HashMap::new());
        for item in Keys(node).items(key) {
            let field = self.field(item)?;
            if positions.insert(field.name.clone(), fields.len()).is_some() {
                return Err(item.mistake(format!("two fields are named `{}`", field.name)));
            }
            if fields.len() == MAX_FIELDS {
                return Err(item.mistake(format!("a form has {MAX_FIELDS} fields at most")));
            }
            fields.push(field);
        }
        Ok(Form { name: self.form.clone(), fields, positions, line: node.line, ..Form::default() })
    }

    fn purpose(&mut self, keys: Keys, form: &Form) -> Result<Purpose, Mistake> {
        let kind = keys
            .one_of("type", &["command", "ansible", "subform", "awx", "multistep", "workflow"])?;
        let kind = kind.ok_or_else(|| keys.0.mistake("`type` is missing"))?;
        if let Some(wizard) = keys.0.get("wizard") {
            let cause = format!("the form `{}` is a wizard, which cannot be launched", self.form);
            self.unsupported = Some(wizard.mistake(cause));
            let step = |node| {
                let keys = Keys::of(node, "a step")?;
                let subform = keys.needed_text("subform")?;
                Ok((keys.text("name")?.unwrap_or(subform).to_owned(), subform.to_owned()))
            };
            // A summary page has no subform.
            let steps = wizard.items().iter().filter(|step| step.get("summary").is_none());
            return steps.map(step).collect::<Result<_, _>>().map(Purpose::Wizard);
        }
        match kind {
            "command" => action::command(keys, form).map(Purpose::Action),
            "ansible" => action::playbook(keys, form).map(Purpose::Action),
            "subform" => keys.allow(&[FORM_KEYS, DISPLAY_KEYS]).map(|()| Purpose::Subform),
            _ => {
                self.lacks(keys.0, format!("has the type `{kind}`"));
                Ok(Purpose::Foreign)
            }
        }
    }

    fn restriction(&self, keys: Keys) -> Result<Option<Mistake>, Mistake> {
        let is_public = keys.texts("roles")?.contains(&"public");
        Ok(keys.0.get("roles").filter(|_| !is_public).map(|roles| {
            roles.mistake(format!(
                "the form `{}` is for certain roles, and Hubport knows only the role `public`",
                self.form
            ))
        }))
    }

    fn variables(&mut self, keys: Keys) -> Result<Record, Mistake> {
        let mut variables = Record::new();
        for (node, path) in keys.items("varsFiles").iter().zip(keys.texts("varsFiles")?) {
            let failed = |cause| node.mistake(format!("{path}: {cause}"));
            let text = self.files.read(path).map_err(failed)?;
            match yaml::parse_value(&text).map_err(|mistake| failed(mistake.cause))? {
                Value::Record(record) => variables.extend(Record::clone(&record)),
                Value::Null => {}
                _ => return Err(failed("it must hold names and values".into())),
            }
        }
        Ok(variables)
    }

    /// Notes why the form cannot be launched, and gives the sentence.
    fn lacks(&mut self, node: &Node, what: String) -> String {
        let cause = format!("the form `{}` {what}, which is unsupported", self.form);
        self.unsupported.get_or_insert_with(|| node.mistake(&cause));
        cause
    }
}

impl<'a> Keys<'a> {
    pub fn of(node: &'a Node, what: &str) -> Result<Self, Mistake> {
        let found = node.entries().map(|_| Keys(node));
        found.ok_or_else(|| node.mistake(format!("{what} must be written as keys with values")))
    }

    /// Each of `known` lists keys, with spaces between them.
    pub fn allow(self, known: &[&str]) -> Result<(), Mistake> {
        let known = || known.iter().flat_map(|keys| keys.split(' '));
        let mut entries = self.0.entries().into_iter().flatten();
        let Some((key, node)) = entries.find(|(key, _)| known().all(|it| it != key)) else {
            return Ok(());
        };
        Err(node.mistake(match known().find(|known| known.eq_ignore_ascii_case(key)) {
            Some(meant) => format!("the key `{key}` is spelled `{meant}`"),
            None => format!("the key `{key}` is not known here"),
        }))
    }

    fn text(self, key: &str) -> Result<Option<&'a str>, Mistake> {
        self.0.get(key).map(|node| text_of(node, key)).transpose()
    }

    fn owned_text(self, key: &str) -> Result<Option<String>, Mistake> {
        Ok(self.text(key)?.filter(|text| !text.is_empty()).map(str::to_owned))
    }

    fn needed_text(self, key: &str) -> Result<&'a str, Mistake> {
        let text = self.text(key)?.filter(|text| !text.trim().is_empty());
        text.ok_or_else(|| self.0.mistake(format!("`{key}` is missing")))
    }

    fn one_of(self, key: &str, known: &[&'static str]) -> Result<Option<&'static str>, Mistake> {
        let Some(node) = self.0.get(key) else { return Ok(None) };
        let found = known.iter().copied().find(|&known| node.text() == Some(known));
        let wrong = || node.mistake(format!("`{key}` must be one of {}", known.join(", ")));
        found.map(Some).ok_or_else(wrong)
    }

    fn flag(self, key: &str) -> Result<Option<bool>, Mistake> {
        let Some(node) = self.0.get(key) else { return Ok(None) };
        match node.text().map(str::to_ascii_lowercase).as_deref() {
            Some("true" | "yes" | "on") => Ok(Some(true)),
            Some("false" | "no" | "off") => Ok(Some(false)),
            _ => Err(node.mistake(format!("`{key}` must be true or false"))),
        }
    }

    fn is_on(self, key: &str) -> Result<bool, Mistake> {
        Ok(self.flag(key)? == Some(true))
    }

    /// One item needs no list around it.
    pub fn items(self, key: &str) -> &'a [Node] {
        self.0.get(key).map_or(&[], Node::items)
    }

    fn texts(self, key: &str) -> Result<Vec<&'a str>, Mistake> {
        self.items(key).iter().map(|item| text_of(item, key)).collect()
    }
}

fn text_of<'a>(node: &'a Node, key: &str) -> Result<&'a str, Mistake> {
    node.text().ok_or_else(|| node.mistake(format!("`{key}` takes text here; try it in quotes")))
}

/// A worker that cannot be reached now says nothing about the form.
fn only_invalid<T>(outcome: Result<T, Failure>, node: &Node) -> Result<(), Mistake> {
    if let Err(Failure::Invalid(cause)) = outcome { Err(node.mistake(cause)) } else { Ok(()) }
}

/// A form or field as the assistant may see it.
fn definition(node: &Node) -> Value {
    let is_password = node.get("type").and_then(Node::text) == Some("password");
    let entries = node.entries().into_iter().flatten().map(|(key, node)| {
        let value = match key.as_str() {
            "fields" | "tableFields" if !node.is_null() => {
                node.items().iter().map(definition).collect()
            }
            "env" => node.value().concealed(),
            "default" if is_password => node.value().concealed(),
            _ => node.value_as_written(),
        };
        (key.as_str(), value)
    });
    entries.collect()
}
