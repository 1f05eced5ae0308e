//! Turns every spelling of `--cdp-url` into a WebSocket URL, without opening a WebSocket: a Chrome
//! that is debugged through chrome://inspect asks its user about each one.

use std::io;
use std::path::{Path, PathBuf};

use hyper::StatusCode;
use hyper::header::{CONTENT_LENGTH, CONTENT_TYPE, DATE, HeaderMap, SERVER};
use serde_json::Value;
use url::Url;

use crate::error::{Error, Result};
use crate::os;
use crate::timing::TIMING;
use crate::wire::transport::{http, socket};

const PORT_FILE: &str = "DevToolsActivePort";
const BIDI_PORT_FILE: &str = "WebDriverBiDiServer.json";
const BIDI_PATH: &str = "/session";
const VERSION_PATH: &str = "/json/version";
/// A Chrome that asks its user takes this path without the usual id after it.
const BROWSER_PATH: &str = "/devtools/browser";

/// Whether the WebSocket at `url` speaks WebDriver BiDi, and not CDP.
pub fn is_bidi(url: &str) -> bool {
    Url::parse(url).is_ok_and(|url| url.path().ends_with(BIDI_PATH))
}

enum Discovery {
    Version(Value),
    /// Firefox or a fork of it, which has no `/json/version`.
    Gecko,
    /// There is no `/json/version`.
    Absent {
        is_chrome: bool,
    },
}

/// Finds the WebSocket behind a port, a host and port, a URL or a profile folder. It may hold credentials.
pub async fn resolve(spelling: &str, headers: &[(String, String)]) -> Result<String> {
    let spelling = spelling.trim();
    if let Some(folder) = profile_folder(spelling) {
        return resolve_profile(&folder, headers).await;
    }
    let given = parse(spelling)?;
    let is_socket = matches!(given.scheme(), "ws" | "wss");
    let is_bare = given.path() == "/" && given.query().is_none();
    let as_given = socket_url(&given).to_string();
    if (is_socket && !is_bare) || given.path().contains(BROWSER_PATH) || is_bidi(&as_given) {
        return Ok(as_given);
    }
    match discover(&given, headers).await {
        Ok(Discovery::Version(version)) => {
            Ok(advertised(&version).map_or(as_given, |url| reachable(&given, url.path(), url.query())))
        }
        Ok(Discovery::Gecko) => Ok(reachable(&given, BIDI_PATH, None)),
        Ok(Discovery::Absent { is_chrome }) if is_chrome || !is_socket => {
            Ok(reachable(&given, BROWSER_PATH, None))
        }
        Err(error) if !is_socket => Err(error),
        // A WebSocket server need not speak HTTP. If nothing listens, connecting says so.
        _ => Ok(as_given),
    }
}

/// Splits `Name: value`. The error leaves the text out, since it is usually a credential.
pub fn parse_header(text: &str) -> Result<(String, String)> {
    text.split_once(':')
        .map(|(name, value)| (name.trim().to_owned(), value.trim().to_owned()))
        .filter(|(name, value)| http::header(name, value).is_some())
        .ok_or_else(|| {
            Error::Input(r#"--cdp-header takes one line such as "Authorization: Bearer TOKEN"."#.into())
        })
}

/// The WebSocket URL that a browser left in its profile, once it is there in full.
pub(super) fn active_port(profile: &Path) -> io::Result<Url> {
    let text = std::fs::read_to_string(profile.join(PORT_FILE))?;
    let parse = || {
        let mut lines = text.lines().map(str::trim);
        let port: u16 = lines.next()?.parse().ok()?;
        let path = lines.next().filter(|path| path.starts_with(BROWSER_PATH))?;
        Url::parse(&format!("ws://127.0.0.1:{port}{path}")).ok()
    };
    parse().ok_or_else(|| io::Error::other("it does not hold a port and a path"))
}

/// The same for Firefox.
pub(super) fn bidi_port(profile: &Path) -> io::Result<Url> {
    let server: Value = serde_json::from_slice(&std::fs::read(profile.join(BIDI_PORT_FILE))?)?;
    let host =
        if server["ws_host"].as_str().is_some_and(|host| host.contains(':')) { "[::1]" } else { "127.0.0.1" };
    let url = server["ws_port"]
        .as_u64()
        .and_then(|port| Url::parse(&format!("ws://{host}:{port}{BIDI_PATH}")).ok());
    url.ok_or_else(|| io::Error::other("it does not hold a port"))
}

fn profile_folder(spelling: &str) -> Option<PathBuf> {
    if spelling.contains("://") || spelling.parse::<u16>().is_ok() {
        return None;
    }
    let path = os::expand_home(spelling);
    if path.ends_with(PORT_FILE) || path.ends_with(BIDI_PORT_FILE) {
        return path.parent().map(Path::to_owned);
    }
    let is_path = path.is_absolute() || spelling.starts_with('.') || path.join(PORT_FILE).exists();
    (is_path || (path.is_dir() && spelling != "localhost")).then_some(path)
}

async fn resolve_profile(folder: &Path, headers: &[(String, String)]) -> Result<String> {
    if let Ok(url) = bidi_port(folder) {
        return Ok(url.into());
    }
    let file = folder.join(PORT_FILE);
    let url = active_port(folder).map_err(|cause| {
        Error::Start(format!(
            "Could not read {}: {cause}. Start that profile's browser with --remote-debugging-port=0, or \
             turn on chrome://inspect/#remote-debugging in it.",
            file.display()
        ))
    })?;
    let version = match discover(&url, headers).await? {
        Discovery::Version(version) => Some(version),
        Discovery::Gecko | Discovery::Absent { .. } => None,
    };
    // The file outlives its browser, and another one may have the port by now.
    if version.as_ref().and_then(advertised).is_some_and(|running| running.path() != url.path()) {
        return Err(Error::Start(format!(
            "{} was not written by the browser that is now at {address}. Restart that profile's browser, \
             or use --cdp-url {address}.",
            file.display(),
            address = socket::address(&url)
        )));
    }
    Ok(url.into())
}

fn parse(spelling: &str) -> Result<Url> {
    let port = spelling.strip_prefix(':').unwrap_or(spelling);
    let url = if port.bytes().all(|byte| byte.is_ascii_digit()) {
        port.parse::<u16>().ok().and_then(|port| Url::parse(&format!("http://127.0.0.1:{port}")).ok())
    } else {
        // A bare word is more likely a mistyped folder than a browser on port 80.
        let is_meant =
            |url: &Url| url.port().is_some() || spelling.contains("://") || spelling.contains(":80");
        http::parse_url(spelling).filter(is_meant)
    };
    url.filter(|url| matches!(url.scheme(), "http" | "https" | "ws" | "wss")).ok_or_else(|| {
        Error::Start(
            "--cdp-url is not an address. Give a port (9222), host:9222, an http(s):// or ws(s):// URL, or \
             the profile folder of a browser that has a debug port."
                .into(),
        )
    })
}

async fn discover(given: &Url, headers: &[(String, String)]) -> Result<Discovery> {
    let mut url = given.clone();
    url.set_path(&format!("{}{VERSION_PATH}", prefix(given)));
    let ask = async {
        let response = http::get(&url, headers).await?;
        match response.status() {
            StatusCode::OK => http::body(response)
                .await
                .and_then(|body| serde_json::from_slice(&body).ok())
                .filter(Value::is_object)
                .map(Discovery::Version)
                .ok_or_else(|| http::not_a_browser(&url, "its /json/version is not a JSON object")),
            StatusCode::NOT_FOUND
                if response.headers().get(SERVER).is_some_and(|name| name == "httpd.js") =>
            {
                Ok(Discovery::Gecko)
            }
            StatusCode::NOT_FOUND => Ok(Discovery::Absent { is_chrome: is_chrome_404(response.headers()) }),
            status => Err(http::refusal(&url, status)),
        }
    };
    let answer = tokio::time::timeout(TIMING.endpoint_discovery, ask).await;
    answer.unwrap_or_else(|_| Err(http::unanswered(&url, "timed out")))
}

/// Chrome's 404 is an empty, undated HTML page.
fn is_chrome_404(headers: &HeaderMap) -> bool {
    headers.get(CONTENT_LENGTH).is_some_and(|length| length == "0")
        && headers.get(CONTENT_TYPE).is_some_and(|kind| kind == "text/html")
        && !headers.contains_key(DATE)
}

fn advertised(version: &Value) -> Option<Url> {
    Url::parse(version.get("webSocketDebuggerUrl")?.as_str()?).ok()
}

/// The part of the path that a proxy puts before the browser's own.
fn prefix(url: &Url) -> &str {
    let path = url.path().trim_end_matches('/');
    path.split_once(BROWSER_PATH).map_or(path.trim_end_matches(VERSION_PATH), |(prefix, _)| prefix)
}

fn socket_url(given: &Url) -> Url {
    let mut url = given.clone();
    // Cannot fail: `parse` admits only schemes that convert into each other.
    let _ = url.set_scheme(if socket::is_secure(given) { "wss" } else { "ws" });
    url
}

/// The browser's path and query, by the route that reached it. A browser behind a proxy or in a
/// container advertises a host that is of no use here, and that must not be sent our credentials.
fn reachable(given: &Url, path: &str, query: Option<&str>) -> String {
    let mut url = socket_url(given);
    let prefix = prefix(given);
    let has_prefix = path.strip_prefix(prefix).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
    url.set_path(&if has_prefix { path.to_owned() } else { format!("{prefix}{path}") });
    let name = |pair: &str| pair.split('=').next().map(str::to_owned);
    let mut pairs: Vec<&str> = query.unwrap_or_default().split_terminator('&').collect();
    let taken: Vec<_> = pairs.iter().copied().map(name).collect();
    pairs.extend(
        given.query().unwrap_or_default().split_terminator('&').filter(|pair| !taken.contains(&name(pair))),
    );
    url.set_query(Some(pairs.join("&")).filter(|query| !query.is_empty()).as_deref());
    url.into()
}

#[cfg(test)]
mod tests {
    use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
    use tokio::net::{TcpListener, TcpSocket};

    use super::*;

    const CHROME_404: &str = "HTTP/1.1 404 Not Found\r\nContent-Length:0\r\nContent-Type:text/html\r\n\r\n";

    fn reply(status: u16, body: &str) -> String {
        format!("HTTP/1.1 {status} X\r\nContent-Length:{}\r\n\r\n{body}", body.len())
    }

    fn version(url: &str) -> String {
        reply(200, &serde_json::json!({ "Browser": "Mock", "webSocketDebuggerUrl": url }).to_string())
    }

    /// Answers each request head with what `answer` makes of it. Returns the port.
    async fn serve(answer: impl Fn(&str) -> String + Send + 'static) -> u16 {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let port = listener.local_addr().unwrap().port();
        tokio::spawn(async move {
            loop {
                let mut socket = BufReader::new(listener.accept().await.unwrap().0);
                let mut head = String::new();
                while socket.read_line(&mut head).await.unwrap() > 2 {}
                assert!(!head.contains("Upgrade"), "discovery opened a WebSocket");
                socket.write_all(answer(&head).as_bytes()).await.unwrap();
            }
        });
        port
    }

    async fn url_of(spelling: &str) -> String {
        resolve(spelling, &[]).await.unwrap()
    }

    async fn failure(spelling: &str) -> String {
        resolve(spelling, &[]).await.unwrap_err().to_string()
    }

    #[tokio::test]
    async fn every_spelling_leads_to_the_host_that_answered() {
        let port = serve(|head| {
            assert!(head.starts_with("GET /json/version "), "{head}");
            version("ws://0.0.0.0:1/devtools/browser/id")
        })
        .await;
        let host = format!("127.0.0.1:{port}");
        for spelling in [
            format!(" {port} "),
            format!(":{port}"),
            host.clone(),
            format!("HTTP://{host}/"),
            format!("http://{host}/json/version"),
            format!("ws://{host}"),
        ] {
            assert_eq!(url_of(&spelling).await, format!("ws://{host}/devtools/browser/id"));
        }
        assert_eq!(parse("[::1]:9222").unwrap().as_str(), "http://[::1]:9222/");
    }

    #[tokio::test]
    async fn a_whole_socket_url_is_taken_as_it_is() {
        let port = serve(|_| version("ws://127.0.0.1/asked")).await;
        for rest in ["/devtools/browser/id", "/?token=1", "/session"] {
            let url = format!("ws://127.0.0.1:{port}{rest}");
            assert_eq!(url_of(&url).await, url);
        }
    }

    #[tokio::test]
    async fn keeps_the_prefix_token_and_userinfo() {
        let port = serve(|head| {
            assert!(head.starts_with("GET /b/1/json/version?token=t "), "{head}");
            version("ws://127.0.0.1/devtools/browser/id")
        })
        .await;
        assert_eq!(
            url_of(&format!("http://u:p@127.0.0.1:{port}/b/1/?token=t")).await,
            format!("ws://u:p@127.0.0.1:{port}/b/1/devtools/browser/id?token=t")
        );
        let given = Url::parse("https://grid.example/b?token=old&x=%20").unwrap();
        assert_eq!(reachable(&given, "/b/ws", Some("token=new")), "wss://grid.example/b/ws?token=new&x=%20");
    }

    #[tokio::test]
    async fn asks_again_as_localhost_when_chrome_refuses_the_host() {
        let port = serve(|head| match head.contains("Host: localhost\r\n") {
            true => version("ws://localhost/devtools/browser/id"),
            false => reply(500, "Host header is specified and is not an IP address or localhost."),
        })
        .await;
        assert_eq!(url_of(&port.to_string()).await, format!("ws://127.0.0.1:{port}/devtools/browser/id"));
    }

    #[tokio::test]
    async fn a_chrome_without_discovery_is_reached_at_the_browser_path() {
        let port = serve(|_| CHROME_404.into()).await;
        for spelling in [port.to_string(), format!("ws://127.0.0.1:{port}")] {
            assert_eq!(url_of(&spelling).await, format!("ws://127.0.0.1:{port}/devtools/browser"));
        }
    }

    #[tokio::test]
    async fn firefox_is_known_by_its_server_its_path_or_its_profile() {
        let port = serve(|_| "HTTP/1.1 404 X\r\nserver: httpd.js\r\ncontent-length: 0\r\n\r\n".into()).await;
        let profile = tempfile::tempdir().unwrap();
        std::fs::write(profile.path().join(BIDI_PORT_FILE), format!(r#"{{"ws_port": {port}}}"#)).unwrap();
        let (bare, folder) = (format!("ws://127.0.0.1:{port}"), profile.path().display().to_string());
        for spelling in [port.to_string(), format!("http://127.0.0.1:{port}/session"), bare.clone(), folder] {
            let url = url_of(&spelling).await;
            assert!(is_bidi(&url) && url == format!("{bare}/session"), "{url}");
        }
    }

    #[tokio::test]
    async fn a_bare_socket_url_falls_back_to_itself() {
        for answer in [reply(404, "Not found"), reply(426, ""), reply(200, "hello"), String::new()] {
            let url = format!("ws://127.0.0.1:{}/", serve(move |_| answer.clone()).await);
            assert_eq!(url_of(&url).await, url);
        }
    }

    #[tokio::test]
    async fn a_profile_folder_must_belong_to_the_running_browser() {
        let profile = tempfile::tempdir().unwrap();
        let folder = profile.path().to_str().unwrap();
        assert!(failure(folder).await.contains("--remote-debugging-port=0"));
        let publish =
            |port| std::fs::write(profile.path().join(PORT_FILE), format!("{port}\n/devtools/browser/a"));
        for answer in [CHROME_404.into(), version("ws://localhost/devtools/browser/a")] {
            let port = serve(move |_| answer.clone()).await;
            publish(port).unwrap();
            assert_eq!(url_of(folder).await, format!("ws://127.0.0.1:{port}/devtools/browser/a"));
        }
        publish(serve(|_| version("ws://localhost/devtools/browser/b")).await).unwrap();
        assert!(failure(folder).await.contains("not written by"));
    }

    #[tokio::test]
    async fn errors_give_the_address_and_a_remedy_but_no_secret() {
        let unlistening = TcpSocket::new_v4().unwrap();
        unlistening.bind("127.0.0.1:0".parse().unwrap()).unwrap();
        let closed = unlistening.local_addr().unwrap().port();
        let guarded = serve(|_| reply(401, "hush")).await;
        for (port, remedy) in [(closed, "--remote-debugging-port"), (guarded, "--cdp-header")] {
            let text = failure(&format!("http://u:hush@127.0.0.1:{port}/?token=hush")).await;
            assert!(text.contains(&format!("127.0.0.1:{port}")) && text.contains(remedy), "{text}");
            assert!(!text.contains("hush"), "{text}");
        }
        for spelling in ["", ":", "99999", "ftp://127.0.0.1:1", "http://", "no-such-folder"] {
            assert!(parse(spelling).is_err(), "{spelling}");
        }
    }

    #[test]
    fn headers_are_one_valid_line() {
        assert_eq!(parse_header(" X-Key : a:b ").unwrap(), ("X-Key".into(), "a:b".into()));
        for text in ["hush", ": hush", "Two words: hush", "X: hush\r\nY: 1"] {
            assert!(!parse_header(text).unwrap_err().to_string().contains("hush"));
        }
    }
}
