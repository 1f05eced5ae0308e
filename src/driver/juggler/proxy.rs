//! A proxy in Juggler's form.

use serde_json::{Value, json};
use url::Url;

/// Names are resolved by the proxy with every kind.
pub(super) fn params(proxy: &Url) -> Value {
    let kind = match proxy.scheme() {
        kind @ ("http" | "https" | "socks4") => kind,
        _ => "socks",
    };
    let host = proxy.host_str().unwrap_or_default().trim_matches(['[', ']']);
    json!({"type": kind, "host": host, "port": proxy.port_or_known_default().unwrap_or_default(), "bypass": []})
}

/// Without these, requests go around the proxy when they are for loopback or when it fails.
pub(super) fn preferences() -> Value {
    json!([
        {"name": "network.proxy.allow_hijacking_localhost", "value": true},
        {"name": "network.proxy.failover_direct", "value": false},
    ])
}
