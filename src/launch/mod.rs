//! Finds, starts, attaches to and reaps browsers. The only place that chooses an engine.

pub mod address;
#[cfg(target_os = "linux")]
mod app_links;
mod camoufox;
mod chromium;
mod diagnosis;
mod engines;
mod filter_proxy;
mod find;
mod firefox;
mod gecko;
mod grid;
mod heartbeat;
pub mod install;
mod lightpanda;
mod process;
mod profile;
pub mod scratch;
mod snap;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

pub use self::engines::EngineKind;
pub use self::filter_proxy::ClearedHosts;
use self::filter_proxy::FilterProxy;
pub use self::grid::Grid;
use self::grid::Lease;
use self::heartbeat::Heartbeat;
pub use self::process::LaunchSettings;
use self::process::Process;
use self::scratch::Scratch;
use crate::content::hosts::{self, HostRules};
use crate::engine::{Engine, PageOptions, Setup};
use crate::error::{Error, Result};
use crate::timing::TIMING;
use crate::wire::transport::proxy::Proxy;

pub const DEFAULT_VIEWPORT: (u32, u32) = (1280, 720);

/// Where the browser comes from.
#[derive(Clone, Debug)]
pub enum Origin {
    Launch { engine: Option<EngineKind>, options: LaunchSettings },
    Attach { address: String, headers: Vec<(String, String)>, viewport: Option<(u32, u32)> },
    Grid(Grid),
}

impl Origin {
    /// Whether a person at this machine can see the browser itself.
    pub fn has_window(&self) -> bool {
        matches!(self, Self::Launch { options, .. } if options.headed)
    }

    /// Whether the browser's own profile holds logins that the default session is meant to use.
    pub fn has_lasting_profile(&self) -> bool {
        matches!(
            self,
            Self::Attach { .. } | Self::Launch { options: LaunchSettings { profile: Some(_), .. }, .. }
        )
    }

    /// `--profile`, if a browser is launched with it.
    pub fn profile_folder(&self) -> Option<PathBuf> {
        let Self::Launch { options, .. } = self else { return None };
        options.profile.as_deref().map(profile::absolute)
    }

    pub fn is_shared_with_person(&self) -> bool {
        matches!(
            self,
            Self::Attach { .. } | Self::Launch { options: LaunchSettings { headed: true, .. }, .. }
        )
    }

    pub fn is_one_for_each_session(&self) -> bool {
        matches!(self, Self::Grid(_))
    }

    /// The engine that would be used, where that is known before connecting.
    pub fn engine(&self) -> Option<EngineKind> {
        let Self::Launch { engine, options } = self else { return None };
        Some(engine.unwrap_or_else(|| EngineKind::usual(options)))
    }

    /// The program that would be launched.
    fn program(&self) -> Option<PathBuf> {
        let Self::Launch { options, .. } = self else { return None };
        self.engine()?.find(options.browser_path.as_deref()).ok()
    }

    /// Why a URL may not be opened, if it may not.
    pub fn refusal(&self, url: &str) -> Option<String> {
        let (host, port) = hosts::place_of(url)?;
        match self {
            Self::Launch { options, .. } => options.hosts.refusal(&host, port),
            _ => HostRules::default().refusal(&host, port),
        }
    }

    /// Lets the browser connect for a request that has been allowed.
    pub fn clear_host_of(&self, url: &str) {
        if let Self::Launch { options: LaunchSettings { cleared_hosts: Some(cleared), .. }, .. } = self
            && let Some((host, _)) = hosts::place_of(url)
        {
            cleared.add(host);
        }
    }

    /// The same browser with guards on, or why it could not keep them.
    pub fn guarded(self, confirms_sites: bool) -> Result<Self> {
        let refusal = |why: &str| Error::Input(format!("--read-only and --confirm cannot be kept {why}."));
        let kind = self.engine();
        let Self::Launch { engine, options } = self else {
            return Err(refusal(
                "in a browser that jmcp did not start. Leave out --cdp-url, CDP_URL and --webdriver-url, and keep the \
                 logins in a --profile",
            ));
        };
        if let Some(kind) = kind.filter(|kind| !kind.keeps_guards()) {
            let name = kind.name();
            return Err(refusal(&format!(
                "on {name}, which cannot hold back every request. Use --engine chromium or firefox"
            )));
        }
        let cleared_hosts = confirms_sites.then(ClearedHosts::default);
        let options = LaunchSettings { is_guarded: true, cleared_hosts, ..options };
        options.check(engine)?;
        Ok(Self::Launch { engine: kind, options })
    }
}

impl LaunchSettings {
    /// Whether the `proxy` that an engine sees is the filter proxy, and nothing may go around it.
    fn is_fenced(&self) -> bool {
        self.is_guarded || !self.hosts.is_empty()
    }

    /// Refuses, before anything is started, what could not be kept to. Gives the engine, if one is chosen or implied.
    pub fn check(&self, chosen: Option<EngineKind>) -> Result<Option<EngineKind>> {
        self.parsed_proxy()?;
        let sets_proxy = |argument: &String| argument.to_lowercase().contains("proxy");
        if self.is_fenced() && self.args.iter().any(sets_proxy) {
            return Err(Error::Input(
                "A proxy in --browser-arg would get around --allow-host, --block-host and the guards. Use --proxy."
                    .into(),
            ));
        }
        match chosen {
            _ if self.fingerprint.is_none() => Ok(chosen),
            None | Some(EngineKind::Camoufox) => Ok(Some(EngineKind::Camoufox)),
            Some(other) => Err(Error::Input(format!(
                "Only Camoufox takes --fingerprint, and --engine is {}. Leave one out.",
                other.name()
            ))),
        }
    }

    fn parsed_proxy(&self) -> Result<Option<Proxy>> {
        self.proxy.as_deref().map(|text| Proxy::parse(text, "--proxy")).transpose()
    }

    /// Starts the filter proxy if one is needed, and gives options that point the browser at it.
    async fn through_filter_proxy(&self) -> Result<(Self, Option<FilterProxy>)> {
        let upstream = self.parsed_proxy()?;
        if !self.is_fenced() && !upstream.as_ref().is_some_and(Proxy::has_login) {
            return Ok((self.clone(), None));
        }
        let filter_proxy =
            FilterProxy::open(self.hosts.clone(), self.cleared_hosts.clone(), upstream).await?;
        Ok((Self { proxy: Some(filter_proxy.url.clone()), ..self.clone() }, Some(filter_proxy)))
    }
}

pub struct Running {
    pub engine: Arc<dyn Engine>,
    /// One line on the fingerprint that the browser shows to pages, if it takes one.
    pub identity: Option<String>,
    process: Option<Process>,
    pub filter_proxy: Option<FilterProxy>,
    lease: Mutex<Option<Lease>>,
    /// Only for a browser that is not jmcp's own process.
    heartbeat: Option<Heartbeat>,
    keeps_profile: bool,
    _download_staging: Scratch,
}

impl Running {
    pub async fn start(origin: &Origin, helper_script: &'static str, pages: &PageOptions) -> Result<Self> {
        let staging = origin.program().map_or_else(Scratch::new, |program| Scratch::shared_with(&program))?;
        let setup = |viewport, owned| Setup {
            helper_script,
            pages: pages.clone(),
            viewport,
            owned,
            shared_with_person: origin.is_shared_with_person(),
            download_staging: staging.path().into(),
        };
        let (mut lease, mut filter_proxy) = (None, None);
        let (engine, process, identity) = match origin {
            Origin::Launch { engine, options } => {
                profile::check_free(options)?;
                let setup = setup(Some(options.viewport), true);
                let proxied;
                (proxied, filter_proxy) = options.through_filter_proxy().await?;
                let (engine, process, identity) =
                    engine.unwrap_or_else(|| EngineKind::usual(options)).launch(&proxied, setup).await?;
                (engine, Some(process), identity)
            }
            Origin::Attach { address, headers, viewport } => {
                (engines::attach(address, headers, setup(*viewport, false)).await?, None, None)
            }
            Origin::Grid(grid) => {
                let (engine, borrowed) = grid.connect(setup(Some(grid.viewport), false)).await?;
                lease = Some(borrowed);
                (engine, None, None)
            }
        };
        Ok(Self {
            heartbeat: process.is_none().then(|| Heartbeat::start(Arc::downgrade(&engine))),
            engine,
            identity,
            process,
            filter_proxy,
            lease: Mutex::new(lease),
            keeps_profile: origin.has_lasting_profile(),
            _download_staging: staging,
        })
    }

    /// Whether the browser answers nothing, though its connection has not closed or was given up for that.
    pub async fn is_silent(&self) -> bool {
        self.heartbeat.as_ref().is_some_and(Heartbeat::gave_up)
            || tokio::time::timeout(TIMING.ping_reply, self.engine.ping()).await.is_err()
    }

    pub fn executable(&self) -> Option<PathBuf> {
        self.process.as_ref().map(Process::executable)
    }

    pub fn memory_mb(&self) -> Option<u64> {
        self.process.as_ref()?.memory_mb()
    }

    /// Ends a launched browser, and lets go of an attached one.
    pub async fn stop(&self) {
        drop(self.lease.lock().take());
        // A browser that is closing lets its paused requests go.
        self.filter_proxy.iter().for_each(FilterProxy::close);
        // Only a profile that stays is worth the time that an orderly exit takes.
        if self.keeps_profile {
            self.engine.leave().await;
        }
        if let Some(process) = &self.process {
            process.stop(if self.keeps_profile { TIMING.profile_save } else { Duration::ZERO }).await;
        }
    }
}
