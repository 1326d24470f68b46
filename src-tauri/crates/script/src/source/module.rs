//! A module as a function, since no module may `return` and no script may `import`.

use oxc::allocator::Allocator;
use oxc::ast::ast::{
    ExportDefaultDeclaration, ExportDefaultDeclarationKind, Expression, ImportDeclaration,
    ImportDeclarationSpecifier, ImportExpression, ModuleDeclaration, Statement,
};
use oxc::ast_visit::{Visit, walk};
use oxc::span::{GetSpan, SourceType, Span};
use serde_json::Value;

use super::typescript::{Stripped, strip_types};
use super::{Edits, LAST, parse, position_of};
use crate::Failure;

/// A script's function takes this: `(module, name?) => export`.
const IMPORT: &str = "$hubport_import";
const DEFAULT: &str = "$hubport_default";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// An async function that gives the script's result.
    Script,
    /// A part of the runtime: a function of `native` and `core` that gives the default export.
    Part,
}

pub struct Compiled {
    /// A function expression.
    pub function: String,
    stripped: Stripped,
    edits: Edits,
}

#[derive(Default)]
struct Rewriter {
    edits: Edits,
    is_past_imports: bool,
    /// The bindings of imports that stand after other statements, which must come before them.
    hoisted: String,
    /// The name that holds the default export.
    default: Option<String>,
}

pub fn compile(source: &str, kind: Kind) -> Result<Compiled, Failure> {
    let stripped = strip_types(source)?;
    let allocator = Allocator::default();
    let in_source = |failure: Failure| {
        let position = failure.line.zip(failure.column);
        failure.at(position.and_then(|position| stripped.origin_of(position)))
    };
    let program = parse(&allocator, &stripped.code, SourceType::mjs()).map_err(in_source)?;

    if let Some(block) = program.body.last().filter(|last| looks_like_object(last)) {
        let failure = Failure::syntax("these braces make a block. For an object, write ({ … })");
        let position = position_of(&stripped.code, block.span().start as usize);
        return Err(in_source(failure.at(Some(position))));
    }

    let mut rewriter = Rewriter::default();
    for statement in &program.body {
        rewriter.is_past_imports |= !matches!(statement, Statement::ImportDeclaration(_));
        statement.as_module_declaration().inspect(|declaration| rewriter.declaration(declaration));
    }
    if stripped.code.contains("import(") {
        rewriter.visit_program(&program);
    }
    let Rewriter { mut edits, hoisted, default, .. } = rewriter;
    // As in Node.js, only modules are strict of themselves.
    let has_imports = program.body.iter().any(|it| matches!(it, Statement::ImportDeclaration(_)));
    let is_strict = default.is_some() || has_imports || program.has_use_strict_directive();
    let strict = if is_strict { "\"use strict\";" } else { "" };
    let result = match (default, kind) {
        (Some(name), Kind::Script) => format!("typeof {name} === \"function\" ? {name}() : {name}"),
        (Some(name), Kind::Part) => name,
        (None, _) => {
            edits.keep_last_value(&program);
            LAST.into()
        }
    };
    let head = match kind {
        Kind::Script => format!("async function ({IMPORT})"),
        Kind::Part => "function (native, core)".into(),
    };
    edits.prepend(format!("({head} {{ {strict} let {LAST}, {DEFAULT}; {hoisted}\n"));
    let function = format!("{}\nreturn {result};\n}})", edits.apply(&stripped.code));
    Ok(Compiled { function, stripped, edits })
}

impl Compiled {
    /// The place in the source of a line and a column in bytes of [`Compiled::function`].
    pub fn origin_of(&self, line: usize, column: usize) -> Option<(u32, u32)> {
        let lines_before = self.function.split_inclusive('\n').take(line.checked_sub(1)?);
        let offset = lines_before.map(str::len).sum::<usize>() + column.saturating_sub(1);
        let offset = self.edits.original_offset(offset);
        // The first line and the last are not the caller's.
        if line == 1 || offset >= self.stripped.code.len() {
            return None;
        }
        self.stripped.origin_of(position_of(&self.stripped.code, offset))
    }
}

impl Rewriter {
    fn declaration(&mut self, declaration: &ModuleDeclaration) {
        let mut removed = declaration.span();
        match declaration {
            ModuleDeclaration::ExportDefaultDeclaration(export) => {
                return self.export_default(export);
            }
            ModuleDeclaration::ImportDeclaration(import) if self.is_past_imports => {
                self.hoisted += &bindings(import)
            }
            ModuleDeclaration::ImportDeclaration(import) => {
                return self.edits.replace(removed, bindings(import));
            }
            ModuleDeclaration::ExportDeclaration(export) => {
                removed.end = export.declaration.span().start;
            }
            ModuleDeclaration::ExportNamedDeclaration(export) => {
                let mut specifiers = export.specifiers.iter();
                if let Some(default) = specifiers.find(|it| it.exported.name() == "default") {
                    self.default = Some(default.local.name().to_string());
                }
            }
            // Nothing imports a script, so what it passes on is of no use.
            _ => {}
        }
        self.edits.replace(removed, "");
    }

    fn export_default(&mut self, export: &ExportDefaultDeclaration) {
        let keywords = Span::new(export.span.start, export.declaration.span().start);
        let name = match &export.declaration {
            ExportDefaultDeclarationKind::FunctionDeclaration(function) => function.id.as_ref(),
            ExportDefaultDeclarationKind::ClassDeclaration(class) => class.id.as_ref(),
            _ => None,
        };
        if name.is_some() {
            self.edits.replace(keywords, "");
        } else {
            self.edits.replace(keywords, format!("{DEFAULT} = "));
            self.edits.insert(export.span.end, ";");
        }
        self.default = Some(name.map_or(DEFAULT.into(), |id| id.name.to_string()));
    }
}

/// As the last statement, `{ sum, count }` would give `count` alone.
fn looks_like_object(statement: &Statement) -> bool {
    let Statement::BlockStatement(block) = statement else { return false };
    match &block.body[..] {
        [Statement::LabeledStatement(field)] => {
            matches!(field.body, Statement::ExpressionStatement(_))
        }
        [Statement::ExpressionStatement(only)] => {
            matches!(only.expression, Expression::Identifier(_) | Expression::SequenceExpression(_))
        }
        _ => false,
    }
}

fn bindings(import: &ImportDeclaration) -> String {
    let module = Value::from(import.source.value.as_str());
    let bindings = import.specifiers.iter().flatten().map(|specifier| {
        let local = specifier.local().name.as_str();
        match specifier {
            ImportDeclarationSpecifier::ImportSpecifier(named) => {
                let name = Value::from(named.imported.name().as_str());
                format!("const {local} = {IMPORT}({module}, {name});")
            }
            _ => format!("const {local} = {IMPORT}({module});"),
        }
    });
    format!("{IMPORT}({module});{}", bindings.collect::<String>())
}

impl<'a> Visit<'a> for Rewriter {
    fn visit_import_expression(&mut self, import: &ImportExpression<'a>) {
        let keyword = Span::sized(import.span.start, "import".len() as u32);
        self.edits.replace(keyword, format!("{IMPORT}.later"));
        walk::walk_import_expression(self, import);
    }
}
