//! A connection to a URL's host: plain or over TLS, direct or through the environment's proxy.

use std::error::Error as StdError;
use std::io;
use std::sync::{Arc, LazyLock};

use rustls::crypto::CryptoProvider;
use rustls::pki_types::ServerName;
use rustls::{ClientConfig, RootCertStore};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_rustls::TlsConnector;
use url::Url;

use super::proxy::{HostAndPort, Proxy};
use crate::error::Error;
use crate::timing::TIMING;

/// Trusted certificates, read at the first secure connection.
pub(super) type Roots = LazyLock<Arc<RootCertStore>>;

pub(super) static NATIVE_ROOTS: Roots = LazyLock::new(|| {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    Arc::new(roots)
});

pub trait Socket: AsyncRead + AsyncWrite + Send + Unpin {}
impl<T: AsyncRead + AsyncWrite + Send + Unpin> Socket for T {}

#[derive(Debug, thiserror::Error)]
pub enum ConnectError {
    #[error("{0}")]
    Unanswered(io::Error),
    /// In words that say what to do.
    #[error("{0}")]
    Explained(Error),
}

pub(super) async fn open(url: &Url, roots: &Roots) -> Result<Box<dyn Socket>, ConnectError> {
    let proxy = Proxy::for_url(url, |name| std::env::var(name).ok()).map_err(ConnectError::Explained)?;
    let plain = match proxy {
        None => dial(url).await?,
        Some(proxy) => match tunnel(&proxy, url).await {
            // Many proxies tunnel only to port 443, and a plain address is often a container nearby.
            Err(refusal) if !is_secure(url) => dial(url).await.map_err(|_| refusal)?,
            outcome => outcome?,
        },
    };
    as_scheme_asks(plain, url, roots).await
}

pub(super) async fn open_directly(url: &Url) -> Result<Box<dyn Socket>, ConnectError> {
    as_scheme_asks(dial(url).await?, url, &NATIVE_ROOTS).await
}

fn place_of(url: &Url) -> HostAndPort {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    (host.into(), url.port_or_known_default().unwrap_or_default())
}

async fn dial(url: &Url) -> Result<Box<dyn Socket>, ConnectError> {
    let tcp = timeout(TIMING.tcp_connect, TcpStream::connect(place_of(url)))
        .await
        .unwrap_or_else(|_| Err(io::ErrorKind::TimedOut.into()))
        .and_then(|tcp| tcp.set_nodelay(true).map(|()| tcp));
    #[cfg(target_os = "linux")]
    let tcp = tcp.map(super::prompt_ack::wrap);
    Ok(Box::new(tcp.map_err(ConnectError::Unanswered)?))
}

async fn tunnel(proxy: &Proxy, url: &Url) -> Result<Box<dyn Socket>, ConnectError> {
    let opened = timeout(TIMING.proxy_tunnel, proxy.tunnel(&place_of(url))).await;
    opened.unwrap_or_else(|_| Err("did not answer".into())).map_err(|why| {
        ConnectError::Explained(Error::Start(format!(
            "No connection to {}: the proxy at {} {why}. To go without it, add the host to NO_PROXY.",
            address(url),
            address(&proxy.url)
        )))
    })
}

async fn as_scheme_asks(
    plain: Box<dyn Socket>,
    url: &Url,
    roots: &Roots,
) -> Result<Box<dyn Socket>, ConnectError> {
    if !is_secure(url) {
        return Ok(plain);
    }
    secure(plain, &place_of(url).0, Arc::clone(roots)).await.map_err(|cause| {
        ConnectError::Explained(Error::Start(format!(
            "No secure connection to {}: {cause}. Check that it serves TLS. To trust a private \
             certificate, name its file in SSL_CERT_FILE.",
            address(url)
        )))
    })
}

async fn secure(
    plain: Box<dyn Socket>,
    host: &str,
    roots: Arc<RootCertStore>,
) -> Result<Box<dyn Socket>, Box<dyn StdError + Send + Sync>> {
    let config = ClientConfig::builder_with_provider(provider())
        .with_safe_default_protocol_versions()?
        .with_root_certificates(roots)
        .with_no_client_auth();
    let name = ServerName::try_from(host.to_owned())?;
    Ok(Box::new(TlsConnector::from(Arc::new(config)).connect(name, plain).await?))
}

#[expect(
    deprecated,
    reason = "ring has no post-quantum key exchange, but it is far quicker to build than AWS-LC"
)]
pub(super) fn provider() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

pub fn is_secure(url: &Url) -> bool {
    matches!(url.scheme(), "https" | "wss")
}

/// Host and port, for messages. Any other part of a URL may hold a credential.
pub fn address(url: &Url) -> String {
    format!("{}:{}", url.host_str().unwrap_or_default(), url.port_or_known_default().unwrap_or_default())
}
