//! Pure code for what a page holds: no browser, no waiting, no files.

pub mod annotate;
pub mod caveat;
pub mod challenge;
pub mod colour;
pub mod hosts;
pub mod image;
pub mod markdown;
pub mod saved_text;
pub mod search;
pub mod state;
pub mod text;
pub mod tree;
pub mod typed_text;

/// The same cases on every run. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` ask for others.
#[cfg(test)]
pub fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    let usual = Config::default();
    let rng_seed = if usual.rng_seed == RngSeed::Random { RngSeed::Fixed(1) } else { usual.rng_seed };
    Config { rng_seed, failure_persistence: None, ..usual }
}
