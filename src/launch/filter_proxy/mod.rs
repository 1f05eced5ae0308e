//! A SOCKS5 proxy on loopback that all of a launched browser's connections go through.
//!
//! No protocol shows jmcp every connection of every worker and WebSocket, but every engine takes a
//! proxy. So this is where host rules hold, and where the credentials of `--proxy` are added.

mod upstream;

use std::collections::{HashSet, VecDeque};
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::io::{AsyncReadExt, AsyncWriteExt, copy_bidirectional};
use tokio::net::{TcpListener, TcpStream, lookup_host};
use tokio::sync::watch;
use tokio::task::{AbortHandle, JoinSet};
use tokio::time::{Instant, timeout};

use crate::content::hosts::{self, HostRules};
use crate::error::{Error, Result};
use crate::timing::TIMING;
use crate::wire::transport::proxy::{HostAndPort, Proxy};

const REMEMBERED_FAILURES: usize = 100;

const SOCKS5: u8 = 5;
const CONNECT: u8 = 1;
const GRANTED: u8 = 0;
const NOT_ALLOWED: u8 = 2;

/// Open until it is dropped, which ends its connections too.
pub struct FilterProxy {
    pub url: String,
    socks: Arc<SocksServer>,
    task: AbortHandle,
}

/// The hosts to which a request has been allowed. A page can have others looked up and dialled without any request,
/// and a name can carry text.
#[derive(Clone, Debug, Default)]
pub struct ClearedHosts(watch::Sender<HashSet<String>>);

impl ClearedHosts {
    pub fn add(&self, host: String) {
        self.0.send_if_modified(|hosts| hosts.insert(host));
    }

    /// A browser connects ahead of its request, and the request would fail with that connection.
    async fn admits(&self, host: &str) -> bool {
        let mut hosts = self.0.subscribe();
        timeout(TIMING.proxy_clearance, hosts.wait_for(|hosts| hosts.contains(host))).await.is_ok()
    }
}

struct SocksServer {
    rules: HostRules,
    cleared: Option<ClearedHosts>,
    upstream: Option<Proxy>,
    /// A browser reports only that its proxy failed.
    failures: Mutex<VecDeque<(Instant, HostAndPort, String)>>,
}

impl FilterProxy {
    pub async fn open(
        rules: HostRules,
        cleared: Option<ClearedHosts>,
        upstream: Option<Proxy>,
    ) -> Result<Self> {
        let failed =
            |cause| Error::Start(format!("Could not listen on loopback for the browser's traffic: {cause}."));
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.map_err(failed)?;
        let url = format!("socks5h://{}", listener.local_addr().map_err(failed)?);
        let socks = Arc::new(SocksServer { rules, cleared, upstream, failures: Mutex::default() });
        Ok(Self { url, socks: socks.clone(), task: tokio::spawn(socks.accept(listener)).abort_handle() })
    }

    pub fn close(&self) {
        self.task.abort();
    }

    /// Why a request for `url` has just failed, if it failed here.
    pub fn explain(&self, url: &str) -> Option<String> {
        let place = hosts::place_of(url)?;
        let failures = self.socks.failures.lock();
        let recent = failures
            .iter()
            .rfind(|(at, other, _)| *other == place && at.elapsed() < TIMING.proxy_failure_memory);
        self.socks.rules.refusal(&place.0, place.1).or_else(|| recent.map(|(.., why)| why.clone()))
    }
}

impl Drop for FilterProxy {
    fn drop(&mut self) {
        self.close();
    }
}

impl SocksServer {
    async fn accept(self: Arc<Self>, listener: TcpListener) {
        let mut connections = JoinSet::new();
        loop {
            match listener.accept().await {
                Ok((browser, _)) => drop(connections.spawn(self.clone().relay(browser))),
                // Out of descriptors, until some connection ends.
                Err(_) => tokio::time::sleep(TIMING.proxy_accept_retry).await,
            }
            while connections.try_join_next().is_some() {}
        }
    }

    fn note_failure(&self, place: &HostAndPort, why: String) {
        let mut failures = self.failures.lock();
        if failures.len() >= REMEMBERED_FAILURES {
            failures.pop_front();
        }
        failures.push_back((Instant::now(), place.clone(), why));
    }

    async fn relay(self: Arc<Self>, mut browser: TcpStream) -> io::Result<()> {
        browser.set_nodelay(true)?;
        let place = timeout(TIMING.proxy_handshake, read_request(&mut browser)).await??;
        if self.rules.refusal(&place.0, place.1).is_some() {
            return reply(&mut browser, NOT_ALLOWED).await;
        }
        if let Some(cleared) = &self.cleared
            && !cleared.admits(&place.0).await
        {
            return reply(&mut browser, NOT_ALLOWED).await;
        }
        if let Some(upstream) = &self.upstream {
            reply(&mut browser, GRANTED).await?;
            upstream::relay(upstream, browser, &place, |why| self.note_failure(&place, why)).await;
            return Ok(());
        }
        match self.connect(&place).await {
            Ok(mut server) => {
                reply(&mut browser, GRANTED).await?;
                copy_bidirectional(&mut browser, &mut server).await.map(drop)
            }
            Err(why) => {
                self.note_failure(&place, why);
                reply(&mut browser, NOT_ALLOWED).await
            }
        }
    }

    async fn connect(&self, (host, port): &HostAndPort) -> Result<TcpStream, String> {
        let addresses: Vec<SocketAddr> = if host == "localhost" || host.ends_with(".localhost") {
            vec![(Ipv4Addr::LOCALHOST, *port).into(), (Ipv6Addr::LOCALHOST, *port).into()]
        } else {
            lookup_host((host.as_str(), *port))
                .await
                .map_err(|_| format!("the name {host} is not known"))?
                .collect()
        };
        // Anyone can give a blocked address a name. The address that is checked is the one that is dialled.
        let objection =
            |address: &SocketAddr| self.rules.objection(&address.ip().to_canonical().to_string(), *port);
        if let Some(why) = addresses.iter().find_map(objection) {
            return Err(format!("{host} leads to an address that is closed: {why}"));
        }
        let mut why = format!("{host} has no address");
        for address in addresses {
            match timeout(TIMING.proxy_connect, TcpStream::connect(address))
                .await
                .map_err(io::Error::from)
                .and_then(|made| made)
            {
                Ok(server) => {
                    return server.set_nodelay(true).map(|()| server).map_err(|cause| cause.to_string());
                }
                Err(cause) => why = cause.kind().to_string(),
            }
        }
        Err(why)
    }
}

async fn read<const N: usize>(browser: &mut TcpStream) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    browser.read_exact(&mut bytes).await.map(|_| bytes)
}

async fn read_counted(browser: &mut TcpStream) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; browser.read_u8().await?.into()];
    browser.read_exact(&mut bytes).await.map(|_| bytes)
}

/// RFC 1928, without authentication, which Chromium does not have.
async fn read_request(browser: &mut TcpStream) -> io::Result<HostAndPort> {
    let unknown = || io::Error::from(io::ErrorKind::InvalidData);
    let [SOCKS5] = read(browser).await? else { return Err(unknown()) };
    read_counted(browser).await?;
    browser.write_all(&[SOCKS5, 0]).await?;
    let host = match read(browser).await? {
        [SOCKS5, CONNECT, _, 1] => IpAddr::from(read::<4>(browser).await?).to_string(),
        [SOCKS5, CONNECT, _, 3] => String::from_utf8(read_counted(browser).await?).map_err(|_| unknown())?,
        [SOCKS5, CONNECT, _, 4] => IpAddr::from(read::<16>(browser).await?).to_string(),
        _ => return Err(unknown()),
    };
    Ok((hosts::canonical(&host).ok_or_else(unknown)?, browser.read_u16().await?))
}

async fn reply(browser: &mut TcpStream, code: u8) -> io::Result<()> {
    browser.write_all(&[SOCKS5, code, 0, 1, 0, 0, 0, 0, 0, 0]).await
}
