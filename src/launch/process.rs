//! A browser that jmcp started: its output, its end, and what it leaves behind.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use memchr::memmem;
use parking_lot::Mutex;

use super::{ClearedHosts, Scratch, diagnosis};
use crate::content::hosts::HostRules;
use crate::error::{Error, Result};
use crate::os;
use crate::timing::TIMING;
use crate::wire::transport::{self, Transport};

const TAIL_BYTES: usize = 16 << 10;

/// How to start a browser, whatever its engine.
#[derive(Clone, Default, Debug)]
pub struct LaunchSettings {
    pub browser_path: Option<PathBuf>,
    pub args: Vec<String>,
    /// A file that holds the identity for Camoufox.
    pub fingerprint: Option<PathBuf>,
    pub headed: bool,
    pub profile: Option<PathBuf>,
    pub proxy: Option<String>,
    pub hosts: HostRules,
    /// A guard is on. The browser's connections then end with jmcp, so that a paused request cannot leave afterwards.
    pub is_guarded: bool,
    /// If set, the browser may connect only to the hosts that have been added to it.
    pub cleared_hosts: Option<ClearedHosts>,
    pub viewport: (u32, u32),
}

/// A running browser. Dropping it kills the browser and removes its temporary files.
pub struct Process {
    program: PathBuf,
    running: Mutex<Option<ChildProcess>>,
    /// Makes a second `stop` wait for the first.
    stopping: tokio::sync::Mutex<()>,
    tail: Arc<Mutex<VecDeque<u8>>>,
    drain: JoinHandle<()>,
}

struct ChildProcess {
    child: Child,
    scratch: Scratch,
    watchdog: Option<Child>,
}

/// A transport over descriptors that the browser inherits. `None` on a system that cannot pass them.
pub(super) fn inherit_transport(command: &mut Command) -> io::Result<Option<Transport>> {
    Ok(os::inherit_pipe(command)?.map(|(read, write)| transport::pipe(read, write)))
}

/// The same for Juggler, which takes them on every system. The second value must outlive the browser's start.
pub(super) fn juggler_transport(command: &mut Command) -> io::Result<(Transport, impl Sized + use<>)> {
    let (read, write, childs_ends) = os::juggler_pipe(command)?;
    Ok((transport::pipe(read, write), childs_ends))
}

pub(super) fn no_pipe(cause: io::Error) -> Error {
    Error::Start(format!("Could not make a pipe to the browser: {cause}. Raise the limit on open files."))
}

impl Process {
    /// Starts `command` with `scratch` as its temporary folder, so that one removal clears everything.
    pub(super) fn spawn(command: Command, scratch: Scratch) -> Result<Self> {
        Self::spawn_with_cutoffs(command, scratch, &[])
    }

    /// Connects to the address that the browser writes into its profile, where an earlier one's may still stand.
    pub(super) async fn spawn_with_port(
        command: Command,
        scratch: Scratch,
        read_address: impl Fn() -> Option<url::Url>,
    ) -> Result<(Transport, Self)> {
        let stale = read_address();
        let process = Self::spawn(command, scratch)?.with_watchdog(0);
        let published = || read_address().filter(|url| Some(url) != stale.as_ref());
        wait_until(TIMING.debug_port, || published().is_some() || process.has_ended()).await;
        let Some(url) = published() else { return Err(Error::Start(process.explain_failed_start().await)) };
        Ok((transport::websocket(url.as_str(), &[]).await?, process))
    }

    /// For a browser that prints secrets: what follows any of `cutoffs` in its output is thrown away.
    pub(super) fn spawn_with_cutoffs(
        mut command: Command,
        scratch: Scratch,
        cutoffs: &'static [&str],
    ) -> Result<Self> {
        let program = PathBuf::from(command.get_program());
        for variable in ["TMPDIR", "TMP", "TEMP"] {
            command.env(variable, scratch.path());
        }
        os::own_group(&mut command);
        let tail = Arc::default();
        let mut start = || {
            let (output, output_end) = io::pipe()?;
            let tail = Arc::clone(&tail);
            let drain = thread::Builder::new()
                .name("browser-output".into())
                .spawn(move || drain(output, &tail, cutoffs))?;
            let child =
                command.stdin(Stdio::null()).stdout(output_end.try_clone()?).stderr(output_end).spawn()?;
            io::Result::Ok((child, drain))
        };
        let (child, drain) = start().map_err(|cause| {
            Error::Start(format!("Could not start {}: {cause}. Check --browser-path.", program.display()))
        })?;
        let running = Mutex::new(Some(ChildProcess { child, scratch, watchdog: None }));
        Ok(Self { program, running, stopping: tokio::sync::Mutex::default(), tail, drain })
    }

    /// Makes the browser die with jmcp, even when that is killed outright. A browser that notices the end
    /// of its pipe can use `grace_seconds` to save its profile.
    pub(super) fn with_watchdog(self, grace_seconds: u8) -> Self {
        if let Some(running) = self.running.lock().as_mut() {
            running.watchdog = os::watchdog(&running.child, running.scratch.path(), grace_seconds)
                .inspect_err(
                    |cause| tracing::warn!(%cause, "the browser will outlive jmcp if that is killed"),
                )
                .unwrap_or_default();
        }
        self
    }

    /// Explains a start that failed: how the browser ended, what it said, and what to do.
    pub async fn explain_failed_start(&self) -> String {
        wait_until(TIMING.failed_start_exit, || self.has_ended()).await;
        let ending = match self.exit_status() {
            Some(status) => {
                wait_until(TIMING.failed_start_output, || self.drain.is_finished()).await;
                format!("ended before it answered ({status})")
            }
            None => "did not answer".to_owned(),
        };
        let output = String::from_utf8_lossy(self.tail.lock().make_contiguous()).into_owned();
        format!("{} {ending}. {}", self.program.display(), diagnosis::explain(&output))
    }

    /// Gives the browser `grace` to exit, then kills what is left and removes its temporary files.
    pub async fn stop(&self, grace: Duration) {
        let _turn = self.stopping.lock().await;
        wait_until(grace, || self.has_ended()).await;
        let running = self.running.lock().take();
        if running.is_some() {
            let _ = tokio::task::spawn_blocking(move || drop(running)).await;
        }
    }

    /// The program that is running, which is not the one that was started if that is a script.
    pub fn executable(&self) -> PathBuf {
        let running = self.running.lock().as_ref().and_then(|running| os::describe(running.child.id()));
        running.and_then(|process| process.executable).unwrap_or_else(|| self.program.clone())
    }

    /// The memory of the browser and all its helpers.
    pub fn memory_mb(&self) -> Option<u64> {
        let pid = self.running.lock().as_ref()?.child.id();
        os::memory_mb(&os::family(pid))
    }

    pub(super) fn has_ended(&self) -> bool {
        self.exit_status().is_some() || self.running.lock().is_none()
    }

    fn exit_status(&self) -> Option<ExitStatus> {
        os::exit_status(&mut self.running.lock().as_mut()?.child)
    }
}

impl Drop for ChildProcess {
    fn drop(&mut self) {
        os::kill_group(&mut self.child);
        // The watchdog goes before the browser is reaped, after which the group's id may be somebody else's.
        if let Some(watchdog) = &mut self.watchdog {
            let _ = watchdog.kill();
            let _ = watchdog.wait();
        }
        let _ = self.child.kill();
        let _ = self.child.wait();
        // Helpers that are still dying can add files, or on Windows hold them open.
        for _ in 0..50 {
            match std::fs::remove_dir_all(self.scratch.path()) {
                Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
                    thread::sleep(TIMING.scratch_removal_retry)
                }
                _ => return,
            }
        }
        tracing::warn!("could not remove {}", self.scratch.path().display());
    }
}

/// Returns when `condition` holds or `limit` has passed.
pub(super) async fn wait_until(limit: Duration, mut condition: impl FnMut() -> bool) {
    let poll = async {
        while !condition() {
            tokio::time::sleep(TIMING.process_poll).await;
        }
    };
    let _ = tokio::time::timeout(limit, poll).await;
}

/// Reads to the end, because a browser whose output pipe is full stops dead.
fn drain(mut output: impl Read, tail: &Mutex<VecDeque<u8>>, cutoffs: &[&str]) {
    let (mut chunk, mut is_cut_off) = ([0; 4096], false);
    loop {
        match output.read(&mut chunk) {
            Ok(1..) if is_cut_off => {}
            Ok(length @ 1..) => {
                let mut tail = tail.lock();
                tail.extend(chunk.iter().take(length));
                let kept = &*tail.make_contiguous();
                let end_of = |cutoff: &&str| Some(memmem::find(kept, cutoff.as_bytes())? + cutoff.len());
                if let Some(end) = cutoffs.iter().filter_map(end_of).min() {
                    tail.truncate(end);
                    is_cut_off = true;
                }
                let excess = tail.len().saturating_sub(TAIL_BYTES);
                tail.drain(..excess);
            }
            Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
            _ => return,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PATIENCE: Duration = Duration::from_secs(60);

    fn shell(script: &str) -> (Process, PathBuf) {
        let scratch = Scratch::new().unwrap();
        let folder = scratch.path().to_owned();
        let mut command = Command::new("sh");
        command.args(["-c", script]);
        (Process::spawn(command, scratch).unwrap(), folder)
    }

    /// A shell that has left a temporary file and has a child of its own.
    async fn family() -> (Process, PathBuf) {
        let (process, folder) = shell(r#"sleep 600 & touch "$TMPDIR/litter"; wait"#);
        wait_until(PATIENCE, || folder.join("litter").exists()).await;
        assert!(folder.join("litter").exists());
        (process, folder)
    }

    #[tokio::test]
    async fn last_words_survive_a_flood_and_give_the_remedy() {
        let (process, _) = shell("yes 'dbus: no bus' | head -n 50000 >&2; echo Missing X server >&2; exit 3");
        wait_until(PATIENCE, || process.has_ended() && process.drain.is_finished()).await;
        let words = process.explain_failed_start().await;
        for part in ["sh ended", "3)", "Missing X server", "--headed"] {
            assert!(words.contains(part), "{words}");
        }
        assert!(words.len() < 300 && process.tail.lock().len() <= TAIL_BYTES, "{words}");
    }

    #[test]
    fn nothing_is_kept_after_a_cutoff_that_arrives_in_pieces() {
        let tail = Mutex::default();
        drain(b"starting\nrea".chain(&b"dy\nsecret"[..]).chain(&b"more"[..]), &tail, &["ready"]);
        assert_eq!(*tail.lock(), b"starting\nready");
    }

    #[tokio::test]
    async fn stop_kills_the_whole_group_and_can_be_repeated() {
        let (process, folder) = family().await;
        assert!(process.memory_mb().is_some());
        tokio::join!(process.stop(Duration::ZERO), process.stop(PATIENCE));
        assert!(!folder.exists() && process.memory_mb().is_none());
        // The output ends only when the last process that holds it has.
        wait_until(PATIENCE, || process.drain.is_finished()).await;
        assert!(process.drain.is_finished());
    }

    #[tokio::test]
    async fn stop_lets_a_process_finish_within_its_grace() {
        let (process, _) = shell("echo saved");
        process.stop(PATIENCE).await;
        wait_until(PATIENCE, || process.drain.is_finished()).await;
        assert_eq!(*process.tail.lock(), b"saved\n");
    }

    #[cfg(unix)]
    #[tokio::test]
    async fn a_tethered_group_dies_when_the_descriptors_of_its_parent_close() {
        let (process, folder) = family().await;
        let process = process.with_watchdog(0);
        assert!(!process.has_ended());
        process.running.lock().as_mut().unwrap().watchdog.as_mut().unwrap().stdin = None;
        wait_until(PATIENCE, || process.drain.is_finished() && !folder.exists()).await;
        assert!(process.drain.is_finished() && !folder.exists());
    }

    #[tokio::test]
    async fn dropping_cleans_up() {
        let (process, folder) = family().await;
        drop(process);
        assert!(!folder.exists());
    }
}
