//! What happens beside a tab's page, kept until an answer tells it.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use tokio::time::Instant;

use super::{Progress, TabState};
use crate::content::state::Omission;
use crate::engine::{Dialog, FrameId, NodeId, PageRequest};
use crate::error::Error;

const MAX_UNTOLD: usize = 20;

#[derive(Clone, Debug)]
pub struct TabName {
    pub id: String,
    pub url: String,
}

#[derive(Clone, Debug)]
pub enum SideEvent {
    /// On an engine whose dialogs do not wait.
    DialogPassed {
        dialog: Dialog,
        fate: DialogFate,
    },
    Download {
        name: String,
        fate: DownloadFate,
        began: Instant,
    },
    Asked(PageRequest),
    /// A popup was closed at once, since the session has too many tabs.
    PopupRefused,
    /// The browser that came before this tab's was lost with these tabs.
    BrowserLost(Vec<TabName>),
    /// What did not come over from the browser before this one.
    NotKept(Vec<Omission>),
    /// What the tab could not be given of the session's loaded or cleared storage.
    NotSeeded(Vec<Omission>),
    /// A person answered the dialog on which a batch was waiting.
    BatchDropped(Progress),
    /// A person had the tab, and has handed it back.
    HandedBack,
}

#[derive(Clone, Copy, Debug)]
pub enum DialogFate {
    Accepted,
    Shown,
    DismissedAsPlanned,
    DismissedByEngine,
}

#[derive(Clone, Debug)]
pub enum DownloadFate {
    Saved { path: PathBuf, bytes: u64 },
    NotKept(Error),
    Failed,
    OnBrowsersMachine,
}

impl SideEvent {
    /// Whether it is a download that left no file, and that began at `since` or later if that is given.
    pub fn is_lost_download(&self, since: Option<Instant>) -> bool {
        matches!(self, Self::Download { fate: DownloadFate::Failed | DownloadFate::NotKept(_), began, .. }
            if since.is_none_or(|since| *began >= since))
    }
}

pub enum Untold {
    /// Its address is known only later, so it is looked up when it is told.
    Popup(Arc<TabState>),
    Event(SideEvent),
}

#[derive(Clone)]
pub struct FileChooser {
    pub frame: FrameId,
    pub input: NodeId,
    pub multiple: bool,
}

#[derive(Default)]
pub struct SideEvents {
    pub untold: Vec<Untold>,
    /// The name of each download under way and when it began, by id.
    pub downloads: HashMap<String, (String, Instant)>,
    /// One that has opened since the last input.
    pub chooser: Option<FileChooser>,
    /// The id of the tab that it has opened since the step under way began.
    pub popup: Option<String>,
    /// What became of a download that has ended since then.
    pub download: Option<DownloadFate>,
}

impl SideEvents {
    /// The names of the downloads under way that began at `at` or later.
    pub fn downloads_since(&self, at: Instant) -> impl Iterator<Item = &String> {
        self.downloads.values().filter(move |(_, began)| *began >= at).map(|(name, _)| name)
    }

    /// One request can be reported in several ways, and a page may repeat it. It must not crowd out other events.
    pub(super) fn push_request(&mut self, request: PageRequest) {
        let earlier = self.untold.iter().filter_map(|untold| match untold {
            Untold::Event(SideEvent::Asked(earlier)) => Some(earlier),
            _ => None,
        });
        if earlier.clone().count() < MAX_UNTOLD / 4 && earlier.into_iter().all(|earlier| *earlier != request)
        {
            self.push(Untold::Event(SideEvent::Asked(request)));
        }
    }

    pub(super) fn push(&mut self, untold: Untold) {
        if self.untold.len() < MAX_UNTOLD {
            self.untold.push(untold);
        }
    }
}
