//! One driver for each protocol. They translate, and know nothing of each other.

pub mod bidi;
pub mod cdp;
mod fields;
pub mod juggler;
mod own_scripts;
mod prompts;
mod sockets;

/// A function for [`Page::confine`](crate::engine::Page::confine).
const CONFINE: &str = include_str!("js/confine.js");

/// For [`Page::evaluate_in_viewer`](crate::engine::Page::evaluate_in_viewer).
pub const VIEWER_FILE: &str = include_str!("js/viewer_file.js");
