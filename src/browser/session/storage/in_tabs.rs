//! What each tab has to itself: `sessionStorage`, and all storage on an engine whose tabs share none.
//!
//! An open document is read and changed where it is. For other origins a change is kept as a seed, which each tab
//! takes before it next opens an address.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Weak};

use futures::FutureExt;
use futures::future::{BoxFuture, join_all};
use tokio::time::{Instant, timeout};
use url::Url;

use super::blank::Tour;
use super::{ROOM, owned_by};
use crate::browser::page::{FrameHelper, PageHelper, TreeCache};
use crate::browser::session::{Session, Tab};
use crate::browser::tab::{SideEvent, TabState};
use crate::content::state::{Contents, Omission, Part, Place, Reason, Scope, Storage, Stored};
use crate::engine::{Abilities, FrameId};
use crate::error::{Error, Result};
use crate::timing::TIMING;

const MAX_DEPTH: usize = 8;

pub type Seeds = BTreeMap<Place, Seed>;

#[derive(Default)]
pub struct Seed {
    contents: Contents,
    /// The tabs that have got the contents.
    given: Vec<Weak<TabState>>,
    /// The tabs that still have what they had before the session was cleared.
    uncleared: Vec<Weak<TabState>>,
}

impl Seed {
    /// Whether the tab is to be cleared and what it is to get, if anything.
    fn due(&self, tab: &TabState) -> Option<(bool, Contents)> {
        let is_in = |tabs: &[Weak<TabState>]| tabs.iter().any(|other| std::ptr::eq(other.as_ptr(), tab));
        let clears = is_in(&self.uncleared);
        (clears || !(self.contents.is_empty() || is_in(&self.given))).then(|| (clears, self.contents.clone()))
    }

    fn note_given(&mut self, tab: &TabState) {
        self.uncleared.retain(|other| !std::ptr::eq(other.as_ptr(), tab));
        self.given.retain(|other| other.strong_count() > 0);
        self.given.push(tab.weak());
    }
}

fn scope_of(helper: &PageHelper) -> (Scope, Part) {
    if helper.can(Abilities::SHARED_STORAGE) {
        (Scope::TAB, Part::Session)
    } else {
        (Scope::ALL, Part::Storage)
    }
}

/// The documents of a tab, one for each place.
struct Documents {
    open: BTreeMap<Place, FrameHelper>,
    scope: Scope,
    part: Part,
    /// Those that did not answer.
    left_out: Vec<Omission>,
}

/// An error holds the origin of the parent of a document that does not answer.
type Found = Result<(Place, FrameHelper), Option<String>>;

/// A document with those in its frames.
fn walk<'a>(helper: &'a PageHelper, frame: FrameId, mut around: Vec<String>) -> BoxFuture<'a, Vec<Found>> {
    async move {
        let own = helper.in_frame(&frame);
        let (origin, owners) = match timeout(TIMING.other_tab_storage, own.origin_and_frames()).await {
            Ok(Ok(found)) if around.len() < MAX_DEPTH => found,
            Ok(Err(Error::Stale)) if !around.is_empty() => return Vec::new(),
            _ => return vec![Err(around.pop())],
        };
        let place = Place::of(&origin, &around);
        around.push(origin);
        let inner = owners.into_iter().map(|owner| {
            let (frame, around) = (&frame, around.clone());
            async move {
                match timeout(TIMING.other_tab_storage, helper.content_frame(frame, owner)).await {
                    Ok(Ok(Some(inner))) => walk(helper, inner, around).await,
                    Ok(_) => Vec::new(),
                    Err(_) => vec![Err(around.last().cloned())],
                }
            }
        });
        let inner = join_all(inner).await;
        place.map(|place| Ok((place, own))).into_iter().chain(inner.into_iter().flatten()).collect()
    }
    .boxed()
}

async fn documents_of(session: &Session, tab: &Tab) -> Option<Documents> {
    let helper = PageHelper::new(tab.open_page()?, session.common.options.tree);
    let (scope, part) = scope_of(&helper);
    let mut documents = Documents { open: BTreeMap::new(), scope, part, left_out: Vec::new() };
    let found = match tab.state().hold() {
        Some(_) => vec![Err(None)],
        None => walk(&helper, helper.page().main_frame(), Vec::new()).await,
    };
    for document in found {
        match document {
            Ok((place, helper)) => {
                session.settings.lock().places.note(place.clone());
                documents.open.entry(place).or_insert(helper);
            }
            Err(parent) => {
                let owner =
                    parent.map_or(format!("tab {}", tab.id()), |parent| format!("a frame in {parent}"));
                documents.left_out.push(Omission::of(part, owner, Reason::Busy));
            }
        }
    }
    Some(documents)
}

fn places_visited(tab: &Tab) -> BTreeSet<Place> {
    tab.state()
        .read(|facts| facts.navigation.visited.iter().filter_map(|(url, _)| Place::of(url, &[])).collect())
}

async fn in_time<T>(work: impl Future<Output = Result<Option<T>>>) -> Result<T, Reason> {
    timeout(TIMING.other_tab_storage, work)
        .await
        .map_err(|_| Reason::Busy)?
        .ok()
        .flatten()
        .ok_or(Reason::Failed)
}

/// Of an origin that several tabs have something for, the last tab's counts.
pub(super) async fn read(session: &Session, tabs: &[Arc<Tab>]) -> Stored {
    let mut stored = Stored::default();
    let all = join_all(tabs.iter().map(|tab| documents_of(session, tab))).await;
    let mut left = Vec::new();
    for (tab, documents) in tabs.iter().zip(all) {
        let Some(Documents { open, scope, part, left_out }) = documents else { continue };
        if left_out.is_empty() {
            left.extend(
                places_visited(tab)
                    .into_iter()
                    .filter(|place| !open.contains_key(place))
                    .map(|place| (part, place)),
            );
        }
        stored.left_out.extend(left_out);
        for (place, there) in open {
            let is_behind =
                session.settings.lock().seeds.get(&place).is_some_and(|seed| seed.due(tab.state()).is_some());
            match in_time(there.read_storage(&place.origin, scope, ROOM)).await {
                Ok(_) if is_behind => {}
                Ok(found) => {
                    stored.left_out.extend(owned_by(&place, found.left_out));
                    let held = stored.storage.entry(place.clone()).or_default();
                    if !found.contents.is_empty() {
                        let earlier = std::mem::replace(held, found.contents);
                        let is_lost = !earlier.is_empty() && earlier != *held;
                        stored.left_out.extend(is_lost.then(|| Omission::of(part, place, Reason::OtherTab)));
                    }
                }
                Err(reason) => stored.left_out.push(Omission::of(part, place, reason)),
            }
        }
    }
    left.retain(|(_, place)| stored.storage.get(place).is_none_or(Contents::is_empty));
    stored.left_out.extend(left.into_iter().map(|(part, place)| Omission::of(part, place, Reason::Left)));
    for (place, seed) in &session.settings.lock().seeds {
        stored.storage.entry(place.clone()).or_insert_with(|| seed.contents.clone());
    }
    stored
}

/// Brings the open documents up to the seeds. Gives their places, and what could not be done.
async fn update_documents(session: &Session, clears_all: bool) -> (BTreeSet<Place>, Vec<Omission>) {
    let (tabs, mut in_use, mut missed) = (session.live_tabs(), BTreeSet::new(), Vec::new());
    let all = join_all(tabs.iter().map(|tab| documents_of(session, tab))).await;
    for (tab, documents) in tabs.iter().zip(all) {
        let Some(Documents { open, scope, part, left_out }) = documents else { continue };
        missed.extend(left_out);
        for (place, there) in open {
            in_use.insert(place.clone());
            let due = session.settings.lock().seeds.get(&place).and_then(|seed| seed.due(tab.state()));
            let Some((clears, contents)) = due.or(clears_all.then(|| (true, Contents::default()))) else {
                continue;
            };
            let clear = if clears { scope } else { Scope::default() };
            match in_time(there.change_storage(&place.origin, clear, true, &contents)).await {
                Ok(left_out) => {
                    missed.extend(owned_by(&place, left_out));
                    note_given(session, &place, tab.state());
                }
                Err(reason) => missed.push(Omission::of(part, place, reason)),
            }
        }
    }
    (in_use, missed)
}

fn note_given(session: &Session, place: &Place, tab: &TabState) {
    session.settings.lock().seeds.get_mut(place).into_iter().for_each(|seed| seed.note_given(tab));
}

pub(super) async fn load(session: &Session, storage: Storage) -> Vec<Omission> {
    if storage.is_empty() {
        return Vec::new();
    }
    for (place, contents) in storage {
        let mut settings = session.settings.lock();
        let seed = settings.seeds.entry(place).or_default();
        seed.contents.add(contents);
        seed.given.clear();
    }
    update_documents(session, false).await.1
}

/// Gives the places that a document is open at, and what could not be cleared.
pub(super) async fn clear(session: &Session) -> (BTreeSet<Place>, Vec<Omission>) {
    let ((known, _), mut seeds) = (session.settings.lock().places.latest_first(), Seeds::new());
    for tab in session.live_tabs() {
        let visited = places_visited(&tab);
        let was_seeded = |place| {
            session.settings.lock().seeds.get(place).is_some_and(|seed| seed.due(tab.state()).is_none())
        };
        for place in known
            .iter()
            .filter(|place| was_seeded(*place) || visited.iter().any(|top| top.origin == place.top()))
        {
            seeds.entry(place.clone()).or_default().uncleared.push(tab.state().weak());
        }
    }
    session.settings.lock().seeds = seeds;
    update_documents(session, true).await
}

/// Gives a tab its seeds, before it opens `url`. It gets all `sessionStorage`, since a redirect or a link may lead anywhere.
pub async fn seed(session: &Session, own: &TreeCache, url: &Url) -> Result<()> {
    let (helper, tab, origin) = (own.helper(), &**own.tab(), url.origin().ascii_serialization());
    let is_wanted = |place: &Place, seed: &Seed| {
        place.top() == origin || !seed.contents.session.is_empty() || !seed.uncleared.is_empty()
    };
    let mut due: Vec<_> = {
        let settings = session.settings.lock();
        let wanted = settings.seeds.iter().filter(|(place, seed)| is_wanted(place, seed));
        wanted.filter_map(|(place, seed)| Some((place.clone(), seed.due(tab)?))).collect()
    };
    if due.is_empty() {
        return Ok(());
    }
    due.sort_by_key(|(place, _)| (place.top() != origin, place.top().to_owned()));
    let end = Instant::now() + TIMING.storage_seeds;
    let (mut tour, mut missed, (scope, part)) = (Tour::default(), Vec::new(), scope_of(helper));
    for (place, (clears, contents)) in due {
        let clear = if clears { scope } else { Scope::default() };
        let change = |there: FrameHelper| there.change_storage(&place.origin, clear, false, &contents);
        let outcome = match Instant::now() < end {
            true => tour.at((helper, tab), &place, end, change).await,
            false => Err(Reason::OutOfTime),
        };
        // A second try would cost every later `goto` the same time.
        note_given(session, &place, tab);
        missed
            .extend(owned_by(&place, outcome.unwrap_or_else(|reason| vec![Omission::of(part, "", reason)])));
    }
    if !missed.is_empty() {
        tab.note(SideEvent::NotSeeded(missed));
    }
    tour.finish(helper, tab).await
}
