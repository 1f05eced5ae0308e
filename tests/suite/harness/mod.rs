//! What the tests share.

mod agent;
pub mod camoufox;
mod client;
pub mod gaps;
mod site;

use std::cell::Cell;
use std::time::{Duration, Instant};

pub use self::agent::{Agent, ref_of};
pub use self::client::{Client, Reply, binary, serving};
pub use self::site::{Route, Site};

/// Makes one test for each engine out of each function, which takes an [`Agent`].
macro_rules! on_every_engine {
    ($($name:ident),* $(,)?) => {
        on_every_engine!(@one chromium $($name)*);
        on_every_engine!(@one camoufox $($name)*);
        on_every_engine!(@one firefox $($name)*);
        on_every_engine!(@one lightpanda $($name)*);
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

/// Makes one test for each engine out of each function, which takes the engine's name and starts its own server.
macro_rules! with_every_engine {
    ($($name:ident),* $(,)?) => {
        $(mod $name {
            with_every_engine!(@each $name chromium firefox lightpanda);

            #[test]
            fn camoufox() {
                if $crate::harness::camoufox::is_there() {
                    super::$name("camoufox");
                }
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

thread_local! {
    /// Short for a test that is expected to fail.
    static PATIENCE: Cell<Duration> = const { Cell::new(Duration::from_secs(60)) };
}

/// Waits for `probe` to give something. The limit only keeps a broken test from hanging.
#[track_caller]
pub fn eventually<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + PATIENCE.get();
    loop {
        if let Some(found) = probe() {
            return found;
        }
        assert!(Instant::now() < deadline, "never happened: {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}
