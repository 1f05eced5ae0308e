//! Results go to standard output and all else to standard error. Only a terminal gets colour and motion.

use std::io::{IsTerminal, Write};
use std::process::ExitCode;

use clap::builder::styling::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde_json::{Value, json};

use crate::browser::tab::{Count, Meter};
use crate::content::unseen::printable;
use crate::render::json::merged;
use crate::render::{Format, Reply};
use crate::timing::TIMING;

/// False if the reader has gone away, which is no error.
pub fn print(text: &str) -> bool {
    match writeln!(std::io::stdout(), "{text}") {
        Err(cause) if cause.kind() != std::io::ErrorKind::BrokenPipe => {
            complain(&format!("Could not write the result: {cause}."));
            std::process::exit(1)
        }
        outcome => outcome.is_ok(),
    }
}

pub fn complain(text: &str) {
    let _ = writeln!(std::io::stderr(), "jmcp: {}", printable(text.into()));
}

fn painted(text: &str, style: Style) -> String {
    format!("{style}{text}{style:#}")
}

/// Picks out the status line, the mark of each change, and refs.
fn coloured(line: &str) -> String {
    let mark = match line.get(..2) {
        _ if line.starts_with("tab_id=") => return painted(line, Style::new().bold()),
        Some("+ ") => Some(AnsiColor::Green),
        Some("- ") => Some(AnsiColor::Red),
        Some("~ " | "> ") => Some(AnsiColor::Yellow),
        _ => None,
    };
    let (head, rest) =
        mark.map_or((String::new(), line), |colour| (painted(&line[..1], colour.on_default()), &line[1..]));
    let piece = |piece: &str| match piece.rsplit_once("[e") {
        Some((before, number))
            if number.strip_suffix(']').is_some_and(|number| number.parse::<u64>().is_ok()) =>
        {
            format!("{before}{}", painted(&piece[before.len()..], AnsiColor::Cyan.on_default()))
        }
        _ => piece.into(),
    };
    head + &rest.split_inclusive(']').map(piece).collect::<String>()
}

/// What `--json` prints for a tool that has no JSON of its own.
fn as_json(reply: &Reply) -> String {
    let name = if reply.is_error() { "error" } else { "text" };
    Value::from(merged([json!({name: reply.text}), json!(reply.facts)])).to_string()
}

/// `is_tree` for what is no page's own text.
pub fn report(reply: Reply, json: bool, is_tree: bool) -> ExitCode {
    let wants_colour = || {
        std::env::var_os("NO_COLOR").is_none_or(|set| set.is_empty())
            && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
    };
    if reply.is_error() {
        if json {
            print(&as_json(&reply));
        }
        complain(&reply.text);
        return ExitCode::FAILURE;
    }
    let text = match reply.format {
        Format::Json | Format::OwnJson => reply.text,
        Format::Text if json => as_json(&reply),
        Format::Text if is_tree && std::io::stdout().is_terminal() && wants_colour() => {
            reply.text.lines().map(coloured).collect::<Vec<_>>().join("\n")
        }
        Format::Text => reply.text,
    };
    print(&text);
    ExitCode::SUCCESS
}

/// It draws nothing unless standard error is a terminal, and clears itself when dropped.
pub fn progress(length: u64, template: &str) -> ProgressBar {
    ProgressBar::new(length).with_style(style(template)).with_finish(ProgressFinish::AndClear)
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar())
}

/// Prints them as they come, until it is dropped.
pub async fn show_notices(meter: &Meter, bar: &ProgressBar) -> std::convert::Infallible {
    loop {
        tokio::time::sleep(TIMING.spinner_frame).await;
        meter.take_notices().iter().for_each(|notice| bar.suspend(|| complain(notice)));
    }
}

/// Spins until it is dropped, and becomes a bar once the call counts something.
pub async fn spinner(doing: &'static str, meter: &Meter) -> std::convert::Infallible {
    tokio::time::sleep(TIMING.spinner_delay).await;
    let spinner = progress(0, "{spinner} {msg} {elapsed}").with_message(doing);
    loop {
        if let Some(Count { done, total }) = meter.get() {
            spinner.set_style(style(if total.is_some() {
                "{bar:30} {pos}/{len} {elapsed}"
            } else {
                "{spinner} {msg} {pos} {elapsed}"
            }));
            spinner.set_length(total.unwrap_or_default() as u64);
            spinner.set_position(done as u64);
        }
        meter.take_notices().iter().for_each(|notice| spinner.suspend(|| complain(notice)));
        spinner.tick();
        tokio::time::sleep(TIMING.spinner_frame).await;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_and_refs_are_coloured() {
        assert_eq!(
            coloured(r#"+ link "[e1\]" [e2] x"#),
            "\x1b[32m+\x1b[0m link \"[e1\\]\" \x1b[36m[e2]\x1b[0m x"
        );
    }
}
