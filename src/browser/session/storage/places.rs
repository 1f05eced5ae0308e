//! Where a session may have storage, which no browser lists.

use std::collections::VecDeque;

use crate::content::state::Place;

const MAX_PLACES: usize = 1000;

#[derive(Default)]
pub struct Places {
    /// The latest comes last.
    known: VecDeque<Place>,
    has_forgotten: bool,
}

impl Places {
    pub fn note(&mut self, place: Place) {
        self.known.retain(|known| *known != place);
        self.known.push_back(place);
        if self.known.len() > MAX_PLACES {
            // The frames of advertisements must not push out the sites that were opened.
            self.known.remove(self.known.iter().position(Place::is_frame).unwrap_or_default());
            self.has_forgotten = true;
        }
    }

    /// Pages before frames, in case time runs out. Also gives whether there were more.
    pub fn latest_first(&self) -> (Vec<Place>, bool) {
        let mut places: Vec<_> = self.known.iter().rev().cloned().collect();
        places.sort_by_key(Place::is_frame);
        (places, self.has_forgotten)
    }
}
