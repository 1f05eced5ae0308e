//! What holds for every tab of a session, later ones too: routes, emulation and a login.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use futures::future::{OptionFuture, join_all};
use percent_encoding::percent_decode_str;
use serde_json::json;
use url::Url;

use super::routes::Routes;
use super::{Actor, Answer, Session};
use crate::content::state::Storage;
use crate::engine::{Cookie, Emulation, Login, Page};
use crate::error::{Error, Result};

/// A busy tab takes the change once it is free.
const OTHER_TAB_PATIENCE: Duration = Duration::from_secs(2);
const MAX_ORIGINS: usize = 200;

#[derive(Default)]
pub struct Settings {
    pub routes: Routes,
    emulation: Emulation,
    login: Option<Login>,
    /// Where the session may have `localStorage`, which no browser lists. The latest comes last.
    pub origins: VecDeque<String>,
    /// What `state` has loaded, for an engine on which each tab has storage of its own.
    pub seeds: Storage,
    /// The cookies from a browser that was closed for being idle, until the next one has them.
    pub carried: Vec<Cookie>,
}

impl Settings {
    pub fn is_empty(&self) -> bool {
        self.routes.is_empty() && self.carried.is_empty() && self.emulation == Emulation::default()
    }

    pub fn note_origin(&mut self, url: &str) {
        let Some(url) = url.starts_with("http").then(|| Url::parse(url).ok()).flatten() else { return };
        let origin = url.origin().ascii_serialization();
        self.origins.retain(|known| *known != origin);
        self.origins.push_back(origin);
        self.origins.drain(..self.origins.len().saturating_sub(MAX_ORIGINS));
    }

    /// Every command leaves at the first poll, which is before a popup is let run.
    pub fn apply_to(&self, page: Arc<dyn Page>) -> impl Future<Output = Result<Arc<dyn Page>>> + use<> {
        let (intercepts, login) = (!self.routes.is_empty(), self.login.clone());
        let emulation = Some(self.emulation.clone()).filter(|emulation| *emulation != Emulation::default());
        async move {
            let (a, b, c) = futures::join!(
                OptionFuture::from(intercepts.then(|| page.intercept(true))),
                OptionFuture::from(login.as_ref().map(|login| page.offer_login(login))),
                OptionFuture::from(emulation.as_ref().map(|emulation| page.emulate(emulation))),
            );
            [a, b, c].into_iter().flatten().collect::<Result<()>>().map(|()| page)
        }
    }
}

impl Actor {
    pub(super) fn session(&self) -> Result<Arc<Session>> {
        self.live.session.upgrade().ok_or_else(|| Error::Lost("The session has been closed.".into()))
    }

    /// This tab first, whose failure is the call's.
    async fn on_every_page<F: Future<Output = Result<()>>>(
        &self,
        change: impl Fn(Arc<dyn Page>) -> F,
    ) -> Result<()> {
        change(self.page.clone()).await?;
        let tabs = self.session()?.live_tabs();
        let others = tabs.iter().filter(|tab| tab.id() != self.live.id);
        let changes = others.map(async |tab| change(tab.page().await?).await);
        let _ = tokio::time::timeout(OTHER_TAB_PATIENCE, join_all(changes)).await;
        Ok(())
    }

    pub async fn change_routes(&mut self, change: impl FnOnce(&mut Routes) -> Result<()>) -> Result<Answer> {
        let session = self.session()?;
        change(&mut session.settings.lock().routes)?;
        let on = !session.settings.lock().routes.is_empty();
        self.on_every_page(|page| async move { page.intercept(on).await }).await?;
        Ok(session.settings.lock().routes.describe().into())
    }

    pub async fn emulate(&mut self, sides: [Option<u32>; 2], mut change: Emulation) -> Result<Answer> {
        if sides != [None; 2] {
            let now: [u32; 2] = self.world.call(&self.page.main_frame(), "windowSize", json!(null)).await?;
            change.viewport = Some((sides[0].unwrap_or(now[0]), sides[1].unwrap_or(now[1])));
        }
        if let Some(zone) = &change.timezone
            && !self
                .world
                .call::<bool>(&self.page.main_frame(), "knowsTimeZone", json!({"timeZone": zone}))
                .await?
        {
            return Err(Error::Input("timezone must be the name of one, such as Europe/Berlin.".into()));
        }
        let change = &change;
        self.on_every_page(|page| async move { page.emulate(change).await }).await?;
        let session = self.session()?;
        let set = &mut session.settings.lock().emulation;
        set.take_over(change);
        let mut said = json!({
            "width": set.viewport.map(|size| size.0), "height": set.viewport.map(|size| size.1),
            "color_scheme": set.dark.map(|dark| if dark { "dark" } else { "light" }),
            "locale": set.locale, "timezone": set.timezone, "user_agent": set.user_agent, "offline": set.offline,
        });
        said.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
        Ok(said.into())
    }

    /// Takes a user and password out of a URL, where the page could read them, and keeps them for its origin.
    pub(super) async fn take_login(&mut self, url: &mut Url) -> Result<()> {
        if url.username().is_empty() && url.password().is_none() {
            return Ok(());
        }
        let origin = url.origin().ascii_serialization();
        let [user, password] = [url.username(), url.password().unwrap_or_default()]
            .map(|part| self.options().secrets.fill(&percent_decode_str(part).decode_utf8_lossy(), &origin));
        let _ = (url.set_username(""), url.set_password(None));
        let login = &Login { origin, user: user?, password: password? };
        self.on_every_page(|page| async move { page.offer_login(login).await }).await?;
        self.session()?.settings.lock().login = Some(login.clone());
        Ok(())
    }
}
