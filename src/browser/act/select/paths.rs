//! A path through a list of lists, such as `Europe / Portugal / Porto`.

use tokio::time::Instant;

use super::drawn_list::DrawnList;
use super::matching::{labels_by_likeness, named};
use crate::browser::act::{Click, Spot, hover};
use crate::browser::failure::{Obstacle, Result};
use crate::browser::page::controls::Choice;
use crate::content::matching::{Fit, letters};
use crate::timing::TIMING;

const SEPARATORS: [&str; 4] = [" / ", " > ", " › ", " → "];

/// Its steps, if it has several.
pub(super) fn steps_of(value: &str) -> Option<Vec<&str>> {
    let separator = SEPARATORS.into_iter().find(|separator| value.contains(separator))?;
    Some(value.split(separator).map(str::trim).collect())
}

/// The options that lie directly under `parent`: below it and deeper in a tree, and otherwise in the next list.
fn children(options: &[Choice], parent: &Choice) -> Vec<Choice> {
    // A virtual list gives its elements to other options, a page may draw a list anew, and an arrow in a label turns.
    let is_alike = |option: &Choice| {
        (&option.label, option.level, option.column) == (&parent.label, parent.level, parent.column)
    };
    let at = options.iter().position(|option| {
        option.node == parent.node
            && letters(&option.label) == letters(&parent.label)
            && option.level <= parent.level
    });
    let at = at.or_else(|| options.iter().position(is_alike));
    let parent = at.map_or(parent, |at| &options[at]);
    if parent.in_tree {
        let below =
            options[at.map_or(0, |at| at + 1)..].iter().take_while(|option| option.level > parent.level);
        let least = below.clone().map(|option| option.level).min();
        return below.filter(|option| Some(option.level) == least).cloned().collect();
    }
    // A list may show one level at a time.
    let next =
        at.map(|_| options.iter().map(|option| option.column).filter(|&column| column > parent.column).min());
    options.iter().filter(|option| next.is_none_or(|next| next == Some(option.column))).cloned().collect()
}

impl DrawnList<'_> {
    /// Opens each branch, and gives the option at the end. The inner error is the step that is not offered.
    pub(super) async fn follow(&mut self, steps: &[&str]) -> Result<Result<Choice, Obstacle>> {
        let mut parent: Option<Choice> = None;
        for (number, step) in (1..).zip(steps) {
            let siblings = self.options_under(parent.as_ref(), step).await?;
            let found = named(&siblings, step, Fit::Start);
            let least = found.iter().map(|option| (option.column, option.level)).min();
            let [option] = found
                .into_iter()
                .filter(|option| Some((option.column, option.level)) == least)
                .collect::<Vec<_>>()[..]
            else {
                let offered = labels_by_likeness(&siblings, step);
                return Ok(Err(Obstacle::OptionNotOffered { wanted: steps[..number].join(" / "), offered }));
            };
            if number == steps.len() {
                return Ok(Ok(option.clone()));
            }
            self.open_branch(option).await?;
            parent = Some(option.clone());
        }
        Ok(Err(Obstacle::OptionNotOffered { wanted: String::new(), offered: Vec::new() }))
    }

    /// Waits and scrolls until `step` is among them, or there are no more.
    async fn options_under(&mut self, parent: Option<&Choice>, step: &str) -> Result<Vec<Choice>> {
        let under = |list: &Self| {
            parent.map_or(list.now.options.clone(), |parent| children(&list.now.options, parent))
        };
        let has_step = |list: &Self| !named(&under(list), step, Fit::Start).is_empty();
        self.read_until(TIMING.branch_load, |list| {
            parent.is_none() || !list.is_open() || !under(list).is_empty()
        })
        .await?;
        self.read_until(TIMING.filtered_options, |list| {
            parent.is_some() || !list.is_open() || has_step(list)
        })
        .await?;
        let (deadline, mut to_top) = (Instant::now() + TIMING.list_scan, parent.is_none());
        let mut seen = under(self);
        while !has_step(self) && !under(self).is_empty() && Instant::now() < deadline {
            let moved = self.document().scroll_choices(to_top).await?;
            self.read().await?;
            if !std::mem::take(&mut to_top) && !moved {
                break;
            }
            seen.extend(
                under(self)
                    .into_iter()
                    .filter(|new| seen.iter().all(|old| old.label != new.label))
                    .collect::<Vec<_>>(),
            );
        }
        Ok(if has_step(self) { under(self) } else { seen })
    }

    /// A click on its words may choose it, so that comes last.
    async fn open_branch(&mut self, branch: &Choice) -> Result<()> {
        let labels = |list: &Self| {
            Vec::from_iter(children(&list.now.options, branch).into_iter().map(|option| option.label))
        };
        let before = labels(self);
        if branch.expanded == Some(true) || (branch.in_tree && !before.is_empty()) {
            return Ok(());
        }
        if !branch.in_tree {
            let spot = Spot::Target(self.target(branch.node));
            hover(&mut self.cx, spot).await?;
            self.read().await?;
            // The next list may still be that of another branch.
            if labels(self) != before && !labels(self).is_empty() {
                return Ok(());
            }
        }
        self.click(branch.expander.unwrap_or(branch.node), Click::default()).await.map(drop)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_children_of_a_branch_are_not_those_of_its_neighbour() {
        let rows = [("Alpha", 1), ("Archive", 2), ("Old", 3), ("Notes", 2), ("Beta", 1), ("Plans", 2)];
        let tree = rows.map(|(label, level)| Choice {
            label: label.into(),
            level,
            in_tree: true,
            ..Choice::default()
        });
        let under =
            |at: usize| Vec::from_iter(children(&tree, &tree[at]).into_iter().map(|option| option.label));
        assert_eq!([under(0), under(3), under(4)], [vec!["Archive", "Notes"], vec![], vec!["Plans"]]);
    }
}
