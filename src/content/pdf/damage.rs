//! Whether a page's content is whole. The interpreter draws what it can of a damaged page, and does not say so.

use std::collections::HashSet;

use flate2::{Decompress, FlushDecompress, Status};
use hayro_interpret::hayro_syntax::Filter;
use hayro_interpret::hayro_syntax::content::TypedIter;
use hayro_interpret::hayro_syntax::content::ops::TypedInstruction;
use hayro_interpret::hayro_syntax::object::{Array, Dict, Name, Stream};
use hayro_interpret::hayro_syntax::page::{Page, Resources};

/// Put after the content, to see whether the parser gets that far.
const END_MARK: &[u8] = b"\n/EndOfContent MP";

pub fn is_damaged(page: &Page) -> bool {
    let dict = page.raw();
    let streams: Vec<Option<Stream>> = match dict.get::<Array>("Contents") {
        Some(array) => {
            let found = array.filter_iter::<Stream>().map(Some).chain(std::iter::repeat(None));
            found.take(array.raw_iter().count()).collect()
        }
        None if dict.get_ref("Contents").is_some() => vec![dict.get("Contents")],
        None => Vec::new(),
    };
    !streams.iter().all(|stream| stream.as_ref().is_some_and(is_whole))
        || !can_be_drawn(page.page_stream().unwrap_or_default(), page.resources(), &mut HashSet::new())
}

fn is_whole(stream: &Stream) -> bool {
    let data = stream.raw_data();
    if data.is_empty() {
        return true;
    }
    if stream.filters().first() != Some(&Filter::FlateDecode) {
        return stream.decoded_data().is_ok();
    }
    // Some producers leave out the checksum, or the header too.
    match inflates_to_end(&data, true) {
        Some(true) => true,
        Some(false) => inflates_to_end(data.get(2..).unwrap_or_default(), false) == Some(true),
        None => inflates_to_end(&data, false) == Some(true),
    }
}

/// `None` if the data is wrong, false if it stops early.
fn inflates_to_end(data: &[u8], has_header: bool) -> Option<bool> {
    let (mut inflater, mut out) = (Decompress::new(has_header), vec![0; 1 << 15]);
    loop {
        let before = (inflater.total_in(), inflater.total_out());
        let rest = data.get(before.0 as usize..)?;
        if inflater.decompress(rest, &mut out, FlushDecompress::None).ok()? == Status::StreamEnd {
            return Some(true);
        }
        if (inflater.total_in(), inflater.total_out()) == before {
            return Some(false);
        }
    }
}

/// The content parses to its end, and the fonts and forms that it names are there. `checked` has the forms' numbers.
fn can_be_drawn(content: &[u8], resources: &Resources, checked: &mut HashSet<i32>) -> bool {
    let marked = [content, END_MARK].concat();
    let mut instructions = TypedIter::new(&marked);
    let (mut is_in_text, mut has_font, mut is_at_mark) = (false, true, false);
    while let Some(instruction) = instructions.next() {
        is_at_mark = matches!(instruction, TypedInstruction::MarkedContentPoint(_));
        match instruction {
            TypedInstruction::BeginText(_) => is_in_text = true,
            TypedInstruction::EndText(_) => is_in_text = false,
            TypedInstruction::TextFont(font) => has_font = resources.get_font(font.0).is_some(),
            TypedInstruction::ShowText(_) | TypedInstruction::ShowTexts(_) if !has_font => return false,
            TypedInstruction::XObject(name) => {
                let object = resources.get_x_object(name.0);
                if !object.is_some_and(|object| object_can_be_drawn(&object, resources, checked)) {
                    return false;
                }
            }
            _ => {}
        }
    }
    is_at_mark && !is_in_text
}

fn object_can_be_drawn(object: &Stream, outer: &Resources, checked: &mut HashSet<i32>) -> bool {
    let is_form = object.dict().get::<Name>("Subtype").is_some_and(|kind| kind.as_str() == "Form");
    if !is_form || !checked.insert(object.obj_id().obj_number as i32) {
        return true;
    }
    let own = object.dict().get::<Dict>("Resources").map(Resources::new);
    is_whole(object)
        && object.decoded_data().is_ok_and(|data| can_be_drawn(&data, own.as_ref().unwrap_or(outer), checked))
}
