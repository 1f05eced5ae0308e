//! The one connection to the browser: made when first needed, kept, and made again when lost.

use std::sync::Arc;

use futures::FutureExt;
use futures::future::{BoxFuture, OptionFuture, Shared};
use parking_lot::Mutex;
use tokio::task::AbortHandle;

use super::Options;
use super::storage::ProfileCookies;
use crate::browser::page::script;
use crate::engine::PageOptions;
use crate::error::{Error, Result};
use crate::launch::{Origin, Running};

/// Work that goes on when its caller gives up, and whose result any number of callers can await.
#[derive(Clone)]
pub struct SharedTask<T: Clone> {
    result: Shared<BoxFuture<'static, Result<T>>>,
    task: AbortHandle,
}

impl<T: Clone + Send + Sync + 'static> SharedTask<T> {
    pub fn spawn(work: impl Future<Output = Result<T>> + Send + 'static) -> Self {
        let handle = tokio::spawn(work);
        let task = handle.abort_handle();
        let result = handle.map(|joined| {
            joined.unwrap_or_else(|ended| {
                Err(if ended.is_panic() {
                    Error::Internal("jmcp met an internal error. Call again.".into())
                } else {
                    Error::Lost("The browser is being closed.".into())
                })
            })
        });
        Self { result: result.boxed().shared(), task }
    }

    pub async fn get(&self) -> Result<T> {
        self.result.clone().await
    }

    pub fn finished(&self) -> Option<Result<T>> {
        self.result.clone().now_or_never()
    }
}

pub struct BrowserConnection {
    origin: Origin,
    pages: PageOptions,
    pub(super) profile_cookies: Option<Arc<ProfileCookies>>,
    current: Mutex<Option<SharedTask<Arc<Running>>>>,
}

impl BrowserConnection {
    pub fn new(options: &Options) -> Self {
        Self {
            origin: options.origin.clone(),
            pages: PageOptions { watched: crate::policy::hosts::watched(), ..options.pages.clone() },
            profile_cookies: ProfileCookies::of(&options.origin),
            current: Mutex::default(),
        }
    }

    /// A browser that asks its user about each connection is asked once, however many calls time out meanwhile.
    pub async fn connect(&self) -> Result<Arc<Running>> {
        let attempt = {
            let mut current = self.current.lock();
            let usable = |attempt: &SharedTask<Arc<Running>>| {
                attempt
                    .finished()
                    .is_none_or(|outcome| outcome.is_ok_and(|running| running.engine.is_connected()))
            };
            let (origin, pages, cookies) =
                (self.origin.clone(), self.pages.clone(), self.profile_cookies.clone());
            let attempt = current.take().filter(usable).unwrap_or_else(|| {
                SharedTask::spawn(async move {
                    let running = Arc::new(Running::start(&origin, script::helper(), &pages).await?);
                    OptionFuture::from(cookies.map(|cookies| cookies.attend(&running))).await;
                    Ok(running)
                })
            });
            current.insert(attempt).clone()
        };
        attempt.get().await
    }

    pub fn running(&self) -> Option<Arc<Running>> {
        self.current.lock().as_ref()?.finished()?.ok().filter(|running| running.engine.is_connected())
    }

    /// Whether the last connection answers nothing, or has been given up for that.
    pub async fn is_silent(&self) -> bool {
        let last = self.current.lock().as_ref().and_then(|attempt| attempt.finished()?.ok());
        OptionFuture::from(last.as_deref().map(Running::is_silent)).await.unwrap_or_default()
    }

    /// What to say when a call ran out of time before there was a browser.
    pub fn still_connecting(&self) -> Error {
        Error::Timeout(match self.origin {
            Origin::Attach { .. } => {
                "The browser has not accepted the connection yet. If it is asking whether to allow \
                remote debugging, have its user allow it, then call again: the request stays open."
                    .into()
            }
            Origin::Launch { .. } => "The browser is still starting. Call again.".into(),
            Origin::Grid(_) => {
                "The Grid has not given a browser yet. Call again: the request stays in its queue.".into()
            }
        })
    }

    pub async fn stop(&self) {
        let Some(attempt) = self.current.lock().take() else { return };
        attempt.task.abort();
        if let Ok(running) = attempt.get().await {
            OptionFuture::from(self.profile_cookies.as_ref().map(|cookies| cookies.save(&*running.engine)))
                .await;
            running.stop().await;
        }
    }
}
