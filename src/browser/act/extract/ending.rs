//! What to do when all the rows of a page have been read, and whether they are all there are.

use std::ops::ControlFlow::{Break, Continue};
use std::time::Duration;

use tokio::time::{Instant, sleep};

use super::super::Context;
use super::{Extraction, Flow, Gap, Stop, failed_page};
use crate::browser::failure::Result;
use crate::browser::page;
use crate::browser::page::rows::ListEnd;
use crate::content::caveat::Caveat;
use crate::content::paging::{Doubt, Paging, Source, Surroundings};
use crate::engine::Abilities;
use crate::timing::TIMING;

impl Extraction {
    pub(super) async fn at_end(&mut self, cx: &mut Context<'_>, end: ListEnd) -> Result<Flow> {
        let (around, hand) = (&end.surroundings, self.in_hand());
        let paging = self.pager.read(around, &hand);
        self.omissions.note(&end);
        self.gap = (self.gap)
            .or(end.hides_columns.then_some(Gap::HiddenColumns))
            .or((end.closed_rows > 0).then_some(Gap::ClosedRows))
            .or(end.has_gained.then_some(Gap::LateContent));
        self.total = paging.total.or(self.total);
        if paging.is_spent && self.pager.last_source() == Some(Source::Named) {
            self.next = None;
        }
        let has_way = paging.way.is_some() || self.next.is_some();
        if !self.all && !paging.is_total_met && (has_way || paging.total > Some(hand.rows)) {
            return Ok(Break(Some(Stop::MoreAhead)));
        }
        // Whether scrolling brings more can only be tried.
        if !std::mem::replace(&mut self.has_read_drawn, true) && !self.all {
            self.patience.restart(Instant::now());
            return Ok(Continue(()));
        }
        let is_scripted =
            cx.tree.document(self.collection.doc).is_none_or(|document| document.summary.scripted);
        let may_grow = is_scripted && !paging.is_total_met;
        if may_grow {
            let linger = self.linger(around, &paging, has_way);
            let is_busy = around.is_loading && !has_way || !self.patience.is_quiet(cx.tree.tab(), linger);
            if is_busy && !self.patience.is_spent() {
                sleep(TIMING.wait_poll).await;
                return Ok(Continue(()));
            }
            if is_busy && !has_way {
                return Ok(Break(Some(Stop::Stalled(TIMING.rows_loading))));
            }
        }
        if has_way && self.all {
            return self.press(cx, around, paging).await;
        }
        let failure = self.patience.failure(cx.tree.tab()).filter(|_| may_grow);
        let is_parsing = page::caveats(cx.tree).await.contains(&Caveat::Loading);
        let has_run_out = self.page > 1;
        let is_untried = may_grow && !has_run_out && !cx.tree.helper().can(Abilities::LAYOUT);
        let mut stop = (failure.or_else(|| self.doubt_of_rows(paging.doubt.clone())))
            .or(has_way.then_some(Stop::MoreAhead))
            .or(is_parsing.then_some(Stop::Stalled(TIMING.settle_limit)))
            .or(is_untried.then_some(Stop::NoScrolling))
            .or(failed_page(cx));
        if stop.is_some() {
            self.name_candidates(cx, around, &paging.candidates).await?;
        } else if may_grow && !self.pager.has_moved() && self.collection.is_superseded(cx).await? {
            stop = Some(Stop::PlaceLost);
        }
        Ok(Break(stop))
    }

    /// How long the page is given to add rows by itself.
    fn linger(&mut self, around: &Surroundings, paging: &Paging, has_way: bool) -> Duration {
        let text = around.text_after();
        let has_changed = *self.text_after.get_or_insert_with(|| text.clone()) != text;
        let appends = paging.way.as_ref().is_some_and(|way| way.appends);
        let is_short = self.page_rows < self.first_page_rows && !paging.is_page_whole;
        if has_way && (around.is_loading || is_short) {
            TIMING.late_rows
        } else if has_way {
            // The first page shows whether pages come in parts.
            if paging.is_page_whole || appends || self.pager.has_moved() {
                Duration::ZERO
            } else {
                TIMING.rest_of_page
            }
        } else if has_changed || around.is_animated || text.ends_with('…') || text.ends_with("...") {
            TIMING.announced_rows
        } else if self.page > 1 && !is_short {
            TIMING.rest_of_page
        } else {
            TIMING.late_rows
        }
    }

    /// Adds what the rows themselves say against them to the doubt of their surroundings.
    pub(super) fn doubt_of_rows(&self, doubt: Option<Doubt>) -> Option<Stop> {
        let doubled = self.seen.doubled();
        ((doubled > 0).then_some(Stop::Shifted(doubled)))
            .or(doubt.map(Stop::Doubt))
            .or(self.gap.map(Stop::Gap))
    }

    /// Gives refs to the controls at these places, for the answer.
    pub(super) async fn name_candidates(
        &mut self,
        cx: &mut Context<'_>,
        around: &Surroundings,
        places: &[usize],
    ) -> Result<()> {
        for &place in places {
            let Some(key) = self.control_at(cx, place).await? else { continue };
            cx.tree.reveal(key).await?;
            let name =
                around.items.get(place).and_then(|item| item.control.as_ref()).map_or("", |one| &one.name);
            self.candidates.push(cx.refs.any_element(cx.tree.outline(), key, name));
        }
        Ok(())
    }
}
