//! What the tests share.

mod agent;
mod client;
pub mod gaps;
mod site;

use std::time::{Duration, Instant};

pub use self::agent::{Agent, ref_of};
pub use self::client::{Client, LOOPBACK_ONLY, Reply, binary, serving};
pub use self::site::{Route, Site};

/// Makes one test for each engine out of each function, which takes an [`Agent`].
macro_rules! on_every_engine {
    ($($name:ident),* $(,)?) => {
        on_every_engine!(@with_layout $($name)*);
        on_every_engine!(@one lightpanda $($name)*);
    };
    (@with_layout $($name:ident)*) => {
        on_every_engine!(@one chromium $($name)*);
        on_every_engine!(@one firefox $($name)*);
        mod camoufox {
            $(#[test]
            #[ignore = "needs a Camoufox: scripts/test runs it if one is installed or in CAMOUFOX_PATH"]
            fn $name() {
                $crate::harness::Agent::run("camoufox", stringify!($name), super::$name);
            })*
        }
    };
    (@one $engine:ident $($name:ident)*) => {
        mod $engine {
            $(#[test]
            fn $name() {
                $crate::harness::Agent::run(stringify!($engine), stringify!($name), super::$name);
            })*
        }
    };
}

/// As [`on_every_engine`], for behaviour that rests on where things are drawn.
macro_rules! on_engines_with_layout {
    ($($name:ident),* $(,)?) => {
        on_every_engine!(@with_layout $($name)*);
        // scripts/test skips this module by its name when it runs Camoufox's ignored tests.
        mod lightpanda_without_layout {
            $(#[test]
            #[ignore = "rests on where things are drawn, and Lightpanda has no layout"]
            fn $name() {
                $crate::harness::Agent::run("lightpanda", stringify!($name), super::$name);
            })*
        }
    };
}

/// Makes one test for each engine out of each function, which takes the engine's name and starts its own server.
macro_rules! with_every_engine {
    ($($name:ident),* $(,)?) => {
        $(mod $name {
            with_every_engine!(@each $name chromium firefox lightpanda);

            #[test]
            #[ignore = "needs a Camoufox: scripts/test runs it if one is installed or in CAMOUFOX_PATH"]
            fn camoufox() {
                super::$name("camoufox");
            }
        })*
    };
    (@each $name:ident $($engine:ident)*) => {
        $(#[test]
        fn $engine() {
            super::$name(stringify!($engine));
        })*
    };
}

/// Waits for `probe` to give something. The limit only keeps a broken test from hanging.
#[track_caller]
pub fn eventually<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let failure = format!("never happened: {what}");
    let deadline = Instant::now() + Duration::from_secs(if gaps::is_expected(&failure) { 3 } else { 60 });
    loop {
        if let Some(found) = probe() {
            return found;
        }
        assert!(Instant::now() < deadline, "{failure}");
        std::thread::sleep(Duration::from_millis(20));
    }
}
