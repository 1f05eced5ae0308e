//! NUL-terminated messages, as browsers exchange them on inherited descriptors.

use std::io;

use futures::{StreamExt, stream};
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader, BufWriter};
use tokio::sync::mpsc::{self, UnboundedReceiver};

use super::{BUFFER_BYTES, MAX_MESSAGE_BYTES, Transport, broken, decode, too_large};
use crate::error::Result;

/// A transport over the two directions of a pipe. Must be called inside the runtime.
pub fn pipe(
    read: impl AsyncRead + Send + Unpin + 'static,
    write: impl AsyncWrite + Send + Unpin + 'static,
) -> Transport {
    let (outgoing, queue) = mpsc::unbounded_channel();
    // A failed write needs no report: the reader meets the same closed pipe.
    tokio::spawn(write_messages(BufWriter::with_capacity(BUFFER_BYTES, write), queue));
    let incoming = stream::try_unfold(BufReader::with_capacity(BUFFER_BYTES, read), |mut reader| async {
        let Some(message) = read_message(&mut reader).await? else { return Ok(None) };
        Ok(Some((decode(message).await?, reader)))
    });
    Transport { outgoing, incoming: incoming.fuse().boxed() }
}

async fn write_messages(
    mut writer: impl AsyncWrite + Unpin,
    mut queue: UnboundedReceiver<String>,
) -> io::Result<()> {
    while let Some(message) = queue.recv().await {
        writer.write_all(message.as_bytes()).await?;
        writer.write_u8(0).await?;
        if queue.is_empty() {
            writer.flush().await?;
        }
    }
    writer.shutdown().await
}

async fn read_message(reader: &mut (impl AsyncBufRead + Unpin)) -> Result<Option<Vec<u8>>> {
    let mut message = Vec::new();
    loop {
        let available = reader.fill_buf().await.map_err(broken)?;
        if available.is_empty() {
            return Ok(None);
        }
        let end = memchr::memchr(0, available);
        let (part, _) = available.split_at(end.unwrap_or(available.len()));
        if message.len() + part.len() > MAX_MESSAGE_BYTES {
            return Err(too_large());
        }
        message.extend_from_slice(part);
        let used = part.len() + usize::from(end.is_some());
        reader.consume(used);
        if end.is_some() {
            return Ok(Some(message));
        }
    }
}

#[cfg(test)]
mod tests {
    use futures::TryStreamExt;
    use tokio::io::{AsyncReadExt, duplex, empty, repeat, sink};

    use super::*;
    use crate::error::Error;

    #[tokio::test]
    async fn messages_are_whole_and_well_formed_however_they_are_cut() {
        for chunk in [1, 2, 5, 4096] {
            let (ours, mut theirs) = duplex(chunk);
            tokio::spawn(async move { theirs.write_all(b"\xd1\x8f\0a\xffb\0\"\\ud800\"\0unfinished").await });
            let messages: Vec<_> = pipe(ours, sink()).incoming.try_collect().await.unwrap();
            assert_eq!(messages, ["я", "a\u{FFFD}b", r#""\uFFFD""#]);
        }
    }

    proptest::proptest! {
        #![proptest_config(crate::content::fuzzing::seeded())]

        #[test]
        fn what_is_written_is_read_however_it_is_cut(messages in proptest::collection::vec("[^\0\\\\]{0,40}", 0..6), chunk in 1usize..50) {
            let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
            let read: Vec<_> = runtime.block_on(async {
                let (ours, theirs) = duplex(chunk);
                let Transport { outgoing, .. } = pipe(empty(), theirs);
                messages.iter().for_each(|message| outgoing.send(message.clone()).unwrap());
                drop(outgoing);
                pipe(ours, sink()).incoming.try_collect().await.unwrap()
            });
            proptest::prop_assert_eq!(read, messages);
        }
    }

    #[tokio::test]
    async fn writes_in_order_and_closes_with_the_last_sender() {
        let (ours, mut theirs) = duplex(3);
        let Transport { outgoing, .. } = pipe(empty(), ours);
        for message in ["one", "two", "three"] {
            outgoing.send(message.into()).unwrap();
        }
        drop(outgoing);
        let mut written = String::new();
        theirs.read_to_string(&mut written).await.unwrap();
        assert_eq!(written, "one\0two\0three\0");
    }

    #[tokio::test]
    async fn an_endless_message_is_one_error_and_the_end() {
        let mut incoming = pipe(repeat(b'x'), sink()).incoming;
        assert!(matches!(incoming.next().await, Some(Err(Error::Lost(text))) if text.contains("256 MiB")));
        assert!(incoming.next().await.is_none());
    }
}
