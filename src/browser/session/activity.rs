//! The latest calls of all sessions, for the live view.

use std::collections::VecDeque;
use std::time::{Duration, SystemTime};

use crate::browser::outcome::Verdict;
use crate::content::text::clip;

const MOST_CALLS: usize = 100;
const ANSWER_CHARS: usize = 2000;

#[derive(Clone)]
pub struct CallRecord {
    pub number: u64,
    /// Counts up whenever any record is made or changed.
    pub revision: u64,
    pub tool: &'static str,
    pub began: SystemTime,
    /// `None` while it runs.
    pub end: Option<CallEnd>,
}

#[derive(Clone)]
pub struct CallEnd {
    pub took: Duration,
    pub verdict: Option<Verdict>,
    pub is_error: bool,
    pub tab_id: Option<String>,
    /// With secrets concealed. Arguments are not kept, since they may hold a password.
    pub answer: String,
}

#[derive(Default)]
pub struct Activity {
    calls: VecDeque<CallRecord>,
    revision: u64,
}

impl Activity {
    /// Gives the call's number.
    pub fn begin(&mut self, tool: &'static str) -> u64 {
        if self.calls.len() == MOST_CALLS {
            self.calls.pop_front();
        }
        self.revision += 1;
        let (number, began) = (self.revision, SystemTime::now());
        self.calls.push_back(CallRecord { number, revision: number, tool, began, end: None });
        number
    }

    pub fn end(
        &mut self,
        number: u64,
        verdict: Option<Verdict>,
        is_error: bool,
        tab_id: Option<String>,
        answer: &str,
    ) {
        if let Some(call) = self.calls.iter_mut().rfind(|call| call.number == number && call.end.is_none()) {
            self.revision += 1;
            let (took, answer) =
                (call.began.elapsed().unwrap_or_default(), clip(answer, ANSWER_CHARS).into());
            (call.revision, call.end) =
                (self.revision, Some(CallEnd { took, verdict, is_error, tab_id, answer }));
        }
    }

    pub fn since(&self, revision: u64) -> Vec<CallRecord> {
        self.calls.iter().filter(|call| call.revision > revision).cloned().collect()
    }

    /// The tab of the last call that had one.
    pub fn last_tab(&self) -> Option<String> {
        self.calls.iter().rev().find_map(|call| call.end.as_ref()?.tab_id.clone())
    }
}
