//! `jmcp status`: the background browser and its tabs. It starts none.

use serde_json::{Map, Value, json};

use super::background::Background;
use crate::content::text::quote;
use crate::error::Result;
use crate::mcp::local::Caller;
use crate::render::Reply;
use crate::render::json::without_nulls;

/// With what the next one will have.
fn resting(background: &Background, json: bool) -> Result<Reply> {
    let (guards, has_logins) = (background.guards()?, background.has_logins());
    if json {
        let [fixed, kept] =
            [guards.flags(), guards.kept_flags()].map(|flags| Some(flags).filter(|flags| !flags.is_empty()));
        let said =
            json!({"running": false, "guards": fixed, "flags": kept, "logins": has_logins.then_some(true)});
        return Ok(Reply::json(&without_nulls(said)));
    }
    let kept: Vec<_> =
        has_logins.then(|| "the logins".into()).into_iter().chain(guards.kept_flags()).collect();
    let next =
        (!kept.is_empty()).then(|| format!("; the next one keeps {} until `jmcp stop`", kept.join(", ")));
    Ok(Reply::text(format!("no background browser is running{}", next.unwrap_or_default())))
}

pub async fn status(caller: Caller, json: bool) -> Result<Reply> {
    let background = Background::new()?;
    let Some((_, card)) = background.running() else {
        return resting(&background, json);
    };
    let asking = tokio::task::spawn_blocking(move || {
        ["health", "list_tabs"].map(|name| {
            let answer = caller.call(background.running()?.0, name, Map::new(), &Default::default());
            serde_json::from_str::<Value>(&answer.text).ok()
        })
    });
    let [health, list] = asking.await.unwrap_or_default().map(Option::unwrap_or_default);
    if json {
        return Ok(Reply::json(
            &json!({"running": true, "pid": card.pid, "version": card.version, "engine": health["engine"], "memory_mb": health["memory_mb"], "tabs": list["tabs"]}),
        ));
    }
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let mut said = format!(
        "jmcp {} is running as process {}: {}, {} MB",
        card.version,
        card.pid,
        text(&health["engine"]),
        health["memory_mb"]
    );
    for tab in list["tabs"].as_array().into_iter().flatten() {
        let mark = if tab["current"] == true { '*' } else { ' ' };
        said += &format!(
            "\n{mark} {} {} {}",
            text(&tab["tab_id"]),
            quote(&text(&tab["title"])),
            text(&tab["url"])
        );
    }
    Ok(Reply::text(said))
}
