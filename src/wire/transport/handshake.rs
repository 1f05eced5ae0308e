//! Opens a WebSocket.

use hyper::StatusCode;
use hyper::header::SEC_WEBSOCKET_ACCEPT;
use hyper_util::rt::TokioIo;
use tungstenite::handshake::client::generate_key;
use tungstenite::handshake::derive_accept_key;
use url::Url;

use super::http::{get_trusting, not_a_browser, refusal};
use super::socket::{NATIVE_ROOTS, Roots};
use super::{Transport, frames};
use crate::error::{Error, Result};

/// Connects to a ws or wss URL. The handshake has no deadline: Chrome may hold it while asking its user.
pub async fn websocket(url: &str, headers: &[(String, String)]) -> Result<Transport> {
    let url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "ws" | "wss")).ok_or_else(|| {
        Error::Start("The browser's address is not a ws:// or wss:// URL. Check --cdp-url.".into())
    })?;
    upgrade(&url, headers, &NATIVE_ROOTS).await
}

async fn upgrade(url: &Url, headers: &[(String, String)], roots: &Roots) -> Result<Transport> {
    let key = generate_key();
    let own = [
        ("Connection", "Upgrade"),
        ("Upgrade", "websocket"),
        ("Sec-WebSocket-Version", "13"),
        ("Sec-WebSocket-Key", &key),
    ];
    let headers = [&own.map(|(name, value)| (name.to_owned(), value.to_owned())), headers].concat();
    let response = get_trusting(url, &headers, roots).await?;
    if response.status() != StatusCode::SWITCHING_PROTOCOLS {
        return Err(refusal(url, response.status()));
    }
    let expected = derive_accept_key(key.as_bytes());
    if response.headers().get(SEC_WEBSOCKET_ACCEPT).is_none_or(|accept| accept != &expected) {
        return Err(not_a_browser(url, "its WebSocket handshake is wrong"));
    }
    let socket = hyper::upgrade::on(response).await.map_err(|cause| not_a_browser(url, cause))?;
    Ok(frames::transport(TokioIo::new(socket)))
}

#[cfg(test)]
mod tests {
    use std::sync::{Arc, LazyLock};

    use futures::{SinkExt, TryStreamExt};
    use rustls::pki_types::PrivatePkcs8KeyDer;
    use rustls::{RootCertStore, ServerConfig};
    use tokio::io::{AsyncRead, AsyncWrite};
    use tokio::net::TcpListener;
    use tokio_rustls::TlsAcceptor;
    use tungstenite::Message;
    use tungstenite::handshake::server::Request;

    use super::super::socket::provider;
    use super::*;

    static IDENTITY: LazyLock<rcgen::CertifiedKey<rcgen::KeyPair>> =
        LazyLock::new(|| rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap());
    static TEST_ROOTS: Roots = LazyLock::new(|| {
        let mut roots = RootCertStore::empty();
        roots.add(IDENTITY.cert.der().clone()).unwrap();
        Arc::new(roots)
    });

    async fn listen() -> (TcpListener, u16) {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let port = listener.local_addr().unwrap().port();
        (listener, port)
    }

    /// Sends the request that it got as the first message, then echoes one.
    async fn serve(socket: impl AsyncRead + AsyncWrite + Unpin) {
        let mut seen = String::new();
        let accepting = tokio_tungstenite::accept_hdr_async(socket, |request: &Request, response| {
            seen = format!("{} {:?}", request.uri(), request.headers());
            Ok(response)
        });
        let mut server = accepting.await.unwrap();
        server.send(Message::text(seen)).await.unwrap();
        if let Ok(Some(message)) = server.try_next().await {
            server.send(message).await.unwrap();
        }
    }

    async fn serve_tls() -> Url {
        let (listener, port) = listen().await;
        let key = PrivatePkcs8KeyDer::from(IDENTITY.signing_key.serialize_der());
        let config = ServerConfig::builder_with_provider(provider())
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_no_client_auth()
            .with_single_cert(vec![IDENTITY.cert.der().clone()], key.into())
            .unwrap();
        tokio::spawn(async move {
            let (tcp, _) = listener.accept().await.unwrap();
            if let Ok(socket) = TlsAcceptor::from(Arc::new(config)).accept(tcp).await {
                serve(socket).await;
            }
        });
        Url::parse(&format!("wss://localhost:{port}/secure")).unwrap()
    }

    async fn failure(url: &str, headers: &[(String, String)]) -> String {
        match websocket(url, headers).await {
            Err(Error::Start(text)) => text,
            other => panic!("expected a start error, got {:?}", other.err()),
        }
    }

    #[tokio::test]
    async fn sends_the_query_headers_and_userinfo() {
        let (listener, port) = listen().await;
        tokio::spawn(async move { serve(listener.accept().await.unwrap().0).await });
        let url = format!("ws://ann:p%40ss@127.0.0.1:{port}/cdp?token=1#fragment");
        let mut transport = websocket(&url, &[("X-Key".into(), "k".into())]).await.unwrap();
        let seen = transport.incoming.try_next().await.unwrap().unwrap();
        for part in ["/cdp?token=1 ", r#""x-key": "k""#, r#""authorization": "Basic YW5uOnBAc3M=""#] {
            assert!(seen.contains(part), "{seen}");
        }
    }

    #[tokio::test]
    async fn talks_over_tls() {
        let url = serve_tls().await;
        let mut transport = upgrade(&url, &[], &TEST_ROOTS).await.unwrap();
        assert!(transport.incoming.try_next().await.unwrap().unwrap().starts_with("/secure "));
        let message = "я".repeat(200_000);
        transport.outgoing.send(message.clone()).unwrap();
        assert_eq!(transport.incoming.try_next().await.unwrap(), Some(message));
    }

    #[tokio::test]
    async fn refuses_an_unknown_certificate() {
        let text = failure(serve_tls().await.as_str(), &[]).await;
        assert!(text.contains("invalid peer certificate"), "{text}");
    }

    #[tokio::test]
    async fn errors_name_the_address_and_no_secret() {
        let (listener, port) = listen().await;
        let app = axum::Router::new().fallback(|| async { (StatusCode::UNAUTHORIZED, "bad token hush") });
        tokio::spawn(axum::serve(listener, app).into_future());
        let url = format!("ws://hush:hush@127.0.0.1:{port}/hush?token=hush");
        let text = failure(&url, &[]).await;
        assert!(text.contains(&format!("127.0.0.1:{port}")) && text.contains("401"), "{text}");
        let bad_header = failure(&url, &[("X-Key".into(), "hush\r\nX-Other: 1".into())]).await;
        assert!(bad_header.contains("--cdp-header"), "{bad_header}");
        for text in [text, bad_header, failure("ws://hush:hush@", &[]).await] {
            assert!(!text.contains("hush"), "{text}");
        }
    }
}
