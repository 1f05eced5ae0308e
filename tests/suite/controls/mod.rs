//! Controls as component libraries draw them: an action succeeds only when its goal holds.

mod aiming;
mod dragging;
mod lists;
mod reading;
mod scrolling;
mod text;
mod values;
