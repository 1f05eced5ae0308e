//! What the page says of its own faults and speed.

use serde::Deserialize;

use crate::engine::NodeId;

/// Worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Rule {
    UnnamedControl,
    Overflow,
    NoViewport,
    ImageWithoutText,
    Contrast,
    SmallTarget,
    HeadingOrder,
    NoTitle,
    NoLanguage,
}

/// An element, with words for one that has no line in the tree.
#[derive(Clone, Deserialize)]
pub struct Culprit {
    pub node: NodeId,
    pub hint: String,
}

#[derive(Deserialize)]
pub struct PageFault {
    pub rule: Rule,
    pub culprit: Option<Culprit>,
    /// Its measures, such as a size or a ratio.
    #[serde(default)]
    pub detail: String,
}

#[derive(Deserialize)]
pub struct Vital {
    /// Milliseconds, or the score of a layout shift.
    pub value: f64,
    pub culprits: Vec<Culprit>,
    /// The words of an element that has gone.
    #[serde(default)]
    pub gone: String,
}

#[derive(Deserialize)]
pub struct Vitals {
    /// Those of `lcp`, `cls` and `inp` that the engine measures.
    pub measured: Vec<String>,
    pub lcp: Option<Vital>,
    pub cls: Option<Vital>,
    pub inp: Option<Vital>,
}
