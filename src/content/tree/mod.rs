//! From accessibility nodes to the lines that an agent reads.
//!
//! A [`Source`] holds what is known of one document. [`Outline::build`] prunes and joins the sources
//! of a tab into [`Line`]s, which are searched and compared.

mod build;
mod cards;
mod collections;
mod content_names;
pub mod description;
pub mod diff;
mod flatten;
mod grid;
mod item;
mod line;
mod marks;
pub mod names;
pub mod new_texts;
mod notation;
mod prune;
pub mod query;
mod redrawn;
mod rows;
pub mod scope;
mod seen;
pub mod signature;
mod source;
mod unseen;
mod view;
pub mod within;

pub use self::line::{CELL_GAP, Cell, Key, Label, Line, NameSource, Outline, Piece, Row, read_alike};
pub use self::marks::OUT_OF_VIEW;
pub use self::seen::Seen;
pub use self::source::{DocId, Framed, Gap, Guess, Layer, Mark, Source};
pub use self::unseen::{UnseenTexts, UnseenUpdate};
pub use self::view::{ChangeKind, Entry, LesserHit, Listed, ListedLine};
