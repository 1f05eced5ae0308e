//! Takes a call's arguments as leniently as is safe.

use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};
use url::Url;

use super::step::Step;
use super::{ParamKind, Targets, Tool};
use crate::browser::locate::Target;
use crate::browser::outcome::{Expectation, Narrowing};
use crate::browser::tab::Meter;
use crate::browser::{Browser, Options};
use crate::content::text::{clip, quote_clipped};
use crate::content::tree::Seen;
use crate::error::{Error, Result};
use crate::policy::urls;

impl ParamKind {
    /// The value in its proper form, if it is only spelled another way.
    fn coerce(&self, value: &Value) -> Option<Value> {
        let inner = value.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
        let unwrapped = inner.as_ref().unwrap_or(value);
        match (self, value) {
            (Self::Text, Value::String(_)) => Some(value.clone()),
            (Self::Text, Value::Number(_) | Value::Bool(_)) => Some(value.to_string().into()),
            (Self::Flag, Value::Bool(_)) => Some(value.clone()),
            (Self::Flag, Value::String(text)) => {
                text.trim().to_lowercase().parse::<bool>().ok().map(Into::into)
            }
            (Self::Number, _) => unwrapped.as_f64().map(Into::into),
            (Self::Integer { min, max }, _) => {
                let whole =
                    |number: &f64| number.fract() == 0.0 && (*min as f64..=*max as f64).contains(number);
                unwrapped.as_f64().filter(whole).map(|number| (number as u64).into())
            }
            (Self::Choice(words), Value::String(text)) => {
                let text = match text.trim().to_lowercase() {
                    short if short == "jpg" => "jpeg".into(),
                    short if short == "warn" => "warning".into(),
                    british if british == "fulfil" => "fulfill".into(),
                    other => other,
                };
                words.contains(&text).then(|| text.into())
            }
            (Self::Texts, _) => match unwrapped {
                Value::Array(items) => items.iter().map(|item| Self::Text.coerce(item)).collect(),
                _ => Self::Text.coerce(value).map(|one| json!([one])),
            },
            (Self::Steps, _) => unwrapped.is_array().then(|| unwrapped.clone()),
            _ => None,
        }
    }
}

/// A call's arguments, checked against its tool.
pub struct Call {
    pub session: Option<String>,
    pub tab_id: Option<String>,
    pub target: Option<Target>,
    pub url: Option<Url>,
    pub options: Arc<Options>,
    pub narrowing: Narrowing,
    /// What its client has been shown. Nothing, until the call has found its session.
    pub seen: Arc<Mutex<Seen>>,
    pub meter: Meter,
    /// Nothing, until the call has found its session.
    pub browser: Weak<Browser>,
    /// Where its client reaches the live view, if that is not on loopback.
    pub view_origin: Option<String>,
    /// Of a batch.
    pub steps: Vec<Step>,
    /// Where a flow's drag ends.
    pub destination: Option<Target>,
    /// Of a flow's step.
    pub expectation: Option<Arc<Expectation>>,
    /// Whether it goes into the journal if it works. A flow enters its own steps.
    pub is_journalled: bool,
    /// All its arguments, in their proper forms.
    pub given: Map<String, Value>,
    own: Map<String, Value>,
}

impl Call {
    pub(super) fn new(tool: &Tool, given: Map<String, Value>, options: &Arc<Options>) -> Result<Self> {
        let given = check(tool, given)?;
        let mut own = given.clone();
        let mut number =
            |name: &str| own.remove(name).and_then(|value| value.as_u64()).map(|number| number as usize);
        let (nth, max_chars) = (number("nth"), tool.acts().then(|| number("max_chars")).flatten());
        let mut take = |name: &str| own.remove(name).and_then(|value| value.as_str().map(String::from));
        let (session, tab_id) = (take("session"), take("tab_id").map(|id| id.trim().into()));
        let target = match tool.targets {
            Targets::No => None,
            _ => Target::from_arguments("", take("ref"), take("selector"), take("name"))?,
        };
        let target = Target::narrowed(target, "", take("within"), nth)?;
        let narrowing =
            Narrowing { query: tool.acts().then(|| take("query")).flatten(), max_chars, falls_back: false };
        if tool.targets == Targets::Always && target.is_none() {
            return Err(Error::Input(format!("{} needs one of ref, selector and name.", tool.name)));
        }
        let url = tool
            .opens_url()
            .then(|| take("url"))
            .flatten()
            .map(|url| urls::parse(&url, &options.files))
            .transpose()?;
        Ok(Self {
            session,
            tab_id,
            target,
            url,
            options: options.clone(),
            narrowing,
            seen: Arc::default(),
            meter: Meter::default(),
            browser: Weak::new(),
            view_origin: None,
            steps: Vec::new(),
            destination: None,
            expectation: None,
            is_journalled: true,
            given,
            own,
        })
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        T::deserialize(&self.own).map_err(|error| Error::Input(format!("Bad arguments: {error}.")))
    }

    pub fn take(&mut self, argument: &str) -> Option<Value> {
        self.given.remove(argument);
        self.own.remove(argument)
    }

    pub fn has(&self, argument: &str) -> bool {
        self.own.contains_key(argument)
    }

    /// For tools that always take one.
    pub fn required_target(&self) -> Result<&Target> {
        self.target.as_ref().ok_or_else(|| Error::Input("Give one of ref, selector and name.".into()))
    }
}

/// The arguments in their proper forms, or what is wrong with their names and types.
pub fn check(tool: &Tool, given: Map<String, Value>) -> Result<Map<String, Value>> {
    let mut taken = Map::new();
    for (name, value) in given {
        let Some(param) = tool.params().find(|param| param.name == name) else {
            let known: Vec<_> = tool.params().map(|param| param.name.as_str()).collect();
            return Err(Error::Input(format!(
                "{} has no argument {}. It takes {}.",
                tool.name,
                quote_clipped(&name, 60),
                if known.is_empty() { "none".into() } else { known.join(", ") }
            )));
        };
        if value.is_null() || (value == "" && !param.required) {
            continue;
        }
        let wrong = || {
            Error::Input(format!(
                "{name} must be {}, not {}.",
                param.kind.describe(),
                clip(&value.to_string(), 60)
            ))
        };
        let value = param.kind.coerce(&value).ok_or_else(wrong)?;
        taken.insert(name, value);
    }
    match tool.params().find(|param| param.required && !taken.contains_key(&param.name)) {
        Some(missing) => Err(Error::Input(format!(
            "{} needs the argument {}: {}.",
            tool.name,
            missing.name,
            missing.kind.describe()
        ))),
        None => Ok(taken),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn other_spellings_are_taken() {
        let count = ParamKind::Integer { min: 1, max: 100 };
        for (kind, given, taken) in [
            (count.clone(), json!("5"), json!(5)),
            (count.clone(), json!(30.0), json!(30)),
            (ParamKind::Flag, json!("True"), json!(true)),
            (ParamKind::Text, json!(481516), json!("481516")),
            (ParamKind::Text, json!("[1]"), json!("[1]")),
            (ParamKind::Texts, json!(r#"["a", 2]"#), json!(["a", "2"])),
            (ParamKind::Texts, json!("12"), json!(["12"])),
            (ParamKind::Choice(vec!["up".into()]), json!(" UP"), json!("up")),
        ] {
            assert_eq!(kind.coerce(&given), Some(taken));
        }
    }

    proptest::proptest! {
        #![proptest_config(crate::content::fuzzing::seeded())]

        #[test]
        fn a_value_and_its_json_text_are_taken_alike(count: u32, flag: bool, texts: Vec<String>) {
            let whole = ParamKind::Integer { min: 0, max: u32::MAX.into() };
            for (kind, value) in [(whole.clone(), json!(count)), (ParamKind::Flag, json!(flag)), (ParamKind::Texts, json!(texts))] {
                for spelling in [value.clone(), value.to_string().into()] {
                    proptest::prop_assert_eq!(kind.coerce(&spelling), Some(value.clone()));
                }
            }
            proptest::prop_assert_eq!(whole.coerce(&json!(f64::from(count))), Some(json!(count)));
            proptest::prop_assert_eq!(whole.coerce(&json!(f64::from(count) + 0.5)), None);
        }
    }

    #[test]
    fn wrong_values_are_not() {
        let count = ParamKind::Integer { min: 1, max: 100 };
        for (kind, given) in [
            (count.clone(), json!(1.5)),
            (count.clone(), json!(-1)),
            (count.clone(), json!("many")),
            (count.clone(), json!(400)),
            (ParamKind::Flag, json!("maybe")),
            (ParamKind::Text, json!({})),
            (ParamKind::Texts, json!([["a"]])),
            (ParamKind::Steps, json!("click")),
        ] {
            assert_eq!(kind.coerce(&given), None, "{given}");
        }
    }
}
