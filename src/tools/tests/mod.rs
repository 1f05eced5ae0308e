//! The whole path of a call, from `tools::call` to its reply, against a fake page and a paused clock.

mod batches;
mod fake_page;
mod refs;
mod rendering;
mod settling;
mod verdicts;

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::Instant;

use self::fake_page::FakePage;
use crate::browser::tab::TabHost;
use crate::browser::{Browser, Client, Options};
use crate::render::Reply;

struct Rig {
    client: Client,
    page: Arc<FakePage>,
}

impl Rig {
    /// `lines` are roles and names. Their nodes are numbered from 1.
    fn new(lines: &[(&str, &str)]) -> Self {
        Self::with(Options::usual().unwrap(), lines)
    }

    fn with(options: Options, lines: &[(&str, &str)]) -> Self {
        let (client, page) = (Client::lifelong(&Browser::new(options)), FakePage::new(lines));
        // A popup is the one kind of tab that needs no browser to open it.
        page.report_to(client.session(None).unwrap().add_popup(page.clone()).unwrap());
        Self { client, page }
    }

    async fn call(&self, tool: &str, arguments: Value) -> Reply {
        super::call(&self.client, tool, arguments).await
    }

    async fn snapshot(&self) -> String {
        self.call("snapshot", json!({})).await.text
    }

    async fn click(&self, name: &str) -> Reply {
        self.call("click", json!({"name": name})).await
    }

    /// With the time that it took on the paused clock.
    async fn timed_click(&self, name: &str) -> (Reply, Duration) {
        let started = Instant::now();
        (self.click(name).await, started.elapsed())
    }
}

fn ms(milliseconds: u64) -> Duration {
    Duration::from_millis(milliseconds)
}
