//! Pure code for what a page holds: no browser, no waiting, no files.

pub mod annotate;
pub mod image;
pub mod markdown;
pub mod mask;
pub mod search;
pub mod text;
pub mod tree;
