//! Flows as Playwright tests.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use super::recorder::{change, click, click_at, frames_and_popups};
use super::{FIRST_ORDER, Saved, on_chromium, record_order, shop};
use crate::fronts::cli::exits_with;
use crate::harness::{Agent, Route};

fn playwright(folder: &Path) -> Command {
    let browser = ["chromium", "chromium-browser", "google-chrome"]
        .into_iter()
        .find_map(|name| which::which(name).ok());
    let launch = browser.map_or(json!({"channel": "chrome"}), |path| json!({"executablePath": path}));
    let config = json!({"workers": 1, "use": {"launchOptions": launch}});
    std::fs::write(folder.join("playwright.config.js"), format!("module.exports = {config}")).unwrap();
    let modules = concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/js-check/node_modules");
    let mut command = Command::new(format!("{modules}/.bin/playwright"));
    command.arg("test").current_dir(folder).env("NODE_PATH", modules);
    command
}

struct Case {
    html: String,
    steps: Value,
    /// What the test fails with.
    failure: Option<&'static str>,
}

fn passes(html: &str, steps: Value) -> Case {
    Case { html: html.into(), steps, failure: None }
}

fn fails(failure: &'static str, html: &str, steps: Value) -> Case {
    Case { failure: Some(failure), ..passes(html, steps) }
}

/// Each case is a flow or a recording on a page of its own. jmcp and the exported test must agree on it.
fn agree(a: &Agent, cases: &[Case], hits: &[&str]) {
    let folder = tempfile::tempdir().unwrap();
    for (at, case) in cases.iter().enumerate() {
        let (url, mut steps) =
            (a.site.page(&format!("/case{at}"), &case.html), case.steps.as_array().unwrap().clone());
        let is_flow = steps[0].get("tool").is_some();
        steps.insert(
            0,
            if is_flow {
                json!({"tool": "goto", "args": {"url": url}})
            } else {
                json!({"type": "navigate", "url": url})
            },
        );
        let file = if is_flow { json!({"format": 1, "steps": steps}) } else { json!({"steps": steps}) };
        let saved = Saved::holding(&file.to_string());
        a.ok("flow", json!({"action": "export", "path": saved.path(), "to": folder.path().join(format!("{at:02}.spec.ts"))}));
        println!("case {at}: {}", case.steps);
        let reply = saved.run(a, &[]);
        if case.failure.is_some() {
            reply.failed()
        } else {
            reply.succeeded()
        };
    }
    a.saw(hits);
    let output = playwright(folder.path()).arg("--reporter=json").output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    let wrong = cases.iter().enumerate().filter_map(|(at, case)| {
        let result = &report["suites"][at]["specs"][0]["tests"][0]["results"][0];
        let said = result["error"]["message"].as_str().unwrap_or_default();
        let is_right = case.failure.map_or(result["status"] == "passed", |failure| said.contains(failure));
        (!is_right).then(|| format!("case {at}: {} {said}\n", result["status"]))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{wrong}{}", report["errors"]);
    a.saw(&[hits, hits].concat());
}

fn on(tool: &str, role: &str, name: &str, args: Value) -> Value {
    json!({"tool": tool, "target": {"role": role, "name": name}, "args": args})
}

fn press(name: &str, expect: Value) -> Value {
    json!({"tool": "click", "target": {"role": "button", "name": name}, "expect": expect})
}

/// A page whose button posts to `path`, and then adds `said`.
fn saying(before: &str, path: &str, said: &str) -> String {
    format!(
        "<div id=out>{before}</div><button onclick=\"fetch('{path}', {{method: 'POST'}}).then(() => out.insertAdjacentHTML('beforeend', `{said}`))\">Pay</button>"
    )
}

#[test]
fn an_exported_test_passes_under_playwright_and_fails_where_the_flow_would() {
    Agent::run("chromium", "export", |a| {
        let saved = record_order(a);
        let odd = r#"\"); throw 1 //`${0}*/"#;
        std::fs::write(saved.path(), saved.text().replace("by Friday", odd)).unwrap();
        let file = |name| saved.folder.path().join(name);
        a.ok("flow", json!({"action": "export", "path": saved.path(), "to": file("order.spec.ts")}))
            .has("KEY");
        let playwright = |code| {
            exits_with(code, playwright(saved.folder.path()).envs([("KEY", "k"), ("FLOW_PLANT", "Fern")])).0
        };
        playwright(0);
        shop(&a.site, 1, &["Fern", "Moss"], 409);
        assert!(playwright(1).contains("POST /save"));
        a.saw(&[FIRST_ORDER, &format!("Fern,{},k", &odd[1..])]);
    });
}

#[test]
fn an_outcome_is_a_whole_new_line() {
    on_chromium("export-outcomes", |a| {
        a.site.route("/pay", Route::body("ok"));
        let pay = |text| json!([press("Pay", json!({"sends": ["POST /pay"], "appears": [text]}))]);
        let says = |said: &str| saying("", "/pay", &format!("<p>{said}</p>"));
        let absent = "did not appear";
        let again = "<p role=status id=s>Saved</p><button onclick=\"fetch('/pay', {method: 'POST'}).then(() => s.innerHTML = '<b>Saved</b>')\">Pay</button>";
        let cases = [
            passes(&saying("<p>Paid</p>", "/pay", "<p>PAID</p>"), pay("Paid")),
            passes(
                &says("Счет «A-7» <b>оплачен</b>: 3 строки"),
                pay("Счёт \"{{#}}\" оплачен: {{#}} строк{{~}}"),
            ),
            passes(&saying("", "/pay", "<input aria-label=Result value=Paid>"), pay("Paid")),
            passes(&saying("", "/pay", "<table><tr><th>Moss<td>Paid</table>"), pay("Paid")),
            passes(again, pay("Saved")),
            fails(absent, &says("Not <b>paid</b>"), pay("Paid")),
            fails(absent, &saying("<p>Paid</p>", "/pay", ""), pay("Paid")),
            fails(absent, &says("0 rows saved"), pay("{{#}} row{{~}} saved")),
            fails(absent, &says("订单1042未提交成功"), pay("订单{{#}}提交成功")),
        ];
        agree(a, &cases, &[]);
    });
}

#[test]
fn what_the_recording_lacked_fails_the_test() {
    on_chromium("export-differences", |a| {
        for (path, status) in [("/pay", 200), ("/check", 400), ("/login", 401)] {
            a.site.route(path, Route::body("x").status(status));
        }
        let paid = |more: Value| {
            let mut expect = json!({"sends": ["POST /pay"], "appears": ["Paid"]});
            expect.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
            press("Pay", expect)
        };
        let (alert, line) =
            ("<p>Paid</p><p role=alert>Over the limit</p>", "<p>Paid</p><p>Held for review</p>");
        let checking = |path| {
            saying("", path, "<p>Checked</p>").replace(">Pay<", ">Check<")
                + &saying("", "/pay", "<p>Paid</p>").replace("out", "end")
        };
        let check = |path| press("Check", json!({"sends": [format!("POST {path}")], "appears": ["Checked"]}));
        let mut confirmed = press("Drop", json!({}));
        confirmed["dialogs"] = json!([{"message": "Drop {{#}} row?", "accept": true}]);
        let asking = |text| format!("<button onclick=\"confirm('{text}') && hit('dropped')\">Drop</button>");
        let cases = [
            fails("Over the limit", &saying("", "/pay", alert), json!([paid(json!({}))])),
            passes(&saying("", "/pay", alert), json!([paid(json!({"allows": ["Over the limit"]}))])),
            fails("Held for review", &saying("", "/pay", line), json!([paid(json!({"nothing_else": true}))])),
            fails(
                "Held",
                &saying("", "/pay", "<p>Paid</p><div style=position:fixed;bottom:0>Held</div>"),
                json!([paid(json!({}))]),
            ),
            passes(&saying("", "/pay", line), json!([paid(json!({}))])),
            passes(&checking("/check"), json!([check("/check"), paid(json!({}))])),
            fails("400", &checking("/check"), json!([check("/check")])),
            fails("401", &checking("/login"), json!([check("/login"), paid(json!({}))])),
            fails("400", &saying("", "/check", ""), json!([press("Pay", json!({}))])),
            passes(&asking("Drop 1 row?"), json!([confirmed])),
            fails("Drop all rows?", &asking("Drop all rows?"), json!([confirmed])),
        ];
        agree(a, &cases, &["dropped"]);
    });
}

#[test]
fn targets_keys_and_goals_are_those_of_a_run() {
    on_chromium("export-actions", |a| {
        let none = "number of elements";
        let button = |name: &str| format!("<button onclick=\"hit('{name}')\">{name}</button>");
        let key = |key| json!({"tool": "press", "args": {"key": key}});
        let form = "<label for=n>Note</label><input id=n onkeydown=\"event.key == 'Escape' && hit(value)\">
            <label>Size <select onchange=hit(value)><option value=s>Small<option value=l>Large</select></label><button onclick=hit(event.ctrlKey)>Go</button>";
        let toggles = "<button aria-pressed=true onclick=hit('bold')>Bold</button><button aria-pressed=false onclick=\"ariaPressed = true; hit('wide')\">Wide</button>
            <details open><summary onclick=hit('more')>More</summary></details><button aria-expanded=false>Stuck</button>";
        let card = |name| {
            format!(
                "<div class=card><h3>{name}</h3><div><button onclick=hit('{name}')>Drop</button></div></div>"
            )
        };
        let drop = json!([{"tool": "click", "target": {"role": "button", "name": "Drop", "row": ["Moss"]}}]);
        let banner = |script: &str| {
            format!(
                "{}<input aria-label=Note id=n><dialog id=d><button onclick=\"d.close(); hit('closed')\">OK</button></dialog><script>{script}</script>",
                button("Go")
            )
        };
        let mut dismiss = press("OK", json!({}));
        dismiss["optional"] = true.into();
        let past_banner =
            json!([dismiss, on("type", "textbox", "Note", json!({"text": "a"})), press("Go", json!({}))]);
        a.site.page("/inner", &button("Go").replace("('Go')", "('inner')"));
        let cases = [
            passes(
                &(button("取消发布") + &button("发布") + &button("Ёж >> «1»")),
                json!([press("发布", json!({})), press("еж >> \"1\"", json!({}))]),
            ),
            fails(none, &button("取消发布"), json!([press("发布", json!({}))])),
            passes(
                form,
                json!([
                    on("type", "textbox", "Note", json!({"text": "old"})),
                    key("ctrl+a"),
                    key("я"),
                    key("Esc"),
                    on("select", "combobox", "Size", json!({"values": ["large"]})),
                    on("click", "button", "Go", json!({"modifiers": ["ctrl"]})),
                ]),
            ),
            passes(
                toggles,
                json!([
                    on("click", "button", "Bold", json!({"checked": true})),
                    on("click", "button", "Wide", json!({"checked": true})),
                    on("click", "button", "More", json!({"expanded": true})),
                ]),
            ),
            fails("expanded", toggles, json!([on("click", "button", "Stuck", json!({"expanded": true}))])),
            fails(
                "holds the text",
                "<input aria-label=Note maxlength=2>",
                json!([on("type", "textbox", "Note", json!({"text": "long"}))]),
            ),
            passes(&(card("Fern") + &card("Moss")), drop.clone()),
            fails(none, &(card("Fern") + &card("Moss").replace("Drop", "Keep")), drop),
            passes(&banner(""), past_banner.clone()),
            passes(&banner("d.showModal()"), past_banner.clone()),
            passes(
                &banner("n.onkeyup = n.oninput = () => setTimeout(() => window.shown ??= !d.showModal())"),
                past_banner,
            ),
            passes(
                &(button("Go") + "<iframe title=Form src=/inner></iframe>"),
                json!([{"tool": "click", "target": {"role": "button", "name": "Go", "frame": "Form"}}]),
            ),
        ];
        let hits = [
            "发布",
            "Ёж >> «1»",
            "я",
            "l",
            "true",
            "wide",
            "Moss",
            "Go",
            "closed",
            "Go",
            "closed",
            "Go",
            "inner",
        ];
        agree(a, &cases, &hits);
    });
}

#[test]
fn a_recording_is_exported_as_it_runs() {
    on_chromium("export-recording", |a| {
        let (html, steps) = frames_and_popups(a);
        let fields = "<select id=s onchange=hit(value)><option value=0>none<option value=1>0<option value=2>1</select>
            <canvas id=c onclick='hit([event.offsetX,event.offsetY].map(n => Math.round(n / 10)))'></canvas><button onclick=hit('small')>Go</button>
            <div role=group aria-label='Invoice 7'>Due <input type=checkbox onchange=hit(checked)></div>";
        let items =
            ["7", "71"].map(|n| format!("<p onclick=hit({n})>Close invoice {n} for good</p>")).concat();
        let second = |words| json!([click(json!(["p:nth-of-type(2)", words]))]);
        let cases = [
            passes(&html, steps),
            passes(
                fields,
                json!([
                    change(json!(["#s"]), "1"),
                    click_at(json!(["#c"]), 20, 30),
                    click_at(json!(["aria/Go"]), 180, 40),
                    click(json!([["aria/Invoice 7", "aria/[role=\"checkbox\"]"]])),
                ]),
            ),
            passes(&items, second("text/Close invoice 7")),
            fails("number of elements", &items, second("text/Close invoice 9")),
        ];
        agree(a, &cases, &["near7", "far", "next7", "outer", "1", "2,3", "small", "true", "7"]);
    });
}

#[test]
fn a_step_that_cannot_be_exported_fails_the_test_unless_it_only_reads() {
    on_chromium("export-impossible", |a| {
        let url = a.site.page("/", "<button onclick=hit('went')>Go</button>");
        let steps = json!([
            {"tool": "markdown", "args": {"url": url, "path": "page.md"}},
            press("Go", json!({})),
            on("click", "button", "Go", json!({"select_text": "G"})),
            {"tool": "handoff"},
            press("Go", json!({})),
        ]);
        let saved = Saved::holding(&json!({"format": 1, "steps": steps}).to_string());
        let to = saved.folder.path().join("flow.spec.ts");
        a.ok("flow", json!({"action": "export", "path": saved.path(), "to": to}))
            .has("Step 1: left out")
            .has("Step 3, 4: fails");
        assert!(exits_with(1, &mut playwright(saved.folder.path())).0.contains("nothing for step 3"));
        a.saw(&["went"]);
    });
}
