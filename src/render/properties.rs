//! What must hold for every tree: its pages add up to the whole, and an effect leads from the old one to the new.

use std::collections::HashMap;

use proptest::prelude::*;

use super::select::{Part, select_entries};
use super::{lines, reading};
use crate::browser::locate::RefTable;
use crate::content::fuzzing::seeded;
use crate::content::text;
use crate::content::tree::diff::{Diff, Kind};
use crate::content::tree::{Line, Outline, Seen, Source};
use crate::engine::{AxNode, NodeId, Role, States};

const ROLES: [&str; 8] = ["text", "button", "link", "checkbox", "listitem", "list", "heading", ""];

/// Which earlier node is its parent, its role, its name, and whether it is checked.
type Sketch = (usize, usize, String, bool);

fn sketch() -> impl Strategy<Value = Sketch> {
    (0usize..40, 0..ROLES.len(), "[a-c☃\"]{1,3}", any::<bool>())
}

/// A node keeps its id from one outline to the next, as its place in the list.
fn outline(sketches: &[Option<Sketch>]) -> Outline {
    let (mut source, mut parents) = (Source::default(), vec![NodeId(0)]);
    source.insert(vec![AxNode::default()]);
    for (id, (parent, role, name, checked)) in
        (1..).zip(sketches).filter_map(|(id, sketch)| Some((NodeId(id), sketch.clone()?)))
    {
        source.nodes.get_mut(&parents[parent % parents.len()]).unwrap().children.push(id);
        let (role, is_container) = (ROLES[role], matches!(ROLES[role], "listitem" | "list" | ""));
        let states = if checked && role == "checkbox" { States::CHECKED } else { States::empty() };
        let name = if is_container { String::new() } else { name };
        source.insert(vec![AxNode { id, role: Role::named(role), name, states, ..AxNode::default() }]);
        parents.extend(is_container.then_some(id));
    }
    Outline::build(&HashMap::from([(1, &source)]), 1)
}

fn next_offset(note: &str) -> usize {
    note.split_once("offset=").unwrap().1.split(',').next().unwrap().parse().unwrap()
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn the_pages_of_a_tree_add_up_to_the_whole(sketches in prop::collection::vec(sketch().prop_map(Some), 1..120), budget in 300usize..900) {
        let outline = outline(&sketches);
        let entries = outline.page_entries(|_| true);
        let mut refs = RefTable::new(Default::default());
        let mut print = |offset, budget| {
            let part = Part { entries: &entries, offset, has_unread: false, brief: false };
            lines::listing(&select_entries(&outline, part, budget, &mut refs, &mut Seen::default(), ""))
        };
        let (mut pages, mut offset) = (Vec::new(), Some(0));
        while let Some(from) = offset {
            let page = print(from, budget);
            prop_assert!(page.chars().count() <= budget);
            let (shown, note) = page.split_once("\n… ").map_or((&*page, None), |(shown, note)| (shown, Some(note)));
            offset = note.map(next_offset);
            pages.push(shown.to_owned());
        }
        prop_assert_eq!(pages.join("\n"), print(0, usize::MAX));
    }

    #[test]
    fn the_pages_of_a_text_add_up_to_the_whole(whole in "[a☃ \n]{1,2000}", budget in 300usize..900) {
        let (mut joined, mut offset) = (String::new(), 0);
        loop {
            let page = reading::excerpt(&text::excerpt(&whole, offset, budget).unwrap());
            prop_assert!(page.chars().count() <= budget);
            let Some((shown, note)) = page.split_once("… ") else { break joined += &page };
            joined.extend(shown.chars().take(next_offset(note) - offset));
            offset = next_offset(note);
        }
        prop_assert_eq!(joined, whole);
    }

    /// Each new line is told or was there before, and each old one is told or still there.
    #[test]
    fn the_old_tree_and_the_effect_give_the_new_tree(
        before in prop::collection::vec(prop::option::weighted(0.8, sketch()), 1..60),
        edits in prop::collection::vec((any::<prop::sample::Index>(), prop::option::of(sketch())), 0..5),
    ) {
        let mut after = before.clone();
        for (at, sketch) in edits {
            *at.get_mut(&mut after) = sketch;
        }
        let (old, new) = (outline(&before), outline(&after));
        let diff = Diff::between(&old, &new);
        let kind_at = |at| diff.changes.iter().find(|(other, _)| *other == at).map(|(_, kind)| *kind);
        let words = |line: &Line| lines::line(line, None, usize::MAX);
        let kept = old.lines.iter().enumerate().filter(|(at, _)| !diff.removed.contains(at));
        let mut kept: Vec<_> = kept.map(|(_, line)| words(line)).collect();
        let mut reworded = 0;
        for (at, line) in new.lines.iter().enumerate() {
            match kind_at(at) {
                Some(Kind::Added) => {}
                Some(Kind::Changed(_)) => reworded += 1,
                _ => {
                    let was = kept.iter().position(|was| *was == words(line));
                    prop_assert!(was.is_some(), "{} is new and not told", words(line));
                    kept.remove(was.unwrap_or_default());
                }
            }
        }
        prop_assert_eq!(kept.len(), reworded, "{:?} are gone and not told", kept);
        prop_assert!(before != after || diff.changes.is_empty() && diff.removed.is_empty());
    }
}
