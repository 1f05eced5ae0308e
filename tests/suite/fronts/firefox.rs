//! What is particular to Firefox: its one-client port, its launch, and the commands that it is sent.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::mpsc;

use serde_json::{Value, json};

use super::firefox_process::{BidiRelay, Firefox};
use super::protocol::set_a_session_up;
use crate::harness::{Client, Route, Site, eventually, serving};

const LISTED: &str = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/protocol/bidi.json"));

fn visit(client: &Client, site: &Site) {
    client.call("goto", json!({"url": site.fixture("navigation/second")})).succeeded().has("Lighthouse");
}

fn terminate(client: &Client) {
    let mut process = client.process.lock().unwrap();
    // SAFETY: kill has no preconditions, and the child is not yet reaped.
    unsafe { libc::kill(process.id() as i32, libc::SIGTERM) };
    process.wait().unwrap();
}

#[test]
fn a_port_takes_one_client_and_is_free_again_after_end_of_input_or_a_signal() {
    let (site, browser) = (Site::start(), Firefox::start("about:blank"));
    let first = browser.client();
    visit(&first, &site);
    assert_eq!(first.call("health", json!({})).json()["engine"], "firefox");
    let second = Client::serve(&["--cdp-url", browser.profile.path().to_str().unwrap()]);
    second.call("goto", json!({"url": "about:blank"})).failed().has("one client").has("restart the browser");
    visit(&first, &site);
    first.finish();
    visit(&second, &site);
    terminate(&second);
    visit(&browser.client(), &site);
}

#[test]
fn a_connection_given_up_half_way_frees_the_port() {
    let (site, browser) = (Site::start(), Firefox::start("about:blank"));
    let relay = BidiRelay::start(&browser, Some("session.subscribe"));
    let client = relay.client(&[]);
    client.begin("goto", json!({"url": "about:blank"}));
    let was_sent = |method: &str| relay.commands().iter().any(|sent| sent["method"] == method).then_some(());
    eventually("the subscription", || was_sent("session.subscribe"));
    terminate(&client);
    eventually("the session's end", || was_sent("session.end"));
    visit(&browser.client(), &site);
}

#[test]
fn tabs_open_in_a_browser_that_never_answers_create() {
    let (site, browser) = (Site::start(), Firefox::start("about:blank"));
    let relay = BidiRelay::start(&browser, Some("browsingContext.create"));
    let client = relay.client(&[]);
    visit(&client, &site);
    client
        .call("open_tab", json!({"url": site.page("/other", "<h1>Harbour</h1>")}))
        .succeeded()
        .has("Harbour");
    let tabs = client.call("list_tabs", json!({})).json()["tabs"].clone();
    assert_eq!(tabs.as_array().unwrap().len(), 2, "{tabs}");
    client.call("snapshot", json!({"tab_id": tabs[0]["tab_id"]})).succeeded().has("Lighthouse");
}

#[cfg(target_os = "linux")]
#[test]
fn a_crash_is_told_and_refresh_mends_it() {
    let (site, browser) = (Site::start(), Firefox::start("about:blank"));
    let client = browser.client();
    visit(&client, &site);
    browser.crash_pages();
    eventually("word of the crash", || {
        client.call("snapshot", json!({})).text.contains("crashed").then_some(())
    });
    client.call("refresh", json!({})).succeeded().has("Lighthouse");
}

#[test]
fn a_persons_tab_is_adopted_and_only_listed_commands_are_sent() {
    let site = Site::start();
    let browser = Firefox::start(&site.fixture("network/every-command"));
    let relay = BidiRelay::start(&browser, None);
    let file = tempfile::NamedTempFile::new().unwrap();
    let client = relay.client(&["--viewport", "900x700", "--init-script", file.path().to_str().unwrap()]);
    let call = |tool: &str, arguments| client.call(tool, arguments).succeeded();
    let persons = eventually("the person's tab", || {
        Some(call("list_tabs", json!({})).json()["tabs"][0].clone()).filter(|tab| tab["title"] == "Workbench")
    });
    call("snapshot", json!({"tab_id": persons["tab_id"]})).has("Attachment");
    call("type", json!({"name": "Note", "text": "naïve ☃"}));
    call("upload", json!({"name": "Attachment", "paths": [file.path()]}));
    call("drag", json!({"name": "Card", "to_name": "Tray"})).has("Dropped");
    call("click", json!({"name": "Ask"}));
    call("dialog", json!({"accept": true, "text": "Answered"})).has("Answered");
    call("screenshot", json!({"format": "jpeg", "name": "Note"}));
    call(
        "evaluate",
        json!({"expression": "fetch('/post', {method: 'POST', body: 'parcel'}).then((r) => r.text())"}),
    );
    let post = call("network_requests", json!({"filter": "/post"})).json()["requests"][0]["id"].clone();
    call("network_requests", json!({"id": post})).has("parcel").has("no such page");
    call("open_tab", json!({"url": site.fixture("navigation/first")}));
    visit(&client, &site);
    for tool in ["back", "refresh", "close_tab"] {
        call(tool, json!({}));
    }
    set_a_session_up(&client, &site);
    call("health", json!({}));
    client.finish();
    browser.client().call("list_tabs", json!({})).succeeded().has("Workbench");

    let (listed, sent): (Value, _) = (serde_json::from_str(LISTED).unwrap(), relay.commands());
    let mut unsent: BTreeSet<_> =
        listed["commands"].as_object().unwrap().keys().map(String::as_str).collect();
    for command in &sent {
        let method = command["method"].as_str().unwrap();
        let entry = listed["commands"].get(method).unwrap_or_else(|| panic!("{method} is not listed"));
        for name in command["params"].as_object().unwrap().keys() {
            assert!(
                entry["params"].as_array().unwrap().contains(&json!(name)),
                "{method}: {name} is not listed"
            );
        }
        unsent.remove(method);
    }
    // These are for a launched browser, and for input that fails.
    assert_eq!(unsent, BTreeSet::from(["browser.close", "input.releaseActions"]));
}

#[test]
fn a_launched_browser_sends_its_proxy_only_what_a_page_asks_for() {
    let (proxy, (seen, requests)) = (TcpListener::bind("127.0.0.1:0").unwrap(), mpsc::channel());
    let client =
        Client::start(serving("firefox").args(["--proxy", &proxy.local_addr().unwrap().to_string()]));
    std::thread::spawn(move || {
        for mut stream in proxy.incoming().flatten() {
            let head =
                BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
            head.collect::<Vec<_>>().into_iter().take(1).for_each(|line| drop(seen.send(line)));
            let _ = stream
                .write_all(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nConnection: close\r\n\r\nProxied");
        }
    });
    client.call("goto", json!({"url": "http://shop.test/"})).succeeded().has("Proxied");
    client.finish();
    assert_eq!(requests.try_iter().collect::<Vec<_>>(), ["GET http://shop.test/ HTTP/1.1"]);
}

#[test]
fn a_kept_profile_has_its_cookies_and_asks_for_no_password() {
    let (site, profile) = (Site::start(), tempfile::tempdir().unwrap());
    let login = site.route("/login", Route::body("Welcome").header("set-cookie", "member=yes; Max-Age=3600"));
    let reader = Route::body("<script>document.write(`Cookies: ${document.cookie}`)</script>");
    let reader = site.route("/reader", reader.status(401).header("www-authenticate", "Basic realm=club"));
    let open = |url: &str| {
        Client::start(serving("firefox").arg("--profile").arg(profile.path()))
            .call("goto", json!({"url": url}))
    };
    open(&login).succeeded();
    open(&reader).has("401").has("Cookies: member=yes");
}
