//! Takes the sessions' logins from a browser that is closed for being idle to the next one.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use super::{in_tabs, load_until, read_until};
use crate::browser::session::browser::DEFAULT_SESSION;
use crate::browser::session::{Client, Session};
use crate::content::state::{Omission, Part, Reason, Stored};
use crate::error::{Error, Result};
use crate::timing::TIMING;

#[derive(Default)]
pub struct Carried {
    /// Until the next browser has it.
    waiting: Option<Stored>,
    /// Until an answer has named it.
    pub lost: Vec<Omission>,
}

impl Carried {
    pub fn is_empty(&self) -> bool {
        self.waiting.is_none() && self.lost.is_empty()
    }
}

/// A session's logins between two processes.
#[derive(Serialize, Deserialize)]
struct Packed {
    state_file: String,
    lost: Vec<Omission>,
}

impl Session {
    /// What would go with the browser. `None` if the session has nothing in it.
    pub(in crate::browser::session) async fn logins_in_browser(&self) -> Result<Option<Stored>> {
        let Some(running) = self.common.connection.running() else { return Ok(None) };
        let mut stored = if self.uses_profile && running.engine.has_profile() {
            let mut tabs = self.live_tabs();
            tabs.retain(|tab| !tab.is_adopted());
            in_tabs::read(self, &tabs).await
        } else if self.has_context_in(&running).await {
            read_until(self, Instant::now() + TIMING.storage_carry).await?
        } else {
            return Ok(None);
        };
        stored.storage.retain(|_, contents| !contents.is_empty());
        Ok(Some(stored))
    }

    pub(in crate::browser::session) fn carry(&self, mut stored: Stored) {
        let carried = &mut self.settings.lock().carried;
        carried.lost.append(&mut stored.left_out);
        carried.waiting = Some(stored).filter(|stored| *stored != Stored::default());
    }

    /// Whatever else wants the browser waits for this.
    pub(in crate::browser::session) async fn restore_logins(&self) -> Result<()> {
        let _turn = self.restoring.lock().await;
        let Some(stored) = self.settings.lock().carried.waiting.clone() else { return Ok(()) };
        let loaded = load_until(self, stored, Instant::now() + TIMING.storage_carry).await?;
        let carried = &mut self.settings.lock().carried;
        carried.waiting = None;
        carried.lost.extend(loaded.losses());
        Ok(())
    }

    async fn pack(&self) -> Result<Option<Packed>> {
        let read =
            tokio::time::timeout(TIMING.storage_carry + TIMING.storage_visit, self.logins_in_browser()).await;
        let settings = self.settings.lock();
        let mut stored = match read {
            Ok(Ok(stored)) => stored.or_else(|| settings.carried.waiting.clone()).unwrap_or_default(),
            _ => all_lost(),
        };
        stored.left_out.extend(settings.carried.lost.iter().cloned().chain(settings.of_this_process()));
        let unsent = self.approvals.take_outstanding().into_iter().map(|one| one.line);
        stored.left_out.extend(
            unsent.map(|name| Omission { name, ..Omission::of(Part::Request, "", Reason::Unsupported) }),
        );
        if stored == Stored::default() {
            return Ok(None);
        }
        Ok(Some(Packed { state_file: stored.to_json().map_err(broken)?, lost: stored.left_out }))
    }
}

fn all_lost() -> Stored {
    let left_out = [Part::Cookie, Part::Storage].map(|part| Omission::of(part, "", Reason::Failed));
    Stored { left_out: left_out.into(), ..Stored::default() }
}

fn broken(cause: impl ToString) -> Error {
    Error::Internal(cause.to_string())
}

impl Client {
    /// The logins of all sessions, for another process to go on with. `None` if there are none.
    pub async fn pack_logins(&self) -> Result<Option<Vec<u8>>> {
        let (own, mut all) = (self.existing_session(Some(DEFAULT_SESSION)), BTreeMap::new());
        for session in self.browser.sessions() {
            let is_own = own.as_ref().is_some_and(|own| std::sync::Arc::ptr_eq(own, &session));
            if is_own || session.name != DEFAULT_SESSION {
                all.extend(session.pack().await?.map(|packed| (session.name.clone(), packed)));
            }
        }
        (!all.is_empty()).then(|| serde_json::to_vec(&all).map_err(broken)).transpose()
    }

    /// Starts no browser. If the bytes are damaged, the next answer says that the logins are lost.
    pub fn unpack_logins(&self, bytes: &[u8]) -> Result<()> {
        let damaged = || Packed { state_file: String::new(), lost: Vec::new() };
        let all = serde_json::from_slice(bytes)
            .unwrap_or_else(|_| BTreeMap::from([(DEFAULT_SESSION.to_owned(), damaged())]));
        for (name, Packed { state_file, lost }) in all {
            let mut stored = Stored::parse(state_file.as_bytes()).unwrap_or_else(|_| all_lost());
            stored.left_out.extend(lost);
            self.session(Some(&name))?.carry(stored);
        }
        Ok(())
    }
}
