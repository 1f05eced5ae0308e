//! The run itself, made with the same tools that an agent calls.

use std::net::Ipv4Addr;

use axum::response::Html;
use serde_json::{Value, json};
use tokio::io::AsyncReadExt;
use tokio::net::TcpListener;

use crate::browser::answer::Evidence;
use crate::browser::{Browser, Client, Options};
use crate::content::text::quote_clipped;
use crate::launch::Origin;
use crate::render::{Data, Reply};
use crate::tools;

/// The hidden subcommand that makes the run.
pub const INSIDE: &str = "verify-inside";
pub const INPUT: &str = "open-source runtime";
const FIXTURE: &str = include_str!("fixture.html");
const TITLE: &str = "jmcp verify";
const DOM: &str =
    r#"<label>Query <input id="query"></label><output data-trusted="true">open-source runtime</output>"#;
const MIN_SCREENSHOT_BYTES: usize = 1000;

/// The step, and what went wrong in it.
type Failure = (&'static str, String);

/// Gives the evidence or the [`Failure`], for the parent process. Stops when standard input ends.
pub async fn run_inside(options: Options, probe_port: u16, in_namespace: bool) -> Value {
    let abandoned = async { drop(tokio::io::stdin().read(&mut [0]).await) };
    json!(run(options, FIXTURE.into(), probe_port, !in_namespace, abandoned).await)
}

async fn run(
    mut options: Options,
    fixture: String,
    probe_port: u16,
    filtered: bool,
    abandoned: impl Future<Output = ()>,
) -> Result<Evidence, Failure> {
    let unserved = |cause: std::io::Error| ("fixture", cause.to_string());
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.map_err(unserved)?;
    let address = listener.local_addr().map_err(unserved)?;
    if let (Origin::Launch { options, .. }, true) = (&mut options.origin, filtered) {
        options.hosts.allowed =
            vec![address.to_string().parse().map_err(|why: &str| ("fixture", why.into()))?];
    }
    let serving = axum::serve(listener, axum::Router::new().fallback(async || Html(fixture)));
    let browser = Browser::new(options);
    let (client, url) = (Client::lifelong(&browser), format!("http://{address}/#{probe_port}"));
    let outcome = tokio::select! {
        outcome = steps(&client, &url) => outcome,
        _ = serving.into_future() => Err(("fixture", "its server stopped".into())),
        () = abandoned => Err(("run", "it was cancelled".into())),
    };
    browser.shut_down().await;
    outcome
}

async fn call(client: &Client, step: &'static str, tool: &str, arguments: Value) -> Result<Reply, Failure> {
    let reply = tools::call_for_data(client, tool, arguments).await;
    if reply.is_error() { Err((step, reply.text)) } else { Ok(reply) }
}

/// Gives what the page says, which is exactly `wanted`.
async fn expect(
    client: &Client,
    step: &'static str,
    expression: &str,
    wanted: &str,
) -> Result<String, Failure> {
    let answer = call(client, step, "evaluate", json!({"expression": expression})).await?;
    let value = if let Data::Script(value) = answer.data { value } else { None };
    let found = value.as_ref().and_then(Value::as_str).unwrap_or_default().to_owned();
    if found == wanted {
        return Ok(found);
    }
    Err((step, format!("the page has {}, not {}", quote_clipped(&found, 300), quote_clipped(wanted, 300))))
}

async fn steps(client: &Client, url: &str) -> Result<Evidence, Failure> {
    call(client, "launch", "goto", json!({"url": "about:blank"})).await?;
    call(client, "open", "goto", json!({"url": url})).await?;
    let title = expect(client, "title", "document.title", TITLE).await?;
    // A connection that is made and never answered ends in a TimeoutError instead.
    expect(client, "network", "probed", "TypeError").await?;
    call(client, "input", "type", json!({"name": "Query", "text": INPUT, "slowly": true})).await?;
    let input = expect(client, "input", "document.getElementById('query').value", INPUT).await?;
    let dom = expect(client, "DOM", "document.querySelector('main').innerHTML", DOM).await?;
    let (png, _) =
        call(client, "screenshot", "screenshot", json!({"format": "png"})).await?.image.unwrap_or_default();
    let image = image::load_from_memory_with_format(&png, image::ImageFormat::Png)
        .map_err(|cause| ("screenshot", format!("the PNG does not decode: {cause}")))?;
    if png.len() < MIN_SCREENSHOT_BYTES {
        return Err(("screenshot", format!("the PNG has only {} bytes", png.len())));
    }
    let running = client.browser.running().ok_or(("screenshot", "the browser has gone".into()))?;
    let identity = running.engine.identity();
    Ok(Evidence {
        title,
        input,
        dom,
        screenshot_bytes: png.len(),
        screenshot_size: [image.width(), image.height()],
        engine: identity.engine.into(),
        browser_version: identity.version,
        browser_path: running.executable().map(|path| path.to_string_lossy().into_owned()),
        ..Evidence::default()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    async fn failing_step(fixture: String, filtered: bool) -> Option<&'static str> {
        let probe = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let mut options = Options::usual().unwrap();
        if let Origin::Launch { options, .. } = &mut options.origin {
            options.args.push("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1".into());
        }
        let port = probe.local_addr().unwrap().port();
        run(options, fixture, port, filtered, std::future::pending()).await.err().map(|(step, _)| step)
    }

    #[tokio::test]
    async fn a_broken_fixture_fails_at_its_step() {
        assert_eq!(failing_step(FIXTURE.into(), true).await, None);
        for (whole, broken, step) in [
            ("<title>jmcp", "<title>other", "title"),
            ("<input ", "<input maxlength=5 ", "input"),
            ("output.textContent = target.value", "output.textContent = target.value + '!'", "DOM"),
        ] {
            assert_eq!(failing_step(FIXTURE.replace(whole, broken), true).await, Some(step));
        }
    }

    #[tokio::test]
    async fn a_page_with_a_network_fails_the_probe() {
        assert_eq!(failing_step(FIXTURE.into(), false).await, Some("network"));
    }
}
