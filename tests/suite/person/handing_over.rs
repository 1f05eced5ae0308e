//! Hand-offs, and taking a tab unasked.

use serde_json::json;

use super::{Person, hand_over, link_in};
use crate::harness::{Agent, Client, Site, eventually};
use crate::shell::Shell;
use crate::web::show;

const FULL: &str = "style='position: fixed; inset: 0; width: 100%; height: 100%'";

on_engines_with_layout!(what_a_person_types_reaches_the_page_and_not_the_agent);

fn what_a_person_types_reaches_the_page_and_not_the_agent(a: &Agent) {
    let send = "if (event.key == 'Enter') { hit(value); console.log(value); said.textContent = 'Welcome, ' + value }";
    show(a, &format!("<p id=said></p><input aria-label=Code {FULL} onkeydown=\"{send}\">"));
    let link = hand_over(a, "Enter the <b>code</b>");
    for (tool, arguments) in [
        ("click", json!({"name": "Code"})),
        ("snapshot", json!({})),
        ("console", json!({})),
        ("close_tab", json!({})),
    ] {
        a.refused(tool, arguments).has("a person has tab");
    }
    a.ok("wait", json!({"timeout_ms": 50})).has("still has").has(&link);
    let person = Person::at(&link);
    person.sees("Enter the <b>code</b>").lacks("Calls");
    person.awaits_control(&a.site.home);
    person.clicks("Page");
    person.presses(&["q", "7", "x", "Backspace", "Z"]);
    person.call("evaluate", json!({"expression": "document.execCommand('insertText', false, 'пароль語')"}));
    person.presses(&["Enter"]);
    a.saw(&["q7Zпароль語"]);
    let waiting = a.begin("wait", json!({}));
    person.presses(&["Escape", "Escape"]);
    person.clicks("Done");
    waiting.reply().succeeded().has("handed the tab back").has("Welcome, ***").lacks("q7");
    for tool in ["snapshot", "console", "network_requests", "markdown"] {
        a.ok(tool, json!({})).lacks("q7");
    }
    a.evaluate("fetch('/?said=' + said.textContent.slice(9)).then(() => 0)");
    let folder = tempfile::tempdir().unwrap();
    let [text, rows, log] = ["page.md", "rows.csv", "log.har"].map(|name| folder.path().join(name));
    a.ok("markdown", json!({"path": text}));
    a.ok("extract", json!({"path": rows, "selector": "body", "fields": ["said=p"]}));
    a.ok("network_requests", json!({"har_path": log}));
    for saved in [text, rows, log].map(|path| std::fs::read_to_string(path).unwrap()) {
        assert!(saved.contains("***") && !saved.contains("q7Z"), "{saved}");
    }
    person.sees("This link has ended");
    person.call("refresh", json!({})).has("404");
}

#[test]
fn a_hand_off_covers_its_popups_and_dialogs_and_no_other_tab() {
    Agent::run("chromium", "popups-by-hand", |a| {
        a.site.page("/consent", &format!("<button {FULL} onclick=\"opener.hit(prompt('Which account?')); window.close()\">Allow</button>"));
        show(a, "<title>Payroll</title>");
        let scrolls = "<body style='height: 3000px' onwheel=\"hit('wheel')\">";
        a.ok("open_tab", json!({"url": a.site.page("/in", &format!("{scrolls}<button {FULL} onclick=\"window.open('/consent')\">In</button>"))}));
        let person = Person::at(&hand_over(a, "Sign in"));
        person.awaits_control("/in");
        person.call("evaluate", json!({"expression": "page.dispatchEvent(new WheelEvent('wheel', {deltaY: 50, clientX: 300, clientY: 300}))"}));
        a.saw(&["wheel"]);
        person.clicks("Page");
        person.awaits_control("/consent");
        let tabs = a.ok("list_tabs", json!({})).lacks("consent").json();
        a.refused("snapshot", json!({"tab_id": tabs["tabs"][2]["tab_id"]})).has("a person has");
        a.ok("snapshot", json!({"tab_id": tabs["tabs"][0]["tab_id"]})).has("Payroll");
        person.clicks("Page");
        person.sees("Which account?").lacks("Payroll");
        person.call("type", json!({"name": "Answer", "text": "work", "submit": true}));
        a.saw(&["wheel", "work"]);
        person.awaits_control("/in");
        person.clicks("Done");
        a.ok("wait", json!({"tab_id": tabs["tabs"][1]["tab_id"]})).has("handed the tab back");
    });
}

#[test]
fn the_view_shows_calls_and_states_and_a_tab_can_be_taken() {
    let (site, shell) = (Site::start(), Shell::new());
    let person = Person::at(&link_in(&shell.run(&["view"])));
    person.sees("No tabs are open");
    let page = "<title><img src=x></title><button onclick=\"setTimeout(() => this.after('Late news'), 900)\">Go</button>";
    shell.run(&["goto", &site.page("/", page)]);
    shell.feed(1, &["type", "Go", "tulip-4471"], "");
    person.sees("refused").has("<img src=x>").lacks("tulip");
    shell.run(&["click", "Go"]);
    person.clicks("Take over");
    person.sees("You have this tab");
    assert!(shell.feed(1, &["snapshot", "--json"], "").0.contains("\"kind\":\"person\""));
    person.clicks("Done");
    assert!(shell.run(&["wait", "--text", "Late news"]).contains("+ \"Late news\""));
    shell.run(&["stop"]);
    person.sees("The connection is lost");
}

#[test]
fn a_hand_off_is_a_step_of_a_flow() {
    let (site, shell) = (Site::start(), Shell::new());
    site.page("/home", "<button onclick=hit('watered')>Water</button>");
    let sign_in = |link: &str| {
        let person = Person::at(link);
        person.awaits_control(&site.home);
        person.clicks("Page");
        person.awaits_control("/home");
        person.clicks("Done");
    };
    shell.run(&["goto", &site.page("/", &format!("<a href=/home {FULL}>In</a>"))]);
    sign_in(&link_in(&shell.run(&["handoff", "Sign in"])));
    shell.run(&["click", "Water"]);
    shell.run(&["flow", "save", "water.json"]);
    let said = std::fs::File::create(shell.path("said")).unwrap();
    let mut run = shell
        .command(&["flow", "run", "water.json"])
        .stdout(said.try_clone().unwrap())
        .stderr(said)
        .spawn()
        .unwrap();
    sign_in(&link_in(&eventually("the link", || {
        std::fs::read_to_string(shell.path("said")).ok().filter(|said| said.ends_with("/\n"))
    })));
    assert!(run.wait().unwrap().success());
    eventually("both runs", || (site.hits().len() == 2).then_some(()));
    let client = Client::serve(&["--allow-path", shell.path("").to_str().unwrap()]);
    client
        .call("flow", json!({"action": "run", "path": shell.path("water.json")}))
        .succeeded()
        .has("/view/")
        .has("from=3");
}
