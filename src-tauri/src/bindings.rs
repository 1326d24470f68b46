//! Generates the window's TypeScript types from the Rust ones.

use std::collections::BTreeMap;

use hubport_engine::Error;
use ts_rs::{Config, TS, TypeVisitor};

use crate::requests::{Replies, Request};

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../ui/src/bindings.ts");

struct Declarations {
    config: Config,
    by_name: BTreeMap<String, String>,
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        // Built-in types and containers have no file of their own, and no declaration.
        if T::output_path().is_none() {
            return;
        }
        let declaration = T::decl(&self.config);
        match self.by_name.insert(T::ident(&self.config), declaration.clone()) {
            Some(earlier) => assert_eq!(earlier, declaration, "two types have one name"),
            None => T::visit_dependencies(self),
        }
    }
}

#[test]
fn the_windows_types_are_current() {
    let mut declarations =
        Declarations { config: Config::new().with_large_int("number"), by_name: BTreeMap::new() };
    declarations.visit::<Request>();
    declarations.visit::<Replies>();
    declarations.visit::<Error>();
    let mut expected = "// Generated from the Rust types by `npm run bindings`.\n".to_owned();
    for line in declarations
        .by_name
        .values()
        .flat_map(|text| format!("\nexport {text}").lines().map(str::to_owned).collect::<Vec<_>>())
    {
        expected.extend([line.trim_end(), "\n"]);
    }

    if std::env::var_os("HUBPORT_WRITE_BINDINGS").is_some() {
        std::fs::write(FILE, &expected).unwrap();
    }
    let found = std::fs::read_to_string(FILE).unwrap();
    assert!(found.lines().eq(expected.lines()), "{FILE} is outdated: run `npm run bindings`");
}
