//! Bounds on what an agent can reach and see, and the self-test.

mod hosts;
mod proxy;
mod secrets;
mod unseen;
mod verify;
