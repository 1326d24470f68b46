//! `$(name.path)`. A text is cut at its placeholders once, so a value is never searched for more.

use crate::value::Value;

pub const PARENT: &str = "__parent__";

#[derive(Clone, PartialEq)]
pub enum Step {
    Key(String),
    Index(usize),
}

#[derive(Clone)]
pub struct Reference {
    /// How often it starts with `__parent__`.
    pub climbs: usize,
    /// Empty for a parent as a whole.
    pub name: String,
    pub path: Vec<Step>,
    pub written: String,
}

#[derive(Clone)]
pub struct Template {
    /// One more than there are references: what stands before, between and after them.
    pub pieces: Vec<String>,
    pub references: Vec<Reference>,
}

pub fn is_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(is_name_character)
}

/// `a.b[0].c`
pub fn parse_path(text: &str) -> Option<Vec<Step>> {
    let mut steps = Vec::new();
    for part in text.split('.') {
        let mut indexes = part.split('[');
        steps.push(Step::Key(indexes.next().filter(|key| is_name(key))?.to_owned()));
        for index in indexes {
            steps.push(Step::Index(index.strip_suffix(']')?.parse().ok()?));
        }
    }
    Some(steps)
}

/// A key applied to a list is applied to each of its items.
pub fn follow(value: &Value, path: &[Step]) -> Value {
    let Some((step, rest)) = path.split_first() else { return value.clone() };
    let next = match (step, value) {
        (Step::Key(_), Value::List(items)) => {
            return items.iter().map(|item| follow(item, path)).collect();
        }
        (Step::Key(key), _) => value.get(key),
        (Step::Index(index), _) => value.as_list().and_then(|items| items.get(*index)),
    };
    next.map(|next| follow(next, rest)).unwrap_or_default()
}

impl Reference {
    pub fn parse(written: &str) -> Option<Reference> {
        let mut path = parse_path(written)?;
        let climbs = path.iter().take_while(|step| matches!(step, Step::Key(key) if key == PARENT));
        let climbs = climbs.count();
        let name = match path.get(climbs) {
            Some(Step::Key(name)) => name.clone(),
            Some(Step::Index(_)) => return None,
            None => String::new(),
        };
        path.drain(..path.len().min(climbs + 1));
        Some(Reference { climbs, name, path, written: written.to_owned() })
    }

    /// The name, if it is one of the form's own or a constant.
    pub fn local_name(&self) -> Option<&str> {
        (self.climbs == 0).then_some(&self.name)
    }
}

impl Template {
    pub fn parse(text: &str) -> Template {
        let (mut pieces, mut references, mut piece_start) = (Vec::new(), Vec::new(), 0);
        for (at, opening) in text.match_indices("$(") {
            let rest = &text[at + opening.len()..];
            let is_path = |it| is_name_character(it) || matches!(it, '.' | '[' | ']');
            let (path, after) = rest.split_at(rest.find(|it| !is_path(it)).unwrap_or(rest.len()));
            if let Some((reference, after)) = Reference::parse(path).zip(after.strip_prefix(')')) {
                pieces.push(text[piece_start..at].to_owned());
                references.push(reference);
                piece_start = text.len() - after.len();
            }
        }
        pieces.push(text[piece_start..].to_owned());
        Template { pieces, references }
    }

    /// `$$(` stands for a plain `$(`, which scripts have a use for.
    pub fn parse_with_escapes(text: &str) -> Template {
        let mut parts = text.split("$$(").map(Template::parse);
        let mut whole = parts.next().unwrap_or_else(|| Template::literal(""));
        for mut part in parts {
            part.pieces[0] = whole.pieces.pop().unwrap_or_default() + "$(" + &part.pieces[0];
            whole.pieces.append(&mut part.pieces);
            whole.references.append(&mut part.references);
        }
        whole
    }

    pub fn literal(text: &str) -> Template {
        Template { pieces: vec![text.to_owned()], references: Vec::new() }
    }

    /// Its text, if it has no placeholder.
    pub fn fixed(&self) -> Option<&str> {
        self.references.is_empty().then_some(&self.pieces[0])
    }

    pub fn is_one_placeholder(&self) -> bool {
        self.references.len() == 1 && self.pieces.iter().all(String::is_empty)
    }

    /// `texts` has one item for each reference.
    pub fn fill(&self, texts: impl IntoIterator<Item = impl AsRef<str>>) -> String {
        let mut filled = self.pieces[0].clone();
        for (text, piece) in texts.into_iter().zip(&self.pieces[1..]) {
            filled.extend([text.as_ref(), piece]);
        }
        filled
    }
}

fn is_name_character(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '-')
}
