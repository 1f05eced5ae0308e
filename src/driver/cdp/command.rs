//! Sends commands, as `chromiumoxide_cdp`'s types. Its types for replies and events are not used: they
//! reject a whole message for one field that a browser leaves out.

use chromiumoxide_types::{Command, Method, MethodId};
use serde::Serialize;
use serde_json::{Map, Value};

use super::SessionId;
use crate::wire::{Connection, Pending};

/// To a session, or without one to the browser.
pub(super) fn send(connection: &Connection, session: Option<&SessionId>, command: impl Command) -> Pending {
    connection.send(session, command.identifier(), command)
}

/// The one way to send what the generated types cannot say. protocol/README.md lists its uses.
#[derive(Serialize)]
#[serde(transparent)]
pub(super) struct RawCommand {
    #[serde(skip)]
    method: MethodId,
    params: Map<String, Value>,
}

impl RawCommand {
    /// A command that has no generated type.
    pub fn new(method: &'static str) -> Self {
        Self { method: method.into(), params: Map::new() }
    }

    /// A generated command that needs a field put right.
    pub fn based_on(command: impl Command) -> Self {
        let params = match serde_json::to_value(&command) {
            Ok(Value::Object(params)) => params,
            _ => Map::new(),
        };
        Self { method: command.identifier(), params }
    }

    pub fn with(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.params.insert(name.into(), value.into());
        self
    }

    /// The generated types leave out an empty list, even one that the browser requires.
    pub fn with_required_list(mut self, name: &str) -> Self {
        self.params.entry(name).or_insert(Value::Array(Vec::new()));
        self
    }
}

impl Method for RawCommand {
    fn identifier(&self) -> MethodId {
        self.method.clone()
    }
}

impl Command for RawCommand {
    type Response = Value;
}

#[cfg(test)]
mod tests {
    use chromiumoxide_cdp::cdp::browser_protocol::dom::SetFileInputFilesParams;
    use serde_json::json;

    use super::*;

    #[test]
    fn a_required_list_is_sent_even_when_it_is_empty() {
        for files in [vec![], vec!["a.txt".to_owned()]] {
            let command =
                RawCommand::based_on(SetFileInputFilesParams::new(files.clone())).with_required_list("files");
            assert_eq!(command.identifier(), "DOM.setFileInputFiles");
            assert_eq!(json!(command), json!({"files": files}));
        }
    }
}
