//! Judges what a page has made of typed text since it was read back: a field may correct itself when it is left.

use crate::browser::failure::Alteration;
use crate::browser::locate::RefTable;
use crate::browser::page::TreeCache;
use crate::browser::page::field::AlteredValue;
use crate::content::tree::{DocId, Key};
use crate::content::typed_text::{has_moved_beside, is_reformatted};
use crate::error::Result;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Moment {
    /// The page is then to hold back a submission if a field changes on its way.
    BeforeEnter,
    /// The page may be holding back the rest of an input, which it gets if no field has changed its meaning.
    AfterInput,
    Other,
}

/// The first field of a document that may no longer mean what was typed. Each change is found once.
pub(super) async fn altered_value(
    tree: &TreeCache,
    refs: &mut RefTable,
    doc: DocId,
    moment: Moment,
) -> Result<Option<Alteration>> {
    let (tab, document) = (tree.tab(), tree.in_document(doc));
    let all = tab.unless_leaving(document.take_altered_values(moment == Moment::BeforeEnter)).await?;
    let altered = all.into_iter().flatten().find(|AlteredValue { was, text, beside, .. }| {
        !is_reformatted(text, was) && !has_moved_beside(text, beside, was)
    });
    if moment == Moment::AfterInput {
        tab.unless_leaving(document.release_held(altered.is_none())).await?;
    }
    Ok(altered.map(|AlteredValue { node, was, text, secret, .. }| Alteration {
        field: refs.label(tree.outline(), Key { doc, node }),
        texts: (!secret).then_some([was, text]),
    }))
}
