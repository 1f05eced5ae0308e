//! A tool's parameters, read from the JSON Schema that `schemars` derives for its arguments.

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde_json::{Map, Value};

#[derive(Clone, Debug, PartialEq)]
pub enum ParamKind {
    Text,
    Flag,
    Number,
    Integer { min: u64, max: u64 },
    Choice(Vec<String>),
    Texts,
    Steps,
}

pub struct Param {
    pub name: String,
    pub kind: ParamKind,
    pub required: bool,
    pub help: String,
    /// Without the description.
    pub(super) schema: Map<String, Value>,
}

/// Gives a function for the parameters of a struct of arguments, which derives them when it is first called.
macro_rules! params {
    ($arguments:ty) => {
        || -> &'static [$crate::tools::Param] {
            static PARAMS: std::sync::LazyLock<Vec<$crate::tools::Param>> =
                std::sync::LazyLock::new($crate::tools::schema::derive::<$arguments>);
            &PARAMS
        }
    };
}
pub(super) use params;

/// Several models' APIs refuse a schema with a list of types, a null or a format such as `uint32`.
fn make_portable(schema: &mut Schema) {
    for keyword in ["format", "default"] {
        schema.remove(keyword);
    }
    if let Some(Value::Array(types)) = schema.get("type") {
        let own = types.iter().find(|kind| *kind != "null").cloned();
        schema.insert("type".into(), own.unwrap_or_default());
    }
    if let Some(Value::Array(words)) = schema.get_mut("enum") {
        words.retain(|word| !word.is_null());
    }
}

pub(super) fn derive<T: JsonSchema>() -> Vec<Param> {
    let settings = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
    let root = settings
        .with_transform(RecursiveTransform(make_portable))
        .into_generator()
        .into_root_schema_for::<T>();
    let required = root.get("required").and_then(Value::as_array);
    let param = |(name, schema): (&String, &Value)| {
        let mut shown = schema.as_object().cloned().unwrap_or_default();
        // Bounds would cost tokens in every conversation, and the error for a wrong value gives them.
        shown.retain(|keyword, _| !["description", "minimum", "maximum"].contains(&keyword.as_str()));
        Param {
            name: name.clone(),
            kind: ParamKind::of(schema),
            required: required.is_some_and(|required| required.iter().any(|other| other == name)),
            help: schema["description"].as_str().unwrap_or_default().into(),
            schema: shown,
        }
    };
    root.get("properties").and_then(Value::as_object).into_iter().flatten().map(param).collect()
}

impl ParamKind {
    fn of(schema: &Value) -> Self {
        match (schema["type"].as_str(), schema["enum"].as_array()) {
            (_, Some(words)) => {
                Self::Choice(words.iter().filter_map(Value::as_str).map(String::from).collect())
            }
            (Some("boolean"), _) => Self::Flag,
            (Some("number"), _) => Self::Number,
            (Some("integer"), _) => Self::Integer {
                min: schema["minimum"].as_u64().unwrap_or_default(),
                max: schema["maximum"].as_u64().unwrap_or(u32::MAX.into()),
            },
            (Some("array"), _) if schema["items"]["type"] == "object" => Self::Steps,
            (Some("array"), _) => Self::Texts,
            _ => Self::Text,
        }
    }

    pub fn describe(&self) -> String {
        match *self {
            Self::Text => "text".into(),
            Self::Flag => "true or false".into(),
            Self::Number => "a number".into(),
            Self::Integer { min, max } if max == u64::from(u32::MAX) => format!("a whole number from {min}"),
            Self::Integer { min, max } => format!("a whole number from {min} to {max}"),
            Self::Choice(ref words) => format!("one of {}", words.join(", ")),
            Self::Texts => "a list of texts".into(),
            Self::Steps => "a list of steps".into(),
        }
    }
}
