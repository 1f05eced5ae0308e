//! Makes sense of the output of a browser that did not start.

const SHOWN_LINES: usize = 8;
const SHOWN_LINE_CHARS: usize = 400;

/// Lines that healthy browsers print too, and the stack dump that buries a fatal message.
const NOISE: &[&str] = &["dbus", "cpufreq", "devtools listening", "[end of stack trace]"];

/// Signs in the browser's output, in lower case, and what to do about them.
const REMEDIES: &[(&[&str], &str)] = &[
    (
        &["error while loading shared libraries", "library not loaded"],
        "A system library is missing: install it, or install the browser with the system's package manager.",
    ),
    (
        &["missing x server", "cannot open display", "no display", "failed to connect to wayland"],
        "There is no display: leave out --headed, or set DISPLAY (`xvfb-run` provides one).",
    ),
    (
        &["singleton", "appears to be in use", "existing browser session", "already running"],
        "Another browser is using this profile: close it, choose another --profile, or attach to it with \
         --cdp-url.",
    ),
    (
        &["no usable sandbox", "suid sandbox", "new namespace", "without --no-sandbox"],
        "The browser's sandbox cannot start here: allow unprivileged user namespaces or install the \
         sandbox helper (Debian: chromium-sandbox). For pages that you trust, there is \
         --browser-arg=--no-sandbox.",
    ),
    (
        &["non-default data directory"],
        "Chrome does not let its everyday profile be driven this way: choose another --profile, or turn on \
         chrome://inspect/#remote-debugging and attach with --cdp-url.",
    ),
    (&["snap to be installed"], "This is only a stub for a snap: install that, or another browser."),
    (&["no space left"], "The disk is full: free some space, or set TMPDIR to a folder on another."),
];

/// What the browser said, and what to do.
pub(super) fn explain(output: &str) -> String {
    let said = match useful_lines(output).join("\n  ") {
        lines if lines.is_empty() => "It printed nothing.".to_owned(),
        lines => format!("It said:\n  {lines}"),
    };
    format!("{said}\n{}", remedy(output))
}

fn useful_lines(output: &str) -> Vec<String> {
    let is_stack_dump = |line: &str| line.starts_with('#') || line.contains(": 0000");
    let is_noise = |line: &str| NOISE.iter().any(|noise| line.to_lowercase().contains(noise));
    let useful = output
        .lines()
        .map(str::trim)
        .filter(|line| !(line.is_empty() || is_stack_dump(line) || is_noise(line)));
    let printable = |line: &str| line.chars().filter(|c| !c.is_control()).take(SHOWN_LINE_CHARS).collect();
    let mut lines: Vec<String> = useful.rev().take(SHOWN_LINES).map(printable).collect();
    lines.reverse();
    lines.dedup();
    lines
}

fn remedy(output: &str) -> &'static str {
    let output = output.to_lowercase();
    REMEDIES.iter().find(|(signs, _)| signs.iter().any(|sign| output.contains(sign))).map_or(
        "Check that it is a working browser that no other program is running with this profile, or name \
         another with --browser-path.",
        |(_, remedy)| remedy,
    )
}
