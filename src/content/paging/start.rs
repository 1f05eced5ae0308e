//! Whether a reading begins after the list's first page.

use url::Url;

use super::Way;
use super::address::{Relation, has_cursor_of, names_later_page};
use super::surroundings::{Control, Direction, Distance, Hint, Item};
use super::ways::Page;

/// `way` leads on from it.
pub fn is_later(page: &Page, way: Option<&Way>) -> bool {
    if let Some(numbers) = page.numbers.as_ref().filter(|numbers| numbers.current.is_some()) {
        return numbers.current > Some(numbers.first.min(1));
    }
    if let Some(range) = &page.statements.range {
        return !range.is_first;
    }
    if page.statements.page_of.is_some() {
        return false;
    }
    let onward = way.and_then(|way| Url::parse(&page.around.items[way.place].control.as_ref()?.address).ok());
    if page.url.as_ref().zip(onward).is_some_and(|(url, onward)| has_cursor_of(url, &onward)) {
        return true;
    }
    let leads_back = |(_, item, control): (usize, &Item, &Control)| {
        let says_so = control.hint == Some(Hint::Previous) || control.rel == Some(Direction::Previous);
        let is_adjacent = item.distance == Distance::Adjacent;
        control.is_enabled
            && item.distance < Distance::Far
            && match page.relation(control) {
                Some(Relation::Step(step)) => {
                    let is_zero = says_so && step.from == Some(1) && step.to.is_none();
                    is_zero || step.leads_back() && (says_so || is_adjacent && step.may_be_page())
                }
                Some(Relation::Related) => says_so,
                Some(Relation::Same | Relation::Other) => false,
                None => says_so && (is_adjacent || control.in_pager),
            }
    };
    page.around.controls().any(leads_back) || page.url.as_ref().is_some_and(names_later_page)
}
