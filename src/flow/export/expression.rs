//! The texts and targets of a flow as JavaScript expressions.

use super::super::template::{self, Part};
use crate::content::phrase::Fragment;
use crate::content::tree::description::Description;
use crate::flow::Recorded;

pub fn string(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

fn variable(name: &str) -> String {
    match name.strip_prefix("totp:") {
        Some(name) => format!("totp(vars[{}])", string(name)),
        None => format!("vars[{}]", string(name)),
    }
}

pub fn text(template: &str, is_url: bool) -> String {
    let part = |(at, part): (usize, Part)| match part {
        Part::Fixed(Fragment::Text(text)) => string(&text),
        Part::Name(name) if is_url && at > 0 => format!("encodeURIComponent({})", variable(&name)),
        Part::Name(name) => variable(&name),
        gap => string(&template::write(&[gap])),
    };
    let parts: Vec<_> = template::parse(template).into_iter().enumerate().map(part).collect();
    if parts.is_empty() { string("") } else { parts.join(" + ") }
}

/// A call of the helper `like` or `path`.
pub fn pattern(helper: &str, template: &str) -> String {
    let part = |part: Part| match part {
        Part::Fixed(Fragment::Text(text)) => string(&text),
        Part::Name(name) if name.starts_with('#') => format!("amount({})", variable(&name[1..])),
        Part::Name(name) => variable(&name),
        Part::Fixed(Fragment::Number | Fragment::Amount(_)) => "NUMBER".into(),
        Part::Fixed(Fragment::Letters) => "LETTERS".into(),
        Part::Fixed(Fragment::Anything) => "ANYTHING".into(),
    };
    format!("{helper}({})", template::parse(template).into_iter().map(part).collect::<Vec<_>>().join(", "))
}

pub fn list(items: impl IntoIterator<Item = String>) -> String {
    format!("[{}]", Vec::from_iter(items).join(", "))
}

/// `None` for no texts.
pub fn patterns<'a>(helper: &str, templates: impl IntoIterator<Item = &'a String>) -> Option<String> {
    Some(list(templates.into_iter().map(|template| pattern(helper, template)))).filter(|all| all != "[]")
}

pub type Field = (&'static str, Option<String>);

pub fn flag(name: &'static str, is_set: bool) -> Field {
    (name, is_set.then(|| "true".into()))
}

/// Those that have a value, each as `name: value`.
pub fn present(fields: impl IntoIterator<Item = Field>) -> Vec<String> {
    fields.into_iter().filter_map(|(name, value)| Some(format!("{name}: {}", value?))).collect()
}

pub fn object(fields: impl IntoIterator<Item = Field>) -> Option<String> {
    Some(present(fields)).filter(|all| !all.is_empty()).map(|all| format!("{{ {} }}", all.join(", ")))
}

/// Leaves out the arguments that are absent.
pub fn call(function: &str, arguments: impl IntoIterator<Item = Option<String>>) -> String {
    format!("{function}({})", arguments.into_iter().flatten().collect::<Vec<_>>().join(", "))
}

pub fn described(target: &Description<String>) -> String {
    let like = |text: &Option<String>| text.as_ref().map(|text| pattern("like", text));
    let fields = [
        ("role", target.role.as_deref().map(string)),
        ("name", like(&target.name)),
        flag("guessed", target.guessed),
        ("text", patterns("like", &target.text)),
        ("label", like(&target.label)),
        ("row", patterns("like", &target.row)),
        ("section", like(&target.section)),
        ("frame", like(&target.frame)),
        ("selector", target.selector.as_deref().map(string)),
        ("nth", target.nth.map(|nth| nth.to_string())),
        ("of", target.of.map(|of| of.to_string())),
    ];
    call("the", [object(fields)])
}

/// Of its address only the place is written, since a query may hold a key.
pub fn recorded(step: &Recorded) -> String {
    let chain = |links: &Vec<String>| list(links.iter().map(|link| text(link, false)));
    let frame = Some(list(step.frame.iter().map(usize::to_string))).filter(|_| !step.frame.is_empty());
    let whereabouts = object([("place", step.place().as_deref().map(string)), ("frame", frame)]);
    call("recorded", [Some(list(step.selectors.iter().map(chain))), whereabouts])
}
