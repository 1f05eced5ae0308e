//! Keeps jmcp's own scripts out of what a page's console says. They run under one name, by which they are known.

/// It does not name jmcp, since a page can read it in the stack of its own errors.
const NAME: &str = "injected-script";

/// The same script or function, with the name in its stack frames.
pub fn named(source: &str) -> String {
    format!("{source}\n//# sourceURL={NAME}\n")
}

pub fn is_own(url: &str) -> bool {
    url == NAME
}

/// A message without the lines of a stack trace that are in those scripts.
pub fn without_own_frames(text: String) -> String {
    if !text.contains(NAME) {
        return text;
    }
    text.lines().filter(|line| !frame_url(line).is_some_and(is_own)).collect::<Vec<_>>().join("\n")
}

/// The URL in Chromium's `at name (url:1:2)` or `at url:1:2`, or in Firefox's `name@url:1:2`.
fn frame_url(line: &str) -> Option<&str> {
    let mut parts = line.trim_end_matches(')').rsplitn(3, ':');
    let is_placed = parts.by_ref().take(2).all(|number| number.parse::<u32>().is_ok());
    let start = parts.next().filter(|_| is_placed)?;
    match start.strip_prefix("    at ") {
        Some(frame) => frame.rsplit(['(', ' ']).next(),
        None => Some(start.rsplit_once('@')?.1),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_frames_in_own_scripts_are_taken_out() {
        let own = "    at injected-script:2:5\n    at Object.apply (injected-script:2:3)\nwrap/<@injected-script:2:5";
        let pages =
            "see injected-script:2:5\n    at go (https://shop.test/injected-script:3:1)\ngo@app.js:3:1";
        assert_eq!(without_own_frames(format!("Error: x\n{own}\n{pages}")), format!("Error: x\n{pages}"));
    }
}
