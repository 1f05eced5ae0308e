//! What a person does in the view. Nothing of it is logged.

use serde::Deserialize;
use tokio::time::timeout;

use super::access::{Access, Scope};
use super::frames::Frames;
use crate::browser::act::{character, chord_inputs, modifiers};
use crate::browser::tab::{DialogAnswer, TabFacts, answer_dialog};
use crate::browser::{Session, Tab};
use crate::engine::{Button, Input, Point, Press};
use crate::error::{Error, Result};
use crate::policy::guards::Choice;
use crate::timing::TIMING;

#[derive(Deserialize)]
pub struct Orders {
    tab: String,
    orders: Vec<Order>,
}

/// A point is a share of the picture's width and height. `page/input.js` has the other end.
#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Order {
    Answer { question: String, choice: Choice },
    Take,
    Done,
    Back,
    Reload,
    Dialog { accept: bool, text: Option<String> },
    Move { at: Point },
    Click { at: Point, button: u8, count: u32, held: Vec<String> },
    Grab { at: Point },
    Drag { at: Point },
    Drop { at: Point },
    Wheel { at: Point, by: Point },
    Key { key: String, held: Vec<String> },
    Text { text: String },
}

/// The person's shortcut key is the page's, whichever systems the two are on.
fn held_keys(held: Vec<String>, on_macos: bool) -> Vec<String> {
    let own = if on_macos { "Meta" } else { "Control" };
    held.into_iter().map(|key| if key == "Shortcut" { own.into() } else { key }).collect()
}

/// Also notes what is typed, so that no answer shows it.
fn inputs(order: Order, size: Point, on_macos: bool, session: &Session) -> Result<Vec<Input>> {
    let place = |at: Point| Point {
        x: (at.x.clamp(0.0, 1.0) * size.x).min(size.x - 1.0),
        y: (at.y.clamp(0.0, 1.0) * size.y).min(size.y - 1.0),
    };
    let mut typed = session.typed.lock();
    match &order {
        Order::Text { text } => typed.add(text),
        Order::Key { key, .. } if key == "Backspace" => typed.erase(),
        Order::Move { .. } | Order::Wheel { .. } => {}
        _ => typed.end_run(),
    }
    Ok(match order {
        Order::Move { at } => vec![Input::Move(place(at))],
        Order::Click { at, button, count, held } => {
            let button = [Button::Left, Button::Middle, Button::Right]
                .get(usize::from(button))
                .copied()
                .unwrap_or_default();
            let press = Press {
                at: place(at),
                button,
                count: count.clamp(1, 3),
                modifiers: modifiers(&held_keys(held, on_macos))?,
            };
            vec![Input::Move(press.at), Input::Down(press), Input::Up(press)]
        }
        Order::Grab { at } => vec![Input::Move(place(at)), Input::Grab(place(at))],
        Order::Drag { at } => vec![Input::Drag(place(at))],
        Order::Drop { at } => vec![Input::Drop(place(at))],
        Order::Wheel { at, by } => {
            vec![Input::Wheel { at: place(at), by: Point { x: by.x * size.x, y: by.y * size.y } }]
        }
        // A keyboard has keys that no page is sent, such as those for the volume.
        Order::Key { key, held } => {
            chord_inputs(&[held_keys(held, on_macos), vec![key]].concat().join("+")).unwrap_or_default()
        }
        Order::Text { text } => match text.as_bytes() {
            &[byte @ b' '..=b'~'] => character(byte.into()).into_iter().map(Input::Key).collect(),
            _ => vec![Input::Text(text)],
        },
        Order::Answer { .. }
        | Order::Take
        | Order::Done
        | Order::Back
        | Order::Reload
        | Order::Dialog { .. } => Vec::new(),
    })
}

async fn act(order: Order, session: &Session, tab: &Tab, frames: &Frames) -> Result<()> {
    let (page, state) = (tab.open_page().ok_or(Error::TabClosed)?, tab.state());
    let has_dialog = |facts: &TabFacts| facts.dialogs.current().is_some();
    let work = async {
        match (order, frames.size(tab.id())) {
            (Order::Back, _) => page.traverse(-1).await.map(drop),
            (Order::Reload, _) => page.reload().await,
            (order, Some(size)) => page.input(&inputs(order, size, page.is_on_macos(), session)?).await,
            (_, None) => Ok(()),
        }
    };
    // Input that opens a dialog is not confirmed until that is answered, and input during one would come too late.
    tokio::select! {
        biased;
        () = state.until(|facts| has_dialog(facts) || facts.lost.is_some()) => Ok(()),
        outcome = timeout(TIMING.view_command, work) => match outcome {
            Ok(Err(Error::Stale)) => Ok(()),
            Ok(outcome) => outcome,
            Err(_) => Err(Error::Timeout("The page does not respond.".into())),
        },
    }
}

pub async fn carry_out(access: &Access, frames: &Frames, Orders { tab, orders }: Orders) -> Result<()> {
    for order in orders {
        if let Order::Answer { question, choice } = order {
            access
                .questions()
                .iter()
                .filter(|(_, open)| open.id == question)
                .try_for_each(|(session, _)| session.approvals.answer(&question, choice))?;
            continue;
        } else if access.scope == Scope::Questions {
            return Err(Error::Blocked("This link only answers questions.".into()));
        }
        // The input before may have closed it.
        let Some((session, tab)) = access.tab(&tab) else { return Ok(()) };
        if !matches!(order, Order::Move { .. } | Order::Take) && tab.state().hold().is_some() {
            tab.state().note_person();
        }
        match (order, tab.state().hold()) {
            (Order::Take, None) => session.hand_over(&tab, None),
            (Order::Take, Some(_)) | (Order::Done, None) => {}
            (_, None) => return Err(Error::Blocked("The agent has this tab. Take it over first.".into())),
            (Order::Done, Some(hold)) => session.hand_back(&hold),
            (Order::Dialog { accept, text }, _) => {
                let page = tab.open_page().ok_or(Error::TabClosed)?;
                text.iter().for_each(|text| session.typed.lock().add(&format!("\n{text}\n")));
                answer_dialog(tab.state(), &*page, &DialogAnswer { accept, text }, TIMING.view_command)
                    .await?;
            }
            (order, _) => act(order, &session, &tab, frames).await?,
        }
    }
    Ok(())
}
