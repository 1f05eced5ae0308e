//! Firefox gives one tab the focus at a time, and some keys do nothing without it, so tabs take turns.

use std::pin::pin;
use std::time::{Duration, Instant};

use serde_json::json;
use tokio::time::timeout;

use super::Bidi;
use super::page::BidiPage;

/// Bringing a tab forward waits for the one that was there, which may be busy.
const FORWARD_PATIENCE: Duration = Duration::from_millis(500);
const LONGEST_INPUT_TURN: Duration = Duration::from_secs(2);
const LONGEST_OPENING_TURN: Duration = Duration::from_secs(5);

/// Work that a busy page or a dialog holds up goes on without its turn.
async fn holding<T>(turn: impl Send, longest: Duration, work: impl Future<Output = T>) -> T {
    let mut work = pin!(work);
    if let Ok(done) = timeout(longest, &mut work).await {
        return done;
    }
    drop(turn);
    work.await
}

impl Bidi {
    /// A new tab takes the focus. Several may open at once, but not during input.
    pub(super) async fn between_inputs<T>(&self, opening: impl Future<Output = T>) -> T {
        holding(self.focus.read().await, LONGEST_OPENING_TURN, opening).await
    }
}

impl BidiPage {
    pub(super) async fn with_focus<T>(&self, input: impl Future<Output = T>) -> T {
        let Some(bidi) = self.bidi.upgrade() else { return input.await };
        let turn = bidi.focus.write().await;
        let front = bidi.registry.lock().front.replace((self.id.clone(), Instant::now()));
        if front.is_none_or(|(tab, _)| tab != self.id) {
            let _ = timeout(FORWARD_PATIENCE, self.send("browsingContext.activate", json!({}))).await;
        }
        holding(turn, LONGEST_INPUT_TURN, input).await
    }
}
