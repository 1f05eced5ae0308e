//! Matches replies to requests, and hands events over in the order they came.

use std::borrow::Cow;
use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::sync::{Arc, Weak};
use std::task::{Context, Poll};

use futures::stream::{AbortHandle, BoxStream, abortable};
use futures::{FutureExt, StreamExt};
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;
use tokio::sync::{mpsc, oneshot};

use super::transport::Transport;
use crate::error::{Error, Result};
use crate::off_thread::{MANY_BYTES, off_thread, off_thread_if};

/// Runs on the reader, so it must not block.
pub trait Listener: Send + Sync {
    fn event(self: Arc<Self>, method: &str, session: Option<&str>, params: &str);
    fn closed(&self);
}

#[derive(Clone)]
pub struct Connection {
    shared: Arc<Mutex<ConnectionState>>,
}

struct ConnectionState {
    /// `None` once the connection has ended.
    outgoing: Option<mpsc::UnboundedSender<String>>,
    reader: AbortHandle,
    last_id: u64,
    waiting: HashMap<u64, Waiter>,
}

struct Waiter {
    method: Cow<'static, str>,
    session: Option<Arc<str>>,
    reply: oneshot::Sender<Result<String>>,
}

#[derive(Serialize)]
struct Outgoing<'a, Params> {
    id: u64,
    method: &'a str,
    params: Params,
    #[serde(rename = "sessionId", skip_serializing_if = "Option::is_none")]
    session: Option<&'a str>,
}

#[derive(Deserialize)]
struct Incoming<'a> {
    id: Option<u64>,
    #[serde(borrow)]
    method: Option<Cow<'a, str>>,
    #[serde(borrow, rename = "sessionId")]
    session: Option<Cow<'a, str>>,
    #[serde(borrow)]
    params: Option<&'a RawValue>,
    #[serde(borrow)]
    result: Option<&'a RawValue>,
    error: Option<Value>,
    /// Beside an `error` that is only a code.
    message: Option<Value>,
}

impl Connection {
    /// Starts reading. The listener is held weakly, since it owns the connection.
    pub fn start(transport: Transport, listener: Weak<dyn Listener>) -> Self {
        let (incoming, reader) = abortable(transport.incoming);
        let shared = ConnectionState {
            outgoing: Some(transport.outgoing),
            reader,
            last_id: 0,
            waiting: HashMap::new(),
        };
        let connection = Self { shared: Arc::new(Mutex::new(shared)) };
        tokio::spawn(connection.clone().read(incoming.boxed(), listener));
        connection
    }

    /// Sends at once, so requests leave in the order of these calls whenever they are awaited.
    /// Dropping the result ignores the reply.
    pub fn send(
        &self,
        session: Option<&Arc<str>>,
        method: impl Into<Cow<'static, str>>,
        params: impl Serialize,
    ) -> Pending {
        self.enqueue(session, method.into(), &|id, method| {
            serde_json::to_string(&Outgoing { id, method, params: &params, session: session.map(|s| &**s) })
        })
    }

    /// Not generic, so that it is compiled once and not for each command.
    fn enqueue(
        &self,
        session: Option<&Arc<str>>,
        method: Cow<'static, str>,
        write: &dyn Fn(u64, &str) -> serde_json::Result<String>,
    ) -> Pending {
        let (reply, answer) = oneshot::channel();
        let mut shared = self.shared.lock();
        shared.last_id += 1;
        let id = shared.last_id;
        // Parameters can hold typed text and cookies, so they are never logged.
        tracing::trace!(id, method = &*method, "send");
        if let (Some(outgoing), Ok(message)) = (&shared.outgoing, write(id, &method))
            && outgoing.send(message).is_ok()
        {
            shared.waiting.insert(id, Waiter { method: method.clone(), session: session.cloned(), reply });
        }
        Pending { id, method, answer, connection: self.clone() }
    }

    /// Fails the calls that wait on a session which will never answer them.
    pub fn fail_session(&self, session: &str, error: &Error) {
        let mut shared = self.shared.lock();
        for (_, waiter) in shared.waiting.extract_if(|_, waiter| waiter.session.as_deref() == Some(session)) {
            let _ = waiter.reply.send(Err(error.clone()));
        }
    }

    pub fn is_open(&self) -> bool {
        self.shared.lock().outgoing.is_some()
    }

    /// Hangs up once what was sent has left. Every pending call fails.
    pub fn close(&self) {
        let mut shared = self.shared.lock();
        shared.outgoing = None;
        shared.waiting.clear();
    }

    /// Ends the connection as if the other end had closed it.
    pub fn abandon(&self) {
        self.shared.lock().reader.abort();
    }

    async fn read(self, mut incoming: BoxStream<'static, Result<String>>, listener: Weak<dyn Listener>) {
        while let Some(message) = incoming.next().await {
            match message {
                Ok(message) => {
                    if let Some(message) = self.deliver_if_large_reply(message).await {
                        // A panic over one event would otherwise leave every later call without its reply.
                        drop(catch_unwind(AssertUnwindSafe(|| self.deliver(&message, &listener))));
                    }
                }
                Err(error) => {
                    tracing::debug!(%error, "the connection broke");
                    break;
                }
            }
            // A flood of events must not starve the calls.
            tokio::task::coop::consume_budget().await;
        }
        self.close();
        if let Some(listener) = listener.upgrade() {
            listener.closed();
        }
    }

    /// Works on another thread, and gives any other message back.
    async fn deliver_if_large_reply(&self, text: String) -> Option<String> {
        if text.len() <= MANY_BYTES {
            return Some(text);
        }
        let connection = self.clone();
        let deliver = move || match serde_json::from_str(&text) {
            Ok(message @ Incoming { id: Some(id), .. }) => {
                connection.deliver_reply(id, message);
                Ok(None)
            }
            _ => Ok(Some(text)),
        };
        off_thread(deliver).await.ok().flatten()
    }

    fn deliver_reply(&self, id: u64, message: Incoming) {
        tracing::trace!(id, bytes = message.result.map(|result| result.get().len()), "reply");
        let Some(waiter) = self.shared.lock().waiting.remove(&id) else { return };
        let outcome = match message.error {
            Some(error) => Err(Error::Protocol {
                method: waiter.method.into(),
                message: describe(&error, message.message),
            }),
            None => Ok(message.result.map_or("{}", RawValue::get).to_owned()),
        };
        let _ = waiter.reply.send(outcome);
    }

    fn deliver(&self, text: &str, listener: &Weak<dyn Listener>) {
        let Ok(message) = serde_json::from_str::<Incoming>(text) else {
            return tracing::debug!(bytes = text.len(), "skipped an unreadable message");
        };
        if let Some(id) = message.id {
            self.deliver_reply(id, message);
        } else if let (Some(method), Some(listener)) = (message.method, listener.upgrade()) {
            tracing::trace!(%method, "event");
            listener.event(&method, message.session.as_deref(), message.params.map_or("{}", RawValue::get));
        }
    }
}

fn describe(error: &Value, detail: Option<Value>) -> String {
    let reason = error["message"].as_str().or(error.as_str()).unwrap_or("no reason given");
    match detail {
        Some(Value::String(detail)) => format!("{reason}: {detail}"),
        _ => reason.to_owned(),
    }
}

/// A request that has been sent. Awaiting it gives the result as JSON text.
pub struct Pending {
    id: u64,
    method: Cow<'static, str>,
    answer: oneshot::Receiver<Result<String>>,
    connection: Connection,
}

impl Pending {
    pub async fn read<T: DeserializeOwned + Send + 'static>(self) -> Result<T> {
        let method = self.method.clone();
        let reply = self.await?;
        off_thread_if(reply.len() > MANY_BYTES, move || serde_json::from_str(&reply)).await?.map_err(
            |error| Error::Protocol {
                method: method.into(),
                message: format!("its reply is unreadable ({error})"),
            },
        )
    }

    pub async fn done(self) -> Result<()> {
        self.await.map(drop)
    }
}

impl Future for Pending {
    type Output = Result<String>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        self.answer.poll_unpin(context).map(|answer| {
            answer.unwrap_or_else(|_| Err(Error::Lost("The connection to the browser has closed.".into())))
        })
    }
}

impl Drop for Pending {
    fn drop(&mut self) {
        self.connection.shared.lock().waiting.remove(&self.id);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Panicking;

    impl Listener for Panicking {
        fn event(self: Arc<Self>, _: &str, _: Option<&str>, _: &str) {
            panic!("a driver's mistake");
        }

        fn closed(&self) {}
    }

    #[tokio::test]
    async fn a_reply_is_delivered_after_a_panic_over_an_event() {
        let (listener, (outgoing, _sent)) =
            (Arc::new(Panicking) as Arc<dyn Listener>, mpsc::unbounded_channel());
        let messages = [r#"{"method":"Odd.event"}"#, r#"{"id":1,"result":7}"#].map(|text| Ok(text.into()));
        let connection = Connection::start(
            Transport { outgoing, incoming: futures::stream::iter(messages).boxed() },
            Arc::downgrade(&listener),
        );
        assert_eq!(connection.send(None, "Any.call", Value::Null).await.unwrap(), "7");
    }
}
