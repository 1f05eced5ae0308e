//! Runs the agent's JavaScript in the page's own world.
//!
//! The unnamed world is the page's on some builds and isolated on others. So the source goes to the page's
//! `eval`, which the isolated world reaches on all of them.

use serde_json::{Value, json};

use super::navigation::TOP;
use super::page::JugglerPage;
use super::text;
use super::world::{Returned, result};
use crate::engine::Evaluated;
use crate::error::{Error, Result};

const BORROW_GLOBALS: &str = include_str!("js/borrow_globals.js");

impl JugglerPage {
    pub(super) async fn evaluate_in_page(&self, source: &str, finish: &'static str) -> Result<Evaluated> {
        let outcome = self.ask(&TOP.into(), "evaluate", vec![source.into(), finish.into()]).await?;
        let said = text(&outcome[1]);
        match outcome[0].as_str() {
            Some("value") => Ok(Evaluated::Value(said)),
            Some("syntax") => Ok(Evaluated::SyntaxError(said)),
            Some("forbidden") => self.evaluate_without_eval(source, finish).await,
            _ => Err(Error::Script(said)),
        }
    }

    /// For a page whose policy forbids `eval`, on a build that does not lift that. The browser's own
    /// evaluation is second choice, since it tells neither the kind of an error nor most rejections.
    async fn evaluate_without_eval(&self, source: &str, finish: &'static str) -> Result<Evaluated> {
        let world = self.read(|state| state.worlds.unnamed(&TOP.into())).ok_or(Error::Stale)?;
        self.call_function(&world.context, BORROW_GLOBALS, Vec::new(), Returned::Value);
        let params =
            json!({"executionContextId": world.context, "expression": source, "returnByValue": false});
        let reply = self.reply_in(&world, self.send("Runtime.evaluate", params)).await?;
        let never_ran = reply["exceptionDetails"]["stack"] == "";
        let value = match result(reply) {
            Err(Error::Script(why)) if never_ran => return Ok(Evaluated::SyntaxError(why)),
            other => other?,
        };
        let kept = ["objectId", "unserializableValue", "value"].into_iter();
        let argument: Value = kept.filter_map(|field| Some((field, value.get(field)?.clone()))).collect();
        let finishing = self.call_function(&world.context, finish, vec![argument], Returned::Value);
        self.dispose(&world.context, &value);
        Ok(Evaluated::Value(text(&result(self.reply_in(&world, finishing).await?)?["value"])))
    }
}
