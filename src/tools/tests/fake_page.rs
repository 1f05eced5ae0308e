//! A flat page that answers the helper's calls from a list of lines, and runs a test's script when it is clicked.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock, Weak};

use async_trait::async_trait;
use futures::FutureExt;
use futures::future::BoxFuture;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio::time::sleep;

use super::ms;
use crate::engine::Role;
use crate::engine::*;
use crate::error::{Error, Result};

const ROOT: NodeId = NodeId(0);

type Script = Arc<dyn Fn(Arc<FakePage>) -> BoxFuture<'static, ()> + Send + Sync>;

#[derive(Default)]
pub struct Document {
    pub lines: Vec<AxNode>,
    pub title: String,
    pub focus: Option<NodeId>,
    /// What the page saw of the last press, if not all of it.
    pub press: Option<Value>,
    /// The nodes that were clicked.
    pub clicks: Vec<i64>,
    last_node: i64,
    mutations: u64,
    reads: u64,
}

impl Document {
    pub fn add(&mut self, role: &str, name: &str) {
        self.last_node += 1;
        self.lines.push(AxNode {
            id: NodeId(self.last_node),
            role: Role::named(role),
            name: name.into(),
            ..AxNode::default()
        });
    }

    pub fn node(&mut self, id: i64) -> &mut AxNode {
        self.lines.iter_mut().find(|line| line.id.0 == id).unwrap()
    }

    pub fn remove(&mut self, id: i64) {
        self.lines.retain(|line| line.id.0 != id);
    }

    fn answer(&mut self, method: &str, options: &Value) -> Value {
        let line = self.lines.iter().find(|line| json!(line.id) == options["node"]);
        match (method, line) {
            ("collectChanges", _) => {
                self.reads += 1;
                json!({
                    "token": "one", "number": self.reads, "anew": true, "changes": self.mutations, "root": ROOT,
                    "scripted": false, "title": self.title, "elements": self.lines.len(), "focus": self.focus,
                    "marks": [], "hosts": [], "removed": [], "volatile": [], "invalid": [],
                })
            }
            ("readTree", _) => {
                let root = json!([ROOT, "", "", self.lines.iter().map(|line| line.id).collect::<Vec<_>>()]);
                let lines = self
                    .lines
                    .iter()
                    .map(|l| json!([l.id, l.role.as_str(), l.name, [], l.value, 0, l.states.bits()]));
                [root].into_iter().chain(lines).collect()
            }
            ("pulse", _) => {
                json!({"changes": self.mutations, "stirred": false, "animating": false, "parsing": false})
            }
            ("checkActionability" | "glance", None) => json!({"state": "gone"}),
            ("checkActionability" | "glance", Some(line)) if line.states.contains(States::DISABLED) => {
                json!({"state": "disabled"})
            }
            ("checkActionability" | "glance", Some(line)) => {
                json!({"state": "ready", "point": {"x": line.id.0, "y": 0}, "unsteady": false})
            }
            ("pressVerdict", _) => self.press.clone().unwrap_or(press(true, true)),
            ("readToggle", Some(line)) if line.role == Role::Checkbox => {
                json!(if line.states.contains(States::CHECKED) { "on" } else { "off" })
            }
            ("readToggle", _) => json!("unknown"),
            ("takeAlteredValues", _) => json!([]),
            ("surroundings", _) => json!({"chain": Vec::from_iter(line.map(|line| line.id))}),
            ("scrollAlong", _) => json!({"from": 900, "distance": 0}),
            ("scrollPosition", _) => json!({"at": 900, "most": 900, "sideways": false}),
            ("showsText", _) => json!(self.lines.iter().any(|line| options["text"] == line.name)),
            ("describeDocument", _) => json!({}),
            ("visibleListeners" | "guess" | "visibleTexts", _) => json!([]),
            _ => panic!("the fake page has no {method}"),
        }
    }
}

pub fn press(pressed: bool, clicked: bool) -> Value {
    json!({"hovered": true, "pressed": pressed, "clicked": clicked})
}

pub struct FakePage {
    me: Weak<Self>,
    document: Mutex<Document>,
    scripts: Mutex<HashMap<i64, Script>>,
    observer: OnceLock<Arc<dyn Observer>>,
    /// While a dialog is open, nothing is answered.
    dialog_is_open: watch::Sender<bool>,
}

impl FakePage {
    pub fn new(lines: &[(&str, &str)]) -> Arc<Self> {
        let mut document = Document { title: "Fake".into(), ..Document::default() };
        lines.iter().for_each(|(role, name)| document.add(role, name));
        Arc::new_cyclic(|me| Self {
            me: me.clone(),
            document: document.into(),
            scripts: Mutex::default(),
            observer: OnceLock::new(),
            dialog_is_open: watch::Sender::new(false),
        })
    }

    pub fn report_to(&self, observer: Arc<dyn Observer>) {
        self.observer.get_or_init(|| observer);
        let url = "https://fake.test/".into();
        self.emit(Event::Committed {
            frame: self.main_frame(),
            top: true,
            url,
            request: None,
            error_page: false,
        });
    }

    pub fn emit(&self, event: Event) {
        self.observer.get().unwrap().event(event);
    }

    pub fn change(&self, change: impl FnOnce(&mut Document)) {
        let mut document = self.document.lock();
        document.mutations += 1;
        change(&mut document);
    }

    pub fn clicks(&self) -> Vec<i64> {
        self.document.lock().clicks.clone()
    }

    /// The script runs up to its first wait during the click, and on its own after that.
    pub fn on_click<F: Future<Output = ()> + Send + 'static>(
        &self,
        node: i64,
        script: impl Fn(Arc<Self>) -> F + Send + Sync + 'static,
    ) {
        self.scripts.lock().insert(node, Arc::new(move |page| script(page).boxed()));
    }

    /// A request that is answered after that many milliseconds.
    pub async fn fetch(&self, path: &str, status: u16, milliseconds: u64) {
        let (id, url) = (path.to_owned(), format!("https://fake.test{path}"));
        let (method, kind) = ("GET".into(), "fetch".into());
        let request = Request {
            for_worker: false,
            id: id.clone(),
            method,
            url,
            kind,
            headers: Vec::new(),
            has_body: false,
            body: None,
        };
        self.emit(Event::Network(NetworkEvent::Request(request)));
        sleep(ms(milliseconds)).await;
        self.emit(Event::Network(NetworkEvent::Response {
            id: id.clone(),
            status,
            headers: Vec::new(),
            mime: String::new(),
        }));
        self.emit(Event::Network(NetworkEvent::Finished { id }));
    }

    pub async fn confirm(&self, message: &str) {
        self.dialog_is_open.send_replace(true);
        self.emit(Event::DialogOpened(Dialog {
            kind: "confirm".into(),
            message: message.into(),
            default_text: String::new(),
        }));
        self.until_free().await;
    }

    pub fn close_dialog(&self) {
        self.emit(Event::DialogClosed);
        self.dialog_is_open.send_replace(false);
    }

    /// Also takes the millisecond of a round trip, so that the paused clock moves in every loop.
    async fn until_free(&self) {
        self.dialog_is_open.subscribe().wait_for(|is_open| !is_open).await.unwrap();
        sleep(ms(1)).await;
    }
}

fn unsupported<T>() -> Result<T> {
    Err(Error::Unsupported("The fake page cannot do this.".into()))
}

#[async_trait]
impl Page for FakePage {
    fn abilities(&self) -> Abilities {
        Abilities::LAYOUT | Abilities::DIALOGS
    }

    fn main_frame(&self) -> FrameId {
        "top".into()
    }

    async fn call(&self, _: &FrameId, request: String, _: &[NodeId]) -> Result<Reply> {
        let request: Value = serde_json::from_str(&request).unwrap();
        self.until_free().await;
        if request["options"]["frame"] == true {
            sleep(ms(16)).await;
        }
        let json =
            self.document.lock().answer(request["method"].as_str().unwrap(), &request["options"]).to_string();
        Ok(Reply { json, ..Reply::default() })
    }

    async fn extend_helper(&self, _: &FrameId, _: &'static str) -> Result<()> {
        Ok(())
    }

    async fn input(&self, events: &[Input]) -> Result<()> {
        for event in events {
            let Input::Up(press) = event else { continue };
            self.document.lock().clicks.push(press.at.x as i64);
            let script = self.scripts.lock().get(&(press.at.x as i64)).cloned();
            if let Some(mut running) = script.map(|script| script(self.me.upgrade().unwrap()))
                && (&mut running).now_or_never().is_none()
            {
                tokio::spawn(running);
            }
        }
        self.until_free().await;
        Ok(())
    }

    async fn answer_dialog(&self, _: bool, _: Option<&str>) -> Result<()> {
        self.close_dialog();
        Ok(())
    }

    async fn traverse(&self, _: i32) -> Result<bool> {
        Ok(false)
    }

    async fn navigate(&self, _: &str) -> Result<()> {
        unsupported()
    }
    async fn reload(&self) -> Result<()> {
        unsupported()
    }
    async fn title(&self) -> Result<String> {
        unsupported()
    }
    async fn evaluate(&self, _: &str, _: &'static str) -> Result<Evaluated> {
        unsupported()
    }
    async fn interrupt(&self) -> Result<()> {
        unsupported()
    }
    async fn content_frame(&self, _: &FrameId, _: NodeId) -> Result<Option<FrameId>> {
        unsupported()
    }
    async fn set_files(&self, _: &FrameId, _: NodeId, _: &[PathBuf]) -> Result<()> {
        unsupported()
    }
    async fn catch_file_choosers(&self, _: bool) -> Result<()> {
        unsupported()
    }
    async fn screenshot(&self, _: Capture) -> Result<Vec<u8>> {
        unsupported()
    }
    async fn request_body(&self, _: &RequestId) -> Result<Vec<u8>> {
        unsupported()
    }
    async fn response_body(&self, _: &RequestId) -> Result<ResponseBody> {
        unsupported()
    }
    async fn intercept(&self, _: bool) -> Result<()> {
        unsupported()
    }
    async fn offer_login(&self, _: &Login) -> Result<()> {
        unsupported()
    }
    async fn emulate(&self, _: &Emulation) -> Result<()> {
        unsupported()
    }
    async fn close(&self) -> Result<()> {
        unsupported()
    }
    async fn release(&self) {}
}
