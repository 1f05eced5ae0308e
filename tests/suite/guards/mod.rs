//! `--read-only`, `--confirm` and the bounds that hold without them.

/// Makes a test for each engine that keeps the guards out of each function, which takes the engine's name.
macro_rules! on_guarded_engines {
    ($($name:ident),*) => {
        $(mod $name {
            with_every_engine!(@each $name chromium firefox);
        })*
    };
}

mod asking;
mod bounds;
mod obedient;

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::harness::{Client, Reply, Site, serving};

/// A guarded server whose client has a person, who gives one answer to every question.
struct Guarded {
    client: Client,
    site: Site,
    /// Its working folder, which also holds what it remembers.
    folder: TempDir,
    answer: Arc<Mutex<String>>,
    questions: Arc<Mutex<Vec<String>>>,
}

impl Guarded {
    fn start(engine: &str, flags: &[&str]) -> Self {
        let (answer, questions) = (Arc::new(Mutex::new("Allow".to_owned())), Arc::<Mutex<Vec<_>>>::default());
        let (given, asked, folder) = (answer.clone(), questions.clone(), tempfile::tempdir().unwrap());
        let mut command = serving(engine);
        command.args(flags).env("XDG_STATE_HOME", folder.path()).current_dir(folder.path());
        let client = Client::with_person(&mut command, move |form| {
            asked.lock().unwrap().push(form["message"].as_str().unwrap().to_owned());
            json!({"action": "accept", "content": {"answer": *given.lock().unwrap()}})
        });
        Self { client, site: Site::start(), folder, answer, questions }
    }

    fn person_says(&self, answer: &str) {
        *self.answer.lock().unwrap() = answer.into();
    }

    /// Those that have been asked since it was last called.
    fn questions(&self) -> Vec<String> {
        std::mem::take(&mut self.questions.lock().unwrap())
    }

    #[track_caller]
    fn call(&self, tool: &str, arguments: Value) -> Reply {
        self.client.call(tool, arguments)
    }

    #[track_caller]
    fn show(&self, html: &str) -> Reply {
        self.call("goto", json!({"url": self.site.page("/", html)})).succeeded()
    }

    #[track_caller]
    fn click(&self, name: &str) -> Reply {
        self.call("click", json!({"name": name}))
    }

    /// The requests that the site has got, and that have this in them.
    fn got(&self, part: &str) -> Vec<String> {
        self.site.requests().into_iter().filter(|request| request.contains(part)).collect()
    }
}
