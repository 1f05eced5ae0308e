//! Waits until a target can be used: there, visible, still, enabled and really under the pointer.

use futures::future::OptionFuture;
use tokio::time::{Instant, sleep};

use super::locator::Miss;
use super::{Element, Locator, Suits, Target};
use crate::browser::failure::{Failure, Obstacle, Result};
use crate::browser::page::Look;
use crate::browser::page::field::Field;
use crate::browser::page::replies::{Actionability, Purpose, Ready};
use crate::content::matching::fold;
use crate::content::tree::{DocId, Key, Line};
use crate::engine::{NodeId, Point};
use crate::error::Error;
use crate::timing::TIMING;

/// A look for what changed without a mutation is dear, so only one try in so many takes it, from the third on.
const TRIES_PER_THOROUGH_LOOK: u32 = 8;
const FIRST_THOROUGH_TRY: u32 = 2;
/// A scroll takes a few tries to reach the frames above, so the next way of scrolling waits that long.
const TRIES_PER_SCROLL: u32 = 3;
/// How far, in pixels, a target may have moved between two looks and count as still.
const STILL: f64 = 0.5;
const STILL_IF_ALWAYS_MOVING: f64 = 4.0;
const COVER_CONTROLS: usize = 8;

/// An element, and a point at which the pointer reaches it.
pub struct Actionable {
    pub element: Element,
    pub point: Point,
    /// A field that was typed into has changed since.
    pub has_altered_value: bool,
    pub in_frame: bool,
    /// The engine's own pointer cannot reach it.
    pub scripted: bool,
    /// What would take the text, when it was checked for typing.
    pub field: Option<Box<Field>>,
}

impl Actionable {
    fn new(element: Element, ready: Ready, top: DocId) -> Self {
        let Ready { point, has_altered_value, scripted, field, option, .. } = ready;
        let element = Element { option: option.or(element.option), ..element };
        Self { in_frame: element.key.doc != top, element, point, has_altered_value, scripted, field }
    }
}

/// What the last look says of the target's motion.
#[derive(Clone, Copy)]
enum LastPlace {
    NotSeen,
    /// It is being scrolled to, so its first point proves nothing.
    Scrolled,
    At(Point),
}

/// Why one try failed.
enum Setback {
    Miss(Miss),
    /// With the document that had the last word.
    Unready(Element, DocId, Actionability),
}

impl Setback {
    fn may_pass(&self) -> bool {
        match self {
            Self::Miss(miss) => miss.may_pass(),
            Self::Unready(.., state) => !matches!(state, Actionability::Unfit | Actionability::Crowded),
        }
    }
}

impl Locator<'_> {
    pub async fn actionable(&mut self, target: &Target, purpose: Purpose) -> Result<Actionable> {
        let suits: Suits = if purpose == Purpose::Type { Line::takes_text } else { |_| true };
        self.actionable_among(target, purpose, suits).await
    }

    pub async fn actionable_among(
        &mut self,
        target: &Target,
        purpose: Purpose,
        suits: Suits,
    ) -> Result<Actionable> {
        // A ref is mostly good and in view, so a glance at it is sent right behind the read that checks it.
        let (top, reads) = (self.tree.top().id, self.tree.top().summary.number);
        let known = match target {
            Target::Ref(number) => self
                .refs
                .get(*number)
                .map(|record| self.tree.outline().current(record.identity))
                .filter(|key| key.doc == top),
            _ => None,
        };
        let glance = known.map(|key| self.tree.in_top().glance(key.node, purpose));
        let (found, glance) = futures::join!(self.locate(target, suits), OptionFuture::from(glance));
        let element = found?;
        let is_fresh = known == Some(element.key) && self.tree.top().summary.number == reads + 1;
        match glance {
            Some(Ok(Actionability::Ready(ready))) if is_fresh && !ready.unsteady => {
                Ok(Actionable::new(element, ready, top))
            }
            _ => self.await_actionable(target, element, None, suits, purpose).await,
        }
    }

    /// Waits until `found`, which is what `target` led to, is ready for the pointer. Each further try
    /// finds the target again, since scrolling can put another row into the same element.
    /// `part` checks that node of `found` instead.
    pub async fn await_actionable(
        &mut self,
        target: &Target,
        found: Element,
        part: Option<NodeId>,
        suits: Suits,
        purpose: Purpose,
    ) -> Result<Actionable> {
        let (started, whole, first) = (Instant::now(), found.key, found.label.clone());
        let (mut found, mut last, mut scroll, mut tries) = (Ok(found), LastPlace::NotSeen, None, 0);
        loop {
            let setback = match found {
                Err(miss) => Setback::Miss(miss),
                Ok(element) => {
                    let node = part.filter(|_| element.key == whole).unwrap_or(element.key.node);
                    let key = Key { node, ..element.key };
                    match self.check(key, &element.words, purpose, scroll.take()).await? {
                        (doc, Actionability::Ready(ready)) => {
                            let is_early = started.elapsed() < TIMING.endless_motion;
                            let leeway = if is_early { STILL } else { STILL_IF_ALWAYS_MOVING };
                            let is_still = match std::mem::replace(&mut last, LastPlace::At(ready.point)) {
                                LastPlace::NotSeen => !ready.unsteady,
                                LastPlace::Scrolled => false,
                                LastPlace::At(earlier) => earlier.distance(ready.point) <= leeway,
                            };
                            if is_still {
                                return Ok(Actionable::new(element, ready, self.tree.top().id));
                            }
                            Setback::Unready(element, doc, Actionability::Moving)
                        }
                        (doc, state) => {
                            let is_hidden_by_frame_above = doc != key.doc;
                            if is_hidden_by_frame_above && tries % TRIES_PER_SCROLL == 0 {
                                scroll = Some(tries / TRIES_PER_SCROLL);
                                if matches!(last, LastPlace::NotSeen) {
                                    last = LastPlace::Scrolled;
                                }
                            }
                            Setback::Unready(element, doc, state)
                        }
                    }
                }
            };
            if started.elapsed() >= TIMING.actionability || !setback.may_pass() {
                return Err(self.explain_setback(target, setback).await);
            }
            sleep(TIMING.actionability_poll).await;
            tries += 1;
            let thorough = tries % TRIES_PER_THOROUGH_LOOK == FIRST_THOROUGH_TRY;
            found = self.find(target, suits, Look { thorough, ..Look::default() }).await?;
            // While the page redraws a target, its name may match only the row or card around it.
            let is_another = |now: &Element| {
                let is_exact =
                    matches!(target.base(), Target::Name(name) if fold(name) == fold(&now.label.name));
                now.key != whole && now.label.role != first.role && now.label.name != first.name && !is_exact
            };
            if matches!(target.base(), Target::Name(_)) && found.as_ref().is_ok_and(is_another) {
                found = Err(Miss::Nothing);
            }
        }
    }

    /// Checks from the element's own frame up to the top. Gives the document that had the last word.
    async fn check(
        &mut self,
        key: Key,
        words: &str,
        purpose: Purpose,
        scroll: Option<u32>,
    ) -> Result<(DocId, Actionability)> {
        let gone_if_stale =
            |outcome| if matches!(outcome, Err(Error::Stale)) { Ok(Actionability::Gone) } else { outcome };
        let own = self.tree.in_document(key.doc).check_actionability(key.node, purpose, words, scroll);
        let (mut doc, mut state) = (key.doc, gone_if_stale(own.await)?);
        for (above, frame, owner) in self.tree.route(key.doc).map(|route| route.owners).unwrap_or_default() {
            let Actionability::Ready(inner) = state else { break };
            doc = above;
            state = match gone_if_stale(self.tree.helper().in_frame(&frame).lift(owner, inner.point).await)? {
                Actionability::Ready(Ready { point, unsteady, .. }) => {
                    Actionability::Ready(Ready { point, unsteady: unsteady || inner.unsteady, ..inner })
                }
                other => other,
            };
        }
        Ok((doc, state))
    }

    async fn explain_setback(&mut self, target: &Target, setback: Setback) -> Failure {
        let (element, doc, state) = match setback {
            Setback::Miss(miss) => return self.explain_miss(target, miss).await.into(),
            Setback::Unready(element, doc, state) => (element, doc, state),
        };
        let obstacle = match state {
            Actionability::Covered { cover, hint } => self.describe_cover(doc, &cover, &hint).await,
            Actionability::Disabled => Obstacle::Disabled,
            Actionability::Hidden => Obstacle::Hidden,
            Actionability::Clipped => Obstacle::Clipped,
            Actionability::Crowded => Obstacle::Crowded,
            Actionability::Unfit => Obstacle::NoTextField,
            Actionability::Gone => Obstacle::Gone,
            Actionability::Moving | Actionability::Ready(_) => Obstacle::Moving,
        };
        obstacle.of(&element.label)
    }

    /// `chain` runs from the cover down to what the pointer would hit.
    async fn describe_cover(&mut self, doc: DocId, chain: &[NodeId], hint: &str) -> Obstacle {
        let keys: Vec<_> = chain.iter().map(|&node| Key { doc, node }).collect();
        let Some(&outer) = keys.first() else {
            return Obstacle::Covered { cover: None, controls: Vec::new() };
        };
        let _ = self.tree.reveal(outer).await;
        let outline = self.tree.outline();
        let key = keys.iter().copied().find(|key| outline.spans.contains_key(key)).unwrap_or(outer);
        let (span, own) = (outline.spans.get(&key).cloned().unwrap_or_default(), outline.index_of(key));
        let controls = span.filter(|&index| outline.lines[index].actionable && Some(index) != own);
        Obstacle::Covered {
            cover: Some(self.refs.any_element(outline, key, hint)),
            controls: self.refs.candidates(outline, controls.take(COVER_CONTROLS)),
        }
    }
}
