//! Finds, starts, attaches to and reaps browsers. The only place that chooses an engine.

pub mod address;
mod chromium;
mod find;
pub mod platform;
mod process;

use std::sync::Arc;
use std::time::Duration;

use tempfile::TempDir;

pub use self::process::LaunchOptions;
use self::process::Process;
use crate::driver::cdp::Cdp;
use crate::engine::{Engine, Setup};
use crate::error::{Error, Result};
use crate::wire::transport;

pub const DEFAULT_VIEWPORT: (u32, u32) = (1280, 720);
const FIRST_REPLY: Duration = Duration::from_secs(25);
const EXIT_GRACE: Duration = Duration::from_secs(3);

/// Where the browser comes from.
#[derive(Clone, Debug)]
pub enum Origin {
    Launch(LaunchOptions),
    Attach { address: String, headers: Vec<(String, String)>, viewport: Option<(u32, u32)> },
}

impl Origin {
    /// Whether the browser's own profile holds logins that the default session is meant to use.
    pub fn has_lasting_profile(&self) -> bool {
        !matches!(self, Self::Launch(LaunchOptions { profile: None, .. }))
    }

    /// The engine that would be used, where that is known before connecting.
    pub fn engine_name(&self) -> Option<&'static str> {
        matches!(self, Self::Launch(_)).then_some("chromium")
    }
}

pub struct Running {
    pub engine: Arc<dyn Engine>,
    process: Option<Process>,
    keeps_profile: bool,
    _download_staging: TempDir,
}

impl Running {
    pub async fn start(origin: &Origin, helper_script: &'static str) -> Result<Self> {
        let staging = platform::scratch_folder("jmcp-staging-")
            .map_err(|error| Error::File(format!("Could not make a temporary folder: {error}.")))?;
        let setup = |viewport, owned, shared_with_person| Setup {
            helper_script,
            viewport,
            owned,
            shared_with_person,
            download_staging: staging.path().into(),
        };
        let (engine, process) = match origin {
            Origin::Launch(options) => {
                let (transport, process) = chromium::launch(options).await?;
                let connecting = Cdp::connect(transport, setup(Some(options.viewport), true, options.headed));
                match tokio::time::timeout(FIRST_REPLY, connecting).await {
                    Ok(Ok(engine)) => (engine, Some(process)),
                    _ => return Err(Error::Start(process.last_words().await)),
                }
            }
            Origin::Attach { address, headers, viewport } => {
                let endpoint = address::resolve(address, headers).await?;
                let transport = transport::websocket(&endpoint.url, headers).await?;
                let connecting = Cdp::connect(transport, setup(*viewport, false, true));
                let silent = || Error::Timeout("it does not answer".into());
                let engine =
                    tokio::time::timeout(FIRST_REPLY, connecting).await.unwrap_or_else(|_| Err(silent()));
                let not_cdp =
                    |error| Error::Start(format!("What --cdp-url names is no working debug port: {error}"));
                (engine.map_err(not_cdp)?, None)
            }
        };
        Ok(Self { engine, process, keeps_profile: origin.has_lasting_profile(), _download_staging: staging })
    }

    pub fn memory_mb(&self) -> Option<u64> {
        self.process.as_ref()?.memory_mb()
    }

    /// Ends a launched browser, and lets go of an attached one.
    pub async fn stop(&self) {
        // Only a profile that stays is worth the time that an orderly exit takes.
        if self.keeps_profile {
            self.engine.leave().await;
        }
        if let Some(process) = &self.process {
            process.stop(if self.keeps_profile { EXIT_GRACE } else { Duration::ZERO }).await;
        }
    }
}
