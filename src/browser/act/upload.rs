//! Giving files to a file input, to whatever opens a file chooser, or to a drop zone.

use std::time::Duration;

use tokio::time::{Instant, sleep};

use super::pointer::point_at;
use super::{Click, Context, file_transfer};
use crate::browser::failure::{Obstacle, Result};
use crate::browser::locate::Target;
use crate::browser::outcome::{Action, Note, Operation, Shortfall};
use crate::browser::page::replies::{FileInput, FileWish, Purpose};
use crate::browser::page::{PageHelper, TreeCache};
use crate::content::tree::{DocId, Key};
use crate::engine::{Abilities, FileDrag, FrameId, NodeId};
use crate::error::Error;
use crate::policy::files::Upload;
use crate::timing::TIMING;

/// A file input, by the engine's own id.
struct Receiver {
    frame: FrameId,
    input: NodeId,
    wish: FileWish,
}

/// What an input takes, if that is not what it is given.
#[derive(Clone, Copy, Debug)]
enum Mismatch {
    OneFile,
    OneFolder,
}

fn mismatch(wish: FileWish, upload: &Upload) -> Option<Mismatch> {
    if wish.folder {
        (upload.paths.len() > 1 || !upload.has_folder()).then_some(Mismatch::OneFolder)
    } else {
        (upload.files.len() > 1 && !wish.multiple).then_some(Mismatch::OneFile)
    }
}

pub async fn upload(cx: &mut Context<'_>, target: &Target, upload: &Upload) -> Result<Action> {
    let element = cx.locator().locate(target, |line| line.actionable).await?;
    let (key, given) = (element.key, upload.files.len());
    let own = cx.tree.in_document(key.doc).file_input(key.node).await?;
    if let Some(input) = &own {
        match mismatch(input.wish, upload) {
            _ if input.disabled => return Err(Obstacle::Disabled.of(&element.label)),
            Some(Mismatch::OneFile) => return Err(Obstacle::TakesOneFile { given }.of(&element.label)),
            Some(Mismatch::OneFolder) => return Err(Obstacle::TakesOneFolder.of(&element.label)),
            None if input.wish.folder => cx.tree.helper().require(Abilities::FOLDERS)?,
            None => {}
        }
    }
    let action = cx.begin(Operation::Uploaded { files: given }).on(&element);
    let receiver = match own {
        Some(input) => Some(receiver_of(cx.tree, key.doc, &input).await?),
        None => open_chooser(cx, target).await?,
    };
    let shortfall = match receiver.map(|receiver| (mismatch(receiver.wish, upload), receiver)) {
        None => match drop_files(cx, target, upload).await? {
            Some(notes) => return Ok(cx.settled(Action { notes, ..action }).await?),
            None => Shortfall::NoFileChooser,
        },
        Some((Some(Mismatch::OneFile), _)) => Shortfall::TakesOneFile { given },
        Some((Some(Mismatch::OneFolder), _)) => Shortfall::TakesOneFolder,
        Some((None, Receiver { frame, input, wish })) => {
            if wish.folder {
                cx.tree.helper().require(Abilities::FOLDERS)?;
            }
            let notes = fill(cx.tree.helper(), &frame, input, upload, wish.folder).await?;
            return Ok(cx.settled(Action { notes, ..action }).await?.reached());
        }
    };
    Ok(cx.settled(Action { linger: Duration::ZERO, ..action }).await?.missed(shortfall))
}

async fn fill(
    helper: &PageHelper,
    frame: &FrameId,
    input: NodeId,
    upload: &Upload,
    as_folder: bool,
) -> Result<Vec<Note>> {
    if file_transfer::browser_can_read(helper, frame, &upload.files).await? {
        helper.page().set_files(frame, input, if as_folder { &upload.paths } else { &upload.files }).await?;
        return Ok(Vec::new());
    }
    if as_folder {
        let refusal = "The browser cannot read this machine's files, and a folder cannot be sent to it.";
        return Err(Error::Unsupported(refusal.into()).into());
    }
    file_transfer::send(helper, frame, input, &upload.files).await?;
    Ok(vec![Note::SentAsBytes])
}

async fn receiver_of(tree: &TreeCache, doc: DocId, input: &FileInput) -> Result<Receiver> {
    let frame = tree.route(doc)?.frame;
    Ok(Receiver { input: tree.helper().native(&frame, input.node).await?, frame, wish: input.wish })
}

async fn open_chooser(cx: &mut Context<'_>, target: &Target) -> Result<Option<Receiver>> {
    let found = cx.locator().actionable(target, Purpose::Press).await?;
    let (doc, page, tab) = (found.element.key.doc, cx.tree.helper().page(), cx.tree.tab());
    page.catch_file_choosers(true).await?;
    cx.tree.in_document(doc).take_clicked_file_input().await?;
    point_at(cx, &found, Some(Click::default())).await?;
    if let Some(input) = cx.pointing.clicked_file_input(cx.tree.in_document(doc)).await? {
        return receiver_of(cx.tree, doc, &input).await.map(Some);
    }
    tab.until_by(Instant::now() + TIMING.file_chooser, |facts| facts.side.chooser.is_some()).await;
    page.catch_file_choosers(false).await?;
    let Some(chooser) = tab.take_chooser() else { return Ok(None) };
    let folder = cx.tree.helper().asks_for_folder(&chooser.frame, chooser.input).await;
    let wish = FileWish { multiple: chooser.multiple, folder };
    Ok(Some(Receiver { frame: chooser.frame, input: chooser.input, wish }))
}

/// Gives the notes of a drop, or `None` if the target accepts none.
async fn drop_files(cx: &mut Context<'_>, target: &Target, upload: &Upload) -> Result<Option<Vec<Note>>> {
    // The click may have taken the target away.
    let Ok(found) = cx.locator().actionable(target, Purpose::Hover).await else { return Ok(None) };
    let Key { doc, node } = found.element.key;
    let (helper, document) = (cx.tree.helper(), cx.tree.in_document(doc));
    let frame = cx.tree.route(doc)?.frame;
    if !helper.can(Abilities::FILE_DRAGS)
        || !file_transfer::browser_can_read(helper, &frame, &upload.files).await?
    {
        let carrier = helper.native(&frame, document.add_file_carrier().await?).await?;
        fill(helper, &frame, carrier, upload, false).await?;
        return Ok(document.drop_by_script(node).await?.then(|| vec![Note::Dropped, Note::UntrustedInput]));
    }
    let drag = |step| helper.page().drag_files(step, found.point, &upload.paths);
    document.watch_file_drag().await?;
    let deadline = Instant::now() + TIMING.file_drag;
    // A page may put up its drop zone only once a drag has entered.
    let accepted = loop {
        drag(FileDrag::Enter).await?;
        let accepted = document.accepts_file_drag().await? == Some(true);
        if accepted || Instant::now() >= deadline {
            break accepted;
        }
        sleep(TIMING.actionability_poll).await;
    };
    drag(if accepted { FileDrag::Drop } else { FileDrag::Cancel }).await?;
    Ok(accepted.then(|| vec![Note::Dropped]))
}
