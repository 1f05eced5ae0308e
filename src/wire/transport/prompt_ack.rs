//! Acknowledges each TCP segment at once.
//!
//! Firefox holds a small message back until its last one is acknowledged, and Linux waits 40 ms with that
//! if it has nothing to send. So the second of two replies would always be that late.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use tokio::io::{AsyncRead, ReadBuf, join};
use tokio::net::TcpStream;
use tokio::net::tcp::OwnedReadHalf;

use super::socket::Socket;

struct Acknowledging(OwnedReadHalf);

impl AsyncRead for Acknowledging {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        ready!(Pin::new(&mut self.0).poll_read(cx, buffer))?;
        // The option does not last. A system that refuses it is only slower.
        let _ = self.0.as_ref().set_quickack(true);
        Poll::Ready(Ok(()))
    }
}

pub(super) fn wrap(tcp: TcpStream) -> impl Socket {
    let (reader, writer) = tcp.into_split();
    join(Acknowledging(reader), writer)
}
