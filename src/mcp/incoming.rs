//! Reads a client's message as leniently as is safe, whatever it came over.

use serde_json::{Value, json};

use crate::wire::surrogates;

pub const MAX_REQUEST_BYTES: usize = 4 << 20;
pub const INVALID_REQUEST: i32 = -32600;
const PARSE_ERROR: i32 = -32700;
/// What the protocol says to assume of a client that names none.
const USUAL_VERSION: &str = "2025-03-26";

pub fn refusal(id: &Value, code: i32, message: &str) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}})
}

pub fn too_large(id: &Value) -> Value {
    refusal(id, INVALID_REQUEST, "The request is larger than the limit of 4 MiB.")
}

/// The message, or the error to answer it with.
pub fn parse(bytes: &[u8]) -> Result<Value, Value> {
    let text = surrogates::repair(encoding_rs::UTF_8.decode_with_bom_removal(bytes).0.into_owned());
    serde_json::from_str(&text)
        .map_err(|error| refusal(&Value::Null, PARSE_ERROR, &format!("Not JSON: {error}.")))
}

/// Fills in what people leave out of `initialize`. `version` is the one that a header named.
pub fn complete(message: &mut Value, version: Option<&str>) {
    // Some clients pass on the arguments as the model wrote them: as text.
    if let Some(arguments) = message.pointer_mut("/params/arguments")
        && let Some(inner) = arguments.as_str().and_then(|text| serde_json::from_str(text).ok())
    {
        *arguments = inner;
    }
    if message["method"] == "initialize" {
        let usual = json!({"params": {
            "protocolVersion": version.unwrap_or(USUAL_VERSION),
            "capabilities": {},
            "clientInfo": {"name": "unnamed", "version": "0"},
        }});
        fill(message, usual);
    }
}

fn fill(given: &mut Value, usual: Value) {
    match (given, usual) {
        (Value::Object(given), Value::Object(usual)) => {
            for (name, value) in usual {
                fill(given.entry(name).or_insert(Value::Null), value);
            }
        }
        (given @ Value::Null, usual) => *given = usual,
        _ => {}
    }
}
