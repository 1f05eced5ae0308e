//! Starts the run without a network or an environment, holds it to its limits, and cleans up after it.

use std::io;
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::Path;
use std::process::{Command, Stdio};

use tokio::io::AsyncReadExt;
use tokio::process::Child;
use tokio::time::{Instant, sleep, timeout};

use super::{INSIDE, failure};
use crate::browser::answer::{Evidence, VerifyLimits};
use crate::error::Result;
use crate::launch::EngineKind;
use crate::launch::scratch::Scratch;
use crate::os;
use crate::timing::TIMING;
use crate::wire::cleanup;

const MAX_OUTPUT_BYTES: u64 = 64 << 10;
const MAX_MEMORY_MB: u64 = 2048;
const MAX_PROCESSES: usize = 64;
/// What a browser needs to start at all.
const KEPT_VARIABLES: [&str; 3] = ["PATH", "LD_LIBRARY_PATH", "SYSTEMROOT"];

pub fn limits() -> VerifyLimits {
    let seconds = TIMING.verify_limit.as_secs();
    VerifyLimits {
        seconds,
        output_bytes: MAX_OUTPUT_BYTES,
        memory_mb: MAX_MEMORY_MB,
        processes: MAX_PROCESSES,
    }
}

/// Dropping it ends the run, which closes its browser when its input ends.
struct Sandboxed(Option<(Child, Scratch)>);

impl Drop for Sandboxed {
    fn drop(&mut self) {
        let Some((mut child, home)) = self.0.take() else { return };
        cleanup::spawn(async move {
            if timeout(TIMING.verify_exit, child.wait()).await.is_err() {
                let _ = child.kill().await;
            }
            drop(home);
        });
    }
}

/// Gives the evidence of a run that passed.
pub async fn run(own: &Path, engine: EngineKind, program: &Path, no_sandbox: bool) -> Result<Evidence> {
    let started = Instant::now();
    let unready = |cause: io::Error| failure("launch", cause);
    let probe = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).map_err(unready)?;
    let address = probe.local_addr().map_err(unready)?;
    // A listener that nobody could reach would prove nothing.
    TcpStream::connect(address)
        .and_then(|_| probe.accept())
        .and_then(|_| probe.set_nonblocking(true))
        .map_err(unready)?;
    let home = Scratch::new().map_err(|error| failure("launch", error))?;
    let start = |in_namespace: bool| {
        let mut command = Command::new(own);
        command.args([INSIDE, "--engine", engine.name(), "--browser-path"]).arg(program);
        command.args(no_sandbox.then_some("--browser-arg=--no-sandbox"));
        command.arg(address.port().to_string()).arg(in_namespace.to_string());
        let kept = KEPT_VARIABLES.iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
        command.env_clear().envs(kept).envs(["HOME", "TMPDIR", "TEMP"].map(|name| (name, home.path())));
        command.current_dir(home.path()).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        os::own_group(&mut command);
        if in_namespace && !os::isolate_network(&mut command) {
            return Err(io::ErrorKind::Unsupported.into());
        }
        Ok((tokio::process::Command::from(command).spawn()?, in_namespace))
    };
    let (mut child, in_namespace) = start(true).or_else(|_: io::Error| start(false)).map_err(unready)?;
    let (output, pid, folder) = (child.stdout.take(), child.id().unwrap_or_default(), home.path().to_owned());
    let sandboxed = Sandboxed(Some((child, home)));

    let (mut said, mut seen, mut peak_mb) = (Vec::new(), Vec::new(), 0);
    let reading = async { output?.take(MAX_OUTPUT_BYTES).read_to_end(&mut said).await.ok() };
    tokio::select! {
        _ = reading => {}
        excess = watch(pid, started, &mut seen, &mut peak_mb) => return Err(failure("limits", excess)),
    }
    drop(sandboxed);
    let outcome: Result<Evidence, (String, String)> =
        serde_json::from_slice(&said).map_err(|_| failure("launch", "the run ended without a result"))?;
    let evidence = outcome.map_err(|(step, why)| failure(&step, why))?;
    if probe.accept().is_ok() {
        return Err(failure("network", "the page reached a listener outside"));
    }
    let is_clean = || !folder.exists() && seen.iter().all(|pid| os::describe(*pid).is_none());
    let cleaning = async {
        while !is_clean() {
            sleep(TIMING.verify_cleanup_poll).await;
        }
    };
    timeout(TIMING.verify_cleanup, cleaning)
        .await
        .map_err(|_| failure("clean-up", "a process or a file was left"))?;
    let isolation =
        if in_namespace { "network namespace" } else { "a proxy that refuses all but the fixture" };
    Ok(Evidence {
        network_isolation: isolation.into(),
        peak_memory_mb: peak_mb,
        processes: seen.len(),
        ms: started.elapsed().as_millis() as u64,
        limits: limits(),
        ..evidence
    })
}

/// Returns only to name the limit that was passed. A browser cannot start under `RLIMIT_AS`, and root
/// ignores `RLIMIT_NPROC`, so these are measured.
async fn watch(pid: u32, started: Instant, seen: &mut Vec<u32>, peak_mb: &mut u64) -> String {
    while started.elapsed() < TIMING.verify_limit {
        sleep(TIMING.verify_poll).await;
        let family = os::family(pid);
        *peak_mb = os::memory_mb(&family).unwrap_or_default().max(*peak_mb);
        if *peak_mb > MAX_MEMORY_MB {
            return format!("it took over {MAX_MEMORY_MB} MB");
        }
        if family.len() > MAX_PROCESSES {
            return format!("it ran over {MAX_PROCESSES} processes");
        }
        seen.retain(|known| !family.contains(known));
        seen.extend(family);
    }
    format!("it took over {} s", TIMING.verify_limit.as_secs())
}
