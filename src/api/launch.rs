//! How a browser is started, and what calls may reach.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;

use super::Question;
use crate::browser::Options;
use crate::content::hosts::{HostPattern, HostRules};
use crate::engine::PageOptions;
use crate::error::{Error, Result};
use crate::launch::{DEFAULT_VIEWPORT, EngineKind, LaunchSettings, Origin};
use crate::policy::files::Files;
use crate::policy::guards::{Choice, Guards, Remembered};
use crate::tools::Asker;
use crate::{os, tools};

/// A browser that jmcp can launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// Chromium, Chrome or Edge.
    Chromium,
    /// Camoufox.
    Camoufox,
    /// Firefox.
    Firefox,
    /// Lightpanda, which has no layout.
    Lightpanda,
}

/// The counterparts of the command line's flags. What is not set is as without its flag.
#[derive(Clone, Default)]
#[must_use]
pub struct LaunchOptions {
    engine: Option<Engine>,
    launch: LaunchSettings,
    viewport: Option<(u32, u32)>,
    headers: Vec<(String, String)>,
    timeout: Option<Duration>,
    search_url: Option<String>,
    allowed_hosts: Vec<String>,
    blocked_hosts: Vec<String>,
    guards: Guards,
    trusted_hosts: Vec<String>,
    pub(super) asker: Option<Asker>,
    tools: Vec<String>,
    secrets: Option<PathBuf>,
    output_dir: Option<PathBuf>,
    allowed_paths: Vec<PathBuf>,
    init_scripts: Vec<PathBuf>,
    ignores_https_errors: bool,
}

/// Declares methods of [`LaunchOptions`], each with what it does to the options, which are `it`.
macro_rules! setters {
    ($it:ident; $($(#[$doc:meta])* $name:ident($($argument:ident: $type:ty),*) => $change:expr;)*) => {
        impl LaunchOptions {$(
            $(#[$doc])*
            pub fn $name(self, $($argument: $type),*) -> Self {
                let mut $it = self;
                $change;
                $it
            }
        )*}
    };
}

setters! { it;
    /// The engine to launch, instead of the first one installed.
    engine(engine: Engine) => it.engine = Some(engine);
    /// The program to launch, instead of the first one found.
    browser_path(path: impl Into<PathBuf>) => it.launch.browser_path = Some(path.into());
    /// One more argument for the browser.
    browser_arg(argument: &str) => it.launch.args.push(argument.into());
    /// Whether to show a window.
    headed(headed: bool) => it.launch.headed = headed;
    /// Keeps cookies and storage in this folder.
    profile(folder: impl Into<PathBuf>) => it.launch.profile = Some(folder.into());
    /// A file with the identity for Camoufox, which is then the engine.
    fingerprint(file: impl Into<PathBuf>) => it.launch.fingerprint = Some(file.into());
    /// Sends the browser's traffic through this proxy, such as `http://user:password@host:8080`.
    proxy(url: &str) => it.launch.proxy = Some(url.into());
    /// The size of a page, in CSS pixels.
    viewport(width: u32, height: u32) => it.viewport = Some((width, height));
    /// One more header for the handshake with a hosted browser.
    connection_header(name: &str, value: &str) => it.headers.push((name.into(), value.into()));
    /// The limit on one call.
    timeout(limit: Duration) => it.timeout = Some(limit);
    /// Where `search` asks, with `{query}` for the words.
    search_url(url: &str) => it.search_url = Some(url.into());
    /// One more host that may be reached, such as `*.example.com`. With any, no other may.
    allow_host(pattern: &str) => it.allowed_hosts.push(pattern.into());
    /// One more host that may not be reached.
    block_host(pattern: &str) => it.blocked_hosts.push(pattern.into());
    /// Whether to let no write, such as a POST or a WebSocket message, leave the tabs.
    read_only(is_read_only: bool) => it.guards.read_only = is_read_only;
    /// Whether a write waits for the answer of [`Self::on_question`].
    confirm_writes(confirms: bool) => it.guards.confirms_writes = confirms;
    /// Whether a request to a new site waits for the answer of [`Self::on_question`].
    confirm_sites(confirms: bool) => it.guards.confirms_sites = confirms;
    /// One more host that those three leave alone.
    trust_host(pattern: &str) => it.trusted_hosts.push(pattern.into());
    /// Allows only the tools of these names.
    tools(names: &[&str]) => it.tools = names.iter().map(|name| (*name).into()).collect();
    /// A dotenv file whose values are typed for `{{NAME}}`, and shown in no result.
    secrets(file: impl Into<PathBuf>) => it.secrets = Some(file.into());
    /// Where downloads and relative output paths go.
    output_dir(folder: impl Into<PathBuf>) => it.output_dir = Some(folder.into());
    /// One more folder in which files may be read and written, beside the working and temporary ones.
    allow_path(folder: impl Into<PathBuf>) => it.allowed_paths.push(folder.into());
    /// One more JavaScript file to run in every document before its own scripts.
    init_script(file: impl Into<PathBuf>) => it.init_scripts.push(file.into());
    /// Whether to open sites whose certificate is not trusted.
    ignore_https_errors(ignores: bool) => it.ignores_https_errors = ignores;
}

impl From<Engine> for EngineKind {
    fn from(engine: Engine) -> Self {
        match engine {
            Engine::Chromium => Self::Chromium,
            Engine::Camoufox => Self::Camoufox,
            Engine::Firefox => Self::Firefox,
            Engine::Lightpanda => Self::Lightpanda,
        }
    }
}

impl LaunchOptions {
    /// With nothing set.
    pub fn new() -> Self {
        Self::default()
    }

    /// Who answers the guards' questions. The call that has met one waits meanwhile.
    pub fn on_question<F>(self, ask: impl Fn(Question) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Choice> + Send + 'static,
    {
        let asker: Asker = Arc::new(move |question, _| {
            let choices = question.choices();
            let is_offered = move |choice: &Choice| choices.iter().any(|(offered, _)| offered == choice);
            ask(Question::of(&question))
                .map(|choice| Some(choice).filter(is_offered).or(Some(Choice::Deny)))
                .boxed()
        });
        Self { asker: Some(asker), ..self }
    }

    fn check_values(&self) -> Result<()> {
        let flaw = if self
            .viewport
            .is_some_and(|(width, height)| width.min(height) == 0 || width.max(height) > 16_384)
        {
            "Each side of the viewport must be from 1 to 16384."
        } else if self.timeout.is_some_and(|limit| limit.is_zero() || limit.as_secs() > 86_400) {
            "The timeout must be above zero, and at most a day."
        } else if self.search_url.as_ref().is_some_and(|url| !url.contains("{query}")) {
            "The search URL must hold {query}."
        } else if (self.guards.confirms_writes || self.guards.confirms_sites) && self.asker.is_none() {
            "confirm_writes and confirm_sites need on_question."
        } else {
            return Ok(());
        };
        Err(Error::Input(flaw.into()))
    }

    /// `address` is that of a running browser to attach to.
    pub(super) fn resolve(self, address: Option<&str>) -> Result<Options> {
        self.check_values()?;
        let mut files = Files::new(self.output_dir, self.allowed_paths)?;
        let secrets = self.secrets.map(|path| files.read_secrets(&path)).transpose()?.unwrap_or_default();
        self.launch.profile.iter().for_each(|path| files.withhold(&os::expand_path(path)));
        let hosts =
            HostRules { allowed: patterns(&self.allowed_hosts)?, blocked: patterns(&self.blocked_hosts)? };
        let options =
            LaunchSettings { hosts, viewport: self.viewport.unwrap_or(DEFAULT_VIEWPORT), ..self.launch };
        let engine = options.check(self.engine.map(Into::into))?;
        let origin = match address {
            None => Origin::Launch { engine, options: options.clone() },
            Some(_)
                if !options.hosts.is_empty() || options.proxy.is_some() || options.fingerprint.is_some() =>
            {
                return Err(Error::Input(
                    "Host rules, a proxy and a fingerprint need a browser that jmcp launches.".into(),
                ));
            }
            Some(address) => {
                Origin::Attach { address: address.into(), headers: self.headers, viewport: self.viewport }
            }
        };
        let usual = Options::usual()?;
        let guards = Guards {
            trusted: patterns(&self.trusted_hosts)?,
            remembered: Remembered::of_user(),
            ..self.guards
        };
        let options = Options {
            origin,
            own_browser: (engine, options),
            pages: PageOptions {
                init_scripts: Files::read_scripts(&self.init_scripts)?,
                ignores_https_errors: self.ignores_https_errors,
                ..PageOptions::default()
            },
            files,
            secrets,
            tools: tools::offer(&self.tools)?,
            timeout: self.timeout.unwrap_or(usual.timeout),
            search_url: self.search_url.unwrap_or(usual.search_url),
            ..usual
        };
        options.with_guards(guards)
    }
}

fn patterns(texts: &[String]) -> Result<Vec<HostPattern>> {
    texts
        .iter()
        .map(|text| {
            text.parse().map_err(|why| Error::Input(format!("The host {text:?} is not usable: {why}.")))
        })
        .collect()
}
