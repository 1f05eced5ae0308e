//! Reads the JSON that the Recorder of Chrome's DevTools exports.

mod keyboard;
mod recorded;
mod selectors;

use serde_json::{Value, json};

use self::keyboard::Keyboard;
pub use self::recorded::{Recorded, RecordedInput};
use super::file::FORMAT;
use super::template::{self, Part};
use super::variables::Variables;
use super::{Flow, Step, route_of};
use crate::content::text::quote_clipped;
use crate::engine::Point;

/// What a browser gives a script in the place of a chosen file's folder.
const HIDDEN_FOLDER: &str = r"C:\fakepath\";

struct Importer<'a> {
    recording: &'a [Value],
    steps: Vec<Step>,
    keyboard: Keyboard,
    /// The selectors of the fields that have been changed.
    fields: Vec<Vec<String>>,
}

fn literal(text: &str) -> String {
    template::write(&[Part::text(text)])
}

fn text<'a>(step: &'a Value, field: &str) -> Result<&'a str, String> {
    step[field].as_str().ok_or_else(|| format!("it has no {field}"))
}

/// The tab and the frame that a step is in.
fn whereabouts(step: &Value) -> Result<Recorded, String> {
    let address = step["target"].as_str().filter(|target| !["main", ""].contains(target));
    let frame: Option<_> =
        serde_json::from_value(step["frame"].clone()).map_err(|_| "its frame is no list of indexes")?;
    let recorded =
        Recorded { address: address.map(literal), frame: frame.unwrap_or_default(), ..Recorded::default() };
    match address.filter(|_| recorded.place().is_none()) {
        Some(other) => Err(format!("its target {} is neither main nor a URL", quote_clipped(other, 60))),
        None => Ok(recorded),
    }
}

fn on_target(step: &Value, tool: &str, args: Value, input: RecordedInput) -> Result<Step, String> {
    let selectors = selectors::chains(step)?;
    Ok(Step {
        target: Some(selectors::describe(&selectors)),
        recorded: Some(Recorded { selectors, input, ..whereabouts(step)? }),
        ..Step::new(tool, args)
    })
}

/// A step for each axis.
fn scrolls(step: &Value) -> Result<Vec<Step>, String> {
    let mut step = step.clone();
    if step["selectors"].is_null() {
        step["selectors"] = json!([":root"]);
    }
    let along = |(axis, sideways): (&str, _)| {
        let to = step[axis].as_f64().unwrap_or_default();
        on_target(&step, "scroll", json!({}), RecordedInput::Scroll { sideways, to })
    };
    [("x", true), ("y", false)].into_iter().map(along).collect()
}

fn wait(step: &Value) -> Result<Step, String> {
    let is_plain = ["properties", "attributes"].iter().all(|field| step[field].is_null())
        && step["count"].as_u64().unwrap_or(1) == 1
        && step["operator"] != "<="
        && step["visible"] != false;
    is_plain.then_some(()).ok_or("only a wait for one visible element can be done")?;
    let input = if step["operator"] == "==" { RecordedInput::Other } else { RecordedInput::Wait };
    on_target(step, "scroll", json!({}), input)
}

impl Importer<'_> {
    fn click(&self, step: &Value, count: Option<u32>) -> Result<Step, String> {
        let button = match step["button"].as_str().unwrap_or("primary") {
            "primary" => None,
            "secondary" => Some("right"),
            "auxiliary" => Some("middle"),
            other => return Err(format!("the mouse button {} cannot be pressed", quote_clipped(other, 30))),
        };
        let modifiers = Some(&self.keyboard.held).filter(|held| !held.is_empty());
        let offset = step["offsetX"].as_f64().zip(step["offsetY"].as_f64()).map(|(x, y)| Point { x, y });
        let args = json!({"button": button, "count": count, "modifiers": modifiers});
        let mut click = on_target(step, "click", args, RecordedInput::Click { offset })?;
        click.args.retain(|_, value| !value.is_null());
        Ok(click)
    }

    fn convert(&mut self, at: usize, step: &Value) -> Result<Vec<Step>, String> {
        let in_tab = |tool, args| {
            Ok::<_, String>(Step { recorded: Some(whereabouts(step)?), ..Step::new(tool, args) })
        };
        Ok(vec![match text(step, "type")? {
            "setViewport" => {
                let mut size =
                    Step::new("emulate", json!({"width": step["width"], "height": step["height"]}));
                size.args.extend((step["isMobile"] == true).then(|| ("device".into(), "phone".into())));
                size
            }
            "navigate" if !whereabouts(step)?.frame.is_empty() => {
                return Err("a frame cannot be sent to a URL".into());
            }
            "navigate" if text(step, "url")?.starts_with("chrome://") => return Ok(Vec::new()),
            "navigate" => in_tab("goto", json!({"url": literal(text(step, "url")?)}))?,
            "click" => self.click(step, None)?,
            "doubleClick" => self.click(step, Some(2))?,
            "hover" => on_target(step, "hover", json!({}), RecordedInput::Other)?,
            "change" if text(step, "value")?.starts_with(HIDDEN_FOLDER) => {
                return Err("it chooses a file, and a recording does not say where that is".into());
            }
            "change" => {
                let args = json!({"text": literal(text(step, "value")?)});
                on_target(step, "type", args, RecordedInput::Change)?
            }
            "keyDown" => match self.keyboard.press(text(step, "key")?, self.recording, at)? {
                Some(chord) => in_tab("press", json!({"key": literal(&chord)}))?,
                None => return Ok(Vec::new()),
            },
            "keyUp" => {
                self.keyboard.release(text(step, "key")?);
                return Ok(Vec::new());
            }
            "scroll" => return scrolls(step),
            "close" => in_tab("close_tab", json!({}))?,
            "waitForElement" => wait(step)?,
            other => return Err(format!("a step of the type {} cannot be done", quote_clipped(other, 40))),
        }])
    }

    fn add(&mut self, at: usize, recorded: &Value) -> Result<(), String> {
        for mut step in self.convert(at, recorded)? {
            if let Some(recorded) = &mut step.recorded {
                recorded.number = self.steps.len();
                selectors::drop_typed_text(&mut recorded.selectors, &self.fields);
                step.target = step.target.map(|_| recorded.describe());
                if recorded.input == RecordedInput::Change {
                    self.fields.extend(recorded.selectors.clone());
                }
            }
            self.steps.push(step);
        }
        let reached = recorded["assertedEvents"][0]["url"].as_str().filter(|url| url.starts_with("http"));
        // The Recorder gives a navigation the URL that was asked for, before any redirect.
        let leading = self.steps.last_mut().filter(|step| !step.opens_url());
        if let (Some(url), Some(step)) = (reached, leading) {
            step.expect.page = Some(Variables::default().route(&route_of(url)));
        }
        Ok(())
    }
}

pub fn import(recording: &Value) -> Result<Flow, String> {
    let recording = recording["steps"].as_array().map_or(&[][..], Vec::as_slice);
    let mut importer =
        Importer { recording, steps: Vec::new(), keyboard: Keyboard::default(), fields: Vec::new() };
    for (at, step) in recording.iter().enumerate() {
        importer.add(at, step).map_err(|why| format!("step {} of the recording: {why}", at + 1))?;
    }
    Ok(Flow { format: FORMAT, steps: importer.steps, is_imported: true, ..Flow::default() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_was_typed_into_a_field_is_no_selector_of_it() {
        let steps = json!([
            {"type": "change", "value": "tulip-4471", "selectors": ["#key"]},
            {"type": "click", "selectors": ["#key", "text/tulip-4471"]},
            {"type": "click", "selectors": ["li", "text/tulip-4471"]},
        ]);
        let flow = import(&json!({"steps": steps})).unwrap();
        let has_text = |step: &Step| json!(step).to_string().contains("tulip");
        assert_eq!([has_text(&flow.steps[1]), has_text(&flow.steps[2])], [false, true]);
    }
}
