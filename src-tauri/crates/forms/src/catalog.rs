//! All forms of a folder.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use crate::code::Evaluator;
use crate::form::{Field, Form, Kind, Purpose, Rows, Subform};
use crate::load::{Keys, Loader, VALUES_FILE};
use crate::resolve::{RequestError, USER};
use crate::value::{Record, Value, as_typed};
use crate::yaml::{self, Mistake, Node};

const MAX_FORMS: usize = 2000;
const MAX_LISTED_PROBLEMS: usize = 200;

/// The forms folder.
pub trait Files {
    /// `path` is relative to the folder. The error says why it cannot be read.
    fn read(&mut self, path: &str) -> Result<String, String>;
}

#[derive(Default)]
pub struct Catalog {
    /// Subforms too.
    pub(crate) forms: BTreeMap<String, Form>,
    pub(crate) constants: Record,
    problems: Vec<Problem>,
    /// The file of each form that is left out.
    broken: HashMap<String, String>,
}

/// Why a file or a form cannot be used.
#[derive(Clone, Debug)]
pub struct Problem {
    pub file: String,
    pub line: Option<u32>,
    pub cause: String,
}

impl Catalog {
    /// What is broken is left out and listed in `problems`; the rest works.
    pub fn load(names: &[String], files: &mut dyn Files, evaluator: &mut dyn Evaluator) -> Catalog {
        let mut catalog = Catalog::default();
        let mut data_files = HashSet::new();
        for file in names {
            let text = files.read(file).map_err(|cause| Mistake { line: None, cause });
            let documents = text.and_then(|text| yaml::parse(&text)).unwrap_or_else(|mistake| {
                catalog.report(file, None, mistake);
                Vec::new()
            });
            for node in documents.iter().flat_map(Node::items).filter(|node| !is_play(node)) {
                for node in catalog.read_settings(node, file) {
                    data_files.extend(data_files_of(node));
                    let name = node.get("name").and_then(Node::text);
                    let loaded = Loader::new(evaluator, files).form(node, file);
                    if let Err(mistake) = loaded.and_then(|form| catalog.add(form)) {
                        catalog.report(file, name, mistake);
                    }
                }
            }
        }
        catalog.problems.retain(|problem| !data_files.contains(&problem.file));
        catalog.drop_unusable();
        catalog.conceal_passwords();
        catalog.conceal_passwords_in_rows();
        catalog
    }

    /// For the owner. It includes forms that load but cannot be launched here.
    pub fn problems(&self) -> Vec<Problem> {
        let of_forms = self.forms.values().filter_map(|form| {
            let mistake = form.restricted.as_ref().or(form.unsupported.as_ref())?;
            Some(Problem::new(&form.file, mistake.clone()))
        });
        let mut all: Vec<_> =
            self.problems.iter().cloned().chain(of_forms).take(MAX_LISTED_PROBLEMS).collect();
        all.sort_by(|one, other| (&one.file, one.line).cmp(&(&other.file, other.line)));
        all
    }

    pub fn launchable_names(&self) -> Vec<String> {
        let launchable = self.listed().filter(|form| self.unsupported(form).is_none());
        launchable.map(|form| form.name.clone()).collect()
    }

    pub fn form(&self, name: &str) -> Result<&Form, RequestError> {
        let typed = || self.forms.values().find(|form| as_typed(&form.name) == name);
        let Some(form) = self.forms.get(name).or_else(typed) else {
            let broken = self.broken.contains_key(name);
            let name = name[..name.floor_char_boundary(200)].to_owned();
            return Err(if broken {
                RequestError::Broken(name)
            } else {
                RequestError::NoForm(name)
            });
        };
        self.restriction(form).map_or(Ok(form), |cause| Err(RequestError::Restricted(cause)))
    }

    /// Why it cannot be launched.
    pub fn unsupported(&self, form: &Form) -> Option<String> {
        if let Purpose::Subform = form.purpose {
            return Some(format!("`{}` is a subform, which cannot be launched alone", form.name));
        }
        self.family(form).iter().find_map(|it| Some(it.unsupported.as_ref()?.cause.clone()))
    }

    pub(crate) fn listed(&self) -> impl Iterator<Item = &Form> {
        let own = self.forms.values().filter(|form| !matches!(form.purpose, Purpose::Subform));
        own.filter(|form| self.restriction(form).is_none())
    }

    pub(crate) fn subform_of<'a>(&'a self, rows: &'a Rows) -> Option<&'a Form> {
        match &rows.subform {
            Subform::Named(name) => self.forms.get(name),
            Subform::Inline(form) => Some(form),
        }
    }

    /// The form, then the named subforms that it reaches.
    pub(crate) fn family<'a>(&'a self, form: &'a Form) -> Vec<&'a Form> {
        let (mut family, mut seen, mut done) = (vec![form], HashSet::from([&*form.name]), 0);
        while let Some(&member) = family.get(done) {
            let new = member.subform_names().into_iter().filter(|(name, _)| seen.insert(name));
            family.extend(new.filter_map(|(name, _)| self.forms.get(name)));
            done += 1;
        }
        family
    }

    /// A constant, or a value from the form's `varsFiles`.
    pub(crate) fn constant<'a>(&'a self, form: &'a Form, name: &str) -> Option<&'a Value> {
        form.variables.get(name).or_else(|| self.constants.get(name))
    }

    fn restriction(&self, form: &Form) -> Option<String> {
        self.family(form).iter().find_map(|it| Some(it.restricted.as_ref()?.cause.clone()))
    }

    /// Takes the constants of a settings file. Gives the nodes that are forms.
    fn read_settings<'a>(&mut self, node: &'a Node, file: &str) -> &'a [Node] {
        const KEYS: &str = "constants categories roles forms";
        if Keys::of(node, "").and_then(|keys| keys.allow(&[KEYS])).is_err() {
            return std::slice::from_ref(node);
        }
        let constants = node.get("constants").map(|it| Keys::of(it, "`constants`"));
        match constants.transpose() {
            Err(mistake) => self.report(file, None, mistake),
            Ok(constants) => {
                for (name, node) in constants.and_then(|it| it.0.entries()).into_iter().flatten() {
                    if self.constants.contains_key(name) {
                        let cause = format!("the constant `{name}` is defined in another file too");
                        self.report(file, None, node.mistake(cause));
                    } else {
                        self.constants.insert(name.clone(), node.value());
                    }
                }
            }
        }
        Keys(node).items("forms")
    }

    fn add(&mut self, form: Form) -> Result<(), Mistake> {
        let cause = if let Some(other) = self.forms.remove(&form.name) {
            // Neither is used: a forgotten copy must not decide what runs.
            let also_in = |file| format!("the form `{}` is also defined in {file}", form.name);
            let mistake = Mistake { line: Some(other.line), cause: also_in(&form.file) };
            self.report(&other.file, Some(&other.name), mistake);
            also_in(&other.file)
        } else if let Some(file) = self.broken.get(&form.name) {
            format!("the form `{}` is also defined in {file}", form.name)
        } else if self.forms.len() == MAX_FORMS {
            format!("a folder holds {MAX_FORMS} forms at most")
        } else {
            self.forms.insert(form.name.clone(), form);
            return Ok(());
        };
        Err(Mistake { line: Some(form.line), cause })
    }

    /// Dropping a subform breaks the forms that use it, hence the rounds.
    fn drop_unusable(&mut self) {
        loop {
            let gaps = self.forms.values().filter_map(|it| Some((it.name.clone(), self.gap(it)?)));
            let gaps: Vec<_> = gaps.collect();
            if gaps.is_empty() {
                return;
            }
            for (name, mistake) in gaps {
                if let Some(form) = self.forms.remove(&name) {
                    self.report(&form.file, Some(&name), mistake);
                }
            }
        }
    }

    /// What the form names but the folder lacks.
    fn gap(&self, form: &Form) -> Option<Mistake> {
        let is_subform = |form: &Form| matches!(form.purpose, Purpose::Subform);
        let mut subforms = form.subform_names().into_iter();
        if let Some((name, line)) =
            subforms.find(|it| !self.forms.get(it.0).is_some_and(is_subform))
        {
            let cause = format!("there is no working form `{name}` with `type: subform`");
            return Some(Mistake { line: Some(line), cause });
        }
        let Purpose::Action(action) = &form.purpose else { return None };
        let is_known = |name: &str| {
            [USER, VALUES_FILE].contains(&name)
                || form.field(name).is_some()
                || self.constant(form, name).is_some()
        };
        let unknown = action.references().find(|it| !it.local_name().is_some_and(is_known))?;
        let cause = format!(
            "`$({})` names no field or constant; `$$(` stands for a plain `$(`",
            unknown.written
        );
        Some(Mistake { line: Some(action.line), cause })
    }

    /// A constant that a password starts from is a password.
    fn conceal_passwords(&mut self) {
        let fields = self.forms.values().flat_map(Form::all_fields);
        let passwords = fields.filter(|field| matches!(field.kind, Kind::Password));
        let read = passwords.flat_map(|field| field.default.references());
        let names: HashSet<_> = read.map(|reference| reference.name.clone()).collect();
        let variables = self.forms.values_mut().flat_map(|form| &mut form.variables);
        for (name, value) in variables.chain(&mut self.constants) {
            if names.contains(name) {
                *value = value.concealed();
            }
        }
    }

    /// A constant that a list starts from holds the passwords of its rows.
    fn conceal_passwords_in_rows(&mut self) {
        let mut reads = BTreeSet::new();
        for root in self.forms.values() {
            let fields = self.family(root).into_iter().flat_map(Form::all_fields);
            let sources = fields.filter(|field| field.rows().is_some()).flat_map(Field::inputs);
            reads.extend(sources.map(|source| (root.name.clone(), source.name.clone())));
        }
        for (form, name) in reads {
            let root = &self.forms[&form];
            let Some(rows) = self.constant(root, &name) else { continue };
            let rows = self.with_passwords_concealed(root, rows);
            let own = self.forms.get_mut(&form).and_then(|root| root.variables.get_mut(&name));
            if let Some(constant) = own.or_else(|| self.constants.get_mut(&name)) {
                *constant = rows;
            }
        }
    }

    fn report(&mut self, file: &str, form: Option<&str>, mistake: Mistake) {
        self.broken.extend(form.map(|name| (name.to_owned(), file.to_owned())));
        self.problems.push(Problem::new(file, mistake));
    }
}

impl Problem {
    fn new(file: &str, Mistake { line, cause }: Mistake) -> Problem {
        Problem { file: file.to_owned(), line, cause }
    }
}

/// A playbook may lie beside the forms.
fn is_play(node: &Node) -> bool {
    let keys = ["hosts", "import_playbook", "ansible.builtin.import_playbook"];
    node.get("type").is_none() && keys.iter().any(|key| node.get(key).is_some())
}

/// So may the other files that a form names.
fn data_files_of(form: &Node) -> impl Iterator<Item = String> {
    let named = ["playbook", "inventory", "varsFiles"].map(|key| Keys(form).items(key));
    named
        .into_iter()
        .flatten()
        .filter_map(|it| Some(it.text()?.trim_start_matches("./").to_owned()))
}
