//! Signals, permissions, descriptors and process groups on Linux and macOS.

use std::fs::{self, DirBuilder, Permissions};
use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::os::unix::net::UnixStream;
pub use std::os::unix::net::{UnixListener as LocalListener, UnixStream as LocalStream};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use tempfile::TempDir;
use tokio::signal::unix::{SignalKind, signal};

const OWNER_ONLY: u32 = 0o700;
/// Browsers make sockets two levels below their temporary folder, and a socket's whole path must
/// fit in about 100 bytes.
const MAX_TEMP_PATH: usize = 36;

/// Resolves when the process is asked to end.
pub async fn shutdown_signal() {
    let mut signals: FuturesUnordered<_> =
        [SignalKind::interrupt(), SignalKind::terminate(), SignalKind::hangup()]
            .into_iter()
            .filter_map(|kind| signal(kind).ok())
            .map(|mut signal| async move { signal.recv().await })
            .collect();
    if signals.next().await.is_none() {
        std::future::pending().await
    }
}

fn user() -> u32 {
    // SAFETY: takes no arguments and cannot fail.
    unsafe { libc::geteuid() }
}

pub fn is_root() -> bool {
    user() == 0
}

pub fn host_name() -> Option<String> {
    let mut name = [0u8; 256];
    // SAFETY: the length leaves the buffer's last zero in place.
    checked(unsafe { libc::gethostname(name.as_mut_ptr().cast(), name.len() - 1) }).ok()?;
    Some(std::ffi::CStr::from_bytes_until_nul(&name).ok()?.to_str().ok()?.into())
}

/// What tells this user's folders from those of others in a shared temporary folder.
pub fn user_suffix() -> String {
    format!("-{}", user())
}

/// Makes an owner-only folder, or checks that the one already there is this user's and not a link.
pub fn private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(OWNER_ONLY).create(path)?;
    let found = fs::symlink_metadata(path)?;
    if !found.is_dir() || !is_own(&found) {
        return Err(io::Error::other("it is a link or belongs to another user"));
    }
    fs::set_permissions(path, Permissions::from_mode(OWNER_ONLY))
}

pub fn is_own(file: &fs::Metadata) -> bool {
    file.uid() == user()
}

/// The temporary folder, unless its path is too long for a browser's sockets.
pub fn scratch_parent() -> PathBuf {
    Some(std::env::temp_dir())
        .filter(|usual| usual.as_os_str().len() <= MAX_TEMP_PATH)
        .unwrap_or_else(|| "/tmp".into())
}

/// A new owner-only temporary folder.
pub fn scratch_folder(prefix: &str) -> io::Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(prefix).permissions(Permissions::from_mode(OWNER_ONLY));
    builder.tempdir_in(scratch_parent()).or_else(|_| builder.tempdir())
}

/// Arranges that the child reads messages on descriptor 3 and writes them on 4.
/// Gives this process's ends: the one to read, and the one to write.
pub fn inherit_pipe(
    command: &mut Command,
) -> io::Result<Option<(tokio::net::UnixStream, tokio::net::UnixStream)>> {
    juggler_pipe(command).map(|(read, write, ())| Some((read, write)))
}

/// The same. `command` itself keeps the child's ends open.
pub fn juggler_pipe(
    command: &mut Command,
) -> io::Result<(tokio::net::UnixStream, tokio::net::UnixStream, ())> {
    let ((write, child_input), (read, child_output)) = (socket_pair()?, socket_pair()?);
    let place = move || {
        for (source, target) in [(&child_input, 3), (&child_output, 4)] {
            // SAFETY: the closure owns `source`, and the targets are the child's to overwrite.
            checked(unsafe { libc::dup2(source.as_raw_fd(), target) })?;
        }
        Ok(())
    };
    // SAFETY: `place` only calls dup2, which may be used between fork and exec.
    unsafe { command.pre_exec(place) };
    Ok((read, write, ()))
}

/// Our end and the child's, which is numbered above 4 so that placing one cannot close the other.
fn socket_pair() -> io::Result<(tokio::net::UnixStream, OwnedFd)> {
    let (ours, theirs) = UnixStream::pair()?;
    // SAFETY: `theirs` is open, and nothing else owns the new descriptor.
    let theirs =
        unsafe { OwnedFd::from_raw_fd(checked(libc::fcntl(theirs.as_raw_fd(), libc::F_DUPFD_CLOEXEC, 5))?) };
    ours.set_nonblocking(true)?;
    Ok((tokio::net::UnixStream::from_std(ours)?, theirs))
}

pub(super) fn checked(result: libc::c_int) -> io::Result<libc::c_int> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}

/// Gives the child a process group of its own, out of reach of the terminal's Ctrl-C.
pub fn own_group(command: &mut Command) {
    command.process_group(0);
}

/// Starts a process that kills the child's group and removes `scratch` when its input closes, which
/// happens however this process ends.
pub fn watchdog(child: &Child, scratch: &Path, grace_seconds: u8) -> io::Result<Option<Child>> {
    // Processes that are still dying can add files, hence the second removal.
    const SCRIPT: &str =
        r#"read -r _; sleep "$3"; kill -s KILL -- "-$1"; rm -rf -- "$2"; sleep 1; rm -rf -- "$2""#;
    let mut command = Command::new("/bin/sh");
    command
        .args(["-c", SCRIPT, "watchdog", &child.id().to_string()])
        .arg(scratch)
        .arg(grace_seconds.to_string())
        .process_group(0);
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(Some)
}

/// How the child ended, if it has. It is not reaped, so its group's id cannot go to another process.
pub fn exit_status(child: &mut Child) -> Option<ExitStatus> {
    let options = libc::WEXITED | libc::WNOHANG | libc::WNOWAIT;
    // SAFETY: all zeroes is a valid siginfo_t, and waitid fills in the fields that are read.
    let (pid, code, status) = unsafe {
        let mut info: libc::siginfo_t = std::mem::zeroed();
        checked(libc::waitid(libc::P_PID, child.id(), &raw mut info, options)).ok()?;
        (info.si_pid(), info.si_code, info.si_status())
    };
    (pid != 0).then(|| ExitStatus::from_raw(if code == libc::CLD_EXITED { status << 8 } else { status }))
}

/// Kills the group of a child that has not been reaped.
pub fn kill_group(child: &mut Child) {
    // SAFETY: only sends a signal, to a group whose id the child still holds.
    unsafe { libc::killpg(child.id().cast_signed(), libc::SIGKILL) };
}

/// Keeps the child running when its terminal closes.
pub fn detach(command: &mut Command) {
    // SAFETY: setsid may be called between fork and exec.
    unsafe { command.pre_exec(|| checked(libc::setsid()).map(drop)) };
}

/// Asks a process to end, or makes it.
pub fn terminate(pid: u32, by_force: bool) {
    if let Ok(pid @ 2..) = pid.try_into() {
        // SAFETY: only sends a signal, and to one process.
        unsafe { libc::kill(pid, if by_force { libc::SIGKILL } else { libc::SIGTERM }) };
    }
}
