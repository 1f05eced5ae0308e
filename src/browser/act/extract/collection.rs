//! Finds the collection to extract, in whichever frame, and finds it again on each page.

use super::super::Context;
use crate::browser::failure::Result;
use crate::browser::locate::Target;
use crate::browser::page::rows::{FieldWish, Opened};
use crate::browser::page::{Look, TreeCache};
use crate::content::text::quote_clipped;
use crate::content::tree::DocId;
use crate::error::Error;

pub struct Collection {
    pub doc: DocId,
    /// The column of each part of a card.
    pub parts: Vec<(String, String)>,
    signature: String,
    /// Its rows are the matches of the signature.
    is_selector: bool,
    fields: Vec<FieldWish>,
}

fn best(found: Vec<(DocId, Opened)>) -> Option<(DocId, Opened)> {
    let scored = found.into_iter().rev().filter_map(|one| Some((one.1.score?, one)));
    scored.max_by(|one, other| one.0.total_cmp(&other.0)).map(|(_, one)| one)
}

impl Collection {
    /// `None` if the page, or the target, has no rows.
    pub async fn find(
        cx: &mut Context<'_>,
        target: Option<&Target>,
        fields: &[FieldWish],
    ) -> Result<Option<Self>> {
        cx.tree.refresh(Look::default()).await?;
        let selector =
            if let Some(Target::Selector(selector)) = target { Some(selector.as_str()) } else { None };
        let key = match target {
            // Only whether it matches counts, and its rows may be more than a read takes.
            Some(selector @ Target::Selector(_)) => {
                cx.locator().locate_all(&selector.clone().first()).await?;
                None
            }
            Some(target) => cx.locator().locate_all(target).await?.first().copied(),
            None => None,
        };
        let found = match key {
            Some(key) => vec![(
                key.doc,
                cx.tree.in_document(key.doc).open_rows(Some(key.node), None, None, fields, &[]).await?,
            )],
            None => {
                cx.tree.in_every_document(|frame| frame.open_rows(None, selector, None, fields, &[])).await?
            }
        };
        if let Some(name) = found.iter().find_map(|(_, opened)| opened.invalid.as_ref()) {
            return Err(Error::Input(format!(
                "The field {} has no valid CSS selector.",
                quote_clipped(name, 60)
            ))
            .into());
        }
        Ok(best(found).map(|(doc, Opened { signature, .. })| Self {
            doc,
            parts: Vec::new(),
            is_selector: selector == Some(&signature),
            signature,
            fields: fields.to_vec(),
        }))
    }

    /// For when its document has been replaced. False if no document has it.
    pub async fn find_again(&mut self, tree: &mut TreeCache) -> Result<bool> {
        tree.refresh(Look::default()).await?;
        let signature = Some(self.signature.as_str());
        let selector = signature.filter(|_| self.is_selector);
        let opening = tree
            .in_every_document(|frame| frame.open_rows(None, selector, signature, &self.fields, &self.parts));
        Ok(best(opening.await?).map(|(doc, _)| self.doc = doc).is_some())
    }
}
