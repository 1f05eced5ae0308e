//! One test's view of a browser: a session of its own on its engine's server, and a site of its own.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use serde_json::{Value, json};

use super::client::Sent;
use super::{Client, Reply, Site, eventually, gaps, serving};

/// Starting a browser for each test would take most of the run. A server ends with its input, when the tests do.
static SERVERS: LazyLock<Mutex<HashMap<&str, Arc<Client>>>> = LazyLock::new(Mutex::default);

/// Camoufox's tabs share one mouse, which a test that leaves a dialog open would keep from the others.
static CAMOUFOX_TURN: Mutex<()> = Mutex::new(());

pub struct Agent {
    pub client: Arc<Client>,
    pub site: Site,
    pub session: String,
}

/// The ref on the first line of `text` that has both a ref and `name`.
#[track_caller]
pub fn ref_of(text: &str, name: &str) -> String {
    let pattern = regex::Regex::new(r"\[(e\d+)\]").unwrap();
    let found = text.lines().filter(|line| line.contains(name)).find_map(|line| pattern.captures(line));
    found.unwrap_or_else(|| panic!("no ref for {name:?} in:\n{text}"))[1].into()
}

impl Agent {
    pub fn run(engine: &'static str, name: &str, test: fn(&Self)) {
        let _turn =
            (engine == "camoufox").then(|| CAMOUFOX_TURN.lock().unwrap_or_else(PoisonError::into_inner));
        let downloads = format!("{}/downloads", env!("CARGO_TARGET_TMPDIR"));
        let start = || Arc::new(Client::start(serving(engine).args(["--output-dir", &downloads])));
        let client = SERVERS.lock().unwrap().entry(engine).or_insert_with(start).clone();
        let agent = Self { client, site: Site::start(), session: name.into() };
        match gaps::expected_failure(engine, name) {
            Some(expected) => gaps::must_fail(name, expected, || test(&agent)),
            None => test(&agent),
        }
    }

    /// Sends a call without waiting for its answer.
    pub fn begin(&self, tool: &str, mut arguments: Value) -> Sent {
        arguments["session"] = self.session.as_str().into();
        self.client.begin(tool, arguments)
    }

    #[track_caller]
    pub fn ok(&self, tool: &str, arguments: Value) -> Reply {
        self.begin(tool, arguments).reply().succeeded()
    }

    #[track_caller]
    pub fn refused(&self, tool: &str, arguments: Value) -> Reply {
        self.begin(tool, arguments).reply().failed()
    }

    /// Opens `fixtures/NAME.html`.
    #[track_caller]
    pub fn open(&self, name: &str) -> Reply {
        self.ok("goto", json!({"url": self.site.fixture(name)}))
    }

    /// Opens a fixture in a new tab, and gives the tab's id.
    #[track_caller]
    pub fn open_tab(&self, name: &str) -> String {
        self.ok("open_tab", json!({"url": self.site.fixture(name)}));
        self.ok("stats", json!({})).json()["tab_id"].as_str().unwrap().into()
    }

    #[track_caller]
    pub fn click(&self, name: &str) -> Reply {
        self.ok("click", json!({"name": name}))
    }

    #[track_caller]
    pub fn type_into(&self, name: &str, text: &str) -> Reply {
        self.ok("type", json!({"name": name, "text": text}))
    }

    #[track_caller]
    pub fn snapshot(&self) -> Reply {
        self.ok("snapshot", json!({}))
    }

    #[track_caller]
    pub fn evaluate(&self, expression: &str) -> Value {
        self.ok("evaluate", json!({"expression": expression})).json()["result"].clone()
    }

    /// The page has reported exactly these values.
    #[track_caller]
    pub fn saw(&self, values: &[&str]) {
        eventually(&format!("the hits {values:?}"), || {
            (self.site.hits().len() >= values.len()).then_some(())
        });
        assert_eq!(self.site.hits(), values);
    }
}

impl Drop for Agent {
    fn drop(&mut self) {
        self.begin("close_session", json!({})).message();
    }
}
