//! What is known of a tab, and how each event changes it.

use std::sync::Arc;

use tokio::time::Instant;

use super::console::ConsoleLog;
use super::dialogs::{DialogAnswer, Dialogs};
use super::hold::Hold;
use super::navigation::Navigation;
use super::network::NetworkLog;
use super::provenance::Provenance;
use super::side_events::{DialogFate, FileChooser, SideEvent, SideEvents, Untold};
use crate::content::hosts::is_link_local;
use crate::content::text::clip;
use crate::engine::{Event, NetworkEvent, RequestId};
use crate::error::Error;
use crate::policy::mask::{Keystrokes, Masker};
use crate::policy::view;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Loss {
    Closed,
    Disconnected,
}

/// Anyone may read these. They change only by events, and by the methods of [`TabState`](super::TabState).
#[derive(Default)]
pub struct TabFacts {
    pub navigation: Navigation,
    pub dialogs: Dialogs,
    pub side: SideEvents,
    pub network: NetworkLog,
    pub console: ConsoleLog,
    pub masker: Masker,
    pub provenance: Provenance,
    /// Why the page, or a frame of it, may not be read. The engine could not be kept from loading it.
    pub(super) trespass: Option<String>,
    /// The request for a document that a link-local address has answered.
    pub(super) from_link_local: Option<RequestId>,
    /// While a password is being typed.
    pub(super) keystrokes: Option<Keystrokes>,
    pub crashed: bool,
    pub lost: Option<Loss>,
    pub hold: Option<Arc<Hold>>,
    /// When a hold began that has ended, until the agent's next step in this tab.
    pub ended_hold: Option<Instant>,
    /// Counts the times that an action has begun to send input.
    pub inputs: u64,
    pub last_input: Option<Instant>,
    /// The call under way has sent input.
    pub(super) acting: bool,
    /// Every request is answered with an empty page.
    pub(super) serves_blank: bool,
    /// While writes are refused, those that have been.
    pub(super) refused_writes: Option<Vec<String>>,
}

impl TabFacts {
    /// The URL as answers give it.
    pub fn location(&self) -> String {
        let Navigation { url, destination, .. } = &self.navigation;
        let url = if url.is_empty() { destination.as_deref().unwrap_or("about:blank") } else { url };
        clip(&self.masker.location(url), 500).into_owned()
    }

    /// Why no call may work on the page, other than one that leaves it.
    pub fn off_limits(&self) -> Option<Error> {
        let trespass =
            |why| Error::Blocked(format!("This page may not be read, as {why}. Go to another page."));
        view::is_view(&self.navigation.url)
            .then(view::refusal)
            .or_else(|| self.trespass.as_ref().map(trespass))
    }

    pub(super) fn apply(&mut self, event: Event) {
        let navigation = &mut self.navigation;
        match event {
            // These would hold what a person types or copies.
            Event::Network(NetworkEvent::Request(_)) | Event::Console(_) | Event::Asked(_)
                if self.hold.is_some() => {}
            // No server is asked for an empty page, and the agent has not opened it.
            Event::Network(NetworkEvent::Request(_)) if self.serves_blank => {}
            Event::Intent { new_tab: true } => navigation.new_tab_intent = Some(Instant::now()),
            Event::Intent { new_tab: false } => navigation.intent = Some(Instant::now()),
            Event::NavigationStarted { frame, top, url } => navigation.start(frame, top, url),
            Event::NavigationDropped { top: true, .. } => navigation.stay(),
            Event::Committed { top: true, url, request, error_page, .. } => {
                let entry = request.as_ref().and_then(|id| self.network.by_protocol_id(id));
                self.provenance.begin_document(
                    entry
                        .is_none_or(|entry| entry.number <= self.network.before_page + 1 && entry.opens_page)
                        && url != "about:blank",
                );
                let visited = self.serves_blank.then(|| navigation.visited.clone());
                navigation.commit(url, entry, error_page);
                if let Some(visited) = visited {
                    navigation.visited = visited;
                }
                self.network.leave_page(request.as_deref());
                self.console.begin_page(self.location());
                self.dialogs.close();
                self.crashed = false;
            }
            Event::NavigationDropped { frame, .. }
            | Event::Committed { frame, .. }
            | Event::FrameDetached { frame } => {
                navigation.loading_frames.remove(&frame);
            }
            Event::DocumentServer { request, address } => {
                if is_link_local(&address.to_canonical().to_string()) {
                    self.from_link_local = Some(request);
                }
            }
            Event::UrlChanged { url } => navigation.arrive(url),
            Event::Network(event) => self.network.apply(event, self.acting, self.keystrokes.as_ref()),
            Event::Console(mut message) => {
                self.keystrokes.iter().for_each(|keys| keys.mask_message(&mut message.text));
                [&mut message.text, &mut message.source]
                    .into_iter()
                    .for_each(|text| self.network.mask_urls_in(text));
                self.console.push(message, &self.masker);
            }
            Event::DialogOpened(dialog) => self.dialogs.open(dialog),
            Event::DialogPassed { dialog, answer } => {
                let text = self.dialogs.planned.take().and_then(|planned| planned.text);
                let fate = match answer {
                    Some(true) => DialogFate::Accepted,
                    _ if dialog.kind == "alert" => DialogFate::Shown,
                    Some(false) => DialogFate::DismissedAsPlanned,
                    None => {
                        self.dialogs.dismissed.get_or_insert((dialog.clone(), navigation.commits));
                        DialogFate::DismissedByEngine
                    }
                };
                let accept = matches!(fate, DialogFate::Accepted | DialogFate::Shown);
                self.dialogs.note_answer(&dialog.message, DialogAnswer { accept, text });
                self.side.push(Untold::Event(SideEvent::DialogPassed { dialog, fate }));
            }
            Event::DialogClosed => self.dialogs.close(),
            Event::Asked(request) => self.side.push_request(request),
            Event::FileChooser { frame, input, multiple } => {
                self.side.chooser = Some(FileChooser { frame, input, multiple })
            }
            Event::DownloadStarted { id, name } => {
                navigation.intent = None;
                self.side.downloads.insert(id, (name, Instant::now()));
            }
            Event::DownloadEnded { id, .. } => drop(self.side.downloads.remove(&id)),
            Event::Crashed => {
                self.crashed = true;
                navigation.destination = None;
                self.dialogs.close();
            }
            Event::Closed => self.lost = Some(Loss::Closed),
            Event::Disconnected => self.lost = self.lost.or(Some(Loss::Disconnected)),
        }
    }
}
