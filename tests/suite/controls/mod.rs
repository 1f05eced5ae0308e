//! Controls as component libraries draw them: an action succeeds only when its goal holds.

mod aiming;
mod branches;
mod dragging;
mod lists;
mod panes;
mod pickers;
mod reading;
mod scrolling;
mod text;
mod values;
