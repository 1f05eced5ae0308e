//! JSON files that a person may have saved or edited.

use std::path::Path;

use serde_json::Value;

use crate::content::saved_text;

/// The error says what is wrong and where, and repeats nothing from the file.
pub fn read(path: &Path) -> Result<Value, String> {
    let bytes = std::fs::read(path).map_err(|cause| format!("it cannot be read: {cause}"))?;
    let text = saved_text::decode(&bytes).map_err(|flaw| flaw.to_string())?;
    serde_json::from_str(&text).map_err(|cause| format!("it is not JSON: {cause}"))
}
