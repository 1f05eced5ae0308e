//! Collecting the rows of a table, a grid or a list through scrolling and further pages.
//!
//! An [`Extraction`] stays with its tab between calls, and holds all that is needed to go on at any await.

mod collection;
mod patience;
mod stop;
mod store;

use std::collections::{HashSet, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::ControlFlow::{self, Break, Continue};
use std::path::PathBuf;

use tokio::time::{Instant, sleep};

use self::collection::Collection;
use self::patience::Patience;
pub use self::stop::Stop;
pub use self::store::Store;
use super::{Click, Context, Destination, Spot, click, navigate};
use crate::browser::failure::Result;
use crate::browser::locate::Target;
use crate::browser::page;
use crate::browser::page::rows::{FieldWish, Paging, Press, RowBatch, RowState};
use crate::browser::tab::{Deadline, Meter, PageInfo};
use crate::content::caveat::Caveat;
use crate::content::sheet::Row;
use crate::content::tree::Key;
use crate::error::{Error, ErrorKind};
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
    pub saved_to: Option<PathBuf>,
}

pub struct Extraction {
    collection: Collection,
    store: Store,
    /// Read, and not yet taken.
    backlog: VecDeque<Row>,
    all: bool,
    next: Option<Target>,
    /// `next` has been found disabled or gone since the last rows.
    is_next_spent: bool,
    /// The count to stop at.
    most: Option<usize>,
    total: Option<usize>,
    batches: u64,
    /// The next batch is the first of its page.
    is_at_top: bool,
    /// All that was drawn at first has been read.
    has_read_drawn: bool,
    began_on_later_page: bool,
    /// Until its rows have come.
    pressed: Option<Press>,
    presses: usize,
    /// A press that brought nothing in the call before is made once more.
    may_press_again: bool,
    skips_blanks: bool,
    /// A hash of each page's first rows.
    pages: HashSet<u64>,
    patience: Patience,
}

/// Saves the rows of a call that is cancelled.
struct Running<'a>(&'a mut Extraction);

impl Drop for Running<'_> {
    fn drop(&mut self) {
        self.0.store.save_at_once();
    }
}

impl Extraction {
    pub async fn start(
        cx: &mut Context<'_>,
        target: Option<&Target>,
        fields: &[FieldWish],
        store: Store,
    ) -> Result<Self> {
        let Some(collection) = Collection::find(cx, target, fields).await? else {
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
            collection,
            store,
            backlog: VecDeque::new(),
            all: false,
            next: None,
            is_next_spent: false,
            most: None,
            total: None,
            batches: 0,
            is_at_top: true,
            has_read_drawn: false,
            began_on_later_page: false,
            pressed: None,
            presses: 0,
            may_press_again: false,
            skips_blanks: false,
            pages: HashSet::new(),
            patience: Patience::new(),
        })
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
        (self.may_press_again, self.is_next_spent) = (self.pressed.is_some(), false);
        self.patience.restart(Instant::now());
        let running = Running(self);
        let stopped = match deadline.race(running.0.collect(cx, meter)).await {
            Some(Ok(stopped)) => stopped,
            Some(Err(failure)) if running.0.store.count == 0 => return Err(failure),
            Some(Err(failure)) => Some(Stop::Failed(failure)),
            None => Some(Stop::OutOfTime),
        };
        // Without `all`, one page of a longer list is what was asked for.
        let is_part = stopped
            .as_ref()
            .is_some_and(|stop| running.0.all || stop.is_pause() || matches!(stop, Stop::Failed(_)));
        let store = &mut running.0.store;
        let saved_to = store.save(is_part).await?;
        let (page, columns) = (cx.tree.page_info(), store.columns.clone());
        Ok(Extracted { page, columns, rows: store.take_shown(), count: store.count, stopped, saved_to })
    }

    async fn collect(&mut self, cx: &mut Context<'_>, meter: &Meter) -> Result<Option<Stop>> {
        if self.may_press_again && failed_page(cx).is_some() {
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
            meter.set(self.store.count, self.total);
            if let Break(stopped) = self.advance(cx).await? {
                return Ok(stopped);
            }
        }
    }

    /// `None` if no document has the collection.
    async fn next_batch(&mut self, cx: &mut Context<'_>) -> Result<Option<RowBatch>> {
        let scrolls = self.all || self.has_read_drawn;
        for is_new_document in [false, true] {
            let pressed = self.pressed.filter(|_| !self.is_at_top);
            let frame = cx.tree.in_document(self.collection.doc);
            match frame.next_rows(self.batches, self.is_at_top, scrolls, self.skips_blanks, pressed).await {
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
        let Some(batch) = self.next_batch(cx).await? else {
            return Ok(if self.pressed.is_some() {
                self.await_page(cx, false).await
            } else {
                Break(Some(Stop::PlaceLost))
            });
        };
        let RowBatch { state, rows, parts, stated, is_table, paging } = batch;
        let paging = paging.unwrap_or_default();
        self.began_on_later_page |= self.batches == 0 && paging.is_later_page;
        self.total = paging.total.max(stated).or(self.total);
        (self.collection.parts, self.batches) = (parts, self.batches + 1);
        let skipped_blanks = std::mem::take(&mut self.skips_blanks);
        if !rows.is_empty() {
            let is_probe = self.has_read_drawn && !self.all;
            let flow = self.take(rows, asked);
            return Ok(if is_probe { Break(Some(Stop::MoreAhead)) } else { flow });
        }
        Ok(match state {
            RowState::More => Continue(()),
            RowState::Lost => Break(Some(Stop::PlaceLost)),
            RowState::Held if !self.all && self.store.count > 0 && self.total > Some(self.store.count) => {
                Break(Some(Stop::MoreAhead))
            }
            RowState::Held => self.await_placeholders(cx, skipped_blanks, paging.is_loading).await,
            RowState::Unturned if self.may_press_again && !paging.is_loading => {
                self.go_on(cx, &paging).await?.unwrap_or(Break(Some(Stop::NoNewRows)))
            }
            RowState::Unturned => self.await_last_press(cx, &paging).await,
            // A new document may draw its rows later.
            RowState::End if self.is_at_top && self.pressed.is_some() => {
                self.await_last_press(cx, &paging).await
            }
            RowState::End => self.at_end(cx, paging, is_table).await?,
        })
    }

    fn take(&mut self, rows: Vec<Row>, asked: Instant) -> Flow {
        let starts_page =
            std::mem::take(&mut self.is_at_top) | self.pressed.take().is_some_and(|press| !press.appends);
        let mut hasher = DefaultHasher::new();
        rows.hash(&mut hasher);
        let is_promised = self.total > Some(self.store.count);
        if starts_page && !self.pages.insert(hasher.finish()) && !is_promised {
            // Nothing after a page that is left out could be joined on.
            self.collection.doc = 0;
            return Break(Some(Stop::RepeatedPage));
        }
        self.backlog.extend(rows);
        (self.may_press_again, self.is_next_spent) = (false, false);
        self.patience.note_rows(asked);
        Continue(())
    }

    async fn await_placeholders(&mut self, cx: &Context<'_>, skipped_blanks: bool, is_loading: bool) -> Flow {
        let is_quiet = !is_loading && self.patience.is_quiet(cx.tree.tab(), TIMING.late_rows);
        if let Some(stop) = self.patience.failure(cx.tree.tab()).filter(|_| is_quiet) {
            return Break(Some(stop));
        }
        if self.patience.is_spent() {
            return Break(Some(Stop::Stalled(TIMING.rows_loading)));
        }
        self.skips_blanks = is_quiet && !skipped_blanks;
        sleep(TIMING.wait_poll).await;
        Continue(())
    }

    async fn await_page(&self, cx: &Context<'_>, is_loading: bool) -> Flow {
        let tab = cx.tree.tab();
        if self.patience.is_spent() {
            return Break(Some(self.patience.failure(tab).unwrap_or(Stop::Stalled(TIMING.rows_loading))));
        }
        if !is_loading && self.patience.is_quiet(tab, TIMING.settle_limit) {
            return Break(Some(self.patience.failure(tab).unwrap_or(Stop::NoNewRows)));
        }
        sleep(TIMING.wait_poll).await;
        Continue(())
    }

    /// A control that brings no rows, and then goes, was at the end.
    async fn await_last_press(&self, cx: &Context<'_>, paging: &Paging) -> Flow {
        match self.await_page(cx, paging.is_loading).await {
            Break(Some(Stop::NoNewRows)) if paging.control.is_none() && self.next.is_none() => {
                Break(self.doubt(cx, paging).await)
            }
            flow => flow,
        }
    }

    /// Presses the control for more rows. `None` if there is none.
    async fn go_on(&mut self, cx: &mut Context<'_>, paging: &Paging) -> Result<Option<Flow>> {
        let found = paging.control.map(|node| Target::Found(Key { doc: self.collection.doc, node }));
        let Some(control) = self.next.clone().or(found).filter(|_| !self.is_next_spent) else {
            return Ok(None);
        };
        if self.most.is_some_and(|most| self.store.count >= most) {
            return Ok(Some(Break(Some(Stop::Limit))));
        }
        (self.pressed, self.may_press_again) =
            (Some(Press { appends: self.next.is_none() && paging.appends }), false);
        let asked = Instant::now();
        let outcome = click(cx, Spot::Target(control), Click::default()).await;
        match outcome {
            Ok(action) => action.check_arrival(cx.tree)?,
            Err(failure) => {
                self.pressed = None;
                let is_off = failure.kind() == ErrorKind::Disabled;
                let is_gone =
                    matches!(failure.kind(), ErrorKind::NotFound | ErrorKind::Hidden | ErrorKind::Stale);
                return match &self.next {
                    Some(_) if is_off || (is_gone && self.presses > 0) => {
                        self.is_next_spent = true;
                        Ok(None)
                    }
                    // The pager was drawn anew under the pointer.
                    None if is_gone && self.presses > 0 && failure.kind() == ErrorKind::Stale => {
                        Ok(Some(Continue(())))
                    }
                    _ => Err(failure),
                };
            }
        }
        self.patience.restart(asked);
        self.presses += 1;
        Ok(Some(Continue(())))
    }

    async fn at_end(&mut self, cx: &mut Context<'_>, paging: Paging, is_table: bool) -> Result<Flow> {
        let is_short = self.total > Some(self.store.count);
        if !self.all && (paging.control.is_some() || is_short) {
            return Ok(Break(Some(Stop::MoreAhead)));
        }
        // Whether scrolling brings more can only be tried.
        if !std::mem::replace(&mut self.has_read_drawn, true) && !self.all {
            self.patience.restart(Instant::now());
            return Ok(Continue(()));
        }
        if let Some(flow) = self.go_on(cx, &paging).await? {
            return Ok(flow);
        }
        let is_scripted =
            cx.tree.document(self.collection.doc).is_none_or(|document| document.summary.scripted);
        let linger = if is_table && !is_short { TIMING.late_table_rows } else { TIMING.late_rows };
        let may_grow = is_scripted && (!paging.has_pager || paging.appends || is_short || paging.is_loading);
        if may_grow && (paging.is_loading || !self.patience.is_quiet(cx.tree.tab(), linger)) {
            sleep(TIMING.wait_poll).await;
            return Ok(if self.patience.is_spent() {
                Break(Some(Stop::Stalled(TIMING.rows_loading)))
            } else {
                Continue(())
            });
        }
        let failure =
            self.patience.failure(cx.tree.tab()).filter(|_| may_grow && self.total != Some(self.store.count));
        Ok(Break(if failure.is_some() { failure } else { self.doubt(cx, &paging).await }))
    }

    /// What speaks against all rows having been read, now that no more come.
    async fn doubt(&self, cx: &Context<'_>, paging: &Paging) -> Option<Stop> {
        let is_parsing = page::caveats(cx.tree).await.contains(&Caveat::Loading);
        let doubtful = paging.doubtful.clone().filter(|_| self.next.is_none());
        (self.began_on_later_page.then_some(Stop::BeganOnLaterPage))
            .or(paging.says_more.clone().map(Stop::SaysMore))
            .or(self.total.filter(|total| *total > self.store.count).map(Stop::FewerThanStated))
            .or(doubtful.map(Stop::Doubtful))
            .or(is_parsing.then_some(Stop::Stalled(TIMING.settle_limit)))
            .or(failed_page(cx))
    }
}

fn failed_page(cx: &Context<'_>) -> Option<Stop> {
    let PageInfo { url, status, .. } = cx.tree.tab().page_info();
    (status >= Some(400)).then_some(Stop::RequestFailed { url, status })
}
