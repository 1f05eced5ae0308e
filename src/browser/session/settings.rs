//! What holds for every tab of a session, later ones too: routes, emulation and a login.

use std::sync::Arc;

use futures::future::{OptionFuture, join_all};
use percent_encoding::percent_decode_str;
use url::Url;

use super::Session;
use super::routes::Routes;
use super::storage::{Carried, Places, Seeds};
use crate::browser::answer::RouteRule;
use crate::browser::page::TreeCache;
use crate::content::state::{Omission, Part, Reason};
use crate::engine::{Emulation, Login, Page};
use crate::error::{Error, Result};
use crate::policy::headers::ExtraHeaders;
use crate::timing::TIMING;

#[derive(Default)]
pub(super) struct Settings {
    pub routes: Routes,
    pub headers: ExtraHeaders,
    emulation: Emulation,
    login: Option<Login>,
    pub places: Places,
    pub seeds: Seeds,
    pub carried: Carried,
}

impl Settings {
    pub fn is_empty(&self) -> bool {
        !self.intercepts() && self.carried.is_empty() && self.emulation == Emulation::default()
    }

    /// Whether every request must be looked at.
    pub fn intercepts(&self) -> bool {
        !self.routes.is_empty() || !self.headers.headers.is_empty()
    }

    /// How pages are to look, without anything that could tell who the user is.
    pub fn signed_out(&self) -> Self {
        Self { emulation: Emulation { permissions: None, ..self.emulation.clone() }, ..Self::default() }
    }

    pub fn login_origin(&self) -> Option<&str> {
        self.login.as_ref().map(|login| &*login.origin)
    }

    /// What ends with this process, since no file holds it.
    pub fn of_this_process(&self) -> impl Iterator<Item = Omission> {
        let is_set_up = !self.routes.is_empty() || self.emulation != Emulation::default();
        let login =
            self.login_origin().map(|origin| Omission::of(Part::HttpLogin, origin, Reason::Unsupported));
        login.into_iter().chain(is_set_up.then(|| Omission::of(Part::Settings, "", Reason::Unsupported)))
    }

    /// Every command leaves at the first poll, which is before a popup is let run.
    pub fn apply_to(&self, page: Arc<dyn Page>) -> impl Future<Output = Result<Arc<dyn Page>>> + use<> {
        let (intercepts, login) = (self.intercepts(), self.login.clone());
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

/// The caller's own tab comes first, and its failure is the call's.
async fn on_every_page<F: Future<Output = Result<()>>>(
    session: &Session,
    own: &TreeCache,
    change: impl Fn(Arc<dyn Page>) -> F,
) -> Result<()> {
    change(own.helper().page().clone()).await?;
    let tabs = session.live_tabs();
    let others = tabs.iter().filter(|tab| tab.id() != own.tab().id());
    let changes = others.map(async |tab| change(tab.page().await?).await);
    let _ = tokio::time::timeout(TIMING.other_tab_setting, join_all(changes)).await;
    Ok(())
}

/// Gives the rules that are then in force.
pub async fn change_routes(
    session: &Session,
    own: &TreeCache,
    change: impl FnOnce(&mut Routes) -> Result<()>,
) -> Result<Vec<RouteRule>> {
    change(&mut session.settings.lock().routes)?;
    let on = session.settings.lock().intercepts();
    on_every_page(session, own, |page| async move { page.intercept(on).await }).await?;
    Ok(session.settings.lock().routes.rules())
}

/// With `None`, it only gives those that are in force.
pub async fn change_headers(
    session: &Session,
    own: &TreeCache,
    headers: Option<ExtraHeaders>,
) -> Result<ExtraHeaders> {
    if let Some(mut headers) = headers {
        own.tab().read(|facts| headers.bind(&facts.navigation.url));
        session.settings.lock().headers = headers;
        let on = session.settings.lock().intercepts();
        on_every_page(session, own, |page| async move { page.intercept(on).await }).await?;
    }
    Ok(session.settings.lock().headers.clone())
}

/// Headers that were set before any page was open belong to the site of the first.
pub fn bind_headers(session: &Session, url: &Url) {
    session.settings.lock().headers.bind(url.as_str());
}

/// A permission holds for every page of its context, and a person's clipboard for all of their programs.
fn check_permissions(session: &Session, change: &Emulation) -> Result<()> {
    let why = if session.is_in_users_browser()
        && change.permissions_since(&Emulation::default()).next().is_some()
    {
        "That would hold for the attached browser's user in every tab. Name a new session for it."
    } else if change.grants("clipboard-read") && session.common.options.origin.is_shared_with_person() {
        "clipboard-read would show a person's own clipboard. It needs a browser that jmcp launches without a window."
    } else {
        return Ok(());
    };
    Err(Error::Blocked(why.into()))
}

/// `sides` are the width and the height. Gives all that is then emulated.
pub async fn emulate(
    session: &Session,
    own: &TreeCache,
    sides: [Option<u32>; 2],
    mut change: Emulation,
) -> Result<Emulation> {
    let document = own.helper().in_top_frame();
    if sides != [None; 2] {
        let now = match change.viewport {
            Some(of_device) => of_device,
            None => document.window_size().await?.into(),
        };
        change.viewport = Some((sides[0].unwrap_or(now.0), sides[1].unwrap_or(now.1)));
    }
    check_permissions(session, &change)?;
    if let Some(zone) = &change.timezone
        && !document.knows_time_zone(zone).await?
    {
        return Err(Error::Input("timezone must be the name of one, such as Europe/Berlin.".into()));
    }
    let change = &change;
    on_every_page(session, own, |page| async move { page.emulate(change).await }).await?;
    let set = &mut session.settings.lock().emulation;
    set.take_over(change);
    Ok(set.clone())
}

/// Takes a user and password out of a URL, where the page could read them, and keeps them for its origin.
pub async fn take_login(session: &Session, own: &TreeCache, url: &mut Url) -> Result<()> {
    if url.username().is_empty() && url.password().is_none() {
        return Ok(());
    }
    let (origin, secrets) = (url.origin().ascii_serialization(), &session.common.options.secrets.now());
    let [user, password] = [url.username(), url.password().unwrap_or_default()]
        .map(|part| secrets.fill(&percent_decode_str(part).decode_utf8_lossy(), &origin));
    let _ = (url.set_username(""), url.set_password(None));
    let login = &Login { origin, user: user?, password: password? };
    on_every_page(session, own, |page| async move { page.offer_login(login).await }).await?;
    session.settings.lock().login = Some(login.clone());
    Ok(())
}
