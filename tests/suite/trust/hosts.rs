use std::net::UdpSocket;

use serde_json::json;

use crate::harness::{Client, Route, Site, binary, eventually, serving};

with_every_engine!(nothing_reaches_a_host_that_is_not_allowed);

fn nothing_reaches_a_host_that_is_not_allowed(engine: &str) {
    let site = Site::start();
    let leak = format!("{}/leak", site.away);
    let bounce = site.route("/bounce", Route::body("").status(302).header("location", &leak));
    let worker = format!("fetch('{leak}?worker').catch(() => {{}}).then(() => postMessage(0))");
    site.route("/worker.js", Route::body(worker).header("content-type", "text/javascript"));
    let client = Client::start(serving(engine).args(["--allow-host", "127.0.0.1,*.example.test"]));
    client.call("goto", json!({"url": site.fixture("trust/leaky")})).succeeded().has("Inside");
    eventually("every attempt ends", || (site.hits().len() == 4).then_some(()));
    client.call("click", json!({"name": "Out"}));
    for url in [&leak, &bounce] {
        client.call("goto", json!({"url": url})).failed().has("localhost").has("--allow-host");
    }
    client.finish();
    let leaks: Vec<_> = site.requests().into_iter().filter(|request| request.contains(" /leak")).collect();
    assert!(leaks.is_empty(), "{leaks:?}");
}

#[test]
fn a_blocked_address_is_blocked_under_any_name_and_other_failures_keep_their_reason() {
    let (site, other) = (Site::start(), Site::start());
    let client = Client::serve(&["--block-host", &site.home]);
    client
        .call("goto", json!({"url": format!("{}/leak", site.away)}))
        .failed()
        .has("127.0.0.1 is blocked")
        .has("--block-host");
    assert_eq!(site.requests(), [""; 0]);
    let asker = format!("<button onclick=\"fetch('{}/leak').catch(() => {{}})\">Ask</button>", site.home);
    client.call("goto", json!({"url": other.page("/", &asker)})).succeeded();
    client.call("click", json!({"name": "Ask"})).has("failed request").has("--block-host");
    let closed = crate::browsing::closed_port::ClosedPort::reserve();
    client.call("goto", json!({"url": closed.address})).failed().has("refused");
}

#[test]
fn webrtc_sends_nothing_around_the_rules() {
    let site = Site::start();
    let sent_packets = |flags: &[&str]| {
        let stun = UdpSocket::bind("127.0.0.1:0").unwrap();
        stun.set_nonblocking(true).unwrap();
        let client = Client::start(
            binary().arg("serve").args(flags).arg("--browser-arg=--allow-loopback-in-peer-connection"),
        );
        client.call("goto", json!({"url": site.fixture("navigation/second")})).succeeded();
        let gather = format!(
            "window.peer = new RTCPeerConnection({{iceServers: [{{urls: 'stun:{}'}}]}}); peer.createDataChannel('d'); peer.setLocalDescription()",
            stun.local_addr().unwrap()
        );
        client.call("evaluate", json!({"expression": gather})).succeeded();
        eventually("a packet, or the end of trying", || {
            let is_done = client
                .call("evaluate", json!({"expression": "peer.iceGatheringState"}))
                .text
                .contains("complete");
            Some(stun.recv(&mut [0; 100]).is_ok()).filter(|sent| *sent || is_done)
        })
    };
    assert!(sent_packets(&[]));
    assert!(!sent_packets(&["--allow-host", &site.home]));
}

#[test]
fn rules_that_could_not_be_kept_stop_the_start() {
    for (flags, said) in [
        (["--cdp-url", "9"], "did not start"),
        (["--webdriver-url", "127.0.0.1:9"], "did not start"),
        (["--browser-arg", "--no-proxy-server"], "--browser-arg"),
        (["--block-host", "example.test/path"], "no path"),
    ] {
        let refused = binary().args(["serve", "--allow-host", "example.test"]).args(flags).output().unwrap();
        let errors = String::from_utf8_lossy(&refused.stderr);
        assert!(refused.status.code() == Some(2) && errors.contains(said), "{errors}");
    }
}

#[test]
fn a_busy_profile_says_who_holds_it() {
    for engine in ["chromium", "firefox"] {
        let profile = tempfile::tempdir().unwrap();
        let [first, second] =
            [(); 2].map(|()| Client::start(serving(engine).arg("--profile").arg(profile.path())));
        first.call("goto", json!({"url": "about:blank"})).succeeded();
        let holder = format!("started by jmcp (process {})", first.process.lock().unwrap().id());
        second.call("goto", json!({"url": "about:blank"})).failed().has(&holder);
        let inside = format!("file://{}/", profile.path().display());
        first.call("goto", json!({"url": inside})).failed().has("profile");
    }
}
