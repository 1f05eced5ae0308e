//! What a step does, as calls of Playwright. Its target is there called `target`.

use std::cell::RefCell;

use serde_json::Value;

use super::expression::{call, flag, list, object, pattern, string, text};
use crate::engine::{Input, keys};
use crate::flow::{RecordedInput, Step, template};

/// These change neither the page nor the session.
const READING: [&str; 9] =
    ["extract", "markdown", "snapshot", "links", "audit", "screenshot", "pdf", "console", "network_requests"];
/// These only shape an answer or a file.
const INCIDENTAL: [&str; 3] = ["query", "max_chars", "overwrite"];

pub enum Action {
    Calls(Vec<String>),
    /// Playwright has nothing for it, and it only reads. It may open its URL first.
    Reads(Vec<String>),
    Impossible,
}

/// Notes which arguments have been taken, so that none is dropped unseen.
struct Arguments<'a> {
    step: &'a Step,
    taken: RefCell<Vec<&'static str>>,
}

impl<'a> Arguments<'a> {
    fn take<T>(&self, name: &'static str, read: impl Fn(&'a Value) -> Option<T>) -> Option<T> {
        let value = read(self.step.args.get(name)?)?;
        self.taken.borrow_mut().push(name);
        Some(value)
    }

    fn raw(&self, name: &'static str) -> Option<&'a str> {
        self.take(name, Value::as_str)
    }

    fn text(&self, name: &'static str) -> Option<String> {
        self.raw(name).map(|given| text(given, name == "url"))
    }

    fn texts(&self, name: &'static str) -> Option<Vec<&'a str>> {
        self.take(name, |value| {
            value
                .as_array()
                .map_or(std::slice::from_ref(value), Vec::as_slice)
                .iter()
                .map(Value::as_str)
                .collect()
        })
    }

    fn flag(&self, name: &'static str) -> Option<bool> {
        self.take(name, |value| value.as_bool().or_else(|| value.as_str()?.parse().ok()))
    }

    fn number(&self, name: &'static str) -> Option<f64> {
        let read = |value: &Value| value.as_f64().or_else(|| value.as_str()?.parse().ok());
        self.take(name, |value| read(value).filter(|number| number.is_finite()))
    }

    fn are_all_taken(&self) -> bool {
        let is_taken = |name: &str| INCIDENTAL.contains(&name) || self.taken.borrow().contains(&name);
        self.step.args.iter().all(|(name, value)| value.is_null() || is_taken(name))
    }
}

/// The keys of a chord as Playwright spells them, or `None` if it is no chord.
fn spelled(chord: &str) -> Option<Vec<String>> {
    let downs = |on_macos| {
        let inputs = keys::chord_inputs(&keys::for_system(chord, on_macos)).ok()?;
        let down = |input| if let Input::Key(event) = input { event.down.then_some(event.key) } else { None };
        Some(inputs.into_iter().filter_map(down).collect::<Vec<_>>())
    };
    let name = |(key, on_macos): (crate::engine::Key, crate::engine::Key)| match key.code {
        _ if key.key != on_macos.key => "ControlOrMeta".into(),
        "Space" | "NumpadEnter" => key.code.into(),
        _ => key.key,
    };
    Some(downs(false)?.into_iter().zip(downs(true)?).map(name).collect())
}

fn press(args: &Arguments<'_>, page: &str) -> Option<String> {
    let given = args.raw("key")?;
    let once = match template::names_in(given).next() {
        Some(_) => format!("{page}.keyboard.press({})", text(given, false)),
        None => match &spelled(given)?[..] {
            // Playwright's keyboard has only the keys of a US one.
            [key] if !key.is_ascii() => format!("{page}.keyboard.type({})", string(key)),
            keys if keys.iter().all(|key| key.is_ascii()) => {
                format!("{page}.keyboard.press({})", string(&keys.join("+")))
            }
            _ => return None,
        },
    };
    Some(
        args.number("count")
            .map_or(once.clone(), |count| format!("for (let n = 0; n < {count}; n++) await {once}")),
    )
}

fn point(args: &Arguments<'_>) -> Option<(f64, f64)> {
    args.number("x").zip(args.number("y"))
}

fn click(args: &Arguments<'_>, page: &str, input: RecordedInput) -> Option<String> {
    let has_target = args.step.target.is_some();
    let goal = ["checked", "expanded"].into_iter().find_map(|state| Some((state, args.flag(state)?)));
    if let Some((state, on)) = goal {
        return has_target.then(|| format!("bringTo(target, {}, {on})", string(state)));
    }
    let held =
        args.texts("modifiers").unwrap_or_default().into_iter().map(spelled).collect::<Option<Vec<_>>>()?;
    let held = Some(list(held.concat().iter().map(|key| string(key)))).filter(|_| !held.is_empty());
    let position = |(x, y)| format!("{{ x: {x}, y: {y} }}");
    let options = object([
        ("button", args.raw("button").map(string)),
        ("clickCount", args.number("count").map(|count| count.to_string())),
        ("modifiers", held.clone()),
        ("position", point(args).filter(|_| has_target).map(position)),
    ]);
    Some(match (input, point(args)) {
        (RecordedInput::Click { offset: Some(at) }, _) => {
            call("clickNear", [Some("target".into()), Some(position((at.x, at.y))), options])
        }
        _ if has_target => call("target.click", [options]),
        (_, Some((x, y))) if held.is_none() => {
            call(&format!("{page}.mouse.click"), [Some(format!("{x}, {y}")), options])
        }
        _ => return None,
    })
}

fn scroll(args: &Arguments<'_>, page: &str, input: RecordedInput) -> Option<Vec<String>> {
    if let RecordedInput::Scroll { sideways, to } = input {
        let side = if sideways { "left" } else { "top" };
        return Some(vec![format!(
            "target.evaluate((area) => area.scrollTo({{ {side}: {to}, behavior: \"instant\" }}))"
        )]);
    }
    let (direction, amount) = (args.raw("direction"), args.number("amount"));
    if args.step.target.is_some() && direction.is_none() && amount.is_none() {
        return Some(vec!["target.scrollIntoViewIfNeeded()".into()]);
    }
    let amount = amount.unwrap_or(600.0);
    let (x, y) = match direction.unwrap_or("down") {
        "up" => (0.0, -amount),
        "down" => (0.0, amount),
        "left" => (-amount, 0.0),
        "right" => (amount, 0.0),
        _ => return None,
    };
    let hover = args.step.target.as_ref().map(|_| "target.hover()".into());
    Some(hover.into_iter().chain([format!("{page}.mouse.wheel({x}, {y})")]).collect())
}

fn wait(args: &Arguments<'_>, page: &str) -> Vec<String> {
    let (timeout, is_loaded) = (args.number("timeout_ms"), args.flag("loaded") == Some(true));
    let limit = format!("{{ timeout: {} }}", timeout.unwrap_or(10_000.0));
    let shown = |locator: String| format!("expect({page}.{locator}.filter({{ visible: true }}))");
    let with_text = |name| args.text(name).map(|words| shown(format!("getByText({words})")));
    let url = |url: &str| pattern("like", &format!("{{{{*}}}}{}{{{{*}}}}", url.replace('*', "{{*}}")));
    let conditions = [
        with_text("text").map(|some| format!("{some}.not.toHaveCount(0, {limit})")),
        with_text("text_gone").map(|some| format!("{some}.toHaveCount(0, {limit})")),
        args.text("selector")
            .map(|css| format!("{}.not.toHaveCount(0, {limit})", shown(format!("locator({css})")))),
        args.raw("url").map(|part| format!("expect({page}).toHaveURL({}, {limit})", url(part))),
    ];
    match (conditions.into_iter().flatten().collect::<Vec<_>>(), timeout) {
        (conditions, _) if !conditions.is_empty() => conditions,
        (_, Some(pause)) if !is_loaded => vec![format!("{page}.waitForTimeout({pause})")],
        _ => vec![format!("{page}.waitForLoadState()")],
    }
}

fn emulate(args: &Arguments<'_>, page: &str) -> Vec<String> {
    let has_size = ["width", "height"].iter().all(|side| args.step.args.contains_key(*side));
    let size = has_size.then(|| args.number("width").zip(args.number("height"))).flatten();
    let calls = [
        size.map(|(width, height)| format!("{page}.setViewportSize({{ width: {width}, height: {height} }})")),
        args.text("color_scheme").map(|scheme| format!("{page}.emulateMedia({{ colorScheme: {scheme} }})")),
        args.flag("offline").map(|is_offline| format!("context.setOffline({is_offline})")),
    ];
    calls.into_iter().flatten().collect()
}

fn calls(args: &Arguments<'_>, page: &str) -> Option<Vec<String>> {
    let (step, is_set) = (args.step, |name| args.flag(name) == Some(true));
    let input = step.recorded.as_ref().map(|recorded| recorded.input).unwrap_or_default();
    let texts = |name| Some(list(args.texts(name)?.into_iter().map(|one| text(one, false))));
    Some(vec![match (step.tool.as_str(), step.target.is_some()) {
        ("goto" | "navigate" | "open_tab", _) => format!("{page}.goto({})", args.text("url")?),
        ("back", _) => format!("{page}.goBack()"),
        ("forward", _) => format!("{page}.goForward()"),
        ("refresh", _) => format!("{page}.reload()"),
        ("close_tab", _) => format!("{page}.close()"),
        ("click", _) => click(args, page, input)?,
        ("type", _) if input == RecordedInput::Change => format!("change(target, {})", args.text("text")?),
        ("type", _) => {
            let manner = object([flag("append", is_set("append")), flag("slowly", is_set("slowly"))]);
            let typing = call("enter", [Some("target".into()), Some(args.text("text")?), manner]);
            let submit = is_set("submit").then(|| format!("{page}.keyboard.press(\"Enter\")"));
            return Some([typing].into_iter().chain(submit).collect());
        }
        ("press", _) => press(args, page)?,
        ("select", true) => format!("choose(target, {})", texts("values")?),
        ("upload", true) => format!("upload(target, {})", texts("paths")?),
        ("hover", true) => "target.hover()".into(),
        ("hover", false) => point(args).map(|(x, y)| format!("{page}.mouse.move({x}, {y})"))?,
        ("drag", true) if step.to.is_some() => {
            args.take("position", |position| (position == "onto").then_some(()));
            "target.dragTo(to)".into()
        }
        ("scroll", _) => return scroll(args, page, input),
        ("wait", _) => return Some(wait(args, page)),
        ("emulate", _) => return Some(emulate(args, page)).filter(|calls| !calls.is_empty()),
        ("screenshot", false) => {
            format!(
                "{page}.screenshot({{ path: {}, fullPage: {} }})",
                args.text("path")?,
                is_set("full_page")
            )
        }
        ("pdf", _) => format!("{page}.pdf({{ path: {} }})", args.text("path")?),
        _ => return None,
    }])
}

pub fn action(step: &Step, page: &str) -> Action {
    let args = Arguments { step, taken: RefCell::default() };
    let saves_state = step.tool == "state" && step.args.get("action").is_some_and(|action| action == "save");
    match calls(&args, page).filter(|_| args.are_all_taken()) {
        Some(calls) => Action::Calls(calls),
        None if READING.contains(&step.tool.as_str()) || saves_state => {
            Action::Reads(Vec::from_iter(args.text("url").map(|url| format!("{page}.goto({url})"))))
        }
        None => Action::Impossible,
    }
}
