//! A session's place in the browser: its context, its cookies, and the setting up of its pages.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use futures::FutureExt;

use super::Session;
use crate::engine::{ContextId, Cookie, Engine, Page};
use crate::error::{Error, Result};
use crate::launch::Running;

impl Session {
    /// The browser, started if need be, and this session's context in it.
    pub(super) async fn engine(&self) -> Result<(Arc<dyn Engine>, Option<ContextId>)> {
        let running = self.common.connection.connect().await?;
        let context = self.in_time(self.context_in(&running)).await?;
        let carried = self.settings.lock().carried.clone();
        if !carried.is_empty() {
            self.in_time(running.engine.set_cookies(context.as_ref(), &carried)).await?;
            self.settings.lock().carried.clear();
        }
        Ok((running.engine.clone(), context))
    }

    /// For work that outlives its call. Left without an answer, it would hold up every later call.
    pub async fn in_time<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let silent = |_| Err(Error::Timeout("The browser did not open a tab in time. Call again.".into()));
        tokio::time::timeout(self.common.options.timeout, work).await.unwrap_or_else(silent)
    }

    pub(super) async fn cookies_in_browser(&self) -> Result<Vec<Cookie>> {
        let Some(running) = self.common.connection.running() else { return Ok(Vec::new()) };
        match &*self.context.lock().await {
            Some((owner, context)) if owner.as_ptr() == Arc::as_ptr(&running) => {
                running.engine.cookies(Some(context)).await
            }
            None if self.uses_profile => running.engine.cookies(None).await,
            _ => Ok(Vec::new()),
        }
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
