//! A person has a tab and its popups, and the agent has not.

use tokio::time::Instant;

use crate::policy::view::Key;

#[derive(Debug)]
pub struct Hold {
    /// The tab that was handed over.
    pub tab_id: String,
    /// Where it was then.
    pub url: String,
    pub began: Instant,
    /// `None` if the person took it unasked.
    pub request: Option<HelpRequest>,
}

#[derive(Debug)]
pub struct HelpRequest {
    pub message: String,
    /// Opens these tabs alone, for as long as they are held.
    pub key: Key,
    /// The link with that key.
    pub link: String,
    /// It is a step of the journal once it is done. A flow enters its own steps.
    pub is_journalled: bool,
}
