//! The selectors of a recorded step.

use serde_json::Value;

use super::literal;
use crate::content::tree::description::Description;

pub fn chains(step: &Value) -> Result<Vec<Vec<String>>, String> {
    let chain = |selector: &Value| {
        let links = selector.as_array().map_or(std::slice::from_ref(selector), Vec::as_slice);
        let link = |link: &Value| link.as_str().filter(|link| !link.trim().is_empty()).map(literal);
        links.iter().map(link).collect::<Option<Vec<_>>>().filter(|links| !links.is_empty())
    };
    let all: Option<Vec<_>> = step["selectors"].as_array().into_iter().flatten().map(chain).collect();
    all.filter(|all| !all.is_empty()).ok_or_else(|| "it has no selectors that can be read".into())
}

/// The text of a field is what was typed into it, which may be a password. `fields` are the chains of earlier changes.
pub fn drop_typed_text(chains: &mut Vec<Vec<String>>, fields: &[Vec<String>]) {
    let is_text = |chain: &Vec<String>| chain.iter().any(|link| link.starts_with("text/"));
    let is_field = chains.iter().filter(|chain| !is_text(chain)).all(|chain| fields.contains(chain));
    if is_field && !chains.iter().all(is_text) {
        chains.retain(|chain| !is_text(chain));
    }
}

/// The chain as one CSS selector, in which a space also leads into a shadow root.
pub fn css(chain: &[String]) -> Option<String> {
    let link = |link: &'_ String| match link.split_once('/') {
        Some(("aria" | "xpath" | "text", _)) => None,
        Some(("pierce", css)) => Some(css.to_owned()),
        _ => Some(link.clone()),
    };
    Some(chain.iter().map(link).collect::<Option<Vec<_>>>()?.join(" "))
}

/// What answers call the target. It is found by its selectors.
pub fn describe(chains: &[Vec<String>]) -> Description<String> {
    let last = |kind| chains.iter().find_map(|chain| chain.last()?.strip_prefix(kind));
    let aria = last("aria/").unwrap_or_default();
    let (name, role) = aria.rsplit_once("[role=").unwrap_or((aria, ""));
    let filled = |text: &str| Some(text.to_owned()).filter(|text| !text.trim().is_empty());
    Description {
        role: filled(role.trim_matches(['"', '\'', ']'])),
        name: filled(name).or_else(|| filled(last("text/")?)),
        selector: chains.iter().find_map(|chain| css(chain)).or_else(|| Some(chains.first()?.join(" "))),
        ..Description::default()
    }
}
