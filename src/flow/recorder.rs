//! Reads the JSON that the Recorder of Chrome's DevTools exports.

use serde_json::{Value, json};

use super::file::FORMAT;
use super::template::{self, Part};
use super::variables::Variables;
use super::{Flow, Step, route_of};
use crate::content::text::quote_clipped;
use crate::content::tree::description::Description;

const MODIFIERS: [&str; 4] = ["Control", "Alt", "Shift", "Meta"];

#[derive(Default)]
struct Importer {
    steps: Vec<Step>,
    /// How the recording names each tab, in the order of their numbers.
    tabs: Vec<String>,
    held: Vec<String>,
}

fn literal(text: &str) -> String {
    template::write(&[Part::text(text)])
}

fn text<'a>(step: &'a Value, field: &str) -> Result<&'a str, String> {
    step[field].as_str().ok_or_else(|| format!("it has no {field}"))
}

/// The accessible name if there is one, and CSS to choose among several of that name.
fn target(step: &Value) -> Result<Description<String>, String> {
    let mut target = Description::default();
    for selector in step["selectors"].as_array().into_iter().flatten() {
        // A list leads from the outside in.
        let chain: Vec<_> = selector
            .as_array()
            .map_or(std::slice::from_ref(selector), Vec::as_slice)
            .iter()
            .filter_map(Value::as_str)
            .collect();
        for (kind, rest) in chain
            .iter()
            .rev()
            .map(|link| link.split_once('/').unwrap_or_default())
            .filter(|(kind, _)| *kind == "aria")
        {
            let (name, role) = rest.split_once("[role=").unwrap_or((rest, kind));
            if target.name.is_none() && !name.trim().is_empty() {
                let role = role.trim_matches(['"', ']']);
                target.name = Some(literal(name));
                target.role = Some(role.into())
                    .filter(|_| ["button", "link", "textbox", "checkbox", "radio"].contains(&role));
            }
        }
        let last = chain.last().copied().unwrap_or_default();
        let css = match last.split_once('/') {
            Some(("aria" | "xpath" | "text", _)) => None,
            Some(("pierce", css)) => Some(css),
            _ => Some(last),
        };
        target.selector = target.selector.or(css.filter(|css| !css.is_empty()).map(Into::into));
    }
    let by_text = || {
        step["selectors"]
            .as_array()?
            .iter()
            .find_map(|one| one[0].as_str().or(one.as_str())?.strip_prefix("text/"))
    };
    match (&target.name, &target.selector) {
        (None, None) => {
            let name = by_text().ok_or("it has no ARIA, CSS or text selector. XPath alone is not read")?;
            Ok(Description { name: Some(format!("{{{{*}}}}{}{{{{*}}}}", literal(name))), ..target })
        }
        _ => Ok(target),
    }
}

impl Importer {
    fn convert(&mut self, step: &Value) -> Result<Option<Step>, String> {
        let on_target =
            |tool, args| Ok::<_, String>(Step { target: Some(target(step)?), ..Step::new(tool, args) });
        Ok(Some(match text(step, "type")? {
            "setViewport" => {
                let mut size =
                    Step::new("emulate", json!({"width": step["width"], "height": step["height"]}));
                size.args.extend((step["isMobile"] == true).then(|| ("device".into(), "phone".into())));
                size
            }
            "navigate" if text(step, "url")?.starts_with("chrome://") => return Ok(None),
            "navigate" => Step::new("goto", json!({"url": literal(text(step, "url")?)})),
            kind @ ("click" | "doubleClick") => {
                let button = match step["button"].as_str().unwrap_or("primary") {
                    "primary" => None,
                    "secondary" => Some("right"),
                    "auxiliary" => Some("middle"),
                    other => {
                        return Err(format!(
                            "the mouse button {} cannot be pressed",
                            quote_clipped(other, 30)
                        ));
                    }
                };
                let modifiers = Some(&self.held).filter(|held| !held.is_empty());
                let mut click = on_target(
                    "click",
                    json!({"button": button, "count": (kind != "click").then_some(2), "modifiers": modifiers}),
                )?;
                click.args.retain(|_, value| !value.is_null());
                click
            }
            "hover" => on_target("hover", json!({}))?,
            "change" => on_target("type", json!({"text": literal(text(step, "value")?)}))?,
            kind @ ("keyDown" | "keyUp") => {
                let key = text(step, "key")?.to_owned();
                self.held.retain(|held| *held != key);
                if kind == "keyUp" {
                    return Ok(None);
                }
                if MODIFIERS.contains(&key.as_str()) {
                    self.held.push(key);
                    return Ok(None);
                }
                let key = if key == " " { "Space".into() } else { key };
                Step::new("press", json!({"key": literal(&[&self.held[..], &[key]].concat().join("+"))}))
            }
            // Each action scrolls to its own target.
            "scroll" => return Ok(None),
            "close" => Step::new("close_tab", json!({})),
            "waitForElement" => {
                let is_plain = ["properties", "attributes"].iter().all(|field| step[field].is_null())
                    && step["count"].as_u64().unwrap_or(1) == 1
                    && step["operator"] != "<="
                    && step["visible"] != false;
                is_plain.then_some(()).ok_or("only a wait for one visible element can be done")?;
                on_target("scroll", json!({}))?
            }
            other => return Err(format!("a step of the type {} cannot be done", quote_clipped(other, 40))),
        }))
    }

    fn add(&mut self, recorded: &Value) -> Result<(), String> {
        let converted = self.convert(recorded)?;
        if let Some(mut step) = converted {
            let name = recorded["target"].as_str().unwrap_or("main");
            if !self.tabs.iter().any(|known| known == name) {
                self.tabs.push(name.into());
                let opening = self.steps.last_mut().filter(|_| !step.opens_url());
                opening.into_iter().for_each(|opening| opening.expect.opens_tab = Some(self.tabs.len()));
            }
            step.set_tab(1 + self.tabs.iter().position(|known| known == name).unwrap_or_default());
            self.steps.push(step);
        }
        let reached = recorded["assertedEvents"][0]["url"].as_str().filter(|url| url.starts_with("http"));
        // The Recorder gives a navigation the URL that was asked for, before any redirect.
        if let (Some(url), Some(step)) = (reached, self.steps.last_mut().filter(|step| !step.opens_url())) {
            step.expect.page = Some(Variables::default().route(&route_of(url)));
        }
        Ok(())
    }
}

pub fn import(recording: &Value) -> Result<Flow, String> {
    let mut importer = Importer { tabs: vec!["main".into()], ..Importer::default() };
    for (number, step) in (1..).zip(recording["steps"].as_array().into_iter().flatten()) {
        importer.add(step).map_err(|why| format!("step {number} of the recording: {why}"))?;
    }
    Ok(Flow { format: FORMAT, steps: importer.steps, is_imported: true, ..Flow::default() })
}
