use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::json;

use crate::harness::{Client, eventually, serving};

with_every_engine!(a_proxy_gets_its_password_for_requests_and_tunnels);

type Seen = Arc<Mutex<Vec<String>>>;

fn head(stream: &TcpStream) -> Vec<String> {
    BufReader::new(stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect()
}

fn answer(mut stream: &TcpStream, status: &str) {
    let _ = write!(
        stream,
        "HTTP/1.1 {status}\r\nContent-Type: text/html\r\nContent-Length: 7\r\nConnection: close\r\n\r\nProxied"
    );
}

/// It plays every server too, so nothing goes on from it.
fn proxy(serve: fn(&TcpStream, &Seen)) -> (String, Seen) {
    let (listener, seen) = (TcpListener::bind("127.0.0.1:0").unwrap(), Seen::default());
    let (address, log) = (listener.local_addr().unwrap().to_string(), seen.clone());
    std::thread::spawn(move || {
        for (stream, log) in listener.incoming().flatten().map(|stream| (stream, log.clone())) {
            std::thread::spawn(move || serve(&stream, &log));
        }
    });
    (address, seen)
}

/// Takes `kim:p@ss`.
fn http(mut stream: &TcpStream, seen: &Seen) {
    let mut lines = head(stream);
    if !lines.iter().any(|line| line.ends_with(": Basic a2ltOnBAc3M=")) {
        return answer(stream, "407 Proxy Authentication Required");
    }
    if lines[0].starts_with("CONNECT") {
        stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
        lines = [&lines[..1], &head(stream)].concat();
    }
    seen.lock().unwrap().push(lines.join("\n"));
    answer(stream, "200 OK");
}

fn a_proxy_gets_its_password_for_requests_and_tunnels(engine: &str) {
    let (address, seen) = proxy(http);
    let client = Client::start(serving(engine).args(["--proxy", &format!("http://kim:p%40ss@{address}")]));
    client.call("goto", json!({"url": "http://shop.test/a?b"})).succeeded().has("Proxied");
    client
        .call("evaluate", json!({"expression": "void new WebSocket('ws://shop.test:81/live')"}))
        .succeeded();
    let starting = |start: &str| seen.lock().unwrap().iter().find(|head| head.starts_with(start)).cloned();
    assert!(starting("GET http://shop.test/a?b HTTP/1.1").is_some(), "{seen:?}");
    let tunnelled = eventually("the tunnel", || starting("CONNECT shop.test:81"));
    assert!(tunnelled.contains("GET /live") && !tunnelled.contains("a2ltOnBAc3M"), "{tunnelled}");
}

#[test]
fn a_wrong_password_is_named_and_not_shown() {
    let client = Client::serve(&["--proxy", &format!("kim:hush@{}", proxy(http).0)]);
    for url in ["http://shop.test/", "https://shop.test/"] {
        client.call("goto", json!({"url": url})).failed().has("407").has("--proxy").lacks("hush");
    }
}

#[test]
fn a_socks_proxy_gets_its_password_and_the_name_to_look_up() {
    let (address, seen) = proxy(|mut stream, seen| {
        for reply in [&[5, 2][..], &[1, 0], &[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]] {
            let mut request = [0; 100];
            let length = stream.read(&mut request).unwrap();
            seen.lock().unwrap().push(String::from_utf8_lossy(&request[..length]).into());
            stream.write_all(reply).unwrap();
        }
        head(stream);
        answer(stream, "200 OK");
    });
    let client = Client::serve(&["--proxy", &format!("socks5://kim:p%40ss@{address}")]);
    client.call("goto", json!({"url": "http://shop.test:81/"})).succeeded().has("Proxied");
    let seen = seen.lock().unwrap().concat();
    assert!(seen.contains("\x03kim\x04p@ss") && seen.contains("\tshop.test"), "{seen:?}");
}
