//! Routes events to their page, and follows the targets that come and go: popups and frames.

use std::sync::Arc;

use serde_json::{Value, json};

use super::page::CdpPage;
use super::{Cdp, SessionId, events, text};
use crate::engine::{DownloadOutcome, Event, Observer};
use crate::error::Error;
use crate::wire::Listener;

impl Listener for Cdp {
    fn event(self: Arc<Self>, method: &str, session: Option<&str>, params: &str) {
        if !events::is_read(method) {
            return;
        }
        let Ok(params) = serde_json::from_str::<Value>(params) else { return };
        let page = session.and_then(|session| self.registry.lock().pages.get_key_value(session).map(cloned));
        match (method, page) {
            ("Target.attachedToTarget", Some((_, page))) => self.frame_attached(&page, &params),
            ("Target.attachedToTarget", None) if params["waitingForDebugger"] == true => {
                self.page_paused(text(&params["sessionId"]).into(), &params["targetInfo"]);
            }
            ("Target.targetCreated", None) => self.page_discovered(&params["targetInfo"]),
            ("Target.detachedFromTarget", _) => self.detached(&text(&params["sessionId"])),
            ("Browser.downloadWillBegin", _) => self.download_began(&params),
            ("Browser.downloadProgress", _) => self.download_went_on(&params),
            (_, Some((session, page))) => events::translate(&page, &session, method, &params),
            _ => {}
        }
    }

    fn closed(&self) {
        let registry = std::mem::take(&mut *self.registry.lock());
        for (session, page) in registry.pages {
            if session == page.session {
                page.emit(Event::Disconnected);
            }
        }
    }
}

fn cloned((session, page): (&SessionId, &Arc<CdpPage>)) -> (SessionId, Arc<CdpPage>) {
    (session.clone(), page.clone())
}

impl Cdp {
    /// An owned browser holds each new page until it is watched, so a popup's first request and
    /// dialog are seen. That would attach to every tab, so anyone else's browser is only listened to.
    pub(super) fn watch_targets(&self) {
        let filter = json!([{"type": "page"}]);
        if self.setup.owned {
            let params = json!({"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": filter});
            self.send("Target.setAutoAttach", params);
        } else {
            self.send("Target.setDiscoverTargets", json!({"discover": true, "filter": filter}));
        }
    }

    fn opener_of(&self, info: &Value) -> Option<Arc<CdpPage>> {
        if info["type"] != "page" || !info["subtype"].is_null() {
            return None;
        }
        let registry = self.registry.lock();
        let mut pages = registry.pages.values();
        if let Some(opener) = info["openerId"].as_str() {
            return pages.find(|page| &*page.target == opener).cloned();
        }
        // A link opened with a modifier key or the middle button has no opener.
        let context = info["browserContextId"].as_str().filter(|id| registry.contexts.contains(*id));
        pages.find(|page| page.context.as_deref() == context && page.take_new_tab_intent()).cloned()
    }

    fn page_paused(&self, session: SessionId, info: &Value) {
        match self.opener_of(info) {
            Some(opener) => self.adopt_popup(&opener, &text(&info["targetId"]), session),
            None => {
                let resumed =
                    self.connection.send(Some(&session), "Runtime.runIfWaitingForDebugger", json!({}));
                let connection = self.connection.clone();
                tokio::spawn(async move {
                    let _ = resumed.await;
                    connection.send(None, "Target.detachFromTarget", json!({"sessionId": &*session}));
                });
            }
        }
    }

    fn page_discovered(self: Arc<Self>, info: &Value) {
        let Some(opener) = self.opener_of(info) else { return };
        let target = text(&info["targetId"]);
        tokio::spawn(async move {
            if let Ok(session) = self.attach(&target).await {
                self.adopt_popup(&opener, &target, session);
            }
        });
    }

    fn adopt_popup(&self, opener: &CdpPage, target: &str, session: SessionId) {
        let page = CdpPage::new(self, target, session, opener.context.clone());
        opener.take_new_tab_intent();
        match opener.observer.popup(page.clone()) {
            Some(observer) => {
                self.register(&page, observer);
                self.prepare(&page, self.setup.viewport);
                if !self.setup.owned {
                    tokio::spawn(async move { page.announce_url().await });
                }
            }
            None => {
                page.send("Runtime.runIfWaitingForDebugger", json!({}));
                self.send("Target.closeTarget", json!({"targetId": target}));
            }
        }
    }

    fn frame_attached(&self, page: &Arc<CdpPage>, params: &Value) {
        let session: SessionId = text(&params["sessionId"]).into();
        let info = &params["targetInfo"];
        self.registry.lock().pages.insert(session.clone(), page.clone());
        if info["type"] == "iframe" {
            page.frame_moved_out(text(&info["targetId"]).into(), &session);
        } else {
            page.watch_worker(&session);
        }
    }

    fn detached(&self, session: &str) {
        let mut registry = self.registry.lock();
        let Some(page) = registry.pages.remove(session) else { return };
        if &*page.session != session {
            drop(registry);
            page.session_ended(session);
            return self.connection.fail_session(session, &Error::Stale);
        }
        let frames: Vec<_> = registry.pages.extract_if(|_, other| Arc::ptr_eq(other, &page)).collect();
        drop(registry);
        page.emit(Event::Closed);
        let closed = Error::TabClosed;
        for session in frames.iter().map(|(session, _)| &**session).chain([session]) {
            self.connection.fail_session(session, &closed);
        }
    }

    fn download_began(&self, params: &Value) {
        let (id, frame) = (text(&params["guid"]), text(&params["frameId"]));
        let mut registry = self.registry.lock();
        let Some(page) = registry.pages.values().find(|page| page.has_frame(&frame)).cloned() else { return };
        registry.downloads.insert(id.clone(), page.clone());
        drop(registry);
        page.emit(Event::DownloadStarted { id, name: text(&params["suggestedFilename"]) });
    }

    fn download_went_on(&self, params: &Value) {
        let id = text(&params["guid"]);
        if params["state"] == "inProgress" {
            return;
        }
        let Some(page) = self.registry.lock().downloads.remove(&id) else { return };
        let staged = std::path::Path::new(&id).file_name().map(|name| self.setup.download_staging.join(name));
        let outcome = match staged {
            _ if params["state"] != "completed" => DownloadOutcome::Failed,
            Some(path) if self.stages_downloads(page.context.as_ref()) => DownloadOutcome::Staged(path),
            _ => DownloadOutcome::Kept(params["filePath"].as_str().map(Into::into)),
        };
        page.emit(Event::DownloadEnded { id, outcome });
    }
}
