//! The tree: whole, paged, searched or scoped.

use std::ops::Range;

use serde_json::json;

use crate::browser::mirror::{Look, Reach};
use crate::browser::{Actor, Answer, Target};
use crate::content::text::{count, quote_clipped};
use crate::content::tree::{Key, query};
use crate::error::{Error, Result};

pub struct Snapshot {
    pub target: Option<Target>,
    pub query: Option<String>,
    pub interactive: bool,
    /// In lines.
    pub offset: usize,
    pub budget: usize,
}

impl Actor {
    pub async fn snapshot(&mut self, wish: Snapshot) -> Result<Answer> {
        let from_top = wish.offset == 0 && wish.query.is_none() && wish.target.is_none();
        let reach = if from_top && !wish.interactive && wish.budget < usize::MAX {
            Reach::Chars(wish.budget)
        } else {
            Reach::Whole
        };
        self.look(Look { reach, thorough: true, anew: wish.offset == 0, arming: false }).await?;
        let span = match &wish.target {
            Some(target) => Some(self.span_of(target).await?),
            None => None,
        };
        let outline = self.outline();
        let keep = |index: usize| {
            let line = &outline.lines[index];
            !wish.interactive
                || line.actionable
                || matches!(line.role.as_str(), "dialog" | "alertdialog" | "iframe")
        };
        let (entries, none) = match (&wish.query, span) {
            (Some(words), span) => (
                query::search(&outline, span.unwrap_or(0..outline.lines.len()), words, keep),
                format!("Nothing matches {}. Try fewer or other words.", quote_clipped(words, 100)),
            ),
            (None, Some(span)) => (outline.entries(span, keep), "(It shows nothing.)".into()),
            (None, None) => (outline.page_entries(keep), "(The page shows nothing.)".into()),
        };
        if wish.offset > 0 && wish.offset >= entries.len() {
            return Err(Error::Input(format!(
                "offset {} is past the end: there are {}.",
                wish.offset,
                count(entries.len(), "line")
            )));
        }
        let head = self.status_line();
        let room = wish.budget.saturating_sub(head.chars().count() + 1);
        let tree = outline.print(
            &entries,
            wish.offset,
            room,
            from_top && outline.unread_from.is_some(),
            &mut self.refs,
        );
        self.told = Some(self.baseline());
        Ok(format!("{head}\n{}", if tree.is_empty() { none } else { tree }).into())
    }

    /// The lines under the target, or under the nearest element around it that the tree has.
    async fn span_of(&mut self, target: &Target) -> Result<Range<usize>> {
        let key = self.locate(target, |_| true).await?.key;
        let around = self.mirror.reveal(key).await?.into_iter().map(|node| Key { node, ..key });
        let boxes = self
            .ask::<Vec<Option<serde_json::Value>>>(key.doc, "corners", json!({"nodes": [key.node]}))
            .await?;
        let spans = &self.mirror.outline.spans;
        let shown = boxes.iter().any(Option::is_some);
        Ok(spans
            .get(&key)
            .or_else(|| around.filter(|_| shown).find_map(|key| spans.get(&key)))
            .cloned()
            .unwrap_or_default())
    }

    pub fn stats(&self) -> Answer {
        self.live.read(|state| {
            let visited: Vec<_> = state.visited.iter().rev().take(50).rev().map(|(url, _)| state.masker.location(url)).collect();
            let visited: Vec<_> = visited.iter().map(|url| crate::content::text::clip(url, 300)).collect();
            let refs = self.refs.count_in(&self.mirror.outline);
            json!({"tab_id": self.live.id, "url": state.location(), "visited_urls": visited, "refs_count": refs}).into()
        })
    }
}
