//! Turns what people write into what QuickJS runs. Only workers parse.

mod holes;
mod module;
mod typescript;

use oxc::allocator::Allocator;
use oxc::ast::ast::{BlockStatement, Declaration, Expression, ExpressionStatement, Program};
use oxc::ast::ast::{Statement, TryStatement};
use oxc::ast_visit::Visit;
use oxc::diagnostics::Diagnostics;
use oxc::parser::{ParseOptions, Parser};
use oxc::span::{GetSpan, SourceType, Span};

pub use holes::expression_as_function;
pub use module::{Compiled, Kind, compile};

use crate::Failure;

/// Holds the value of the last statement.
const LAST: &str = "$hubport_last";

/// Replacements in a text, which remember where each part came from.
#[derive(Default)]
struct Edits(Vec<(Span, String)>);

impl Edits {
    fn replace(&mut self, span: Span, text: impl Into<String>) {
        self.0.push((span, text.into()));
    }

    fn insert(&mut self, at: u32, text: impl Into<String>) {
        self.replace(Span::empty(at), text);
    }

    /// Goes before whatever else is inserted at the start.
    fn prepend(&mut self, text: String) {
        self.0.insert(0, (Span::empty(0), text));
    }

    fn apply(&mut self, original: &str) -> String {
        self.0.sort_by_key(|(span, _)| (span.start, span.end));
        let (mut edited, mut copied) = (String::new(), 0);
        for (span, text) in &self.0 {
            edited.push_str(original.get(copied..span.start as usize).unwrap_or_default());
            edited.push_str(text);
            copied = span.end as usize;
        }
        edited + &original[copied..]
    }

    /// Where an offset of the edited text was before [`Edits::apply`].
    fn original_offset(&self, mut offset: usize) -> usize {
        let mut copied = 0;
        for (span, text) in &self.0 {
            let kept = (span.start as usize).saturating_sub(copied);
            if offset < kept + text.len() {
                return copied + offset.min(kept);
            }
            offset -= kept + text.len();
            copied = span.end as usize;
        }
        copied + offset
    }

    /// Makes the last statement leave its value in [`LAST`], as `eval` would give it.
    fn keep_last_value(&mut self, program: &Program) {
        let has_no_value = |statement: &&Statement| {
            matches!(statement, Statement::EmptyStatement(_) | Statement::FunctionDeclaration(_))
                || statement.is_module_declaration()
        };
        match program.body.iter().rfind(|statement| !has_no_value(statement)) {
            Some(last) => LastValue(self).visit_statement(last),
            // A string that stands alone is parsed as a directive.
            None => {
                let last = program.directives.last();
                last.inspect(|last| self.insert(last.span.start, format!("{LAST} = ")));
            }
        }
    }
}

struct LastValue<'e>(&'e mut Edits);

impl<'a> Visit<'a> for LastValue<'_> {
    fn visit_expression_statement(&mut self, statement: &ExpressionStatement<'a>) {
        self.0.insert(statement.span.start, format!("{LAST} = ("));
        self.0.insert(statement.expression.span().end, ")");
    }

    fn visit_try_statement(&mut self, statement: &TryStatement<'a>) {
        let handler = statement.handler.as_ref().map(|handler| &*handler.body);
        let blocks: [Option<&BlockStatement<'a>>; 2] = [Some(&statement.block), handler];
        blocks.into_iter().flatten().for_each(|block| self.visit_block_statement(block));
    }

    // The statements of functions and classes are not the program's.
    fn visit_expression(&mut self, _: &Expression<'a>) {}
    fn visit_declaration(&mut self, _: &Declaration<'a>) {}
}

fn parse<'a>(
    allocator: &'a Allocator,
    source: &'a str,
    kind: SourceType,
) -> Result<Program<'a>, Failure> {
    let options = ParseOptions { allow_return_outside_function: true, ..ParseOptions::default() };
    let parsed = Parser::new(allocator, source, kind).with_options(options).parse();
    check(&parsed.diagnostics, source)?;
    Ok(parsed.program)
}

fn check(diagnostics: &Diagnostics, source: &str) -> Result<(), Failure> {
    let Some(error) = diagnostics.errors().next() else { return Ok(()) };
    let label = error.labels.iter().find(|label| label.primary()).or(error.labels.first());
    let position = label.map(|label| position_of(source, label.offset() as usize));
    Err(Failure::syntax(&error.message).at(position))
}

/// The line and the column in UTF-16 units, both from 1.
fn position_of(text: &str, offset: usize) -> (u32, u32) {
    let before = &text[..text.floor_char_boundary(offset)];
    let line_start = before.rfind('\n').map_or(0, |at| at + 1);
    let column = before[line_start..].encode_utf16().count();
    (before.matches('\n').count() as u32 + 1, column as u32 + 1)
}
