//! Tools that act on a page, and answer with their effect.

use std::time::Duration;

use futures::FutureExt;

use super::arguments::{Call, Within, arguments, choice};
use super::{Run, Targets, Tool};
use crate::browser::act::{Click, Conditions, Direction, Position, Spot, Typing};
use crate::browser::{Actor, Answer, Tab, Target};
use crate::engine::{Button, Point};
use crate::error::{Error, Result};

choice!(Which(Button) {
    "left" => Button::Left,
    "right" => Button::Right,
    "middle" => Button::Middle,
});

arguments!(ClickArguments {
    /// With y, instead of a target: CSS pixels in the viewport
    x: Option<f64>,
    y: Option<f64>,
    button: Option<Which>,
    /// 2 for a double click
    count: Option<Within<1, 3>>,
    /// Keys to hold: Control, Shift, Alt, Meta
    modifiers: Option<Vec<String>>,
    /// Click only if needed to reach this state
    checked: Option<bool>,
});

pub const CLICK: Tool = Tool::new(
    "click",
    "Click an element, given by one of ref, selector (CSS) or name (its text). Answers with what changed, or says what is in the way.",
    "click e3",
    Run::Page(|actor, call| click(actor, call).boxed()),
)
.takes(ClickArguments::PARAMS, &[])
.targets(Targets::Maybe);

async fn click(actor: &mut Actor, call: Call) -> Result<Answer> {
    let ClickArguments { x, y, button, count, modifiers, checked } = call.parse()?;
    let spot = match (call.target, x, y) {
        (Some(target), None, None) => Spot::Target(target),
        (None, Some(_), Some(_)) if checked.is_some() => {
            return Err(Error::Input("checked needs a ref, selector or name.".into()));
        }
        (None, Some(x), Some(y)) => Spot::Point(Point { x, y }),
        _ => {
            return Err(Error::Input(
                "click needs either one of ref, selector and name, or both x and y.".into(),
            ));
        }
    };
    let button = button.map(|button| button.0).unwrap_or_default();
    let click = Click { button, repeats: count.map_or(0, |count| count.0 - 1), checked, ..Click::default() };
    actor.click(spot, click.with_modifiers(&modifiers.unwrap_or_default())?).await
}

arguments!(Type {
    /// "" clears the field. Dates as 2030-12-31. {{NAME}} is one of the server's secrets
    text: String,
    /// Press Enter afterwards
    submit: Option<bool>,
    /// Keep what the field holds
    append: Option<bool>,
    /// One key at a time
    slowly: Option<bool>,
});

pub const TYPE: Tool = Tool::new(
    "type",
    "Replace the text of a field or editor (ref, selector or name), and read it back.",
    "type e4 'moss care' --submit",
    Run::Page(|actor, call| type_text(actor, call).boxed()),
)
.takes(Type::PARAMS, &["text"])
.targets(Targets::Maybe);

async fn type_text(actor: &mut Actor, call: Call) -> Result<Answer> {
    let Type { text, submit, append, slowly } = call.parse()?;
    let [submit, append, slowly] = [submit, append, slowly].map(Option::unwrap_or_default);
    actor.type_text(call.target, Typing { text, submit, append, slowly }).await
}

arguments!(Press {
    /// Such as Enter, Escape, ArrowDown or Control+a
    key: String,
});

pub const PRESS: Tool = Tool::new(
    "press",
    "Press a key where the focus is.",
    "press Control+a",
    Run::Page(|actor, call| async move { actor.press(&call.parse::<Press>()?.key).await }.boxed()),
)
.takes(Press::PARAMS, &["key"]);

choice!(Way(Direction) {
    "up" => Direction::Up,
    "down" => Direction::Down,
    "left" => Direction::Left,
    "right" => Direction::Right,
});

arguments!(Scroll {
    direction: Option<Way>,
    /// Pixels; default most of a screen
    amount: Option<usize>,
});

pub const SCROLL: Tool = Tool::new(
    "scroll",
    "Scroll the page, or the area that a target lies in. With only a target, bring it into view. Snapshots and actions need no scrolling.",
    "scroll down 500",
    Run::Page(|actor, call| scroll(actor, call).boxed()),
)
.takes(Scroll::PARAMS, &["direction", "amount"])
.targets(Targets::Maybe);

async fn scroll(actor: &mut Actor, call: Call) -> Result<Answer> {
    let Scroll { direction, amount } = call.parse()?;
    actor.scroll(call.target.as_ref(), direction.map(|direction| direction.0), amount).await
}

arguments!(Select {
    /// Labels or values of the options
    values: Vec<String>,
});

pub const SELECT: Tool = Tool::new(
    "select",
    "Choose options in a native or ARIA list (ref, selector or name).",
    "select e7 'Extra large'",
    Run::Page(|actor, call| {
        async move { actor.select(call.required_target()?, &call.parse::<Select>()?.values).await }.boxed()
    }),
)
.takes(Select::PARAMS, &["values"])
.targets(Targets::Always);

pub const HOVER: Tool = Tool::new(
    "hover",
    "Move the pointer over an element (ref, selector or name).",
    "hover e9",
    Run::Page(|actor, call| async move { actor.hover(call.required_target()?).await }.boxed()),
)
.targets(Targets::Always);

choice!(Place(Position) {
    "onto" => Position::Onto,
    "before" => Position::Before,
    "after" => Position::After,
});

arguments!(Drag {
    to_ref: Option<String>,
    to_selector: Option<String>,
    to_name: Option<String>,
    position: Option<Place>,
});

pub const DRAG: Tool = Tool::new(
    "drag",
    "Drag an element (ref, selector or name) onto, before or after another (to_ref, to_selector or to_name).",
    "drag e3 --to-ref e5 --position after",
    Run::Page(|actor, call| drag(actor, call).boxed()),
)
.takes(Drag::PARAMS, &[])
.targets(Targets::Always);

async fn drag(actor: &mut Actor, call: Call) -> Result<Answer> {
    let Drag { to_ref, to_selector, to_name, position } = call.parse()?;
    let to = Target::from_arguments("to_", to_ref, to_selector, to_name)?;
    let to = to.ok_or_else(|| Error::Input("drag needs one of to_ref, to_selector and to_name.".into()))?;
    actor.drag(call.required_target()?, &to, position.map(|position| position.0).unwrap_or_default()).await
}

arguments!(Upload {
    paths: Vec<String>,
});

pub const UPLOAD: Tool = Tool::new(
    "upload",
    "Give files to a file input, or to whatever opens a file chooser (ref, selector or name).",
    "upload e6 report.pdf",
    Run::Page(|actor, call| {
        async move { actor.upload(call.required_target()?, &call.parse::<Upload>()?.paths).await }.boxed()
    }),
)
.takes(Upload::PARAMS, &["paths"])
.targets(Targets::Always);

arguments!(Dialog {
    accept: bool,
    /// The answer to a prompt
    text: Option<String>,
});

pub const DIALOG: Tool = Tool::new(
    "dialog",
    "Answer the open alert, confirm, prompt or leave guard. Answers with the effect of the action that it interrupted.",
    "dialog true Taxes",
    Run::Tab(|_, tab, call| dialog(tab, call).boxed()),
)
.takes(Dialog::PARAMS, &["accept", "text"]);

pub fn dialog_answer(call: &Call) -> Result<(bool, Option<String>)> {
    call.parse().map(|Dialog { accept, text }| (accept, text))
}

async fn dialog(tab: &Tab, call: Call) -> Result<Answer> {
    let (accept, text) = dialog_answer(&call)?;
    tab.answer_dialog(accept, text).await
}

arguments!(Wait {
    /// Until this text is shown
    text: Option<String>,
    /// Until this text is not
    text_gone: Option<String>,
    /// Until something visible matches this CSS
    selector: Option<String>,
    /// Until the URL holds this; * stands for anything
    url: Option<String>,
    /// Default 10000
    timeout_ms: Option<usize>,
});

pub const WAIT: Tool = Tool::new(
    "wait",
    "Wait until conditions hold, or with none for what is still loading. Answers with what changed since the last answer.",
    "wait --text Done",
    Run::Page(|actor, call| wait(actor, call).boxed()),
)
.takes(Wait::PARAMS, &[])
.reads();

async fn wait(actor: &mut Actor, call: Call) -> Result<Answer> {
    let Wait { text, text_gone, selector, url, timeout_ms } = call.parse()?;
    let timeout = timeout_ms.map(|ms| Duration::from_millis(ms as u64));
    actor.wait(&Conditions { text, text_gone, selector, url, timeout }).await
}
