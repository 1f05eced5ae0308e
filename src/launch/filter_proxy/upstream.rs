//! Passes a browser's connection on to the user's own proxy.

use hyper::server;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::io::copy_bidirectional;
use tokio::net::TcpStream;

use crate::wire::transport::proxy::{HostAndPort, Proxy};
use crate::wire::transport::socket;

/// Many proxies tunnel only to port 443, and want any other plain request spelled out to them.
fn is_plain_request(start: &[u8]) -> bool {
    let start = String::from_utf8_lossy(start).to_lowercase();
    let is_request = start
        .split_once(" /")
        .is_some_and(|(method, _)| method.bytes().all(|byte| byte.is_ascii_alphabetic()));
    is_request && !start.contains("\r\nupgrade:")
}

/// `failed` is called before the browser can see the failure.
pub(super) async fn relay(
    proxy: &Proxy,
    mut browser: TcpStream,
    place: &HostAndPort,
    failed: impl Fn(String),
) {
    let failed = |why: String| failed(format!("the proxy at {} {why}", socket::address(&proxy.url)));
    let mut start = [0; 4096];
    let Ok(length @ 1..) = browser.peek(&mut start).await else { return };
    if proxy.url.scheme().starts_with("http") && is_plain_request(&start[..length]) {
        let forward = service_fn(|request| async {
            proxy.forward(request, place).await.inspect_err(|why| failed(why.clone()))
        });
        let mut serving = server::conn::http1::Builder::new();
        let _ = serving
            .preserve_header_case(true)
            .auto_date_header(false)
            .serve_connection(TokioIo::new(browser), forward)
            .await;
        return;
    }
    match proxy.tunnel(place).await {
        Ok(mut server) => drop(copy_bidirectional(&mut browser, &mut server).await),
        Err(why) => failed(why),
    }
}
