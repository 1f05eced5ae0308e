//! From accessibility nodes to the lines that an agent reads.
//!
//! A [`Source`] holds what is known of one document. [`Outline::build`] prunes and joins the sources
//! of a tab into [`Line`]s, which are searched and compared.

mod build;
pub mod diff;
mod flatten;
mod grid;
mod item;
mod line;
mod marks;
pub mod names;
mod prune;
pub mod query;
mod roles;
mod rows;
mod source;
mod view;

pub use self::line::{Key, Label, Line, Outline, Row};
pub use self::source::{DocId, Framed, Gap, Guess, Mark, Source};
pub use self::view::{ChangeKind, Entry, Listed, ListedLine};
