//! The flags that a background browser is started with and cannot change afterwards.

use std::collections::BTreeMap;
use std::ffi::OsString;

use clap::ArgMatches;
use clap::parser::ValueSource;

use crate::cli::config::{self, Defaults};
use crate::cli::flags::Flags;

/// Each command brings these along, or the server has no use for them.
const OF_EACH_COMMAND: &[&str] = &["session", "json", "once", "timeout", "search_url", "allow_path"];
/// The first command's hold, and later ones' are no reason to refuse.
const HARMLESS: &[&str] = &["config", "log_level", "idle_timeout"];

/// By flag. Values can be passwords, so the card has only their hashes.
pub type Digests = BTreeMap<String, String>;

/// The value of each flag that was given in any way, as its variable would hold it.
pub struct FixedFlags(BTreeMap<String, OsString>);

impl FixedFlags {
    pub fn given(matches: &ArgMatches, config: &Defaults) -> Self {
        let mut given = BTreeMap::new();
        for flag in Flags::alone().get_arguments().filter(|flag| !Flags::is_of_serve(flag)) {
            let id = flag.get_id().as_str();
            let is_given = matches.value_source(id) > Some(ValueSource::DefaultValue)
                || config.iter().any(|(key, _)| key == id);
            if let Some(values) = matches.get_raw(id).filter(|_| is_given && !OF_EACH_COMMAND.contains(&id)) {
                let between =
                    OsString::from(flag.get_value_delimiter().map(String::from).unwrap_or_default());
                given.insert(
                    id.to_owned(),
                    values.map(|value| config::anchored(flag, value)).collect::<Vec<_>>().join(&between),
                );
            }
        }
        let other_name = ["JMCP_BROWSER_URL", "CDP_URL"]
            .into_iter()
            .filter_map(std::env::var_os)
            .find(|value| !value.is_empty());
        if let Some(address) =
            other_name.filter(|_| matches.value_source("cdp_url") < Some(ValueSource::EnvVariable))
        {
            given.insert("cdp_url".into(), address);
        }
        // Two flags for one thing, whose default is as good as not given.
        if given.remove("headless").or(given.remove("headed")).is_some() {
            given.insert("headed".into(), Flags::is_headed(matches).to_string().into());
        }
        Self(given)
    }

    /// As it is typed.
    pub(super) fn flag(id: &str) -> String {
        format!("--{}", id.replace('_', "-"))
    }

    pub(super) fn text(&self, id: &str) -> Option<&str> {
        self.0.get(id)?.to_str()
    }

    /// With those of `values` that were not given.
    pub(super) fn with_missing(&self, values: &BTreeMap<String, String>) -> Self {
        Self(values.iter().map(|(id, value)| (id.clone(), value.into())).chain(self.0.clone()).collect())
    }

    pub(super) fn variables(&self) -> impl Iterator<Item = (String, &OsString)> {
        self.0.iter().map(|(id, value)| (format!("JMCP_{}", id.to_uppercase()), value))
    }

    pub(super) fn digests(&self) -> Digests {
        self.0.iter().map(|(id, value)| (id.clone(), digest(value))).collect()
    }

    /// The flags, as they are typed, that ask for something other than the server has.
    pub(super) fn differences(&self, server: &Digests) -> Vec<String> {
        let differs = |(id, value): &(&String, &OsString)| match server.get(*id) {
            _ if HARMLESS.contains(&id.as_str()) => false,
            Some(other) => *other != digest(value),
            None => !(*id == "headed" && *value == "false"),
        };
        self.0.iter().filter(differs).map(|(id, _)| Self::flag(id)).collect()
    }
}

fn digest(value: &OsString) -> String {
    format!("{:?}", ring::digest::digest(&ring::digest::SHA256, value.as_encoded_bytes()))
}
