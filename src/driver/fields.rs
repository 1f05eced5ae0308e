//! Reads messages into small structs, in one pass. A field that is missing, `null` or of another type is
//! empty: browsers differ, and none of it is worth losing an event.

use std::marker::PhantomData;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::own_scripts::is_own;

use crate::error::Result;
use crate::wire::Pending;

/// Declares structs for what a browser sends. Their fields are public, lenient and in camel case on the wire.
macro_rules! messages {
    ($($(#[$about:meta])* $visibility:vis struct $name:ident {
        $($(#[$attribute:meta])* $field:ident: $type:ty,)*
    })*) => {$(
        $(#[$about])*
        #[derive(Clone, Default, serde::Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        $visibility struct $name {
            $($(#[$attribute])* #[serde(deserialize_with = "crate::driver::fields::lenient")] pub $field: $type,)*
        }

        impl $crate::driver::fields::Field for $name {
            fn from_object<'de, A: serde::de::MapAccess<'de>>(
                object: A,
            ) -> std::result::Result<Option<Self>, A::Error> {
                serde::Deserialize::deserialize(serde::de::value::MapAccessDeserializer::new(object)).map(Some)
            }
        }
    )*};
}
pub(super) use messages;

/// A type that a field can have. Each method gives `None` for JSON that does not fit the type.
pub trait Field: Send + 'static + Default {
    /// A string, a number, a boolean or `null`.
    fn from_scalar(_: Value) -> Option<Self> {
        None
    }

    fn from_list<'de, A: SeqAccess<'de>>(list: A) -> Result<Option<Self>, A::Error> {
        IgnoredAny.visit_seq(list).map(|_| None)
    }

    fn from_object<'de, A: MapAccess<'de>>(object: A) -> Result<Option<Self>, A::Error> {
        IgnoredAny.visit_map(object).map(|_| None)
    }
}

/// Fails only on text that is not JSON, or that names a field twice.
pub fn parse<T: Field>(json: &str) -> serde_json::Result<T> {
    serde_json::from_str(json).map(|Lenient(message)| message)
}

pub trait ReadFields {
    /// Awaits a reply, and reads it leniently.
    fn fields<T: Field>(self) -> impl Future<Output = Result<T>> + Send;
}

impl ReadFields for Pending {
    async fn fields<T: Field>(self) -> Result<T> {
        self.read().await.map(|Lenient(reply)| reply)
    }
}

pub fn lenient<'de, D: Deserializer<'de>, T: Field>(from: D) -> Result<T, D::Error> {
    from.deserialize_any(FieldVisitor(PhantomData)).map(Option::unwrap_or_default)
}

struct Lenient<T>(T);

impl<'de, T: Field> Deserialize<'de> for Lenient<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        lenient(from).map(Self)
    }
}

struct FieldVisitor<T>(PhantomData<T>);

macro_rules! visit_scalars {
    ($($method:ident: $type:ty),*) => {$(
        fn $method<E>(self, scalar: $type) -> Result<Option<T>, E> {
            Ok(T::from_scalar(scalar.into()))
        }
    )*};
}

impl<'de, T: Field> Visitor<'de> for FieldVisitor<T> {
    type Value = Option<T>;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("any JSON")
    }

    visit_scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

    fn visit_unit<E>(self) -> Result<Option<T>, E> {
        Ok(T::from_scalar(Value::Null))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Option<T>, A::Error> {
        T::from_list(list)
    }

    fn visit_map<A: MapAccess<'de>>(self, object: A) -> Result<Option<T>, A::Error> {
        T::from_object(object)
    }
}

macro_rules! scalar_fields {
    ($($type:ty),*) => {$(
        impl Field for $type {
            fn from_scalar(scalar: Value) -> Option<Self> {
                serde_json::from_value(scalar).ok()
            }
        }
    )*};
}

scalar_fields!(bool, u16, u64, i64, f64, String);

/// For what is not read.
impl Field for () {}

/// For what can be anything, such as a script's value. `Option<Value>` tells `null` from a missing field.
impl Field for Value {
    fn from_scalar(scalar: Value) -> Option<Self> {
        Some(scalar)
    }

    fn from_list<'de, A: SeqAccess<'de>>(list: A) -> Result<Option<Self>, A::Error> {
        Self::deserialize(SeqAccessDeserializer::new(list)).map(Some)
    }

    fn from_object<'de, A: MapAccess<'de>>(object: A) -> Result<Option<Self>, A::Error> {
        Self::deserialize(MapAccessDeserializer::new(object)).map(Some)
    }
}

impl<T: Field> Field for Option<T> {
    fn from_scalar(scalar: Value) -> Option<Self> {
        Some(T::from_scalar(scalar))
    }

    fn from_list<'de, A: SeqAccess<'de>>(list: A) -> Result<Option<Self>, A::Error> {
        T::from_list(list).map(Some)
    }

    fn from_object<'de, A: MapAccess<'de>>(object: A) -> Result<Option<Self>, A::Error> {
        T::from_object(object).map(Some)
    }
}

/// An item that does not fit is empty, and keeps its place.
impl<T: Field> Field for Vec<T> {
    fn from_list<'de, A: SeqAccess<'de>>(mut list: A) -> Result<Option<Self>, A::Error> {
        let mut items = Vec::new();
        while let Some(Lenient(item)) = list.next_element()? {
            items.push(item);
        }
        Ok(Some(items))
    }
}

/// A field whose type depends on another, as the `value` of a serialised JavaScript value does on its `type`.
#[derive(Clone)]
pub enum Mixed<Item, Object> {
    Scalar(Value),
    List(Vec<Item>),
    Object(Box<Object>),
}

impl<Item, Object> Default for Mixed<Item, Object> {
    fn default() -> Self {
        Self::Scalar(Value::Null)
    }
}

impl<Item, Object> Mixed<Item, Object> {
    pub fn text(&self) -> Option<&str> {
        if let Self::Scalar(scalar) = self { scalar.as_str() } else { None }
    }

    pub fn into_text(self) -> Option<String> {
        if let Self::Scalar(scalar) = self { String::from_scalar(scalar) } else { None }
    }

    pub fn into_list(self) -> Vec<Item> {
        if let Self::List(items) = self { items } else { Vec::new() }
    }

    pub fn object(&self) -> Option<&Object> {
        if let Self::Object(object) = self { Some(object) } else { None }
    }
}

impl<Item: Field, Object: Field> Field for Mixed<Item, Object> {
    fn from_scalar(scalar: Value) -> Option<Self> {
        Some(Self::Scalar(scalar))
    }

    fn from_list<'de, A: SeqAccess<'de>>(list: A) -> Result<Option<Self>, A::Error> {
        Ok(Vec::from_list(list)?.map(Self::List))
    }

    fn from_object<'de, A: MapAccess<'de>>(object: A) -> Result<Option<Self>, A::Error> {
        Ok(Object::from_object(object)?.map(|object| Self::Object(Box::new(object))))
    }
}

/// A script's value as text: a string as it is, and anything else as JSON.
pub fn spelled(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), Into::into)
}

messages! {
    /// A place in a script, which all three protocols give in this form.
    pub struct SourcePosition {
        url: String,
        /// Counted from 0.
        line_number: Option<u64>,
    }

    /// The same in CDP and BiDi.
    pub struct StackTrace {
        call_frames: Vec<SourcePosition>,
    }
}

/// `url:line`, for [`crate::engine::ConsoleMessage::source`].
pub fn source(url: &str, line_number: Option<u64>) -> String {
    match line_number {
        Some(line) if !url.is_empty() => format!("{url}:{}", line.saturating_add(1)),
        _ => url.into(),
    }
}

impl StackTrace {
    /// Of the innermost frame that is neither jmcp's nor built into Firefox.
    pub fn source(&self) -> String {
        let top = self.call_frames.iter().find(|frame| !is_own(&frame.url) && frame.url != "self-hosted");
        top.map(|top| source(&top.url, top.line_number)).unwrap_or_default()
    }

    /// Whether only jmcp's scripts were running.
    pub fn is_own(&self) -> bool {
        !self.call_frames.is_empty() && self.call_frames.iter().all(|frame| is_own(&frame.url))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    messages! {
        struct Sample {
            request_id: String,
            status: u16,
            cached: bool,
            parent: Option<String>,
            place: SourcePosition,
            stack: Option<StackTrace>,
            sizes: Vec<u64>,
            value: Option<Value>,
            last: String,
        }
    }

    #[test]
    fn a_field_that_does_not_fit_is_empty_and_costs_no_other() {
        for odd in [json!(null), json!(-1.5), json!([[{"url": "x"}]]), json!({"url": {"deep": [1]}})] {
            let message = json!({
                "requestId": odd, "status": odd, "cached": odd, "parent": odd, "place": odd,
                "sizes": [1, odd, 3], "unknown": odd, "last": "kept",
            });
            let read: Sample = parse(&message.to_string()).unwrap();
            assert_eq!((&*read.request_id, read.status, read.cached, read.parent), ("", 0, false, None));
            assert_eq!((&*read.place.url, read.sizes, &*read.last), ("", vec![1, 0, 3], "kept"));
        }
    }

    #[test]
    fn fields_that_fit_are_read() {
        let message = json!({
            "requestId": "a\"b", "status": 404, "cached": true, "parent": "",
            "stack": {"callFrames": [{"url": "x.js", "lineNumber": 6}]}, "value": {"a": [1]},
        });
        let read: Sample = parse(&message.to_string()).unwrap();
        assert_eq!((&*read.request_id, read.status, read.cached), ("a\"b", 404, true));
        assert_eq!((read.parent, read.value), (Some(String::new()), Some(json!({"a": [1]}))));
        assert_eq!(read.stack.unwrap().source(), "x.js:7");
    }

    #[test]
    fn a_list_is_not_taken_for_a_struct() {
        assert_eq!(parse::<Sample>(r#"["id", 200]"#).unwrap().request_id, "");
    }

    #[test]
    fn a_null_value_is_not_a_missing_one() {
        assert_eq!(parse::<Sample>(r#"{"value": null}"#).unwrap().value, Some(Value::Null));
        assert_eq!(parse::<Sample>("{}").unwrap().value, None);
    }
}
