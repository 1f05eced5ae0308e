//! The functions that an exported test gets, each only if it is used. In their files an empty line ends one.

const FILES: [&str; 9] = [
    include_str!("js/steps.js"),
    include_str!("js/actions.js"),
    include_str!("js/recorded.js"),
    include_str!("js/targets.js"),
    include_str!("js/outcome.js"),
    include_str!("js/requests.js"),
    include_str!("js/reading.js"),
    include_str!("js/texts.js"),
    include_str!("js/values.js"),
];

/// What a block declares.
fn name_of(block: &str) -> Option<&str> {
    let declared = |line: &'_ str| {
        ["function ", "async function ", "const "]
            .iter()
            .find(|head| line.starts_with(**head))
            .map(|head| head.len())
    };
    let rest = block.lines().find_map(|line| Some(&line[declared(line)?..]))?;
    rest.split(['(', ' ']).next()
}

/// A property of the same name is no use of it.
fn uses(source: &str, name: &str) -> bool {
    let is_code = |line: &&str| !line.trim_start().starts_with(['/', '*']);
    let is_in = |line: &str| {
        line.match_indices(name).any(|(at, _)| {
            !line[..at].ends_with(|c: char| c.is_alphanumeric() || (c == '.' && !line[..at].ends_with("...")))
                && !line[at + name.len()..].starts_with(|c: char| c.is_alphanumeric())
        })
    };
    source.lines().filter(is_code).any(is_in)
}

/// Those that `source` uses, and those that they use.
pub fn used_by(source: &str) -> String {
    let plain = |block: &str| format!("\n{}", block.trim()).replace("\nexport ", "\n").trim().to_owned();
    let blocks: Vec<_> = FILES.iter().flat_map(|file| file.split("\n\n")).map(plain).collect();
    let (mut is_used, mut unread) = (vec![false; blocks.len()], vec![source]);
    while let Some(code) = unread.pop() {
        for (block, is_used) in blocks.iter().zip(&mut is_used) {
            if !*is_used && name_of(block).is_some_and(|name| uses(code, name)) {
                *is_used = true;
                unread.push(block);
            }
        }
    }
    let used = blocks.iter().zip(is_used).filter(|(_, is_used)| *is_used);
    used.map(|(block, _)| block.as_str()).collect::<Vec<_>>().join("\n\n")
}
