//! Everything that differs between operating systems.

use std::path::PathBuf;

use self::memory::{bytes_of, parents};
pub use self::os::*;

/// Reads a leading `~/` as the home folder. MCP clients pass arguments with no shell to do it.
pub fn expand_home(path: &str) -> PathBuf {
    let rest =
        path.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with(std::path::is_separator));
    match rest.zip(dirs::home_dir()) {
        Some((rest, home)) => home.join(rest.trim_start_matches(std::path::is_separator)),
        None => path.into(),
    }
}

pub fn own_memory_mb() -> Option<u64> {
    Some(bytes_of(&[std::process::id()])? >> 20)
}

/// The memory of a process and all its descendants.
pub(super) fn tree_memory_mb(root: u32) -> Option<u64> {
    let mut others = parents();
    let (mut family, mut next) = (vec![root], 0);
    while let Some(&member) = family.get(next) {
        family.extend(others.extract_if(.., |(_, parent)| *parent == member).map(|(child, _)| child));
        next += 1;
    }
    Some(bytes_of(&family)? >> 20)
}

#[cfg(target_os = "linux")]
mod memory {
    use std::fs;

    /// Every process with its parent.
    pub fn parents() -> Vec<(u32, u32)> {
        let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
        let pids = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
        pids.filter_map(|pid| Some((pid, field(pid, "status", "PPid:")?))).collect()
    }

    /// Proportional size where it can be read, so that pages shared among the processes count once.
    pub fn bytes_of(pids: &[u32]) -> Option<u64> {
        let kilobytes =
            |&pid| field::<u64>(pid, "smaps_rollup", "Pss:").or_else(|| field(pid, "status", "VmRSS:"));
        Some(pids.iter().filter_map(kilobytes).reduce(|sum, size| sum + size)? << 10)
    }

    fn field<T: std::str::FromStr>(pid: u32, file: &str, name: &str) -> Option<T> {
        let text = fs::read_to_string(format!("/proc/{pid}/{file}")).ok()?;
        text.lines().find_map(|line| line.strip_prefix(name))?.split_whitespace().next()?.parse().ok()
    }
}

#[cfg(not(target_os = "linux"))]
mod memory {
    use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

    /// Every process with its parent.
    pub fn parents() -> Vec<(u32, u32)> {
        let mut system = System::new();
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, ProcessRefreshKind::nothing());
        let processes = system.processes().iter();
        processes.filter_map(|(pid, process)| Some((pid.as_u32(), process.parent()?.as_u32()))).collect()
    }

    pub fn bytes_of(pids: &[u32]) -> Option<u64> {
        let pids: Vec<_> = pids.iter().copied().map(Pid::from_u32).collect();
        let (mut system, wanted) = (System::new(), ProcessRefreshKind::nothing().with_memory());
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&pids), true, wanted);
        system.processes().values().map(sysinfo::Process::memory).reduce(|sum, size| sum + size)
    }
}

#[cfg(unix)]
mod os {
    use std::fs::{self, DirBuilder, Permissions};
    use std::io;
    use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
    use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
    use std::os::unix::net::UnixStream;
    use std::os::unix::process::{CommandExt, ExitStatusExt};
    use std::path::Path;
    use std::process::{Child, Command, ExitStatus, Stdio};

    use futures::StreamExt;
    use futures::stream::FuturesUnordered;
    use tempfile::TempDir;
    use tokio::signal::unix::{SignalKind, signal};

    use crate::wire::transport::{self, Transport};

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
        if !found.is_dir() || found.uid() != user() {
            return Err(io::Error::other("it is a link or belongs to another user"));
        }
        fs::set_permissions(path, Permissions::from_mode(OWNER_ONLY))
    }

    /// A new owner-only temporary folder with a path short enough for a browser's sockets.
    pub fn scratch_folder(prefix: &str) -> io::Result<TempDir> {
        let mut builder = tempfile::Builder::new();
        builder.prefix(prefix).permissions(Permissions::from_mode(OWNER_ONLY));
        if std::env::temp_dir().as_os_str().len() > MAX_TEMP_PATH {
            return builder.tempdir_in("/tmp").or_else(|_| builder.tempdir());
        }
        builder.tempdir()
    }

    /// Arranges that the child reads messages on descriptor 3 and writes them on 4.
    pub fn inherit_pipe(command: &mut Command) -> io::Result<Option<Transport>> {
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
        Ok(Some(transport::pipe(read, write)))
    }

    /// Our end and the child's, which is numbered above 4 so that placing one cannot close the other.
    fn socket_pair() -> io::Result<(tokio::net::UnixStream, OwnedFd)> {
        let (ours, theirs) = UnixStream::pair()?;
        // SAFETY: `theirs` is open, and nothing else owns the new descriptor.
        let theirs = unsafe {
            OwnedFd::from_raw_fd(checked(libc::fcntl(theirs.as_raw_fd(), libc::F_DUPFD_CLOEXEC, 5))?)
        };
        ours.set_nonblocking(true)?;
        Ok((tokio::net::UnixStream::from_std(ours)?, theirs))
    }

    fn checked(result: libc::c_int) -> io::Result<libc::c_int> {
        if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
    }

    /// Gives the child a process group of its own, out of reach of the terminal's Ctrl-C.
    pub fn own_group(command: &mut Command) {
        command.process_group(0);
    }

    /// Starts a process that kills the child's group and removes `scratch` when its input closes, which
    /// happens however this process ends.
    pub fn watchdog(child: &Child, scratch: &Path) -> io::Result<Option<Child>> {
        // Processes that are still dying can add files, hence the second removal.
        const SCRIPT: &str = r#"read -r _; kill -s KILL -- "-$1"; rm -rf -- "$2"; sleep 1; rm -rf -- "$2""#;
        let mut command = Command::new("/bin/sh");
        command.args(["-c", SCRIPT, "watchdog", &child.id().to_string()]).arg(scratch).process_group(0);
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
}

#[cfg(windows)]
mod os {
    use std::io;
    use std::os::windows::process::CommandExt;
    use std::path::Path;
    use std::process::{Child, Command, ExitStatus};

    use tempfile::TempDir;

    use crate::wire::transport::Transport;

    const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;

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

    pub fn scratch_folder(prefix: &str) -> io::Result<TempDir> {
        TempDir::with_prefix(prefix)
    }

    /// `None`: children do not inherit numbered descriptors here.
    pub fn inherit_pipe(_: &mut Command) -> io::Result<Option<Transport>> {
        Ok(None)
    }

    pub fn own_group(command: &mut Command) {
        command.creation_flags(CREATE_NEW_PROCESS_GROUP);
    }

    /// `None`: there is no shell to run one.
    pub fn watchdog(_: &Child, _: &Path) -> io::Result<Option<Child>> {
        Ok(None)
    }

    pub fn exit_status(child: &mut Child) -> Option<ExitStatus> {
        child.try_wait().ok().flatten()
    }

    pub fn kill_group(child: &mut Child) {
        let _ = Command::new("taskkill").args(["/T", "/F", "/PID", &child.id().to_string()]).output();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_leading_tilde_is_the_home_folder() {
        assert_eq!(expand_home("~/a"), dirs::home_dir().unwrap().join("a"));
        for path in ["~ann/a", "a/~/b"] {
            assert_eq!(expand_home(path), PathBuf::from(path));
        }
    }

    #[test]
    fn this_process_has_a_size() {
        assert!(own_memory_mb().is_some());
    }

    #[cfg(unix)]
    #[test]
    fn private_folders_are_closed_to_others_and_never_links() {
        use std::os::unix::fs::{PermissionsExt, symlink};

        let scratch = scratch_folder("jmcp-test-").unwrap();
        let (folder, link) = (scratch.path().join("folder"), scratch.path().join("link"));
        std::fs::create_dir(&folder).unwrap();
        private_folder(&folder).unwrap();
        for path in [scratch.path(), &folder] {
            assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o700);
        }
        symlink(&folder, &link).unwrap();
        assert!(private_folder(&link).is_err());
    }
}
