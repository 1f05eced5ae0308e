//! The page as it would be printed.

use std::path::Path;

use serde_json::json;

use crate::browser::{Actor, Answer};
use crate::error::Result;
use crate::policy::files::Files;

impl Actor {
    pub async fn pdf(&mut self, path: &Path) -> Result<Answer> {
        self.check_alive()?;
        let bytes = self.page.pdf().await?;
        Files::write(path, &bytes)?;
        Ok(json!({"saved_to": path.to_string_lossy(), "size_bytes": bytes.len()}).into())
    }
}
