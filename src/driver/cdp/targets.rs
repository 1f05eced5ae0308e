//! Routes events to their page, and follows the targets that come and go: popups and frames.

use std::sync::Arc;

use chromiumoxide_cdp::cdp::browser_protocol::target::{
    CloseTargetParams, DetachFromTargetParams, FilterEntry, SetAutoAttachParams, SetDiscoverTargetsParams,
    TargetFilter,
};
use chromiumoxide_cdp::cdp::js_protocol::runtime::RunIfWaitingForDebuggerParams;

use super::page::CdpPage;
use super::{Cdp, SessionId, command};
use crate::driver::fields::{messages, parse};
use crate::engine::{DownloadOutcome, Event, Observer};
use crate::error::Error;
use crate::wire::Listener;

messages! {
    /// The events of the `Target` domain, and the reply to `Target.getTargetInfo`.
    pub(super) struct TargetEvent {
        session_id: String,
        target_info: TargetInfo,
        waiting_for_debugger: bool,
    }

    pub(super) struct TargetInfo {
        target_id: String,
        r#type: String,
        subtype: Option<String>,
        url: String,
        title: String,
        opener_id: Option<String>,
        browser_context_id: Option<String>,
    }

    struct DownloadWillBegin {
        guid: String,
        frame_id: String,
        suggested_filename: String,
    }

    struct DownloadProgress {
        guid: String,
        state: String,
        file_path: Option<String>,
    }
}

impl TargetInfo {
    /// A page with a subtype, such as a prerendered one, is in no tab.
    pub fn is_tab(&self) -> bool {
        self.r#type == "page" && self.subtype.is_none()
    }
}

/// Attaches to each new target of these types, and holds it until it is told to run.
pub(super) fn auto_attach(types: &[&str]) -> SetAutoAttachParams {
    SetAutoAttachParams {
        auto_attach: true,
        wait_for_debugger_on_start: true,
        flatten: Some(true),
        filter: Some(filter(types)),
    }
}

pub(super) fn detach(session: &str) -> DetachFromTargetParams {
    DetachFromTargetParams { session_id: Some(session.to_owned().into()) }
}

fn filter(types: &[&str]) -> TargetFilter {
    let entry = |name: &&str| FilterEntry { exclude: None, r#type: Some((*name).into()) };
    TargetFilter::new(types.iter().map(entry).collect::<Vec<_>>())
}

impl Listener for Cdp {
    fn event(self: Arc<Self>, method: &str, session: Option<&str>, params: &str) {
        if self.route_event(method, session, params).is_err() {
            tracing::debug!(method, "skipped an unreadable event");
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
    fn route_event(
        self: Arc<Self>,
        method: &str,
        session: Option<&str>,
        params: &str,
    ) -> serde_json::Result<()> {
        let page = session.and_then(|session| self.registry.lock().pages.get_key_value(session).map(cloned));
        match (method, page) {
            ("Target.attachedToTarget", Some((_, page))) => self.frame_attached(&page, parse(params)?),
            ("Target.attachedToTarget", None) => {
                let event: TargetEvent = parse(params)?;
                if event.waiting_for_debugger {
                    self.page_paused(event.session_id.into(), &event.target_info);
                }
            }
            ("Target.targetCreated", None) => self.page_discovered(parse::<TargetEvent>(params)?.target_info),
            ("Target.detachedFromTarget", _) => self.detached(&parse::<TargetEvent>(params)?.session_id),
            ("Fetch.requestPaused", None) if session.is_none() => self.paused_in_browser(parse(params)?),
            ("Browser.downloadWillBegin", _) => self.download_began(parse(params)?),
            ("Browser.downloadProgress", _) => self.download_went_on(parse(params)?),
            (_, Some((session, page))) => page.translate(&session, method, params)?,
            _ => {}
        }
        Ok(())
    }

    /// An owned browser holds each new page until it is watched, so a popup's first request and
    /// dialog are seen. That would attach to every tab, so anyone else's browser is only listened to.
    pub(super) fn watch_targets(&self) {
        if self.setup.owned {
            self.send(auto_attach(&["page"]));
        } else {
            self.send(SetDiscoverTargetsParams { discover: true, filter: Some(filter(&["page"])) });
        }
    }

    fn opener_of(&self, info: &TargetInfo) -> Option<Arc<CdpPage>> {
        if !info.is_tab() {
            return None;
        }
        let registry = self.registry.lock();
        let mut pages = registry.pages.values();
        if let Some(opener) = info.opener_id.as_deref() {
            return pages.find(|page| &*page.target == opener).cloned();
        }
        // A link opened with a modifier key or the middle button has no opener.
        let context = info.browser_context_id.as_deref().filter(|id| registry.contexts.contains(*id));
        pages.find(|page| page.context.as_deref() == context && page.take_new_tab_intent()).cloned()
    }

    fn page_paused(&self, session: SessionId, info: &TargetInfo) {
        match self.opener_of(info) {
            Some(opener) => self.adopt_popup(&opener, &info.target_id, session),
            None => {
                let resumed =
                    command::send(&self.connection, Some(&session), RunIfWaitingForDebuggerParams::default());
                let connection = self.connection.clone();
                tokio::spawn(async move {
                    let _ = resumed.await;
                    command::send(&connection, None, detach(&session));
                });
            }
        }
    }

    fn page_discovered(self: Arc<Self>, info: TargetInfo) {
        let Some(opener) = self.opener_of(&info) else { return };
        let target = info.target_id;
        tokio::spawn(async move {
            if let Ok(session) = self.attach(&target).await {
                self.adopt_popup(&opener, &target, session);
            }
        });
    }

    fn adopt_popup(&self, opener: &CdpPage, target: &str, session: SessionId) {
        let page = CdpPage::new(self, target, session, opener.context.clone(), opener.dialect.clone());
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
                page.send(RunIfWaitingForDebuggerParams::default());
                self.send(CloseTargetParams::new(target.to_owned()));
            }
        }
    }

    fn frame_attached(&self, page: &Arc<CdpPage>, event: TargetEvent) {
        let (session, info) = (SessionId::from(event.session_id), event.target_info);
        self.registry.lock().pages.insert(session.clone(), page.clone());
        if info.r#type != "iframe" {
            page.guard_worker(&session);
        }
        match info.r#type.as_str() {
            "iframe" => page.frame_moved_out(info.target_id.into(), &session),
            "service_worker" => page.watch_service_worker(&session),
            _ => drop(page.watch_worker(&session)),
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

    fn download_began(&self, download: DownloadWillBegin) {
        let DownloadWillBegin { guid: id, frame_id: frame, suggested_filename: name } = download;
        let mut registry = self.registry.lock();
        let Some(page) = registry.pages.values().find(|page| page.has_frame(&frame)).cloned() else { return };
        registry.downloads.insert(id.clone(), page.clone());
        drop(registry);
        page.emit(Event::DownloadStarted { id, name });
    }

    fn download_went_on(&self, progress: DownloadProgress) {
        let DownloadProgress { guid: id, state, file_path } = progress;
        if state == "inProgress" {
            return;
        }
        let Some(page) = self.registry.lock().downloads.remove(&id) else { return };
        let staged = std::path::Path::new(&id).file_name().map(|name| self.setup.download_staging.join(name));
        let outcome = match staged {
            _ if state != "completed" => DownloadOutcome::Failed,
            Some(path) if self.stages_downloads(page.context.as_ref()) => DownloadOutcome::Staged(path),
            _ => DownloadOutcome::Kept(file_path.map(Into::into)),
        };
        page.emit(Event::DownloadEnded { id, outcome });
    }
}
