//! What the server's user has set.

use std::time::Duration;

use crate::browser::page::TreeSource;
use crate::engine::PageOptions;
use crate::error::Result;
use crate::launch::{EngineKind, LaunchSettings, Origin};
use crate::policy::files::Files;
use crate::policy::secrets::SecretStore;
use crate::policy::tools::OfferedTools;
use crate::timing::TIMING;

#[derive(Clone)]
pub struct Options {
    pub origin: Origin,
    /// What `verify` launches, whatever the origin.
    pub own_browser: (Option<EngineKind>, LaunchSettings),
    pub pages: PageOptions,
    pub files: Files,
    pub secrets: SecretStore,
    pub tools: OfferedTools,
    /// The limit on one call.
    pub timeout: Duration,
    /// The session of calls that name none.
    pub session: Option<String>,
    pub tree: Option<TreeSource>,
    /// With `{query}` in it.
    pub search_url: String,
}

impl Options {
    pub const SEARCH_URL: &str = "https://html.duckduckgo.com/html/?q={query}";

    /// As without any flag.
    pub fn usual() -> Result<Self> {
        let options =
            LaunchSettings { viewport: crate::launch::DEFAULT_VIEWPORT, ..LaunchSettings::default() };
        Ok(Self {
            origin: Origin::Launch { engine: None, options: options.clone() },
            own_browser: (None, options),
            pages: PageOptions::default(),
            files: Files::new(None, Vec::new())?,
            secrets: SecretStore::default(),
            tools: OfferedTools::default(),
            timeout: TIMING.call_limit,
            session: None,
            tree: None,
            search_url: Self::SEARCH_URL.into(),
        })
    }
}
