use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::fronts::browser_process::Chromium;
use crate::harness::{Client, Route, Site, eventually};

struct Chromedriver(Child, String);

impl Chromedriver {
    fn start() -> Self {
        let mut command = Command::new("chromedriver");
        let mut process = command
            .arg("--port=0")
            .stdout(Stdio::piped())
            .spawn()
            .expect("no chromedriver: run scripts/test");
        let mut lines = BufReader::new(process.stdout.take().unwrap()).lines().map(Result::unwrap);
        let port = lines.find_map(|line| {
            Some(line.split_once("successfully on port ")?.1.trim_end_matches('.').to_owned())
        });
        std::thread::spawn(move || lines.count());
        Self(process, format!("127.0.0.1:{}", port.unwrap()))
    }

    fn get(&self, path: &str) -> Value {
        let mut socket = TcpStream::connect(&self.1).unwrap();
        write!(socket, "GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n").unwrap();
        let mut reader = BufReader::new(socket);
        reader.by_ref().lines().map(Result::unwrap).find(String::is_empty);
        serde_json::Deserializer::from_reader(reader).into_iter().next().unwrap().unwrap()
    }

    fn sessions(&self) -> usize {
        self.get("/sessions")["value"].as_array().unwrap().len()
    }
}

impl Drop for Chromedriver {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

#[test]
fn each_session_borrows_a_browser_and_gives_it_back() {
    let (driver, site) = (Chromedriver::start(), Site::start());
    let loopback_only =
        "--browser-arg=--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1";
    let client = Client::serve(&["--webdriver-url", &driver.1, "--browser-arg=--no-sandbox", loopback_only]);
    client.call("list_tabs", json!({})).succeeded();
    assert_eq!(driver.sessions(), 0);
    let url = site.page("/", "<button onclick=\"hit(confirm('Sure?'))\">Ask</button>");
    for session in ["one", "two"] {
        client.call("goto", json!({"url": url, "session": session})).succeeded().has("Ask");
    }
    client.call("click", json!({"name": "Ask", "session": "two"})).succeeded().has("Sure?");
    client.call("dialog", json!({"accept": true, "session": "two"})).succeeded();
    assert_eq!((driver.sessions(), site.hits()), (2, vec!["true".into()]));
    client.call("close_session", json!({"session": "one"})).succeeded();
    eventually("one browser is given back", || (driver.sessions() == 1).then_some(()));
    client.finish();
    assert_eq!(driver.sessions(), 0);
}

/// Grid 4 cannot be installed, so a site plays its part in front of a real browser.
#[test]
fn a_grids_cdp_socket_is_used_kept_alive_and_deleted() {
    let (grid, browser) = (Site::start(), Chromium::start("about:blank"));
    let client = Client::serve(&["--webdriver-url", &format!("{}/wd/hub", grid.home)]);
    let full =
        json!({"value": {"error": "session not created", "message": "No nodes support the capabilities"}});
    grid.route("/wd/hub/session", Route::body(full.to_string()).status(500));
    client.call("goto", json!({"url": "about:blank"})).failed().has("No nodes support");
    let session = json!({"value": {"sessionId": "a/1", "capabilities": {"se:cdp": browser.socket}}});
    grid.route("/wd/hub/session", Route::body(session.to_string()));
    client.call("goto", json!({"url": grid.fixture("navigation/second")})).succeeded().has("Lighthouse");
    let got = |request: &str| grid.requests().iter().any(|other| other == request);
    eventually("a sign of life", || got("GET /wd/hub/session/a%2F1/timeouts").then_some(()));
    client.finish();
    assert!(got("DELETE /wd/hub/session/a%2F1"));
}
