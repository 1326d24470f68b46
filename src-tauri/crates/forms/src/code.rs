//! JavaScript in forms.

use crate::placeholder::Template;

/// The script that defines what expressions have beyond the language's built-ins.
pub const HELPERS: &str = include_str!("helpers.js");

/// Runs JavaScript apart from everything else, under limits of time and memory.
pub trait Evaluator {
    /// `pieces` is source text cut at its placeholders.
    fn check(&mut self, pieces: &[String]) -> Result<(), Failure>;

    /// Values and the result are JSON, and `None` is `undefined`. Values stay data.
    fn evaluate(
        &mut self,
        pieces: &[String],
        values: &[Option<&str>],
    ) -> Result<Option<String>, Failure>;

    fn matches(&mut self, pattern: &str, text: &str) -> Result<bool, Failure>;
}

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// The source or pattern is wrong, whatever the values are.
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    Failed(String),
}

/// The format drops line ends. The one after a comment stays, or the comment would take the rest.
pub fn parse(source: &str) -> Template {
    let mut joined = String::with_capacity(source.len());
    for line in source.lines() {
        joined.push_str(line);
        if line.starts_with("//") || [" //", "\t//", ";//"].iter().any(|it| line.contains(it)) {
            joined.push('\n');
        }
    }
    Template::parse(&joined)
}
