//! Drives the `jmcp` binary from outside, against real browsers and pages on loopback.

#![allow(clippy::unwrap_used)]

#[macro_use]
mod harness;

mod acting;
mod browsing;
mod controls;
mod faults;
mod fronts;
mod in_page;
mod serving;
mod settings;
mod shell;
mod trust;
mod web;
