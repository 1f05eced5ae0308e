//! Turning a calendar to a date. What each of its buttons does is learnt by pressing it.

use std::collections::HashMap;

use tokio::time::Instant;

use super::Picker;
use crate::browser::act::select;
use crate::browser::failure::Result;
use crate::browser::page::controls::{Calendar, CalendarCell, Title, TitleKind};
use crate::content::typed_text::Date;

/// Up to so many months are gone by the arrows, without a look for a quicker way.
const NEAR: i64 = 14;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum View {
    Days,
    Months,
    Years,
}

impl CalendarCell {
    /// Whether it is that date, or a month or a year that has it.
    fn leads_to(&self, date: Date) -> bool {
        self.year.is_none_or(|year| year == date.year)
            && self.month.is_none_or(|month| month == date.month)
            && self.day.is_none_or(|day| Some(day) == date.day)
    }

    pub(super) fn is(&self, date: Date) -> bool {
        (self.year, self.month, self.day) == (Some(date.year), Some(date.month), date.day)
    }
}

fn months(year: u32, month: u32) -> i64 {
    i64::from(year) * 12 + i64::from(month)
}

impl Calendar {
    /// What it offers, and where that starts, in months.
    fn place(&self) -> Option<(View, i64)> {
        let first = self.cells.first()?;
        let view = match (first.month, first.day) {
            (_, Some(_)) => View::Days,
            (Some(_), _) => View::Months,
            _ => View::Years,
        };
        Some((view, months(first.year.unwrap_or_default(), first.month.unwrap_or(1))))
    }
}

/// By how many months each arrow has moved each view. Arrows are known by their place from the left.
type Strides = HashMap<(View, usize), i64>;

/// The arrow to press for a way of `gap` months.
fn arrow_for(gap: i64, view: View, count: usize, strides: &Strides) -> Option<usize> {
    let stride = |at: &usize| strides.get(&(view, *at)).copied();
    // The outermost arrow goes furthest.
    let mut order: Vec<_> = (0..count).collect();
    if gap > 0 {
        order.reverse();
    }
    if count >= 4 && gap.abs() < 12 {
        order.swap(0, 1);
    }
    let leads_there = |at: &usize| stride(at).is_some_and(|stride| stride * gap > 0);
    let fits = |at: &usize| {
        leads_there(at) && (view != View::Days || stride(at).is_some_and(|stride| stride.abs() <= gap.abs()))
    };
    let longest = order.iter().copied().filter(fits).max_by_key(|at| stride(at).map(i64::abs));
    longest.or(order.into_iter().find(|at| stride(at).is_none()))
}

impl Picker<'_> {
    /// False if the calendar does not come to offer it.
    pub(super) async fn choose_date(&mut self, date: Date) -> Result<bool> {
        let (mut strides, mut titles_tried, mut has_set_titles) = (Strides::new(), Vec::new(), false);
        let mut stalls = 0;
        while Instant::now() < self.deadline && stalls < 6 {
            let calendar = self.calendar();
            let Some((view, at)) = calendar.place() else { break };
            if let Some(cell) = calendar.cells.iter().find(|cell| cell.leads_to(date)) {
                self.press(cell.node).await?;
                if view == View::Days || (view == View::Months && date.day.is_none()) {
                    return Ok(true);
                }
                stalls += 1;
                continue;
            }
            // The month is there, and has no such day.
            if calendar
                .cells
                .iter()
                .any(|cell| (cell.year, cell.month) == (Some(date.year), Some(date.month)))
            {
                break;
            }
            let gap = months(date.year, date.month) - at;
            if !std::mem::replace(&mut has_set_titles, true) && self.set_titles(date).await? {
                continue;
            }
            let is_far = gap.abs() > if view == View::Days { NEAR } else { 3 * NEAR };
            let title = calendar.year_title.as_ref().filter(|title| title.kind == TitleKind::Button);
            if let Some(title) = title.filter(|_| is_far && !titles_tried.contains(&view)) {
                titles_tried.push(view);
                self.press(title.node).await?;
                continue;
            }
            let Some(arrow) = arrow_for(gap, view, calendar.arrows.len(), &strides) else { break };
            self.press(calendar.arrows[arrow]).await?;
            self.read_until(|now| {
                now.calendar.as_ref().and_then(Calendar::place).is_some_and(|now| now != (view, at))
            })
            .await?;
            self.open().await?;
            let moved =
                self.calendar().place().filter(|(now, _)| *now == view).map_or(0, |(_, now)| now - at);
            // An arrow that is left out at the calendar's limit shifts the others.
            if self.calendar().arrows.len() != calendar.arrows.len() && moved != 0 {
                strides.clear();
                stalls += 1;
            } else {
                strides.insert((view, arrow), moved);
            }
        }
        Ok(false)
    }

    /// Sets the year and the month where they are lists or fields. False if neither is.
    async fn set_titles(&mut self, date: Date) -> Result<bool> {
        let mut has_set = false;
        for is_year in [true, false] {
            let Calendar { year_title, month_title, .. } = self.calendar();
            let Some(Title { node, kind, names }) = (if is_year { year_title } else { month_title }) else {
                continue;
            };
            let text = if is_year {
                Some(date.year.to_string())
            } else {
                names.get(date.month as usize - 1).cloned()
            };
            match (kind, text) {
                (TitleKind::Field, Some(text)) => drop(self.fill(node, text).await?),
                (TitleKind::List, Some(text)) => {
                    let target = self.target(node);
                    // A year that the list lacks may yet be reached by the arrows.
                    let _ = Box::pin(select(&mut self.cx, &target, &[text], self.secrets)).await;
                    self.read().await?;
                }
                _ => continue,
            }
            has_set = true;
        }
        Ok(has_set)
    }
}
