//! A flow as a Playwright test, in JavaScript that is also TypeScript. Every text of the flow is written as a
//! JSON string, and none is put into a comment, a selector or a name.

mod action;
mod expression;
mod helpers;

use std::collections::BTreeSet;

use self::action::{Action, action};
use self::expression::{
    Field, call, described, flag, list, object, pattern, patterns, present, string, text,
};
use super::{Dialog, Flow, Step};
use crate::content::tree::description::Description;

#[derive(Debug, Default)]
pub struct Exported {
    pub source: String,
    /// The numbers of the steps that only read, and that Playwright has nothing for.
    pub left_out: Vec<usize>,
    /// Of the others that it has nothing for. The test fails there.
    pub failing: Vec<usize>,
    /// What the test needs in its environment.
    pub environment: Vec<String>,
}

fn tab(number: usize) -> String {
    if number == 1 { "page".into() } else { format!("page{number}") }
}

/// A step that was written by hand may name its target as a call does.
fn with_own_target(step: &Step) -> Step {
    let mut step = step.clone();
    if step.target.is_none() && step.tool != "wait" {
        let mut take = |name| Some(step.args.remove(name)?.as_str()?.to_owned());
        let target = Description { name: take("name"), selector: take("selector"), ..Description::default() };
        step.target = Some(target).filter(|target| *target != Description::default());
    }
    step
}

fn function(step: &Step, calls: &[String]) -> String {
    let parameters = match () {
        () if step.to.is_some() => "target, to",
        () if step.target.is_some() || step.tool == "type" => "target",
        () => "",
    };
    let statement =
        |call: &String| format!("      {}{call};\n", if call.starts_with("for ") { "" } else { "await " });
    match calls {
        [only] if !only.starts_with("for ") => format!("({parameters}) => {only}"),
        _ => format!("async ({parameters}) => {{\n{}    }}", calls.iter().map(statement).collect::<String>()),
    }
}

fn outcome(step: &Step) -> Vec<Field> {
    let answer = |Dialog { message, accept, text: typed }: &Dialog| {
        object([
            ("message", message.as_ref().map(|message| pattern("like", message))),
            ("accept", Some(accept.to_string())),
            ("text", typed.as_ref().map(|typed| text(typed, false))),
        ])
    };
    let expect = &step.expect;
    vec![
        ("dialogs", (!step.dialogs.is_empty()).then(|| list(step.dialogs.iter().filter_map(answer)))),
        ("page", expect.page.as_ref().map(|route| pattern("path", route))),
        ("status", expect.status.map(|status| status.to_string())),
        ("sends", patterns("path", &expect.sends)),
        ("requests", patterns("path", &expect.requests)),
        ("appears", patterns("like", &expect.appears)),
        ("shows", patterns("like", &expect.shows)),
        ("gone", patterns("like", &expect.gone)),
        flag("nothingElse", expect.nothing_else),
        flag("changes", expect.changes),
        flag("opensTab", expect.opens_tab.is_some()),
        flag("closesTab", expect.closes_tab || step.tool == "close_tab"),
        flag("download", expect.download),
    ]
}

/// What the rest of the flow means for step `at`.
fn place_in_flow(steps: &[Step], at: usize) -> [Field; 5] {
    let (step, later) = (&steps[at], &steps[at + 1..]);
    let acts = |step: &Step| step.target.is_some() || step.commits();
    let has_requests = !(step.expect.sends.is_empty() && step.expect.requests.is_empty());
    let navigates = step.opens_url() || ["back", "forward", "refresh"].contains(&step.tool.as_str());
    [
        flag("commits", step.commits()),
        flag("settles", step.tool == "wait"),
        flag("navigates", navigates && !step.dialogs.is_empty()),
        flag(
            "laterWrite",
            has_requests && later.iter().any(|step| !step.expect.sends.is_empty() && !step.optional),
        ),
        flag("last", acts(step) && !later.iter().any(acts)),
    ]
}

fn play(steps: &[Step], at: usize, page: &str, calls: &[String]) -> String {
    let step = &steps[at];
    let recorded = step.recorded.as_ref().map(expression::recorded);
    let doing = [
        flag("optional", step.optional),
        ("target", step.target.as_ref().map(|target| recorded.unwrap_or_else(|| described(target)))),
        ("to", step.to.as_ref().map(described)),
        ("act", Some(function(step, calls))),
    ];
    let fields = present(doing.into_iter().chain(outcome(step)).chain(place_in_flow(steps, at)));
    let title = string(&format!("Step {}: {}", at + 1, step.tool));
    format!("await step({title}, {page}, {{\n    {},\n  }});", fields.join(",\n    "))
}

fn player(flow: &Flow) -> String {
    let known: BTreeSet<_> =
        flow.steps.iter().flat_map(|step| step.expect.appears.iter().chain(&step.expect.allows)).collect();
    let dismissed =
        flow.steps.iter().filter(|step| step.optional).filter_map(|step| step.target.as_ref()?.name.as_ref());
    let lines: String = known.iter().map(|text| format!("    {},\n", pattern("like", text))).collect();
    let about = object([
        ("known", (!known.is_empty()).then(|| "known".into())),
        ("dismissals", patterns("like", dismissed)),
        flag("imported", flow.is_imported),
    ]);
    let known = (!known.is_empty()).then(|| {
        format!(
            "// These may come at any step. Another alert fails the test.\n  const known = [\n{lines}  ];\n  "
        )
    });
    format!("{}const step = {};", known.unwrap_or_default(), call("player", [Some("context".into()), about]))
}

fn body(flow: &Flow, exported: &mut Exported) -> Vec<String> {
    let steps: Vec<_> = flow.steps.iter().map(with_own_target).collect();
    let (mut body, mut tabs) = (vec![player(flow)], BTreeSet::from([1]));
    for (at, step) in steps.iter().enumerate() {
        let (number, mut page) = (at + 1, tab(step.tab_number()));
        if tabs.insert(step.tab_number()) {
            body.push(format!("let {page} = await context.newPage();"));
        }
        if let Some(place) = step.recorded.as_ref().and_then(|recorded| recorded.place()) {
            page = format!("tab{number}");
            body.push(format!("const {page} = await tabAt(context, {});", string(&place)));
        }
        let calls = match action(step, &page) {
            Action::Calls(calls) => calls,
            Action::Reads(calls) => {
                exported.left_out.push(number);
                body.push(format!("// Step {number} only reads, and Playwright has nothing for it."));
                calls
            }
            Action::Impossible => {
                exported.failing.push(number);
                let why = format!("Playwright has nothing for step {number}, {}. Write it here.", step.tool);
                body.push(format!("throw new Error({});", string(&why)));
                Vec::new()
            }
        };
        let opened = step
            .expect
            .opens_tab
            .map(|new| format!("{}{} = ", if tabs.insert(new) { "let " } else { "" }, tab(new)));
        if !calls.is_empty() {
            body.push(opened.unwrap_or_default() + &play(&steps, at, &page, &calls));
        }
    }
    body
}

fn variables(flow: &Flow, exported: &mut Exported) -> String {
    let mut vars = String::new();
    for name in flow.names().iter().map(|name| name.trim_start_matches("totp:")).collect::<BTreeSet<_>>() {
        // A name such as USER or HOME would take the shell's value for its own.
        let value = match flow.vars.get(name).and_then(Option::as_ref) {
            Some(default) => {
                format!("process.env[{}] ?? {}", string(&format!("FLOW_{name}")), string(default))
            }
            None => {
                exported.environment.push(name.to_owned());
                format!("required({})", string(name))
            }
        };
        vars += &format!("    {}: {value},\n", string(name));
    }
    if vars.is_empty() { vars } else { format!("  const vars = {{\n{vars}  }};\n") }
}

pub fn playwright(flow: &Flow, title: &str) -> Exported {
    let mut exported = Exported::default();
    let (vars, body) = (variables(flow, &mut exported), body(flow, &mut exported).join("\n  "));
    let test = format!("test({}, async ({{ page, context }}) => {{\n{vars}  {body}\n}});", string(title));
    let helpers = helpers::used_by(&test);
    let crypto =
        if helpers.contains("createHmac") { "import { createHmac } from \"node:crypto\";\n" } else { "" };
    let source = format!(
        "{crypto}import {{ expect, test }} from \"@playwright/test\";\n\n{test}\n\n\
         // The rest is the same for every flow: it finds targets and checks outcomes as jmcp does.\n\n{helpers}\n"
    );
    Exported { source, ..exported }
}
