//! Notices a connection that has gone silent without closing, as one through a dropped tunnel does.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};

use tokio::task::AbortHandle;
use tokio::time::{sleep, timeout};

use crate::engine::Engine;
use crate::timing::TIMING;

/// Stops when it is dropped.
pub struct Heartbeat {
    task: AbortHandle,
    gave_up: Arc<AtomicBool>,
}

impl Heartbeat {
    /// Gives the connection up once it is silent, so that the next call makes a new one.
    pub fn start(engine: Weak<dyn Engine>) -> Self {
        let gave_up = Arc::new(AtomicBool::new(false));
        let flag = gave_up.clone();
        let task = tokio::spawn(async move {
            loop {
                sleep(TIMING.heartbeat).await;
                let Some(engine) = engine.upgrade().filter(|engine| engine.is_connected()) else { return };
                if timeout(TIMING.silent_connection, engine.ping()).await.is_err() {
                    flag.store(true, Ordering::Relaxed);
                    return engine.abandon();
                }
            }
        });
        Self { task: task.abort_handle(), gave_up }
    }

    pub fn gave_up(&self) -> bool {
        self.gave_up.load(Ordering::Relaxed)
    }
}

impl Drop for Heartbeat {
    fn drop(&mut self) {
        self.task.abort();
    }
}
