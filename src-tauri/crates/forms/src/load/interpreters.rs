//! Programs that read an argument as code. A placeholder there would make a form a shell.

use super::VALUES_FILE;
use crate::placeholder::Template;

/// The flags of `ssh` that take the next argument.
const SSH_VALUE_FLAGS: &str = "BbcDEeFIiJLlmOoPpQRSWw";

#[derive(Clone, Copy, PartialEq)]
enum Family {
    /// `cmd` and batch files parse their whole command line.
    Batch,
    Shell,
    PowerShell,
    /// It takes code after one of these flags, and passes further arguments on as data.
    Language(&'static str),
    /// It joins the arguments after the host for a shell.
    Ssh,
    /// It evaluates Jinja in what it is given.
    Ansible,
    /// It starts the program that it is given. These of its flags take the next argument.
    Wrapper(&'static str),
}

/// Gives the scripts that the command names.
pub fn check(
    program: &str,
    arguments: &[Template],
    environment: &[(String, Template)],
) -> Result<Vec<String>, String> {
    let mut scripts = Vec::new();
    if let Some(family) = family(program) {
        scripts.extend(check_arguments(program, family, arguments, environment)?);
    }
    // One may also be started by the likes of `docker exec`, where its flags give it away.
    for (position, argument) in arguments.iter().enumerate() {
        let (name, rest) = (argument.fixed().unwrap_or_default(), &arguments[position + 1..]);
        let mut flags = rest.iter().map_while(Template::fixed).take_while(|it| is_flag(it));
        if let Some(family) = family(name)
            && (family == Family::Batch || flags.any(|flag| family.takes_code(flag)))
        {
            scripts.extend(check_arguments(name, family, rest, environment)?);
        }
    }
    Ok(scripts)
}

/// For the file that a program's name has turned out to mean: `npm` is `npm.cmd` on Windows.
pub fn check_program(path: &str, has_placeholders: bool) -> Result<(), String> {
    if has_placeholders && family(path) == Some(Family::Batch) {
        return Err(refusal(path.rsplit(['/', '\\']).next().unwrap_or(path)));
    }
    Ok(())
}

fn check_arguments(
    name: &str,
    family: Family,
    arguments: &[Template],
    environment: &[(String, Template)],
) -> Result<Vec<String>, String> {
    let fixed: Vec<_> = arguments.iter().map_while(Template::fixed).collect();
    let code_flag = fixed.iter().position(|it| family.takes_code(it));
    let script = fixed.iter().position(|it| !it.starts_with('-') && it.contains(['.', '/', '\\']));
    let script = script.filter(|&script| code_flag.is_none_or(|flag| script < flag));
    let is_variable = |it: &Template| it.references.iter().any(|it| it.name != VALUES_FILE);
    let last_variable = arguments.iter().rposition(is_variable);
    let is_safe = match family {
        Family::Batch => last_variable.is_none() && !expands_variable(arguments, environment),
        Family::Wrapper(value_flags) => {
            let Some(at) = first_operand(arguments, value_flags) else { return Ok(Vec::new()) };
            let program = arguments[at].fixed().ok_or("the program must be fixed")?;
            let mut scripts = check(program, &arguments[at + 1..], environment)?;
            scripts.extend(program.contains(['/', '\\']).then(|| program.to_owned()));
            return Ok(scripts);
        }
        _ if last_variable.is_none() => true,
        Family::Ansible => return Err("use `type: ansible`, which keeps values from Jinja".into()),
        Family::Shell => script.is_some() && code_flag.is_none(),
        Family::PowerShell => script.is_some_and(|script| {
            fixed[..script].last().is_some_and(|flag| is_short_for(flag, "file"))
        }),
        Family::Language(_) => script.is_some() || code_flag.is_some_and(|at| at + 1 < fixed.len()),
        Family::Ssh => last_variable <= first_operand(arguments, SSH_VALUE_FLAGS),
    };
    let script = script.filter(|_| !matches!(family, Family::Ssh));
    is_safe
        .then(|| script.iter().map(|&at| fixed[at].to_owned()).collect())
        .ok_or_else(|| refusal(name))
}

fn refusal(name: &str) -> String {
    format!(
        "`{name}` would read a value as code. Put the code into a script file, or pass values in \
         `env` or by `$({VALUES_FILE})`; `$$(` stands for a plain `$(`"
    )
}

/// `cmd` puts `%NAME%` into the line before it parses it.
fn expands_variable(arguments: &[Template], environment: &[(String, Template)]) -> bool {
    let line = arguments.iter().flat_map(|it| it.pieces.clone()).collect::<String>().to_uppercase();
    let mut variables = environment.iter().filter(|(_, value)| value.fixed().is_none());
    variables.any(|(name, _)| line.contains(&format!("%{}", name.to_uppercase())))
}

/// Passes over flags with their values, `NAME=value`, and a number such as `timeout` takes.
fn first_operand(arguments: &[Template], value_flags: &str) -> Option<usize> {
    let mut position = 0;
    loop {
        let argument = arguments.get(position)?;
        let start = &argument.pieces[0];
        if let Some(flag) = start.strip_prefix('-') {
            let valued = flag.find(|letter| value_flags.contains(letter));
            let takes_next = valued.is_some_and(|at| at + 1 == flag.len());
            position += if takes_next && argument.fixed().is_some() { 2 } else { 1 };
        } else if start.contains('=')
            || start.trim_end_matches(['s', 'm', 'h']).parse::<u32>().is_ok()
        {
            position += 1;
        } else {
            return Some(position);
        }
    }
}

fn family(program: &str) -> Option<Family> {
    // Windows ignores dots and spaces at the end of a name.
    let file = program.rsplit(['/', '\\']).next()?.trim_end_matches(['.', ' ']).to_lowercase();
    if file.ends_with(".bat") || file.ends_with(".cmd") {
        return Some(Family::Batch);
    }
    let name = file.strip_suffix(".exe").unwrap_or(&file);
    Some(match name.trim_end_matches(|it: char| it.is_ascii_digit() || it == '.') {
        "cmd" => Family::Batch,
        "sh" | "ash" | "bash" | "csh" | "dash" | "fish" | "ksh" | "tcsh" | "zsh" | "su" => {
            Family::Shell
        }
        "powershell" | "pwsh" => Family::PowerShell,
        "python" | "pythonw" | "py" => Family::Language("cm"),
        "node" | "nodejs" => Family::Language("ep"),
        "perl" | "ruby" | "osascript" => Family::Language("eE"),
        "php" => Family::Language("r"),
        "ssh" => Family::Ssh,
        "sudo" | "doas" => Family::Wrapper("CDghpRTUu"),
        "env" | "nice" | "nohup" | "timeout" => Family::Wrapper("Cknsu"),
        "ansible" | "ansible-playbook" => Family::Ansible,
        _ => return None,
    })
}

impl Family {
    fn takes_code(self, argument: &str) -> bool {
        let has_letter = |letters: &str| {
            let cluster = argument.strip_prefix('-').filter(|rest| !rest.starts_with('-'));
            cluster.is_some_and(|cluster| cluster.contains(|it| letters.contains(it)))
        };
        match self {
            Family::Shell => has_letter("c") || argument == "--command",
            Family::Language(letters) => {
                has_letter(letters) || matches!(argument, "--eval" | "--print")
            }
            Family::PowerShell => {
                is_short_for(argument, "command") || is_short_for(argument, "encodedcommand")
            }
            Family::Batch | Family::Ssh | Family::Ansible | Family::Wrapper(_) => false,
        }
    }
}

fn is_flag(argument: &str) -> bool {
    argument.starts_with(['-', '/'])
}

fn is_short_for(flag: &str, name: &str) -> bool {
    let given = flag.trim_start_matches(['-', '/']).to_lowercase();
    is_flag(flag) && !given.is_empty() && name.starts_with(&given)
}
