//! The tool reference in the docs, written from the tools' own definitions.

use std::fmt::Write;

use super::{ALL, Targets};

pub fn markdown() -> String {
    let mut out = String::from(
        "# Tools\n\n\
         <!-- Written by `jmcp reference`. A test fails when the two differ. -->\n\n\
         Every tool but `capabilities` and `verify` takes `session`, and every tool that works on a page takes\n\
         `tab_id`. A **target** is one of `ref`, `selector` and `name`, with `within` and `nth` to choose among matches.\n\
         Navigations, actions and `batch` take `query` and `max_chars`.\n\
         [Reading and acting](answers.md) explains targets and answers.\n",
    );
    for tool in ALL {
        let _ = write!(out, "\n## {}\n\n{}\n\n", tool.name, tool.about);
        let mut rows = match tool.targets {
            Targets::No => String::new(),
            Targets::Maybe => "| target | | |\n".into(),
            Targets::Always => "| target (required) | | |\n".into(),
        };
        for param in tool.own_params() {
            let required = if param.required { " (required)" } else { "" };
            let help = param.help.replace('*', "\\*");
            let _ = writeln!(rows, "| `{}`{required} | {} | {help} |", param.name, param.kind.describe());
        }
        if !rows.is_empty() {
            let _ = writeln!(out, "| Argument | Type | Meaning |\n|---|---|---|\n{rows}");
        }
        let _ = writeln!(out, "    jmcp {}", tool.example);
    }
    out
}
