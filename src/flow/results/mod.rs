//! What has become of each row, as a file of results tells it. The order of its lines does not matter.
//!
//! A line's key is `v2 ROW.TRY FLOW COLUMNS EXACT SAME LIKE NEAR OTHERS`. Format 1 has `kEXACT-N`, and one line for a row.

mod file;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

pub use self::file::{Line, ResultsFile, lines_in};
use super::rows::key::RowKey;
use super::{Effect, Identity};
use crate::content::saved_text::Flaw;

const FORMAT: &str = "v2";

/// What two rows are compared by.
type Way = fn(&RowKey) -> String;

/// Of the lines of one try, the one that comes last here holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum RowState {
    /// A step that may write was about to be done. If nothing follows, the run was cut off.
    Started,
    /// It stopped, and no write had been sent.
    Failed,
    /// It stopped after a write.
    Sent,
    /// It may be a row that has run already.
    Check,
    /// A person's word for a row that is to run once more.
    Again,
    Done,
}

impl RowState {
    pub fn may_run(self) -> bool {
        matches!(self, Self::Failed | Self::Again)
    }
}

/// One row's lines.
#[derive(Clone, Debug)]
pub struct Item {
    pub id: String,
    pub attempt: u32,
    pub state: RowState,
    /// The line that the row had in its own file.
    pub row_line: String,
    key: RowKey,
}

impl Item {
    /// A person may have marked an earlier try as done.
    fn rank(&self) -> impl Ord + use<> {
        (self.state == RowState::Done, self.attempt, self.state)
    }
}

/// What the lines of one run have in common.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Owner {
    pub flow: Identity,
    /// A digest of the names of the columns that give variables.
    pub columns: String,
}

#[derive(Default)]
pub struct Results {
    items: Vec<Item>,
    /// Of the last line that names one.
    pub owner: Option<Owner>,
}

/// What the results know of a row.
#[derive(Debug)]
pub enum Match<'a> {
    New,
    Known(&'a Item),
    /// It resembles a row that has run and is no longer in the file. The key is of a column that differs.
    Doubtful(&'a Item, Option<String>),
}

pub fn key_cell(id: &str, attempt: u32, Owner { flow, columns }: &Owner, key: &RowKey) -> String {
    let others: String = key.others.iter().map(|(name, value)| format!("{name}{value}/")).collect();
    let own_id = percent_encoding::utf8_percent_encode(
        flow.id.as_deref().unwrap_or_default(),
        percent_encoding::NON_ALPHANUMERIC,
    );
    let RowKey { exact, same, like, near, .. } = key;
    format!(
        "{FORMAT} {id}.{attempt} {own_id}/{}/{} {columns} {exact} {same} {like} {near} {others}.",
        flow.name, flow.steps
    )
}

/// `None` for a line that was cut off.
fn parse_key(cell: &str) -> Option<(String, u32, Option<Owner>, RowKey)> {
    if let Some((exact, number)) = cell.strip_prefix('k').and_then(|rest| rest.split_once('-')) {
        number.parse::<u32>().ok()?;
        return Some((cell.into(), 0, None, RowKey { exact: exact.into(), ..RowKey::default() }));
    }
    let parts: Vec<_> = cell.strip_suffix('.')?.split(' ').collect();
    let [FORMAT, row, flow, columns, exact, same, like, near, others] = parts[..] else { return None };
    let ((id, attempt), flow) = (row.split_once('.')?, flow.split('/').collect::<Vec<_>>());
    let [own_id, name, steps] = flow[..] else { return None };
    let own_id = Some(percent_encoding::percent_decode_str(own_id).decode_utf8_lossy().into_owned());
    let flow = Identity { id: own_id.filter(|id| !id.is_empty()), name: name.into(), steps: steps.into() };
    let others = others.split('/').filter_map(|one| one.split_at_checked(4));
    let others = others.map(|(name, value)| (name.into(), value.into())).collect();
    let key = RowKey { exact: exact.into(), same: same.into(), like: like.into(), near: near.into(), others };
    Some((id.into(), attempt.parse().ok()?, Some(Owner { flow, columns: columns.into() }), key))
}

/// Format 1 does not say whether a failed row had written, but it names the step.
fn state_in_format_1(result: &str, detail: &str, effects: &[Effect]) -> Option<RowState> {
    let step = detail.strip_prefix("step ").and_then(|rest| rest.split(',').next()?.parse::<usize>().ok());
    let was_refused = detail.contains("Its target is not on the page");
    let reached = step.map_or(effects.len(), |number| number.saturating_sub(usize::from(was_refused)));
    let may_have_written =
        effects.iter().take(reached).any(|effect| matches!(effect, Effect::Seen | Effect::Unseen));
    match result.parse().ok()? {
        RowState::Failed if may_have_written => Some(RowState::Sent),
        state => Some(state),
    }
}

impl Results {
    /// `columns` are the names of the variables that the rows give, in order.
    pub fn read(lines: &[(usize, Line)], effects: &[Effect], columns: &[String]) -> Result<Self, Flaw> {
        let (mut results, mut places) = (Self::default(), HashMap::new());
        for (number, [row_line, label, result, detail, key]) in lines {
            let Some((id, attempt, owner, key)) = parse_key(key) else {
                let is_later_format = key.starts_with('v') && !key.starts_with(FORMAT) && key.len() > 1;
                if is_later_format {
                    return Err(Flaw::at(*number, "a later jmcp has written it"));
                }
                continue;
            };
            let state = match owner {
                None => state_in_format_1(result, detail, effects),
                Some(_) => {
                    Some(result.parse().map_err(|_| Flaw::at(*number, "its result must be done or again"))?)
                }
            };
            let Some(state) = state else { continue };
            // Format 1 has the cells in its label, unless one is secret or long.
            let values = || columns.iter().cloned().zip(label.split(" | ").map(String::from)).collect();
            let migrated = owner.is_none().then(|| RowKey::new(&values(), [].into_iter()));
            let key = migrated.filter(|migrated| migrated.exact == key.exact).unwrap_or(key);
            results.owner = owner.or(results.owner);
            let item = Item { id: id.clone(), attempt, state, row_line: row_line.clone(), key };
            let at = *places.entry(id).or_insert(results.items.len());
            match results.items.get_mut(at) {
                Some(known) if item.rank() > known.rank() => *known = item,
                Some(_) => {}
                None => results.items.push(item),
            }
        }
        // Of two equal rows of which the file has kept one, that is taken for the one that has run.
        results.items.sort_by_key(|item| item.state.may_run());
        Ok(results)
    }

    pub fn has_run_any(&self) -> bool {
        self.items.iter().any(|item| !item.state.may_run())
    }

    /// The number after that of every row so far.
    pub fn next_number(&self) -> u64 {
        1 + self.items.iter().filter_map(|item| item.id.parse().ok()).max().unwrap_or(0)
    }

    /// Pairs rows with items, the surest way first, so that no item stands for two rows.
    pub fn matches(&self, keys: &[RowKey]) -> Vec<Match<'_>> {
        let (mut found, mut is_taken): (Vec<_>, _) =
            (keys.iter().map(|_| Match::New).collect(), vec![false; self.items.len()]);
        let ways: [(bool, Way); 6] = [
            (true, |key| format!("{}{:?}", key.exact, key.others)),
            (true, |key| key.exact.clone()),
            (true, |key| key.same.clone()),
            (false, |key| key.exact.clone()),
            (false, |key| key.like.clone()),
            (false, |key| key.near.clone()),
        ];
        for (is_sure, way) in ways {
            let mut waiting = HashMap::<_, Vec<_>>::new();
            for (at, item) in self.items.iter().enumerate().rev().filter(|(at, _)| !is_taken[*at]) {
                waiting
                    .entry(way(&item.key))
                    .or_default()
                    .extend((is_sure || !item.state.may_run()).then_some(at));
            }
            for (key, found) in keys.iter().zip(&mut found).filter(|(_, found)| matches!(found, Match::New)) {
                let Some(items) = waiting.get_mut(&way(key)) else { continue };
                let agrees = |&at: &usize| !is_sure || key.differing_column(&self.items[at].key).is_none();
                let Some(at) = items.iter().rposition(agrees).map(|place| items.remove(place)) else {
                    continue;
                };
                let item = &self.items[at];
                is_taken[at] = true;
                *found = match is_sure {
                    true => Match::Known(item),
                    false => Match::Doubtful(item, key.differing_column(&item.key).cloned()),
                };
            }
        }
        found
    }
}
