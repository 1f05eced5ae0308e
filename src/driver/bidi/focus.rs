//! Firefox gives one tab the focus at a time, and some keys do nothing without it, so tabs take turns.

use std::time::{Duration, Instant};

use serde_json::json;
use tokio::sync::{mpsc, oneshot};
use tokio::time::timeout;

use super::Bidi;
use super::page::BidiPage;
use crate::engine::Input;
use crate::timing::TIMING;

/// Lasts until it is dropped, or its time is up.
pub(super) struct FocusTurn {
    renewals: mpsc::UnboundedSender<()>,
}

impl FocusTurn {
    /// A task of its own holds the lock, since nothing polls a call that a dialog has parked.
    async fn take(lock: impl Future<Output: Send> + Send + 'static, longest: Duration) -> Self {
        let ((begin, begun), (renewals, mut renewed)) = (oneshot::channel(), mpsc::unbounded_channel());
        tokio::spawn(async move {
            let _held = lock.await;
            let _ = begin.send(());
            while let Ok(Some(())) = timeout(longest, renewed.recv()).await {}
        });
        let _ = begun.await;
        Self { renewals }
    }

    /// `None` if its time was up.
    fn renewed(self) -> Option<Self> {
        self.renewals.send(()).is_ok().then_some(self)
    }
}

impl Bidi {
    /// A new tab takes the focus. Several may open at once, but not during input.
    pub(super) async fn between_inputs<T>(&self, opening: impl Future<Output = T>) -> T {
        let _turn = FocusTurn::take(self.focus.clone().read_owned(), TIMING.focus_for_opening).await;
        opening.await
    }
}

impl BidiPage {
    pub(super) async fn with_focus<T>(&self, events: &[Input], input: impl Future<Output = T>) -> T {
        let Some(bidi) = self.bidi.upgrade() else { return input.await };
        let kept = self.state.lock().drag_turn.take().and_then(FocusTurn::renewed);
        let turn = match kept {
            Some(turn) => turn,
            None => FocusTurn::take(bidi.focus.clone().write_owned(), TIMING.focus_for_input).await,
        };
        let front = bidi.registry.lock().front.replace((self.id.clone(), Instant::now()));
        if front.is_none_or(|(tab, _)| tab != self.id) {
            let _ = timeout(TIMING.firefox_tab_activation, self.send("browsingContext.activate", json!({})))
                .await;
        }
        let outcome = input.await;
        // A tab that loses the focus also loses its pointer capture.
        if matches!(events.last(), Some(Input::Grab(_) | Input::Drag(_))) {
            self.state.lock().drag_turn = turn.renewed();
        }
        outcome
    }
}
