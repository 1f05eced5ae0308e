//! Scrolling.

use std::time::Duration;

use serde::Deserialize;
use serde_json::json;

use crate::browser::mirror::Look;
use crate::browser::reaction::Action;
use crate::browser::{Actor, Answer, Target};
use crate::engine::{Abilities, Input, Point};
use crate::error::{Error, Result};

/// Lists that load more as they are scrolled mostly throttle, and do not debounce.
const LINGER: Duration = Duration::from_millis(160);

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Direction {
    Up,
    #[default]
    Down,
    Left,
    Right,
}

#[derive(Deserialize)]
struct Scrolled {
    distance: f64,
    /// Nothing scrolls by itself, but the page may answer the wheel at this point.
    wheel: Option<Point>,
}

#[derive(Deserialize)]
struct Position {
    at: i64,
    most: i64,
}

impl Actor {
    /// With a target and no more, brings the target into view. Otherwise scrolls what it lies in.
    pub async fn scroll(
        &mut self,
        target: Option<&Target>,
        direction: Option<Direction>,
        amount: Option<usize>,
    ) -> Result<Answer> {
        let element = match target {
            Some(target) => Some(self.locate(target, |_| true).await?),
            None => self.look(Look { arming: true, ..Look::default() }).await.map(|()| None)?,
        };
        let key = element.as_ref().map(|element| element.key);
        let mut doc = key.map_or(self.mirror.top.id, |key| key.doc);
        let sideways = matches!(direction, Some(Direction::Left | Direction::Right));
        let mut action =
            Action { subject: key, linger: LINGER, ..Action::new(self.begin_action(), String::new()) };
        let done = match element {
            Some(element) if direction.is_none() && amount.is_none() => {
                if !self.ask::<bool>(doc, "scrollToNode", json!({"node": element.key.node})).await? {
                    return Err(Error::Refused(format!(
                        "Nothing was done: {} is not visible.",
                        element.label
                    )));
                }
                format!("scrolled to {}", element.label)
            }
            _ => {
                let framed =
                    key.and_then(|key| self.mirror.document(doc)?.child(key.node)).map(|child| child.id);
                doc = framed.unwrap_or(doc);
                let node = key.filter(|_| framed.is_none()).map(|key| key.node);
                let sign = if matches!(direction, Some(Direction::Up | Direction::Left)) { -1 } else { 1 };
                let options = json!({"node": node, "sideways": sideways, "sign": sign, "amount": amount});
                let scrolled = self.ask(doc, "scrollAlong", options).await?;
                self.finish_scroll(scrolled, sideways, doc).await?
            }
        };
        self.await_reaction(&mut action).await?;
        let position = self
            .unless_leaving(self.ask::<Position>(doc, "scrollPosition", json!({"sideways": sideways})))
            .await?;
        action.headline = done + &position.map(|position| position.describe(sideways)).unwrap_or_default();
        if !self.world.can(Abilities::LAYOUT) {
            action.headline =
                "the page was told of a scroll, but this engine has no layout, so there is no position"
                    .into();
        }
        self.tell(action)
    }

    async fn finish_scroll(&mut self, scrolled: Scrolled, sideways: bool, doc: u64) -> Result<String> {
        let Scrolled { distance, wheel } = scrolled;
        if let Some(at) = self.lift_all(doc, wheel.into_iter().collect()).await?.pop() {
            let by = if sideways { Point { x: distance, y: 0.0 } } else { Point { x: 0.0, y: distance } };
            self.page.input(&[Input::Move(at), Input::Wheel { at, by }]).await?;
            return Ok("turned the wheel, as nothing here has a scroll bar".into());
        }
        Ok(if distance == 0.0 {
            "could not scroll further".into()
        } else {
            format!("scrolled {} px", distance.abs())
        })
    }
}

impl Position {
    fn describe(&self, sideways: bool) -> String {
        let (axis, start, end, ahead) = if sideways {
            ("x", "left edge", "right edge", "to the right")
        } else {
            ("y", "top", "bottom", "below")
        };
        let rest = match self.most - self.at.abs() {
            _ if self.most == 0 => return String::new(),
            ..=1 => format!("at the {end}, no more {ahead}"),
            left if self.at == 0 => format!("at the {start}, {left} px more {ahead}"),
            left => format!("{left} px more {ahead}"),
        };
        format!(": {axis}={} of {}, {rest}", self.at, self.most)
    }
}
