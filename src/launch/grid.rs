//! Borrows a browser from a Selenium Grid or any other W3C WebDriver server, and drives it over its own socket.

use std::sync::Arc;

use hyper::Method;
use serde_json::{Value, json};
use tokio::task::AbortHandle;
use tokio::time::timeout;
use url::Url;

use super::{EngineKind, LaunchSettings, chromium, engines};
use crate::content::text::clip;
use crate::driver::bidi::Bidi;
use crate::engine::{Engine, Setup};
use crate::error::{Error, Result};
use crate::timing::TIMING;
use crate::wire::cleanup;
use crate::wire::transport::{self, http, socket};

#[derive(Clone, Debug)]
pub struct Grid {
    url: Url,
    headers: Vec<(String, String)>,
    capabilities: Value,
    pub viewport: (u32, u32),
}

/// A WebDriver session, which is deleted when this is dropped.
pub struct Lease {
    grid: Grid,
    id: String,
    capabilities: Value,
    keep_alive: AbortHandle,
}

impl Grid {
    pub fn new(
        url: &str,
        headers: Vec<(String, String)>,
        engine: Option<EngineKind>,
        options: &LaunchSettings,
    ) -> Result<Self> {
        let url = http::parse_url(url).filter(|url| matches!(url.scheme(), "http" | "https"));
        let url =
            url.ok_or_else(|| Error::Input("--webdriver-url must be like http://grid.example:4444.".into()))?;
        if options.profile.is_some() || options.proxy.is_some() {
            return Err(Error::Input(
                "A browser from --webdriver-url takes neither --profile nor --proxy.".into(),
            ));
        }
        let arguments = |own: &[&str]| -> Vec<String> {
            let own = own.iter().copied().chain((!options.headed).then_some("--headless"));
            own.map(String::from).chain(options.args.iter().cloned()).collect()
        };
        let chrome = json!({"browserName": "chrome", "goog:chromeOptions": {"args": arguments(&chromium::quiet_flags())}});
        let firefox = json!({"browserName": "firefox", "webSocketUrl": true, "moz:firefoxOptions": {"args": arguments(&[])}});
        let wanted = match engine {
            None => vec![chrome, firefox],
            Some(EngineKind::Chromium) => vec![chrome],
            Some(EngineKind::Firefox) => vec![firefox],
            Some(_) => {
                return Err(Error::Input("With --webdriver-url, --engine is chromium or firefox.".into()));
            }
        };
        let capabilities =
            json!({"alwaysMatch": {"unhandledPromptBehavior": "ignore"}, "firstMatch": wanted});
        Ok(Self { url, headers, capabilities, viewport: options.viewport })
    }

    /// Gives the reply's `value`.
    async fn command(&self, method: Method, path: &[&str], body: Option<Value>) -> Result<Value> {
        let failed = |why: &str| {
            Error::Start(format!(
                "The WebDriver server at {} {why}. Check --webdriver-url.",
                socket::address(&self.url)
            ))
        };
        let mut url = self.url.clone();
        url.path_segments_mut().map_err(|()| failed("has no usable URL"))?.pop_if_empty().extend(path);
        let response = http::call(method, &url, &self.headers, body.map(|body| body.to_string())).await;
        let response = response.map_err(|_| failed("cannot be reached"))?;
        let status = response.status();
        let reply = http::body(response).await.and_then(|body| serde_json::from_slice::<Value>(&body).ok());
        match reply.and_then(|mut reply| reply.get_mut("value").map(Value::take)) {
            Some(value) if status.is_success() => Ok(value),
            Some(value) if value["message"].is_string() => {
                // A Grid goes on with its host's and its own versions.
                let cause = value["message"].as_str().and_then(|text| text.split("\nHost info:").next());
                Err(failed(&format!("refused: {}", clip(cause.unwrap_or_default().trim(), 400))))
            }
            _ => Err(failed(&format!("answered HTTP {status}, and not as WebDriver does"))),
        }
    }

    async fn lease(self) -> Result<Lease> {
        let asking =
            self.command(Method::POST, &["session"], Some(json!({"capabilities": self.capabilities})));
        let late = |_| Error::Start("The Grid had no browser to give for five minutes.".into());
        let session = timeout(TIMING.grid_queue, asking).await.map_err(late)??;
        let id = session["sessionId"].as_str().map(String::from);
        let id = id.ok_or_else(|| Error::Start("What --webdriver-url names gave no session.".into()))?;
        let (grid, own) = (self.clone(), id.clone());
        let keep_alive = tokio::spawn(async move {
            loop {
                let _ = timeout(
                    TIMING.grid_command,
                    grid.command(Method::GET, &["session", &own, "timeouts"], None),
                )
                .await;
                tokio::time::sleep(TIMING.grid_keep_alive).await;
            }
        });
        Ok(Lease {
            grid: self,
            id,
            capabilities: session["capabilities"].clone(),
            keep_alive: keep_alive.abort_handle(),
        })
    }

    pub(super) async fn connect(&self, setup: Setup) -> Result<(Arc<dyn Engine>, Lease)> {
        // In a task of its own, so that a session which comes after its caller has gone is still deleted.
        let lease =
            tokio::spawn(self.clone().lease()).await.map_err(|error| Error::Start(error.to_string()))??;
        let offered = |pointer: &str| lease.capabilities.pointer(pointer).and_then(Value::as_str);
        let debugger =
            offered("/goog:chromeOptions/debuggerAddress").or(offered("/ms:edgeOptions/debuggerAddress"));
        let bidi = offered("/webSocketUrl");
        let cdp = offered("/se:cdp").filter(|_| bidi.is_none() || offered("/browserName") != Some("firefox"));
        let mut outcome =
            Err(Error::Start("The WebDriver session offers neither a CDP nor a BiDi socket.".into()));
        match (cdp, debugger, bidi) {
            (None, Some(address), _) => outcome = engines::attach(&self.beside(address), &[], setup).await,
            (Some(socket), ..) | (.., Some(socket)) => {
                for (url, headers) in self.routes_to(socket) {
                    outcome = match cdp {
                        Some(_) => engines::attach(url.as_str(), headers, setup.clone()).await,
                        None => join(url.as_str(), headers, &lease.capabilities, setup.clone()).await,
                    };
                    if outcome.is_ok() {
                        break;
                    }
                }
            }
            _ => {}
        }
        Ok((outcome?, lease))
    }

    /// chromedriver's `localhost` is its own machine.
    fn beside(&self, address: &str) -> String {
        format!(
            "{}:{}",
            self.url.host_str().unwrap_or_default(),
            address.rsplit(':').next().unwrap_or_default()
        )
    }

    /// A Grid in a container names an address that only it can reach, and serves the same path itself.
    /// Its credentials go to no other address.
    fn routes_to(&self, socket: &str) -> Vec<(Url, &[(String, String)])> {
        let Ok(named) = Url::parse(socket) else { return Vec::new() };
        let mut own = self.url.clone();
        let _ = own.set_scheme(if socket::is_secure(&self.url) { "wss" } else { "ws" });
        own.set_path(named.path());
        own.set_query(named.query());
        let elsewhere = (socket::address(&named) != socket::address(&own)).then_some((named, &[][..]));
        [(own, &self.headers[..])].into_iter().chain(elsewhere).collect()
    }
}

async fn join(
    url: &str,
    headers: &[(String, String)],
    capabilities: &Value,
    setup: Setup,
) -> Result<Arc<dyn Engine>> {
    let [version, platform] =
        ["browserVersion", "platformName"].map(|name| capabilities[name].as_str().unwrap_or_default());
    let joining =
        async { Bidi::join(transport::websocket(url, headers).await?, setup, version, platform).await };
    let silent = |_| Error::Start("The WebDriver session's BiDi socket does not answer.".into());
    Ok(timeout(TIMING.grid_bidi_join, joining).await.map_err(silent)??)
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.keep_alive.abort();
        let (grid, id) = (self.grid.clone(), self.id.clone());
        cleanup::spawn(async move {
            let _ = timeout(TIMING.grid_command, grid.command(Method::DELETE, &["session", &id], None)).await;
        });
    }
}
