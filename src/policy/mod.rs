//! What a call may reach, and what an answer may show.

pub mod files;
pub mod guards;
pub mod headers;
pub mod hosts;
pub mod mask;
pub mod secrets;
pub mod tools;
pub mod urls;
pub mod view;
