//! The keys that say when a field is shown and when it is valid.

use super::field::one_line;
use super::{Keys, Loader, only_invalid, text_of};
use crate::form::{Check, Condition, Measure, Relation, Rule, Test, Visibility};
use crate::placeholder::{Reference, Template};
use crate::value::Value;
use crate::yaml::{Mistake, Node};

/// In the order in which failures are reported.
pub const KEYS: &str =
    "minValue maxValue minLength maxLength regex validIf validIfNot notIn in sameAs";

impl Loader<'_> {
    pub(super) fn rules(&mut self, keys: Keys) -> Result<Vec<Rule>, Mistake> {
        let given = KEYS.split(' ').filter_map(|name| Some((name, keys.0.get(name)?)));
        given.map(|(name, node)| self.rule(name, node)).collect()
    }

    fn rule(&mut self, name: &'static str, node: &Node) -> Result<Rule, Mistake> {
        let keys = Keys(node);
        let main_key = if name == "regex" { "expression" } else { "field" };
        keys.allow(&[main_key, "description"])?;
        let text = match node.entries() {
            Some(_) => keys.needed_text(main_key)?,
            None => text_of(node, name)?,
        };
        let limit = |measure| {
            let limit = Template::parse(text);
            if limit.fixed().is_some_and(|text| Value::from(text).to_number().is_none()) {
                return Err(node.mistake(format!("`{name}` must be a number, like 1.5")));
            }
            Ok(Check::Limit { measure, is_maximum: name.starts_with("max"), limit })
        };
        let against = |relation| Ok(Check::Against(relation, reference(node, text)?));
        let check = match name {
            "minValue" | "maxValue" => limit(Measure::Value),
            "minLength" | "maxLength" => limit(Measure::Length),
            "regex" => {
                // A block scalar ends with a line end that is no part of the pattern.
                let pattern = text.trim_end_matches('\n');
                only_invalid(self.evaluator.matches(pattern, ""), node)?;
                Ok(Check::Pattern(pattern.to_owned()))
            }
            "validIf" => against(Relation::Truthy),
            "validIfNot" => against(Relation::Falsy),
            "notIn" => against(Relation::Lacks),
            "in" => against(Relation::Holds),
            _ => against(Relation::Equals),
        }?;
        Ok(Rule { name, check, description: keys.text("description")?.map(one_line) })
    }
}

pub fn visibility(keys: Keys) -> Result<Visibility, Mistake> {
    let function = keys.one_of("dependencyFn", &["and", "or", "nand", "nor"])?;
    Ok(Visibility {
        conditions: keys.items("dependencies").iter().map(condition).collect::<Result<_, _>>()?,
        any: matches!(function, Some("or" | "nor")),
        negated: matches!(function, Some("nand" | "nor")),
    })
}

fn condition(node: &Node) -> Result<Condition, Mistake> {
    let keys = Keys::of(node, "a dependency")?;
    keys.allow(&["name values isValid"])?;
    let name = keys.needed_text("name")?;
    let test = match (node.get("values"), keys.flag("isValid")?) {
        (Some(values), None) => {
            // `3.10` is text among an enum's options, and a number in a number field.
            let readings = values.items().iter().flat_map(|it| [it.value_as_written(), it.value()]);
            Test::OneOf(readings.collect())
        }
        (None, Some(valid)) => Test::IsValid(valid),
        _ => return Err(node.mistake("a dependency has either `values` or `isValid`")),
    };
    let target = reference(node, name.strip_prefix('!').unwrap_or(name))?;
    Ok(Condition { target, negated: name.starts_with('!'), test })
}

fn reference(node: &Node, name: &str) -> Result<Reference, Mistake> {
    Reference::parse(name).ok_or_else(|| node.mistake(format!("`{name}` is not a field's name")))
}
