//! What a complete form runs: one argument for each element of its command, whatever the values.

use std::sync::Arc;
use std::time::Duration;

use crate::digest::digest;
use crate::form::Action;
use crate::load::{VALUES_FILE, is_ansible_setting};
use crate::mask::Mask;
use crate::placeholder::Template;
use crate::resolve::{Column, Read, Scope};
use crate::value::{Record, Revealed, Value};

/// Of all arguments and variables. Windows takes 32,767 characters for a command line.
const MAX_COMMAND_BYTES: usize = 30_000;
/// Its path is known only once the job has a number.
const SHOWN_VALUES_FILE: &str = "⟨values⟩";

pub struct Invocation {
    pub program: String,
    /// Like `scripts`, relative to the forms folder.
    pub directory: String,
    /// The files besides the program that say what it does.
    pub scripts: Vec<String>,
    pub timeout: Duration,
    pub is_ansible: bool,
    /// The form's output.
    pub values: Value,
    pub payload_hash: String,
    pub mask: Mask,
    arguments: Vec<Filled>,
    environment: Vec<(String, Filled)>,
    user: Value,
}

/// What is added at launch, after the payload's hash.
pub struct Job {
    pub id: i64,
    pub verbose: bool,
}

/// A value that cannot go where the form puts it.
pub(crate) struct Refused {
    pub name: String,
    pub cause: String,
}

struct Filled {
    template: Template,
    /// `None` is the path of the values file.
    inputs: Vec<Option<Read>>,
}

impl Invocation {
    pub(crate) fn new(
        action: &Action,
        scope: &Scope,
        mut secrets: Vec<Arc<str>>,
        hash_key: &[u8],
    ) -> Result<Invocation, Refused> {
        let mut room = MAX_COMMAND_BYTES;
        let (mut arguments, mut environment, mut options_ended) = (Vec::new(), Vec::new(), false);
        for template in &action.arguments {
            let argument = Filled::new(template, scope, &mut room)?;
            argument.check_as_argument(options_ended)?;
            options_ended |= template.fixed() == Some("--");
            arguments.push(argument);
        }
        for (name, template) in &action.environment {
            let value = Filled::new(template, scope, &mut room)?;
            secrets.extend(value.inputs.iter().flatten().flat_map(|read| read.value.secrets()));
            environment.push((name.clone(), value));
        }
        if action.is_ansible {
            check_for_ansible(scope)?;
        }
        let mut invocation = Invocation {
            program: action.program.clone(),
            directory: action.directory.clone(),
            scripts: action.scripts.clone(),
            timeout: action.timeout,
            is_ansible: action.is_ansible,
            values: scope.output(),
            payload_hash: String::new(),
            mask: Mask::new(secrets),
            arguments,
            environment,
            user: scope.globals.user.clone(),
        };
        let payload = (
            scope.globals.catalog.fingerprint(scope.form),
            invocation.arguments(SHOWN_VALUES_FILE, false),
            invocation.environment(SHOWN_VALUES_FILE),
            Revealed(&invocation.values),
        );
        invocation.payload_hash = digest(hash_key, payload);
        Ok(invocation)
    }

    /// They never hold a secret.
    pub fn arguments(&self, values_file: &str, verbose: bool) -> Vec<String> {
        let verbose = (verbose && self.is_ansible).then(|| "-vvv".to_owned());
        let own = self.arguments.iter().map(|it| it.text(values_file, Value::text));
        verbose.into_iter().chain(own).collect()
    }

    pub fn environment(&self, values_file: &str) -> Vec<(&str, String)> {
        self.environment
            .iter()
            .map(|(name, it)| (&**name, it.text(values_file, Value::text)))
            .collect()
    }

    /// Whether an argument holds a value.
    pub fn has_placeholders(&self) -> bool {
        self.arguments.iter().any(|argument| argument.inputs.iter().any(Option::is_some))
    }

    pub fn has_values_file(&self) -> bool {
        let mut all = self.arguments.iter().chain(self.environment.iter().map(|(_, value)| value));
        all.any(|filled| filled.inputs.iter().any(Option::is_none))
    }

    /// What the values file holds, secrets included.
    pub fn values_file(&self, job: &Job) -> String {
        if !self.is_ansible {
            return self.values.json();
        }
        let mut values: Record = self.values.as_record().cloned().unwrap_or_default();
        values.insert("ansibleforms_user".into(), self.user.clone());
        values.insert("__jobid__".into(), Value::Number(job.id.into()));
        values.insert("__verbose__".into(), Value::Bool(job.verbose));
        // Ansible evaluates Jinja in every text that is not marked like this.
        let marked = Value::from(values).map_scalars(&|value| match value.as_str() {
            Some(_) => Value::from_iter([("__ansible_unsafe", value.clone())]),
            None => value.clone(),
        });
        marked.json()
    }

    /// On one line, quoted so that each argument's bounds are plain.
    pub fn shown_command(&self, program: &str, verbose: bool) -> String {
        let arguments = self.arguments(SHOWN_VALUES_FILE, verbose);
        let words = [program].into_iter().chain(arguments.iter().map(String::as_str));
        words.map(quoted).collect::<Vec<_>>().join(" ")
    }

    /// Secrets are masked by where they stand, never by their text: else a password could be
    /// chosen to hide another value from the owner.
    pub fn shown_environment(&self) -> String {
        let line = |(name, value): &(String, Filled)| {
            format!("{name}={}", quoted(&value.text(SHOWN_VALUES_FILE, Value::shown)))
        };
        self.environment.iter().map(line).collect::<Vec<_>>().join("\n")
    }
}

impl Filled {
    fn new(template: &Template, scope: &Scope, room: &mut usize) -> Result<Filled, Refused> {
        let mut inputs = Vec::new();
        for reference in &template.references {
            let refuse = |cause| Err(Refused { name: reference.name.clone(), cause });
            let read = scope.read(reference, Column::Placeholder);
            let text = read.value.text();
            if text.contains('\0') {
                return refuse("holds a NUL character, which no command can".into());
            }
            match room.checked_sub(text.len()) {
                Some(left) => *room = left,
                None => {
                    return refuse(format!("makes the command exceed {MAX_COMMAND_BYTES} bytes"));
                }
            }
            inputs.push((reference.name != VALUES_FILE).then_some(read));
        }
        Ok(Filled { template: template.clone(), inputs })
    }

    fn text(&self, values_file: &str, text: fn(&Value) -> std::borrow::Cow<str>) -> String {
        let texts = self
            .inputs
            .iter()
            .map(|it| it.as_ref().map_or(values_file.into(), |it| text(&it.value)));
        self.template.fill(texts)
    }

    fn check_as_argument(&self, options_ended: bool) -> Result<(), Refused> {
        // The last of the caller's values that nothing stands before.
        let (mut leading, mut is_blank) = (None, true);
        let placeholders = self.template.references.iter().zip(&self.inputs);
        for ((reference, input), before) in placeholders.zip(&self.template.pieces) {
            let Some(Read { value, is_free }) = input else { continue };
            if !value.secrets().is_empty() {
                let cause = "holds a password, which the form must pass in `env`".into();
                return Err(Refused { name: reference.name.clone(), cause });
            }
            is_blank &= before.is_empty();
            if is_blank && *is_free {
                leading = Some(&reference.name);
            }
            is_blank &= value.text().is_empty();
        }
        let first = self.text(SHOWN_VALUES_FILE, Value::text).chars().next();
        let sign =
            first.filter(|&it| !options_ended && (it == '-' || (cfg!(windows) && it == '/')));
        leading.zip(sign).map_or(Ok(()), |(name, sign)| {
            let cause = format!("would start an argument with `{sign}`, like an option");
            Err(Refused { name: name.clone(), cause })
        })
    }
}

/// Keys cannot be marked as unsafe, and some have a meaning to Ansible.
fn check_for_ansible(scope: &Scope) -> Result<(), Refused> {
    let is_special = |key: &String| {
        key.trim_start_matches('_').starts_with("ansible_")
            || ["{{", "{%", "{#", "#jinja2"].iter().any(|mark| key.contains(mark))
    };
    for (field, read) in scope.outputs().filter(|(it, read)| read.is_free && !it.models.is_empty())
    {
        let mut is_refused = field.models.iter().any(|model| is_ansible_setting(model));
        read.value.walk(&mut |value| {
            is_refused |= value.as_record().is_some_and(|record| record.keys().any(is_special));
        });
        if is_refused {
            let cause = "sets an `ansible_` key, or has Jinja in a key".into();
            return Err(Refused { name: field.name.clone(), cause });
        }
    }
    Ok(())
}

fn quoted(word: &str) -> String {
    let is_plain = |it: char| it.is_alphanumeric() || "-_=+.,:/\\@%⟨⟩*".contains(it);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.to_owned();
    }
    // A backslash stays single, or Windows paths would look wrong.
    format!("\"{}\"", word.replace('"', "\"\""))
}
