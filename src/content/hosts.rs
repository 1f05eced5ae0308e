//! Patterns of hosts, and the rules that `--allow-host` and `--block-host` make of them.

use std::net::IpAddr;
use std::str::FromStr;

use url::{Host, Url};
use wildmatch::WildMatch;

#[derive(Clone, Debug)]
pub struct HostPattern {
    glob: WildMatch,
    port: Option<u16>,
    /// `10.*` must not match `10.attacker.example`.
    addresses_only: bool,
}

/// The one spelling of a host, without the brackets of an IPv6 address. `None` if it is no host.
pub fn canonical(host: &str) -> Option<String> {
    let address = match host.parse() {
        Ok(address) => address,
        Err(_) => match Host::parse(host).ok()? {
            // Without its last dots, a name may be an address, or nothing.
            Host::Domain(name) if name.ends_with('.') => return canonical(name.trim_end_matches('.')),
            Host::Domain(name) => return Some(name),
            Host::Ipv4(address) => IpAddr::V4(address),
            Host::Ipv6(address) => IpAddr::V6(address),
        },
    };
    Some(address.to_canonical().to_string())
}

impl FromStr for HostPattern {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const SHAPE: &str =
            "give a host such as example.com, *.example.com, localhost:3000 or 10.*, with no path";
        let text = text.trim();
        let bare = text.split_once("://").map_or(text, |(_, rest)| rest).trim_end_matches('/');
        let (host, port) =
            match bare.rsplit_once(':').filter(|_| bare.parse::<IpAddr>().is_err() && !bare.ends_with(']')) {
                Some((host, "*")) => (host, None),
                Some((host, port)) => (host, Some(port.parse().map_err(|_| SHAPE)?)),
                None => (bare, None),
            };
        let addresses_only = host.contains(|c: char| c.is_ascii_digit())
            && host.chars().all(|c| c.is_ascii_digit() || ".*".contains(c));
        let host = if addresses_only && host.contains('*') { Some(host.into()) } else { canonical(host) };
        let host = host
            .filter(|host| !host.is_empty() && !host.starts_with('.') && !host.contains(','))
            .ok_or(SHAPE)?;
        Ok(Self { glob: WildMatch::new(&host), port, addresses_only })
    }
}

impl HostPattern {
    /// `host` is [`canonical`].
    fn matches(&self, host: &str, port: u16) -> bool {
        self.port.is_none_or(|own| own == port)
            && (!self.addresses_only || host.parse::<IpAddr>().is_ok())
            && self.glob.matches(host)
    }

    pub fn matches_url(&self, url: &str) -> bool {
        place_of(url).is_some_and(|(host, port)| self.matches(&host, port))
    }
}

/// The canonical host and the port that a URL leads to.
pub fn place_of(url: &str) -> Option<(String, u16)> {
    let url = Url::parse(url).ok()?;
    Some((canonical(url.host_str()?)?, url.port_or_known_default()?))
}

/// The link-local hosts that the clouds use.
pub const METADATA_HOSTS: [&str; 5] =
    ["169.254.169.254", "169.254.170.2", "169.254.170.23", "metadata.google.internal", "metadata.goog"];

/// `host` is [`canonical`].
pub fn is_link_local(host: &str) -> bool {
    match host.parse() {
        Ok(IpAddr::V4(address)) => address.is_link_local(),
        Ok(IpAddr::V6(address)) => address.is_unicast_link_local(),
        Err(_) => METADATA_HOSTS.contains(&host),
    }
}

/// What has one owner: a name under a public suffix, such as `example.co.uk` or `ann.github.io`, or else a whole host.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Site(String);

impl Site {
    /// `host` is [`canonical`].
    pub fn of_host(host: &str) -> Self {
        let name = host.parse::<IpAddr>().is_err().then(|| psl::domain_str(host)).flatten();
        Self(name.unwrap_or(host).to_owned())
    }

    /// `None` for an address without a host, such as `about:blank` or a `file:` URL.
    pub fn of(url: &str) -> Option<Self> {
        place_of(url.strip_prefix("blob:").unwrap_or(url)).map(|(host, _)| Self::of_host(&host))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl std::fmt::Display for Site {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

#[derive(Clone, Debug, Default)]
pub struct HostRules {
    /// Empty allows all.
    pub allowed: Vec<HostPattern>,
    pub blocked: Vec<HostPattern>,
}

impl HostRules {
    pub fn is_empty(&self) -> bool {
        self.allowed.is_empty() && self.blocked.is_empty()
    }

    /// Why a [`canonical`] host may not be reached under any name, if it may not.
    pub fn objection(&self, host: &str, port: u16) -> Option<String> {
        if self.blocked.iter().any(|pattern| pattern.matches(host, port)) {
            return Some(format!("{host} is blocked by --block-host"));
        }
        let names_it = |pattern: &HostPattern| pattern.matches(host, port) && !pattern.glob.matches("");
        (is_link_local(host) && !self.allowed.iter().any(names_it)).then(|| {
            format!("{host} is link-local, where a cloud machine keeps its credentials, and --allow-host does not name it")
        })
    }

    /// Why a [`canonical`] host may not be reached, if it may not.
    pub fn refusal(&self, host: &str, port: u16) -> Option<String> {
        if let Some(why) = self.objection(host, port) {
            return Some(why);
        }
        let is_allowed =
            self.allowed.is_empty() || self.allowed.iter().any(|pattern| pattern.matches(host, port));
        (!is_allowed).then(|| format!("{host}:{port} is blocked, since --allow-host does not name it"))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_pattern_matches_every_spelling_of_its_hosts_and_no_other() {
        for (pattern, url, matches) in [
            ("Example.com", "https://EXAMPLE.com./a", true),
            ("example.com", "https://www.example.com", false),
            ("127.0.0.1", "http://0x7f.1../", true),
            ("*", "https://./", false),
            ("example.com", "https://example.com@other.example", false),
            ("*.example.com", "https://a.b.example.com", true),
            ("*.example.com", "https://badexample.com", false),
            ("https://bücher.example/", "http://xn--bcher-kva.example", true),
            ("*.bücher.example", "http://a.bücher.example", true),
            ("localhost:3000", "http://localhost:3001", false),
            ("example.com:443", "wss://example.com", true),
            ("127.0.0.1", "http://0x7f.1", true),
            ("127.0.0.1", "http://[::ffff:7f00:1]", true),
            ("::1", "http://[::1]:81", true),
            ("[::1]:81", "http://[0::1]:81", true),
            ("10.*", "http://10.2.3.4", true),
            ("10.*", "http://10.other.example", false),
            ("*", "http://[::1]", true),
        ] {
            assert_eq!(pattern.parse::<HostPattern>().unwrap().matches_url(url), matches, "{pattern} {url}");
        }
        for wrong in ["", ".example.com", "example.com/path", "10.0.0.0/8", "a b", "a:b"] {
            assert!(wrong.parse::<HostPattern>().is_err(), "{wrong}");
        }
    }

    #[test]
    fn a_link_local_host_is_refused_unless_it_is_named() {
        let passes = |allowed: &[&str], url| {
            let rules = HostRules {
                allowed: allowed.iter().map(|one| one.parse().unwrap()).collect(),
                blocked: Vec::new(),
            };
            place_of(url).is_some_and(|(host, port)| rules.refusal(&host, port).is_none())
        };
        for url in [
            "http://169.254.169.254/",
            "http://2852039166/",
            "http://0xa9.0376.1.2./",
            "http://a@[::ffff:169.254.0.1]:81/",
            "ws://[FE80::1]/",
            "http://[febf::1]/",
            "http://Metadata.Google.Internal./",
        ] {
            assert!(!passes(&[], url) && !passes(&["*"], url), "{url}");
        }
        assert!(passes(&["169.254.*"], "http://169.254.3.4") && passes(&["fe80::1"], "http://[fe80::1]"));
        for url in ["http://169.255.0.1", "http://169.254.example", "http://[fec0::1]", "http://10.0.0.1"] {
            assert!(passes(&[], url), "{url}");
        }
    }

    #[test]
    fn a_site_is_a_name_under_a_public_suffix() {
        for (url, site) in [
            ("https://a.b.Example.com./x", Some("example.com")),
            ("wss://shop.example.co.uk", Some("example.co.uk")),
            ("https://www.example.com.cn", Some("example.com.cn")),
            ("https://ann.github.io", Some("ann.github.io")),
            ("https://github.io", Some("github.io")),
            ("blob:https://www.example.com/1", Some("example.com")),
            ("http://localhost:3000", Some("localhost")),
            ("http://10.1.2.3", Some("10.1.2.3")),
            ("about:blank", None),
            ("file:///a", None),
        ] {
            assert_eq!(Site::of(url).as_ref().map(Site::as_str), site, "{url}");
        }
    }

    proptest! {
        #![proptest_config(crate::content::fuzzing::seeded())]

        #[test]
        fn subdomains_are_allowed_lookalikes_are_not_and_a_block_wins(
            domain in "[a-w]{1,8}\\.[a-w]{2,4}", label in "[a-w]{1,8}", port in 1u16..,
        ) {
            let mut rules = HostRules { allowed: vec![format!("*.{domain}").parse().unwrap()], blocked: Vec::new() };
            let passes = |rules: &HostRules, host: String| rules.refusal(&canonical(&host).unwrap(), port).is_none();
            let inner = format!("{label}.{domain}");
            prop_assert!(passes(&rules, inner.to_uppercase() + "."));
            for outer in [format!("{label}{domain}"), format!("{inner}.zz"), domain.clone()] {
                prop_assert!(!passes(&rules, outer));
            }
            rules.blocked.push(inner.parse().unwrap());
            prop_assert!(!passes(&rules, inner));
        }
    }
}
