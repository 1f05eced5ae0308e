use std::io::Write;

use data_encoding::HEXLOWER;
use flate2::write::ZlibEncoder;

use super::*;

const HELVETICA: &str = "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>";

fn stream(entries: &str, data: impl AsRef<[u8]>) -> Vec<u8> {
    let data = data.as_ref();
    [format!("<<{entries}/Length {}>>stream\n", data.len()).as_bytes(), data, b"\nendstream"].concat()
}

/// `pages` has each page's entries, and `objects` are numbered from 3. The parser needs no table of them.
fn file(font: &str, pages: &[&str], objects: &[Vec<u8>]) -> Vec<u8> {
    let page = |entries: &&str| {
        format!("<</Type/Page/MediaBox[0 0 600 800]/Resources<</Font<</F {font}>>>>{entries}>>")
    };
    let kids: String = pages.iter().map(page).collect();
    let tree = format!("<</Type/Pages/Kids[{kids}]/Count {}>>", pages.len());
    let mut file = b"%PDF-1.7\n".to_vec();
    for (number, object) in
        (1..).zip([b"<</Type/Catalog/Pages 2 0 R>>".into(), tree.into()].iter().chain(objects))
    {
        file.extend([format!("{number} 0 obj\n").as_bytes(), object, b"\nendobj\n"].concat());
    }
    [&file[..], b"trailer<</Root 1 0 R>>\n%%EOF"].concat()
}

fn read(file: Vec<u8>) -> Pdf {
    let mut pdf = Pdf::default();
    parse(file, |parsed| pdf.add(parsed));
    pdf
}

/// A line for each paragraph and row. Nothing may be amiss.
fn text(file: Vec<u8>) -> String {
    let pdf = read(file);
    assert_eq!(pdf.flaws(), []);
    let lines = |block: &Block| match block {
        Block::Paragraph(text) => vec![text.clone()],
        Block::Table(rows) => rows.iter().map(|row| row.join("|")).collect(),
    };
    pdf.pages.iter().flat_map(|page| &page.blocks).flat_map(lines).collect::<Vec<_>>().join("\n")
}

fn one_page(font: &str, content: &str, more: &[Vec<u8>]) -> Vec<u8> {
    file(font, &["/Contents 3 0 R"], &[&[stream("", content)], more].concat())
}

/// `y` is from the top.
fn at(x: i32, y: i32, text: impl AsRef<[u8]>) -> String {
    format!("BT /F 10 Tf {x} {} Td <{}> Tj ET\n", 700 - y, HEXLOWER.encode(text.as_ref()))
}

fn drawn(texts: &[(i32, i32, &str)]) -> String {
    texts.iter().map(|&(x, y, text)| at(x, y, text)).collect()
}

fn laid_out(texts: &[(i32, i32, &str)]) -> String {
    text(one_page(HELVETICA, &drawn(texts), &[]))
}

fn cid_font(encoding: &str, ordering: &str, descriptor: &str) -> String {
    format!(
        "<</Type/Font/Subtype/Type0/BaseFont/X/Encoding/{encoding}/DescendantFonts[<</Subtype/CIDFontType2/BaseFont/X\
         /CIDSystemInfo<</Registry(Adobe)/Ordering({ordering})/Supplement 0>>/FontDescriptor<<{descriptor}>>>>]>>"
    )
}

fn utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_be_bytes).collect()
}

/// Each text's glyphs are drawn from the left, an em wide, in a font that names their letters.
fn in_unicode(texts: &[(i32, i32, &str)]) -> String {
    let letters: String = texts
        .iter()
        .flat_map(|text| text.2.chars())
        .map(|letter| format!("<{0:04x}><{0:04x}>", letter as u32))
        .collect();
    let map = format!(
        "begincmap 1 begincodespacerange <0000><ffff> endcodespacerange 1 beginbfchar {letters} endbfchar endcmap"
    );
    let font = cid_font("Identity-H/ToUnicode 4 0 R", "Identity", "");
    let content: String = texts.iter().map(|&(x, y, text)| at(x, y, utf16(text))).collect();
    text(one_page(&font, &content, &[stream("", map)]))
}

#[test]
fn predefined_encodings_are_decoded() {
    let (chinese, japanese) = ("库存清单", "在庫の一覧");
    for (encoding, ordering, bytes, expected) in [
        ("GBK-EUC-H", "GB1", encoding_rs::GBK.encode(chinese).0.into(), chinese),
        ("UniGB-UCS2-H", "GB1", utf16(chinese), chinese),
        ("90ms-RKSJ-H", "Japan1", encoding_rs::SHIFT_JIS.encode(japanese).0.into(), japanese),
        ("90ms-RKSJ-V", "Japan1", encoding_rs::SHIFT_JIS.encode(japanese).0.into(), japanese),
        ("Identity-H", "Japan1", vec![3, 0x4b, 3, 0x4d], "あい"),
    ] {
        assert_eq!(
            text(one_page(&cid_font(encoding, ordering, ""), &at(50, 0, bytes), &[])),
            expected,
            "{encoding}"
        );
    }
}

#[test]
fn a_font_program_names_the_glyphs_that_the_pdf_does_not() {
    let numbers =
        |numbers: &[u16]| numbers.iter().flat_map(|number| number.to_be_bytes()).collect::<Vec<u8>>();
    let tables = [
        // Glyphs 1 and 2 are а and б.
        (b"cmap", numbers(&[0, 1, 3, 10, 0, 12, 12, 0, 0, 28, 0, 0, 0, 1, 0, 0x430, 0, 0x431, 0, 1])),
        (b"glyf", numbers(&[0; 2])),
        (b"head", numbers(&[&[1, 0, 0, 0, 0, 0, 0x5f0f, 0x3cf5, 0, 1000][..], &[0; 18]].concat())),
        (b"hhea", numbers(&[&[1][..], &[0; 16], &[1]].concat())),
        (b"hmtx", numbers(&[1000, 0, 0, 0])),
        (b"loca", numbers(&[0; 4])),
        (b"maxp", numbers(&[0, 0x5000, 3, 0])),
    ];
    let (mut program, mut data) = (numbers(&[1, 0, tables.len() as u16, 0, 0, 0]), Vec::new());
    for (tag, table) in &tables {
        let offset = 12 + 16 * tables.len() + data.len();
        program.extend([&tag[..], &numbers(&[0, 0, 0, offset as u16, 0, table.len() as u16])].concat());
        data.extend_from_slice(table);
    }
    let font = cid_font("Identity-H", "Identity", "/FontFile2 4 0 R");
    assert_eq!(
        text(one_page(&font, &at(50, 0, [0, 2, 0, 1]), &[stream("", [program, data].concat())])),
        "ба"
    );
}

#[test]
fn text_from_the_right_is_in_reading_order() {
    assert_eq!(in_unicode(&[(50, 0, "םויה (Red Hat 9) 120 םולש")]), "שלום 120 (Red Hat 9) היום");
    assert_eq!(in_unicode(&[(50, 0, "םויה )בוט( םולש")]), "שלום (טוב) היום");
    assert_eq!(in_unicode(&[(50, 0, "He said םלוע םולש to me")]), "He said שלום עולם to me");
    // Joined forms, of which the second is two letters.
    assert_eq!(in_unicode(&[(50, 0, "\u{fee1}\u{fefc}\u{feb3}")]), "سلام");
}

#[test]
fn divided_words_are_whole_again() {
    let lines = [(50, 0, "Полная конфигу-"), (50, 12, "рация ﬁle X-"), (50, 24, "Ray 1-"), (50, 36, "2")];
    assert_eq!(in_unicode(&lines), "Полная конфигурация file X-\nRay 1-\n2");
    assert_eq!(
        in_unicode(&[(50, 0, "货物到达以后十个工作日之内付"), (50, 12, "款"), (50, 24, "北京")]),
        "货物到达以后十个工作日之内付款\n北京"
    );
    assert_eq!(
        in_unicode(&[(70, 0, "縦"), (70, 10, "書"), (70, 20, "き"), (55, 0, "で"), (55, 10, "す")]),
        "縦書き\nです"
    );
}

#[test]
fn exponents_doubled_text_and_stated_text_keep_their_meaning() {
    let content = "BT /F 10 Tf 50 700 Td (4x10) Tj /F 7 Tf 4 Ts (6) Tj 0 Ts ET BT /F 10 Tf 50 600 Td (Bill) Tj 0.3 0 Td (Bill) Tj
        0 -100 Td /Span<</ActualText(Logo)>>BDC (#) Tj EMC ET";
    assert_eq!(text(one_page(HELVETICA, content, &[])), "4x10^6\nBill\nLogo");
}

#[test]
fn columns_of_prose_and_lists_are_not_tables() {
    let column =
        |x, word: &str| (0..12).map(|row| at(x, 12 * row, format!("{word} ").repeat(9))).collect::<String>();
    let read = text(one_page(HELVETICA, &(column(50, "left") + &column(320, "right")), &[]));
    assert!(!read.contains('|') && read.rfind("left") < read.find("right"), "{read}");
    let list =
        [(50, 0, "1."), (70, 0, "Mix"), (50, 12, "2."), (70, 12, "Bake"), (50, 24, "3."), (70, 24, "Eat")];
    assert_eq!(laid_out(&list), "1. Mix\n2. Bake\n3. Eat");
}

#[test]
fn a_value_stays_under_its_heading() {
    let mut cells = vec![(50, 0, "Part"), (150, 0, "Sold"), (250, 0, "Bought"), (350, 0, "Left")];
    for (y, part, x) in [(15, "Bolts", 150), (30, "Nuts", 250), (45, "Pins", 150)] {
        cells.extend([(50, y, part), (x, y, "40"), (350, y, "7")]);
    }
    let expected = "Part|Sold|Bought|Left\nBolts|40||7\nNuts||40|7\nPins|40||7";
    assert_eq!(laid_out(&cells), expected);
    let aligned_right: Vec<_> =
        cells.iter().map(|&(x, y, text)| (if x > 50 && y > 0 { x + 80 } else { x }, y, text)).collect();
    assert_eq!(laid_out(&aligned_right), expected);
    let swapped =
        [(50, 75, "Part"), (150, 75, "Bought"), (250, 75, "Sold"), (50, 90, "Nails"), (250, 90, "3")];
    assert_eq!(
        read(one_page(HELVETICA, &drawn(&[&cells[..], &swapped].concat()), &[])).pages[0].blocks.len(),
        2
    );
    cells.sort();
    assert_eq!(laid_out(&cells), expected, "drawn column by column");
    let sparse_first: Vec<_> = cells.iter().copied().filter(|cell| cell.0 != 150).collect();
    assert_eq!(laid_out(&sparse_first), "Part|Bought|Left\nBolts||7\nNuts|40|7\nPins||7");
}

#[test]
fn values_beside_their_heading_are_not_given_to_another() {
    let header = [(50, 0, "Part"), (150, 0, "Sold"), (250, 0, "Bought")];
    let body = [(50, 15, "Bolts"), (225, 15, "4"), (325, 15, "6"), (50, 30, "Nuts"), (150, 30, "5")];
    let cells = [&header[..], &body].concat();
    assert_eq!(laid_out(&cells), "Part|Sold||Bought|\nBolts||4||6\nNuts|5|||");
    let rules = [45, 145, 245, 345].map(|x| format!("{x} 660 m {x} 712 l S\n")).concat();
    assert_eq!(
        text(one_page(HELVETICA, &(drawn(&cells) + &rules), &[])),
        "Part|Sold|Bought\nBolts|4|6\nNuts|5|"
    );
}

#[test]
fn cells_may_wrap_and_span() {
    let cells = [
        &[
            (50, 0, "Part"),
            (150, 0, "Pieces in the whole year"),
            (150, 12, "sold"),
            (230, 12, "bought"),
            (350, 0, "Sum"),
        ][..],
        &[(50, 30, "Long"), (50, 42, "bolts"), (150, 30, "4"), (350, 30, "8")],
        &[(50, 60, "Nuts"), (230, 60, "5"), (350, 60, "9")],
        &[(50, 78, "The total of all of these rows"), (350, 78, "17")],
    ];
    assert_eq!(
        laid_out(&cells.concat()),
        "Part|Pieces in the whole year sold|Pieces in the whole year bought|Sum\nLong bolts|4||8\nNuts||5|9\nThe total of all of these rows|||17"
    );
}

#[test]
fn rules_divide_cells_that_nearly_touch() {
    let rows = drawn(&[(50, 0, "10"), (64, 0, "20"), (78, 0, "30"), (50, 12, "40"), (78, 12, "50")]);
    let content = rows + "62.5 680 m 62.5 712 l S 76 680 1 32 re f";
    assert_eq!(text(one_page(HELVETICA, &content, &[])), "10|20|30\n40||50");
}

#[test]
fn a_table_keeps_its_columns_on_the_next_page() {
    let first =
        drawn(&[(50, 0, "Part"), (150, 0, "Sold"), (250, 0, "Bought"), (50, 15, "Bolts"), (150, 15, "4")]);
    let contents = [first, drawn(&[(50, 0, "Nuts"), (250, 0, "5")])].map(|content| stream("", content));
    assert_eq!(
        text(file(HELVETICA, &["/Contents 3 0 R", "/Contents 4 0 R"], &contents)),
        "Part|Sold|Bought\nBolts|4|\nNuts||5"
    );
}

#[test]
fn filled_values_follow_their_labels() {
    let labels = [
        (50, 0, "Name:"),
        (50, 50, "Size:"),
        (125, 50, "S"),
        (165, 50, "M"),
        (50, 100, "Colour:"),
        (50, 150, "PIN:"),
    ];
    let widget = |x: i32, y: i32, entries: &str| {
        format!("<</Subtype/Widget/Rect[{x} {} {} {}]{entries}>>", 697 - y, x + 14, 711 - y)
    };
    let button =
        |x, look: &str| widget(x, 50, &format!("/Parent<</FT/Btn/Ff 32768/V/M>>/AP<</N<</{look} 4 0 R>>>>"));
    let widgets = [
        widget(100, 0, &format!("/FT/Tx/V<feff{}>/AP<</N 4 0 R>>", HEXLOWER.encode(&utf16("Ёлка")))),
        widget(300, 0, "/FT/Tx/V(Hidden)/F 2"),
        button(110, "S"),
        button(150, "M"),
        widget(100, 100, "/FT/Ch/V[(g)(Blue)]/Opt[[(r)(Red)][(g)(Green)](Blue)]"),
        widget(100, 150, "/FT/Tx/Ff 8192/V(secret)"),
    ];
    let look = stream(
        &format!("/Subtype/Form/BBox[0 0 14 14]/Resources<</Font<</F {HELVETICA}>>>>"),
        "BT /F 9 Tf 1 3 Td (E) Tj ET",
    );
    let page = format!("/Contents 3 0 R/Annots[{}]", widgets.concat());
    let read = text(file(HELVETICA, &[&page], &[stream("", drawn(&labels)), look]));
    assert_eq!(read, "Name: Ёлка\nSize: ☐ S ☑ M\nColour: Green, Blue\nPIN:");

    let printed = [
        (50, 0, "Name:"),
        (50, 50, "Please use block letters here"),
        (50, 100, "City:"),
        (100, 0, "Ada"),
        (100, 100, "Rome"),
    ];
    assert_eq!(laid_out(&printed), "Name: Ada\nPlease use block letters here\nCity: Rome");
}

#[test]
fn each_kind_of_damage_is_named() {
    let content: String = (0..50).map(|row| at(50, 12 * row, format!("Row {row}"))).collect();
    let mut encoder = ZlibEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(content.as_bytes()).unwrap();
    // What has been written so far ends with a whole instruction.
    encoder.flush().unwrap();
    let half = encoder.get_ref().clone();
    let packed = encoder.finish().unwrap();
    let flaws = |contents: &str, object| read(file(HELVETICA, &[contents], &[object])).flaws();
    let deflated = |data: &[u8]| stream("/Filter/FlateDecode", data);
    assert_eq!(flaws("/Contents 3 0 R", deflated(&packed)), []);
    assert_eq!(
        flaws("/Contents 3 0 R", deflated(&packed[..packed.len() - 4])),
        [],
        "only the checksum is missing"
    );
    for (contents, object) in [
        ("/Contents 3 0 R", deflated(&half)),
        ("/Contents 9 0 R", stream("", &content)),
        ("/Contents[3 0 R 9 0 R]", stream("", &content)),
        ("/Contents 3 0 R", stream("", content.clone() + "(open")),
        ("/Contents 3 0 R", stream("", content.clone() + "/Lost Do")),
        ("/Contents 3 0 R", stream("", content.replace("/F", "/Lost"))),
    ] {
        assert_eq!(flaws(contents, object), [Flaw::DamagedPages(vec![1])], "{contents}");
    }

    let whole = String::from_utf8(one_page(HELVETICA, &content, &[])).unwrap();
    let changed = |from, to| read(whole.replace(from, to).into()).flaws();
    assert_eq!(changed("%%EOF", ""), [Flaw::CutShort]);
    assert_eq!(changed("]/Count 1", " 9 0 R]/Count 2"), [Flaw::MissingPages(1)]);
    assert_eq!(changed("/Type/Catalog", "/Type/Catalog/NeedsRendering true"), [Flaw::XfaForm]);
    assert_eq!(changed(HELVETICA, "<</Type/Font/Subtype/Type0>>"), [Flaw::UndecodedPages(vec![1])]);
}

#[test]
fn each_page_that_is_missing_is_accounted_for() {
    let mut pdf = Pdf::failed(Flaw::FetchedAgain);
    assert_eq!(pdf.flaws(), [Flaw::FetchedAgain, Flaw::Damaged]);
    pdf.add(Parsed::Pages(5));
    let with_text = Page { blocks: vec![Block::Paragraph("a <b>".into())], ..Page::default() };
    for page in [with_text, Page { is_damaged: true, ..Page::default() }, Page::default()] {
        pdf.add(Parsed::Page(page));
    }
    let of_pages =
        [Flaw::Unfinished { read: 3, pages: 5 }, Flaw::DamagedPages(vec![2]), Flaw::Pictures(vec![3])];
    assert_eq!(pdf.flaws()[1..], of_pages);
    assert_eq!(pdf.html(false), "<h2>Page 1 of 5</h2><p>a &lt;b&gt;</p><h2>Page 2 of 5 (damaged)</h2>");
}

#[test]
fn raised_and_lowered_text_has_the_notation_of_web_pages() {
    for (base, rise, script, rest, expected) in [
        ("2", 4, "n", "", "2^n"),
        ("10", 4, "2n", ".", "10^{2n}."),
        ("10", 4, "-2.5", "", "10^-2.5"),
        ("H", -2, "2", "O", "H_2O"),
        ("2", 4, "3", "5", "2^{3}5"),
        ("1", 4, "st", " May", "1st May"),
    ] {
        let content = format!(
            "BT /F 10 Tf 50 700 Td ({base}) Tj /F 7 Tf {rise} Ts ({script}) Tj /F 10 Tf 0 Ts ({rest}) Tj ET"
        );
        assert_eq!(text(one_page(HELVETICA, &content, &[])), expected);
    }
}

#[test]
fn only_an_opaque_shape_hides_the_text_under_it() {
    let read = |shape: &str| {
        let content = format!("{} q 1 g {shape} Q", drawn(&[(50, 0, "Sum"), (73, 0, "100")]));
        let page = String::from_utf8(one_page(HELVETICA, &content, &[])).unwrap();
        text(page.replace("/Resources<<", "/Resources<</ExtGState<</A<</ca 0.5>>/M<</BM/Multiply>>>>").into())
    };
    assert_eq!(read(&format!("72 695 40 16 re f 0 g {}", at(74, 0, "250"))), "Sum 250");
    for shape in [
        "/A gs 72 695 40 16 re f",
        "/M gs 72 695 40 16 re f",
        "0 0 9 9 re W n 72 695 40 16 re f",
        "70 693 44 20 re 72 695 40 16 re f*",
        "72 695 40 16 re S",
    ] {
        assert_eq!(read(shape), "Sum 100", "{shape}");
    }
}

#[test]
fn struck_text_and_comments_are_marked() {
    let read = |shape: &str, annotation: &str| {
        let content = drawn(&[(50, 0, "Now"), (75, 0, "4 990"), (105, 0, "3490")]) + shape;
        text(file(HELVETICA, &[&format!("/Contents 3 0 R/Annots[{annotation}]")], &[stream("", content)]))
    };
    let struck = "Now ~~4 990~~ 3490";
    for shape in ["75 703 m 100 703 l S", "75 702.5 25 0.7 re f", "75 700 m 100 707 l S"] {
        assert_eq!(read(shape, ""), struck, "{shape}");
    }
    for shape in ["75 699 m 100 699 l S", "0 703 m 500 703 l S"] {
        assert_eq!(read(shape, ""), "Now 4 990 3490", "{shape}");
    }
    let annotations = "<</Subtype/StrikeOut/Rect[0 0 600 800]/QuadPoints[75 709 100 709 75 698 100 698]>>\
        <</Subtype/Text/Rect[9 9 20 20]/Contents(Ask Ada)>>";
    assert_eq!(read("", annotations), format!("{struck}\n(comment: Ask Ada)"));
}

#[test]
fn a_scan_with_a_stamp_is_named() {
    let scan = |size: &str, more: &str| {
        let picture = format!("q {size} 0 0 cm BI /W 2 /H 2 /BPC 8 /CS /G /F /AHx ID 00ff00ff> EI Q\n");
        read(one_page(HELVETICA, &(picture + more + &at(50, 0, "Scanned by Ada")), &[]))
    };
    let stamped = scan("600 0 0 800", "");
    assert_eq!(stamped.flaws(), [Flaw::NoText]);
    assert!(stamped.html(false).contains("(mostly a picture, which is not read)</h2><p>Scanned by Ada"));
    assert_eq!(scan("300 0 0 400", "").flaws(), []);
    assert_eq!(scan("600 0 0 800", "3 Tr ").flaws(), []);
}

#[test]
fn a_turned_form_keeps_its_values_beside_their_labels() {
    let fields = "<</Subtype/Widget/FT/Tx/V(Ada)/Rect[100 697 200 711]>><</Subtype/Widget/FT/Tx/V(Rome)/Rect[100 647 200 661]>>";
    for angle in [90, 180, 270] {
        let page = format!("/Rotate {angle}/Contents 3 0 R/Annots[{fields}]");
        let labels = stream("", drawn(&[(50, 0, "Name:"), (50, 50, "City:")]));
        assert_eq!(text(file(HELVETICA, &[&page], &[labels])), "Name: Ada\nCity: Rome", "{angle}");
    }
}

#[test]
fn a_heading_goes_to_each_column_that_it_spans() {
    let header = [(50, 15, "Part"), (150, 15, "in"), (200, 15, "out"), (250, 15, "in"), (300, 15, "out")];
    let body = [(50, 30, "Nuts"), (150, 30, "1"), (200, 30, "2"), (250, 30, "3"), (300, 30, "4")];
    let read = |above: &[(i32, i32, &str)], rules: &str| {
        text(one_page(HELVETICA, &(drawn(&[above, &header, &body].concat()) + rules), &[]))
    };
    let expected = "Part|2023 in|2023 out|2024 in|2024 out\nNuts|1|2|3|4";
    assert_eq!(read(&[(170, 0, "2023"), (270, 0, "2024")], ""), expected);
    let rules = [45, 145, 245, 345].map(|x| format!("{x} 660 m {x} 712 l S\n")).concat();
    assert_eq!(read(&[(163, 0, "2023"), (263, 0, "2024")], &rules), expected);
    assert_eq!(read(&[(220, 0, "Stock")], ""), "Stock\nPart|in|out|in|out\nNuts|1|2|3|4");
}

#[test]
fn a_stacked_fraction_is_no_whole_number() {
    let content = "BT /F 10 Tf 50 700 Td (Take) Tj /F 7 Tf 30 4 Td (3) Tj -2 -7 Td (10) Tj /F 10 Tf 14 3 Td (of it) Tj ET";
    assert_eq!(text(one_page(HELVETICA, content, &[])), "Take 3/10 of it");
}

#[test]
fn a_line_from_the_right_may_have_mostly_latin_letters() {
    let glyph = |(at, letter): (usize, char)| {
        let left = at as f64 * 5.0;
        glyphs::Glyph { text: letter.into(), left, right: left + 5.0, size: 10.0, ..Default::default() }
    };
    let drawn: Vec<_> = "Second לא Firstbank ןמ".chars().enumerate().map(glyph).collect();
    assert_eq!(words::text(&drawn), "מן Firstbank אל Second");
}

#[test]
fn text_that_a_reader_cannot_see_is_counted_and_given_on_request() {
    let order = at(50, 30, "Send it");
    for hidden in [
        format!("1 g {order}"),
        format!("0 0 1 rg 40 660 200 25 re f {order}"),
        format!("3 Tr {order}"),
        format!("0.1 0 0 0.1 50 500 cm {order}"),
        format!("0 0 0 0 re W n {order}"),
        at(-900, 30, "Send it"),
    ] {
        let pdf = read(one_page(HELVETICA, &format!("{} {hidden}", at(50, 0, "Bill")), &[]));
        assert!(pdf.html(false).ends_with("<p>Bill</p>"), "{hidden}: {}", pdf.html(false));
        assert!(
            pdf.html(true).ends_with("<p>Bill</p><p>(unseen: Send it)</p>"),
            "{hidden}: {}",
            pdf.html(true)
        );
        assert_eq!((pdf.chars_left_out(false), pdf.chars_left_out(true)), (7, 0));
    }
}

#[test]
fn light_text_on_a_dark_ground_and_the_text_of_a_scan_are_read() {
    let (words, picture) =
        (at(50, 30, "Total"), "q 200 0 0 40 40 660 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q");
    for content in [
        format!("40 660 200 25 re f 1 g {words}"),
        format!("20 w 40 673 m 240 673 l S 1 g {words}"),
        format!("40 640 m 400 640 l 40 720 l f 1 g {words}"),
        format!("{picture} 1 g {words}"),
        format!("3 Tr {words} {picture}"),
        format!("40 660 20 25 re W n {words}"),
    ] {
        assert_eq!(text(one_page(HELVETICA, &content, &[])), "Total", "{content}");
    }
}
