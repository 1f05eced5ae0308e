//! Pressing the control for more rows, and waiting for them.

use std::ops::ControlFlow::{Break, Continue};

use tokio::time::{Instant, sleep};

use super::super::{Click, Context, Spot, click};
use super::{Extraction, Flow, Stop};
use crate::browser::failure::Result;
use crate::browser::locate::Target;
use crate::browser::page::rows::ListEnd;
use crate::browser::tab::WriteGuard;
use crate::content::paging::{Paging, Source, Surroundings, Way};
use crate::content::tree::Key;
use crate::error::ErrorKind;
use crate::timing::TIMING;

/// A control has been pressed, and its rows have not come yet.
pub(super) struct Press {
    pub way: Way,
    /// Of the page that it was pressed on.
    pub paging: Paging,
    /// That page had fewer rows than the first.
    pub was_short: bool,
    /// What followed the list then.
    pub text_after: String,
    /// A call that resumes makes it once more.
    pub is_repeatable: bool,
}

impl Extraction {
    pub(super) async fn control_at(&self, cx: &Context<'_>, place: usize) -> Result<Option<Key>> {
        let doc = self.collection.doc;
        Ok(cx.tree.in_document(doc).pager_control(place).await?.map(|node| Key { doc, node }))
    }

    /// The control that `next` names. Once the pager can tell it on other pages, a ref is no longer needed.
    async fn named_way(&mut self, cx: &mut Context<'_>, around: &Surroundings) -> Result<Option<(Way, Key)>> {
        let Some(next) = self.next.clone() else { return Ok(None) };
        let is_ref = matches!(next, Target::Ref(_));
        let key = match cx.locator().locate(&next, |_| true).await {
            Ok(element) => element.key,
            Err(failure) => {
                let has_led_on = self.pager.last_source() == Some(Source::Named);
                if is_ref || !has_led_on || !matches!(failure.kind(), ErrorKind::NotFound | ErrorKind::Hidden)
                {
                    return Err(failure);
                }
                self.next = None;
                return Ok(None);
            }
        };
        let place = if key.doc == self.collection.doc {
            cx.tree.in_document(key.doc).pager_place(key.node).await?
        } else {
            None
        };
        let way = self.pager.named(around, &self.in_hand(), place);
        if way.source == Source::Number || is_ref && place.is_some() {
            self.next = None;
        }
        Ok(Some((way, key)))
    }

    /// Presses the way on, which is the one that `next` names or else that of `paging`.
    pub(super) async fn press(
        &mut self,
        cx: &mut Context<'_>,
        around: &Surroundings,
        paging: Paging,
    ) -> Result<Flow> {
        if self.most.is_some_and(|most| self.store.count >= most) {
            return Ok(Break(Some(Stop::Limit)));
        }
        let is_named = self.next.is_some();
        let found = match paging.way.clone().filter(|_| !is_named) {
            Some(way) => self.control_at(cx, way.place).await?.map(|key| (way, key)),
            None => self.named_way(cx, around).await?,
        };
        let Some((way, key)) = found else { return Ok(Continue(())) };
        self.write_guard = None;
        if !way.may_write {
            self.write_guard = Some(WriteGuard::new(cx.tree.tab()));
            if !std::mem::replace(&mut self.intercepts, true) {
                cx.tree.helper().page().intercept(true).await?;
            }
        }
        let was_short = self.page_rows < self.first_page_rows;
        self.pressed =
            Some(Press { way, paging, was_short, text_after: around.text_after(), is_repeatable: false });
        let asked = Instant::now();
        match click(cx, Spot::Target(Target::Found(key)), Click::default()).await {
            Ok(action) => action.check_arrival(cx.tree)?,
            Err(failure) => {
                (self.pressed, self.write_guard) = (None, None);
                match failure.kind() {
                    ErrorKind::Disabled if is_named => self.next = None,
                    // The pager was drawn anew under the pointer.
                    ErrorKind::Stale if !self.patience.is_spent() => {}
                    _ => return Err(failure),
                }
                return Ok(Continue(()));
            }
        }
        self.patience.restart(asked);
        Ok(Continue(()))
    }

    /// `end` is `None` while no document has the list.
    pub(super) async fn await_press(&mut self, cx: &mut Context<'_>, end: Option<&ListEnd>) -> Result<Flow> {
        let tab = cx.tree.tab();
        let is_loading = end.is_some_and(|end| end.surroundings.is_loading);
        let refused = self.write_guard.as_ref().and_then(|guard| guard.refused());
        if end.is_some() && !is_loading && self.pressed.take_if(|press| press.is_repeatable).is_some() {
            return Ok(Continue(()));
        }
        let linger = if refused.is_some() { TIMING.late_rows } else { TIMING.settle_limit };
        let is_quiet = (!is_loading || refused.is_some()) && self.patience.is_quiet(tab, linger);
        if !is_quiet && !self.patience.is_spent() && !self.seen.is_repeating() {
            sleep(TIMING.wait_poll).await;
            return Ok(Continue(()));
        }
        let stalled = (!is_quiet && !self.seen.is_repeating()).then_some(Stop::Stalled(TIMING.rows_loading));
        let trouble = refused.map(Stop::WriteRefused).or_else(|| self.patience.failure(tab)).or(stalled);
        let Some(end) = end else { return Ok(Break(trouble.or(Some(Stop::NoNewRows)))) };
        let now = self.pager.read(&end.surroundings, &self.in_hand());
        if let Some(stop) = trouble {
            let places: Vec<_> = now.way.iter().map(|way| way.place).collect();
            self.name_candidates(cx, &end.surroundings, &places).await?;
            return Ok(Break(Some(stop)));
        }
        if self.seen.is_repeating() {
            return Ok(Break(self.end_without_rows(Stop::RepeatedPage)));
        }
        // A control for more that brings none, and then goes, was at the end. A new text may as well be an error.
        if let Some(press) = self.pressed.take_if(|press| press.way.appends && now.way.is_none()) {
            let text = end.surroundings.text_after();
            if !text.is_empty() && text != press.text_after && !press.paging.is_total_met {
                return Ok(Break(Some(Stop::Message(text))));
            }
            self.pager.note_step(press.paging, press.way);
            self.write_guard = None;
            return Ok(Continue(()));
        }
        let stop = self.end_without_rows(Stop::NoNewRows);
        if stop.is_some() {
            self.name_candidates(cx, &end.surroundings, &now.candidates).await?;
        }
        Ok(Break(stop))
    }

    /// A last page may keep its way on. That it was the last shows in a total, or in its being short of rows.
    pub(super) fn end_without_rows(&self, stop: Stop) -> Option<Stop> {
        let Some(Press { paging, was_short, .. }) = &self.pressed else { return Some(stop) };
        let is_end =
            paging.is_total_met || *was_short && (self.is_at_top || matches!(stop, Stop::RepeatedPage));
        if is_end {
            self.doubt_of_rows(paging.doubt.clone().filter(|doubt| !doubt.is_of_controls()))
        } else {
            Some(stop)
        }
    }
}
