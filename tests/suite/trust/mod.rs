//! Bounds on what an agent can reach and see, and the self-test.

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

mod hosts;
mod proxy;
mod secrets;
mod verify;
