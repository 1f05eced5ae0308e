//! Which flow a file of results belongs to.

use std::path::Path;

use super::Flow;

/// Each part is a digest.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Identity {
    /// As the file has it.
    pub id: Option<String>,
    pub name: String,
    pub steps: String,
}

/// The first `bytes` of SHA-256, in hex.
pub fn digest(text: &str, bytes: usize) -> String {
    let all = ring::digest::digest(&ring::digest::SHA256, text.as_bytes());
    data_encoding::HEXLOWER.encode(&all.as_ref()[..bytes])
}

impl Identity {
    pub fn of(flow: &Flow, path: &Path) -> Self {
        Self {
            id: flow.id.clone(),
            name: digest(&path.file_name().unwrap_or_default().to_string_lossy().to_lowercase(), 3),
            steps: digest(&serde_json::json!(flow.steps).to_string(), 3),
        }
    }

    /// A flow may be mended or renamed. One that is both may be a copy that does another chore.
    pub fn continues(&self, earlier: &Self) -> bool {
        self.steps == earlier.steps
            || (self.name == earlier.name && (earlier.id.is_none() || self.id == earlier.id))
    }
}
