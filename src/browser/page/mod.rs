//! The in-page helper.

pub mod script;
