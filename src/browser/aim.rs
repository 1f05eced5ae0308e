//! Waits until a target can be used: there, visible, still, enabled and really under the pointer.

use std::time::Duration;

use futures::future::OptionFuture;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::time::{Instant, sleep};

use super::field::Field;
use super::mirror::Look;
use super::target::{Element, Miss, Suits};
use super::{Actor, Target};
use crate::content::tree::{DocId, Key, Line};
use crate::engine::{NodeId, Point};
use crate::error::{Error, Result};

pub const USABLE_WITHIN: Duration = Duration::from_secs(3);
pub const RETRY: Duration = Duration::from_millis(35);

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Purpose {
    Press,
    Hover,
    Type,
}

#[derive(Deserialize)]
#[serde(tag = "state", rename_all = "lowercase")]
enum Sight {
    Ready(Ready),
    Covered {
        cover: Vec<NodeId>,
        hint: String,
    },
    Gone,
    Hidden,
    Disabled,
    Moving,
    /// It is aimed at to type, and takes no text.
    Unfit,
}

#[derive(Deserialize)]
struct Ready {
    point: Point,
    /// It may be on the move, which only a second look can tell.
    unsteady: bool,
    ticked: Option<bool>,
    #[serde(default)]
    scripted: bool,
    field: Option<Box<Field>>,
}

impl Ready {
    fn at(self, element: Element, top: DocId) -> Aimed {
        let Self { point, ticked, scripted, field, .. } = self;
        Aimed { in_frame: element.key.doc != top, element, point, ticked, scripted, field }
    }
}

pub struct Aimed {
    pub element: Element,
    pub point: Point,
    pub ticked: Option<bool>,
    pub in_frame: bool,
    /// The engine's own pointer cannot reach it.
    pub scripted: bool,
    /// What would take the text, when aiming to type.
    pub field: Option<Box<Field>>,
}

enum Obstacle {
    Miss(Miss),
    Sight(Element, DocId, Sight),
}

impl Obstacle {
    fn may_pass(&self) -> bool {
        match self {
            Self::Miss(miss) => miss.may_pass(),
            Self::Sight(.., sight) => !matches!(sight, Sight::Unfit),
        }
    }
}

impl Actor {
    /// Waits until the target is exactly one element, whether or not it can be pointed at.
    pub(super) async fn locate(&mut self, target: &Target, suits: Suits) -> Result<Element> {
        let deadline = Instant::now() + USABLE_WITHIN;
        let mut look = Look { arming: true, ..Look::default() };
        loop {
            match self.find(target, suits, look).await? {
                Ok(element) => return Ok(element),
                Err(miss) if !miss.may_pass() || Instant::now() >= deadline => {
                    return Err(self.word_miss(target, miss));
                }
                Err(_) => sleep(RETRY).await,
            }
            look = Look { thorough: true, ..Look::default() };
        }
    }

    /// Waits until `found`, which is what `target` led to, is ready for the pointer. Each further try
    /// finds the target again, since scrolling can put another row into the same element.
    /// `part` aims at that node of `found` instead.
    pub(super) async fn aim(
        &mut self,
        target: &Target,
        found: Element,
        part: Option<NodeId>,
        suits: Suits,
        purpose: Purpose,
    ) -> Result<Aimed> {
        let started = Instant::now();
        let whole = found.key;
        let (mut first, mut earlier, mut scroll) = (Some(found), None::<Point>, None);
        for attempt in 0.. {
            let found = match first.take() {
                Some(element) => Ok(element),
                None => {
                    self.find(target, suits, Look { thorough: attempt % 8 == 2, ..Look::default() }).await?
                }
            };
            let obstacle = match found {
                Err(miss) => Obstacle::Miss(miss),
                Ok(element) => {
                    let key = Key {
                        node: part.filter(|_| element.key == whole).unwrap_or(element.key.node),
                        ..element.key
                    };
                    let (doc, sight) = self.sight(key, &element.words, purpose, scroll.take()).await?;
                    if let Sight::Ready(ready) = sight {
                        // Something that pulses for ever is as still as it will get.
                        let leeway = if started.elapsed() < Duration::from_secs(1) { 0.5 } else { 4.0 };
                        let is_near = |earlier: Point| earlier.distance(ready.point) <= leeway;
                        if earlier.replace(ready.point).map_or(!ready.unsteady, is_near) {
                            return Ok(ready.at(element, self.mirror.top.id));
                        }
                        Obstacle::Sight(element, doc, Sight::Moving)
                    } else {
                        // A frame above hid the point. Scrolling reaches it a little later.
                        scroll = (doc != key.doc && attempt % 3 == 0).then_some(attempt / 3);
                        earlier = earlier.or(scroll.map(|_| Point { x: -99.0, y: -99.0 }));
                        Obstacle::Sight(element, doc, sight)
                    }
                }
            };
            if started.elapsed() >= USABLE_WITHIN || !obstacle.may_pass() {
                return Err(self.word_obstacle(target, obstacle).await);
            }
            sleep(RETRY).await;
        }
        Err(Error::Stale)
    }

    pub(super) async fn find_and_aim(&mut self, target: &Target, purpose: Purpose) -> Result<Aimed> {
        let suits: Suits = if purpose == Purpose::Type { Line::takes_text } else { |_| true };
        // A ref is mostly good and in view, so a glance at it leaves right behind the survey that checks it.
        let (top, surveys) = (self.mirror.top.id, self.mirror.top.seen.number);
        let known = match target {
            Target::Ref(number) => {
                self.refs.get(*number).map(|record| record.key).filter(|key| key.doc == top)
            }
            _ => None,
        };
        let glance = known.map(|key| self.ask(top, "glance", json!({"node": key.node, "purpose": purpose})));
        let (found, glance) = futures::join!(self.locate(target, suits), OptionFuture::from(glance));
        let element = found?;
        let is_fresh = known == Some(element.key) && self.mirror.top.seen.number == surveys + 1;
        match glance {
            Some(Ok(Sight::Ready(ready))) if is_fresh && !ready.unsteady => Ok(ready.at(element, top)),
            _ => self.aim(target, element, None, suits, purpose).await,
        }
    }

    /// Looks from the element's own frame up to the top. Gives the document that had the last word.
    async fn sight(
        &mut self,
        key: Key,
        words: &str,
        purpose: Purpose,
        scroll: Option<u32>,
    ) -> Result<(DocId, Sight)> {
        let gone_if_stale =
            |outcome| if matches!(outcome, Err(Error::Stale)) { Ok(Sight::Gone) } else { outcome };
        let options = json!({"node": key.node, "purpose": purpose, "words": words, "scroll": scroll});
        let mut sight = gone_if_stale(self.ask(key.doc, "checkActionability", options).await)?;
        let mut doc = key.doc;
        for (above, frame, owner) in self.mirror.route(key.doc).map(|route| route.owners).unwrap_or_default()
        {
            let Sight::Ready(inner) = sight else { break };
            doc = above;
            sight = match gone_if_stale(
                self.world.call(&frame, "lift", json!({"owner": owner, "point": inner.point})).await,
            )? {
                Sight::Ready(Ready { point, unsteady, .. }) => {
                    Sight::Ready(Ready { point, unsteady: unsteady || inner.unsteady, ..inner })
                }
                other => other,
            };
        }
        Ok((doc, sight))
    }

    /// Takes points from a document's viewport to the top one.
    pub(super) async fn lift_all(&mut self, doc: DocId, mut points: Vec<Point>) -> Result<Vec<Point>> {
        for (_, frame, owner) in self.mirror.route(doc)?.owners {
            points = self.world.call(&frame, "liftAll", json!({"owner": owner, "points": points})).await?;
        }
        Ok(points)
    }

    async fn word_obstacle(&mut self, target: &Target, obstacle: Obstacle) -> Error {
        let (element, doc, sight) = match obstacle {
            Obstacle::Miss(miss) => return self.word_miss(target, miss),
            Obstacle::Sight(element, doc, sight) => (element, doc, sight),
        };
        let why = match sight {
            Sight::Covered { cover, hint } => {
                format!("is covered. Dismiss the cover first:{}", self.list_cover(doc, &cover, &hint).await)
            }
            Sight::Disabled => "is disabled. The page may want something else done first.".into(),
            Sight::Hidden => "is not visible. Open what holds it first: a menu, a tab or a section.".into(),
            Sight::Unfit => "is no text field. If clicking it opens one, click it first.".into(),
            Sight::Gone => "has left the page. Take a snapshot.".into(),
            Sight::Moving | Sight::Ready(_) => "keeps moving. Try again, or click by x and y.".into(),
        };
        Error::Refused(format!("Nothing was done: {} {why}", element.label))
    }

    /// The cover and its controls. `chain` runs from the cover down to what the pointer would hit.
    async fn list_cover(&mut self, doc: DocId, chain: &[NodeId], hint: &str) -> String {
        let keys: Vec<_> = chain.iter().map(|&node| Key { doc, node }).collect();
        let Some(&outer) = keys.first() else { return String::new() };
        let _ = self.mirror.reveal(outer).await;
        let outline = self.outline();
        let key = keys.iter().copied().find(|key| outline.spans.contains_key(key)).unwrap_or(outer);
        let span = outline.spans.get(&key).cloned().unwrap_or_default();
        let own = outline.index_of(key);
        let controls = span.filter(|&index| outline.lines[index].actionable && Some(index) != own).take(8);
        self.list_element(key, hint) + &self.list_lines(controls).replace('\n', "\n  ")
    }
}
