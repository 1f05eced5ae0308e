//! What has been filled in on a page: the values of a form's fields, text typed onto it, comments and deletions.

use encoding_rs::UTF_8;
use hayro_interpret::RectExt;
use hayro_interpret::hayro_syntax::object::{self, Array, Dict, Name, Object};
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::kurbo::{Affine, Rect};

use crate::content::text::tidy;

/// An annotation's flags Hidden and NoView.
const NOT_SHOWN: u32 = 1 << 1 | 1 << 5;
const PASSWORD: u32 = 1 << 13;
const PUSH_BUTTON: u32 = 1 << 16;
/// A field's parents may form a circle.
const MOST_PARENTS: usize = 32;

pub struct Field {
    pub area: Rect,
    pub value: String,
}

fn shown_annotations<'a>(page: &Page<'a>) -> Vec<Dict<'a>> {
    let annotations = page.raw().get::<Array>("Annots");
    let is_shown = |annotation: &Dict| annotation.get::<u32>("F").unwrap_or_default() & NOT_SHOWN == 0;
    annotations.iter().flat_map(Array::filter_iter).filter(is_shown).collect()
}

pub fn comments(page: &Page) -> Vec<String> {
    let comment = |annotation: Dict| match annotation.get::<Name>("Subtype")?.as_str() {
        "Widget" | "FreeText" | "Link" | "Popup" => None,
        _ => Some(tidy(&text(annotation.get("Contents")?)?)).filter(|text| !text.is_empty()),
    };
    shown_annotations(page).into_iter().filter_map(comment).collect()
}

/// Where annotations strike text out. One that goes over several lines has four corners for each.
pub fn struck_areas(page: &Page, transform: Affine) -> Vec<Rect> {
    let mut areas = Vec::new();
    for annotation in shown_annotations(page) {
        if annotation.get::<Name>("Subtype").is_none_or(|kind| kind.as_str() != "StrikeOut") {
            continue;
        }
        let corners: Vec<f64> =
            annotation.get::<Array>("QuadPoints").iter().flat_map(Array::filter_iter).collect();
        if corners.len() < 8 {
            areas.extend(annotation.get::<object::Rect>("Rect").map(|area| area.to_kurbo()));
        }
        areas.extend(corners.as_chunks::<8>().0.iter().map(|&[a, b, c, d, e, f, g, h]| {
            Rect::from_points((a, b), (c, d)).union_pt((e, f)).union_pt((g, h))
        }));
    }
    areas.into_iter().map(|area| transform.transform_rect_bbox(area)).collect()
}

pub fn of_page(page: &Page, transform: Affine) -> Vec<Field> {
    let field = |annotation: Dict| {
        let value = match annotation.get::<Name>("Subtype")?.as_str() {
            "Widget" => value(&annotation)?,
            "FreeText" => text(annotation.get("Contents")?)?,
            _ => return None,
        };
        let area = transform.transform_rect_bbox(annotation.get::<object::Rect>("Rect")?.to_kurbo());
        (!value.trim().is_empty()).then_some(Field { area, value })
    };
    shown_annotations(page).into_iter().filter_map(field).collect()
}

fn value(widget: &Dict) -> Option<String> {
    let inherited = |key: &str| {
        let fields = std::iter::successors(Some(widget.clone()), |field| field.get("Parent"));
        fields.take(MOST_PARENTS).find_map(|field| field.get::<Object>(key))
    };
    let flags = inherited("Ff").and_then(Object::into_i32).unwrap_or_default() as u32;
    match inherited("FT")?.into_name()?.as_str() {
        "Tx" if flags & PASSWORD == 0 => text(inherited("V")?),
        "Ch" => Some(chosen(inherited("V")?, inherited("Opt").and_then(Object::into_array))),
        "Btn" if flags & PUSH_BUTTON == 0 => {
            Some(if is_ticked(widget, inherited("V").and_then(Object::into_name)) { "☑" } else { "☐" }.into())
        }
        _ => None,
    }
}

/// The buttons of a group share a value, which is the name of one of their looks.
fn is_ticked(widget: &Dict, value: Option<Name>) -> bool {
    let looks = widget.get::<Dict>("AP").and_then(|looks| looks.get::<Dict>("N"));
    let state = widget.get::<Name>("AS").or(value);
    state
        .is_some_and(|state| state.as_str() != "Off" && looks.is_none_or(|looks| looks.contains_key(&*state)))
}

/// An option may be a pair of the value that is stored and the label that is shown.
fn chosen(value: Object, options: Option<Array>) -> String {
    let texts = |object: Object| -> Vec<String> {
        match object {
            Object::Array(array) => array.filter_iter().filter_map(text).collect(),
            one => text(one).into_iter().collect(),
        }
    };
    let options: Vec<_> = options.iter().flat_map(Array::filter_iter).map(texts).collect();
    let label = |value: String| {
        let option = options.iter().find(|option| option.first() == Some(&value));
        option.and_then(|option| option.last().cloned()).unwrap_or(value)
    };
    texts(value).into_iter().map(label).collect::<Vec<_>>().join(", ")
}

/// A "text string": Unicode after a byte order mark, and otherwise PDFDocEncoding.
pub fn text(object: Object) -> Option<String> {
    let bytes = match &object {
        Object::String(string) => string.as_bytes().into(),
        Object::Stream(stream) => stream.decoded_data().ok()?,
        _ => return None,
    };
    if encoding_rs::Encoding::for_bom(&bytes).is_some() {
        return Some(UTF_8.decode(&bytes).0.into());
    }
    let letter = |&byte: &u8| {
        let own = byte
            .checked_sub(0x80)
            .and_then(|at| "•†‡…—–ƒ⁄‹›−‰„“”‘’‚™ﬁﬂŁŒŠŸŽıłœšž\u{fffd}€".chars().nth(at.into()));
        own.unwrap_or(byte.into())
    };
    Some(bytes.iter().map(letter).collect())
}
