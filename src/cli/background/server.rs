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
use crate::mcp::local;
use crate::os::{self, LocalListener};
use crate::policy::files::Files;
use crate::timing::TIMING;

/// A command that asks whether a server is alive holds the lock for a moment.
const LOCK_TRIES: usize = 100;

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
        let outcome = tokio::select! {
            biased;
            () = os::shutdown_signal() => Ok(()),
            outcome = self.accept(Arc::new(Client::lifelong(browser)), idle) => outcome,
        };
        let _ = fs::remove_file(self.socket());
        browser.shut_down().await;
        let _ = fs::remove_file(self.card_path());
        outcome
    }

    /// Returns once no command has been connected for `idle`, and nobody watches.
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
                () = sleep(idle), if commands.is_empty() => {
                    if shared.browser.watchers.load(Ordering::Relaxed) == 0 {
                        return Ok(());
                    }
                }
            }
        }
    }
}
