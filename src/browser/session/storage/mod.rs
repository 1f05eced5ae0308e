//! Reading, loading and clearing a session's cookies and storage.

mod blank;
mod carrying;
mod cookies;
mod in_tabs;
mod places;
mod profile_cookies;

use std::time::Duration;

use tokio::time::Instant;

use self::blank::Visitor;
pub use self::blank::open_blank;
pub(super) use self::carrying::Carried;
pub(super) use self::in_tabs::Seeds;
pub use self::in_tabs::seed;
pub(super) use self::places::Places;
pub(super) use self::profile_cookies::ProfileCookies;
use super::Session;
use crate::browser::answer::{ClearedState, LoadedState};
use crate::content::state::{Contents, Omission, Part, Place, Reason, Scope, Storage, Stored};
use crate::engine::Cookie;
use crate::error::{Error, Result};

/// For the databases of one file, in characters. With all else, it stays a file that can be loaded.
const ROOM: usize = 16 << 20;

/// Leaves a call that has `limit` the time to answer with what it got.
fn end_of(limit: Duration) -> Instant {
    Instant::now() + limit.mul_f32(0.75)
}

fn owned_by(place: &Place, left_out: Vec<Omission>) -> impl Iterator<Item = Omission> {
    left_out.into_iter().map(move |omission| Omission { owner: place.to_string(), ..omission })
}

pub async fn cookies(session: &Session) -> Result<Vec<Cookie>> {
    let (engine, context) = session.engine().await?;
    engine.cookies(context.as_ref()).await
}

/// All that a state file can hold, and what it cannot.
pub async fn read(session: &Session, limit: Duration) -> Result<Stored> {
    let mut stored = read_until(session, end_of(limit)).await?;
    let settings = session.settings.lock();
    stored
        .left_out
        .extend(settings.login_origin().map(|at| Omission::of(Part::HttpLogin, at, Reason::Unsupported)));
    if session.uses_profile {
        stored.left_out.push(Omission::of(Part::Storage, "", Reason::Unlisted));
    }
    Ok(stored)
}

async fn read_until(session: &Session, end: Instant) -> Result<Stored> {
    session.engine().await?;
    let mut stored = in_tabs::read(session, &session.live_tabs()).await;
    let (places, has_forgotten) = session.settings.lock().places.latest_first();
    stored.left_out.extend(has_forgotten.then(|| Omission::of(Part::Storage, "", Reason::Unlisted)));
    let (mut visitor, mut room) = (Visitor::new(session, end), ROOM);
    if !places.is_empty() && visitor.is_of_use().await? {
        for place in places {
            match visitor.at(&place, |there| there.read_storage(&place.origin, Scope::ORIGIN, room)).await {
                Ok(found) => {
                    room = room.saturating_sub(found.contents.size());
                    stored.left_out.extend(owned_by(&place, found.left_out));
                    stored.storage.entry(place).or_default().add(found.contents);
                }
                Err(reason) => stored.left_out.push(Omission::of(Part::Storage, place, reason)),
            }
        }
    }
    stored.storage.retain(|_, contents| !contents.is_empty());
    stored.add_cookies(cookies(session).await?);
    Ok(stored)
}

pub async fn load(session: &Session, stored: Stored, limit: Duration) -> Result<LoadedState> {
    let end = end_of(limit);
    session.engine().await?;
    load_until(session, stored, end).await
}

async fn load_until(session: &Session, stored: Stored, end: Instant) -> Result<LoadedState> {
    let Stored { cookies, storage, mut left_out } = stored;
    let (engine, context) = session.context_as_it_is().await?;
    let loaded = cookies::set(&*engine, context.as_ref(), cookies).await?;
    let mut visitor = Visitor::new(session, end);
    let is_shared = storage.is_empty() || visitor.is_of_use().await?;
    let (mut for_tabs, mut origins) = (Storage::new(), 0);
    for (place, contents) in storage {
        session.settings.lock().places.note(place.clone());
        let own = contents.only(if is_shared { Scope::TAB } else { Scope::ALL });
        let (shared, mut missed) = (contents.only(Scope::ORIGIN), Vec::new());
        if is_shared && !shared.is_empty() {
            let adding = visitor
                .at(&place, |there| there.change_storage(&place.origin, Scope::default(), false, &shared));
            missed = adding.await.unwrap_or_else(|reason| vec![Omission::of(Part::Storage, "", reason)]);
        }
        origins += usize::from(missed.is_empty());
        left_out.extend(owned_by(&place, missed));
        for_tabs.extend((!own.is_empty()).then_some((place, own)));
    }
    left_out.extend(in_tabs::load(session, for_tabs).await);
    Ok(LoadedState { origins, left_out, ..loaded })
}

pub async fn clear(session: &Session, limit: Duration) -> Result<ClearedState> {
    if session.is_in_users_browser() {
        return Err(Error::Blocked(
            "This would sign the attached browser's user out of every site. For a clean start, name a new session.".into(),
        ));
    }
    let (mut visitor, nothing) = (Visitor::new(session, end_of(limit)), Contents::default());
    let (engine, context) = session.engine().await?;
    let cookies = engine.cookies(context.as_ref()).await?.len();
    engine.clear_cookies(context.as_ref()).await?;
    let (in_use, mut left_out) = in_tabs::clear(session).await;
    let (places, has_forgotten) = session.settings.lock().places.latest_first();
    let mut origins = places.len();
    if !places.is_empty() && visitor.is_of_use().await? {
        for place in places {
            let is_in_use = in_use.contains(&place);
            let clearing = visitor
                .at(&place, |there| there.change_storage(&place.origin, Scope::ORIGIN, is_in_use, &nothing));
            let missed =
                clearing.await.unwrap_or_else(|reason| vec![Omission::of(Part::Storage, "", reason)]);
            origins -= usize::from(!missed.is_empty());
            left_out.extend(owned_by(&place, missed));
        }
    }
    if has_forgotten || session.uses_profile {
        left_out.push(Omission::of(Part::Storage, "", Reason::Unlisted));
    }
    Ok(ClearedState { cookies, origins, left_out })
}
