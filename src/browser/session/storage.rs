//! Reading, loading and clearing a session's cookies and `localStorage`.

use std::time::UNIX_EPOCH;

use url::Url;

use super::Session;
use crate::browser::answer::LoadedState;
use crate::browser::page::{PageHelper, TreeCache};
use crate::browser::tab::TabState;
use crate::content::state::{Storage, Stored};
use crate::engine::{Abilities, Cookie};
use crate::error::{Error, ErrorKind, Result};
use crate::timing::TIMING;

type Entries = Vec<(String, String)>;

#[derive(Clone, Copy)]
enum Change<'a> {
    None,
    Add(&'a Entries),
    Clear,
}

/// What the page's storage holds afterwards. `None` if the page is not at `origin`.
async fn exchange(helper: &PageHelper, origin: &str, change: Change<'_>) -> Result<Option<Entries>> {
    let add = if let Change::Add(entries) = change { entries.as_slice() } else { &[] };
    helper.in_top_frame().use_storage(origin, add, matches!(change, Change::Clear)).await
}

/// Opens an empty page at `url` without asking its server. It leaves interception on.
pub async fn open_blank(helper: &PageHelper, tab: &TabState, url: &Url) -> Result<()> {
    let (commits, _blank) = (tab.read(|facts| facts.navigation.commits), tab.serve_blank());
    helper.page().intercept(true).await?;
    helper.page().navigate(url.as_str()).await?;
    tab.until(|facts| {
        let navigation = &facts.navigation;
        navigation.commits > commits && !navigation.is_leaving() && navigation.url != "about:blank"
    })
    .await;
    Ok(())
}

/// Works on the storage of an empty page at `url`.
async fn exchange_at(helper: &PageHelper, tab: &TabState, url: &Url, change: Change<'_>) -> Result<Entries> {
    open_blank(helper, tab, url).await?;
    let origin = url.origin().ascii_serialization();
    let unreachable =
        || ErrorKind::Protocol.error(format!("The browser does not open the storage of {origin}."));
    exchange(helper, &origin, change).await?.ok_or_else(unreachable)
}

/// Gives what each origin holds afterwards, leaving out those that hold nothing.
async fn change_storage(
    session: &Session,
    own: &PageHelper,
    changes: Vec<(&String, Change<'_>)>,
) -> Result<Storage> {
    let (mut held, source) = (Storage::new(), Some(own.source()));
    if !own.can(Abilities::SHARED_STORAGE) {
        held = session.settings.lock().seeds.clone();
        for page in session.live_tabs().iter().filter_map(|tab| tab.open_page()) {
            let helper = PageHelper::new(page, source);
            for &(origin, change) in &changes {
                let found =
                    tokio::time::timeout(TIMING.other_tab_storage, exchange(&helper, origin, change)).await;
                held.extend(found.unwrap_or(Ok(None))?.map(|entries| (origin.clone(), entries)));
            }
        }
    } else if !changes.is_empty() {
        let scratch = session.scratch_tab();
        let helper = PageHelper::new(scratch.page().await?, source);
        for (origin, change) in changes {
            // A service worker is unlikely to answer for this path.
            let Ok(url) = Url::parse(origin).and_then(|origin| origin.join("/robots.txt")) else { continue };
            held.insert(origin.clone(), exchange_at(&helper, scratch.state(), &url, change).await?);
        }
    }
    held.retain(|_, entries| !entries.is_empty());
    Ok(held)
}

/// Where each tab has storage of its own, a tab gets what was loaded as it first opens that origin.
/// `seeded` is what it has got so far.
pub async fn seed(session: &Session, own: &TreeCache, seeded: &mut Storage, url: &Url) -> Result<()> {
    let origin = url.origin().ascii_serialization();
    let seeds = session.settings.lock().seeds.get(&origin).cloned();
    let Some(seeds) = seeds.filter(|seeds| seeded.get(&origin) != Some(seeds)) else { return Ok(()) };
    let change = if seeds.is_empty() { Change::Clear } else { Change::Add(&seeds) };
    exchange_at(own.helper(), own.tab(), url, change).await?;
    seeded.insert(origin, seeds);
    let intercepts = session.settings.lock().intercepts();
    own.helper().page().intercept(intercepts).await
}

fn remember(session: &Session, own: &PageHelper, storage: Storage) {
    let mut settings = session.settings.lock();
    storage.keys().for_each(|origin| settings.note_origin(origin));
    if !own.can(Abilities::SHARED_STORAGE) {
        settings.seeds.extend(storage);
    }
}

pub async fn cookies(session: &Session) -> Result<Vec<Cookie>> {
    let (engine, context) = session.engine().await?;
    engine.cookies(context.as_ref()).await
}

pub async fn read(session: &Session, own: &PageHelper) -> Result<Stored> {
    let origins = session.settings.lock().origins.clone();
    let storage =
        change_storage(session, own, origins.iter().map(|origin| (origin, Change::None)).collect()).await?;
    Ok(Stored { cookies: cookies(session).await?, storage, ..Stored::default() })
}

pub async fn load(session: &Session, own: &PageHelper, stored: Stored) -> Result<LoadedState> {
    let Stored { cookies, storage, has_databases, partitioned } = stored;
    let now = UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64();
    let (fresh, expired): (Vec<_>, _) =
        cookies.into_iter().partition(|cookie| cookie.expires.is_none_or(|at| at > now));
    let (engine, context) = session.engine().await?;
    // One cookie that the browser will not take fails them all.
    if engine.set_cookies(context.as_ref(), &fresh).await.is_err() {
        for cookie in fresh.chunks(1) {
            let _ = engine.set_cookies(context.as_ref(), cookie).await;
        }
    }
    let held = engine.cookies(context.as_ref()).await?;
    let is_held = |cookie: &Cookie| {
        held.iter().any(|other| {
            (&other.name, &other.value, &other.path) == (&cookie.name, &cookie.value, &cookie.path)
                && other.domain.trim_start_matches('.') == cookie.domain.trim_start_matches('.')
        })
    };
    let (taken, refused): (Vec<_>, _) = fresh.into_iter().partition(is_held);
    remember(session, own, storage.clone());
    change_storage(
        session,
        own,
        storage.iter().map(|(origin, entries)| (origin, Change::Add(entries))).collect(),
    )
    .await?;
    let [expired, refused] =
        [expired, refused].map(|cookies| cookies.into_iter().map(|cookie| cookie.name).collect());
    Ok(LoadedState {
        cookies: taken.len(),
        origins: storage.len(),
        expired,
        refused,
        partitioned,
        has_databases,
    })
}

/// Gives how many cookies, and the storage of how many origins, were cleared.
pub async fn clear(session: &Session, own: &PageHelper) -> Result<(usize, usize)> {
    if session.is_in_users_browser() {
        return Err(Error::Blocked(
            "This would sign the attached browser's user out of every site. For a clean start, name a new session.".into(),
        ));
    }
    let (engine, context) = session.engine().await?;
    let cookies = engine.cookies(context.as_ref()).await?.len();
    engine.clear_cookies(context.as_ref()).await?;
    let origins = session.settings.lock().origins.clone();
    remember(session, own, origins.iter().map(|origin| (origin.clone(), Entries::new())).collect());
    change_storage(session, own, origins.iter().map(|origin| (origin, Change::Clear)).collect()).await?;
    Ok((cookies, origins.len()))
}
