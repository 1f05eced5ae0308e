//! What a session puts into a browser: cookies, a login and emulation.

use super::{Device, Throttle};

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
    pub partition: Option<CookiePartition>,
}

/// A partitioned cookie is sent only under pages of one site.
#[derive(Clone, Debug, PartialEq)]
pub struct CookiePartition {
    /// Such as `https://example.com`. `None` if the browser does not tell.
    pub top_site: Option<String>,
    /// It is for frames that are of another site than the top, or that lie inside one that is.
    pub is_cross_site: bool,
}

/// For HTTP authentication.
#[derive(Clone, PartialEq)]
pub struct Login {
    /// Such as `https://example.com:8443`.
    pub origin: String,
    pub user: String,
    pub password: String,
}

/// Those that can be granted.
pub const PERMISSIONS: [&str; 7] =
    ["geolocation", "notifications", "camera", "microphone", "clipboard-read", "clipboard-write", "midi"];

/// What is `None` stays as it is.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Emulation {
    pub viewport: Option<(u32, u32)>,
    pub dark: Option<bool>,
    pub locale: Option<String>,
    pub timezone: Option<String>,
    pub user_agent: Option<String>,
    pub offline: Option<bool>,
    /// Comes with its viewport, and drops an earlier user agent.
    pub device: Option<Device>,
    /// Latitude and longitude.
    pub location: Option<(f64, f64)>,
    /// By their names in the Permissions API.
    pub permissions: Option<Vec<&'static str>>,
    pub throttle: Option<Throttle>,
}

impl Emulation {
    pub fn take_over(&mut self, change: &Self) {
        *self = Self {
            viewport: change.viewport.or(self.viewport),
            dark: change.dark.or(self.dark),
            locale: change.locale.clone().or(self.locale.take()),
            timezone: change.timezone.clone().or(self.timezone.take()),
            user_agent: change
                .user_agent
                .clone()
                .or(self.user_agent.take().filter(|_| change.device.is_none())),
            offline: change.offline.or(self.offline),
            device: change.device.or(self.device),
            location: change.location.or(self.location),
            permissions: change.permissions.clone().or(self.permissions.take()),
            throttle: change.throttle.or(self.throttle),
        };
    }

    /// A location comes with the permission to read it.
    pub fn grants(&self, permission: &str) -> bool {
        self.permissions.as_ref().is_some_and(|granted| granted.contains(&permission))
            || (permission == "geolocation" && self.location.is_some())
    }

    /// The permissions that differ from `before`, each with whether it is granted now.
    pub fn permissions_since(&self, before: &Self) -> impl Iterator<Item = (&'static str, bool)> {
        let differing = PERMISSIONS.into_iter().filter(|name| self.grants(name) != before.grants(name));
        differing.map(|name| (name, self.grants(name)))
    }

    pub fn is_only_viewport(&self) -> bool {
        *self == Self { viewport: self.viewport, ..Self::default() }
    }
}
