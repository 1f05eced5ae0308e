//! JavaScript values and exceptions in BiDi's form.

use serde_json::Value;

use crate::driver::fields::{Mixed, StackTrace, messages};
use crate::engine::FrameId;
use crate::error::{Error, Result};

messages! {
    /// The reply to `script.evaluate` and `script.callFunction`.
    pub(super) struct EvaluateResult {
        result: RemoteValue,
        exception_details: Option<BidiException>,
    }

    pub(super) struct BidiException {
        text: String,
        stack_trace: StackTrace,
    }

    pub(super) struct RemoteValue {
        handle: Option<String>,
        /// A node's id.
        shared_id: Option<String>,
        value: Mixed<RemoteValue, NodeOrWindow>,
    }

    pub(super) struct NodeOrWindow {
        shadow_root: RemoteValue,
        /// A shadow root's.
        mode: String,
        /// A window's.
        context: Option<String>,
    }
}

impl EvaluateResult {
    /// The result of a script, or what it threw.
    pub fn returned(self) -> Result<RemoteValue> {
        match self.exception_details {
            Some(details) => Err(Error::Script(details.text)),
            None => Ok(self.result),
        }
    }
}

impl RemoteValue {
    /// A value without a handle, as JSON. `NaN` and big integers are strings already.
    pub fn primitive_json(&self) -> String {
        match &self.value {
            Mixed::Scalar(scalar) => scalar.to_string(),
            _ => Value::Null.to_string(),
        }
    }

    pub fn window_context(&self) -> Option<FrameId> {
        self.value.object()?.context.as_deref().map(Into::into)
    }

    pub fn closed_root(&self) -> Option<&Self> {
        let root = &self.value.object()?.shadow_root;
        (root.value.object()?.mode == "closed").then_some(root)
    }
}
