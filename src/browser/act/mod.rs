//! The actions. Each one does what was asked and tells its effect, or says why not.

mod choose;
mod drag;
mod navigate;
mod pointer;
mod scroll;
mod steps;
mod trial;
mod typing;
mod typist;
mod wait;

pub use self::drag::Position;
pub use self::navigate::Move;
pub use self::pointer::{Click, Spot};
pub use self::scroll::Direction;
pub use self::typing::Typing;
pub use self::wait::Conditions;
