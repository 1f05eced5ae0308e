//! A `<select>`, whose options are set.

use std::collections::HashSet;

use super::is_list;
use super::matching::{labels_by_likeness, named};
use crate::browser::act::Context;
use crate::browser::failure::{Obstacle, Result};
use crate::browser::locate::{Element, Target};
use crate::browser::outcome::{Action, Operation, Shortfall};
use crate::browser::page::controls::Choice;
use crate::browser::page::replies::{NativeList, NativeOption, Purpose};
use crate::content::matching::Fit;
use crate::content::tree::Key;
use crate::engine::NodeId;

/// An option of a `datalist` mostly has only a value.
fn name_of(option: &NativeOption) -> &str {
    if option.label.is_empty() { &option.value } else { &option.label }
}

/// The text to type for an option of a `datalist`.
pub(super) fn suggestion(list: &NativeList, values: &[String]) -> Result<String, Obstacle> {
    let [wanted] = values else { return Err(Obstacle::TakesOneValue { given: values.len() }) };
    Ok(list.options[index_of(list, wanted)?].value.clone())
}

fn index_of(list: &NativeList, wanted: &str) -> Result<usize, Obstacle> {
    let choice = |(index, option): (i64, &NativeOption)| Choice {
        node: NodeId(index),
        label: name_of(option).into(),
        aliases: vec![option.value.clone()],
        disabled: option.disabled,
        ..Choice::default()
    };
    let options: Vec<_> = (0..).zip(&list.options).map(choice).collect();
    let found = named(&options, wanted, Fit::Start);
    // A list of countries may have the usual ones at its top as well.
    match found.first().filter(|first| found.iter().all(|other| other.aliases == first.aliases)) {
        Some(option) if option.disabled => Err(Obstacle::OptionDisabled(wanted.into())),
        Some(option) => Ok(option.node.0 as usize),
        None => Err(Obstacle::NoSuchOption {
            wanted: wanted.into(),
            options: labels_by_likeness(&options, wanted),
        }),
    }
}

/// What names the option that has exactly this value. The value itself may be another option's label.
pub(in crate::browser::act) fn name_for_value(list: &NativeList, value: &str) -> Result<String, Obstacle> {
    let labels_of_value = list.options.iter().filter(|option| option.value == value).map(name_of);
    let leads_to_it =
        |name: &&str| index_of(list, name).is_ok_and(|index| list.options[index].value == value);
    let name = [value].into_iter().chain(labels_of_value).find(leads_to_it);
    name.map(Into::into)
        .ok_or_else(|| Obstacle::NoSuchOption { wanted: value.into(), options: labels(list, |_| true) })
}

fn labels(list: &NativeList, is_meant: impl Fn(usize) -> bool) -> Vec<String> {
    (0..list.options.len())
        .filter(|&index| is_meant(index))
        .map(|index| name_of(&list.options[index]).into())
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
    let action =
        cx.begin(Operation::Selected(labels(&list, |index| wanted.contains(&index)))).on(&found.element);
    let after =
        cx.tree.tab().unless_leaving(cx.tree.in_document(doc).choose(list.node, &wanted)).await?.flatten();
    let action = cx.settled(action).await?;
    // A page may take the choice back a moment later.
    let node = action.drawn_as(Key { doc, node: list.node }, cx.tree).node;
    let later = cx.tree.tab().unless_leaving(cx.tree.in_document(doc).describe_list(node)).await?.flatten();
    let is_same_list =
        |later: &NativeList| later.options.iter().map(name_of).eq(list.options.iter().map(name_of));
    // A list of things to do goes back to its first option once it has done one.
    let is_menu = |later: &NativeList| {
        later.options.first().is_some_and(|first| first.selected && first.value.is_empty())
            && action.left_a_trace(cx.tree)
    };
    let after = later.filter(|later| is_same_list(later) && !is_menu(later)).or(after);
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
