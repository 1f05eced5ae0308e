//! `jmcp extract` runs to the end, by resuming each call that its time or its answer's size has paused.

use serde_json::{Map, Value};

use super::subcommands::is_set;
use crate::error::Result;
use crate::render::Reply;

pub const TOOL: &str = "extract";

/// Whether the command is to fail unless it gets every row.
pub fn wants_all(arguments: &Map<String, Value>) -> bool {
    is_set(arguments, "all")
        || arguments.contains_key("next")
        || is_set(arguments, "resume") && !arguments.contains_key("limit")
}

/// What to tell a person about an answer that is not complete.
pub fn shortfall(reply: &Reply) -> Option<String> {
    let answer =
        serde_json::from_str::<Value>(&reply.text).ok().filter(|answer| answer["complete"] == false)?;
    let saved = answer["saved_to"].as_str().map(|path| format!(" The rows so far are in {path}."));
    let why = answer["stopped"].as_str().unwrap_or_default().trim_end_matches('.');
    Some(format!("The rows are not complete: {why}.{}", saved.unwrap_or_default()))
}

pub async fn run<F: Future<Output = Result<Reply>>>(
    call: impl Fn(Map<String, Value>) -> F,
    mut arguments: Map<String, Value>,
) -> Result<Reply> {
    let (mut rows, mut count) = (Vec::new(), Value::Null);
    loop {
        let reply = call(arguments.clone()).await?;
        let answer = serde_json::from_str::<Value>(&reply.text).ok().filter(Value::is_object);
        let Some(mut answer) = answer else { return Ok(reply) };
        let is_saved = answer.get("saved_to").is_some();
        rows.extend(answer["rows"].as_array().filter(|_| !is_saved).into_iter().flatten().cloned());
        if answer["paused"] != true || answer["count"] == count {
            if !is_saved {
                // Early rows lack the columns that came later.
                let columns: Vec<_> =
                    answer["columns"].as_array().into_iter().flatten().filter_map(Value::as_str).collect();
                let filled = |row: &Value| {
                    Value::from_iter(
                        columns.iter().map(|name| (*name, row[name].as_str().unwrap_or_default())),
                    )
                };
                answer["rows"] = rows.iter().map(filled).collect();
            }
            return Ok(Reply { text: answer.to_string(), ..reply });
        }
        count = answer["count"].take();
        arguments.retain(|name, _| matches!(name.as_str(), "session" | "tab_id"));
        arguments.insert("resume".into(), true.into());
    }
}
