//! Routes events to their page, and follows the pages that come and go.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::json;
use tokio::time::timeout;

use super::Juggler;
use super::page::JugglerPage;
use crate::driver::fields::{messages, parse};
use crate::engine::{ContextId, Event};
use crate::error::{Error, Result};
use crate::timing::TIMING;
use crate::wire::Listener;

messages! {
    struct SessionEvent {
        session_id: String,
        target_info: PageTarget,
    }

    /// Also the reply to `Browser.newPage`.
    struct PageTarget {
        target_id: String,
        browser_context_id: Option<String>,
        opener_id: Option<String>,
    }
}

#[derive(Default)]
pub(super) struct TargetRegistry {
    /// Every page, driven or not, by its session.
    pages: HashMap<Arc<str>, Arc<JugglerPage>>,
    pub downloads: HashMap<String, Arc<JugglerPage>>,
    /// How many pages have been asked for and not yet named by a reply.
    opening: usize,
    /// The pages that came without an opener meanwhile.
    unclaimed: Vec<Arc<JugglerPage>>,
}

impl TargetRegistry {
    pub fn by_target(&self, target: &str) -> Option<Arc<JugglerPage>> {
        self.pages.values().find(|page| page.read(|state| state.target == target)).cloned()
    }

    pub fn pages_of(&self, context: Option<&ContextId>) -> Vec<Arc<JugglerPage>> {
        self.pages.values().filter(|page| page.context.as_ref() == context).cloned().collect()
    }
}

impl Listener for Juggler {
    fn event(self: Arc<Self>, method: &str, session: Option<&str>, params: &str) {
        if self.route_event(method, session, params).is_err() {
            tracing::debug!(method, "skipped an unreadable event");
        }
    }

    fn closed(&self) {
        let pages = std::mem::take(&mut self.registry.lock().pages);
        pages.into_values().for_each(|page| page.end(Event::Disconnected));
    }
}

/// Counts a page as asked for, until the call that asked ends in whatever way.
struct PageRequest<'a>(&'a Juggler);

impl Drop for PageRequest<'_> {
    fn drop(&mut self) {
        let mut registry = self.0.registry.lock();
        registry.opening -= 1;
        let others = if registry.opening == 0 { std::mem::take(&mut registry.unclaimed) } else { Vec::new() };
        drop(registry);
        others.iter().for_each(|page| self.0.find_opener(page));
    }
}

impl Juggler {
    fn route_event(&self, method: &str, session: Option<&str>, params: &str) -> serde_json::Result<()> {
        match method {
            _ if method.starts_with("Page.webSocket") => {}
            "Browser.attachedToTarget" => self.attached(parse(params)?),
            "Browser.detachedFromTarget" => self.detached(&parse::<SessionEvent>(params)?.session_id),
            "Browser.downloadCreated" => self.download_started(parse(params)?),
            "Browser.downloadFinished" => self.download_ended(parse(params)?),
            _ => {
                let page = session.and_then(|session| self.registry.lock().pages.get(session).cloned());
                if let Some(page) = page {
                    page.translate(method, params)?;
                }
            }
        }
        Ok(())
    }

    /// A blank page that nobody observes yet.
    pub(super) async fn open_target(&self, context: Option<&ContextId>) -> Result<Arc<JugglerPage>> {
        self.registry.lock().opening += 1;
        let opening = PageRequest(self);
        let reply: PageTarget = self.send_in(context, "Browser.newPage", json!({})).reply().await?;
        let page = self.registry.lock().by_target(&reply.target_id);
        let page = page.ok_or_else(|| Error::Lost("The new tab closed at once.".into()))?;
        self.registry.lock().unclaimed.retain(|other| !Arc::ptr_eq(other, &page));
        drop(opening);
        self.mouse.tab_opened();
        let _ = timeout(TIMING.page_ready, page.until(|state| state.is_ready || state.is_gone)).await;
        Ok(page)
    }

    /// The browser lets go of a page that has crashed, so a new one takes its place.
    pub(super) async fn replace_crashed(&self, page: &Arc<JugglerPage>) -> Result<()> {
        let fresh = self.open_target(page.context.as_ref()).await?;
        let state = fresh.change(std::mem::take);
        let session = state.session.clone();
        let old = page.change(|old| std::mem::replace(old, state));
        self.registry.lock().pages.remove(&old.session);
        self.registry.lock().pages.insert(session, page.clone());
        page.restore_overrides(old.overrides).await
    }

    fn attached(&self, event: SessionEvent) {
        self.mouse.tab_opened();
        let (session, info) = (Arc::<str>::from(event.session_id), event.target_info);
        let page = JugglerPage::new(self, session.clone(), info.target_id, info.browser_context_id);
        let mut registry = self.registry.lock();
        registry.pages.insert(session, page.clone());
        let opener = info.opener_id.and_then(|opener| registry.by_target(&opener));
        if opener.is_none() && registry.opening > 0 {
            return registry.unclaimed.push(page);
        }
        drop(registry);
        match opener {
            Some(opener) => opener.opened(&page),
            None => self.find_opener(&page),
        }
    }

    /// A window opened with `noopener` does not say where it came from.
    fn find_opener(&self, page: &Arc<JugglerPage>) {
        let mut others = self.registry.lock().pages_of(page.context.as_ref());
        let last_input = |other: &Arc<JugglerPage>| other.read(|state| state.last_input);
        let is_recent =
            |other: &_| last_input(other).is_some_and(|at| at.elapsed() < TIMING.popup_attribution);
        others.retain(|other| other.is_driven() && (!self.setup.shared_with_person || is_recent(other)));
        if let Some(opener) = others.into_iter().max_by_key(last_input) {
            opener.opened(page);
        }
    }

    fn detached(&self, session: &str) {
        let Some(page) = self.registry.lock().pages.get(session).cloned() else { return };
        // A crashed page stays, so that its tab can be loaded again.
        if !(page.is_driven() && page.read(|state| state.has_crashed)) {
            self.forget(&page);
        }
    }

    pub(super) fn forget(&self, page: &JugglerPage) {
        let session = page.read(|state| state.session.clone());
        let mut registry = self.registry.lock();
        registry.pages.remove(&session);
        registry.unclaimed.retain(|other| !std::ptr::eq(&**other, page));
        drop(registry);
        page.end(Event::Closed);
        self.connection.fail_session(&session, &Error::TabClosed);
    }

    pub(super) fn forget_crashed(&self, context: &ContextId) {
        let pages = self.registry.lock().pages_of(Some(context));
        pages.iter().filter(|page| page.read(|state| state.has_crashed)).for_each(|page| self.forget(page));
    }
}
