//! A command on its way. Every reply passes through here, since an error can repeat what was sent.

use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde_json::Value;

use crate::driver::fields::{Field, ReadFields};
use crate::error::{Error, Result};
use crate::wire::{Connection, Pending};

const REASON_CHARS: usize = 200;

pub(super) struct SentCommand(Pending);

impl SentCommand {
    /// Sends at once. Dropping the command ignores its reply.
    pub fn send(
        connection: &Connection,
        session: Option<&Arc<str>>,
        method: &'static str,
        params: Value,
    ) -> Self {
        Self(connection.send(session, method, params))
    }

    pub async fn reply<T: Field>(self) -> Result<T> {
        self.0.fields().await.map_err(|error| match error {
            Error::Protocol { method, message } => Error::Protocol { method, message: reason(&message) },
            other => other,
        })
    }

    pub async fn done(self) -> Result<()> {
        self.reply().await
    }

    /// `None` if no reply came in time.
    pub async fn within<T: Field>(self, limit: Duration) -> Option<Result<T>> {
        tokio::time::timeout(limit, self.reply()).await.ok()
    }
}

/// A field in base64.
pub(super) fn bytes(field: Option<&str>) -> Option<Vec<u8>> {
    BASE64_STANDARD.decode(field?).ok()
}

/// The browser's complaint without the values that it quotes, and without its stack.
fn reason(message: &str) -> String {
    // A message that breaks the schema is printed whole, and then the field at fault with its value.
    if let Some((_, fault)) = message.rsplit_once('\n').filter(|_| message.contains("ERROR: failed to ")) {
        let is_path = |c: &char| c.is_ascii_alphanumeric() || ".[]".contains(*c);
        let path = fault.split_once("\"<root>.").map(|(_, path)| path.chars().take_while(is_path));
        let field: String = path.into_iter().flatten().take(REASON_CHARS).collect();
        let field = if field.is_empty() { "the message" } else { &field };
        return format!("{field} does not fit the protocol of this build");
    }
    let line = message.lines().next().unwrap_or_default();
    let cause = line.split_once("in namespace \"page\": ").map_or(line, |(_, cause)| cause);
    let unquoted = cause.split(['"', '{', '`', '@']).next().unwrap_or_default();
    unquoted.trim_start_matches("ERROR: ").trim_end_matches([' ', ':']).chars().take(REASON_CHARS).collect()
}

#[cfg(test)]
mod tests {
    use futures::StreamExt;
    use futures::channel::mpsc::unbounded;
    use serde_json::json;

    use super::*;
    use crate::driver::juggler::Juggler;
    use crate::wire::transport::Transport;

    /// What a caller gets when the browser refuses with `message`.
    async fn refusal(message: &str) -> String {
        let (outgoing, _sent) = tokio::sync::mpsc::unbounded_channel();
        let (browser, incoming) = unbounded();
        let transport = Transport { outgoing, incoming: incoming.boxed() };
        let connection = Connection::start(transport, std::sync::Weak::<Juggler>::new());
        let command = SentCommand::send(&connection, None, "Browser.setCookies", json!({}));
        let reply = json!({"id": 1, "error": {"message": message, "data": "hush"}});
        browser.unbounded_send(Ok(reply.to_string())).unwrap();
        command.done().await.unwrap_err().to_string()
    }

    #[tokio::test]
    async fn a_refusal_names_its_cause_and_repeats_no_value() {
        for (message, cause) in [
            (
                "ERROR: failed to call method 'm' with parameters {\n  \"value\": \"hush\"\n}\nFound \"<root>.cookies[0].value\" - \"hush\"",
                "cookies[0].value does not fit",
            ),
            (
                "ERROR: failed to dispatch method 'm' result {\n\"a\": \"hush\"\n}\n`hush\nhush`",
                "the message does not fit",
            ),
            ("ERROR: failed to call method 'm' with parameters {\"text\":\"hush\"}", "failed to call method"),
            ("Invalid url: \"http://ann:hush@localhost\"", "Invalid url"),
            ("in namespace \"page\": No such frame find@chrome://hush\nhush", "No such frame"),
        ] {
            let said = refusal(message).await;
            assert!(said.contains(cause) && !said.contains("hush"), "{said}");
        }
    }
}
