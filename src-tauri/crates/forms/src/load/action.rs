//! The keys that say what a form runs.

use std::time::Duration;

use super::{DISPLAY_KEYS, FORM_KEYS, Keys, interpreters, text_of};
use crate::form::{Action, Form, Kind};
use crate::placeholder::{Step, Template};
use crate::yaml::{Content, Mistake};

/// Stands for the path of a JSON file with the form's output.
pub const VALUES_FILE: &str = "__values_file__";
const MAX_ARGUMENTS: usize = 200;
const DEFAULT_TIMEOUT_SECONDS: f64 = 600.0;
const MAX_TIMEOUT_SECONDS: f64 = 86_400.0;

const PLAYBOOK_KEYS: &str = "playbook playbookSubPath inventory tags limit check diff verbose";
/// Whoever sets one of these chooses what code a program loads.
const LOADER_VARIABLES: &str = "PATH PATHEXT COMSPEC ENV BASH_ENV SHELLOPTS PS4 NODE_OPTIONS \
    NODE_PATH PERL5OPT PERL5LIB RUBYOPT RUBYLIB PYTHONPATH PYTHONHOME PSMODULEPATH JAVA_TOOL_OPTIONS";

pub fn command(keys: Keys, form: &Form) -> Result<Action, Mistake> {
    keys.allow(&[FORM_KEYS, DISPLAY_KEYS, "command env timeout"])?;
    let node = keys.0.get("command").ok_or_else(|| keys.0.mistake("`command` is missing"))?;
    let elements = keys.texts("command")?;
    let (Content::List(_), [program, arguments @ ..]) = (&node.content, &elements[..]) else {
        return Err(node.mistake("`command` must be a list: the program, then each argument"));
    };
    if arguments.len() > MAX_ARGUMENTS {
        return Err(node.mistake(format!("a command has {MAX_ARGUMENTS} arguments at most")));
    }
    let program = Template::parse_with_escapes(program);
    let program = program.fixed().ok_or_else(|| node.mistake("the program must be fixed"))?;
    let arguments: Vec<_> = arguments.iter().map(|it| Template::parse_with_escapes(it)).collect();
    let mut read =
        arguments.iter().flat_map(|it| &it.references).filter_map(|it| form.position(it));
    if let Some(position) = read.find(|&it| matches!(form.fields[it].kind, Kind::Password)) {
        return Err(node.mistake(format!(
            "other programs can read arguments, so pass the password `{}` in `env`",
            form.fields[position].name
        )));
    }
    let environment = environment(keys)?;
    let scripts = interpreters::check(program, &arguments, &environment);
    Ok(Action {
        line: node.line,
        is_ansible: false,
        program: program.to_owned(),
        scripts: scripts.map_err(|cause| node.mistake(cause))?,
        arguments,
        environment,
        directory: String::new(),
        timeout: timeout(keys)?,
    })
}

pub fn playbook(keys: Keys, form: &Form) -> Result<Action, Mistake> {
    keys.allow(&[FORM_KEYS, DISPLAY_KEYS, PLAYBOOK_KEYS, "env timeout"])?;
    for node in PLAYBOOK_KEYS.split(' ').flat_map(|key| keys.items(key)) {
        if node.text().is_some_and(|text| Template::parse(text).fixed().is_none()) {
            return Err(node.mistake("this must be fixed; the playbook gets fields as variables"));
        }
    }
    for field in form.fields.iter().filter(|field| field.editable) {
        if field.models.iter().any(|model| is_ansible_setting(model)) {
            let cause =
                format!("`{}` would let the assistant set an `ansible_` variable", field.name);
            return Err(Mistake { line: Some(field.line), cause });
        }
    }
    let (playbook, inventories) = (keys.needed_text("playbook")?, keys.texts("inventory")?);
    let mut flags: Vec<_> = inventories.iter().map(|it| format!("--inventory={it}")).collect();
    for key in ["tags", "limit"] {
        let joined = keys.texts(key)?.join(",");
        flags.extend((!joined.is_empty()).then(|| format!("--{key}={joined}")));
    }
    for (key, flag) in [("check", "--check"), ("diff", "--diff"), ("verbose", "-vvv")] {
        flags.extend(keys.is_on(key)?.then(|| flag.to_owned()));
    }
    let mut arguments: Vec<_> = flags.iter().map(|flag| Template::literal(flag)).collect();
    arguments.push(Template::parse(&format!("--extra-vars=@$({VALUES_FILE})")));
    arguments.push(Template::literal(playbook));
    let directory = keys.owned_text("playbookSubPath")?.unwrap_or_default();
    let in_directory =
        |file: &str| std::path::Path::new(&directory).join(file).display().to_string();
    Ok(Action {
        line: keys.0.line,
        is_ansible: true,
        program: "ansible-playbook".into(),
        arguments,
        environment: environment(keys)?,
        scripts: [playbook].into_iter().chain(inventories).map(in_directory).collect(),
        directory,
        timeout: timeout(keys)?,
    })
}

pub fn is_ansible_setting(model: &[Step]) -> bool {
    matches!(model.first(), Some(Step::Key(key)) if key.starts_with("ansible_"))
}

fn environment(keys: Keys) -> Result<Vec<(String, Template)>, Mistake> {
    let Some(node) = keys.0.get("env") else { return Ok(Vec::new()) };
    let mut environment = Vec::new();
    for (name, node) in Keys::of(node, "`env`")?.0.entries().into_iter().flatten() {
        if name.is_empty() || !name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_') {
            return Err(node.mistake(format!("`{name}` cannot name an environment variable")));
        }
        let (value, upper) =
            (Template::parse_with_escapes(text_of(node, name)?), name.to_uppercase());
        let loads_code = LOADER_VARIABLES.split(' ').any(|known| known == upper)
            || ["LD_", "DYLD_", "ANSIBLE_"].iter().any(|start| upper.starts_with(start));
        if loads_code && value.fixed().is_none() {
            return Err(
                node.mistake(format!("`{name}` decides what code runs, so it must be fixed"))
            );
        }
        environment.push((name.clone(), value));
    }
    Ok(environment)
}

fn timeout(keys: Keys) -> Result<Duration, Mistake> {
    let Some(node) = keys.0.get("timeout") else {
        return Ok(Duration::from_secs_f64(DEFAULT_TIMEOUT_SECONDS));
    };
    let seconds = node.value().to_f64().filter(|it| (1.0..=MAX_TIMEOUT_SECONDS).contains(it));
    let wrong = || node.mistake(format!("`timeout` takes seconds from 1 to {MAX_TIMEOUT_SECONDS}"));
    seconds.map(Duration::from_secs_f64).ok_or_else(wrong)
}
