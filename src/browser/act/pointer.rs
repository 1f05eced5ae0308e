//! Clicking and hovering.

use std::pin::pin;

use futures::future::{Either, select};
use serde::Deserialize;
use serde_json::json;
use tokio::time::{Instant, sleep};

use crate::browser::aim::{Aimed, Purpose, RETRY, USABLE_WITHIN};
use crate::browser::mirror::Look;
use crate::browser::reaction::Action;
use crate::browser::{Actor, Answer, Target, keys};
use crate::content::tree::Key;
use crate::engine::{Abilities, Button, Input, Modifiers, NodeId, Point, Press};
use crate::error::{Error, Result};

pub(super) const UNTRUSTED: &str = "this engine's input cannot reach it, so the page got untrusted events";

pub enum Spot {
    Target(Target),
    Point(Point),
}

#[derive(Clone, Copy, Default)]
pub struct Click {
    pub button: Button,
    /// Clicks after the first.
    pub repeats: u32,
    pub modifiers: Modifiers,
    pub checked: Option<bool>,
}

/// What the page saw of a press.
#[derive(Default, Deserialize)]
struct Verdict {
    hovered: bool,
    pressed: bool,
    released: bool,
    /// It began on something else, and was kept from the page.
    blocked: bool,
    /// It began on something else, too late to be kept from the page.
    strayed: bool,
}

#[derive(Deserialize)]
struct Under {
    chain: Vec<NodeId>,
    disabled: bool,
}

impl Click {
    pub fn with_modifiers(self, names: &[String]) -> Result<Self> {
        Ok(Self { modifiers: keys::modifiers(names)?, ..self })
    }

    fn events(self, at: Point) -> Vec<Input> {
        let held = |down| keys::hold(self.modifiers, down).into_iter().map(Input::Key);
        let press = |count| Press { at, button: self.button, count, modifiers: self.modifiers };
        let clicks =
            (1..=self.repeats + 1).flat_map(|count| [Input::Down(press(count)), Input::Up(press(count))]);
        [Input::Move(at)].into_iter().chain(held(true)).chain(clicks).chain(held(false)).collect()
    }

    fn verb(self) -> &'static str {
        match (self.button, self.repeats) {
            (Button::Right, _) => "right-clicked",
            (Button::Middle, _) => "middle-clicked",
            (Button::Left, 0) => "clicked",
            (Button::Left, 1) => "double-clicked",
            (Button::Left, _) => "triple-clicked",
        }
    }
}

fn state_word(checked: bool) -> &'static str {
    if checked { "checked" } else { "unchecked" }
}

impl Actor {
    pub async fn click(&mut self, spot: Spot, click: Click) -> Result<Answer> {
        match spot {
            Spot::Target(target) => self.click_target(&target, click).await,
            Spot::Point(point) => self.click_point(point, click).await,
        }
    }

    async fn click_target(&mut self, target: &Target, click: Click) -> Result<Answer> {
        // A busy browser can spend all of the time on the first try.
        let mut first_miss = None;
        let (aimed, mut action, verdict) = loop {
            let mut aimed = self.find_and_aim(target, Purpose::Press).await?;
            // The mouse of such an engine carries no modifiers.
            aimed.scripted |= click.modifiers != Modifiers::default() && !self.world.can(Abilities::LAYOUT);
            let label = &aimed.element.label;
            match (click.checked, aimed.ticked) {
                (Some(_), None) => {
                    return Err(Error::Refused(format!(
                        "Nothing was done: {label} cannot be checked. Leave out checked."
                    )));
                }
                (Some(wanted), Some(now)) if wanted == now => {
                    return Ok(format!("{label} is already {}; nothing changed", state_word(now)).into());
                }
                _ => {}
            }
            if aimed.scripted {
                let mut action = Action::on(self.begin_action(), click.verb(), &aimed.element);
                self.point(&aimed, Some(click)).await?;
                action.notes.push(UNTRUSTED.into());
                self.await_reaction(&mut action).await?;
                break (aimed, action, None);
            }
            if !aimed.in_frame || self.pointer_arrives(&aimed).await? {
                let mut action = Action::on(self.begin_action(), click.verb(), &aimed.element);
                self.point(&aimed, Some(click)).await?;
                let verdict = self.judge_press(aimed.element.key, &mut action).await?;
                if !verdict.as_ref().is_some_and(|verdict| verdict.blocked) {
                    break (aimed, action, verdict);
                }
            }
            if first_miss.get_or_insert_with(Instant::now).elapsed() >= USABLE_WITHIN {
                return Err(Error::Refused(format!(
                    "Nothing was done: something else comes under the pointer whenever it nears {label}."
                )));
            }
            sleep(RETRY).await;
        };
        let (key, label) = (aimed.element.key, &aimed.element.label);
        if verdict.as_ref().is_some_and(|verdict| verdict.strayed) {
            return self
                .tell_failure(format!("Something came in front of {label}, and got the click."), action);
        }
        if let Some(verdict) = verdict.filter(|verdict| !verdict.released)
            && !self.had_effect(&action)
        {
            let why = if verdict.pressed {
                "moved away between press and release"
            } else {
                "did not get the click"
            };
            return self.tell_failure(format!("{label} {why}. Try again."), action);
        }
        if let Some(wanted) = click.checked
            && let Some(Some(now)) = self
                .unless_leaving(self.ask::<Option<bool>>(key.doc, "isTicked", json!({"node": key.node})))
                .await?
            && now != wanted
            && self.mirror.outline.spans.contains_key(&key)
        {
            return self
                .tell_failure(format!("{label} was clicked, but is still {}.", state_word(now)), action);
        }
        if self.mirror.outline.line_of(key).is_some_and(|line| !line.options.is_empty()) {
            self.page.input(&super::typist::chord("Escape")?).await?;
            action.notes.push("to choose one of its options, use select".into());
        }
        self.tell(action)
    }

    /// Asks what the page saw of the press and awaits its reaction together. A blocked press has none.
    async fn judge_press(&mut self, key: Key, action: &mut Action) -> Result<Option<Verdict>> {
        let asking = self.unless_leaving(self.ask::<Verdict>(key.doc, "pressVerdict", json!({})));
        match select(pin!(asking), pin!(self.await_reaction(action))).await {
            Either::Left((Ok(Some(verdict)), _)) if verdict.blocked => Ok(Some(verdict)),
            Either::Left((verdict, reacting)) => reacting.await.and(verdict),
            Either::Right((reacted, asking)) => reacted.and(asking.await),
        }
    }

    /// Moves the pointer to the element, and clicks if asked to.
    pub(super) async fn point(&mut self, aimed: &Aimed, click: Option<Click>) -> Result<()> {
        if !aimed.scripted {
            return self
                .page
                .input(
                    &click.map_or_else(|| vec![Input::Move(aimed.point)], |click| click.events(aimed.point)),
                )
                .await;
        }
        let Click { button, repeats, modifiers: held, .. } = click.unwrap_or_default();
        let init = json!({"button": button as u8, "altKey": held.alt, "ctrlKey": held.control, "metaKey": held.meta, "shiftKey": held.shift});
        let key = aimed.element.key;
        let options = json!({"node": key.node, "clicks": click.map_or(0, |_| repeats + 1), "init": init});
        self.unless_leaving(self.ask::<()>(key.doc, "pointByScript", options)).await.map(drop)
    }

    /// The browser routes input to a frame by its last drawing, which can lag behind a scroll.
    async fn pointer_arrives(&mut self, aimed: &Aimed) -> Result<bool> {
        for _ in 0..5 {
            self.page.input(&[Input::Move(aimed.point)]).await?;
            if self
                .ask::<Verdict>(aimed.element.key.doc, "pressVerdict", json!({}))
                .await
                .is_ok_and(|verdict| verdict.hovered)
            {
                return Ok(true);
            }
            sleep(RETRY).await;
        }
        Ok(false)
    }

    async fn click_point(&mut self, point: Point, click: Click) -> Result<Answer> {
        self.world.require(Abilities::LAYOUT)?;
        self.look(Look { arming: true, ..Look::default() }).await?;
        let (doc, place) = (self.mirror.top.id, format!("({}, {})", point.x, point.y));
        let Some(under) = self.ask::<Option<Under>>(doc, "under", json!({"point": point})).await? else {
            return Err(Error::Input(format!(
                "x and y {place} lie outside the viewport. They count CSS pixels from its top left corner."
            )));
        };
        let outline = self.outline();
        let subject = under
            .chain
            .iter()
            .take(4)
            .map(|&node| Key { doc, node })
            .find(|&key| outline.line_of(key).is_some());
        let on =
            subject.and_then(|key| self.label(key)).map(|label| format!(" on {label}")).unwrap_or_default();
        if under.disabled {
            return Err(Error::Refused(format!("Nothing was done: {place} is{on}, which is disabled.")));
        }
        let action = Action {
            subject,
            ..Action::new(self.begin_action(), format!("{} at {place}{on}", click.verb()))
        };
        self.page.input(&click.events(point)).await?;
        self.conclude(action).await
    }

    pub async fn hover(&mut self, target: &Target) -> Result<Answer> {
        let aimed = self.find_and_aim(target, Purpose::Hover).await?;
        let mut action = Action::on(self.begin_action(), "hovered over", &aimed.element);
        if !self.world.can(Abilities::LAYOUT) {
            action.notes.push("scripts were told, but this engine applies no :hover styles".into());
        }
        self.point(&aimed, None).await?;
        // Tooltips wait longer than debounced handlers do.
        self.conclude(Action { linger: 2 * action.linger, ..action }).await
    }
}
