//! Playwright's `storageState`, and the lists of cookies that Puppeteer, Selenium and extensions write.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;
use url::Url;

use super::{Stored, checked, expiry};
use crate::content::saved_text::{Flaw, line_after};
use crate::engine::{Cookie, SameSite};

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

    fn each<T>(
        &self,
        list: Option<&'a RawValue>,
        read: fn(&Value) -> Result<T, String>,
    ) -> Result<Vec<T>, Flaw> {
        let items: Vec<&RawValue> = list.map_or(Ok(Vec::new()), |list| self.read(list, "a list"))?;
        let one = |item| read(&self.read(item, "well-formed text")?).map_err(|what| self.flaw(item, what));
        items.into_iter().map(one).collect()
    }
}

pub fn parse(text: &str) -> Result<Stored, Flaw> {
    let whole: &RawValue = serde_json::from_str(text).map_err(|error| {
        Flaw::at(error.line(), format!("the JSON is broken or cut short at column {}", error.column()))
    })?;
    let file = File(text);
    let (cookies, origins) = if whole.get().starts_with('[') {
        (Some(whole), None)
    } else {
        let parts: HashMap<String, &RawValue> = file.read(whole, "an object")?;
        (parts.get("cookies").copied(), parts.get("origins").copied())
    };
    if cookies.is_none() && origins.is_none() {
        return Err(file.flaw(whole, "it has neither \"cookies\" nor \"origins\""));
    }
    let mut stored = Stored { cookies: file.each(cookies, cookie)?, ..Stored::default() };
    stored.partitioned = file.each(cookies, name_if_partitioned)?.into_iter().flatten().collect();
    for Origin { name, entries, has_databases } in file.each(origins, origin)? {
        stored.storage.entry(name).or_default().extend(entries);
        stored.has_databases |= has_databases;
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
        same_site: same_site.flatten(),
    };
    checked(cookie, flag("hostOnly")?.map(|host_only| !host_only))
}

fn name_if_partitioned(cookie: &Value) -> Result<Option<String>, String> {
    let is_partitioned = !cookie["partitionKey"].is_null() && cookie["partitionKey"] != "";
    is_partitioned.then(|| text(cookie, "name")).transpose()
}

struct Origin {
    name: String,
    entries: Vec<(String, String)>,
    has_databases: bool,
}

fn origin(object: &Value) -> Result<Origin, String> {
    let url =
        Url::parse(&text(object, "origin")?).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let entries = field(object, &["localStorage"], "a list", Value::as_array)?.into_iter().flatten();
    Ok(Origin {
        name: url.ok_or("\"origin\" must be an http or https address")?.origin().ascii_serialization(),
        entries: entries
            .map(|entry| Ok((text(entry, "name")?, text(entry, "value")?)))
            .collect::<Result<_, String>>()?,
        has_databases: object["indexedDB"].as_array().is_some_and(|databases| !databases.is_empty()),
    })
}
