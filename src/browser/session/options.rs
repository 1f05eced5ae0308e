//! What the server's user has set.

use std::time::Duration;

use crate::browser::page::TreeSource;
use crate::engine::PageOptions;
use crate::error::{Error, Result};
use crate::launch::{EngineKind, LaunchSettings, Origin};
use crate::policy::files::Files;
use crate::policy::guards::{Guards, Remembered};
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
    pub guards: Guards,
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

    /// Fails if the browser could not keep them.
    pub fn with_guards(mut self, guards: Guards) -> Result<Self> {
        if guards.read_only && guards.confirms_writes {
            return Err(Error::Input(
                "--read-only sends no write, so there is none to confirm. Leave one out.".into(),
            ));
        } else if guards.is_on() {
            self.origin = self.origin.guarded(guards.confirms_sites)?;
            self.pages.is_guarded = true;
        }
        Remembered::of_user().inspect(|file| self.files.withhold(file.path()));
        Ok(Self { guards, ..self })
    }

    /// As without any flag.
    pub fn usual() -> Result<Self> {
        let options =
            LaunchSettings { viewport: crate::launch::DEFAULT_VIEWPORT, ..LaunchSettings::default() };
        Ok(Self {
            origin: Origin::Launch { engine: None, options: options.clone() },
            own_browser: (None, options),
            pages: PageOptions::default(),
            files: Files::new(None, Vec::new())?,
            guards: Guards::default(),
            secrets: SecretStore::default(),
            tools: OfferedTools::default(),
            timeout: TIMING.call_limit,
            session: None,
            tree: None,
            search_url: Self::SEARCH_URL.into(),
        })
    }
}
