//! Request interception, HTTP logins and emulation.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use futures::future::join_all;
use hyper::StatusCode;
use serde_json::{Value, json};
use tokio::time::timeout;

use super::navigation::TOP;
use super::page::JugglerPage;
use crate::engine::{Decision, Emulation, Headers, Interception, Login, PausedRequest, Request};
use crate::error::{Error, Result};
use crate::timing::TIMING;

/// The overrides that belong to the page. The others belong to its context.
#[derive(Default)]
pub(super) struct JugglerOverrides {
    intercepts: bool,
    viewport: Option<(u32, u32)>,
    /// All that its context has been given through it.
    emulation: Emulation,
}

impl JugglerPage {
    pub(super) async fn switch_interception(&self, on: bool) -> Result<()> {
        self.change(|state| state.overrides.intercepts = on);
        let juggler = self.juggler()?;
        let pages = juggler.registry.lock().pages_of(self.context.as_ref());
        // For the whole context, since a popup does not wait before it makes its first request.
        let enabled = pages.iter().any(|page| page.read(|state| state.overrides.intercepts));
        let params = json!({"enabled": enabled});
        juggler.send_in(self.context.as_ref(), "Browser.setRequestInterception", params).done().await
    }

    pub(super) fn request_paused(&self, id: &str, request: &Request) {
        let Request { method, url, headers, .. } = request;
        let paused = PausedRequest {
            method: method.clone(),
            url: url.clone(),
            headers: headers.clone(),
            ..Default::default()
        };
        let decision = self.observer().map(|observer| observer.interception(paused));
        let list = |headers: Headers| {
            headers.into_iter().map(|(name, value)| json!({"name": name, "value": value})).collect::<Value>()
        };
        match decision.unwrap_or(Decision::Now(Interception::Pass)) {
            Decision::Now(Interception::Pass) => {
                self.send("Network.resumeInterceptedRequest", json!({"requestId": id}))
            }
            Decision::Now(Interception::PassWith(headers)) => self
                .send("Network.resumeInterceptedRequest", json!({"requestId": id, "headers": list(headers)})),
            // Only a guard decides later, and this engine keeps none.
            Decision::Now(Interception::Block) | Decision::Later(_) => self.send(
                "Network.abortInterceptedRequest",
                json!({"requestId": id, "errorCode": "blockedbyclient"}),
            ),
            Decision::Now(Interception::Fulfil { status, headers, body }) => {
                let phrase = StatusCode::from_u16(status).ok().and_then(|status| status.canonical_reason());
                let params = json!({
                    "requestId": id, "status": status, "statusText": phrase.unwrap_or_default(), "headers": list(headers),
                    "base64body": BASE64_STANDARD.encode(body.as_bytes()),
                });
                self.send("Network.fulfillInterceptedRequest", params)
            }
        };
    }

    pub(super) async fn keep_login(&self, login: &Login) -> Result<()> {
        let juggler = self.juggler()?;
        let one = json!({"username": login.user, "password": login.password, "origin": login.origin});
        let offer = |credentials: Value| {
            juggler.send_in(
                self.context.as_ref(),
                "Browser.setHTTPCredentials",
                json!({"credentials": credentials}),
            )
        };
        match offer(one.clone()).done().await {
            // Playwright's newer builds take a list.
            Err(Error::Protocol { .. }) => offer(json!([one])).done().await,
            other => other,
        }
    }

    pub(super) async fn change_emulation(&self, change: &Emulation) -> Result<()> {
        let juggler = self.juggler()?;
        let of_identity =
            [("user_agent", &change.user_agent), ("locale", &change.locale), ("timezone", &change.timezone)];
        if let Some((name, _)) = of_identity.iter().find(|(_, value)| juggler.has_identity && value.is_some())
        {
            return Err(Error::Unsupported(format!(
                "{name} is part of this browser's identity, which an override would contradict. Start jmcp with \
                 a --fingerprint that has the value."
            )));
        }
        if change.device.is_some() || change.throttle.is_some() {
            return Err(Error::Unsupported(
                "This engine cannot emulate a device or throttle. --engine chromium can do it.".into(),
            ));
        }
        let mut now = self.read(|state| state.overrides.emulation.clone());
        now.take_over(change);
        if let Some(zone) = &change.timezone {
            self.check_time_zone(zone).await?;
        }
        if let Some(viewport) = change.viewport {
            self.resize(viewport).await?;
        }
        let set = |method, name: &str, value: Value| {
            juggler.send_in(self.context.as_ref(), method, json!({name: value}))
        };
        let named = |method, name, value: &Option<String>| Some(set(method, name, value.as_deref()?.into()));
        let sent = [
            change.dark.map(|dark| {
                set("Browser.setColorScheme", "colorScheme", if dark { "dark" } else { "light" }.into())
            }),
            change.offline.map(|off| {
                set("Browser.setOnlineOverride", "override", if off { "offline" } else { "online" }.into())
            }),
            named("Browser.setUserAgentOverride", "userAgent", &change.user_agent),
            named("Browser.setTimezoneOverride", "timezoneId", &change.timezone),
            named("Browser.setLocaleOverride", "locale", &change.locale),
            change.locale.as_ref().map(|locale| {
                set(
                    "Browser.setExtraHTTPHeaders",
                    "headers",
                    json!([{"name": "Accept-Language", "value": locale}]),
                )
            }),
            change.location.map(|(latitude, longitude)| {
                set(
                    "Browser.setGeolocationOverride",
                    "geolocation",
                    json!({"latitude": latitude, "longitude": longitude}),
                )
            }),
            (change.location.is_some() || change.permissions.is_some()).then(|| {
                let known = [("geolocation", "geo"), ("notifications", "desktop-notification")];
                let granted: Value =
                    known.into_iter().filter(|(name, _)| now.grants(name)).map(|(_, own)| own).collect();
                let params = json!({"origin": "*", "permissions": granted});
                juggler.send_in(self.context.as_ref(), "Browser.grantPermissions", params)
            }),
        ];
        self.change(|state| state.overrides.emulation = now);
        let replies = join_all(
            sent.into_iter().flatten().map(|command| command.within::<()>(TIMING.other_tab_setting)),
        )
        .await;
        replies.into_iter().flatten().collect()
    }

    /// The browser takes any name, and then opens no more pages in that context.
    async fn check_time_zone(&self, zone: &str) -> Result<()> {
        match timeout(TIMING.other_tab_setting, self.ask(&TOP.into(), "knowsTimeZone", vec![zone.into()]))
            .await
        {
            Ok(Ok(Value::Bool(false))) => Err(Error::Input(
                "timezone is not one that the browser knows. Give a name such as Europe/Oslo.".into(),
            )),
            _ => Ok(()),
        }
    }

    pub(super) async fn resize(&self, viewport: (u32, u32)) -> Result<()> {
        let set = |viewport: Option<(u32, u32)>| {
            let size = viewport.map(|(width, height)| json!({"width": width, "height": height}));
            self.send("Page.setViewportSize", json!({"viewportSize": size}))
        };
        self.come_forward().await;
        match set(Some(viewport)).within::<()>(TIMING.viewport_resize).await {
            Some(reply) => reply?,
            None if self.juggler()?.has_identity => {
                set(self.read(|state| state.overrides.viewport));
                return Err(Error::Unsupported(
                    "The page did not take that size: the size of the window is part of this browser's identity. \
                     Start jmcp with a --fingerprint that has the size."
                        .into(),
                ));
            }
            // A busy page takes it later.
            None => {}
        }
        self.change(|state| state.overrides.viewport = Some(viewport));
        Ok(())
    }

    /// For the page that has taken the place of a crashed one.
    pub(super) async fn restore_overrides(&self, overrides: JugglerOverrides) -> Result<()> {
        self.change(|state| state.overrides.intercepts = overrides.intercepts);
        if let Some(observer) = self.observer() {
            self.observe(observer);
        }
        match overrides.viewport {
            Some(viewport) => self.resize(viewport).await,
            None => Ok(()),
        }
    }
}
