//! The background process: the MCP server on a local socket, until it is stopped or idle.

use std::fs;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::sleep;

use super::{Background, Card, FixedFlags, VERSION};
use crate::browser::{Browser, Client};
use crate::error::Result;
use crate::mcp::local;
use crate::os::{self, LocalListener};
use crate::policy::files::Files;
use crate::timing::TIMING;

/// A command that asks whether a server is alive holds the lock for a moment.
const LOCK_TRIES: usize = 100;

/// A command that comes while they are read drops this, and finds the browser as it was.
async fn logins_once_idle(shared: &Client, idle: Duration) -> Result<Option<Vec<u8>>> {
    loop {
        sleep(idle).await;
        if shared.browser.watchers.load(Ordering::Relaxed) == 0 {
            return shared.pack_logins().await;
        }
    }
}

impl Background {
    pub async fn serve(
        &self,
        browser: &Arc<Browser>,
        settings: &FixedFlags,
        idle: Duration,
    ) -> anyhow::Result<()> {
        let mut alive = None;
        for _ in 0..LOCK_TRIES {
            alive = self.lock("alive")?;
            if alive.is_some() {
                break;
            }
            sleep(TIMING.background_poll).await;
        }
        anyhow::ensure!(alive.is_some(), "Another is running.");
        let card = Card { pid: std::process::id(), version: VERSION.into(), settings: settings.digests() };
        Files::write(&self.card_path(), &serde_json::to_vec(&card)?)?;
        let client = Arc::new(Client::lifelong(browser));
        // If this server is killed, the next must not bring back what has been signed out of since.
        if let Ok(logins) = fs::read(self.logins_path()) {
            client.unpack_logins(&logins)?;
            fs::remove_file(self.logins_path())?;
        }
        let outcome = tokio::select! {
            biased;
            () = os::shutdown_signal() => Ok(()),
            outcome = self.accept(client, idle) => outcome,
        };
        let _ = fs::remove_file(self.socket());
        browser.shut_down().await;
        let _ = fs::remove_file(self.card_path());
        outcome
    }

    /// Returns once no command has been connected for `idle`, nobody watches, and the logins are saved.
    async fn accept(&self, shared: Arc<Client>, idle: Duration) -> anyhow::Result<()> {
        let listener = LocalListener::bind(self.socket())?;
        let (arrive, mut arrivals) = mpsc::unbounded_channel();
        std::thread::spawn(move || listener.incoming().flatten().try_for_each(|socket| arrive.send(socket)));
        let mut commands = JoinSet::new();
        loop {
            tokio::select! {
                biased;
                Some(socket) = arrivals.recv() => drop(commands.spawn(local::serve(socket, shared.clone()))),
                Some(_) = commands.join_next() => {}
                logins = logins_once_idle(&shared, idle), if commands.is_empty() => {
                    match logins.and_then(|logins| logins.map_or(Ok(()), |bytes| Files::write(&self.logins_path(), &bytes))) {
                        Ok(()) => return Ok(()),
                        Err(error) => tracing::warn!(%error, "the logins were not saved, so the browser stays"),
                    }
                }
            }
        }
    }
}
