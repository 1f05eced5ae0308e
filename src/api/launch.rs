//! How a browser is started, and what calls may reach.

use std::path::PathBuf;
use std::time::Duration;

use crate::browser::Options;
use crate::content::hosts::{HostPattern, HostRules};
use crate::engine::PageOptions;
use crate::error::{Error, Result};
use crate::launch::{self, DEFAULT_VIEWPORT, EngineKind, Origin};
use crate::policy::files::Files;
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
    browser_path: Option<PathBuf>,
    browser_args: Vec<String>,
    headed: bool,
    profile: Option<PathBuf>,
    fingerprint: Option<PathBuf>,
    proxy: Option<String>,
    viewport: Option<(u32, u32)>,
    headers: Vec<(String, String)>,
    timeout: Option<Duration>,
    search_url: Option<String>,
    allowed_hosts: Vec<String>,
    blocked_hosts: Vec<String>,
    tools: Vec<String>,
    secrets: Option<PathBuf>,
    output_dir: Option<PathBuf>,
    allowed_paths: Vec<PathBuf>,
    init_scripts: Vec<PathBuf>,
    ignores_https_errors: bool,
}

impl LaunchOptions {
    /// With nothing set.
    pub fn new() -> Self {
        Self::default()
    }

    /// The engine to launch, instead of the first one installed.
    pub fn engine(self, engine: Engine) -> Self {
        Self { engine: Some(engine), ..self }
    }

    /// The program to launch, instead of the first one found.
    pub fn browser_path(self, path: impl Into<PathBuf>) -> Self {
        Self { browser_path: Some(path.into()), ..self }
    }

    /// One more argument for the browser.
    pub fn browser_arg(mut self, argument: &str) -> Self {
        self.browser_args.push(argument.into());
        self
    }

    /// Whether to show a window.
    pub fn headed(self, headed: bool) -> Self {
        Self { headed, ..self }
    }

    /// Keeps cookies and storage in this folder.
    pub fn profile(self, folder: impl Into<PathBuf>) -> Self {
        Self { profile: Some(folder.into()), ..self }
    }

    /// A file with the identity for Camoufox, which is then the engine.
    pub fn fingerprint(self, file: impl Into<PathBuf>) -> Self {
        Self { fingerprint: Some(file.into()), ..self }
    }

    /// Sends the browser's traffic through this proxy, such as `http://user:password@host:8080`.
    pub fn proxy(self, url: &str) -> Self {
        Self { proxy: Some(url.into()), ..self }
    }

    /// The size of a page, in CSS pixels.
    pub fn viewport(self, width: u32, height: u32) -> Self {
        Self { viewport: Some((width, height)), ..self }
    }

    /// One more header for the handshake with a hosted browser.
    pub fn connection_header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    /// The limit on one call.
    pub fn timeout(self, limit: Duration) -> Self {
        Self { timeout: Some(limit), ..self }
    }

    /// Where `search` asks, with `{query}` for the words.
    pub fn search_url(self, url: &str) -> Self {
        Self { search_url: Some(url.into()), ..self }
    }

    /// One more host that may be reached, such as `*.example.com`. With any, no other may.
    pub fn allow_host(mut self, pattern: &str) -> Self {
        self.allowed_hosts.push(pattern.into());
        self
    }

    /// One more host that may not be reached.
    pub fn block_host(mut self, pattern: &str) -> Self {
        self.blocked_hosts.push(pattern.into());
        self
    }

    /// Allows only the tools of these names.
    pub fn tools(self, names: &[&str]) -> Self {
        Self { tools: names.iter().map(|name| (*name).into()).collect(), ..self }
    }

    /// A dotenv file whose values are typed for `{{NAME}}`, and shown in no result.
    pub fn secrets(self, file: impl Into<PathBuf>) -> Self {
        Self { secrets: Some(file.into()), ..self }
    }

    /// Where downloads and relative output paths go.
    pub fn output_dir(self, folder: impl Into<PathBuf>) -> Self {
        Self { output_dir: Some(folder.into()), ..self }
    }

    /// One more folder in which files may be read and written, beside the working and temporary ones.
    pub fn allow_path(mut self, folder: impl Into<PathBuf>) -> Self {
        self.allowed_paths.push(folder.into());
        self
    }

    /// One more JavaScript file to run in every document before its own scripts.
    pub fn init_script(mut self, file: impl Into<PathBuf>) -> Self {
        self.init_scripts.push(file.into());
        self
    }

    /// Whether to open sites whose certificate is not trusted.
    pub fn ignore_https_errors(self, ignores_https_errors: bool) -> Self {
        Self { ignores_https_errors, ..self }
    }

    fn engine_kind(&self) -> Result<Option<EngineKind>> {
        let chosen = self.engine.map(|engine| match engine {
            Engine::Chromium => EngineKind::Chromium,
            Engine::Camoufox => EngineKind::Camoufox,
            Engine::Firefox => EngineKind::Firefox,
            Engine::Lightpanda => EngineKind::Lightpanda,
        });
        match chosen {
            _ if self.fingerprint.is_none() => Ok(chosen),
            None | Some(EngineKind::Camoufox) => Ok(Some(EngineKind::Camoufox)),
            Some(_) => Err(Error::Input("Only Camoufox takes a fingerprint.".into())),
        }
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
        } else {
            return Ok(());
        };
        Err(Error::Input(flaw.into()))
    }

    /// `address` is that of a running browser to attach to.
    pub(super) fn resolve(self, address: Option<&str>) -> Result<Options> {
        self.check_values()?;
        let engine = self.engine_kind()?;
        let mut files = Files::new(self.output_dir, self.allowed_paths)?;
        let secrets = self.secrets.map(|path| files.read_secrets(&path)).transpose()?.unwrap_or_default();
        self.profile.iter().for_each(|path| files.withhold(&os::expand_path(path)));
        let options = launch::LaunchOptions {
            browser_path: self.browser_path,
            args: self.browser_args,
            fingerprint: self.fingerprint,
            headed: self.headed,
            profile: self.profile,
            proxy: self.proxy,
            hosts: HostRules {
                allowed: patterns(&self.allowed_hosts)?,
                blocked: patterns(&self.blocked_hosts)?,
            },
            viewport: self.viewport.unwrap_or(DEFAULT_VIEWPORT),
        };
        options.check()?;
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
        Ok(Options {
            origin,
            own_browser: (engine, options),
            pages: PageOptions {
                init_scripts: Files::read_scripts(&self.init_scripts)?,
                ignores_https_errors: self.ignores_https_errors,
            },
            files,
            secrets,
            tools: tools::offer(&self.tools)?,
            timeout: self.timeout.unwrap_or(usual.timeout),
            search_url: self.search_url.unwrap_or(usual.search_url),
            ..usual
        })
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
