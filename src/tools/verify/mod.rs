//! The self-test: one bounded, real run in a fresh browser that has no network.
//!
//! The run is a child process of jmcp's own. That can have a network namespace and a scrubbed
//! environment, and still reach a browser that takes commands on a port.

mod sandbox;
mod steps;

use std::io::Read;
use std::path::{Path, PathBuf};

use futures::FutureExt;

pub use self::sandbox::limits;
pub use self::steps::{INPUT, INSIDE, run_inside};
use super::{Run, Tool};
use crate::browser::Browser;
use crate::browser::answer::{Body, Structured};
use crate::error::{Error, Result};
use crate::launch::EngineKind;

pub const VERIFY: Tool = Tool::new(
    "verify",
    "A self-test with evidence: types into a built-in page in a fresh browser that has no network.",
    "verify",
    Run::Server(|browser| async { Ok(verify(browser).await?) }.boxed()),
)
.reads();

static TURN: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());

fn failure(step: &str, why: impl std::fmt::Display) -> Error {
    let kind = if step == "launch" { Error::Start } else { Error::Internal };
    kind(format!("verify failed at the step \"{step}\": {why}"))
}

async fn verify(browser: &Browser) -> Result<Body> {
    let _turn = TURN
        .try_lock()
        .map_err(|_| Error::Blocked("verify is already running. Wait for its answer.".into()))?;
    let (engine, options) = &browser.options().own_browser;
    let engine = engine.unwrap_or_else(|| EngineKind::usual(options));
    let program = engine.find(options.browser_path.as_deref()).map_err(|error| failure("launch", error))?;
    let own = std::env::current_exe().map_err(|cause| failure("launch", cause))?;
    // Any other argument might name the user's own profile.
    let no_sandbox = options.args.iter().any(|argument| argument == "--no-sandbox");
    let mut evidence = sandbox::run(&own, engine, &program, no_sandbox).await?;
    let ran = evidence.browser_path.as_ref().map_or(program, PathBuf::from);
    let hashing =
        tokio::task::spawn_blocking(move || Ok::<_, std::io::Error>([sha256(&ran)?, sha256(&own)?]));
    [evidence.browser_sha256, evidence.jmcp_sha256] =
        hashing.await.map_err(|cause| failure("hash", cause))?.map_err(|cause| failure("hash", cause))?;
    Ok(Structured::Verified(evidence.into()).into())
}

fn sha256(path: &Path) -> std::io::Result<String> {
    let (mut file, mut chunk) = (std::fs::File::open(path)?, vec![0; 1 << 16]);
    let mut digest = ring::digest::Context::new(&ring::digest::SHA256);
    while let length @ 1.. = file.read(&mut chunk)? {
        digest.update(&chunk[..length]);
    }
    Ok(data_encoding::HEXLOWER.encode(digest.finish().as_ref()))
}
