//! Recording, replaying and exporting flows.

mod export;
mod files;
mod kills;
mod outcomes;
mod recorder;
mod replaying;
mod rows;
mod surviving;

use std::path::PathBuf;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::harness::{Agent, Reply, Route, Site};

/// Ids and nesting differ with `build`, as they do between two releases of an app.
fn shop(site: &Site, build: usize, plants: &[&str], status: u16) -> String {
    let said = if status == 200 { format!("Saved as {build}7") } else { "Out of stock".into() };
    site.route(&format!("/save/{build}"), Route::body(said).status(status));
    let mut rows = String::new();
    for (at, plant) in plants.iter().enumerate() {
        rows += &format!("<tr><td>{}<td>{plant}<td><a href=/order/{plant}>Order</a>", at + build);
        site.page(
            &format!("/order/{plant}"),
            &format!(
                "<h1>New order</h1><label>Note <input id=n{build}></label><label>Key <input type=password id=k{build}></label>
                <button onclick=\"fetch('/save/{build}', {{method: 'POST'}}).then(r => r.text()).then(t => said.textContent = t)\">Save</button>
                <p id=said role=status>Unsaved</p><button onclick=\"hit(['{plant}', n{build}.value, k{build}.value])\">Pay</button>"
            ),
        );
    }
    site.page("/", &format!("{}<table>{rows}</table>", "<div>".repeat(build)))
}

struct Saved {
    folder: TempDir,
}

impl Saved {
    #[track_caller]
    fn from(a: &Agent, vars: &[&str]) -> Self {
        let saved = Self { folder: tempfile::tempdir().unwrap() };
        a.ok("flow", json!({"action": "save", "path": saved.path(), "vars": vars}));
        saved
    }

    fn holding(text: &str) -> Self {
        let saved = Self { folder: tempfile::tempdir().unwrap() };
        std::fs::write(saved.path(), text).unwrap();
        saved
    }

    fn path(&self) -> PathBuf {
        self.folder.path().join("flow.json")
    }

    fn text(&self) -> String {
        std::fs::read_to_string(self.path()).unwrap()
    }

    fn tools(&self) -> Vec<String> {
        let flow: Value = serde_json::from_str(&self.text()).unwrap();
        flow["steps"].as_array().unwrap().iter().map(|step| step["tool"].as_str().unwrap().into()).collect()
    }

    fn run(&self, a: &Agent, vars: &[&str]) -> Reply {
        a.begin("flow", json!({"action": "run", "path": self.path(), "vars": vars})).reply()
    }
}

fn on_chromium(name: &str, test: fn(&Agent)) {
    Agent::run("chromium", name, test);
}

const FIRST_ORDER: &str = "Moss,by Friday,tulip-4471";

fn record_order(a: &Agent) -> Saved {
    a.ok("goto", json!({"url": shop(&a.site, 1, &["Fern", "Moss"], 200)}));
    a.refused("click", json!({"name": "Order"}));
    a.ok("click", json!({"name": "Order", "nth": 2}));
    a.snapshot();
    let typing = |name, text| json!({"tool": "type", "args": {"name": name, "text": text}});
    a.ok("batch", json!({"steps": [typing("Note", "by Friday"), typing("Key", "tulip-4471")]}));
    a.click("Save");
    a.click("Pay");
    a.saw(&[FIRST_ORDER]);
    Saved::from(a, &["PLANT=Moss", "NOTE=by Friday"])
}
