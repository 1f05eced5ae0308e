//! The TOML config. Each key is a flag, and becomes that flag's default, so variables and flags win over it.

use std::ffi::{OsStr, OsString};
use std::ops::Range;
use std::path::{Path, PathBuf};

use clap::{Arg, ArgAction, Command};
use toml::de::{DeTable, DeValue};

use crate::content::saved_text::{self, Flaw, line_after};
use crate::error::{Error, Result};
use crate::os;
use crate::policy::files::Files;

/// The id of each flag that the file sets, with its values.
pub type Defaults = Vec<(String, Vec<String>)>;

pub fn usual_path() -> Option<PathBuf> {
    Some(dirs::config_dir()?.join("jmcp").join("config.toml"))
}

/// Only a file that was named must exist. `flags` is a command that has the flags and no variables.
pub fn load(named: Option<&Path>, flags: &Command) -> Result<Defaults> {
    let named = named.map(os::expand_path);
    let Some(path) = named.or_else(|| usual_path().filter(|path| path.exists())) else {
        return Ok(Vec::new());
    };
    let folder = std::path::absolute(&path).ok().and_then(|path| path.parent().map(Path::to_owned));
    saved_text::decode(&Files::read(&path)?)
        .and_then(|text| Reader { text: &text, folder: &folder.unwrap_or_default(), flags }.read())
        .map_err(|flaw| Error::Input(format!("{}, {flaw}.", path.display())))
}

/// Whether this value of that flag is a path, and not the name of a program to look for.
fn takes_path(flag: &Arg, value: &str) -> bool {
    let kind = flag.get_value_names().and_then(|names| names.first()).map(|name| name.as_str());
    matches!(kind, Some("FILE" | "FOLDER"))
        && (flag.get_id() != "browser_path" || value.contains(std::path::is_separator))
}

struct Reader<'a> {
    text: &'a str,
    /// Relative paths start here, and not wherever a client starts the server.
    folder: &'a Path,
    flags: &'a Command,
}

impl Reader<'_> {
    fn flaw(&self, place: Range<usize>, what: String) -> Flaw {
        Flaw::at(line_after(self.text.as_bytes().get(..place.start).unwrap_or_default()), what)
    }

    fn read(&self) -> Result<Defaults, Flaw> {
        let root = DeTable::parse(self.text)
            .map_err(|error| self.flaw(error.span().unwrap_or_default(), error.message().trim().into()))?;
        let mut defaults = Defaults::new();
        for (key, value) in root.get_ref() {
            // These two tables are go-juggler-mcp's.
            let (prefix, entries) = match (&**key.get_ref(), value.get_ref()) {
                ("serve", DeValue::Table(table)) => ("", table.iter().collect()),
                ("log", DeValue::Table(table)) => ("log_", table.iter().collect()),
                _ => ("", vec![(key, value)]),
            };
            for (key, value) in entries {
                let name = key.get_ref();
                let flaw = |what: String| self.flaw(key.span(), format!("{name} {what}"));
                let flag = self.flag(prefix, name).map_err(flaw)?;
                let id = flag.get_id().to_string();
                if defaults.iter().any(|(other, _)| *other == id) {
                    return Err(flaw("is set twice".into()));
                }
                defaults.push((id, self.values(flag, value.get_ref()).map_err(flaw)?));
            }
        }
        defaults.retain(|(_, values)| !values.is_empty());
        Ok(defaults)
    }

    fn flag(&self, prefix: &str, name: &str) -> Result<&Arg, String> {
        let long = format!("{prefix}{name}").replace('_', "-");
        let keys = || self.flags.get_arguments().filter(|flag| flag.get_id() != "config");
        let is_named = |flag: &&Arg| {
            flag.get_long() == Some(&long) || flag.get_all_aliases().unwrap_or_default().contains(&&*long)
        };
        keys().find(is_named).ok_or_else(|| {
            let near = keys().filter_map(Arg::get_long).map(|key| (strsim::jaro(key, &long), key));
            match near.filter(|(likeness, _)| *likeness > 0.8).max_by(|a, b| a.0.total_cmp(&b.0)) {
                Some((_, key)) => format!("is no key. Is it {}? See jmcp --help", key.replace('-', "_")),
                None => "is no key. The keys are the flags in jmcp --help, such as cdp_url".into(),
            }
        })
    }

    /// An empty text sets nothing. No error repeats a value, which may be a token.
    fn values(&self, flag: &Arg, value: &DeValue) -> Result<Vec<String>, String> {
        let items = match value {
            DeValue::Array(items) if matches!(flag.get_action(), ArgAction::Append) => {
                items.iter().map(|item| item.get_ref()).collect()
            }
            one => vec![one],
        };
        let text = |item: &DeValue| match item {
            DeValue::String(text) => Ok(text.to_string()),
            DeValue::Integer(number) => Ok(number.to_string()),
            DeValue::Float(number) => Ok(number.to_string()),
            DeValue::Boolean(on) => Ok(on.to_string()),
            _ => Err(format!("cannot be a TOML {}", item.type_str())),
        };
        let mut values = items.into_iter().map(text).collect::<Result<Vec<_>, _>>()?;
        values.retain(|value| !value.is_empty());
        values.into_iter().map(|value| self.checked(flag, value)).collect()
    }

    fn checked(&self, flag: &Arg, value: String) -> Result<String, String> {
        let probe = Arg::new("value").value_parser(flag.get_value_parser().clone()).ignore_case(true);
        if let Err(error) = Command::new("jmcp").arg(probe).try_get_matches_from(["jmcp", "--", &value]) {
            let words: Vec<_> =
                flag.get_possible_values().iter().map(|word| word.get_name().to_owned()).collect();
            return Err(match std::error::Error::source(&error) {
                _ if !flag.get_action().takes_values() || words.contains(&"true".into()) => {
                    "must be true or false".into()
                }
                Some(why) => format!("has a wrong value: {why}"),
                None => format!("must be one of {}", words.join(", ")),
            });
        }
        if takes_path(flag, &value) {
            return Ok(self.folder.join(os::expand_home(&value)).to_string_lossy().into());
        }
        Ok(value)
    }
}

/// A flag's value for a process that works in another folder.
pub fn anchored(flag: &Arg, value: &OsStr) -> OsString {
    let path = os::expand_path(Path::new(value));
    let is_path = takes_path(flag, &value.to_string_lossy()) || (flag.get_id() == "cdp_url" && path.is_dir());
    std::path::absolute(path).ok().filter(|_| is_path).map_or_else(|| value.into(), Into::into)
}
