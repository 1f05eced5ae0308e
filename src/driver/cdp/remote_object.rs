//! JavaScript values and exceptions in CDP's form.

use serde_json::Value;

use crate::driver::fields::{Mixed, StackTrace, messages, spelled};
use crate::engine::{NodeId, Reply};
use crate::error::{Error, Result};

/// Besides custom elements. The closed root of any other, such as an `input`, is the browser's own.
const SHADOW_HOSTS: &str =
    "article aside blockquote body div footer h1 h2 h3 h4 h5 h6 header main nav p section span";

messages! {
    /// The reply to `Runtime.evaluate` and `Runtime.callFunctionOn`.
    pub(super) struct RuntimeReply {
        result: RemoteObject,
        exception_details: Option<RuntimeException>,
    }

    pub(super) struct RuntimeException {
        exception: RemoteObject,
        text: String,
        url: String,
        line_number: Option<u64>,
        stack_trace: StackTrace,
    }

    pub(super) struct RemoteObject {
        r#type: String,
        subtype: Option<String>,
        object_id: Option<String>,
        value: Option<Value>,
        unserializable_value: Value,
        description: Option<String>,
        preview: ObjectPreview,
        deep_serialized_value: DeepValue,
    }

    pub(super) struct ObjectPreview {
        properties: Vec<PropertyPreview>,
        overflow: bool,
    }

    pub(super) struct PropertyPreview {
        name: String,
        value: String,
    }

    pub(super) struct DeepValue {
        value: Mixed<DeepValue, DeepNode>,
    }

    pub(super) struct DeepNode {
        backend_node_id: Option<i64>,
        local_name: String,
        shadow_root: DeepValue,
        mode: String,
    }
}

impl RuntimeReply {
    /// The result of a script, or what it threw.
    pub fn returned(self) -> Result<RemoteObject> {
        match self.exception_details {
            Some(details) => Err(Error::Script(details.message())),
            None => Ok(self.result),
        }
    }
}

impl RuntimeException {
    pub fn message(self) -> String {
        let RemoteObject { description, value, .. } = self.exception;
        description.or_else(|| value.as_ref().map(spelled)).unwrap_or(self.text)
    }
}

impl RemoteObject {
    /// A value without a handle, as JSON. `NaN` and big integers become strings.
    pub fn primitive_json(&self) -> String {
        self.value.as_ref().unwrap_or(&self.unserializable_value).to_string()
    }

    /// A logged value as a console would show it, without asking the page for more.
    pub fn console_text(self) -> String {
        let is_array = self.subtype.as_deref() == Some("array");
        let ObjectPreview { properties, overflow } = self.preview;
        if self.r#type == "object" && !properties.is_empty() && (self.subtype.is_none() || is_array) {
            let show =
                |PropertyPreview { name, value }| if is_array { value } else { format!("{name}: {value}") };
            let parts = properties.into_iter().map(show).chain(overflow.then(|| "…".into()));
            let parts = parts.collect::<Vec<_>>().join(", ");
            return if is_array { format!("[{parts}]") } else { format!("{{{parts}}}") };
        }
        match (self.value, self.description) {
            (Some(Value::String(text)), _) | (_, Some(text)) => text,
            (Some(other), None) => other.to_string(),
            (None, None) => self.r#type,
        }
    }

    /// The helper returns its JSON alone, or an array of it and the nodes that it mentions.
    pub fn into_helper_reply(self) -> Reply {
        let mut items = match (self.value, self.deep_serialized_value.value) {
            (Some(Value::String(json)), _) | (_, Mixed::Scalar(Value::String(json))) => {
                return Reply { json, ..Reply::default() };
            }
            (_, items) => items.into_list().into_iter(),
        };
        let json = items.next().and_then(|first| first.value.into_text()).unwrap_or_default();
        let nodes = || items.as_slice().iter().map(|item| item.value.object());
        Reply {
            json,
            nodes: nodes().map(|node| node.and_then(DeepNode::id).unwrap_or_default()).collect(),
            closed_roots: nodes().flatten().filter_map(DeepNode::closed_root).collect(),
        }
    }
}

impl DeepNode {
    fn id(&self) -> Option<NodeId> {
        self.backend_node_id.map(NodeId)
    }

    fn closed_root(&self) -> Option<NodeId> {
        let root = self.shadow_root.value.object().filter(|root| root.mode == "closed")?;
        let name = &self.local_name;
        root.id().filter(|_| name.contains('-') || SHADOW_HOSTS.split(' ').any(|host| host == name))
    }
}
