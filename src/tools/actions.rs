//! Tools that act on a page, and answer with their effect.

use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use schemars::JsonSchema;
use serde::Deserialize;

use super::arguments::Call;
use super::schema::params;
use super::step::Turn;
use super::{Run, Targets, Tool, flow};
use crate::browser::act::{self, Click, Conditions, Direction, Drag, Spot, Typing};
use crate::browser::answer::{Answer, Body};
use crate::browser::failure::Result;
use crate::browser::locate::Target;
use crate::browser::outcome::{Action, Operation, Pace};
use crate::browser::page::replies::{DropPosition, Toggle};
use crate::browser::tab::DialogAnswer;
use crate::browser::{Session, Tab};
use crate::content::text::quote_clipped;
use crate::engine::{self, Point};
use crate::error::Error;
use crate::off_thread::off_thread;
use crate::render;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Button {
    Left,
    Right,
    Middle,
}

/// A target or a point. `prefix` is what the arguments' names start with.
fn spot(
    tool: &str,
    prefix: &str,
    target: Option<Target>,
    x: Option<f64>,
    y: Option<f64>,
) -> Result<Spot, Error> {
    match (target, x, y) {
        (Some(target), None, None) => Ok(Spot::Target(target)),
        (None, Some(x), Some(y)) => Ok(Spot::Point(Point { x, y })),
        _ => Err(Error::Input(format!(
            "{tool} needs either one of {prefix}ref, {prefix}selector and {prefix}name, or both {prefix}x and {prefix}y."
        ))),
    }
}

#[derive(Deserialize, JsonSchema)]
struct ClickArguments {
    /// With y, a point of the viewport in CSS pixels
    x: Option<f64>,
    y: Option<f64>,
    button: Option<Button>,
    /// 2 for a double click
    #[schemars(range(min = 1, max = 3))]
    count: Option<u32>,
    /// Keys to hold: Control, Shift, Alt, Meta
    #[serde(default)]
    modifiers: Vec<String>,
    /// Click only if needed to reach this state
    checked: Option<bool>,
    /// The same to open or close it
    expanded: Option<bool>,
    /// Select this text in it instead
    select_text: Option<String>,
}

pub const CLICK: Tool = Tool::new(
    "click",
    "Click an element, given by one of ref, selector (CSS) or name (its text). Answers with what changed, or says what is in the way.",
    "click e3",
    Run::Action(|turn, call| click(turn, call).boxed()),
)
.takes(params!(ClickArguments), &[])
.targets(Targets::Maybe);

async fn click(mut turn: Turn<'_>, call: Call) -> Result<Action> {
    let ClickArguments { x, y, button, count, modifiers, checked, expanded, select_text } = call.parse()?;
    // In a flow, a point beside a target counts from the target's corner.
    let offset =
        x.zip(y).filter(|_| call.target.is_some() && call.expectation.is_some()).map(|(x, y)| Point { x, y });
    let spot =
        spot("click", "", call.target, x.filter(|_| offset.is_none()), y.filter(|_| offset.is_none()))?;
    let wrong = |why: &str| Err(Error::Input(why.into()).into());
    let goal = match (checked, expanded) {
        (Some(_), Some(_)) => return wrong("Give checked or expanded, not both."),
        (Some(on), None) => Some((Toggle::Checked, on)),
        (None, on) => on.map(|on| (Toggle::Expanded, on)),
    };
    let is_plain = button.is_none() && count.is_none() && modifiers.is_empty() && goal.is_none();
    match (&spot, select_text) {
        (Spot::Point(_), _) if checked.is_some() => return wrong("checked needs a ref, selector or name."),
        (Spot::Point(_), _) if expanded.is_some() => return wrong("expanded needs a ref, selector or name."),
        (Spot::Target(target), Some(text)) if is_plain => {
            return act::select_text(&mut turn.context(), target, &text).await;
        }
        (_, Some(_)) => return wrong("select_text needs a ref, selector or name, and no other argument."),
        _ => {}
    }
    let button = match button {
        None | Some(Button::Left) => engine::Button::Left,
        Some(Button::Right) => engine::Button::Right,
        Some(Button::Middle) => engine::Button::Middle,
    };
    let click =
        Click { button, repeats: count.map_or(0, |count| count - 1), goal, offset, ..Click::default() };
    let mut cx = turn.context();
    let click = click.with_modifiers(&modifiers, &cx)?;
    act::click(&mut cx, spot, click).await
}

#[derive(Deserialize, JsonSchema)]
struct Type {
    /// "" clears the field. Dates as 2030-12-31. {{NAME}} is one of the server's secrets
    text: String,
    /// Press Enter afterwards
    #[serde(default)]
    submit: bool,
    /// Keep what the field holds
    #[serde(default)]
    append: bool,
    /// One key at a time
    #[serde(default)]
    slowly: bool,
}

pub const TYPE: Tool = Tool::new(
    "type",
    "Replace the text of a field or editor, or set a slider, splitter, rating or date picker, and read it back.",
    "type e4 'moss care' --submit",
    Run::Action(|turn, call| type_text(turn, call).boxed()),
)
.takes(params!(Type), &["text"])
.targets(Targets::Maybe);

async fn type_text(mut turn: Turn<'_>, call: Call) -> Result<Action> {
    let Type { text, submit, append, slowly } = call.parse()?;
    act::type_text(
        &mut turn.context(),
        call.target,
        Typing { text, submit, append, slowly, watches: true, ..Typing::default() },
        &call.options.secrets.now(),
    )
    .await
}

#[derive(Deserialize, JsonSchema)]
struct Press {
    /// Such as Enter, Escape, ArrowDown or Control+a
    key: String,
    /// That many times
    #[schemars(range(min = 1, max = 1000))]
    count: Option<usize>,
}

pub const PRESS: Tool = Tool::new(
    "press",
    "Press a key where the focus is.",
    "press Control+a",
    Run::Action(|turn, call| press(turn, call).boxed()),
)
.takes(params!(Press), &["key"]);

async fn press(mut turn: Turn<'_>, call: Call) -> Result<Action> {
    let Press { key, count } = call.parse()?;
    act::press(&mut turn.context(), &key, count.unwrap_or(1)).await
}

#[derive(Deserialize, JsonSchema)]
struct Scroll {
    direction: Option<Direction>,
    /// Pixels; default most of a screen
    amount: Option<usize>,
    /// Until this text is in view
    until: Option<String>,
    x: Option<f64>,
    y: Option<f64>,
}

pub const SCROLL: Tool = Tool::new(
    "scroll",
    "Scroll the page, or the area that a target lies in. With only a target, bring it into view. Actions need no scrolling.",
    "scroll down 500",
    Run::Action(|turn, call| scroll(turn, call).boxed()),
)
.takes(params!(Scroll), &["direction", "amount"])
.targets(Targets::Maybe);

async fn scroll(mut turn: Turn<'_>, call: Call) -> Result<Action> {
    let Scroll { direction, amount, until, x, y } = call.parse()?;
    let has_spot = call.target.is_some() || x.is_some() || y.is_some();
    let spot = has_spot.then(|| spot("scroll", "", call.target, x, y)).transpose()?;
    match (until, amount) {
        (Some(_), Some(_)) => Err(Error::Input("Give until or amount, not both.".into()).into()),
        (Some(text), None) => act::scroll_until(&mut turn.context(), spot.as_ref(), direction, &text).await,
        (None, _) => act::scroll(&mut turn.context(), spot.as_ref(), direction, amount).await,
    }
}

#[derive(Deserialize, JsonSchema)]
struct Select {
    /// Labels, values, or paths as A / B
    values: Vec<String>,
}

pub const SELECT: Tool = Tool::new(
    "select",
    "Choose options in any list or drop-down, and read them back.",
    "select e7 'Extra large'",
    Run::Action(|turn, call| select(turn, call).boxed()),
)
.takes(params!(Select), &["values"])
.targets(Targets::Always);

async fn select(mut turn: Turn<'_>, call: Call) -> Result<Action> {
    let Select { values } = call.parse()?;
    act::select(&mut turn.context(), call.required_target()?, &values, &call.options.secrets.now()).await
}

#[derive(Deserialize, JsonSchema)]
struct Hover {
    /// With y, instead of a target
    x: Option<f64>,
    y: Option<f64>,
}

pub const HOVER: Tool = Tool::new(
    "hover",
    "Move the pointer over an element.",
    "hover e9",
    Run::Action(|turn, call| hover(turn, call).boxed()),
)
.takes(params!(Hover), &[])
.targets(Targets::Maybe);

async fn hover(mut turn: Turn<'_>, call: Call) -> Result<Action> {
    let Hover { x, y } = call.parse()?;
    act::hover(&mut turn.context(), spot("hover", "", call.target, x, y)?).await
}

#[derive(Deserialize, JsonSchema)]
struct DragArguments {
    to_ref: Option<String>,
    to_selector: Option<String>,
    to_name: Option<String>,
    to_within: Option<String>,
    #[schemars(range(min = 1))]
    to_nth: Option<usize>,
    #[serde(default)]
    position: DropPosition,
    /// With y, a point to start at instead of a target
    x: Option<f64>,
    y: Option<f64>,
    /// With to_y, a point to end at
    to_x: Option<f64>,
    to_y: Option<f64>,
    /// Points to pass, each "x,y"
    #[serde(default)]
    via: Vec<String>,
    /// A pause after the press
    #[serde(default)]
    #[schemars(range(max = 10_000))]
    hold_ms: u64,
}

pub const DRAG: Tool = Tool::new(
    "drag",
    "Drag an element onto, before or after another (to_ref, to_selector or to_name), or between points.",
    "drag e3 --to-ref e5 --position after",
    Run::Action(|turn, call| drag(turn, call).boxed()),
)
.takes(params!(DragArguments), &[])
.targets(Targets::Maybe);

fn via_point(text: &str) -> Result<Point, Error> {
    let point = |(x, y): (&str, &str)| Some(Point { x: x.trim().parse().ok()?, y: y.trim().parse().ok()? });
    let wrong =
        || Error::Input(format!("via {} is not a point such as \"120,45\".", quote_clipped(text, 40)));
    text.split_once(',').and_then(point).ok_or_else(wrong)
}

async fn drag(mut turn: Turn<'_>, call: Call) -> Result<Action> {
    let DragArguments {
        to_ref,
        to_selector,
        to_name,
        to_within,
        to_nth,
        position,
        x,
        y,
        to_x,
        to_y,
        via,
        hold_ms,
    } = call.parse()?;
    let to = call.destination.or(Target::from_arguments("to_", to_ref, to_selector, to_name)?);
    let drag = Drag {
        from: spot("drag", "", call.target, x, y)?,
        to: spot("drag", "to_", Target::narrowed(to, "to_", to_within, to_nth)?, to_x, to_y)?,
        position,
        via: via.iter().map(|text| via_point(text)).collect::<Result<_, _>>()?,
        hold: Duration::from_millis(hold_ms),
    };
    act::drag(&mut turn.context(), drag).await
}

#[derive(Deserialize, JsonSchema)]
struct Upload {
    paths: Vec<String>,
}

pub const UPLOAD: Tool = Tool::new(
    "upload",
    "Give files or a folder to a file input, a button or a drop zone.",
    "upload e6 report.pdf",
    Run::Action(|turn, call| upload(turn, call).boxed()),
)
.takes(params!(Upload), &["paths"])
.targets(Targets::Always);

async fn upload(mut turn: Turn<'_>, call: Call) -> Result<Action> {
    let Upload { paths } = call.parse()?;
    if paths.is_empty() {
        return Err(Error::Input("paths is empty. Name the files to upload.".into()).into());
    }
    let files = call.options.files.clone();
    let upload = off_thread(move || files.upload(&paths)).await?;
    act::upload(&mut turn.context(), call.required_target()?, &upload).await
}

#[derive(Deserialize, JsonSchema)]
struct Dialog {
    accept: bool,
    /// The answer to a prompt
    text: Option<String>,
}

pub const DIALOG: Tool = Tool::new(
    "dialog",
    "Answer the open alert, confirm, prompt or leave guard. Answers with the effect of the action that it interrupted.",
    "dialog true Taxes",
    Run::Dialog,
)
.takes(params!(Dialog), &["accept", "text"]);

pub(super) fn dialog_answer(call: &Call) -> Result<DialogAnswer, Error> {
    call.parse().map(|Dialog { accept, text }| DialogAnswer { accept, text })
}

/// If the dialog interrupted no call, the answer is what has changed since the last one.
pub(super) async fn answer_dialog(session: &Arc<Session>, tab: &Tab, call: Call) -> Result<Answer> {
    let (narrowing, seen) = (call.narrowing.clone(), call.seen.clone());
    let session = Arc::downgrade(session);
    tab.answer_dialog(dialog_answer(&call)?, call.options.timeout, |parts, _| {
        Box::pin(async move {
            session.upgrade().inspect(|session| flow::record_late_dialog(session, parts.tree().tab()));
            let action = act::catch_up(&mut parts.for_acting(Pace::Patient), Operation::Nothing).await?;
            let report = parts.reporter().report(action, narrowing).await?;
            Ok(render::select(Body::Action(Box::new(report)), parts.for_reading().1, &mut seen.lock()))
        })
    })
    .await
}

#[derive(Deserialize, JsonSchema)]
struct Wait {
    /// Until this text is shown
    text: Option<String>,
    /// Until this text is not
    text_gone: Option<String>,
    /// Until something visible matches this CSS
    selector: Option<String>,
    /// Until the URL holds this; * stands for anything
    url: Option<String>,
    /// Until nothing is loading
    #[serde(default)]
    loaded: bool,
    /// Default 10000; alone, a pause
    timeout_ms: Option<u64>,
}

pub const WAIT: Tool = Tool::new(
    "wait",
    "Wait until conditions hold, or with none for what is still loading. Answers with what changed since the last answer.",
    "wait --text Done",
    Run::Action(|turn, call| wait(turn, call).boxed()),
)
.takes(params!(Wait), &[])
.reads();

async fn wait(mut turn: Turn<'_>, call: Call) -> Result<Action> {
    let Wait { text, text_gone, selector, url, loaded, timeout_ms } = call.parse()?;
    let conditions =
        Conditions { text, text_gone, selector, url, loaded, timeout: timeout_ms.map(Duration::from_millis) };
    let deadline = &turn.control.deadline;
    act::wait(&mut turn.context(), &conditions, deadline).await
}
