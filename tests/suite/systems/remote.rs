//! A browser with another disk, or behind a proxy.

use std::io::{BufRead, BufReader, Write, copy};
use std::net::{TcpListener, TcpStream};
use std::sync::mpsc;

use serde_json::json;

use crate::fronts::browser_process::Chromium;
use crate::fronts::relay::Relay;
use crate::harness::{Client, Route, Site, binary, eventually};

const FORM: &str = r#"<script>
    const tell = async (files) => hit((await Promise.all([...files].map(async (file) =>
        [file.name, file.type, new Uint8Array(await file.arrayBuffer()).reduce((sum, byte) => sum + byte, 0)].join(" ")))).join("; "));
    </script>
    <input type=file multiple aria-label=Scans onchange="tell(files)"><input type=file webkitdirectory aria-label=Album>
    <button onclick="Object.assign(document.createElement('input'), {type: 'file', onchange() { tell(this.files) }}).click()">Pick</button>
    <div style="height: 99px" ondragover="event.preventDefault()" ondrop="event.preventDefault(); tell(event.dataTransfer.files)">Drop here</div>"#;

#[test]
fn uploads_reach_a_browser_that_has_another_disk() {
    let (browser, site, folder) =
        (Chromium::start("about:blank"), Site::start(), tempfile::tempdir().unwrap());
    let [large, empty] = ["scan ё.png", "empty.txt"].map(|name| folder.path().join(name));
    std::fs::write(&large, vec![200; 1_200_000]).unwrap();
    std::fs::write(&empty, "").unwrap();
    let open = |relay: &Relay| {
        let client = relay.client(&[]);
        client.call("goto", json!({"url": site.page("/", FORM)})).succeeded();
        client
    };
    let relay = Relay::with_another_disk(&browser.socket);
    let client = open(&relay);
    let scan = "scan ё.png image/png 240000000";
    for (at, name) in ["Pick", "Drop here"].into_iter().enumerate() {
        client.call("upload", json!({"name": name, "paths": [large]})).succeeded().has("untrusted");
        assert_eq!(eventually(name, || site.hits().get(at).cloned()), scan);
    }
    client.call("upload", json!({"name": "Scans", "paths": [empty, large]})).succeeded();
    assert_eq!(eventually("both", || site.hits().get(2).cloned()), format!("empty.txt text/plain 0; {scan}"));
    client
        .call("upload", json!({"name": "Album", "paths": [folder.path()]}))
        .failed()
        .has("folder cannot be sent");

    let relay = Relay::start(&browser.socket);
    open(&relay).call("upload", json!({"name": "Scans", "paths": [large]})).succeeded().lacks("untrusted");
}

#[test]
fn a_download_on_another_disk_is_said_to_stay_there() {
    let (browser, site) = (Chromium::start("about:blank"), Site::start());
    let relay = Relay::with_another_disk(&browser.socket);
    let client = relay.client(&["--session", "guest"]);
    site.route("/report.csv", Route::body("a,b").header("content-disposition", "attachment"));
    client.call("goto", json!({"url": site.page("/", "<a href=/report.csv>Report</a>")})).succeeded();
    let told =
        [client.call("click", json!({"name": "Report"})), client.call("wait", json!({"loaded": true}))];
    assert!(told.iter().any(|reply| reply.text.contains("cannot be brought here")), "{}", told[0].text);
}

/// Sends every tunnel to `upstream`, and gives the head of each request for one.
fn tunnelling_proxy(upstream: String) -> (String, mpsc::Receiver<String>) {
    let (listener, (tell, heads)) = (TcpListener::bind("127.0.0.1:0").unwrap(), mpsc::channel());
    let address = listener.local_addr().unwrap().to_string();
    std::thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            let lines =
                BufReader::new(&client).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
            let _ = tell.send(lines.collect::<Vec<_>>().join("\n"));
            client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
            let server = TcpStream::connect(&upstream).unwrap();
            for (mut from, mut to) in
                [(client.try_clone().unwrap(), server.try_clone().unwrap()), (server, client)]
            {
                std::thread::spawn(move || copy(&mut from, &mut to));
            }
        }
    });
    (address, heads)
}

#[test]
fn a_hosted_browser_is_reached_through_the_environments_proxy() {
    let browser = Chromium::start("about:blank");
    let relay = Relay::start(&browser.socket);
    let (proxy, heads) = tunnelling_proxy(relay.address.clone());
    let attach = |address: &str| {
        let mut command = binary();
        for name in ["HTTP_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy"] {
            command.env_remove(name);
        }
        command.env("HTTPS_PROXY", format!("http://kim:p%40ss@{proxy}")).args([
            "serve",
            "--cdp-url",
            address,
        ]);
        Client::start(&mut command).call("list_tabs", json!({})).succeeded();
    };
    attach(&relay.address);
    assert!(heads.try_recv().is_err());
    attach("ws://hosted.test:9222/devtools/browser/1");
    let head = heads.try_recv().unwrap();
    assert!(head.starts_with("CONNECT hosted.test:9222 ") && head.contains("Basic a2ltOnBAc3M="), "{head}");
}
