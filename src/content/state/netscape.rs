//! Netscape's `cookies.txt`, as curl, wget and browser extensions write it.

use super::{checked, expiry};
use crate::content::saved_text::Flaw;
use crate::engine::Cookie;

const HTTP_ONLY: &str = "#HttpOnly_";
const FIELDS: usize = 7;

pub fn parse(text: &str) -> Result<Vec<Cookie>, Flaw> {
    let is_cookie = |line: &str| line.starts_with(HTTP_ONLY) || !(line.is_empty() || line.starts_with('#'));
    let lines = (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| is_cookie(line));
    lines.map(|(number, line)| cookie(line).map_err(|what| Flaw::at(number, what))).collect()
}

/// Editors and chat windows turn tabs into spaces.
fn fields(line: &str) -> Vec<&str> {
    if line.contains('\t') {
        return line.splitn(FIELDS, '\t').map(str::trim).collect();
    }
    let (mut fields, mut rest) = (Vec::new(), line);
    while let Some((field, after)) = rest.split_once(' ').filter(|_| fields.len() < FIELDS - 1) {
        fields.push(field);
        rest = after.trim_start();
    }
    fields.push(rest);
    fields
}

fn cookie(line: &str) -> Result<Cookie, String> {
    let fields = fields(line.strip_prefix(HTTP_ONLY).unwrap_or(line));
    let [domain, subdomains, path, secure, expires, name, value @ ..] = &fields[..] else {
        return Err(format!(
            "a cookie needs {FIELDS} fields between tabs (domain, subdomains, path, secure, expiry, name, \
             value), and this has {}",
            fields.len()
        ));
    };
    let flag = |text: &str, field| {
        text.to_lowercase().parse::<bool>().map_err(|_| format!("the {field} field must be TRUE or FALSE"))
    };
    let expires = match expires.parse::<f64>() {
        Ok(number) if number.is_finite() => expiry(number),
        _ if expires.is_empty() => None,
        _ => return Err("the expiry field must be seconds since 1970, or 0".into()),
    };
    let subdomains = flag(subdomains, "subdomains")? || domain.starts_with('.');
    let cookie = Cookie {
        name: (*name).into(),
        value: value.concat(),
        domain: (*domain).into(),
        path: (*path).into(),
        expires,
        http_only: line.starts_with(HTTP_ONLY),
        secure: flag(secure, "secure")?,
        same_site: None,
        partition: None,
    };
    checked(cookie, Some(subdomains))
}
