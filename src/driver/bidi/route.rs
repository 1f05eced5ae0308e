//! Firefox keeps input within the process that it was sent to, so the frame for it is chosen here.

use serde::Deserialize;
use serde_json::json;

use super::page::BidiPage;
use super::script::string;
use crate::engine::{FrameId, Point};

const INNER_FRAME: &str = include_str!("js/inner_frame.js");
const MAX_FRAME_DEPTH: usize = 16;

/// The frame that gets some input, and the way from the top viewport into its own.
#[derive(Clone)]
pub(super) struct InputRoute {
    pub frame: FrameId,
    mappings: Vec<FrameMapping>,
}

/// From a viewport into that of a frame in it: `from` lands on `to`, and the rest is per pixel.
#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
struct FrameMapping {
    from: Point,
    to: Point,
    across: Point,
    down: Point,
    size: Point,
    is_foreign: bool,
}

impl InputRoute {
    /// Firefox refuses a point outside the frame, where a drag can lead.
    pub fn place(&self, at: Point) -> Point {
        self.mappings.iter().fold(at, |at, FrameMapping { from, to, across, down, size, .. }| {
            let (x, y) = (at.x - from.x, at.y - from.y);
            Point {
                x: (to.x + x * across.x + y * down.x).min(size.x - 1.0).max(0.0),
                y: (to.y + x * across.y + y * down.y).min(size.y - 1.0).max(0.0),
            }
        })
    }
}

impl BidiPage {
    /// Finds the frame under a point, or without one the frame that has the focus.
    pub(super) async fn route(&self, at: Option<Point>) -> InputRoute {
        let mut reached = InputRoute { frame: self.id.clone(), mappings: Vec::new() };
        let mut chosen = reached.clone();
        for _ in 0..MAX_FRAME_DEPTH {
            if !self.registry(|registry| registry.has_frames(&reached.frame)) {
                break;
            }
            let point = string(json!(at.map(|at| reached.place(at))).to_string());
            let found = self.run(&reached.frame, INNER_FRAME, json!([point])).await.unwrap_or_default();
            let [window, mapping] = &found.value.into_list()[..] else { break };
            let mapping = serde_json::from_str::<FrameMapping>(mapping.value.text().unwrap_or_default());
            let (Some(frame), Ok(mapping)) = (window.window_context(), mapping) else { break };
            reached.frame = frame;
            reached.mappings.push(mapping.clone());
            // The browser finds its own way into a frame of the same origin.
            if mapping.is_foreign {
                chosen = reached.clone();
            }
        }
        chosen
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_point_is_mapped_through_turned_frames_and_kept_within() {
        let point = |x, y| Point { x, y };
        let quarter_turn = FrameMapping {
            from: point(50.0, 50.0),
            to: point(50.0, 50.0),
            across: point(0.0, -1.0),
            down: point(1.0, 0.0),
            size: point(100.0, 100.0),
            is_foreign: true,
        };
        let route = InputRoute { frame: "inner".into(), mappings: vec![quarter_turn; 2] };
        assert_eq!(route.place(point(40.0, 30.0)), point(60.0, 70.0));
        assert_eq!(route.place(point(900.0, 50.0)), point(0.0, 50.0));
    }
}
