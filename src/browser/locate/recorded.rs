//! From the selectors of Chrome's Recorder to exactly one element, in the frame that the recording names.

use std::sync::Arc;

use super::locator::{CANDIDATES, Found, Miss};
use super::{Element, Locator, Target};
use crate::browser::failure::{Refusal, Result};
use crate::browser::page::{Look, Reach};
use crate::content::caveat::Caveat;
use crate::content::tree::names::Named;
use crate::content::tree::{DocId, Key, Label};
use crate::error::Error;
use crate::flow::Recorded;

impl Locator<'_> {
    /// The URL of each document, the top one first.
    pub async fn addresses(&mut self) -> Result<Vec<String>> {
        self.tree.refresh(Look::reaching(Reach::Whole)).await?;
        let all = self.tree.in_every_document(|frame| frame.own_address()).await?;
        Ok(all.into_iter().map(|(_, address)| address).collect())
    }

    /// More than one only where an index is counted in two ways.
    async fn documents_of(&self, wanted: &Recorded) -> Result<Vec<DocId>, Error> {
        let mut docs = vec![self.tree.top().id];
        if wanted.address.is_some() {
            let is_loaded = self.tree.tab().read(|facts| facts.loading(None).is_empty());
            docs =
                wanted.at_address(self.tree.in_every_document(|frame| frame.own_address()).await?, is_loaded);
        }
        for &index in &wanted.frame {
            for doc in std::mem::take(&mut docs) {
                let owners = self.tree.in_document(doc).frames_at(index).await?;
                docs.extend(
                    owners.into_iter().filter_map(|owner| Some(self.tree.document(doc)?.child(owner)?.id)),
                );
            }
        }
        Ok(docs)
    }

    async fn recorded_keys(&self, wanted: &Recorded) -> Result<Vec<Key>, Error> {
        let mut keys = Vec::new();
        for doc in self.documents_of(wanted).await? {
            let found = self.tree.in_document(doc).find_recorded(&wanted.selectors, CANDIDATES).await?;
            keys.extend(found.nodes.into_iter().map(|node| Key { doc, node }));
        }
        Ok(keys)
    }

    pub(super) async fn find_recorded(&mut self, wanted: &Arc<Recorded>) -> Found {
        let keys = match self.recorded_keys(wanted).await {
            Err(Error::Stale) => Vec::new(),
            keys => keys?,
        };
        let [key] = keys[..] else {
            let named = |(key, span): (Key, std::ops::Range<usize>)| Named { index: span.start, key };
            let spans = self.spans_of(&keys).await?;
            return Ok(Err(Miss::NotAmong(keys.into_iter().zip(spans).map(named).collect())));
        };
        self.note_line_around(wanted, key).await?;
        Ok(Ok(self.element(key, Label::text(&words_of(wanted)))))
    }

    /// A saved flow names a label by its control, and words in an element of their own by the line that they are in.
    async fn note_line_around(&mut self, wanted: &Arc<Recorded>, key: Key) -> Result<()> {
        let (document, outline) = (self.tree.in_document(key.doc), self.tree.outline());
        if outline.line_of(key).is_some() {
            return Ok(());
        }
        let (control, texts) =
            futures::try_join!(document.labelled_control(key.node), document.visible_texts(&[key.node]))?;
        let words = texts.into_iter().flatten().next().unwrap_or_default();
        let span = self.spans_of(&[key]).await?.pop().filter(|span| span.len() == 1 && !words.is_empty());
        let around =
            span.and_then(|span| outline.lines.get(span.start)).filter(|line| line.name.contains(&words));
        if let Some(line) = control.and_then(|node| outline.line_of(Key { node, ..key })).or(around) {
            let element = Element { key: line.key, label: Label::default(), words, option: None };
            self.refs.resolved.note(&Target::Recorded(wanted.clone()), outline, &element);
        }
        Ok(())
    }

    pub(super) fn explain_recorded(
        &mut self,
        wanted: &Recorded,
        found: &[Named],
        caveats: Vec<Caveat>,
    ) -> Refusal {
        let outline = self.tree.outline();
        let candidates = match found {
            [] => self.refs.nearest(outline, &words_of(wanted)),
            _ => found.iter().map(|named| self.refs.any_element(outline, named.key, "")).collect(),
        };
        Refusal::NotAsDescribed { total: found.len(), of: None, candidates, caveats }
    }
}

fn words_of(wanted: &Recorded) -> String {
    let description = wanted.describe();
    description.name.or(description.selector).unwrap_or_default()
}
