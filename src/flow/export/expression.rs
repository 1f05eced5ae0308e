//! The texts and targets of a flow as JavaScript expressions.

use super::super::template::{self, Part};
use crate::content::phrase::Fragment;
use crate::content::tree::description::{Description, TEXT};

/// The roles of jmcp's own, which Playwright does not know.
const OWN_ROLES: [&str; 9] =
    [TEXT, "clickable", "date", "datetime", "clock", "color", "canvas", "video", "audio"];
const LANDMARKS: [&str; 10] = [
    "main",
    "navigation",
    "banner",
    "contentinfo",
    "complementary",
    "search",
    "dialog",
    "menu",
    "table",
    "tablist",
];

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

/// A call of the helper `like`, `counted` or `containing`.
pub fn pattern(helper: &str, template: &str, is_path: bool) -> String {
    let part = |part: Part| match (part, is_path) {
        (Part::Fixed(Fragment::Text(text)), _) => string(&text),
        (Part::Name(name), _) => variable(&name),
        (Part::Fixed(Fragment::Number), true) => r"/[^/]*\d[^/]*/".into(),
        (Part::Fixed(Fragment::Number), false) => r"/\S*\d\S*/".into(),
        (Part::Fixed(Fragment::Letters | Fragment::Amount(_)), _) => r"/\S*/".into(),
        (Part::Fixed(Fragment::Anything), true) => "/[^/]*/".into(),
        (Part::Fixed(Fragment::Anything), false) => "/.*/".into(),
    };
    let core = template.trim_end_matches([':', ' ', '*', '…', '/']);
    format!("{helper}({})", template::parse(core).into_iter().map(part).collect::<Vec<_>>().join(", "))
}

/// The page, or the frame that the target is in.
pub fn root(page: &str, target: &Description<String>) -> String {
    match target.frame.as_deref() {
        None => page.into(),
        Some("") => format!("{page}.locator(\"iframe:visible\").first().contentFrame()"),
        Some(title) => format!(
            "called({page}, {}).and({page}.locator(\"iframe\")).contentFrame()",
            pattern("like", title, false)
        ),
    }
}

pub fn locator(page: &str, target: &Description<String>) -> String {
    let (root, like) = (root(page, target), |text: &String| pattern("like", text, false));
    let role = target.role.as_deref().filter(|role| !OWN_ROLES.contains(role));
    let mut found = match (role, target.name.as_ref().or(target.text.first()), &target.selector) {
        (Some(role), Some(name), _) if target.guessed => {
            format!("beside({root}, {root}.getByRole({}), {})", string(role), like(name))
        }
        // These often gain a count, as "Issues 3".
        (Some(role @ ("link" | "tab")), Some(name), _)
            if target.name.is_some() && !name.contains(|c: char| c == '{' || c.is_ascii_digit()) =>
        {
            format!("{root}.getByRole({}, {{ name: {} }})", string(role), pattern("counted", name, false))
        }
        (Some(role), Some(name), _) if target.name.is_some() => {
            format!("{root}.getByRole({}, {{ name: {} }})", string(role), like(name))
        }
        (Some(role), ..) => {
            let has =
                |text: &String| format!(".filter({{ hasText: {} }})", pattern("containing", text, false));
            format!("{root}.getByRole({}){}", string(role), target.text.iter().map(has).collect::<String>())
        }
        (None, Some(name), _) => format!("called({root}, {})", like(name)),
        (None, None, Some(css)) => format!("{root}.locator({})", string(css)),
        (None, None, None) => format!("{root}.locator(\"input, canvas, [onclick], [tabindex]\")"),
    };
    let landmark = target.section.as_ref().filter(|section| LANDMARKS.contains(&section.as_str()));
    let beside: Vec<_> = target.row.iter().chain(&target.label).map(like).collect();
    if !beside.is_empty() {
        found = format!("beside({root}, {found}, {})", beside.join(", "));
    }
    match (landmark, &target.section) {
        (Some(role), _) => {
            found = format!("{root}.getByRole({}, {{ name: /^$/ }}).locator({found})", string(role))
        }
        (None, Some(section)) => found = format!("beside({root}, {found}, {})", like(section)),
        (None, None) => {}
    }
    found + &target.nth.map(|nth| format!(".nth({})", nth.saturating_sub(1))).unwrap_or_default()
}
