//! What a call may reach, and what an answer may show.

pub mod files;
pub mod mask;
pub mod secrets;
pub mod urls;
