//! PDFs that a browser saves, and does not show.

use std::path::PathBuf;

use url::Url;

use crate::browser::outcome::{Note, Report};
use crate::browser::page::pdf;
use crate::browser::tab::{DownloadFate, SideEvent};
use crate::content::address::readable;
use crate::content::caveat::Caveat;

const START_CHARS: usize = 600;

pub fn downloaded(report: &Report) -> Option<PathBuf> {
    report.effect.notes.iter().find_map(|note| match note {
        Note::Side(SideEvent::Download { fate: DownloadFate::Saved { path, .. }, .. }) => Some(path.clone()),
        _ => None,
    })
}

/// Adds the start of the PDF that the action has downloaded, if it has.
pub async fn add_pdf_start(report: &mut Report) -> Option<()> {
    let path = downloaded(report)?;
    let (url, pdf) = (readable(Url::from_file_path(&path).ok()?.as_str()), pdf::of_file(path).await.ok()??);
    let start = Some(pdf.start(START_CHARS)).filter(|start| !start.is_empty());
    let flaws = pdf
        .flaws()
        .into_iter()
        .map(Caveat::Pdf)
        .chain(Caveat::of_unseen(pdf.chars_left_out(false)))
        .map(Note::Caveat);
    report
        .effect
        .notes
        .extend(start.map(|start| Note::DownloadedPdf { url, start }).into_iter().chain(flaws));
    Some(())
}
