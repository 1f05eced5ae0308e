//! What could not be saved, loaded, cleared or kept, for an answer to name.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Omission {
    pub part: Part,
    /// Of the cookie, the entry or the database. Empty for all of that part.
    pub name: String,
    /// Whose it is. Empty for the session's.
    #[serde(default)]
    pub owner: String,
    pub reason: Reason,
}

impl Omission {
    pub fn of(part: Part, owner: impl ToString, reason: Reason) -> Self {
        Self { part, name: String::new(), owner: owner.to_string(), reason }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    Cookie,
    /// All kinds of it.
    Storage,
    Local,
    Session,
    Database,
    /// The origin private file system.
    Files,
    Passkeys,
    HttpLogin,
    /// Routes and emulation.
    Settings,
    /// One that a guard has held back.
    Request,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    /// jmcp keeps none of that part.
    Unsupported,
    Unwritable,
    TooLarge,
    OtherVersion,
    Failed,
    OutOfTime,
    /// Its tab or frame is stuck, or a person has it.
    Busy,
    /// Its tab has gone on to another origin.
    Left,
    /// A later tab has other contents for the same origin.
    OtherTab,
    UnknownPartition,
    /// The session does not know all origins that may have some.
    Unlisted,
}
