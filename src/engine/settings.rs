//! What a session puts into a browser: cookies, a login, answers to requests, and emulation.

use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SameSite {
    Strict,
    Lax,
    None,
}

impl SameSite {
    pub fn name(self) -> &'static str {
        match self {
            Self::Strict => "Strict",
            Self::Lax => "Lax",
            Self::None => "None",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        [Self::Strict, Self::Lax, Self::None].into_iter().find(|kind| kind.name().eq_ignore_ascii_case(name))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Cookie {
    pub name: String,
    pub value: String,
    /// With a leading dot it holds for subdomains too.
    pub domain: String,
    pub path: String,
    /// Seconds since 1970. `None` ends with the browser.
    pub expires: Option<f64>,
    pub http_only: bool,
    pub secure: bool,
    /// `None` leaves it to the browser.
    pub same_site: Option<SameSite>,
}

/// For HTTP authentication.
#[derive(Clone, PartialEq)]
pub struct Login {
    /// Such as `https://example.com:8443`.
    pub origin: String,
    pub user: String,
    pub password: String,
}

/// What becomes of an intercepted request.
#[derive(Clone, Debug, PartialEq)]
pub enum Interception {
    Pass,
    Block,
    Fulfil { status: u16, headers: super::Headers, body: Arc<str> },
}

/// What is `None` stays as it is.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Emulation {
    pub viewport: Option<(u32, u32)>,
    pub dark: Option<bool>,
    pub locale: Option<String>,
    pub timezone: Option<String>,
    pub user_agent: Option<String>,
    pub offline: Option<bool>,
}

impl Emulation {
    pub fn take_over(&mut self, change: &Self) {
        *self = Self {
            viewport: change.viewport.or(self.viewport),
            dark: change.dark.or(self.dark),
            locale: change.locale.clone().or(self.locale.take()),
            timezone: change.timezone.clone().or(self.timezone.take()),
            user_agent: change.user_agent.clone().or(self.user_agent.take()),
            offline: change.offline.or(self.offline),
        };
    }

    pub fn is_only_viewport(&self) -> bool {
        *self == Self { viewport: self.viewport, ..Self::default() }
    }
}
