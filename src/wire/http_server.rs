//! Serves HTTP/1, and ends the connection of a client that stalls in its request. `axum::serve` has no such limit.

use std::pin::Pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::Body;
use axum::http::{Extensions, Request};
use axum::serve::Listener;
use axum::{BoxError, Router};
use futures::StreamExt;
use hyper::body::Incoming;
use hyper::rt::{Sleep, Timer};
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpListener;

use crate::timing::TIMING;

/// What a server keeps for one connection.
#[derive(Default)]
pub struct Peer {
    /// Each of its requests gets these.
    pub extensions: Extensions,
    /// How much longer than usual it may take to send its next request.
    pub extra_wait: Option<Box<dyn Fn() -> Duration + Send + Sync>>,
}

/// hyper's one limit covers both the pause between two requests and the head of the second.
struct HeadTimer(Arc<Peer>);

impl Timer for HeadTimer {
    fn sleep(&self, duration: Duration) -> Pin<Box<dyn Sleep>> {
        self.sleep_until(self.now() + duration)
    }

    fn sleep_until(&self, deadline: Instant) -> Pin<Box<dyn Sleep>> {
        let extra = self.0.extra_wait.as_ref().map(|extra| extra()).unwrap_or_default();
        TokioTimer::new().sleep_until(deadline + extra)
    }

    fn now(&self) -> Instant {
        TokioTimer::new().now()
    }
}

/// Never returns. `greet` is called for each new connection.
pub async fn serve(mut listener: TcpListener, app: Router, greet: impl Fn() -> Peer) {
    loop {
        // This waits out errors such as too many open files.
        let (socket, _) = Listener::accept(&mut listener).await;
        // Events are small, and must not wait for more.
        let _ = socket.set_nodelay(true);
        tokio::spawn(serve_peer(socket, app.clone(), greet()));
    }
}

async fn serve_peer(socket: impl AsyncRead + AsyncWrite + Unpin, app: Router, peer: Peer) {
    let (app, peer) = (TowerToHyperService::new(app), Arc::new(peer));
    let timer = HeadTimer(peer.clone());
    let answer = service_fn(move |mut request: Request<Incoming>| {
        request.extensions_mut().extend(peer.extensions.clone());
        app.call(request.map(with_deadline))
    });
    let mut builder = http1::Builder::new();
    builder.timer(timer).header_read_timeout(TIMING.http_head);
    let _ = builder.serve_connection(TokioIo::new(socket), answer).await;
}

/// A body that ends in an error if it has not all come in time.
fn with_deadline(body: Incoming) -> Body {
    let deadline = tokio::time::Instant::now() + TIMING.http_body;
    let chunks =
        futures::stream::try_unfold(Body::new(body).into_data_stream(), move |mut chunks| async move {
            let chunk = tokio::time::timeout_at(deadline, chunks.next()).await?.transpose()?;
            Ok::<_, BoxError>(chunk.map(|chunk| (chunk, chunks)))
        });
    Body::from_stream(chunks)
}

#[cfg(test)]
mod tests {
    use axum::body::Bytes;
    use axum::routing::any;
    use tokio::io::{AsyncReadExt, AsyncWriteExt};

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_stalled_request_loses_its_connection_and_a_slow_answer_does_not() {
        const HOUR: Duration = Duration::from_secs(3600);
        let slowly = async |_: Bytes| {
            tokio::time::sleep(HOUR).await;
            "late"
        };
        let (whole, none) = ("GET / HTTP/1.1\r\n\r\n", Duration::ZERO);
        for (sent, extra, lasts, is_answered) in [
            ("", none, TIMING.http_head, false),
            ("POST / HTTP/1.1\r\nHost: a", none, TIMING.http_head, false),
            ("POST / HTTP/1.1\r\nContent-Length: 9\r\n\r\nhalf", none, TIMING.http_body, false),
            (whole, none, HOUR + TIMING.http_head, true),
            (whole, HOUR, 2 * HOUR + TIMING.http_head, true),
        ] {
            let ((mut client, socket), began) = (tokio::io::duplex(4096), tokio::time::Instant::now());
            let peer = Peer { extra_wait: Some(Box::new(move || extra)), ..Peer::default() };
            tokio::spawn(serve_peer(socket, Router::new().route("/", any(slowly)), peer));
            client.write_all(sent.as_bytes()).await.unwrap();
            let mut answer = String::new();
            client.read_to_string(&mut answer).await.unwrap();
            assert_eq!(
                (began.elapsed().as_secs(), answer.ends_with("late")),
                (lasts.as_secs(), is_answered),
                "{sent}"
            );
        }
    }
}
