//! The file that `--fingerprint` names.

use std::path::Path;

use serde_json::Value;

use super::bundle::Bundle;
use super::{Settings, chunks, json_file};
use crate::error::{Error, Result};

#[derive(Default)]
pub struct Fingerprint {
    pub config: Settings,
    pub preferences: Settings,
    /// Whether it was made for use behind a proxy.
    pub names_proxy: bool,
}

impl Fingerprint {
    /// No error repeats a value: the output of `launch_options()` holds its maker's whole environment.
    pub fn read(file: &Path, bundle: &Bundle) -> Result<Self> {
        json_file::read(file).and_then(Self::parse).and_then(|parsed| parsed.checked(bundle)).map_err(
            |flaw| {
                Error::Start(format!(
                    "The fingerprint {} cannot be used: {flaw}. Correct it, or leave out --fingerprint.",
                    file.display()
                ))
            },
        )
    }

    fn parse(file: Value) -> Result<Self, String> {
        let Value::Object(file) = file else { return Err("it is not a JSON object".into()) };
        let Some(environment) = file.get("env") else { return Ok(Self { config: file, ..Self::default() }) };
        let environment = environment.as_object().ok_or("its \"env\" is not an object")?;
        let config = chunks::join(chunks::CONFIG, environment)?.ok_or("its \"env\" has no CAMOU_CONFIG_1")?;
        let mut preferences = chunks::join(chunks::PREFERENCES, environment)?.unwrap_or_default();
        match file.get("firefox_user_prefs") {
            Some(Value::Object(listed)) => preferences.extend(listed.clone()),
            None | Some(Value::Null) => {}
            Some(_) => return Err("its \"firefox_user_prefs\" is not an object".into()),
        }
        Ok(Self { config, preferences, names_proxy: file.get("proxy").is_some_and(|proxy| !proxy.is_null()) })
    }

    fn checked(self, bundle: &Bundle) -> Result<Self, String> {
        const SHOWN_FLAWS: usize = 5;
        if self.config.is_empty() {
            return Err("it sets nothing".into());
        }
        let keys = self.config.iter().map(|(key, value)| bundle.check(key, value));
        let preferences = self.preferences.iter().map(|(name, value)| check_preference(name, value));
        let mut flaws: Vec<_> = keys.chain(preferences).filter_map(Result::err).collect();
        if flaws.len() > SHOWN_FLAWS {
            let others = flaws.split_off(SHOWN_FLAWS).len();
            flaws.push(format!("and {others} more"));
        }
        if flaws.is_empty() { Ok(self) } else { Err(flaws.join("; ")) }
    }
}

fn check_preference(name: &str, value: &Value) -> Result<(), String> {
    let is_integer = value.as_i64().is_some_and(|number| i32::try_from(number).is_ok());
    (is_integer || value.is_boolean() || value.is_string()).then_some(()).ok_or_else(|| {
        format!("the preference {name:?} must be a string, a 32-bit whole number, true or false")
    })
}
