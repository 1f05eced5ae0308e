//! What a page is told of its device, its place and its network.

use futures::future::{join_all, try_join_all};
use serde_json::{Value, json};
use url::Url;

use super::page::BidiPage;
use crate::engine::{Abilities, Emulation};
use crate::error::{Error, Result};
use crate::wire::Pending;

impl BidiPage {
    pub(super) async fn change_emulation(&self, change: &Emulation) -> Result<()> {
        if change.dark.is_some() {
            return Err(Abilities::COLOR_SCHEME.refusal());
        }
        if change.throttle.is_some_and(|throttle| throttle.speed.is_some()) {
            return Err(Error::Unsupported(
                "This engine cannot throttle. --engine chromium can do it.".into(),
            ));
        }
        let (before, url) = {
            let state = self.state.lock();
            (state.emulation.clone(), state.url.clone())
        };
        let mut now = before.clone();
        now.take_over(change);
        let send = |method, name: &str, value: Value| {
            self.connection.send(None, method, json!({name: value, "contexts": [&*self.id]}))
        };
        let text = |method, name, value: &Option<String>| Some(send(method, name, value.as_deref()?.into()));
        let sent = [
            change.viewport.map(|viewport| self.resize(viewport)),
            change.device.map(|device| {
                self.send("browsingContext.setViewport", json!({"devicePixelRatio": device.pixel_ratio}))
            }),
            text("emulation.setLocaleOverride", "locale", &change.locale),
            text("emulation.setTimezoneOverride", "timezone", &change.timezone),
            (change.user_agent.is_some() || change.device.is_some())
                .then(|| send("emulation.setUserAgentOverride", "userAgent", self.user_agent(&now).into())),
            change.offline.map(|offline| {
                let conditions = if offline { json!({"type": "offline"}) } else { Value::Null };
                send("emulation.setNetworkConditions", "networkConditions", conditions)
            }),
            change.location.map(|(latitude, longitude)| {
                let place = json!({"latitude": latitude, "longitude": longitude});
                send("emulation.setGeolocationOverride", "coordinates", place)
            }),
        ];
        try_join_all(sent.into_iter().flatten()).await?;
        let origins = self.state.lock().permitted_origins.clone();
        let mut sent: Vec<_> =
            origins.iter().flat_map(|origin| self.set_permissions(origin, &before, &now)).collect();
        self.state.lock().emulation = now;
        sent.extend(self.permit_origin(&url));
        // Firefox knows only some of the permissions.
        join_all(sent).await;
        Ok(())
    }

    fn user_agent(&self, emulation: &Emulation) -> Option<String> {
        let of_device = || emulation.device?.user_agent(self.bidi.upgrade()?.version.get()?);
        emulation.user_agent.clone().or_else(of_device)
    }

    /// BiDi grants a permission to one origin, so each gets them as the tab first goes there.
    pub(super) fn permit_origin(&self, url: &str) -> Vec<Pending> {
        let Some(url) = Url::parse(url).ok().filter(|url| url.scheme().starts_with("http")) else {
            return Vec::new();
        };
        let (origin, none) = (url.origin().ascii_serialization(), Emulation::default());
        let emulation = self.state.lock().emulation.clone();
        let grants_any = emulation.permissions_since(&none).next().is_some();
        let is_new = grants_any && self.state.lock().permitted_origins.insert(origin.clone());
        if is_new { self.set_permissions(&origin, &none, &emulation) } else { Vec::new() }
    }

    fn set_permissions(&self, origin: &str, before: &Emulation, now: &Emulation) -> Vec<Pending> {
        let user_context =
            self.state.lock().user_context.clone().unwrap_or_else(|| super::OWN_PROFILE.into());
        let set = |(name, granted)| {
            let state = if granted { "granted" } else { "prompt" };
            let params = json!({"descriptor": {"name": name}, "state": state, "origin": origin, "userContext": user_context});
            self.connection.send(None, "permissions.setPermission", params)
        };
        now.permissions_since(before).map(set).collect()
    }
}
