//! The source of the in-page helper.

/// An expression that gives the function behind [`Page::call`](crate::engine::Page::call).
pub fn helper() -> &'static str {
    concat!(
        "(() => { 'use strict';\n",
        include_str!("js/dom.js"),
        include_str!("js/watch.js"),
        include_str!("js/survey.js"),
        include_str!("js/guess.js"),
        include_str!("js/roles.js"),
        include_str!("js/names.js"),
        include_str!("js/tree.js"),
        include_str!("js/aim.js"),
        include_str!("js/field.js"),
        include_str!("js/trial.js"),
        include_str!("js/choose.js"),
        include_str!("js/scripted.js"),
        include_str!("js/scroll.js"),
        include_str!("js/read.js"),
        include_str!("js/settings.js"),
        include_str!("js/invoke.js"),
        "return invoke; })()",
    )
}

/// Turns the value of the agent's own script into JSON.
pub const FINISH: &str = include_str!("js/finish.js");
