//! Putting a guard's question to the client's user, through form elicitation.

use std::sync::Arc;

use futures::FutureExt;
use rmcp::model::{CustomRequest, InputRequiredResult, ProtocolVersion, ServerRequest};
use serde_json::{Value, json};

use super::Context;
use crate::browser::tab::Meter;
use crate::policy::guards::{Choice, Question};
use crate::tools::Asker;

const FIELD: &str = "answer";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Elicitation {
    None,
    /// The server sends a request during the call.
    ByRequest,
    /// The call ends with the question, and the client repeats it with the answer.
    ByResult,
}

impl Elicitation {
    pub fn of(context: &Context) -> Self {
        let modes = &json!(context.client_capabilities())["elicitation"];
        // A client that names no mode has forms.
        if !modes.is_object() || modes["form"].is_null() && !modes["url"].is_null() {
            Self::None
        } else if context.protocol_version().is_some_and(|version| version >= ProtocolVersion::V_2026_07_28) {
            Self::ByResult
        } else {
            Self::ByRequest
        }
    }
}

/// The field is required and has no default, so a client that accepts forms unseen allows nothing.
fn form(question: &Question) -> Value {
    let labels: Vec<_> = question.choices().into_iter().map(|(_, label)| label).collect();
    let field = json!({"type": "string", "title": question.title(), "enum": labels});
    let schema = json!({"type": "object", "properties": {FIELD: field}, "required": [FIELD]});
    json!({"mode": "form", "message": question.text(), "requestedSchema": schema})
}

/// `None` if the form was dismissed, or came back without an answer.
pub(super) fn choice(question: &Question, result: &Value) -> Option<Choice> {
    let is_given = |(_, label): &(Choice, String)| result["content"][FIELD] == label.as_str();
    match result["action"].as_str()? {
        "accept" => question.choices().into_iter().find(is_given).map(|(choice, _)| choice),
        "decline" => Some(Choice::Deny),
        _ => None,
    }
}

pub(super) fn asker(context: &Context) -> Asker {
    let peer = context.peer.clone();
    Arc::new(move |question, _| {
        let (peer, request) = (peer.clone(), CustomRequest::new("elicitation/create", Some(form(&question))));
        async move {
            choice(&question, &json!(peer.send_request(ServerRequest::CustomRequest(request)).await.ok()?))
        }
        .boxed()
    })
}

/// For a command that stays until the question is answered at its link.
pub fn showing_link(meter: &Meter) -> Asker {
    let meter = meter.clone();
    Arc::new(move |question, link| {
        meter.tell(format!("{} Answer at\n{link}", question.title()));
        std::future::pending().boxed()
    })
}

/// The question's id is the state, by which the repeated call is known.
pub(super) fn input_required(question: &Question) -> Option<InputRequiredResult> {
    let requests = json!({FIELD: {"method": "elicitation/create", "params": form(question)}});
    Some(InputRequiredResult::new(Some(serde_json::from_value(requests).ok()?), Some(question.id.clone())))
}

/// The person's part of a repeated call.
pub(super) fn response(responses: Option<rmcp::model::InputResponses>) -> Value {
    responses.and_then(|mut all| all.remove(FIELD)).unwrap_or_default()
}
