//! Playwright's `storageState`, and the lists of cookies that Puppeteer, Selenium and extensions write.

use std::collections::HashMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use serde_json::value::RawValue;
use url::Url;

use super::storage::{Database, Entries, web_origin};
use super::{Contents, Omission, Part, Place, Reason, Stored, checked, expiry, site_with_scheme};
use crate::content::saved_text::{Flaw, line_after};
use crate::engine::{Cookie, CookiePartition, SameSite};

/// The file, whose parts are kept as slices of it so that each can tell its line.
struct File<'a>(&'a str);

impl<'a> File<'a> {
    fn flaw(&self, part: &RawValue, what: impl Into<String>) -> Flaw {
        let start = part.get().as_ptr().addr() - self.0.as_ptr().addr();
        Flaw::at(line_after(&self.0.as_bytes()[..start]), what)
    }

    fn read<T: Deserialize<'a>>(&self, part: &'a RawValue, shape: &str) -> Result<T, Flaw> {
        serde_json::from_str(part.get()).map_err(|_| self.flaw(part, format!("{shape} is expected here")))
    }

    fn items(&self, list: Option<&'a RawValue>) -> Result<Vec<&'a RawValue>, Flaw> {
        list.map_or(Ok(Vec::new()), |list| {
            self.read::<Option<_>>(list, "a list").map(Option::unwrap_or_default)
        })
    }

    fn parsed<T>(&self, item: &'a RawValue, read: fn(&Value) -> Result<T, String>) -> Result<T, Flaw> {
        read(&self.read(item, "well-formed text")?).map_err(|what| self.flaw(item, what))
    }

    fn database(&self, item: &'a RawValue) -> Result<Database, Flaw> {
        let DatabaseShape { name, .. } = self.read(item, "a database with its name, version and stores")?;
        Ok(Database { name, json: item.get().into() })
    }

    fn add_origin(&self, item: &'a RawValue, stored: &mut Stored) -> Result<(), Flaw> {
        let (place, mut contents) = self.parsed(item, origin)?;
        let parts: Parts<'a> = self.read(item, "an object")?;
        for database in self.items(parts.get("indexedDB").copied())? {
            contents.databases.push(self.database(database)?);
        }
        if !self.items(parts.get("opfs").copied())?.is_empty() {
            stored.left_out.push(Omission::of(Part::Files, &place, Reason::Unsupported));
        }
        stored.storage.entry(place).or_default().add(contents);
        Ok(())
    }
}

type Parts<'a> = HashMap<String, &'a RawValue>;

/// What a database must have before any of the file is loaded.
#[derive(Deserialize)]
struct DatabaseShape {
    name: String,
    #[serde(rename = "version")]
    _version: std::num::NonZeroU64,
    #[serde(rename = "stores")]
    _stores: Vec<StoreShape>,
}

#[derive(Deserialize)]
struct StoreShape {
    #[serde(rename = "name")]
    _name: String,
    #[serde(rename = "records")]
    _records: Vec<HashMap<String, IgnoredAny>>,
}

pub fn parse(text: &str) -> Result<Stored, Flaw> {
    let whole: &RawValue = serde_json::from_str(text).map_err(|error| {
        Flaw::at(error.line(), format!("the JSON is broken or cut short at column {}", error.column()))
    })?;
    let file = File(text);
    let parts: Parts<'_> = match whole.get().starts_with('[') {
        true => [("cookies".into(), whole)].into(),
        false => file.read(whole, "an object")?,
    };
    if !parts.contains_key("cookies") && !parts.contains_key("origins") {
        return Err(file.flaw(whole, "it has neither \"cookies\" nor \"origins\""));
    }
    let items = |name| file.items(parts.get(name).copied());
    let cookies = items("cookies")?.into_iter().map(|item| file.parsed(item, cookie));
    let mut stored = Stored { cookies: cookies.collect::<Result<_, _>>()?, ..Stored::default() };
    for item in items("origins")?.into_iter().chain(items("otherPartitions")?) {
        file.add_origin(item, &mut stored)?;
    }
    if items("credentials").is_ok_and(|passkeys| !passkeys.is_empty()) {
        stored.left_out.push(Omission::of(Part::Passkeys, "", Reason::Unsupported));
    }
    Ok(stored)
}

/// The first of these fields that is set.
fn field<'a, T>(
    object: &'a Value,
    names: &[&str],
    kind: &str,
    read: impl Fn(&'a Value) -> Option<T>,
) -> Result<Option<T>, String> {
    let set = names.iter().map(|name| (name, &object[name])).find(|(_, value)| !value.is_null());
    set.map(|(name, value)| read(value).ok_or_else(|| format!("\"{name}\" must be {kind}"))).transpose()
}

fn text(object: &Value, name: &str) -> Result<String, String> {
    field(object, &[name], "text", Value::as_str)?
        .map(Into::into)
        .ok_or_else(|| format!("\"{name}\" is missing"))
}

fn cookie(object: &Value) -> Result<Cookie, String> {
    let flag = |name| field(object, &[name], "true or false", Value::as_bool);
    let url = object["url"].as_str().and_then(|url| Url::parse(url).ok());
    let expires =
        field(object, &["expires", "expirationDate", "expiry"], "seconds since 1970", Value::as_f64)?;
    let same_site = field(object, &["sameSite"], "Strict, Lax or None", |value| match value.as_str()? {
        "no_restriction" => Some(Some(SameSite::None)),
        "unspecified" | "default" | "" => Some(None),
        name => SameSite::named(name).map(Some),
    })?;
    let cookie = Cookie {
        name: text(object, "name")?,
        value: text(object, "value")?,
        domain: text(object, "domain")
            .or_else(|flaw| url.as_ref().and_then(Url::host_str).map(Into::into).ok_or(flaw))?,
        path: field(object, &["path"], "text", Value::as_str)?.unwrap_or_default().into(),
        expires: expires.and_then(expiry).filter(|_| object["session"] != true),
        http_only: flag("httpOnly")?.unwrap_or_default(),
        secure: flag("secure")?.unwrap_or(url.is_some_and(|url| url.scheme() == "https")),
        same_site: same_site.flatten().filter(|_| object["sameSiteUnset"] != true),
        partition: partition(object)?,
    };
    checked(cookie, flag("hostOnly")?.map(|host_only| !host_only))
}

/// Playwright writes the site as text. Puppeteer and extensions write an object.
fn partition(cookie: &Value) -> Result<Option<CookiePartition>, String> {
    let key = &cookie["partitionKey"];
    let site = if key.is_object() {
        ["topLevelSite", "sourceOrigin"].map(|name| &key[name]).into_iter().find(|site| !site.is_null())
    } else {
        Some(key)
    };
    let Some(site) = site.filter(|site| !site.is_null() && *site != "") else { return Ok(None) };
    let site = site.as_str().map(|site| site_with_scheme(site).unwrap_or_else(|| site.into()));
    let is_cross_site = key["hasCrossSiteAncestor"].as_bool().or(cookie["_crHasCrossSiteAncestor"].as_bool());
    Ok(Some(CookiePartition {
        top_site: Some(site.ok_or("\"partitionKey\" must be a site, such as https://example.com")?),
        is_cross_site: is_cross_site.unwrap_or(true),
    }))
}

fn entries(object: &Value, name: &str) -> Result<Entries, String> {
    let entries = field(object, &[name], "a list", Value::as_array)?.into_iter().flatten();
    entries.map(|entry| Ok((text(entry, "name")?, text(entry, "value")?))).collect()
}

fn origin(object: &Value) -> Result<(Place, Contents), String> {
    let around = field(object, &["embeddedIn"], "a list of http or https addresses", |list| {
        list.as_array()?.iter().map(|outer| web_origin(outer.as_str()?)).collect::<Option<Vec<_>>>()
    })?;
    let place = Place::of(text(object, "origin")?.trim(), &around.unwrap_or_default());
    let (local, session) = (entries(object, "localStorage")?, entries(object, "sessionStorage")?);
    Ok((
        place.ok_or("\"origin\" must be an http or https address")?,
        Contents { local, session, databases: Vec::new() },
    ))
}
