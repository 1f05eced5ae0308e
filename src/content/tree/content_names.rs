//! Names that a browser makes of an element's content, and that say again what its lines do.

use super::item::Item;
use crate::engine::Role;

fn squeezed(text: &str) -> String {
    text.split_whitespace().collect::<String>().to_lowercase()
}

fn rename(item: &mut Item, name: String) {
    let whole = std::mem::replace(&mut item.line.name, name);
    item.line.whole_name.get_or_insert(whole.into());
}

/// Calls `visit` on what is inside an item, but for what is in a control or in a list of its own.
fn for_own_parts(items: &mut [Item], visit: &mut impl FnMut(&mut Item)) {
    for item in items {
        if item.silent {
            for_own_parts(&mut item.children, visit);
        } else {
            visit(item);
        }
    }
}

/// Leaves the icons out of a control or a heading, and their names out of its own, unless that has no other words.
pub(super) fn drop_icons(item: &mut Item) {
    let (mut icons, mut todo): (Vec<_>, Vec<_>) = (Vec::new(), item.children.iter_mut().collect());
    while let Some(part) = todo.pop() {
        if part.line.is_icon && !part.line.actionable {
            icons.push(part.line.name.clone());
            part.silent = true;
        } else if part.silent {
            todo.extend(&mut part.children);
        }
    }
    let mut words: Vec<_> = item.line.name.split(' ').collect();
    for icon in &icons {
        match words[..] {
            [first, _, ..] if first == icon => drop(words.remove(0)),
            [_, .., last] if last == icon => drop(words.pop()),
            _ => {}
        }
    }
    if words.len() < item.line.name.split(' ').count() {
        rename(item, words.join(" "));
    }
}

/// Calls an item of a tree, a column's header or a chip by its own words, without those of the controls in it.
pub(super) fn name_by_own_words(item: &mut Item) {
    let is_chip = item.line.role == Role::Button && item.inside().any(|line| line.actionable);
    if !is_chip && !matches!(item.line.role, Role::TreeItem | Role::ColumnHeader) {
        return;
    }
    let (mut words, mut others) = (Vec::new(), Vec::new());
    for_own_parts(&mut item.children, &mut |part| match &part.line {
        // A bullet is no word.
        line if line.is_text() && line.key.node.0 < 0 => {}
        line if line.is_text() && line.drawn.is_empty() => words.push(line.name.clone()),
        line if line.role != Role::TreeItem && !line.is_guessed() => others.push(line.name.clone()),
        _ => {}
    });
    let own = words.join(" ");
    let rest =
        others.iter().fold(squeezed(&item.line.name), |rest, other| rest.replacen(&squeezed(other), "", 1));
    if own.is_empty() || (rest != squeezed(&own) && squeezed(&item.line.name) != squeezed(&own)) {
        return;
    }
    if own != item.line.name {
        rename(item, own);
    }
    let mut texts = Vec::new();
    for_own_parts(&mut item.children, &mut |part| {
        if part.line.is_text() {
            texts.push(part.line.key.node);
            part.silent = true;
        }
    });
    item.aliases.extend(texts);
}

/// Takes the name from a panel that is called by all that it says.
pub(super) fn drop_name_of_panel(item: &mut Item) {
    if !matches!(item.line.role, Role::Plain | Role::Group | Role::Tooltip) || item.line.name.is_empty() {
        return;
    }
    let name = squeezed(&item.line.name);
    let parts = item.inside().filter(|line| line.name.len() > 1 && !line.is_guessed()).take(8);
    let said: Vec<_> = parts.map(|line| squeezed(&line.name)).filter(|part| name.contains(part)).collect();
    let has_control = item.inside().take(200).any(|line| line.actionable);
    if has_control && said.len() > 1 && said.iter().all(|part| part.len() < name.len()) && said[0] != said[1]
    {
        rename(item, String::new());
    }
}
