//! `jmcp serve`, and the flags that only it uses.

use std::sync::Arc;
use std::time::Duration;

use clap::builder::BoolishValueParser;
use clap::{Args, ValueEnum};

use super::flags::seconds;
use super::output::complain;
use crate::browser::Browser;
use crate::mcp::Server;
use crate::mcp::http::{self, Address, HttpGuard, HttpListener};
use crate::timing::TIMING;
use crate::view;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Transport {
    Stdio,
    Http,
}

#[derive(Args, Clone)]
pub struct Serving {
    /// How serve speaks to its clients
    #[arg(long, default_value = "stdio", ignore_case = true)]
    transport: Transport,
    /// Where HTTP listens. Without --token, only on loopback
    #[arg(long, value_name = "HOST:PORT", default_value = ":8080")]
    http_addr: Address,
    /// The bearer token that HTTP clients must send
    #[arg(long)]
    token: Option<String>,
    /// A web origin whose pages may connect, such as http://localhost:5173
    #[arg(long, value_name = "ORIGIN", value_delimiter = ',', value_parser = http::parse_origin)]
    allow_origin: Vec<String>,
    /// One more name by which clients reach the server, as behind a proxy
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    http_host: Vec<String>,
    /// Close a session that has been idle this long [default: 1800 over HTTP]
    #[arg(long, value_name = "SECONDS", value_parser = |text: &str| seconds(text, 31_536_000))]
    session_ttl: Option<Duration>,
    /// Use the background browser, which other agents and commands use too
    #[arg(long, value_parser = BoolishValueParser::new())]
    pub shared: bool,
    /// Print a link to the live view on standard error
    #[arg(long, value_parser = BoolishValueParser::new())]
    pub view: bool,
    /// go-juggler-mcp's REST service, which jmcp does without
    #[arg(long, hide = true)]
    addr: Option<String>,
}

pub fn tell_view(link: &str) {
    complain(&format!("the live view is at {link}"));
}

impl Serving {
    pub fn is_remote(&self) -> bool {
        self.transport == Transport::Http
    }

    pub async fn run(self, browser: &Arc<Browser>, idle: Duration) -> anyhow::Result<()> {
        if self.addr.is_some() {
            complain("addr is ignored: jmcp drives the browser itself, with no REST service in between.");
        }
        // The one client on standard input is still there after a long pause, and expects its tabs to be.
        let ttl = self.session_ttl.or(self.is_remote().then_some(TIMING.session_ttl));
        let serving = async {
            if !self.is_remote() {
                if self.view {
                    tell_view(&view::link(browser).await?);
                }
                return Server::new(browser.clone()).serve_stdio().await;
            }
            let token = self.token.map(|token| token.trim().to_owned()).filter(|token| !token.is_empty());
            let access = HttpGuard::new(token, self.allow_origin, self.http_host, &self.http_addr)?;
            let listener = HttpListener::bind(&self.http_addr, access.has_token()).await?;
            complain(&listener.notice);
            match (self.view, access.has_token()) {
                (true, true) => tell_view(&browser.view_key.link(&listener.origin)),
                (true, false) => tell_view(&view::link(browser).await?),
                (false, _) => {}
            }
            http::serve(listener, access, ttl.unwrap_or(TIMING.session_ttl), browser.clone()).await;
            Ok(())
        };
        tokio::select! {
            outcome = serving => outcome,
            () = browser.rest_when_idle(idle) => Ok(()),
            () = browser.expire_sessions(ttl.unwrap_or(Duration::MAX)), if ttl.is_some() => Ok(()),
        }
    }
}
