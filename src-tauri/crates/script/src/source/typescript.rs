//! TypeScript to JavaScript.

use std::path::Path;

use oxc::allocator::Allocator;
use oxc::codegen::{Codegen, CodegenOptions, CommentOptions};
use oxc::semantic::SemanticBuilder;
use oxc::span::SourceType;
use oxc::transformer::{TransformOptions, Transformer};

use super::{check, parse};
use crate::Failure;

/// A line and a column in UTF-16 units, both from 1.
type Position = (u32, u32);

pub struct Stripped {
    pub code: String,
    /// Positions in `code`, in order, each with its position in the source.
    origins: Vec<(Position, Position)>,
}

pub fn strip_types(source: &str) -> Result<Stripped, Failure> {
    let (allocator, path) = (Allocator::default(), Path::new("script.ts"));
    let mut program = parse(&allocator, source, SourceType::ts().with_module(true))?;
    // Line numbers come from the map, so the line that names an interpreter may go.
    program.hashbang = None;
    let scoping =
        SemanticBuilder::new().with_enum_eval(true).build(&program).semantic.into_scoping();
    let transformer = Transformer::new(&allocator, path, &TransformOptions::default());
    check(&transformer.build_with_scoping(scoping, &mut program).diagnostics, source)?;

    let options = CodegenOptions {
        comments: CommentOptions::disabled(),
        source_map_path: Some(path.into()),
        ..CodegenOptions::default()
    };
    let printed = Codegen::new().with_options(options).build(&program);
    let origins = printed.map.iter().flat_map(|map| map.get_tokens()).map(|token| {
        let printed = (token.get_dst_line() + 1, token.get_dst_col() + 1);
        (printed, (token.get_src_line() + 1, token.get_src_col() + 1))
    });
    Ok(Stripped { origins: origins.collect(), code: printed.code })
}

impl Stripped {
    pub fn origin_of(&self, position: Position) -> Option<Position> {
        let after = self.origins.partition_point(|(printed, _)| *printed <= position);
        let around = [after.checked_sub(1), Some(after)];
        let mut near = around.into_iter().flatten().filter_map(|at| self.origins.get(at));
        let found = near.clone().find(|((line, _), _)| *line == position.0).or_else(|| near.next());
        found.map(|(_, origin)| *origin)
    }
}
