//! Commands that share a background browser, the other subcommands, and the library.

mod background;
mod guards;
mod helpers;
mod library;
mod manners;

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

use crate::fronts::cli::exits_with;
use crate::harness::binary;

/// A user with a background browser of their own, which is stopped at the end.
pub struct Shell {
    home: TempDir,
}

impl Shell {
    pub fn new() -> Self {
        Self { home: tempfile::tempdir().unwrap() }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    pub fn command(&self, words: &[&str]) -> Command {
        let mut command = binary();
        command.args(words).env_remove("JMCP_ONCE").current_dir(&self.home).stdin(Stdio::null());
        command.envs(["XDG_RUNTIME_DIR", "TMPDIR"].map(|name| (name, self.home.path())));
        command
    }

    #[track_caller]
    pub fn run(&self, words: &[&str]) -> String {
        exits_with(0, &mut self.command(words)).0
    }

    #[track_caller]
    pub fn feed(&self, code: i32, words: &[&str], input: &str) -> (String, String) {
        let (reader, mut writer) = std::io::pipe().unwrap();
        writer.write_all(input.as_bytes()).unwrap();
        drop(writer);
        exits_with(code, self.command(words).stdin(reader))
    }

    pub fn status(&self) -> Value {
        serde_json::from_str(&self.run(&["status", "--json"])).unwrap()
    }
}

impl Drop for Shell {
    fn drop(&mut self) {
        let _ = self.command(&["stop"]).output();
    }
}

pub fn signal(pid: u64, signal: i32) -> bool {
    // SAFETY: kill has no preconditions.
    unsafe { libc::kill(pid as i32, signal) == 0 }
}
