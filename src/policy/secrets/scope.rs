//! Where a secret may be typed.

use std::collections::HashMap;
use std::io::ErrorKind;
use std::net::IpAddr;
use std::path::PathBuf;

use parking_lot::Mutex;

use super::{HOSTS_SUFFIX, Secret};
use crate::content::hosts::{HostPattern, Site, place_of};
use crate::error::{Error, Result};
use crate::policy::files::{Files, private_copy_of};

const PLAIN: &str = "http://";

/// One of the hosts in `NAME__HOSTS`.
pub(super) struct AllowedHost {
    pattern: HostPattern,
    /// It was written with `http://`.
    allows_plain: bool,
}

impl std::str::FromStr for AllowedHost {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Ok(Self { pattern: text.parse()?, allows_plain: text.to_lowercase().starts_with(PLAIN) })
    }
}

/// Whether `other` reads as an attempt at `NAME__HOSTS`.
pub(super) fn is_misspelt_limit(other: &str, name: &str) -> bool {
    let other = other.to_uppercase();
    let Some(suffix) = other.strip_prefix(&name.to_uppercase()) else { return false };
    let (word, is_set_off) = (suffix.replace(['_', '-', '.'], ""), suffix.starts_with("__"));
    let is_synonym = ["HOST", "SITE", "DOMAIN", "ORIGIN", "URL"].iter().any(|synonym| word.contains(synonym));
    word.ends_with("HOSTS") && word.starts_with("ALLOW")
        || strsim::damerau_levenshtein(&word, "HOSTS") <= 1 + usize::from(is_set_off)
        || is_set_off && is_synonym
}

fn is_loopback(host: &str) -> bool {
    host.rsplit('.').next() == Some("localhost") || host.parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback())
}

/// The site that each secret without hosts was first typed on. It outlasts the process, or any page could be the first
/// after a restart.
#[derive(Default)]
pub(super) struct FirstSites {
    /// The secrets file, unless that is a pipe.
    file: Option<PathBuf>,
    by_name: Mutex<HashMap<String, String>>,
}

impl FirstSites {
    pub fn of_file(file: Option<PathBuf>) -> Self {
        Self { file, by_name: Mutex::default() }
    }

    fn record(&self, name: &str) -> Option<PathBuf> {
        private_copy_of(&self.file.as_ref()?.join(format!("site of {name}")))
    }

    fn get(&self, name: &str) -> Result<Option<String>> {
        let known = self.by_name.lock().get(name).cloned();
        let Some(record) = self.record(name).filter(|_| known.is_none()) else { return Ok(known) };
        match std::fs::read_to_string(&record) {
            Ok(site) => Ok(Some(site)),
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
            Err(cause) => Err(Error::File(format!(
                "Nothing was entered: the site of the secret {name} cannot be read from {}: {cause}.",
                record.display()
            ))),
        }
    }

    /// For a secret that [`Secret::admit`] has let through to `origin`.
    pub fn note(&self, secret: &Secret, origin: &str) {
        let Some(site) = Site::of(origin).filter(|_| secret.hosts.is_empty()) else { return };
        if self.by_name.lock().insert(secret.name.clone(), site.to_string()).is_none()
            && let Some(record) = self.record(&secret.name).filter(|record| !record.exists())
            && let Err(error) = Files::write(&record, site.as_str().as_bytes())
        {
            tracing::warn!(%error, "the site of a secret is known only until jmcp ends");
        }
    }
}

impl Secret {
    /// Fails unless it may be given to a document at `origin`.
    pub(super) fn admit(&self, origin: &str, first_sites: &FirstSites) -> Result<()> {
        let (name, limit) = (&self.name, format!("{}{HOSTS_SUFFIX}", self.name));
        let refuse =
            |why: String| Err(Error::Blocked(format!("Nothing was entered: the secret {name} {why}")));
        if let Some(other) = &self.misspelt_limit {
            return refuse(format!(
                "has {other} beside it in the secrets file, which limits nothing. The user must name its hosts in {limit}."
            ));
        }
        let Some((host, _)) = place_of(origin).filter(|_| origin.starts_with("http")) else {
            return refuse("is not for a page without a site, such as a file or a sandboxed frame.".into());
        };
        let named: Vec<_> = self.hosts.iter().filter(|own| own.pattern.matches_url(origin)).collect();
        if !self.hosts.is_empty() && named.is_empty() {
            return refuse(format!("is not for {origin:.200}."));
        }
        if self.hosts.is_empty()
            && let Some(first) = first_sites.get(name)?.filter(|first| first != Site::of_host(&host).as_str())
        {
            return refuse(format!(
                "is not for {origin:.200}, since it was first typed on {first}. The user can name its hosts in {limit}."
            ));
        }
        if origin.starts_with(PLAIN) && !is_loopback(&host) && !named.iter().any(|own| own.allows_plain) {
            return refuse(format!(
                "is not sent over plain http. Open the page with https, or have the user add {origin:.200} to {limit}."
            ));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use crate::policy::secrets::Secrets;

    fn refusal(secrets: &Secrets, text: &str, origin: &str) -> String {
        secrets.fill(text, origin).err().map(|error| error.to_string()).unwrap_or_default()
    }

    #[test]
    fn a_secret_stays_with_its_first_site_and_off_plain_http() {
        let file = "A=a\nB=b\nKEY=GEZDGNBV\nL=l\nL__HOSTS=shop.example,HTTP://nas.lan,*.localhost\nANY=x\nANY__HOSTS=*";
        let secrets = Secrets::parse(file.as_bytes()).unwrap();
        for (text, origin, why) in [
            ("{{A}}", "null", "without a site"),
            ("{{ANY}}", "file://", "without a site"),
            ("{{A}}", "http://ann.github.io", "plain http"),
            ("{{A}}", "http://localhost.example", "plain http"),
            ("{{A}}", "http://10.0.0.1", "plain http"),
            ("{{A}}{{L}}", "https://bob.github.io", "L is not for"),
            ("{{A}}", "https://www.ann.github.io", ""),
            ("{{A}}", "https://login.ann.github.io:8443", ""),
            ("{{A}}", "http://ann.github.io", "plain http"),
            ("{{A}}", "https://bob.github.io", "first typed on ann.github.io"),
            ("{{A}}", "http://127.0.0.1", "first typed on"),
            ("{{B}}", "http://[::1]:81", ""),
            ("{{totp:KEY}}", "https://пример.рф", ""),
            ("{{KEY}}", "https://другой.рф", "first typed on"),
            ("{{L}}", "http://shop.example", "plain http"),
            ("{{L}}", "https://shop.example", ""),
            ("{{L}}", "http://nas.lan:5000", ""),
            ("{{L}}", "http://app.localhost", ""),
            ("{{ANY}}", "https://a.example", ""),
            ("{{ANY}}", "https://b.example", ""),
            ("{{ANY}}", "http://b.example", "plain http"),
        ] {
            let said = refusal(&secrets, text, origin);
            assert!(said.contains(why) && said.is_empty() == why.is_empty(), "{text} {origin}: {said}");
        }
    }

    #[test]
    fn a_secret_with_a_misspelt_limit_is_not_typed() {
        let with = |lines: String| {
            let secrets = Secrets::parse(format!("PW=tulip\nUSER=ann\n{lines}").as_bytes()).unwrap();
            assert_eq!(refusal(&secrets, "{{USER}}", "https://a.example"), "");
            refusal(&secrets, "{{PW}}", "https://a.example")
        };
        for name in
            "PW_HOSTS PW__HOST PW_HOST pw__hosts PW__HSOTS PWHOSTS PW.HOSTS PW__DOMAINS PW_ALLOWED_HOSTS"
                .split(' ')
        {
            assert!(with(format!("{name}=a.example")).contains(name), "{name}");
            assert_eq!(with(format!("{name}=b.example\nPW__HOSTS=a.example")), "");
        }
        for name in ["PW_PORT", "PW2", "PW__OLD", "SMTP_HOST", "ALLOWED_HOSTS"] {
            assert_eq!(with(format!("{name}=1")), "", "{name}");
        }
    }
}
