//! JSON that is spread over numbered environment variables, which is how Camoufox takes its settings.

use std::process::Command;

use serde_json::Value;

use super::Settings;

pub const CONFIG: &str = "CAMOU_CONFIG";
pub const PREFERENCES: &str = "CAMOU_PREFS";
const CHUNK_BYTES: usize = 32_767;

/// The browser joins every chunk that it finds, so one left over would spoil the JSON.
pub fn clear_inherited(command: &mut Command) {
    for (name, _) in std::env::vars_os() {
        if [CONFIG, PREFERENCES].iter().any(|stem| name.to_string_lossy().starts_with(stem)) {
            command.env_remove(name);
        }
    }
}

pub fn split(stem: &str, mut text: &str) -> Vec<(String, String)> {
    let mut variables = Vec::new();
    while !text.is_empty() {
        let (chunk, rest) =
            (1..=CHUNK_BYTES).rev().find_map(|at| text.split_at_checked(at)).unwrap_or((text, ""));
        variables.push((format!("{stem}_{}", variables.len() + 1), chunk.to_owned()));
        text = rest;
    }
    variables
}

/// The object that `environment` holds under `stem`, if there is one.
pub fn join(stem: &str, environment: &Settings) -> Result<Option<Settings>, String> {
    let prefix = format!("{stem}_");
    let count = environment.keys().filter(|name| name.starts_with(&prefix)).count();
    let names: Vec<_> = match count {
        0 if environment.contains_key(stem) => vec![stem.to_owned()],
        0 => return Ok(None),
        _ => (1..=count).map(|number| format!("{prefix}{number}")).collect(),
    };
    let chunk = |name: &String| {
        environment.get(name).and_then(Value::as_str).ok_or_else(|| format!("{name} is missing or no string"))
    };
    match serde_json::from_str(&names.iter().map(chunk).collect::<Result<String, _>>()?) {
        Ok(Value::Object(settings)) => Ok(Some(settings)),
        Ok(_) => Err(format!("{stem} does not hold a JSON object")),
        Err(cause) => Err(format!("the {stem} chunks do not join into JSON: {cause}")),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn chunks_join_in_the_order_of_their_numbers_and_a_gap_is_named() {
        let config = json!({"fonts": ["字😀é".repeat(40_000)]});
        let variables = split(CONFIG, &config.to_string());
        assert!(variables.len() > 10 && variables.iter().all(|(_, chunk)| chunk.len() <= CHUNK_BYTES));
        let mut environment: Settings =
            variables.into_iter().map(|(name, chunk)| (name, chunk.into())).collect();
        environment.sort_keys();
        assert_eq!(join(CONFIG, &environment).unwrap().as_ref(), config.as_object());
        assert_eq!(join(PREFERENCES, &environment), Ok(None));
        environment.remove("CAMOU_CONFIG_2");
        assert!(join(CONFIG, &environment).unwrap_err().contains("CAMOU_CONFIG_2 is missing"));
    }
}
