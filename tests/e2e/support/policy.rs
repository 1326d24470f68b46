use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::{Scratch, finish};

/// `/etc/hubport/policy.json` as the programs see it that are started through `wrap`. Each gets a
/// mount namespace of its own, so the machine's `/etc` is never written.
pub struct Policy {
    pub file: PathBuf,
}

impl Policy {
    /// `None` where the system has no user namespaces.
    pub fn new(scratch: &Scratch) -> Option<Self> {
        let mut probe = scratch.command("unshare");
        if finish(probe.args(["--user", "--map-root-user", "--mount", "true"]), "").code != Some(0)
        {
            assert!(env::var_os("CI").is_none(), "user namespaces are needed");
            return None;
        }
        scratch.folder("etc/hubport");
        Some(Self { file: scratch.folder("policy").join("policy.json") })
    }

    pub fn set(&self, text: impl ToString) {
        let draft = self.file.with_extension("new");
        fs::write(&draft, text.to_string()).unwrap();
        fs::rename(draft, &self.file).unwrap();
    }

    pub fn lift(&self) {
        fs::remove_file(&self.file).unwrap();
    }

    /// Puts a program of the same name, which sees the policy, first on the scratch `PATH`.
    pub fn wrap(scratch: &Scratch, program: &Path) {
        let (root, name) = (scratch.path().display(), program.file_name().unwrap().display());
        let script = format!(
            r#"#!/bin/sh
exec unshare --user --map-root-user --mount sh -ec '
  mount -n -t overlay overlay -o "lowerdir={root}/etc:/etc" /etc
  mount -n --bind "{root}/policy" /etc/hubport
  exec unshare "$@"' sh --map-user="$(id -u)" --map-group="$(id -g)" "{}" "$@"
"#,
            program.display()
        );
        scratch.write_program(&format!("bin/{name}"), &script);
    }
}
