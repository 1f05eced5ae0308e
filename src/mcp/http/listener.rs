//! Where the server listens. Without a token, that is never beyond this machine.

use std::net::{Ipv4Addr, SocketAddr};
use std::str::FromStr;

use tokio::net::TcpListener;

use crate::error::{Error, Result};

#[derive(Clone, Debug, PartialEq)]
pub struct Address {
    /// `None` is as wide as is safe.
    pub(super) host: Option<String>,
    port: u16,
}

impl FromStr for Address {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (host, port) = text.trim().rsplit_once(':').unwrap_or(("", text.trim()));
        let port = port
            .parse()
            .ok()
            .filter(|_| !host.contains('/'))
            .ok_or("write it like :8080 or 127.0.0.1:8080")?;
        Ok(Self {
            host: Some(host.trim_matches(['[', ']']).to_owned()).filter(|host| !host.is_empty()),
            port,
        })
    }
}

pub struct HttpListener {
    pub(super) socket: TcpListener,
    /// For the person who started the server.
    pub notice: String,
    /// As this machine reaches it.
    pub origin: String,
}

impl HttpListener {
    pub async fn bind(address: &Address, has_token: bool) -> Result<Self> {
        let Address { host, port } = address;
        let failed = |cause: std::io::Error| {
            let host = host.as_deref().unwrap_or_default();
            Error::Start(format!("Could not listen on {host}:{port}: {cause}. Choose another --http-addr."))
        };
        let mut candidates: Vec<SocketAddr> = match host {
            Some(host) => tokio::net::lookup_host((host.as_str(), *port)).await.map_err(failed)?.collect(),
            None => vec![(if has_token { Ipv4Addr::UNSPECIFIED } else { Ipv4Addr::LOCALHOST }, *port).into()],
        };
        candidates.sort_by_key(SocketAddr::is_ipv6);
        if !has_token && candidates.iter().any(|candidate| !candidate.ip().is_loopback()) {
            return Err(Error::Input(
                "--http-addr reaches beyond this machine, where anyone could drive the browser. Add --token."
                    .into(),
            ));
        }
        let socket = TcpListener::bind(&candidates[..]).await.map_err(failed)?;
        let mut local = socket.local_addr().map_err(failed)?;
        let mut notice = format!("serving MCP at http://{local}/mcp");
        if local.ip().is_unspecified() {
            local.set_ip(Ipv4Addr::LOCALHOST.into());
        }
        if !has_token && host.is_none() {
            notice += " (loopback only: other machines need --token)";
        }
        Ok(Self { socket, notice, origin: format!("http://{local}") })
    }
}
