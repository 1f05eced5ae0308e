//! The tool that gets rows out of a page.

use futures::FutureExt;
use schemars::JsonSchema;
use serde::Deserialize;

use super::arguments::Call;
use super::conceal::Concealer;
use super::schema::params;
use super::step::Turn;
use super::{Run, Targets, Tool};
use crate::browser::act::extract::{Extent, Extraction, Store};
use crate::browser::answer::Body;
use crate::browser::failure::Result;
use crate::browser::locate::Target;
use crate::browser::page::rows::FieldWish;
use crate::content::sheet;
use crate::content::text::quote_clipped;
use crate::error::Error;

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// Own columns, each name=css or name=css@attribute
    #[serde(default)]
    fields: Vec<String>,
    /// Go on through scrolling, load more and next pages
    #[serde(default)]
    all: bool,
    /// The control for more rows, if it is not found
    next: Option<String>,
    #[schemars(range(min = 1))]
    limit: Option<u32>,
    /// Save to a .csv, .json or .jsonl file
    path: Option<String>,
    #[serde(default)]
    overwrite: bool,
    /// Go on where the last one stopped
    #[serde(default)]
    resume: bool,
    /// Also invisible text, marked
    #[serde(default)]
    unseen: bool,
}

pub const EXTRACT: Tool = Tool::new(
    "extract",
    "The rows of a table, grid, list or run of cards: the target's, or the page's main one.",
    "extract example.com/orders --all --path orders.csv",
    Run::Page(|turn, call| extract(turn, call).boxed()),
)
.takes(params!(Arguments), &[])
.opens(false)
.targets(Targets::Maybe);

fn parse_fields(given: &[String]) -> Result<Vec<FieldWish>, Error> {
    let mut fields: Vec<FieldWish> = Vec::new();
    for field in given {
        let wrong = |why| Error::Input(format!("The field {} {why}.", quote_clipped(field, 100)));
        let named = field.split_once('=').filter(|(name, _)| !name.trim().is_empty() && !name.contains('['));
        let (name, place) = named.ok_or_else(|| wrong("is not name=css or name=css@attribute"))?;
        let is_name =
            |text: &str| !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || "-_:".contains(c));
        let with_attribute = place.trim().rsplit_once('@').filter(|(_, attribute)| is_name(attribute));
        let (css, attribute) =
            with_attribute.map_or((place, None), |(css, attribute)| (css, Some(attribute.into())));
        if fields.iter().any(|earlier| earlier.name == name.trim()) {
            return Err(wrong("has the name of an earlier one"));
        }
        fields.push(FieldWish { name: name.trim().into(), css: css.trim().into(), attribute });
    }
    Ok(fields)
}

/// A ref, CSS or a name. A pager often stands both above and below its rows, so the first match is taken.
fn parse_control(text: String) -> Target {
    let is_css = text.starts_with(['.', '#']) && text.len() > 1 || text.contains('[') && text.contains(']');
    let by_text = |text| if is_css { Target::Selector(text) } else { Target::Name(text) };
    Target::parse_ref(&text).unwrap_or_else(|| by_text(text).first())
}

async fn extract(mut turn: Turn<'_>, call: Call) -> Result<Body> {
    let Arguments { fields, all, next, limit, path, overwrite, resume, unseen } = call.parse()?;
    let fields = parse_fields(&fields)?;
    let path = path.map(|path| call.options.files.writable(&path, &sheet::EXTENSIONS)).transpose()?;
    let file = path
        .clone()
        .filter(|_| !resume)
        .map(|path| call.options.files.output_at(path, overwrite))
        .transpose()?;
    // A call that resumes may repeat the arguments of the first.
    if let Some(no_page) = turn.open_first(call.url.filter(|_| !resume), &call.options).await? {
        return Ok(no_page);
    }
    let deadline = turn.control.deadline.with_margin().with_margin();
    let concealer = Concealer::new(&call.options, &*turn.session()?);
    let conceal = Box::new(move |text| concealer.text(text));
    let (mut cx, last) = turn.parts.for_extracting();
    if !resume {
        let store = Store::new(file, conceal.clone())?;
        *last = Some(Extraction::start(&mut cx, call.target.as_ref(), &fields, unseen, store).await?);
    }
    let extraction =
        last.as_mut().ok_or_else(|| Error::Input("This tab has no extraction to resume.".into()))?;
    if path.is_some() && path.as_deref() != extraction.file().map(|file| file.path()) {
        return Err(Error::Input("resume cannot change the path. Start again without resume.".into()).into());
    }
    // A person may have signed in since the last call.
    extraction.conceal_with(conceal);
    if let Some(file) = extraction.file().filter(|_| overwrite) {
        file.allow_overwrite();
    }
    let extent = Extent { all, next: next.map(parse_control), limit: limit.map(|limit| limit as usize) };
    Ok(Body::Rows(Box::new(extraction.run(&mut cx, extent, &deadline, &call.meter).await?)))
}

#[cfg(test)]
mod fuzz {
    use proptest::prelude::*;

    use super::*;
    use crate::content::fuzzing::{damaged_text, seeded};

    const SAMPLES: &[&str] = &["link=a[href^='x@y']@data-id", "é = .price"];

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_field_that_is_taken_has_a_name(text in damaged_text(SAMPLES)) {
            prop_assert!(parse_fields(&[text]).iter().flatten().all(|field| !field.name.is_empty()));
        }
    }
}
