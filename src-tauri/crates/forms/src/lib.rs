//! Forms: their files, how values resolve against them, and what a complete one would run.
//!
//! Nothing here touches a disk or starts a program, and JavaScript runs through an [`Evaluator`].

mod catalog;
mod code;
mod describe;
mod digest;
mod form;
mod invocation;
mod load;
mod mask;
mod options;
mod output;
mod placeholder;
mod plan;
mod resolve;
mod value;
mod yaml;

pub use catalog::{Catalog, Files, Problem};
pub use code::{Evaluator, Failure, HELPERS};
pub use describe::{Description, Summary};
pub use form::Form;
pub use invocation::{Invocation, Job};
pub use load::check_program;
pub use mask::Mask;
pub use resolve::{Faults, Report, Request, RequestError, Resolution};
pub use value::Value;
