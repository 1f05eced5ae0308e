//! A guess may be shown, but it may not act or prove.

mod generated;
mod inputs;
mod names;
mod rewording;
mod tables;
