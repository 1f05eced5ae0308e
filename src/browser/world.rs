//! Calls into the helper that lives in each document's isolated world.

use std::sync::Arc;
use std::time::Duration;

use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};

use crate::engine::{FrameId, NodeId, Page};
use crate::error::{Error, Result};

pub const HELPER_SCRIPT: &str = concat!(
    "(() => { 'use strict';\n",
    include_str!("js/dom.js"),
    include_str!("js/watch.js"),
    include_str!("js/survey.js"),
    include_str!("js/guess.js"),
    include_str!("js/aim.js"),
    include_str!("js/field.js"),
    include_str!("js/choose.js"),
    include_str!("js/scroll.js"),
    include_str!("js/read.js"),
    include_str!("js/invoke.js"),
    "return invoke; })()",
);

const RESPONSE_PATIENCE: Duration = Duration::from_millis(500);

#[derive(Clone)]
pub struct World {
    pub page: Arc<dyn Page>,
}

impl World {
    pub fn new(page: Arc<dyn Page>) -> Self {
        Self { page }
    }

    /// Every [`NodeId`] in `options` arrives as its node, and every node in the result as its id.
    pub async fn call<T: DeserializeOwned>(
        &self,
        frame: &FrameId,
        method: &str,
        options: Value,
    ) -> Result<T> {
        Ok(self.call_noting_roots(frame, method, options).await?.0)
    }

    pub async fn run(&self, frame: &FrameId, method: &str, options: Value) -> Result<()> {
        self.call::<IgnoredAny>(frame, method, options).await.map(drop)
    }

    /// Also gives the closed shadow roots of the nodes in the result.
    pub async fn call_noting_roots<T: DeserializeOwned>(
        &self,
        frame: &FrameId,
        method: &str,
        mut options: Value,
    ) -> Result<(T, Vec<NodeId>)> {
        let mut given = Vec::new();
        retag(&mut options, "$node", &mut |id| {
            given.push(NodeId(id));
            json!({"$handle": given.len() - 1})
        });
        let reply =
            self.page.call(frame, json!({"method": method, "options": options}).to_string(), &given).await?;
        let unreadable = |error| Error::Protocol {
            method: method.into(),
            message: format!("its result is unreadable ({error})"),
        };
        let mut result: Value = serde_json::from_str(&reply.json).map_err(unreadable)?;
        retag(&mut result, "$handle", &mut |at| json!(reply.nodes.get(at as usize)));
        Ok((serde_json::from_value(result).map_err(unreadable)?, reply.closed_roots))
    }

    /// False while a script or a dialog holds the page.
    pub async fn responds(&self) -> bool {
        let frame = self.page.main_frame();
        tokio::time::timeout(RESPONSE_PATIENCE, self.run(&frame, "pulse", json!({"frame": false})))
            .await
            .is_ok()
    }
}

/// Replaces each `{tag: number}` in `value`.
fn retag(value: &mut Value, tag: &str, replace: &mut dyn FnMut(i64) -> Value) {
    match value {
        Value::Object(map) => match map.get(tag).and_then(Value::as_i64) {
            Some(number) => *value = replace(number),
            None => map.values_mut().for_each(|inner| retag(inner, tag, replace)),
        },
        Value::Array(items) => items.iter_mut().for_each(|inner| retag(inner, tag, replace)),
        _ => {}
    }
}
