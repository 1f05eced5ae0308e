//! Which tools may be called.

#[derive(Clone, Debug, Default)]
pub struct OfferedTools {
    /// Empty offers all.
    only: Vec<&'static str>,
}

impl OfferedTools {
    pub fn only(names: Vec<&'static str>) -> Self {
        Self { only: names }
    }

    pub fn include(&self, name: &str) -> bool {
        self.only.is_empty() || self.only.contains(&name)
    }
}
