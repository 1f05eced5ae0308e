//! Whole text messages to and from a browser, over a WebSocket or a pair of pipes.

mod frames;
mod handshake;
pub mod http;
mod pipe;
#[cfg(target_os = "linux")]
mod prompt_ack;
pub mod proxy;
pub mod socket;

use futures::stream::BoxStream;
use tokio::sync::mpsc::UnboundedSender;

pub use self::handshake::websocket;
pub use self::pipe::pipe;
use super::surrogates;
use crate::error::{Error, Result};
use crate::off_thread::{MANY_BYTES, off_thread_if};

const MAX_MESSAGE_BYTES: usize = 256 << 20;
/// The size of the buffers that last as long as a connection. Each message has its own allocation.
const BUFFER_BYTES: usize = 64 << 10;

/// An open connection to a browser.
pub struct Transport {
    /// Messages are written in order. Dropping the last sender closes the write side.
    pub outgoing: UnboundedSender<String>,
    /// Well-formed Unicode. Ends when the connection does, after at most one [`Error::Lost`].
    pub incoming: BoxStream<'static, Result<String>>,
}

async fn decode(message: Vec<u8>) -> Result<String> {
    off_thread_if(message.len() > MANY_BYTES, || {
        let text = String::from_utf8(message)
            .unwrap_or_else(|invalid| String::from_utf8_lossy(invalid.as_bytes()).into_owned());
        surrogates::repair(text)
    })
    .await
}

fn broken(cause: impl std::fmt::Display) -> Error {
    Error::Lost(format!("The connection to the browser broke ({cause}). Open the page again."))
}

fn too_large() -> Error {
    Error::Lost(format!(
        "The browser sent a message of more than {} MiB, so the connection was closed. \
         Open the page again and ask for less at a time.",
        MAX_MESSAGE_BYTES >> 20
    ))
}
