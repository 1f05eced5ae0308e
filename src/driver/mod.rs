//! One driver for each protocol. They translate, and know nothing of each other.

pub mod bidi;
pub mod cdp;
mod fields;
pub mod juggler;
mod prompts;
