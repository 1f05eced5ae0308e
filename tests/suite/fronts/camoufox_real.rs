//! What takes a real Juggler server and a browser of the test's own: proxies, process switches and crashes.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};

use serde_json::json;

use crate::harness::{Client, Route, Site, serving};

fn launched(flags: &[&str]) -> Client {
    Client::start(serving("camoufox").args(flags))
}

/// Answers in the server's place, once it is given the login `ann@mill` and `p:/ss`.
fn answer_as_proxy(mut stream: TcpStream) {
    let lines = BufReader::new(&stream).lines().map_while(Result::ok);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let (status, body) = match head.iter().any(|line| line.ends_with("Basic YW5uQG1pbGw6cDovc3M=")) {
        true => ("200 OK", "<h1>Through the proxy</h1>"),
        false => ("407 Who\r\nProxy-Authenticate: Basic realm=\"gate\"", ""),
    };
    let length = body.len();
    let _ = write!(
        stream,
        "HTTP/1.1 {status}\r\nContent-Type: text/html\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n{body}"
    );
}

#[test]
#[ignore = "needs a Camoufox: scripts/test runs it if one is installed or in CAMOUFOX_PATH"]
fn a_proxy_gets_the_requests_and_its_decoded_login() {
    let (site, proxy) = (Site::start(), TcpListener::bind("127.0.0.1:0").unwrap());
    let address = format!("http://ann%40mill:p%3A%2Fss@{}", proxy.local_addr().unwrap());
    let client = launched(&["--proxy", &address]);
    std::thread::spawn(move || proxy.incoming().flatten().for_each(answer_as_proxy));
    client
        .call("goto", json!({"url": site.page("/", "Direct")}))
        .succeeded()
        .has("Through the proxy")
        .has(" 200 ");
    assert_eq!(site.requests(), [""; 0]);
}

#[test]
#[ignore = "needs a Camoufox: scripts/test runs it if one is installed or in CAMOUFOX_PATH"]
fn a_page_is_driven_across_process_switches_and_no_script_runs_twice() {
    let (site, client) = (Site::start(), launched(&[]));
    let apart = Route::body("<h1>Apart</h1><a href=/near>Return</a>")
        .header("cross-origin-opener-policy", "same-origin")
        .header("cross-origin-embedder-policy", "require-corp");
    site.route("/apart", apart);
    client
        .call("goto", json!({"url": site.page("/near", "<h1>Near</h1><a href=/apart>Leave</a>")}))
        .succeeded();
    for _ in 0..2 {
        client.call("click", json!({"name": "Leave"})).succeeded().has("heading \"Apart\"");
        client.call("click", json!({"name": "Return"})).succeeded().has("heading \"Near\"");
    }
    let script = "fetch('/hit?v=ran').then(() => new Promise(() => (location.href = '/apart')))";
    client.call("evaluate", json!({"expression": script})).failed().has("was left");
    client.call("wait", json!({"text": "Apart"})).succeeded();
    assert_eq!(site.hits(), ["ran"]);
}

/// Kills the processes that hold the web pages of the browser that has this profile.
#[cfg(target_os = "linux")]
fn crash_pages(profile: &str) {
    let listing =
        std::process::Command::new("ps").args(["-axww", "-o", "pgid=,pid=,args="]).output().unwrap();
    let listing = String::from_utf8_lossy(&listing.stdout);
    let rows: Vec<Vec<_>> = listing.lines().map(|line| line.split_whitespace().collect()).collect();
    let browser = rows.iter().find(|row| row.contains(&"-juggler-pipe") && row.contains(&profile)).unwrap();
    for row in rows.iter().filter(|row| row[0] == browser[0] && row.last() == Some(&"tab")) {
        // SAFETY: kill has no preconditions, and the process is of the group of this test's browser.
        unsafe { libc::kill(row[1].parse().unwrap(), libc::SIGKILL) };
    }
}

#[test]
#[ignore = "needs a Camoufox: scripts/test runs it if one is installed or in CAMOUFOX_PATH"]
#[cfg(target_os = "linux")]
fn a_crash_is_told_and_refresh_mends_it() {
    let (site, folder) = (Site::start(), tempfile::tempdir().unwrap());
    let profile = folder.path().to_str().unwrap();
    let client = launched(&["--profile", profile]);
    client.call("goto", json!({"url": site.fixture("effects/counter")})).succeeded();
    crash_pages(profile);
    crate::harness::eventually("word of the crash", || {
        client.call("snapshot", json!({})).text.contains("crashed").then_some(())
    });
    client.call("refresh", json!({})).succeeded();
    client.call("click", json!({"name": "Add one"})).succeeded().has("Total 1");
    assert!(client.finish().success());
}
