//! The same on Windows, as far as it has them.

use std::io;
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus};

use tempfile::TempDir;
pub use uds_windows::{UnixListener as LocalListener, UnixStream as LocalStream};

const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
const DETACHED_PROCESS: u32 = 0x8;

/// Resolves when the process is asked to end.
pub async fn shutdown_signal() {
    if tokio::signal::ctrl_c().await.is_err() {
        std::future::pending().await
    }
}

pub fn is_root() -> bool {
    false
}

pub fn host_name() -> Option<String> {
    std::env::var("COMPUTERNAME").ok()
}

/// Empty, since each user has a private temporary folder.
pub fn user_suffix() -> String {
    String::new()
}

pub fn private_folder(path: &Path) -> io::Result<()> {
    std::fs::create_dir_all(path)
}

pub fn is_own(_: &std::fs::Metadata) -> bool {
    true
}

pub fn scratch_parent() -> std::path::PathBuf {
    std::env::temp_dir()
}

pub fn scratch_folder(prefix: &str) -> io::Result<TempDir> {
    TempDir::with_prefix(prefix)
}

/// `None`: children do not inherit numbered descriptors here.
pub fn inherit_pipe(_: &mut Command) -> io::Result<Option<(tokio::io::Empty, tokio::io::Sink)>> {
    Ok(None)
}

pub fn own_group(command: &mut Command) {
    command.creation_flags(CREATE_NEW_PROCESS_GROUP);
}

/// `None`: there is no shell to run one.
pub fn watchdog(_: &Child, _: &Path, _: u8) -> io::Result<Option<Child>> {
    Ok(None)
}

pub fn exit_status(child: &mut Child) -> Option<ExitStatus> {
    child.try_wait().ok().flatten()
}

pub fn kill_group(child: &mut Child) {
    terminate(child.id(), true);
}

pub fn detach(command: &mut Command) {
    command.creation_flags(CREATE_NEW_PROCESS_GROUP | DETACHED_PROCESS);
}

/// A process without a console cannot be asked, so it is always ended by force, with its children.
pub fn terminate(pid: u32, _: bool) {
    let _ = Command::new("taskkill").args(["/T", "/F", "/PID", &pid.to_string()]).output();
}
