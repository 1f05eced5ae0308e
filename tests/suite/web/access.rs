//! Certificates, logins and connections that fail, each with its remedy.

use std::sync::Arc;

use rustls::pki_types::PrivatePkcs8KeyDer;
use serde_json::json;

use crate::harness::{Client, Route, Site, serving};

with_every_engine!(an_untrusted_certificate_names_the_flag_that_accepts_it);

/// Serves one page over TLS with a certificate of its own making, and gives its URL.
#[allow(deprecated, reason = "ring is the provider that jmcp is built with")]
fn self_signed_site() -> String {
    use std::io::{Read, Write};
    let identity = rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap();
    let key = PrivatePkcs8KeyDer::from(identity.signing_key.serialize_der());
    let config = rustls::ServerConfig::builder_with_provider(rustls::crypto::ring::default_provider().into());
    let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    let config = Arc::new(config.with_single_cert(vec![identity.cert.der().clone()], key.into()).unwrap());
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("https://localhost:{}/", listener.local_addr().unwrap().port());
    let serve = move |socket| {
        let mut tls =
            rustls::StreamOwned::new(rustls::ServerConnection::new(config.clone()).unwrap(), socket);
        std::thread::spawn(move || {
            let page = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: 9\r\nConnection: close\r\n\r\nDev build";
            let _ = tls.read(&mut [0; 8192]).and_then(|_| tls.write_all(page)).and_then(|()| tls.flush());
        });
    };
    std::thread::spawn(move || listener.incoming().flatten().for_each(serve));
    url
}

fn an_untrusted_certificate_names_the_flag_that_accepts_it(engine: &str) {
    let arguments = json!({"url": self_signed_site()});
    Client::start(&mut serving(engine)).call("goto", arguments.clone()).failed().has("--ignore-https-errors");
    Client::start(serving(engine).arg("--ignore-https-errors"))
        .call("goto", arguments)
        .succeeded()
        .has("Dev build");
}

#[test]
fn a_refused_login_is_told_from_a_missing_one() {
    let (site, client) = (Site::start(), Client::serve(&[]));
    let url = site.route("/keep", Route::body("In").guarded("Basic YTpi"));
    client.call("goto", json!({"url": url})).has("401");
    client.call("goto", json!({"url": url.replace("//", "//a:wrong@")})).has("refused that login");
}
