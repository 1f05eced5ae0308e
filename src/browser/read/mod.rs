//! Looking at a page without changing it.

mod audit;
mod boxes;
mod downloads;
mod evaluate;
mod har;
mod requests;
mod screenshot;
mod snapshot;
mod text;

pub use self::audit::{Audit, Checks, Faults, Metric, Speed, audit};
pub use self::downloads::{add_pdf_start, downloaded};
pub use self::evaluate::evaluate;
pub use self::har::{Har, har};
pub use self::requests::{Exchange, Payload, Request, RequestList, request, requests};
pub use self::screenshot::{Area, Screenshot, Shot, screenshot};
pub use self::snapshot::{Stats, TreeScope, TreeView, TreeWish, snapshot, stats};
pub use self::text::{Link, MarkdownPart, Shown, links, search_results, shown};
use crate::browser::outcome::{Note, missed_notices};
use crate::browser::page::{self, TreeCache};
use crate::content::caveat::Caveat;

/// What a reader must know besides the content.
async fn notes_for_reader(tree: &mut TreeCache) -> Vec<Note> {
    let caveats = page::caveats(tree).await.into_iter().filter(Caveat::hides_content).map(Note::Caveat);
    caveats.chain(missed_notices(tree, None)).collect()
}
