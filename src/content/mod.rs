//! Pure code for what a page holds: no browser, no waiting, no files.

pub mod acting_links;
pub mod address;
pub mod annotate;
pub mod caveat;
pub mod challenge;
pub mod colour;
#[cfg(test)]
pub mod fuzzing;
pub mod hosts;
pub mod image;
pub mod markdown;
pub mod matching;
pub mod paging;
pub mod pdf;
pub mod phrase;
pub mod saved_text;
pub mod search;
pub mod sheet;
pub mod site_files;
pub mod state;
pub mod text;
pub mod tree;
pub mod typed_text;
pub mod unseen;
