//! Saving, loading, listing and clearing a session's cookies and `localStorage`.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

use serde_json::{Value, json};
use url::Url;

use super::live::Live;
use super::read::paginate;
use super::world::World;
use super::{Actor, Answer, Session};
use crate::content::state::{Storage, Stored};
use crate::content::text::{count, quote_clipped};
use crate::engine::{Abilities, Cookie};
use crate::error::{Error, Result};
use crate::policy::files::Files;
use crate::policy::mask::MASK;

const OTHER_TAB_PATIENCE: Duration = Duration::from_secs(1);

type Entries = Vec<(String, String)>;

#[derive(Clone, Copy)]
enum Change<'a> {
    None,
    Add(&'a Entries),
    Clear,
}

/// What the page's storage holds afterwards. `None` if the page is not at `origin`.
async fn exchange(world: &World, origin: &str, change: Change<'_>) -> Result<Option<Entries>> {
    let add = if let Change::Add(entries) = change { entries.as_slice() } else { &[] };
    let options = json!({"origin": origin, "add": add, "clear": matches!(change, Change::Clear)});
    world.call(&world.page.main_frame(), "useStorage", options).await
}

/// Opens an empty page at `url` without asking its server, and works on the storage there.
async fn exchange_at(world: &World, live: &Live, url: &Url, change: Change<'_>) -> Result<Entries> {
    /// A cancelled call must not leave its tab answering everything with nothing.
    struct Blank<'a>(&'a Live);
    impl Drop for Blank<'_> {
        fn drop(&mut self) {
            self.0.change(|state| state.blank = false);
        }
    }
    let commits = live.change(|state| {
        state.blank = true;
        state.commits
    });
    let _blank = Blank(live);
    world.page.intercept(true).await?;
    world.page.navigate(url.as_str()).await?;
    live.until(|state| state.commits > commits && state.navigating.is_none() && state.url != "about:blank")
        .await;
    let origin = url.origin().ascii_serialization();
    let unreachable = || Error::Refused(format!("The browser does not open the storage of {origin}."));
    exchange(world, &origin, change).await?.ok_or_else(unreachable)
}

impl Actor {
    /// Gives what each origin holds afterwards, leaving out those that hold nothing.
    async fn change_storage(
        &self,
        session: &Arc<Session>,
        changes: Vec<(&String, Change<'_>)>,
    ) -> Result<Storage> {
        let mut held = Storage::new();
        if !self.world.can(Abilities::SHARED_STORAGE) {
            held = session.settings.lock().seeds.clone();
            for page in session.live_tabs().iter().filter_map(|tab| tab.open_page()) {
                let world = World::new(page, self.options().tree);
                for &(origin, change) in &changes {
                    let found =
                        tokio::time::timeout(OTHER_TAB_PATIENCE, exchange(&world, origin, change)).await;
                    held.extend(found.unwrap_or(Ok(None))?.map(|entries| (origin.clone(), entries)));
                }
            }
        } else if !changes.is_empty() {
            let scratch = session.scratch_tab();
            let world = World::new(scratch.page().await?, self.options().tree);
            for (origin, change) in changes {
                // A service worker is unlikely to answer for this path.
                let Ok(url) = Url::parse(origin).and_then(|origin| origin.join("/robots.txt")) else {
                    continue;
                };
                held.insert(origin.clone(), exchange_at(&world, &scratch.live, &url, change).await?);
            }
        }
        held.retain(|_, entries| !entries.is_empty());
        Ok(held)
    }

    /// Where each tab has storage of its own, a tab gets what was loaded as it first opens that origin.
    pub(super) async fn seed_storage(&mut self, url: &Url) -> Result<()> {
        let (session, origin) = (self.session()?, url.origin().ascii_serialization());
        let seeds = session.settings.lock().seeds.get(&origin).cloned();
        let Some(seeds) = seeds.filter(|seeds| self.seeded.get(&origin) != Some(seeds)) else {
            return Ok(());
        };
        let change = if seeds.is_empty() { Change::Clear } else { Change::Add(&seeds) };
        exchange_at(&self.world, &self.live, url, change).await?;
        self.seeded.insert(origin, seeds);
        let intercepts = !session.settings.lock().routes.is_empty();
        self.page.intercept(intercepts).await
    }

    pub async fn save_state(&mut self, path: &Path) -> Result<Answer> {
        if path.metadata().is_ok_and(|file| file.len() > 0) && Stored::parse(&Files::read(path)?).is_err() {
            return Err(Error::File(format!(
                "{} holds something else. Choose another path.",
                path.display()
            )));
        }
        let session = self.session()?;
        let (engine, context) = session.engine().await?;
        let origins = session.settings.lock().origins.clone();
        let storage = self
            .change_storage(&session, origins.iter().map(|origin| (origin, Change::None)).collect())
            .await?;
        let stored =
            Stored { cookies: engine.cookies(context.as_ref()).await?, storage, has_databases: false };
        Files::write(path, format!("{:#}\n", stored.to_json()).as_bytes())?;
        Ok(json!({"saved_to": path.to_string_lossy(), "cookies": stored.cookies.len(), "origins": stored.storage.len()}).into())
    }

    pub async fn load_state(&mut self, path: &Path) -> Result<Answer> {
        let Stored { cookies, storage, has_databases } = Stored::parse(&Files::read(path)?)
            .map_err(|flaw| Error::Input(format!("Nothing was loaded. {}, {flaw}.", path.display())))?;
        let now = UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64();
        let (fresh, expired): (Vec<_>, _) =
            cookies.into_iter().partition(|cookie| cookie.expires.is_none_or(|at| at > now));
        let session = self.session()?;
        let (engine, context) = session.engine().await?;
        // One cookie that the browser will not take fails them all.
        if engine.set_cookies(context.as_ref(), &fresh).await.is_err() {
            for cookie in fresh.chunks(1) {
                let _ = engine.set_cookies(context.as_ref(), cookie).await;
            }
        }
        let held = engine.cookies(context.as_ref()).await?;
        let is_held = |cookie: &&Cookie| {
            held.iter().any(|other| {
                (&other.name, &other.value, &other.path) == (&cookie.name, &cookie.value, &cookie.path)
                    && other.domain.trim_start_matches('.') == cookie.domain.trim_start_matches('.')
            })
        };
        let (taken, refused): (Vec<_>, Vec<_>) = fresh.iter().partition(is_held);
        self.remember(&session, storage.clone());
        self.change_storage(
            &session,
            storage.iter().map(|(origin, entries)| (origin, Change::Add(entries))).collect(),
        )
        .await?;
        let mut said = format!(
            "loaded {} and the localStorage of {}. Pages that are open use them after refresh.",
            count(taken.len(), "cookie"),
            count(storage.len(), "origin")
        );
        for (cookies, why) in [(expired.iter().collect(), "expired"), (refused, "not taken by the browser")] {
            let named: Vec<_> =
                cookies.iter().take(10).map(|cookie: &&Cookie| quote_clipped(&cookie.name, 40)).collect();
            if !named.is_empty() {
                said += &format!("\n{} {why}: {}", count(cookies.len(), "cookie"), named.join(", "));
            }
        }
        if has_databases {
            said += "\nThe file's IndexedDB data was not loaded.";
        }
        let is_in_vain = taken.is_empty() && storage.is_empty() && said.contains('\n');
        if is_in_vain { Err(Error::Refused(said)) } else { Ok(said.into()) }
    }

    fn remember(&self, session: &Session, storage: Storage) {
        let mut settings = session.settings.lock();
        storage.keys().for_each(|origin| settings.note_origin(origin));
        if !self.world.can(Abilities::SHARED_STORAGE) {
            settings.seeds.extend(storage);
        }
    }

    pub async fn list_cookies(&mut self, offset: usize) -> Result<Answer> {
        let (engine, context) = self.session()?.engine().await?;
        let mut cookies = engine.cookies(context.as_ref()).await?;
        cookies.sort_by(|a, b| (&a.domain, &a.name).cmp(&(&b.domain, &b.name)));
        cookies.iter_mut().for_each(|cookie| cookie.value = MASK.into());
        let Value::Array(listed) = Stored { cookies, ..Stored::default() }.to_json()["cookies"].take() else {
            return Err(Error::Stale);
        };
        Ok(paginate("cookies", listed, offset, 100).into())
    }

    pub async fn clear_state(&mut self) -> Result<Answer> {
        let session = self.session()?;
        if session.is_in_users_browser() {
            return Err(Error::Refused(
                "This would sign the attached browser's user out of every site. For a clean start, name a new session."
                    .into(),
            ));
        }
        let (engine, context) = session.engine().await?;
        let cookies = engine.cookies(context.as_ref()).await?.len();
        engine.clear_cookies(context.as_ref()).await?;
        let origins = session.settings.lock().origins.clone();
        self.remember(&session, origins.iter().map(|origin| (origin.clone(), Entries::new())).collect());
        self.change_storage(&session, origins.iter().map(|origin| (origin, Change::Clear)).collect()).await?;
        Ok(format!(
            "cleared {} and the localStorage of {}",
            count(cookies, "cookie"),
            count(origins.len(), "origin")
        )
        .into())
    }
}
