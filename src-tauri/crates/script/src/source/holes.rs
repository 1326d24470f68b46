//! An expression with holes as a function of their values, so that no value is ever source text.

use oxc::allocator::Allocator;
use oxc::ast::ast::{
    Expression, IdentifierReference, ObjectProperty, PropertyKey, SimpleAssignmentTarget,
    TaggedTemplateExpression, TemplateElement,
};
use oxc::ast_visit::{Visit, walk};
use oxc::span::{GetSpan, SourceType};
use serde_json::Value;

use super::{Edits, LAST, parse};
use crate::Failure;

/// A hole is written `$hubport_hole_N_`, which is a name as well as harmless text.
const HOLE: &str = "$hubport_hole_";
const VALUES: &str = "$hubport_values";
const TEXT: &str = "$hubport_text";

struct Filler {
    edits: Edits,
    is_filled: Vec<bool>,
}

/// The function takes the values by the numbers of their holes, and a function from value to text.
pub fn expression_as_function(pieces: &[String]) -> Result<String, Failure> {
    let mut source = pieces.first().cloned().unwrap_or_default();
    for (hole, piece) in pieces.iter().skip(1).enumerate() {
        source += &format!("{HOLE}{hole}_{piece}");
    }
    let allocator = Allocator::default();
    let is_in_braces = source.trim_start().starts_with('{') && source.trim_end().ends_with('}');
    // The semicolon keeps a string from being taken for a directive.
    let source = if is_in_braces { format!("({source})") } else { format!(";{source}") };
    let program = parse(&allocator, &source, SourceType::script())?;

    let holes = pieces.len().saturating_sub(1);
    let mut filler = Filler { edits: Edits::default(), is_filled: vec![false; holes] };
    filler.edits.keep_last_value(&program);
    filler.visit_program(&program);
    for comment in &program.comments {
        filler.parts(comment.span.source_text(&source));
    }
    if let Some(hole) = filler.is_filled.iter().position(|is_filled| !is_filled) {
        let cause = format!(
            "placeholder {} stands where no value can: put it on its own, or in a string",
            hole + 1
        );
        return Err(Failure::syntax(cause));
    }
    let body = filler.edits.apply(&source);
    Ok(format!("(function ({VALUES}, {TEXT}) {{ let {LAST};\n{body}\nreturn {LAST}; }})"))
}

impl Filler {
    /// The value that `text` stands for, if it is one hole and nothing else.
    fn value(&mut self, text: &str) -> Option<String> {
        self.fill(text.strip_prefix(HOLE)?.strip_suffix('_')?)
    }

    fn fill(&mut self, number: &str) -> Option<String> {
        let hole: usize = number.parse().ok()?;
        *self.is_filled.get_mut(hole)? = true;
        Some(format!("{VALUES}[{hole}]"))
    }

    /// Expressions whose strings together make `text`, if it has holes.
    fn parts(&mut self, text: &str) -> Option<Vec<String>> {
        let literal = |text: &str| Value::from(text).to_string();
        let (first, rest) = text.split_once(HOLE)?;
        let mut parts = vec![literal(first)];
        for piece in rest.split(HOLE) {
            let (number, after) = piece.split_once('_')?;
            parts.extend([format!("{TEXT}({})", self.fill(number)?), literal(after)]);
        }
        Some(parts)
    }

    fn string(&mut self, text: &str) -> Option<String> {
        self.value(text).or_else(|| Some(format!("({})", self.parts(text)?.join(" + "))))
    }
}

impl<'a> Visit<'a> for Filler {
    fn visit_identifier_reference(&mut self, name: &IdentifierReference<'a>) {
        if let Some(value) = self.value(name.name.as_str()) {
            self.edits.replace(name.span, value);
        }
    }

    fn visit_expression(&mut self, expression: &Expression<'a>) {
        let Expression::StringLiteral(string) = expression else {
            return walk::walk_expression(self, expression);
        };
        if let Some(filled) = self.string(string.value.as_str()) {
            // No space is needed between a keyword and a quote.
            self.edits.replace(string.span, format!(" {filled}"));
        }
    }

    fn visit_template_element(&mut self, element: &TemplateElement<'a>) {
        if let Some(parts) = element.value.cooked.and_then(|text| self.parts(text.as_str())) {
            self.edits.replace(element.span, format!("${{{}}}", parts.join(" + ")));
        }
    }

    fn visit_object_property(&mut self, property: &ObjectProperty<'a>) {
        let key = match &property.key {
            _ if property.shorthand => return,
            _ if property.computed => return walk::walk_object_property(self, property),
            PropertyKey::StaticIdentifier(name) => self.value(name.name.as_str()),
            PropertyKey::StringLiteral(string) => self.string(string.value.as_str()),
            _ => None,
        };
        if let Some(key) = key {
            self.edits.replace(property.key.span(), format!("[{key}]"));
        }
        self.visit_expression(&property.value);
    }

    /// A tag sees the raw text, which cannot hold a value.
    fn visit_tagged_template_expression(&mut self, template: &TaggedTemplateExpression<'a>) {
        self.visit_expression(&template.tag);
        template.quasi.expressions.iter().for_each(|inner| self.visit_expression(inner));
    }

    fn visit_simple_assignment_target(&mut self, target: &SimpleAssignmentTarget<'a>) {
        if !matches!(target, SimpleAssignmentTarget::AssignmentTargetIdentifier(_)) {
            walk::walk_simple_assignment_target(self, target);
        }
    }
}
