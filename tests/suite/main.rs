//! Drives the `jmcp` binary from outside, against real browsers and pages on loopback.

#![allow(clippy::unwrap_used)]

#[macro_use]
mod harness;

mod acting;
mod browsing;
mod controls;
mod data;
mod evidence;
mod faults;
mod flows;
mod fronts;
mod guards;
mod in_page;
mod lean;
mod person;
mod serving;
mod settings;
mod shell;
mod systems;
mod trust;
mod web;
