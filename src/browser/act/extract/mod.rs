//! Collecting the rows of a table, a grid or a list through scrolling and further pages.
//!
//! An [`Extraction`] stays with its tab between calls, and holds all that is needed to go on at any await.

mod collection;
mod ending;
mod omissions;
mod patience;
mod stop;
mod store;
mod turning;

use std::collections::VecDeque;
use std::ops::ControlFlow::{self, Break, Continue};
use std::path::PathBuf;

use tokio::time::{Instant, sleep};

use self::collection::Collection;
pub use self::omissions::Omissions;
use self::patience::Patience;
pub use self::stop::{Gap, Stop};
pub use self::store::Store;
use self::turning::Press;
use super::{Context, Destination, navigate};
use crate::browser::failure::Result;
use crate::browser::locate::Target;
use crate::browser::page::rows::{FieldWish, ListEnd, RowBatch, RowState};
use crate::browser::tab::{Deadline, Meter, PageInfo, WriteGuard};
use crate::content::paging::{InHand, Pager, SeenRows, Source, StatedSize, is_same_heading};
use crate::content::sheet::Row;
use crate::content::tree::Label;
use crate::error::Error;
use crate::timing::TIMING;

/// Breaks with why it stopped, or with `None` at the end of the rows.
type Flow = ControlFlow<Option<Stop>>;

/// What a call may set anew when it resumes.
pub struct Extent {
    pub all: bool,
    pub next: Option<Target>,
    /// How many more rows to take.
    pub limit: Option<usize>,
}

#[derive(Debug)]
pub struct Extracted {
    pub page: PageInfo,
    pub columns: Vec<String>,
    pub rows: Vec<Row>,
    /// With those of the calls that this one resumed.
    pub count: usize,
    pub stopped: Option<Stop>,
    /// The controls that may lead on.
    pub candidates: Vec<Label>,
    pub omissions: Omissions,
    pub saved_to: Option<PathBuf>,
}

pub struct Extraction {
    collection: Collection,
    store: Store,
    /// Read, and not yet taken.
    backlog: VecDeque<Row>,
    all: bool,
    next: Option<Target>,
    /// The count to stop at.
    most: Option<usize>,
    total: Option<u64>,
    stated: Option<StatedSize>,
    batches: u64,
    /// No row of this document has been read yet.
    is_at_top: bool,
    /// All that was drawn at first has been read.
    has_read_drawn: bool,
    /// The placeholders have had their time.
    is_quiet: bool,
    pager: Pager,
    seen: SeenRows,
    /// The counts of the rows that are records, in all, on this page and on the first, and of the pages.
    rows: u64,
    page_rows: u64,
    first_page_rows: u64,
    page: u64,
    /// Those of the first page.
    headings: Vec<String>,
    language: String,
    /// What followed the list when its last rows had come.
    text_after: Option<String>,
    /// What some page has shown to be missing from the rows.
    gap: Option<Gap>,
    pressed: Option<Press>,
    /// Held while a control is tried that is not shown to be a pager's.
    write_guard: Option<WriteGuard>,
    /// This call has turned interception on.
    intercepts: bool,
    patience: Patience,
    candidates: Vec<Label>,
    omissions: Omissions,
}

/// Saves the rows of a call that is cancelled.
struct Running<'a>(&'a mut Extraction);

impl Drop for Running<'_> {
    fn drop(&mut self) {
        self.0.write_guard = None;
        self.0.store.save_at_once();
    }
}

impl Extraction {
    pub async fn start(
        cx: &mut Context<'_>,
        target: Option<&Target>,
        fields: &[FieldWish],
        shows_unseen: bool,
        store: Store,
    ) -> Result<Self> {
        let Some(collection) = Collection::await_main(cx, target, fields, shows_unseen).await? else {
            let (place, status) =
                (if target.is_some() { "target" } else { "page" }, cx.tree.page_info().status);
            let status = status
                .filter(|status| *status >= 400)
                .map(|status| format!(" The server answered {status}."));
            return Err(Error::NotFound(format!(
                "The {place} has no table, list or run of cards.{} Give a selector that matches each row, or read it with markdown.",
                status.unwrap_or_default()
            ))
            .into());
        };
        Ok(Self {
            omissions: Omissions { other_list: collection.rival.clone(), ..Omissions::default() },
            collection,
            store,
            backlog: VecDeque::new(),
            all: false,
            next: None,
            most: None,
            total: None,
            stated: None,
            batches: 0,
            is_at_top: true,
            has_read_drawn: false,
            is_quiet: false,
            pager: Pager::default(),
            seen: SeenRows::default(),
            rows: 0,
            page_rows: 0,
            first_page_rows: 0,
            page: 1,
            headings: Vec::new(),
            language: String::new(),
            text_after: None,
            gap: None,
            pressed: None,
            write_guard: None,
            intercepts: false,
            patience: Patience::new(),
            candidates: Vec::new(),
        })
    }

    pub fn conceal_with(&mut self, conceal: store::Conceal) {
        self.store.conceal = conceal;
    }

    pub fn file(&mut self) -> Option<&mut crate::policy::files::OutputFile> {
        self.store.file()
    }

    pub async fn run(
        &mut self,
        cx: &mut Context<'_>,
        extent: Extent,
        deadline: &Deadline,
        meter: &Meter,
    ) -> Result<Extracted> {
        let count = self.store.count;
        self.all |= extent.all || extent.next.is_some();
        self.next = extent.next.or(self.next.take());
        self.most = extent.limit.map(|limit| count + limit).or(self.most.filter(|most| *most > count));
        self.pressed.iter_mut().for_each(|press| press.is_repeatable = true);
        self.patience.restart(Instant::now());
        let running = Running(self);
        let outcome = deadline.race(running.0.collect(cx, meter)).await;
        if std::mem::take(&mut running.0.intercepts) && !cx.tree.tab().has_request_rules() {
            // A page that is lost or held up intercepts nothing that matters.
            let _ = tokio::time::timeout(TIMING.other_tab_setting, cx.tree.helper().page().intercept(false))
                .await;
        }
        let stopped = match outcome {
            Some(Ok(stopped)) => stopped,
            Some(Err(failure)) if running.0.store.count == 0 => return Err(failure),
            Some(Err(failure)) => Some(Stop::Failed(failure)),
            None => Some(Stop::OutOfTime),
        };
        // Without `all`, one page of a longer list is what was asked for.
        let is_part = stopped
            .as_ref()
            .is_some_and(|stop| running.0.all || stop.is_pause() || matches!(stop, Stop::Failed(_)))
            || failed_page(cx).is_some()
            || crate::browser::page::is_challenge(cx.tree, None);
        let Self { store, candidates, omissions, seen, .. } = &mut *running.0;
        let saved_to = store.save(is_part).await?;
        let (page, columns) = (cx.tree.page_info(), store.columns.clone());
        let (rows, count, candidates) = (store.take_shown(), store.count, std::mem::take(candidates));
        let omissions = Omissions { pinned_rows: seen.pinned, ..omissions.clone() };
        Ok(Extracted { page, columns, rows, count, stopped, candidates, omissions, saved_to })
    }

    async fn collect(&mut self, cx: &mut Context<'_>, meter: &Meter) -> Result<Option<Stop>> {
        if self.pressed.is_some() && failed_page(cx).is_some() {
            navigate(cx, &Destination::Reload).await?;
        }
        loop {
            while let Some(row) = self.backlog.front() {
                if self.most.is_some_and(|most| self.store.count >= most) {
                    return Ok(Some(Stop::Limit));
                }
                if !self.store.has_room_for(row) {
                    return Ok(Some(Stop::AnswerFull));
                }
                self.store.push(self.backlog.pop_front().unwrap_or_default())?;
            }
            meter.set(self.store.count, self.total.map(|total| total as usize));
            if let Break(stopped) = self.advance(cx).await? {
                return Ok(stopped);
            }
        }
    }

    /// `None` if no document has the collection.
    async fn next_batch(&mut self, cx: &mut Context<'_>) -> Result<Option<RowBatch>> {
        let scrolls = self.all || self.has_read_drawn;
        for is_new_document in [false, true] {
            let pressed = self.pressed.is_some() && !self.is_at_top;
            let frame = cx.tree.in_document(self.collection.doc);
            match frame.next_rows(self.batches, self.is_at_top, scrolls, self.is_quiet, pressed).await {
                Ok(None) | Err(Error::Stale) => {}
                outcome => return Ok(outcome?),
            }
            if is_new_document || self.pressed.is_none() || !self.collection.find_again(cx.tree).await? {
                break;
            }
            self.is_at_top = true;
        }
        Ok(None)
    }

    /// Reads one batch into the backlog, or does the next thing that may bring one.
    async fn advance(&mut self, cx: &mut Context<'_>) -> Result<Flow> {
        let asked = Instant::now();
        if let Some(stop) = failed_page(cx).filter(|_| self.pressed.is_some()) {
            return Ok(Break(Some(stop)));
        }
        let Some(mut batch) = self.next_batch(cx).await? else {
            return if self.pressed.is_some() {
                self.await_press(cx, None).await
            } else {
                Ok(Break(Some(Stop::PlaceLost)))
            };
        };
        (self.collection.parts, self.batches) = (std::mem::take(&mut batch.parts), self.batches + 1);
        (self.stated, self.total) = (batch.stated, self.total.max(batch.stated.map(|size| size.least)));
        self.omissions.blank_rows += batch.blanks;
        self.omissions.unseen_chars += batch.unseen;
        let was_quiet = std::mem::take(&mut self.is_quiet);
        if !batch.rows.is_empty() {
            let is_probe = self.has_read_drawn && !self.all && self.rows > 0;
            let flow = self.take(batch, asked);
            return Ok(if is_probe { Break(Some(Stop::MoreAhead)) } else { flow });
        }
        let end = batch.end.unwrap_or_default();
        Ok(match batch.state {
            RowState::More => Continue(()),
            _ if self.pressed.is_some() => self.await_press(cx, Some(&end)).await?,
            RowState::Lost => Break(Some(Stop::PlaceLost)),
            RowState::Held if !self.all && self.rows > 0 && self.total > Some(self.rows) => {
                Break(Some(Stop::MoreAhead))
            }
            RowState::Held => self.await_placeholders(cx, was_quiet, &end).await,
            RowState::End => self.at_end(cx, end).await?,
        })
    }

    fn in_hand(&self) -> InHand {
        InHand { rows: self.rows, page_rows: self.page_rows, page: self.page, stated: self.stated }
    }

    fn take(&mut self, batch: RowBatch, asked: Instant) -> Flow {
        self.is_at_top = false;
        if let Some(stop) = batch.starts_page.then(|| self.start_page(&batch)).flatten() {
            // Nothing after a page that is left out could be joined on.
            self.collection.doc = 0;
            return Break(if matches!(stop, Stop::RepeatedPage) {
                self.end_without_rows(stop)
            } else {
                Some(stop)
            });
        }
        let (waiting, drawn) = (self.backlog.len(), batch.rows.len());
        let rows = batch.rows.into_iter().zip(batch.keys).filter(|(_, key)| self.seen.keep(*key));
        self.backlog.extend(rows.map(|(row, _)| row));
        let kept = self.backlog.len() - waiting;
        self.rows += kept.saturating_sub(batch.notes) as u64;
        self.page_rows += drawn.saturating_sub(batch.notes) as u64;
        self.omissions.has_other_links |= batch.has_other_links;
        self.omissions.icon_columns.extend(batch.icon_columns);
        self.text_after = None;
        self.patience.note_rows(asked, self.pressed.is_none() && !batch.starts_page);
        if let Some(press) = self.pressed.take_if(|_| kept > 0) {
            self.pager.note_step(press.paging, press.way);
            self.write_guard = None;
        }
        Continue(())
    }

    /// Gives why these rows are not the list's next page.
    fn start_page(&mut self, batch: &RowBatch) -> Option<Stop> {
        let Some(press) = &self.pressed else {
            (self.headings, self.language) = (batch.headings.clone(), batch.language.clone());
            self.seen.start_page(&batch.keys);
            return None;
        };
        // The next record or chapter may have a table like this one.
        let first_rows = if self.page == 1 { self.page_rows } else { self.first_page_rows };
        let places = [self.page + 1, self.rows + 1, self.rows + batch.rows.len() as u64];
        let mut headings = self.headings.iter().zip(&batch.headings);
        let other = headings.find(|(first, now)| !is_same_heading(first, &[1, first_rows], now, &places));
        if let Some((_, heading)) =
            other.filter(|_| press.way.source != Source::Named && batch.language == self.language)
        {
            return Some(Stop::OtherPage(heading.clone()));
        }
        if !self.seen.start_page(&batch.keys) {
            return Some(Stop::RepeatedPage);
        }
        self.first_page_rows = first_rows;
        (self.page, self.page_rows) = (self.page + 1, 0);
        None
    }

    async fn await_placeholders(&mut self, cx: &Context<'_>, was_quiet: bool, end: &ListEnd) -> Flow {
        let is_scripted =
            cx.tree.document(self.collection.doc).is_none_or(|document| document.summary.scripted);
        let is_due = end.surroundings.is_loading || self.rows == 0 && self.total.is_some();
        let is_quiet = !is_scripted || !is_due && self.patience.is_quiet(cx.tree.tab(), TIMING.late_rows);
        if let Some(stop) = self.patience.failure(cx.tree.tab()).filter(|_| is_quiet) {
            return Break(Some(stop));
        }
        if self.patience.is_spent() {
            return Break(Some(Stop::Stalled(TIMING.rows_loading)));
        }
        self.is_quiet = is_quiet && !was_quiet;
        sleep(TIMING.wait_poll).await;
        Continue(())
    }
}

fn failed_page(cx: &Context<'_>) -> Option<Stop> {
    let PageInfo { url, status, .. } = cx.tree.tab().page_info();
    (status >= Some(400)).then_some(Stop::RequestFailed { url, status })
}
