//! The tool that sets what a session's pages see.

use futures::FutureExt;
use schemars::JsonSchema;
use serde::Deserialize;

use super::arguments::Call;
use super::schema::params;
use super::settings::header_value;
use super::step::Turn;
use super::{Run, TabNeed, Tool};
use crate::browser::answer::{Body, Structured};
use crate::browser::failure::Result;
use crate::browser::settings;
use crate::content::hosts::HostPattern;
use crate::content::text::quote_clipped;
use crate::engine::{Abilities, Device, Emulation, PERMISSIONS, Throttle};
use crate::error::Error;
use crate::policy::headers::ExtraHeaders;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Scheme {
    Light,
    Dark,
}

#[derive(Deserialize, JsonSchema)]
struct Emulate {
    #[schemars(range(min = 1, max = 16384))]
    width: Option<u32>,
    #[schemars(range(min = 1, max = 16384))]
    height: Option<u32>,
    color_scheme: Option<Scheme>,
    /// Such as de-DE
    locale: Option<String>,
    /// Such as Europe/Berlin
    timezone: Option<String>,
    user_agent: Option<String>,
    offline: Option<bool>,
    /// phone, tablet, desktop or a model
    device: Option<String>,
    /// "lat,lon"
    location: Option<String>,
    /// All to grant, such as camera
    permissions: Option<Vec<String>>,
    /// Each "Name: value", for the tab's site
    headers: Option<Vec<String>>,
    /// More hosts for them
    header_hosts: Option<Vec<String>>,
    /// slow-3g, 3g, 4g or none
    throttle: Option<String>,
}

pub const EMULATE: Tool = Tool::new(
    "emulate",
    "Set what the session's pages see. What is left out stays as it is.",
    "emulate --device phone",
    Run::Page(|turn, call| emulate(turn, call).boxed()),
)
.takes(params!(Emulate), &[])
.in_tab(TabNeed::Any);

fn unknown<'a>(argument: &str, given: &str, known: impl IntoIterator<Item = &'a str>) -> Error {
    let known = Vec::from_iter(known).join(", ");
    Error::Input(format!("{argument} {} is not known. There are: {known}.", quote_clipped(given, 40)))
}

fn locale(text: String) -> Result<String, Error> {
    let tag = text.trim().replace('_', "-");
    let is_subtag =
        |part: &str| (1..=8).contains(&part.len()) && part.chars().all(|c| c.is_ascii_alphanumeric());
    let is_tag = tag.split('-').all(is_subtag) && matches!(tag.split('-').next().map(str::len), Some(2 | 3));
    is_tag.then_some(tag).ok_or_else(|| Error::Input("locale must be a language tag, such as de-DE.".into()))
}

fn device(name: String) -> Result<Device, Error> {
    Device::named(&name).ok_or_else(|| unknown("device", &name, Device::ALL.iter().map(|device| device.name)))
}

fn throttle(name: String) -> Result<Throttle, Error> {
    Throttle::named(&name).ok_or_else(|| unknown("throttle", &name, Throttle::ALL.iter().map(|one| one.name)))
}

fn location(text: String) -> Result<(f64, f64), Error> {
    let degrees = |text: &str, most: f64| text.trim().parse().ok().filter(|value: &f64| value.abs() <= most);
    let place = text.split_once(',').and_then(|(north, east)| degrees(north, 90.0).zip(degrees(east, 180.0)));
    place.ok_or_else(|| {
        Error::Input("location must be a latitude and a longitude, such as \"38.72,-9.14\".".into())
    })
}

fn permission(name: &str) -> Result<&'static str, Error> {
    let plain = name.trim().to_lowercase().replace('_', "-");
    let plain = if plain == "location" { "geolocation" } else { &plain };
    PERMISSIONS
        .into_iter()
        .find(|known| *known == plain)
        .ok_or_else(|| unknown("permissions", name, PERMISSIONS))
}

fn header(line: &str) -> Result<(String, String), Error> {
    // The value may be a credential, so it is not repeated.
    let wrong = || Error::Input("Each of headers must be written as \"Name: value\".".into());
    let (name, value) = line.split_once(':').ok_or_else(wrong)?;
    hyper::header::HeaderName::try_from(name.trim()).map_err(|_| wrong())?;
    Ok((name.trim().into(), header_value("headers", Some(value.trim().into()))?.unwrap_or_default()))
}

fn header_host(text: &str) -> Result<(String, HostPattern), Error> {
    let wrong = |why| Error::Input(format!("header_hosts has {}: {why}.", quote_clipped(text, 60)));
    Ok((text.trim().into(), text.parse().map_err(wrong)?))
}

/// The empty items are left out, so that a command line can give an empty list.
fn each<T>(texts: Option<Vec<String>>, read: fn(&str) -> Result<T, Error>) -> Result<Option<Vec<T>>, Error> {
    let all = |texts: Vec<String>| {
        texts.iter().filter(|text| !text.trim().is_empty()).map(|text| read(text)).collect()
    };
    texts.map(all).transpose()
}

async fn emulate(turn: Turn<'_>, call: Call) -> Result<Body> {
    let given: Emulate = call.parse()?;
    let device = given.device.map(device).transpose()?;
    let change = Emulation {
        viewport: device.map(|device| device.viewport),
        dark: given.color_scheme.map(|scheme| matches!(scheme, Scheme::Dark)),
        locale: given.locale.map(locale).transpose()?,
        timezone: given.timezone.map(|zone| zone.trim().into()),
        user_agent: header_value("user_agent", given.user_agent)?,
        offline: given.offline,
        device,
        location: given.location.map(location).transpose()?,
        permissions: each(given.permissions, permission)?,
        throttle: given.throttle.map(throttle).transpose()?,
    };
    let headers = match (each(given.headers, header)?, each(given.header_hosts, header_host)?) {
        (None, Some(_)) => return Err(Error::Input("Give header_hosts together with headers.".into()).into()),
        (headers, hosts) => headers.map(|headers| ExtraHeaders::new(headers, hosts.unwrap_or_default())),
    };
    let tree = turn.parts.tree();
    let lacks = |ability| !tree.helper().can(ability);
    let misses_workers = change.offline == Some(true) && lacks(Abilities::WORKER_RULES);
    let lacks_touch = device.is_some_and(|device| device.has_touch()) && lacks(Abilities::TOUCH);
    let set = settings::emulate(&*turn.session()?, tree, [given.width, given.height], change).await?;
    let headers = settings::change_headers(&*turn.session()?, tree, headers).await?;
    Ok(Structured::Emulated { set: set.into(), headers, misses_workers, lacks_touch }.into())
}
