//! Opens a PDF and reads its pages one by one.

use std::panic::{AssertUnwindSafe, catch_unwind};

use hayro_interpret::hayro_syntax::object::Dict;
use hayro_interpret::hayro_syntax::{LoadPdfError, Pdf};
use memchr::memmem;

use super::glyphs::Reader;
use super::{Flaw, Page, Parsed, damage, layout};

/// Goes on while `send` is true. A file can make the parser panic, or take any time or memory, so this belongs
/// in a process of its own.
pub fn parse(bytes: Vec<u8>, mut send: impl FnMut(Parsed) -> bool) {
    let pdf = match catch_unwind(|| open(bytes)).unwrap_or(Err(Flaw::Damaged)) {
        Ok(pdf) => pdf,
        Err(flaw) => {
            send(Parsed::Flaw(flaw));
            return;
        }
    };
    let (mut reader, mut columns) = (Reader::default(), Vec::new());
    let pages = pdf.pages().iter().map(|page| {
        let read = AssertUnwindSafe(|| {
            let mut drawing = reader.read(page);
            let (is_undecoded, is_picture) = (drawing.is_undecoded, drawing.is_picture);
            Page {
                unseen: layout::plain_text(std::mem::take(&mut drawing.unseen)),
                blocks: layout::blocks(drawing, &mut columns),
                is_damaged: damage::is_damaged(page),
                is_undecoded,
                is_picture,
            }
        });
        Parsed::Page(catch_unwind(read).unwrap_or_else(|_| Page { is_damaged: true, ..Page::default() }))
    });
    let flaws = flaws(&pdf).map(Parsed::Flaw);
    let _ = flaws.chain([Parsed::Pages(pdf.pages().len())]).chain(pages).all(send);
}

fn open(bytes: Vec<u8>) -> Result<Pdf, Flaw> {
    match Pdf::new(bytes) {
        Ok(pdf) if !pdf.pages().is_empty() => Ok(pdf),
        Err(LoadPdfError::Decryption(_)) => Err(Flaw::Password),
        _ => Err(Flaw::Damaged),
    }
}

/// The parser passes over all of these without a word.
fn flaws(pdf: &Pdf) -> impl Iterator<Item = Flaw> {
    let catalog = pdf.xref().get::<Dict>(pdf.xref().root_id()).unwrap_or_default();
    let stated = catalog.get::<Dict>("Pages").and_then(|pages| pages.get::<usize>("Count"));
    let missing = stated.unwrap_or_default().saturating_sub(pdf.pages().len());
    let bytes = pdf.data().as_ref();
    [
        (memmem::rfind(bytes, b"%%EOF") < memmem::rfind(bytes, b"endobj")).then_some(Flaw::CutShort),
        (missing > 0).then_some(Flaw::MissingPages(missing)),
        (catalog.get("NeedsRendering") == Some(true)).then_some(Flaw::XfaForm),
    ]
    .into_iter()
    .flatten()
}
