//! The tool that checks a page for its developer.

use futures::FutureExt;
use schemars::JsonSchema;
use serde::Deserialize;

use super::arguments::Call;
use super::schema::params;
use super::step::Turn;
use super::{Run, Tool};
use crate::browser::answer::Body;
use crate::browser::failure::Result;
use crate::browser::read::{self, Checks};
use crate::content::text::quote_clipped;
use crate::error::Error;
use crate::timing::TIMING;

const CHECKS: [&str; 4] = ["layout", "accessibility", "speed", "errors"];

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// Of layout, accessibility, speed and errors; default all
    #[serde(default)]
    checks: Vec<String>,
}

pub const AUDIT: Tool = Tool::new(
    "audit",
    "A page's faults, worst first, with its LCP, CLS and INP.",
    "audit localhost:5173 --checks layout",
    Run::Page(|turn, call| audit(turn, call).boxed()),
)
.takes(params!(Arguments), &[])
.opens(false);

fn parse_checks(given: &[String]) -> Result<Checks, Error> {
    let names: Vec<_> = given
        .iter()
        .flat_map(|text| text.split([',', ' ']))
        .filter(|name| !name.is_empty())
        .map(str::to_lowercase)
        .collect();
    if let Some(unknown) = names.iter().find(|name| !CHECKS.contains(&name.as_str())) {
        return Err(Error::Input(format!(
            "checks has {}. There are: {}.",
            quote_clipped(unknown, 40),
            CHECKS.join(", ")
        )));
    }
    let [layout, accessibility, speed, errors] =
        CHECKS.map(|check| names.is_empty() || names.iter().any(|name| name == check));
    Ok(Checks { layout, accessibility, speed, errors })
}

async fn audit(mut turn: Turn<'_>, call: Call) -> Result<Body> {
    let checks = parse_checks(&call.parse::<Arguments>()?.checks)?;
    let opens = call.url.is_some();
    if let Some(no_page) = turn.open_first(call.url, &call.options).await? {
        return Ok(no_page);
    }
    // A page is ready for use before its pictures have come, which are what it paints and shifts for.
    if opens {
        let tab = turn.parts.tree().tab().clone();
        let deadline = tokio::time::Instant::now() + TIMING.audit_load.min(turn.control.deadline.left() / 2);
        tab.until_by(deadline, |facts| {
            facts.network.entries().all(|entry| entry.ended.is_some() || entry.mime == "text/event-stream")
        })
        .await;
        tokio::time::sleep(TIMING.linger).await;
    }
    let (tree, refs) = turn.parts.for_reading();
    Ok(Body::Audit(Box::new(read::audit(tree, refs, checks).await?)))
}
