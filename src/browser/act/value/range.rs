//! Sliders and spin buttons, which are moved by keys, and by the pointer where keys are too slow or unheard.

use tokio::time::{Instant, sleep};

use super::{begin, judged, numbers_in};
use crate::browser::act::pointer::HeldButton;
use crate::browser::act::{Context, keys};
use crate::browser::failure::{Obstacle, Result};
use crate::browser::locate::Element;
use crate::browser::outcome::Action;
use crate::browser::page::FrameHelper;
use crate::browser::page::controls::{RangeReading, Track};
use crate::content::matching::fold;
use crate::content::tree::Key;
use crate::engine::Abilities;
use crate::error::Error;
use crate::timing::TIMING;

/// More key presses than this are slower than a drag.
const MANY_KEYS: f64 = 60.0;
/// How often a held handle is moved to correct its value.
const CORRECTIONS: usize = 8;
const DRAGS: usize = 3;

enum Goal {
    Number(f64),
    /// The number in its words, where that is on another scale than its value, as a percentage or a price is.
    ShownNumber(f64),
    Words(String),
}

fn are_equal(one: f64, other: f64) -> bool {
    (one - other).abs() <= 1e-9 * one.abs().max(1.0)
}

impl Goal {
    fn of(text: &str, start: &RangeReading) -> Result<Self, Obstacle> {
        let is_in_range = |number: f64| {
            start.min.is_none_or(|min| number >= min) && start.max.is_none_or(|max| number <= max)
        };
        let is_bare = text.parse::<f64>().is_ok();
        match (&numbers_in(text)[..], &numbers_in(&start.text)[..]) {
            (&[wanted], &[shown]) if start.now != Some(shown) => Ok(Self::ShownNumber(wanted)),
            (&[wanted], shown) if is_bare || start.text.is_empty() || shown.len() == 1 => {
                if is_in_range(wanted) {
                    Ok(Self::Number(wanted))
                } else {
                    Err(Obstacle::OutOfRange { min: start.min, max: start.max })
                }
            }
            _ if start.text.is_empty() || text.is_empty() => Err(Obstacle::WrongFormat("range".into())),
            _ => Ok(Self::Words(fold(text))),
        }
    }

    /// How much is still to be added.
    fn gap(&self, reading: &RangeReading) -> Option<f64> {
        match self {
            Self::Number(wanted) => Some(wanted - reading.now?),
            Self::ShownNumber(wanted) => Some(wanted - numbers_in(&reading.text).first()?),
            Self::Words(_) => None,
        }
    }

    fn holds(&self, reading: &RangeReading) -> bool {
        match self {
            Self::Number(wanted) => reading.now.is_some_and(|now| are_equal(now, *wanted)),
            Self::ShownNumber(_) => self.gap(reading).is_some_and(|gap| are_equal(gap, 0.0)),
            Self::Words(words) => fold(&reading.text) == *words,
        }
    }
}

struct Slider<'a, 'cx> {
    cx: &'a Context<'cx>,
    key: Key,
    now: RangeReading,
    deadline: Instant,
}

pub(super) async fn set(cx: &mut Context<'_>, element: &Element, key: Key, text: &str) -> Result<Action> {
    let document = cx.tree.in_document(key.doc);
    let start = document.read_range(key.node, false).await?.ok_or(Error::Stale)?;
    let goal = Goal::of(text, &start).map_err(|obstacle| obstacle.of(&element.label))?;
    let action = begin(cx, element);
    if !goal.holds(&start) {
        // An engine that gives one tab the focus at a time does so with any input.
        cx.send(&[]).await?;
        let now = document.read_range(key.node, true).await?.ok_or(Error::Stale)?;
        Slider { cx, key, now, deadline: Instant::now() + TIMING.slider_limit }.reach(&goal).await?;
    }
    let action = cx.settled(action).await?;
    let key = action.drawn_as(key, cx.tree);
    Ok(match cx.tree.tab().unless_leaving(document.read_range(key.node, false)).await?.flatten() {
        Some(end) if end.now.is_some() || !end.text.is_empty() => {
            let number = end.now.map(|now| now.to_string()).filter(|_| end.text.is_empty());
            judged(action, goal.holds(&end), number.unwrap_or(end.text.clone()))
        }
        _ => action.unread(),
    })
}

impl Slider<'_, '_> {
    fn document(&self) -> FrameHelper {
        self.cx.tree.in_document(self.key.doc)
    }

    /// Reads until the value has changed. False if it does not.
    async fn await_change(&mut self) -> Result<bool> {
        let (deadline, before) =
            (Instant::now() + TIMING.typing_catch_up, (self.now.now, self.now.text.clone()));
        loop {
            let Some(now) = self.document().read_range(self.key.node, false).await? else { return Ok(false) };
            self.now = now;
            let has_changed = (self.now.now, &self.now.text) != (before.0, &before.1);
            if has_changed || Instant::now() >= deadline {
                return Ok(has_changed);
            }
            sleep(TIMING.typing_poll).await;
        }
    }

    /// Presses the arrow so many times, the other one for a negative count. False if the value stays.
    async fn step(&mut self, count: f64) -> Result<bool> {
        if !self.now.held || Instant::now() >= self.deadline {
            return Ok(false);
        }
        let arrows = if self.now.upright { ["ArrowDown", "ArrowUp"] } else { ["ArrowLeft", "ArrowRight"] };
        self.cx.send(&keys::repeated(arrows[usize::from(count > 0.0)], count.abs() as usize)?).await?;
        self.await_change().await
    }

    async fn reach(&mut self, goal: &Goal) -> Result<()> {
        match *goal {
            Goal::Words(_) => return self.search(goal).await,
            Goal::Number(wanted) if self.now.native => return self.set_native(goal, wanted).await,
            _ => {}
        }
        self.by_keys(goal, true).await?;
        // The pointer may reach what lies between two steps of the keys, and some pages tell a value only when it lets go.
        for _ in 0..DRAGS {
            let before = self.now.now;
            if !goal.holds(&self.now) && Instant::now() < self.deadline {
                self.by_pointer(goal).await?;
            }
            if self.now.now == before {
                break;
            }
        }
        self.by_keys(goal, false).await
    }

    /// The last step is a real key, since many pages take the value only when a gesture ends.
    async fn set_native(&mut self, goal: &Goal, wanted: f64) -> Result<()> {
        let (document, node) = (self.document(), self.key.node);
        let step = self.now.step.filter(|_| self.cx.tree.helper().can(Abilities::LAYOUT));
        // A page that handles the key itself goes by the value that it has been told of.
        for (step, quietly) in step.into_iter().flat_map(|step| [(step, true), (step, false)]) {
            let direction = if self.now.min.is_some_and(|min| wanted - step < min) { -1.0 } else { 1.0 };
            document.move_range(node, wanted - direction * step, quietly).await?;
            self.await_change().await?;
            self.step(direction).await?;
            if goal.holds(&self.now) {
                break;
            }
        }
        if !goal.holds(&self.now) {
            document.move_range(node, wanted, false).await?;
        }
        Ok(document.release_range(node).await?)
    }

    /// Brings it as near as its steps allow. With `may_give_up`, a long way is not gone.
    async fn by_keys(&mut self, goal: &Goal, may_give_up: bool) -> Result<()> {
        // An empty spin button has no value until it is first stepped.
        if self.now.now.is_none() && self.now.text.is_empty() && !self.step(1.0).await? {
            return Ok(());
        }
        let (mut stride, mut most, mut was_last) = (None::<f64>, MANY_KEYS, false);
        while let Some(gap) = goal.gap(&self.now).filter(|_| !goal.holds(&self.now)) {
            let steps = stride.map_or(gap.signum(), |stride| gap / stride);
            // Steps need not be of one size, so the last one is tried although it seems too long.
            let is_last = steps.abs() < 0.5 || most < 1.0;
            if (is_last && was_last) || (may_give_up && steps.abs() > MANY_KEYS && self.now.track.is_some()) {
                break;
            }
            let count = if is_last { steps.signum() } else { steps.round().clamp(-most, most) };
            // At its end, a slider that runs the other way does not answer the first key.
            let count = match self.step(count).await? {
                true => count,
                false if stride.is_none() && self.step(-count).await? => -count,
                false => break,
            };
            was_last |= is_last;
            let Some(left) = goal.gap(&self.now).filter(|left| *left != gap) else { continue };
            stride = Some((gap - left) / count);
            if is_last && left.abs() > gap.abs() {
                self.step(-count).await?;
            } else if left * gap < 0.0 {
                most = (most / 2.0).floor();
            }
        }
        Ok(())
    }

    async fn by_pointer(&mut self, goal: &Goal) -> Result<()> {
        let RangeReading { track: Some(Track { ends, grip }), min, max, now: Some(now), .. } = self.now
        else {
            return Ok(());
        };
        let (min, max) = (min.unwrap_or(0.0), max.unwrap_or(100.0));
        let points = self.cx.tree.lift_points(self.key.doc, ends.into_iter().chain(grip).collect()).await?;
        let (&[start, end, ..], Some(gap)) = (&points[..], goal.gap(&self.now)) else { return Ok(()) };
        // A place on the track is a share of its length. Each move learns from the last two.
        let mut last = ((now - min) / (max - min), gap);
        let mut share = match *goal {
            Goal::Number(wanted) => (wanted - min) / (max - min),
            _ => last.0 + 0.1_f64.copysign(gap),
        };
        if !share.is_finite() {
            return Ok(());
        }
        let grip = points.get(2).copied().unwrap_or(start.toward(end, share.clamp(0.01, 0.99)));
        let mut button = HeldButton::grab(self.cx, grip).await?;
        for _ in 0..CORRECTIONS {
            button.move_to(start.toward(end, share.clamp(-0.02, 1.02)), 2).await?;
            self.await_change().await?;
            let Some(gap) = goal.gap(&self.now).filter(|_| !goal.holds(&self.now)) else { break };
            let next = share - gap * (share - last.0) / (gap - last.1);
            if !next.is_finite() {
                break;
            }
            (last, share) = ((share, gap), next);
        }
        button.let_go().await?;
        if !goal.holds(&self.now) {
            self.await_change().await?;
        }
        self.now = self.document().read_range(self.key.node, true).await?.ok_or(Error::Stale)?;
        Ok(())
    }

    /// Steps through the values for one in these words, and goes back if there is none.
    async fn search(&mut self, goal: &Goal) -> Result<()> {
        let start = self.now.now;
        for direction in [1.0, -1.0] {
            while !goal.holds(&self.now) && self.step(direction).await? {}
        }
        if let Some(start) = start.filter(|_| !goal.holds(&self.now)) {
            self.deadline = Instant::now() + TIMING.slider_limit;
            self.by_keys(&Goal::Number(start), false).await?;
        }
        Ok(())
    }
}
