//! Runs the agent's JavaScript in the page's own world.
//!
//! The unnamed world is the page's on some builds and isolated on others. So the source goes to the page's
//! `eval`, which the isolated world reaches on all of them.

use serde_json::json;

use super::navigation::TOP;
use super::page::JugglerPage;
use super::remote_object::CallResult;
use super::world::ReturnAs;
use crate::driver::fields::Field;
use crate::engine::Evaluated;
use crate::error::{Error, Result};

const BORROW_GLOBALS: &str = include_str!("js/borrow_globals.js");

impl JugglerPage {
    pub(super) async fn evaluate_in_page(&self, source: &str, finish: &'static str) -> Result<Evaluated> {
        let outcome = self.ask(&TOP.into(), "evaluate", vec![source.into(), finish.into()]).await?;
        let said = outcome[1].as_str().unwrap_or_default().to_owned();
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
        self.call_function(&world.context, BORROW_GLOBALS, Vec::new(), ReturnAs::Value);
        let params =
            json!({"executionContextId": world.context, "expression": source, "returnByValue": false});
        let reply: CallResult = self.reply_in(&world, self.send("Runtime.evaluate", params)).await?;
        let never_ran =
            reply.exception_details.as_ref().is_some_and(|thrown| thrown.stack.as_deref() == Some(""));
        let value = match reply.returned() {
            Err(Error::Script(why)) if never_ran => return Ok(Evaluated::SyntaxError(why)),
            other => other?,
        };

        let finishing =
            self.call_function(&world.context, finish, vec![value.as_argument()], ReturnAs::Value);
        self.dispose(&world.context, &value);
        let finished = self.result_in(&world, finishing).await?;
        Ok(Evaluated::Value(finished.value.and_then(String::from_scalar).unwrap_or_default()))
    }
}
