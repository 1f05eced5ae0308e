//! Messages over an open WebSocket.
//!
//! tungstenite encodes and parses the frames, but its socket is not used: that ends the connection at
//! invalid UTF-8, and keeps a buffer as large as the largest message for good.

use std::io::{self, Cursor};

use futures::{StreamExt, stream};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader, BufWriter};
use tokio::sync::mpsc::{self, Receiver, Sender, UnboundedReceiver};
use tungstenite::protocol::frame::coding::{Control, Data, OpCode};
use tungstenite::protocol::frame::{Frame, FrameHeader};

use super::{BUFFER_BYTES, MAX_MESSAGE_BYTES, Transport, broken, decode, too_large};
use crate::error::{Error, Result};

const MAX_CONTROL_BYTES: u64 = 125;
const NORMAL_CLOSURE: [u8; 2] = 1000u16.to_be_bytes();

/// A transport over a socket whose handshake is done.
pub(super) fn transport(socket: impl AsyncRead + AsyncWrite + Send + 'static) -> Transport {
    let (read, write) = tokio::io::split(socket);
    let (outgoing, queue) = mpsc::unbounded_channel();
    let (replies, reply_queue) = mpsc::channel(8);
    // A failed write needs no report: the reader meets the same closed socket.
    tokio::spawn(write_messages(BufWriter::with_capacity(BUFFER_BYTES, write), queue, reply_queue));
    let reader = Reader { socket: BufReader::with_capacity(BUFFER_BYTES, read), replies };
    let incoming = stream::try_unfold(reader, |mut reader| async {
        let Some(message) = reader.message().await? else { return Ok(None) };
        Ok(Some((decode(message).await?, reader)))
    });
    Transport { outgoing, incoming: incoming.fuse().boxed() }
}

async fn write_messages(
    mut writer: impl AsyncWrite + Unpin,
    mut queue: UnboundedReceiver<String>,
    mut replies: Receiver<(Control, Vec<u8>)>,
) -> io::Result<()> {
    loop {
        let (opcode, payload) = tokio::select! {
            Some((control, payload)) = replies.recv() => (OpCode::Control(control), payload),
            message = queue.recv() => match message {
                Some(text) => (OpCode::Data(Data::Text), text.into_bytes()),
                None => (OpCode::Control(Control::Close), NORMAL_CLOSURE.to_vec()),
            },
        };
        writer.write_all(&encode(opcode, payload)?).await?;
        if opcode == OpCode::Control(Control::Close) {
            return writer.shutdown().await;
        }
        if queue.is_empty() {
            writer.flush().await?;
        }
    }
}

fn encode(opcode: OpCode, payload: Vec<u8>) -> io::Result<Vec<u8>> {
    let mut mask = [0; 4];
    getrandom::fill(&mut mask).map_err(|_| io::Error::other("no source of randomness"))?;
    let header = FrameHeader { opcode, mask: Some(mask), ..FrameHeader::default() };
    let frame = Frame::from_payload(header, payload.into());
    let mut bytes = Vec::with_capacity(frame.len());
    frame.format(&mut bytes).map_err(io::Error::other)?;
    Ok(bytes)
}

struct Reader<R> {
    socket: R,
    replies: Sender<(Control, Vec<u8>)>,
}

impl<R: AsyncRead + Unpin> Reader<R> {
    async fn message(&mut self) -> Result<Option<Vec<u8>>> {
        let mut message = Vec::new();
        while let Some((header, length)) = self.header().await? {
            match header.opcode {
                OpCode::Data(_) => {
                    if length > (MAX_MESSAGE_BYTES - message.len()) as u64 {
                        return Err(too_large());
                    }
                    self.append(length, &mut message).await?;
                    if header.is_final {
                        return Ok(Some(message));
                    }
                }
                OpCode::Control(_) if length > MAX_CONTROL_BYTES => {
                    return Err(broken("an oversized control frame"));
                }
                OpCode::Control(control) => {
                    let mut payload = Vec::new();
                    self.append(length, &mut payload).await?;
                    // Replies are dropped when the peer has stopped reading them.
                    match control {
                        Control::Ping => drop(self.replies.try_send((Control::Pong, payload))),
                        Control::Close => {
                            let _ = self.replies.try_send((Control::Close, NORMAL_CLOSURE.to_vec()));
                            return closed(&payload).map_or(Ok(None), Err);
                        }
                        Control::Pong | Control::Reserved(_) => {}
                    }
                }
            }
        }
        Ok(None)
    }

    async fn header(&mut self) -> Result<Option<(FrameHeader, u64)>> {
        let mut bytes = Vec::new();
        loop {
            match self.socket.read_u8().await {
                Ok(byte) => bytes.push(byte),
                Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => return Ok(None),
                Err(error) => return Err(broken(error)),
            }
            match FrameHeader::parse(&mut Cursor::new(&bytes)).map_err(broken)? {
                Some((header, _)) if header.mask.is_some() || header.rsv1 => {
                    return Err(broken("a masked or compressed frame"));
                }
                Some(parsed) => return Ok(Some(parsed)),
                None => {}
            }
        }
    }

    async fn append(&mut self, length: u64, buffer: &mut Vec<u8>) -> Result<()> {
        buffer.reserve(length as usize);
        let mut payload = (&mut self.socket).take(length);
        while payload.limit() > 0 {
            if payload.read_buf(buffer).await.map_err(broken)? == 0 {
                return Err(broken("it ended within a message"));
            }
        }
        Ok(())
    }
}

/// The error for a close frame that tells of trouble. Hosted browsers name quotas and timeouts there.
fn closed(payload: &[u8]) -> Option<Error> {
    let (code, reason) = payload.split_first_chunk()?;
    (*code != NORMAL_CLOSURE || !reason.is_empty()).then(|| {
        broken(format!(
            "closed with code {} {:?}",
            u16::from_be_bytes(*code),
            String::from_utf8_lossy(reason)
        ))
    })
}

#[cfg(test)]
mod tests {
    use futures::{SinkExt, TryStreamExt};
    use tokio::io::{DuplexStream, duplex};
    use tokio_tungstenite::WebSocketStream;
    use tungstenite::Message;
    use tungstenite::protocol::Role;

    use super::*;

    async fn connected() -> (Transport, WebSocketStream<DuplexStream>) {
        let (ours, theirs) = duplex(BUFFER_BYTES);
        (transport(ours), WebSocketStream::from_raw_socket(theirs, Role::Server, None).await)
    }

    async fn read_all(bytes: &[u8]) -> Vec<Result<String>> {
        let (ours, mut theirs) = duplex(BUFFER_BYTES);
        theirs.write_all(bytes).await.unwrap();
        drop(theirs);
        transport(ours).incoming.collect().await
    }

    proptest::proptest! {
        #![proptest_config(crate::content::fuzzing::seeded())]

        #[test]
        fn a_message_is_whole_however_it_is_fragmented_and_whatever_follows(
            text in "[^\\\\]{1,300}", size in 1usize..200, noise: Vec<u8>,
        ) {
            let (mut bytes, last) = (Vec::new(), (text.len() - 1) / size);
            for (index, part) in text.as_bytes().chunks(size).enumerate() {
                let kind = if index == 0 { Data::Text } else { Data::Continue };
                Frame::message(part.to_vec(), OpCode::Data(kind), index == last).format(&mut bytes).unwrap();
            }
            let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
            let read = runtime.block_on(read_all(&[bytes, noise].concat()));
            proptest::prop_assert_eq!(read[0].as_ref().unwrap(), &text);
        }
    }

    #[tokio::test]
    async fn joins_fragments_around_a_ping_and_repairs_the_text() {
        let (mut transport, mut server) = connected().await;
        for frame in [
            Frame::message(&b"\xff\\ud8"[..], OpCode::Data(Data::Text), false),
            Frame::ping(&b"there?"[..]),
            Frame::message(&b"00"[..], OpCode::Data(Data::Continue), true),
        ] {
            server.send(Message::Frame(frame)).await.unwrap();
        }
        assert_eq!(transport.incoming.try_next().await.unwrap().unwrap(), "\u{FFFD}\\uFFFD");
        assert_eq!(server.try_next().await.unwrap(), Some(Message::Pong("there?".into())));
    }

    #[tokio::test]
    async fn writes_in_order_and_closes_with_the_last_sender() {
        let (Transport { outgoing, incoming: _open }, mut server) = connected().await;
        let messages = [0, 125, 126, 65_535, 65_536].map(|length| "x".repeat(length));
        for message in &messages {
            outgoing.send(message.clone()).unwrap();
        }
        drop(outgoing);
        for message in messages {
            assert_eq!(server.try_next().await.unwrap(), Some(Message::text(message)));
        }
        assert!(server.try_next().await.unwrap().unwrap().is_close());
    }

    #[tokio::test]
    async fn a_huge_message_leaves_no_buffer_to_the_next() {
        let (mut transport, mut server) = connected().await;
        tokio::spawn(async move {
            server.send(Message::text("x".repeat(100_000_000))).await.unwrap();
            server.send(Message::text("small")).await.unwrap();
        });
        assert_eq!(transport.incoming.try_next().await.unwrap().unwrap().len(), 100_000_000);
        assert!(transport.incoming.try_next().await.unwrap().unwrap().capacity() < 100);
    }

    #[tokio::test]
    async fn trouble_is_one_error_and_the_end() {
        for (bytes, cause) in [
            (&b"\x81\x7f\0\0\0\0\x10\0\0\x01"[..], "256 MiB"),
            (b"\x81\x7f\xff\xff\xff\xff\xff\xff\xff\xff", "256 MiB"),
            (b"\x81\x05ab", "within a message"),
            (b"\x89\x7e\x01\x00", "control frame"),
            (b"\x88\x07\x03\xf0quota", "1008 \"quota\""),
        ] {
            let read = read_all(bytes).await;
            assert!(matches!(&read[..], [Err(Error::Lost(text))] if text.contains(cause)), "{read:?}");
        }
    }

    #[tokio::test]
    async fn a_plain_close_just_ends() {
        for bytes in [&b""[..], b"\x88\x00", b"\x88\x02\x03\xe8\x81\x01x"] {
            assert!(read_all(bytes).await.is_empty());
        }
    }
}
