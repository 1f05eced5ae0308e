//! Actions: each does what was asked or says why not, and answers with what changed.

mod annotate;
mod batch;
mod choosing;
mod console;
mod dialogs;
mod effects;
mod large_pages;
mod pointer;
mod redrawing;
mod refs;
mod settling;
mod shorthand;
mod tabs;
mod tree_cache;
mod typing;
