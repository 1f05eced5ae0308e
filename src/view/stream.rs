//! What one open view is sent: the state of the tabs, the calls, and the pictures of the tab that it shows.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::UNIX_EPOCH;

use axum::response::sse::{Event, KeepAlive};
use axum::response::{IntoResponse, Sse};
use futures::future::{OptionFuture, join_all};
use serde_json::{Value, json};
use tokio::sync::{mpsc, watch};
use tokio::time::{interval, sleep, timeout};

use super::access::{Access, Scope, ViewedTab};
use super::frames::Frames;
use crate::browser::activity::CallRecord;
use crate::browser::{Browser, Session};
use crate::engine::{Abilities, Frame};
use crate::policy::guards::Question;
use crate::timing::TIMING;

struct Stream {
    access: Access,
    frames: Frames,
    events: mpsc::Sender<Event>,
    /// The tab that the person has chosen. Without one the view follows the work.
    chosen: Option<String>,
    shown: Option<(String, watch::Receiver<Option<Frame>>)>,
    /// The last that each tab gave, since a busy one gives none.
    titles: HashMap<String, String>,
    state: Value,
    revision: u64,
}

pub fn open(access: Access, frames: Frames, chosen: Option<String>) -> impl IntoResponse {
    let (events, mut receiver) = mpsc::channel(1);
    let stream = Stream {
        access,
        frames,
        events,
        chosen,
        shown: None,
        titles: HashMap::new(),
        state: Value::Null,
        revision: 0,
    };
    tokio::spawn(async move {
        let browser = stream.access.browser.clone();
        browser.watchers.fetch_add(1, Ordering::Relaxed);
        stream.run().await;
        browser.watchers.fetch_sub(1, Ordering::Relaxed);
        hand_back_abandoned(browser).await;
    });
    let events = futures::stream::poll_fn(move |cx| {
        receiver.poll_recv(cx).map(|event| event.map(Ok::<_, Infallible>))
    });
    Sse::new(events).keep_alive(KeepAlive::default())
}

/// A hand-off's link can be opened again, but nobody would come back for a tab that they took unasked.
async fn hand_back_abandoned(browser: Arc<Browser>) {
    let (weak, began) = (Arc::downgrade(&browser), tokio::time::Instant::now());
    drop(browser);
    while let Some(browser) = weak.upgrade().filter(|browser| browser.watchers.load(Ordering::Relaxed) == 0) {
        let taken = |session: Arc<Session>| {
            let holds = session.live_tabs().into_iter().filter_map(|tab| tab.state().hold());
            holds.filter(|hold| hold.request.is_none()).map(move |hold| (session.clone(), hold))
        };
        let taken: Vec<_> = browser.sessions().into_iter().flat_map(taken).collect();
        if taken.is_empty() || began.elapsed() > TIMING.view_abandoned {
            return taken.iter().for_each(|(session, hold)| session.hand_back(hold));
        }
        drop((browser, taken));
        sleep(TIMING.view_poll).await;
    }
}

fn call(CallRecord { number, tool, began, end, .. }: CallRecord) -> Value {
    let mut call = json!({"number": number, "tool": tool, "began": began.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as u64});
    if let Some(end) = end {
        let verdict =
            end.verdict.map_or(json!(if end.is_error { "error" } else { "done" }), |verdict| json!(verdict));
        call["end"] = json!({"took": end.took.as_millis() as u64, "verdict": verdict, "tab": end.tab_id, "answer": end.answer});
    }
    call
}

fn question(question: &Question) -> Value {
    let requests: Vec<_> =
        question.requests.iter().map(|one| json!({"line": one.line, "fields": one.fields})).collect();
    json!({"id": question.id, "title": question.title(), "reason": question.reason(), "requests": requests, "choices": question.choices()})
}

impl Stream {
    async fn send(&self, name: &str, data: &Value) {
        let _ = self.events.send(Event::default().event(name).data(data.to_string())).await;
    }

    async fn run(mut self) {
        let mut ticks = interval(TIMING.view_poll);
        ticks.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        while !self.access.has_ended() {
            let changed = OptionFuture::from(self.shown.as_mut().map(|(_, frames)| frames.changed()));
            tokio::select! {
                biased;
                () = self.events.closed() => return,
                _ = ticks.tick() => self.tell_state().await,
                Some(Ok(())) = changed => self.tell_frame().await,
            }
        }
        self.send("ended", &Value::Null).await;
    }

    async fn tell_frame(&mut self) {
        let Some((tab, frames)) = &mut self.shown else { return };
        let frame =
            frames.borrow_and_update().as_ref().map(|frame| json!({"tab": tab, "jpeg": frame.jpeg_base64}));
        if let Some(frame) = frame {
            self.send("frame", &frame).await;
        }
    }

    /// The one that a question is about, or else the chosen one, or else the newest that a person has, as a sign-in's popup, or else the agent's last.
    fn tab_to_show<'a>(&self, tabs: &'a [ViewedTab]) -> Option<&'a ViewedTab> {
        let named = |id: Option<String>| tabs.iter().find(|(_, tab)| Some(tab.id()) == id.as_deref());
        named(self.access.questions().first().map(|(_, question)| question.tab_id.clone()))
            .or_else(|| named(self.chosen.clone()))
            .or_else(|| tabs.iter().rfind(|(_, tab)| tab.state().hold().is_some()))
            .or_else(|| named(self.access.browser.activity.lock().last_tab()))
            .or(tabs.last())
    }

    fn describe(&self, (session, tab): &ViewedTab) -> Value {
        let draws = tab.open_page().is_none_or(|page| page.abilities().contains(Abilities::SCREENSHOTS));
        let conceal = |text: &str| self.access.browser.options().secrets.now().conceal(text.into());
        let is_scripted = session.is_scripted(tab.state());
        tab.state().read(|facts| {
            let dialog = facts
                .dialogs
                .current()
                .map(|open| json!({"kind": open.kind, "message": open.message, "text": open.default_text}));
            let hold = facts
                .hold
                .as_ref()
                .map(|hold| json!({"message": hold.request.as_ref().map(|asked| &asked.message)}));
            json!({
                "id": tab.id(),
                "session": session.name,
                "title": conceal(self.titles.get(tab.id()).unwrap_or(&facts.navigation.title)),
                "url": conceal(&facts.location()),
                "crashed": facts.crashed,
                "draws": draws,
                "dialog": dialog,
                "hold": hold,
                "scripted": is_scripted,
            })
        })
    }

    async fn tell_state(&mut self) {
        let tabs = self.access.tabs();
        let shown = self.tab_to_show(&tabs).cloned();
        let shown_id = shown.as_ref().map(|(_, tab)| tab.id());
        if shown_id != self.shown.as_ref().map(|(id, _)| id.as_str()) {
            self.shown = shown.as_ref().and_then(|(_, tab)| Some((tab.id().into(), self.frames.watch(tab)?)));
            self.shown.iter_mut().for_each(|(_, frames)| frames.mark_changed());
        }
        // A session that a person is working in is not idle.
        tabs.iter()
            .filter(|(_, tab)| tab.state().hold().is_some())
            .for_each(|(session, _)| drop(session.busy()));
        let asked =
            tabs.iter().filter(|(_, tab)| Some(tab.id()) == shown_id || !self.titles.contains_key(tab.id()));
        let asked = asked
            .filter(|(_, tab)| tab.state().read(|facts| !facts.crashed && facts.dialogs.current().is_none()));
        let titles = join_all(asked.map(async |(_, tab)| {
            Some((tab.id().to_owned(), timeout(TIMING.view_poll, tab.title()).await.ok()?))
        }))
        .await;
        self.titles.extend(titles.into_iter().flatten().filter(|(_, title)| !title.is_empty()));
        self.titles.retain(|id, _| tabs.iter().any(|(_, tab)| tab.id() == id));
        let described: Vec<_> = tabs.iter().map(|place| self.describe(place)).collect();
        let state = json!({
            "scope": self.access.scope,
            "tabs": described,
            "shown": shown_id,
            "question": self.access.questions().first().map(|(_, open)| question(open)),
        });
        if state != self.state {
            self.send("state", &state).await;
            self.state = state;
        }
        let calls = self.access.browser.activity.lock().since(self.revision);
        if let Some(revision) =
            calls.iter().map(|call| call.revision).max().filter(|_| self.access.scope == Scope::Whole)
        {
            self.revision = revision;
            self.send("calls", &calls.into_iter().map(call).collect()).await;
        }
    }
}
