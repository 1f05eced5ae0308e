//! The data files beside a Camoufox program: its version, and the keys that it takes.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use super::json_file;
use crate::error::{Error, Result};

const PROPERTIES: &str = "properties.json";

#[derive(Deserialize)]
struct ConfigKey {
    property: String,
    #[serde(rename = "type")]
    kind: String,
    /// Set for a key that is still accepted, but no longer read.
    removed: Option<Value>,
}

pub struct Bundle {
    pub folder: PathBuf,
    /// Firefox's major version.
    pub version: u32,
    properties: HashMap<String, ConfigKey>,
}

impl Bundle {
    /// `None` for a browser that is not Camoufox.
    pub fn of(program: &Path) -> Result<Option<Self>> {
        let unusable = |flaw: String| {
            Error::Start(format!(
                "Camoufox cannot be given an identity: {flaw}. Run `camoufox fetch` again, or give \
                 --browser-path the program in the folder that it unpacked."
            ))
        };
        let Some(folder) = data_folder(program) else {
            let name = program.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
            return match name.contains("camoufox") {
                true => Err(unusable(format!("there is no {PROPERTIES} beside {}", program.display()))),
                false => Ok(None),
            };
        };
        let file = folder.join(PROPERTIES);
        let listed: Vec<ConfigKey> = json_file::read(&file)
            .and_then(|list| serde_json::from_value(list).map_err(|cause| cause.to_string()))
            .map_err(|flaw| unusable(format!("{} is damaged ({flaw})", file.display())))?;
        let version = major_version(&folder).ok_or_else(|| {
            unusable(format!(
                "neither application.ini nor version.json in {} gives its version",
                folder.display()
            ))
        })?;
        let properties = listed.into_iter().map(|entry| (entry.property.clone(), entry)).collect();
        Ok(Some(Self { folder, version, properties }))
    }

    /// Whether the key has any effect on this build.
    pub fn reads(&self, key: &str) -> bool {
        self.properties.get(key).is_some_and(|entry| entry.removed.is_none())
    }

    /// The browser itself passes over a wrong key or value without a word.
    pub fn check(&self, key: &str, value: &Value) -> Result<(), String> {
        let file = self.folder.join(PROPERTIES);
        let Some(entry) = self.properties.get(key) else {
            let squeezed = |key: &str| key.to_lowercase().replace(['.', ':', '_', '-'], "");
            let meant = self.properties.keys().find(|known| squeezed(known) == squeezed(key));
            let hint = meant.map(|known| format!(", but {known:?} is")).unwrap_or_default();
            return Err(format!("{key:?} is not a key in {}{hint}", file.display()));
        };
        let (fits, wanted) = match entry.kind.as_str() {
            "str" => (value.is_string(), "a string"),
            "bool" => (value.is_boolean(), "true or false"),
            "int" => (value.is_i64(), "a whole number"),
            "uint" => (value.is_u64(), "a whole number, 0 or more"),
            "double" => (value.is_number(), "a number"),
            "array" => (value.is_array(), "an array"),
            "dict" => (value.is_object(), "an object"),
            // A type from a later build is for that build to judge.
            _ => return Ok(()),
        };
        fits.then_some(()).ok_or_else(|| format!("{key:?} must be {wanted}, says {}", file.display()))
    }
}

/// Beside the program or what it links to. On macOS, in the application's resources.
fn data_folder(program: &Path) -> Option<PathBuf> {
    let programs = [Some(program.to_owned()), dunce::canonicalize(program).ok()];
    let beside = programs.iter().flatten().filter_map(|program| program.parent());
    let mut folders = beside.flat_map(|folder| [folder.to_owned(), folder.with_file_name("Resources")]);
    folders.find(|folder| folder.join(PROPERTIES).exists())
}

fn major_version(folder: &Path) -> Option<u32> {
    let major = |version: &str| version.trim().split('.').next()?.parse().ok();
    let built = fs::read_to_string(folder.join("application.ini")).unwrap_or_default();
    let fetched = || major(json_file::read(&folder.join("version.json")).ok()?["version"].as_str()?);
    built.lines().find_map(|line| major(line.strip_prefix("Version=")?)).or_else(fetched)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_macos_application_has_its_data_in_its_resources() {
        let contents = tempfile::tempdir().unwrap();
        let (program, resources) =
            (contents.path().join("MacOS/camoufox"), contents.path().join("Resources"));
        assert!(Bundle::of(&program).err().unwrap().to_string().contains("no properties.json"));
        assert!(Bundle::of(&program.with_file_name("firefox")).unwrap().is_none());

        fs::create_dir(&resources).unwrap();
        let listed = json!([{"property": "a:b", "type": "uint"}, {"property": "old", "type": "str", "removed": "156"}]);
        fs::write(resources.join(PROPERTIES), listed.to_string()).unwrap();
        assert!(Bundle::of(&program).err().unwrap().to_string().contains("its version"));
        fs::write(resources.join("version.json"), r#"{"version": "135.0.1"}"#).unwrap();
        assert_eq!(Bundle::of(&program).unwrap().unwrap().version, 135);
        fs::write(resources.join("application.ini"), "MinVersion=1.0\r\nVersion=152.0.4-beta.28\r\n")
            .unwrap();
        let bundle = Bundle::of(&program).unwrap().unwrap();
        assert_eq!(bundle.version, 152);

        assert!(bundle.reads("a:b") && !bundle.reads("old") && !bundle.reads("none"));
        assert_eq!(bundle.check("a:b", &json!(1)), Ok(()));
        for wrong in [json!(-1), json!(1.5), json!("1"), json!(null)] {
            assert!(bundle.check("a:b", &wrong).unwrap_err().contains("whole number"));
        }
        assert!(bundle.check("A.b", &json!(1)).unwrap_err().ends_with(r#"but "a:b" is"#));
    }
}
