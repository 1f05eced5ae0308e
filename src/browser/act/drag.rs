//! Dragging, for native drag and drop and for pages that follow the pointer themselves.

use std::sync::Arc;

use serde_json::json;

use super::pointer::UNTRUSTED;
use crate::browser::aim::{Purpose, RETRY};
use crate::browser::reaction::Action;
use crate::browser::settle::Pulse;
use crate::browser::{Actor, Answer, Target};
use crate::content::tree::Key;
use crate::engine::{Abilities, Input, Page, Point};
use crate::error::{Error, Result};

/// Far enough for a page to see that a drag has begun.
const THRESHOLD: f64 = 12.0;
/// The last stretch is taken in small steps: a sortable list decides at each neighbour's middle.
const APPROACH: f64 = 48.0;

const DWELL_TURNS: u32 = 24;

#[derive(Clone, Copy, Default)]
pub enum Position {
    #[default]
    Onto,
    Before,
    After,
}

impl Position {
    fn word(self) -> &'static str {
        match self {
            Self::Onto => "onto",
            Self::Before => "before",
            Self::After => "after",
        }
    }
}

/// The held button. It is let go however the call ends.
struct Grip {
    page: Arc<dyn Page>,
    at: Option<Point>,
}

impl Grip {
    async fn move_to(&mut self, to: Point, steps: u32) -> Result<()> {
        let from = self.at.unwrap_or(to);
        for step in 1..=steps {
            let point = *self.at.insert(from.toward(to, f64::from(step) / f64::from(steps)));
            self.page.input(&[Input::Drag(point)]).await?;
        }
        Ok(())
    }
}

impl Drop for Grip {
    fn drop(&mut self) {
        if let Some(at) = self.at {
            let page = self.page.clone();
            tokio::spawn(async move { page.input(&[Input::Abandon(at)]).await });
        }
    }
}

impl Actor {
    pub async fn drag(&mut self, from: &Target, to: &Target, position: Position) -> Result<Answer> {
        let destination = self.find_and_aim(to, Purpose::Hover).await?.element;
        let source = self.find_and_aim(from, Purpose::Hover).await?;
        let mut action = Action::on(self.begin_action(), "dragged", &source.element);
        action.headline += &format!(" {} {}", position.word(), destination.label);
        if !self.world.can(Abilities::LAYOUT) {
            let (from, to) = (source.element.key, destination.key);
            let possible = from.doc == to.doc && matches!(position, Position::Onto);
            if !possible
                || !self
                    .ask::<bool>(from.doc, "dragByScript", json!({"from": from.node, "to": to.node}))
                    .await?
            {
                return Err(Abilities::LAYOUT.refusal());
            }
            action.notes.push(UNTRUSTED.into());
            return self.conclude(action).await;
        }
        let planned = self.drop_point(destination.key, position).await?;
        let mut grip = Grip { page: self.page.clone(), at: Some(source.point) };
        self.page.input(&[Input::Move(source.point), Input::Grab(source.point)]).await?;
        let toward = |from: Point, to: Point, pixels: f64| {
            from.toward(to, (pixels / from.distance(to).max(1.0)).min(1.0))
        };
        let begun = toward(source.point, planned, THRESHOLD);
        grip.move_to(begun, 3).await?;
        // Lifting an item can shift the others, and the destination may lie off screen.
        self.ask::<bool>(
            destination.key.doc,
            "scrollToNode",
            json!({"node": destination.key.node, "ifNeeded": true}),
        )
        .await?;
        let end = self.drop_point(destination.key, position).await.unwrap_or(planned);
        grip.move_to(toward(end, begun, APPROACH), 6).await?;
        grip.move_to(end, 8).await?;
        self.dwell(&mut grip, end, destination.key).await?;
        grip.at = None;
        self.page.input(&[Input::Drop(end)]).await?;
        self.conclude(action).await
    }

    /// Stays over the destination until the page is still: a list ignores the pointer while it animates a swap.
    async fn dwell(&mut self, grip: &mut Grip, at: Point, destination: Key) -> Result<()> {
        let (mut last, mut calm) = (None, 0);
        for turn in 0..DWELL_TURNS {
            grip.move_to(Point { x: at.x + f64::from(turn % 2), ..at }, 1).await?;
            tokio::time::sleep(RETRY).await;
            let pulse: Pulse = self.ask(destination.doc, "pulse", json!({"frame": false})).await?;
            calm = if last.replace(pulse.changes) == Some(pulse.changes) && !pulse.animating {
                calm + 1
            } else {
                0
            };
            if calm == 2 {
                break;
            }
        }
        Ok(())
    }

    async fn drop_point(&mut self, key: Key, position: Position) -> Result<Point> {
        let point: Option<Point> =
            self.ask(key.doc, "dropPoint", json!({"node": key.node, "position": position.word()})).await?;
        self.lift_all(key.doc, point.into_iter().collect()).await?.pop().ok_or(Error::Stale)
    }
}
