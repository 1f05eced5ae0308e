//! The input of the property tests and the fuzz tests.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

const PIECES: &[&str] = &[
    "\0", "\t", "\n", "\r", " ", "\"", "'", "\\", "#", "%", "%2", "&", "*", ",", ".", "/", ":", ";", "=",
    "@", "[", "]", "{", "}", "{{", "}}", "<", ">", "-1", "1e999", "é", "İ", "☃", "😀", "…", "\u{feff}",
    "\\ud800", "null", "[e1]", "--", "\r\n\r\n",
];

/// One of `samples` with some stretches cut out, repeated or replaced.
pub fn damaged(samples: &'static [&str]) -> impl Strategy<Value = Vec<u8>> {
    let piece = prop_oneof![6 => select(PIECES).prop_map(|piece| Some(piece.into())), 1 => any::<u8>().prop_map(|byte| Some(vec![byte])), 1 => Just(Some(Vec::new())), 1 => Just(None)];
    (select(samples), prop::collection::vec((any::<Index>(), 0usize..12, piece), 0..5)).prop_map(
        |(sample, edits)| {
            let mut bytes = sample.as_bytes().to_vec();
            for (at, length, piece) in edits {
                let start = at.index(bytes.len() + 1);
                let stretch = start..bytes.len().min(start + length * length / 12);
                let piece: Vec<u8> = piece.unwrap_or_else(|| bytes[stretch.clone()].repeat(2));
                bytes.splice(stretch, piece);
            }
            bytes
        },
    )
}

pub fn damaged_text(samples: &'static [&str]) -> impl Strategy<Value = String> {
    damaged(samples).prop_map(|bytes| String::from_utf8_lossy(&bytes).into())
}

/// The same cases on every run. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` ask for others.
pub fn seeded() -> Config {
    let usual = Config::default();
    let rng_seed = if usual.rng_seed == RngSeed::Random { RngSeed::Fixed(1) } else { usual.rng_seed };
    Config { rng_seed, failure_persistence: None, ..usual }
}
