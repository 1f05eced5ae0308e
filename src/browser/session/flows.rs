//! What a session knows of its flows from one call to the next.

use crate::browser::outcome::LateOutcome;

/// Is given each write that a call sends, as `POST /path`, until it returns true.
pub type WriteWatcher = Box<dyn FnMut(&str) -> bool + Send>;

#[derive(Default)]
pub struct FlowState {
    /// The last step that was recorded, with the id of its tab.
    pub last_step: Option<(String, LateOutcome)>,
    pub sign_in: Option<SignIn>,
    /// The tabs that the last run has left, each with its count of inputs then.
    pub left_tabs: Vec<(String, u64)>,
    /// Notes it if a row that has stopped is finished by hand.
    pub write_watcher: Option<WriteWatcher>,
}

/// The last sign-in, if a flow has it.
#[derive(Clone)]
pub struct SignIn {
    /// A digest of the address and of what was typed.
    pub values: String,
    /// A digest of the session's cookies when the flow ended.
    pub cookies: Option<String>,
    /// Something else has been done since, which may have changed the account.
    pub is_disturbed: bool,
}

impl FlowState {
    pub fn disturb_sign_in(&mut self) {
        self.sign_in.iter_mut().for_each(|sign_in| sign_in.is_disturbed = true);
    }
}
