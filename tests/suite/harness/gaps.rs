//! `known_gaps.txt`: the tests that an engine is expected to fail, each under its reason.

/// One limit of one engine.
pub struct Gap {
    pub engine: &'static str,
    pub reason: &'static str,
    pub tests: Vec<&'static str>,
}

pub fn all() -> Vec<Gap> {
    let mut gaps: Vec<Gap> = Vec::new();
    for line in include_str!("../known_gaps.txt")
        .lines()
        .filter(|line| !line.trim().is_empty() && !line.starts_with('#'))
    {
        match line.strip_prefix("    ") {
            Some(test) => gaps.last_mut().expect("a test before any reason").tests.push(test.trim()),
            None => {
                let (engine, reason) = line.split_once(": ").expect("a line that is no `engine: reason`");
                gaps.push(Gap { engine, reason, tests: Vec::new() });
            }
        }
    }
    gaps
}

pub fn is_known(engine: &str, test: &str) -> bool {
    all().iter().any(|gap| gap.engine == engine && gap.tests.contains(&test))
}
