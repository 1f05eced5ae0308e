//! Reads the fields of a message. A missing or mistyped one is empty: browsers differ, and none of it is
//! worth losing an event.

use serde_json::Value;

pub fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
