//! URLs as people and models type them.

use std::net::Ipv6Addr;

use url::{Host, Url};

use super::files::Files;
use crate::error::{Error, Result};

/// Completes a URL and checks that it may be opened.
pub fn parse(input: &str, files: &Files) -> Result<Url> {
    let text = input.trim();
    let invalid = |cause: &dyn std::fmt::Display| {
        Error::Input(format!(
            "The url \"{:.200}\" is not valid: {cause}. Give an address such as https://example.com, or use \
             `search` for words.",
            text.escape_debug().to_string()
        ))
    };
    if text.starts_with(['.', '~', '\\']) || (text.starts_with('/') && !text.starts_with("//")) {
        return Err(invalid(&"it has no host (a local file is file:///path)"));
    }
    let url =
        if has_scheme(text) { Url::parse(text) } else { complete(text) }.map_err(|cause| invalid(&cause))?;
    match url.scheme() {
        "http" | "https" | "data" => Ok(url),
        "about" if url.path().eq_ignore_ascii_case("blank") => Ok(url),
        "file" => allowed_file(url, files),
        scheme => Err(Error::Input(format!(
            "A url that starts with {scheme:.40}: is not opened. Use http, https, about:blank, data: or file:{}",
            if scheme == "javascript" { ". To run a script, use `evaluate`." } else { "." }
        ))),
    }
}

/// Tells `mailto:ann` from `example.com:8080`, which a URL parser reads the same way.
fn has_scheme(text: &str) -> bool {
    let Some((name, rest)) = text.split_once(':') else { return false };
    let is_name = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c));
    let port = rest.split(['/', '?', '#']).next().unwrap_or_default();
    let is_port = !port.is_empty() && port.bytes().all(|byte| byte.is_ascii_digit());
    let takes_digits =
        ["javascript", "data", "tel", "sms"].iter().any(|known| known.eq_ignore_ascii_case(name));
    is_name && (!is_port || takes_digits) && text.parse::<Ipv6Addr>().is_err()
}

fn complete(text: &str) -> Result<Url, url::ParseError> {
    let text = text.trim_start_matches('/');
    if let Ok(address) = text.parse::<Ipv6Addr>() {
        return Url::parse(&format!("http://[{address}]"));
    }
    let plain = Url::parse(&format!("http://{text}"))?;
    match plain.host() {
        // Parsed again rather than converted, which would lose an explicit port 80.
        Some(Host::Domain(name)) if name.trim_end_matches('.').rsplit('.').next() != Some("localhost") => {
            Url::parse(&format!("https://{text}"))
        }
        _ => Ok(plain),
    }
}

fn allowed_file(url: Url, files: &Files) -> Result<Url> {
    // With a host, Windows would go to the network just to resolve the path.
    let path = url.to_file_path().ok().filter(|_| url.host().is_none()).ok_or_else(|| {
        Error::Input("A file: url must name a file on this machine, as in file:///path/page.html.".into())
    })?;
    files.existing(&path)?;
    Ok(url)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(input: &str) -> Result<String> {
        parse(input, &Files::new(None, Vec::new()).unwrap()).map(String::from)
    }

    #[test]
    fn completes_what_people_type() {
        for (input, url) in [
            ("example.com", "https://example.com/"),
            ("example.com:8080/x", "https://example.com:8080/x"),
            ("example.com:80", "https://example.com:80/"),
            ("example.com/a:b?to=http://c", "https://example.com/a:b?to=http://c"),
            ("//example.com/a b", "https://example.com/a%20b"),
            ("\u{a0}bücher.example \n", "https://xn--bcher-kva.example/"),
            ("LOCALHOST:3000", "http://localhost:3000/"),
            ("app.localhost", "http://app.localhost/"),
            ("localhost.example", "https://localhost.example/"),
            (" 127.0.0.1:81/ ", "http://127.0.0.1:81/"),
            ("[::1]:81/x", "http://[::1]:81/x"),
            ("::1", "http://[::1]/"),
            ("fe80::1", "http://[fe80::1]/"),
            ("HTTP://Example.COM", "http://example.com/"),
            ("about:blank", "about:blank"),
            ("data:text/html,<p>hi", "data:text/html,<p>hi"),
        ] {
            assert_eq!(parsed(input).unwrap(), url);
        }
    }

    #[test]
    fn refuses_everything_else() {
        for input in [
            "",
            "http://",
            "two words",
            "/docs/page",
            "example.com:99999",
            "javascript:alert(1)",
            "JavaScript:1",
            "java\nscript:alert(1)",
            "view-source:file:///etc/passwd",
            "chrome://settings",
            "about:version",
            "ftp://example.com",
            "mailto:ann@example.com",
            "file://server/share/a",
        ] {
            assert!(matches!(parsed(input), Err(Error::Input(text)) if text.contains("url")), "{input}");
        }
    }

    #[test]
    fn files_open_only_in_allowed_folders() {
        let folder = tempfile::tempdir().unwrap();
        let page = folder.path().join("a ё.html");
        std::fs::write(&page, "").unwrap();
        let url = format!("{}?q#top", Url::from_file_path(&page).unwrap());
        assert_eq!(parsed(&url).unwrap(), url);
        let folder = Url::from_directory_path(folder.path()).unwrap();
        for outside in ["file:///".to_owned(), format!("{folder}{}", "..%2F".repeat(20))] {
            assert!(parsed(&outside).is_err(), "{outside}");
        }
    }
}
