//! A session's place in the browser: its context and the setting up of its pages.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use futures::FutureExt;

use super::Session;
use crate::browser::tab::{SideEvent, TabState};
use crate::engine::{ContextId, Engine, Page};
use crate::error::{Error, Result};
use crate::launch::Running;

impl Session {
    /// The browser, started if need be, and this session's context in it, with the logins of an earlier one.
    pub(super) async fn engine(&self) -> Result<(Arc<dyn Engine>, Option<ContextId>)> {
        let found = self.context_as_it_is().await?;
        self.restore_logins().await?;
        Ok(found)
    }

    pub(super) async fn context_as_it_is(&self) -> Result<(Arc<dyn Engine>, Option<ContextId>)> {
        let running = self.common.connection.connect().await?;
        Ok((running.engine.clone(), self.in_time(self.context_in(&running)).await?))
    }

    /// Has the tab's next answer name what an earlier browser took with it.
    pub(super) fn tell_losses(&self, tab: &TabState) {
        let mut lost = std::mem::take(&mut self.settings.lock().carried.lost);
        let profile = self.common.connection.profile_cookies.iter().filter(|_| self.uses_profile);
        lost.extend(profile.flat_map(|cookies| cookies.take_lost()));
        if !lost.is_empty() {
            tab.note(SideEvent::NotKept(lost));
        }
    }

    /// For work that outlives its call. Left without an answer, it would hold up every later call.
    pub async fn in_time<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let silent = |_| Err(Error::Timeout("The browser did not open a tab in time. Call again.".into()));
        tokio::time::timeout(self.common.options.timeout, work).await.unwrap_or_else(silent)
    }

    pub(super) async fn has_context_in(&self, running: &Arc<Running>) -> bool {
        self.context.lock().await.as_ref().is_some_and(|(owner, _)| owner.as_ptr() == Arc::as_ptr(running))
    }

    /// A page that cannot take the session's settings is not left open without them.
    pub(super) async fn set_up(&self, page: Arc<dyn Page>, adopted: bool) -> Result<Arc<dyn Page>> {
        let applying = self.settings.lock().apply_to(page.clone());
        let outcome = self.in_time(applying).await;
        if outcome.is_err() {
            let _ = self
                .in_time(async { if adopted { page.release().map(Ok).await } else { page.close().await } })
                .await;
        }
        outcome
    }

    async fn context_in(&self, running: &Arc<Running>) -> Result<Option<ContextId>> {
        if self.uses_profile && running.engine.has_profile() {
            return Ok(None);
        }
        let mut context = self.context.lock().await;
        if self.is_closed.load(Ordering::Relaxed) {
            return Err(Error::TabClosed);
        }
        if context.as_ref().is_none_or(|(owner, _)| owner.as_ptr() != Arc::as_ptr(running)) {
            *context = Some((Arc::downgrade(running), running.engine.new_context().await?));
        }
        Ok(context.as_ref().map(|(_, id)| id.clone()))
    }

    pub(super) async fn close_context(&self) {
        self.is_closed.store(true, Ordering::Relaxed);
        if let Some((running, context)) = self.context.lock().await.take()
            && let Some(running) = running.upgrade()
        {
            let _ = self.in_time(running.engine.close_context(&context)).await;
        }
    }
}
