//! The engines that jmcp knows: how each is found and started, and how one is recognised on a port.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use futures::FutureExt;

use super::process::{LaunchSettings, Process};
use super::{address, camoufox, chromium, find, firefox, lightpanda};
use crate::driver::bidi::Bidi;
use crate::driver::cdp::{Cdp, Dial, Lightpanda};
use crate::driver::juggler::{self, Juggler};
use crate::engine::{Abilities, Engine, Setup};
use crate::error::{Error, Result};
use crate::timing::TIMING;
use crate::wire::transport::{self, Transport};

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum EngineKind {
    Chromium,
    Camoufox,
    Firefox,
    Lightpanda,
}

impl EngineKind {
    /// In the order in which they are looked for.
    pub const ALL: [Self; 4] = [Self::Chromium, Self::Camoufox, Self::Firefox, Self::Lightpanda];

    pub fn name(self) -> &'static str {
        match self {
            Self::Chromium => "chromium",
            Self::Camoufox => "camoufox",
            Self::Firefox => "firefox",
            Self::Lightpanda => "lightpanda",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name() == name)
    }

    pub fn protocol(self) -> &'static str {
        match self {
            Self::Chromium | Self::Lightpanda => "CDP",
            Self::Camoufox => "Juggler",
            Self::Firefox => "WebDriver BiDi",
        }
    }

    pub fn abilities(self) -> Abilities {
        match self {
            Self::Chromium => Cdp::ABILITIES,
            Self::Camoufox => Juggler::ABILITIES,
            Self::Firefox => Bidi::ABILITIES,
            Self::Lightpanda => Lightpanda::ABILITIES,
        }
    }

    /// Whether its driver keeps [`PageOptions::is_guarded`](crate::engine::PageOptions::is_guarded).
    pub fn keeps_guards(self) -> bool {
        matches!(self, Self::Chromium | Self::Firefox)
    }

    /// The engine's program, or how to install it.
    pub fn find(self, given: Option<&Path>) -> Result<PathBuf> {
        match self {
            Self::Chromium => find::chromium(given),
            Self::Camoufox => camoufox::find(given),
            Self::Firefox => find::firefox(given),
            Self::Lightpanda => lightpanda::find(given),
        }
    }

    /// The engine that `--browser-path` is named after, or else the first that is installed.
    pub fn usual(options: &LaunchSettings) -> Self {
        let found = match options.browser_path.as_ref().and_then(|path| path.file_name()) {
            Some(name) => {
                Self::ALL.into_iter().find(|kind| name.to_string_lossy().to_lowercase().contains(kind.name()))
            }
            None => Self::ALL.into_iter().find(|kind| kind.find(None).is_ok()),
        };
        found.unwrap_or(Self::Chromium)
    }

    /// Also gives the identity that the browser shows to pages, if it takes one.
    pub(super) async fn launch(
        self,
        options: &LaunchSettings,
        setup: Setup,
    ) -> Result<(Arc<dyn Engine>, Process, Option<String>)> {
        let mut shown = None;
        let (connecting, process) = match self {
            Self::Chromium => {
                let (transport, process) = chromium::launch(options).await?;
                (
                    Cdp::connect(transport, setup).map(|cdp| cdp.map(|cdp| cdp as Arc<dyn Engine>)).boxed(),
                    process,
                )
            }
            Self::Camoufox => {
                let proxy = options.parsed_proxy()?.map(|proxy| proxy.url);
                let camoufox::Launched { transport, process, identity, has_first_tab } =
                    camoufox::launch(options).await?;
                let start = juggler::LaunchFacts { has_identity: identity.is_some(), has_first_tab, proxy };
                shown = identity;
                (speak_juggler(transport, setup, start).boxed(), process)
            }
            Self::Firefox => {
                let (transport, process) = firefox::launch(options).await?;
                (speak_bidi(transport, setup).boxed(), process)
            }
            Self::Lightpanda => {
                let (url, process) = lightpanda::launch(options).await?;
                let dial = dialler(url, Vec::new());
                (async move { speak_cdp(dial().await?, dial, setup).await }.boxed(), process)
            }
        };
        match tokio::time::timeout(TIMING.launched_first_reply, connecting).await {
            Ok(Ok(engine)) => Ok((engine, process, shown)),
            Ok(Err(error @ Error::Protocol { .. })) => Err(Error::Start(error.to_string())),
            _ => Err(Error::Start(process.explain_failed_start().await)),
        }
    }
}

fn dialler(url: String, headers: Vec<(String, String)>) -> Dial {
    let place = Arc::new((url, headers));
    Arc::new(move || {
        let place = place.clone();
        async move { transport::websocket(&place.0, &place.1).await }.boxed()
    })
}

async fn speak_cdp(transport: Transport, dial: Dial, setup: Setup) -> Result<Arc<dyn Engine>> {
    let cdp = Cdp::connect(transport, setup).await?;
    Ok(match Lightpanda::recognise(&cdp, dial).await {
        Some(lightpanda) => lightpanda,
        None => cdp,
    })
}

async fn speak_bidi(transport: Transport, setup: Setup) -> Result<Arc<dyn Engine>> {
    Ok(Bidi::connect(transport, setup).await?)
}

async fn speak_juggler(
    transport: Transport,
    setup: Setup,
    start: juggler::LaunchFacts,
) -> Result<Arc<dyn Engine>> {
    Ok(Juggler::connect(transport, setup, start).await?)
}

/// Finds out what listens at `address`, and speaks its protocol.
pub(super) async fn attach(
    address: &str,
    headers: &[(String, String)],
    setup: Setup,
) -> Result<Arc<dyn Engine>> {
    let url = address::resolve(address, headers).await?;
    let dial = dialler(url.clone(), headers.to_vec());
    // The handshake has no limit of its own: the browser may be asking its user.
    let transport = dial().await?;
    let connecting = match address::is_bidi(&url) {
        true => speak_bidi(transport, setup).boxed(),
        false => speak_cdp(transport, dial, setup).boxed(),
    };
    let silent = |_| Err(Error::Timeout("it does not answer".into()));
    let engine = tokio::time::timeout(TIMING.attached_first_reply, connecting).await.unwrap_or_else(silent);
    engine.map_err(|error| match error {
        Error::Start(_) => error,
        _ => Error::Start(format!("What --cdp-url names is no working debug port: {error}")),
    })
}
