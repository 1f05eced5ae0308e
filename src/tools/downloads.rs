//! The downloads of a browser that ends with its one call.

use tokio::time::Instant;

use super::conceal::Concealer;
use crate::browser::Client;
use crate::browser::tab::TabFacts;
use crate::error::Error;
use crate::render::Reply;

/// Waits for those that are under way, and adds them to the call's `reply`.
pub async fn await_downloads(client: &Client, mut reply: Reply) -> Reply {
    let limit = client.options.timeout;
    let deadline = Instant::now() + limit;
    let Some(session) = client.existing_session(None) else { return reply };
    for tab in session.live_tabs() {
        let is_done = |facts: &TabFacts| facts.side.downloads.is_empty() || facts.lost.is_some();
        if !tab.state().until_by(deadline, is_done).await {
            let seconds = limit.as_secs_f64();
            let why =
                format!("The download was given up after {seconds} s. Raise --timeout, or leave out --once.");
            return Error::Timeout(format!("{}\n{why}", reply.text)).into();
        }
        reply.add_downloads(tab.state().take_untold());
    }
    Concealer::new(&client.options, &session).reply(reply)
}
