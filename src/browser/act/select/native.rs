//! A `<select>`, whose options are set.

use std::collections::HashSet;

use super::is_list;
use crate::browser::act::Context;
use crate::browser::failure::{Obstacle, Result};
use crate::browser::locate::{Element, Target};
use crate::browser::outcome::{Action, Deed, Shortfall};
use crate::browser::page::replies::{NativeList, NativeOption, Purpose};
use crate::content::text::fold;

/// A label wins over a value.
fn index_of(list: &NativeList, wanted: &str) -> Result<usize, Obstacle> {
    let folded = fold(wanted);
    let tests: [&dyn Fn(&NativeOption) -> bool; 3] =
        [&|o| o.label == wanted, &|o| o.value == wanted, &|o| fold(&o.label) == folded];
    let usable_first = |test: &&dyn Fn(&NativeOption) -> bool| {
        list.options
            .iter()
            .enumerate()
            .filter(|(_, option)| test(option))
            .min_by_key(|(_, option)| option.disabled)
    };
    match tests.iter().find_map(usable_first) {
        Some((_, option)) if option.disabled => Err(Obstacle::OptionDisabled(wanted.into())),
        Some((index, _)) => Ok(index),
        None => {
            let mut options = labels(list, |_| true);
            options.sort_by_key(|label| !fold(label).contains(&folded));
            Err(Obstacle::NoSuchOption { wanted: wanted.into(), options })
        }
    }
}

fn labels(list: &NativeList, is_meant: impl Fn(usize) -> bool) -> Vec<String> {
    (0..list.options.len())
        .filter(|&index| is_meant(index))
        .map(|index| list.options[index].label.clone())
        .collect()
}

pub(super) async fn select(
    cx: &mut Context<'_>,
    target: &Target,
    element: Element,
    list: NativeList,
    values: &[String],
) -> Result<Action> {
    if !list.multiple && values.len() != 1 {
        return Err(Obstacle::TakesOneValue { given: values.len() }.of(&element.label));
    }
    let wanted: Result<HashSet<_>, _> = values.iter().map(|value| index_of(&list, value)).collect();
    let wanted = wanted.map_err(|obstacle| obstacle.of(&element.label))?;
    let doc = element.key.doc;
    let found =
        cx.locator().await_actionable(target, element, Some(list.node), is_list, Purpose::Type).await?;
    let action = cx.begin(Deed::Selected(labels(&list, |index| wanted.contains(&index)))).on(&found.element);
    let after =
        cx.tree.tab().unless_leaving(cx.tree.in_document(doc).choose(list.node, &wanted)).await?.flatten();
    let action = cx.settled(action).await?;
    // A list whose options the page has replaced cannot be compared by position.
    let Some(after) = after.filter(|after| after.options.len() == list.options.len()) else {
        return Ok(action.reached());
    };
    let chosen: HashSet<_> =
        (0..after.options.len()).filter(|&index| after.options[index].selected).collect();
    if chosen == wanted {
        return Ok(action.reached());
    }
    Ok(action.missed(Shortfall::SelectionReverted(labels(&after, |index| chosen.contains(&index)))))
}
