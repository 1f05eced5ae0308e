//! Giving files to a file input, or to whatever opens a file chooser.

use std::path::PathBuf;
use std::time::Duration;

use tokio::time::Instant;

use super::pointer::point_at;
use super::{Click, Context};
use crate::browser::failure::{Obstacle, Result};
use crate::browser::locate::Target;
use crate::browser::outcome::{Action, Deed, Shortfall};
use crate::browser::page::TreeCache;
use crate::browser::page::replies::{FileInput, Purpose};
use crate::browser::tab::FileChooser;
use crate::content::tree::DocId;
use crate::engine::Abilities;
use crate::timing::TIMING;

pub async fn upload(cx: &mut Context<'_>, target: &Target, files: &[PathBuf]) -> Result<Action> {
    let element = cx.locator().locate(target, |line| line.actionable).await?;
    let key = element.key;
    let action = cx.begin(Deed::Uploaded { files: files.len() }).on(&element);
    let too_many = |multiple: bool| files.len() > 1 && !multiple;
    let chooser = match cx.tree.in_document(key.doc).file_input(key.node).await? {
        Some(input) if input.disabled => return Err(Obstacle::Disabled.of(&element.label)),
        Some(input) if too_many(input.multiple) => {
            return Err(Obstacle::TakesOneFile { given: files.len() }.of(&element.label));
        }
        Some(input) => Some(chooser_of(cx.tree, key.doc, &input).await?),
        None => open_chooser(cx, target).await?,
    };
    let shortfall = match chooser {
        None => Shortfall::NoFileChooser,
        Some(chooser) if too_many(chooser.multiple) => Shortfall::TakesOneFile { given: files.len() },
        Some(chooser) => {
            cx.tree.helper().page().set_files(&chooser.frame, chooser.input, files).await?;
            return Ok(cx.settled(action).await?.reached());
        }
    };
    Ok(cx.settled(Action { linger: Duration::ZERO, ..action }).await?.missed(shortfall))
}

async fn chooser_of(tree: &TreeCache, doc: DocId, input: &FileInput) -> Result<FileChooser> {
    let frame = tree.route(doc)?.frame;
    Ok(FileChooser {
        input: tree.helper().native(&frame, input.node).await?,
        frame,
        multiple: input.multiple,
    })
}

async fn open_chooser(cx: &mut Context<'_>, target: &Target) -> Result<Option<FileChooser>> {
    let found = cx.locator().actionable(target, Purpose::Press).await?;
    let (doc, page, tab) = (found.element.key.doc, cx.tree.helper().page(), cx.tree.tab());
    page.catch_file_choosers(true).await?;
    cx.tree.in_document(doc).take_clicked_file_input().await?;
    point_at(cx, &found, Some(Click::default())).await?;
    // Such an engine opens no chooser, but the click on the input can be seen.
    if !cx.tree.helper().can(Abilities::LAYOUT)
        && let Some(input) = cx.tree.in_document(doc).take_clicked_file_input().await?
    {
        return chooser_of(cx.tree, doc, &input).await.map(Some);
    }
    tab.until_by(Instant::now() + TIMING.file_chooser, |facts| facts.side.chooser.is_some()).await;
    page.catch_file_choosers(false).await?;
    Ok(tab.take_chooser())
}
