//! A flow as a Playwright test, in JavaScript that is also TypeScript. Every text of the flow is written as a
//! JSON string, and none is put into a comment, a selector or a name.

mod expression;

use std::collections::BTreeSet;

use serde_json::Value;

use self::expression::{locator, pattern, string, text};
use super::{Flow, Step};

const HELPERS: &str = include_str!("helpers.js");

#[derive(Debug)]
pub struct Exported {
    pub source: String,
    /// The numbers of the steps that Playwright has nothing for.
    pub left_out: Vec<usize>,
    /// What the test needs in its environment.
    pub environment: Vec<String>,
}

fn tab(number: usize) -> String {
    if number == 1 { "page".into() } else { format!("page{number}") }
}

fn list(value: Option<&Value>) -> String {
    let items = value.map_or(&[][..], |one| one.as_array().map_or(std::slice::from_ref(one), Vec::as_slice));
    format!(
        "[{}]",
        items.iter().filter_map(Value::as_str).map(|item| text(item, false)).collect::<Vec<_>>().join(", ")
    )
}

fn click(step: &Step, page: &str, target: Option<&str>) -> Option<String> {
    let names = [("button", "button"), ("count", "clickCount"), ("modifiers", "modifiers")];
    let options = names.iter().filter_map(|(own, theirs)| Some((*theirs, step.args.get(*own)?.clone())));
    let options = Some(Value::from_iter(options).to_string()).filter(|options| options != "{}");
    Some(match (target, step.args.get("checked")) {
        _ if step.args.contains_key("select_text") => return None,
        (Some(target), Some(checked)) => format!("await {target}.setChecked({});", checked == true),
        (Some(target), None) if step.args.contains_key("expanded") => {
            format!("await setExpanded({target}, {});", step.args["expanded"] == true)
        }
        (Some(target), None) => format!("await {target}.click({});", options.unwrap_or_default()),
        (None, _) => format!(
            "await {page}.mouse.click({}, {}, {});",
            step.args.get("x")?,
            step.args.get("y")?,
            options.unwrap_or("{}".into())
        ),
    })
}

fn wait(step: &Step, page: &str) -> Vec<String> {
    let given = |name| step.args.get(name).and_then(Value::as_str);
    let timeout = step.args.get("timeout_ms").and_then(Value::as_u64);
    let limit = format!("{{ timeout: {} }}", timeout.unwrap_or(10_000));
    let shown = |words| format!("{page}.getByText({}).filter({{ visible: true }})", text(words, false));
    let mut lines = Vec::new();
    lines.extend(
        given("text").map(|words| format!("await expect({}).not.toHaveCount(0, {limit});", shown(words))),
    );
    lines.extend(
        given("text_gone").map(|words| format!("await expect({}).toHaveCount(0, {limit});", shown(words))),
    );
    lines.extend(given("selector").map(|css| {
        format!("await expect({page}.locator({}).first()).toBeVisible({limit});", text(css, false))
    }));
    lines.extend(given("url").map(|url| {
        format!(
            "await expect({page}).toHaveURL({}, {limit});",
            pattern("containing", &url.replace('*', "{{*}}"), false)
        )
    }));
    match timeout {
        _ if !lines.is_empty() => lines,
        Some(pause) if !step.args.contains_key("loaded") => {
            vec![format!("await {page}.waitForTimeout({pause});")]
        }
        _ => vec![format!("await {page}.waitForLoadState(\"networkidle\");")],
    }
}

/// `None` if Playwright has nothing for it.
fn action(step: &Step, page: &str) -> Option<Vec<String>> {
    let target = step.target.as_ref().map(|target| locator(page, target));
    let given = |name| step.args.get(name).and_then(Value::as_str).map(|given| text(given, name == "url"));
    let is_set = |name| step.args.get(name).is_some_and(|flag| flag == true);
    let number = |name| step.args.get(name).and_then(Value::as_f64);
    Some(vec![match (step.tool.as_str(), target.as_deref()) {
        ("goto" | "navigate" | "open_tab", _) => format!("await {page}.goto({});", given("url")?),
        ("back", _) => format!("await {page}.goBack();"),
        ("forward", _) => format!("await {page}.goForward();"),
        ("refresh", _) => format!("await {page}.reload();"),
        ("close_tab", _) => format!("await {page}.close();"),
        ("click", target) => click(step, page, target)?,
        ("type", target) => {
            let field = target.map_or_else(|| format!("{page}.locator(\":focus\")"), String::from);
            let typing = match (is_set("append"), is_set("slowly")) {
                (false, false) => vec![format!("fill({})", given("text")?)],
                (append, _) => vec![
                    if append { "press(\"End\")" } else { "clear()" }.into(),
                    format!("pressSequentially({})", given("text")?),
                ],
            };
            let submit = is_set("submit").then(|| format!("await {page}.keyboard.press(\"Enter\");"));
            return Some(typing.iter().map(|call| format!("await {field}.{call};")).chain(submit).collect());
        }
        ("press", _) => {
            let press = format!("await {page}.keyboard.press({});", given("key")?);
            number("count")
                .map_or(press.clone(), |count| format!("for (let n = 0; n < {count}; n++) {press}"))
        }
        ("select", Some(target)) => format!("await choose({target}, {});", list(step.args.get("values"))),
        ("upload", Some(target)) => format!("await upload({target}, {});", list(step.args.get("paths"))),
        ("hover", Some(target)) => format!("await {target}.hover();"),
        ("hover", None) => format!("await {page}.mouse.move({}, {});", number("x")?, number("y")?),
        ("drag", Some(target)) => format!("await {target}.dragTo({});", locator(page, step.to.as_ref()?)),
        ("scroll", Some(target)) if !step.args.contains_key("direction") => {
            format!("await {target}.scrollIntoViewIfNeeded();")
        }
        ("scroll", target) => {
            let amount = number("amount").unwrap_or(600.0);
            let (x, y) = match step.args.get("direction").and_then(Value::as_str).unwrap_or("down") {
                "up" => (0.0, -amount),
                "left" => (-amount, 0.0),
                "right" => (amount, 0.0),
                "top" => (0.0, -1e7),
                "bottom" => (0.0, 1e7),
                _ => (0.0, amount),
            };
            let hover = target.map(|target| format!("await {target}.hover();"));
            return Some(hover.into_iter().chain([format!("await {page}.mouse.wheel({x}, {y});")]).collect());
        }
        ("wait", _) => return Some(wait(step, page)),
        ("emulate", _) if step.args.len() == 2 => {
            format!(
                "await {page}.setViewportSize({{ width: {}, height: {} }});",
                number("width")?,
                number("height")?
            )
        }
        ("screenshot", None) => format!(
            "await {page}.screenshot({{ path: {}, fullPage: {} }});",
            given("path")?,
            is_set("full_page")
        ),
        ("pdf", _) => format!("await {page}.pdf({{ path: {} }});", given("path")?),
        _ => return None,
    }])
}

/// The lines before a step's action, and those after it.
fn checks(step: &Step, number: usize, page: &str) -> (Vec<String>, Vec<String>) {
    let (mut before, mut after, expect) = (Vec::new(), Vec::new(), &step.expect);
    if !step.dialogs.is_empty() {
        let answer = |dialog: &super::Dialog| {
            let typed = dialog.text.as_ref().map(|typed| format!(", text: {}", text(typed, false)));
            format!("{{ accept: {}{} }}", dialog.accept, typed.unwrap_or_default())
        };
        let answers: Vec<_> = step.dialogs.iter().map(answer).collect();
        before.push(format!("const dialogs{number} = answer({page}, [{}]);", answers.join(", ")));
        after.push(format!("await expect.poll(() => dialogs{number}.length).toBe({});", answers.len()));
        for (at, message) in
            step.dialogs.iter().enumerate().filter_map(|(at, dialog)| Some((at, dialog.message.as_ref()?)))
        {
            after
                .push(format!("expect(dialogs{number}[{at}]).toMatch({});", pattern("like", message, false)));
        }
    }
    if let Some(opened) = expect.opens_tab {
        before.push(format!("const popup{number} = {page}.waitForEvent(\"popup\");"));
        after.push(format!("const {} = await popup{number};", tab(opened)));
    }
    if expect.download {
        before.push(format!("const download{number} = {page}.waitForEvent(\"download\");"));
        after.push(format!("expect(await (await download{number}).failure()).toBeNull();"));
    }
    if expect.closes_tab {
        after.push(format!("await expect.poll(() => {page}.isClosed()).toBe(true);"));
    }
    let outcomes = |request: &String| format!("succeeded(requests, {})", pattern("like", request, true));
    after.extend(
        expect
            .sends
            .iter()
            .map(|request| format!("await expect.poll(() => {}).toContain(true);", outcomes(request))),
    );
    if let Some(route) = &expect.page {
        after.push(format!(
            "await expect.poll(() => routeOf({page}.url())).toMatch({});",
            pattern("like", route, true)
        ));
        after.push(format!("await {page}.waitForLoadState();"));
    }
    let root = step.target.as_ref().map_or(page.into(), |target| expression::root(page, target));
    for words in &expect.appears {
        let found = |root: &str| format!("called({root}, {}).count()", pattern("containing", words, false));
        let count = if root == page {
            found(page)
        } else {
            format!("Promise.all([{}, {}]).then(([a, b]) => a + b)", found(page), found(&root))
        };
        after.push(format!("await expect.poll(() => {count}).toBeGreaterThan(0);"));
    }
    after.extend(expect.gone.iter().map(|words| {
        format!("await expect(called({root}, {})).toHaveCount(0);", pattern("like", words, false))
    }));
    after.extend(
        expect
            .requests
            .iter()
            .map(|request| format!("expect(await {}).not.toContain(false);", outcomes(request))),
    );
    before.extend((expect.sends.len() + expect.requests.len() > 0).then(|| "requests.length = 0;".into()));
    (before, after)
}

/// The helpers that `source` calls, and those that they call.
fn helpers_for(source: &str) -> String {
    let name = |block: &str| Some(format!("{}(", block.split_once("function ")?.1.split_once('(')?.0));
    let mut used: Vec<String> = Vec::new();
    let blocks = || {
        HELPERS
            .split("\n\n")
            .map(|block| block.trim().replace("export function", "function").replace("export async", "async"))
    };
    let is_called = |used: &[String], block: &String| {
        !used.contains(block)
            && name(block)
                .is_some_and(|call| source.contains(&call) || used.iter().any(|one| one.contains(&call)))
    };
    while let Some(block) = blocks().find(|block| is_called(&used, block)) {
        used.push(block);
    }
    used.join("\n\n")
}

pub fn playwright(flow: &Flow, title: &str) -> Exported {
    let (mut body, mut left_out, mut tabs) = (Vec::new(), Vec::new(), BTreeSet::from([1]));
    for (number, step) in (1..).zip(&flow.steps) {
        let page = tab(step.tab_number());
        body.push(format!("// Step {number}"));
        if tabs.insert(step.tab_number()) {
            body.push(format!("const {page} = await context.newPage();"));
        }
        tabs.extend(step.expect.opens_tab);
        let Some(lines) = action(step, &page) else {
            body.push("// Playwright has nothing for this step.".into());
            body.extend(
                action(&Step { tool: "goto".into(), ..step.clone() }, &page)
                    .filter(|_| step.opens_url())
                    .into_iter()
                    .flatten(),
            );
            left_out.push(number);
            continue;
        };
        let (before, after) = checks(step, number, &page);
        body.extend([before, lines, after].concat());
    }
    if flow.steps.iter().any(|step| step.expect.sends.len() + step.expect.requests.len() > 0) {
        body.splice(
            ..0,
            ["const requests = [];", "context.on(\"request\", (request) => requests.push(request));"]
                .map(String::from),
        );
    }
    let (mut vars, mut environment) = (String::new(), Vec::new());
    for name in flow.names().iter().map(|name| name.trim_start_matches("totp:")).collect::<BTreeSet<_>>() {
        // A name such as USER or HOME would take the shell's value for its own.
        let value = match flow.vars.get(name).and_then(Option::as_ref) {
            Some(default) => {
                format!("process.env[{}] ?? {}", string(&format!("FLOW_{name}")), string(default))
            }
            None => {
                environment.push(name.to_owned());
                format!("required({})", string(name))
            }
        };
        vars += &format!("    {}: {value},\n", string(name));
    }
    let vars = if vars.is_empty() { vars } else { format!("  const vars = {{\n{vars}  }};\n") };
    let test = format!(
        "test({}, async ({{ page, context }}) => {{\n{vars}  {}\n}});",
        string(title),
        body.join("\n  ")
    );
    let helpers = helpers_for(&test);
    let crypto =
        if helpers.contains("createHmac") { "import { createHmac } from \"node:crypto\";\n" } else { "" };
    let source =
        format!("{crypto}import {{ expect, test }} from \"@playwright/test\";\n\n{test}\n\n{helpers}\n");
    Exported { source, left_out, environment }
}
