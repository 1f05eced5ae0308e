//! Keeps the session cookies of a `--profile`, which a browser drops when it exits.

use std::io::ErrorKind;
use std::path::PathBuf;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use tokio::time::{sleep, timeout};

use super::cookies;
use crate::content::state::{Omission, Part, Reason, Stored};
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::launch::{Origin, Running};
use crate::policy::files::Files;
use crate::timing::TIMING;

const FILE: &str = "jmcp-session-cookies.json";

pub struct ProfileCookies {
    path: PathBuf,
    /// What the file holds, once this process has written it.
    written: Mutex<Option<String>>,
    /// Until an answer has named it.
    lost: Mutex<Vec<Omission>>,
}

impl ProfileCookies {
    pub fn of(origin: &Origin) -> Option<Arc<Self>> {
        let path = origin.profile_folder()?.join(FILE);
        Some(Arc::new(Self { path, written: Mutex::default(), lost: Mutex::default() }))
    }

    pub fn take_lost(&self) -> Vec<Omission> {
        std::mem::take(&mut self.lost.lock())
    }

    /// Gives a new browser the cookies, and then keeps the file up to date, since the browser may be killed.
    pub async fn attend(self: Arc<Self>, running: &Arc<Running>) {
        let restored = timeout(TIMING.storage_visit, self.restore(&*running.engine)).await;
        let failed = || vec![Omission::of(Part::Cookie, "the profile's last run", Reason::Failed)];
        self.lost.lock().extend(restored.ok().and_then(Result::ok).unwrap_or_else(failed));
        tokio::spawn(self.follow(Arc::downgrade(running)));
    }

    async fn follow(self: Arc<Self>, running: Weak<Running>) {
        loop {
            sleep(TIMING.profile_cookies_poll).await;
            let engine = running.upgrade().map(|running| running.engine.clone());
            let Some(engine) = engine.filter(|engine| engine.is_connected()) else { return };
            self.save(&*engine).await;
        }
    }

    async fn restore(&self, engine: &dyn Engine) -> Result<Vec<Omission>> {
        if !self.path.exists() {
            return Ok(Vec::new());
        }
        let mut kept =
            Stored::parse(&Files::read(&self.path)?).map_err(|flaw| Error::File(flaw.to_string()))?.cookies;
        // The profile may have been used without jmcp meanwhile.
        let held = engine.cookies(None).await?;
        kept.retain(|cookie| {
            !held.iter().any(|other| {
                cookies::are_namesakes(other, cookie)
                    && (&other.domain, &other.partition) == (&cookie.domain, &cookie.partition)
            })
        });
        Ok(cookies::set(engine, None, kept).await?.losses().collect())
    }

    /// A browser that does not answer leaves the file as it is.
    pub async fn save(&self, engine: &dyn Engine) {
        let Ok(Ok(mut all)) = timeout(TIMING.profile_save, engine.cookies(None)).await else { return };
        all.retain(|cookie| cookie.expires.is_none());
        let mut stored = Stored::default();
        stored.add_cookies(all);
        if let Err(error) = self.write(&stored) {
            tracing::warn!(%error, "the profile's session cookies were not saved");
            let mut lost = self.lost.lock();
            if lost.is_empty() {
                lost.push(Omission::of(Part::Cookie, "this run, for the profile's next", Reason::Failed));
            }
        }
    }

    fn write(&self, stored: &Stored) -> Result<()> {
        let text = stored.to_json().map_err(|cause| Error::Internal(cause.to_string()))?;
        let mut written = self.written.lock();
        if written.as_ref() == Some(&text) {
            return Ok(());
        }
        if !stored.cookies.is_empty() {
            Files::write(&self.path, text.as_bytes())?;
        } else if let Err(cause) = std::fs::remove_file(&self.path)
            && cause.kind() != ErrorKind::NotFound
        {
            return Err(Error::File(cause.to_string()));
        }
        *written = Some(text);
        Ok(())
    }
}
