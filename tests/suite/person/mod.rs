//! A person beside the agent. The person is another jmcp, which works the live view in a real browser.

mod codes;
mod guards;
mod handing_over;
mod sharing;

use std::sync::LazyLock;

use serde_json::json;

use crate::harness::{Agent, Client, Reply, eventually};

static PEOPLE: LazyLock<Client> = LazyLock::new(|| Client::serve(&[]));

pub fn link_in(text: &str) -> String {
    let found = regex::Regex::new(r"http://[^\s]+/view/\w+/").unwrap().find(text);
    found.unwrap_or_else(|| panic!("no link in:\n{text}")).as_str().into()
}

fn hand_over(a: &Agent, message: &str) -> String {
    link_in(&a.ok("handoff", json!({"message": message})).text)
}

pub struct Person(String);

impl Person {
    pub fn at(link: &str) -> Self {
        let person = Self(uuid::Uuid::new_v4().to_string());
        person.call("goto", json!({"url": link}));
        person
    }

    #[track_caller]
    fn call(&self, tool: &str, mut arguments: serde_json::Value) -> Reply {
        arguments["session"] = self.0.as_str().into();
        PEOPLE.call(tool, arguments).succeeded()
    }

    #[track_caller]
    pub fn sees(&self, text: &str) -> Reply {
        eventually(text, || Some(self.call("snapshot", json!({}))).filter(|page| page.text.contains(text)))
    }

    /// Until the picture is that of the tab, and takes input.
    #[track_caller]
    pub fn awaits_control(&self, address: &str) {
        let ready =
            json!({"expression": "!page.readOnly && picture.naturalWidth > 1 && address.textContent"});
        eventually(address, || self.call("evaluate", ready.clone()).text.contains(address).then_some(()));
    }

    #[track_caller]
    pub fn clicks(&self, name: &str) {
        self.sees(&format!("\"{name}"));
        self.call("click", json!({"name": name}));
    }

    fn presses(&self, keys: &[&str]) {
        keys.iter().for_each(|key| drop(self.call("press", json!({"key": key}))));
    }
}

impl Drop for Person {
    fn drop(&mut self) {
        PEOPLE.call("close_session", json!({"session": self.0}));
    }
}
