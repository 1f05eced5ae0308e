//! JavaScript values and exceptions in Juggler's form.

use serde_json::{Value, json};

use crate::driver::fields::{messages, spelled};
use crate::error::{Error, Result};

messages! {
    /// The reply to `Runtime.evaluate` and `Runtime.callFunction`.
    pub(super) struct CallResult {
        result: JugglerObject,
        exception_details: Option<JugglerException>,
    }

    pub(super) struct JugglerException {
        text: Option<Value>,
        value: Option<Value>,
        stack: Option<String>,
    }

    pub(super) struct JugglerObject {
        r#type: Option<String>,
        subtype: Option<String>,
        object_id: Option<String>,
        value: Option<Value>,
        unserializable_value: Option<Value>,
    }
}

impl CallResult {
    /// The result of a script, or what it threw.
    pub fn returned(self) -> Result<JugglerObject> {
        let Some(details) = self.exception_details else { return Ok(self.result) };
        let thrown = details.text.or(details.value).as_ref().map(spelled);
        Err(Error::Script(thrown.unwrap_or_else(|| "a value that the browser does not tell".into())))
    }
}

impl JugglerObject {
    pub fn kind(&self) -> &str {
        self.subtype.as_deref().or(self.r#type.as_deref()).unwrap_or("undefined")
    }

    /// The same value, to be passed to a function.
    pub fn as_argument(&self) -> Value {
        let fields = [
            ("objectId", self.object_id.as_ref().map(|id| json!(id))),
            ("unserializableValue", self.unserializable_value.clone()),
            ("value", self.value.clone()),
        ];
        fields.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
    }
}
