//! Finds the collection to extract, in whichever frame, and finds it again on each page.

use tokio::time::sleep;

use super::super::Context;
use super::patience::Patience;
use crate::browser::failure::Result;
use crate::browser::locate::Target;
use crate::browser::page::rows::{CollectionWish, FieldWish, Opened, OtherList};
use crate::browser::page::{Look, TreeCache};
use crate::content::text::quote_clipped;
use crate::content::tree::DocId;
use crate::error::Error;
use crate::timing::TIMING;

/// Each costs a command.
const MOST_LISTENERS: usize = 300;

pub struct Collection {
    pub doc: DocId,
    /// The column of each part of a card.
    pub parts: Vec<(String, String)>,
    pub rival: Option<OtherList>,
    signature: String,
    is_grouped: bool,
    is_marginal: bool,
    /// No target has chosen it.
    is_main: bool,
    /// Its rows are the matches of the signature.
    is_selector: bool,
    fields: Vec<FieldWish>,
    shows_unseen: bool,
}

fn best(found: Vec<(DocId, Opened)>) -> Option<(DocId, Opened)> {
    let scored = found.into_iter().rev().filter_map(|one| Some((one.1.score?, one)));
    scored.max_by(|one, other| one.0.total_cmp(&other.0)).map(|(_, one)| one)
}

impl Collection {
    /// A page that has no rows, or only a menu, is given the time to fetch some.
    pub async fn await_main(
        cx: &mut Context<'_>,
        target: Option<&Target>,
        fields: &[FieldWish],
        shows_unseen: bool,
    ) -> Result<Option<Self>> {
        let patience = Patience::since_load();
        loop {
            let found = Self::find(cx, target, fields, shows_unseen).await?;
            let is_scripted = cx.tree.top().summary.scripted;
            let is_final =
                !is_scripted || patience.is_spent() || patience.is_quiet(cx.tree.tab(), TIMING.late_rows);
            if is_final || found.as_ref().is_some_and(|found| !found.is_marginal) {
                if let Some(found) = &found {
                    found.share_listeners(cx.tree).await?;
                }
                return Ok(found);
            }
            sleep(TIMING.wait_poll).await;
        }
    }

    /// Tells the helper which elements listen for clicks, as only the browser knows.
    async fn share_listeners(&self, tree: &TreeCache) -> Result<()> {
        let known = tree.document(self.doc).map(|document| &document.source.listeners);
        let nodes = Vec::from_iter(known.into_iter().flatten().copied());
        if (1..=MOST_LISTENERS).contains(&nodes.len()) {
            match tree.in_document(self.doc).pager_listeners(&nodes).await {
                Ok(()) | Err(Error::Stale) => {}
                Err(error) => return Err(error.into()),
            }
        }
        Ok(())
    }

    /// Whether another list has become the main one meanwhile.
    pub async fn is_superseded(&self, cx: &mut Context<'_>) -> Result<bool> {
        let wish = CollectionWish { is_grouped: true, ..CollectionWish::default() };
        let main = if self.is_main {
            cx.tree.in_every_document(|frame| frame.rank_rows(&wish, &self.fields)).await?
        } else {
            Vec::new()
        };
        Ok(best(main).is_some_and(|(_, main)| main.signature != self.signature))
    }

    /// `None` if the page, or the target, has no rows.
    async fn find(
        cx: &mut Context<'_>,
        target: Option<&Target>,
        fields: &[FieldWish],
        shows_unseen: bool,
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
        let wish = CollectionWish { is_grouped: true, ..CollectionWish::default() };
        let found = match key {
            Some(key) => vec![(
                key.doc,
                cx.tree
                    .in_document(key.doc)
                    .open_rows(&CollectionWish { node: Some(key.node), ..wish }, fields, &[], shows_unseen)
                    .await?,
            )],
            None => {
                let wish = CollectionWish { selector, ..wish };
                cx.tree.in_every_document(|frame| frame.open_rows(&wish, fields, &[], shows_unseen)).await?
            }
        };
        if let Some(name) = found.iter().find_map(|(_, opened)| opened.invalid.as_ref()) {
            return Err(Error::Input(format!(
                "The field {} has no valid CSS selector.",
                quote_clipped(name, 60)
            ))
            .into());
        }
        Ok(best(found).map(|(doc, Opened { signature, is_grouped, is_marginal, rival, .. })| Self {
            doc,
            rival: rival.filter(|_| target.is_none()),
            is_grouped,
            is_marginal,
            is_main: target.is_none(),
            parts: Vec::new(),
            is_selector: selector == Some(&signature),
            signature,
            fields: fields.to_vec(),
            shows_unseen,
        }))
    }

    /// For when its document has been replaced. False if no document has it.
    pub async fn find_again(&mut self, tree: &mut TreeCache) -> Result<bool> {
        tree.refresh(Look::default()).await?;
        let signature = Some(self.signature.as_str());
        let selector = signature.filter(|_| self.is_selector);
        let wish = CollectionWish { node: None, selector, signature, is_grouped: self.is_grouped };
        let opening = tree
            .in_every_document(|frame| frame.open_rows(&wish, &self.fields, &self.parts, self.shows_unseen));
        Ok(best(opening.await?).map(|(doc, _)| self.doc = doc).is_some())
    }
}
