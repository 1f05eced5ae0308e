//! Makes a page answer or an effect short, by leaving out what is repeated and saying how to get it.

mod lists;
mod menus;
mod repeats;

pub(super) use self::lists::{clip_rows, leave_out_repeated_controls, shorten_lists};
pub(super) use self::menus::{fold_known_menus, fold_long_menus, note_menus};
pub(super) use self::repeats::{fold_repeats, leave_out_captions, leave_out_same_heading};
use super::lines::all_states;
use super::plan::Plan;
use crate::content::text::quote_clipped;

const MOST_NAMES: usize = 30;
/// What a line of names usually takes at the most.
pub(super) const NAMES_CHARS: usize = 600;
const NAME_CHARS: usize = 48;

/// Folds lines into one that has only their names, or the first of them.
fn fold_to_names(plan: &mut Plan, positions: &[usize], chars: usize) {
    let mut named: Vec<_> = positions.iter().copied().filter(|&at| !plan.line(at).name.is_empty()).collect();
    // A heading has the words of the link in it.
    named.dedup_by_key(|&mut at| &plan.line(at).name);
    let (mut words, mut listed) = (String::from("by name:"), 0);
    for line in named.iter().take(MOST_NAMES).map(|&at| plan.line(at)) {
        if words.len() > chars {
            break;
        }
        words.extend([if line.guessed { " ~" } else { " " }, &quote_clipped(&line.name, NAME_CHARS)]);
        words.extend(all_states(line).map(|state| format!(" {state}")));
        listed += 1;
    }
    if let Some(&next) = named.get(listed) {
        words += &format!(
            " … {}: {}",
            plan.more(named.len() - listed, named[named.len() - 1]),
            plan.way_to(next, "")
        );
    }
    plan.fold(positions, words);
}
