//! A PDF read as a page.

use serde_json::json;

use crate::harness::{Agent, Route};
use crate::web::show;

on_every_engine!(a_pdf_is_markdown_with_page_numbers, a_pdf_keeps_its_cells_and_names_its_losses);

/// Each pass of run-length decoding makes 64 times as much of its start. The rest gives each pass its end mark.
const BOMB: &str = "8181 0806040200 808080808080>";

/// A page for each content stream. `trailer` is added to the file's trailer.
fn pdf_of(streams: &[String], trailer: &str) -> Vec<u8> {
    let kids: String = (0..streams.len()).map(|at| format!("{} 0 R ", 4 + 2 * at)).collect();
    let mut objects = vec![
        "<</Type/Catalog/Pages 2 0 R>>".into(),
        format!("<</Type/Pages/Kids[{kids}]/Count {}>>", streams.len()),
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>".into(),
    ];
    let font = |encoding: &str, ordering: &str| {
        format!(
            "<</Type/Font/Subtype/Type0/BaseFont/Song/Encoding/{encoding}/DescendantFonts[<</Subtype/CIDFontType0\
             /BaseFont/Song/CIDSystemInfo<</Registry(Adobe)/Ordering({ordering})/Supplement 0>>>>]>>"
        )
    };
    let (chinese, unknown) = (font("GBK-EUC-H", "GB1"), font("Identity-H", "Identity"));
    for stream in streams {
        let contents = objects.len() + 2;
        objects.push(format!("<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources<</Font<</F 3 0 R/Chinese{chinese}/Unknown{unknown}>>>>/Contents {contents} 0 R>>"));
        let filter = if stream == BOMB { "/Filter[/AHx/RL/RL/RL/RL/RL/RL]" } else { "" };
        objects.push(format!("<<{filter}/Length {}>>\nstream\n{stream}\nendstream", stream.len()));
    }
    let (mut file, mut table) = (String::from("%PDF-1.4\n"), String::from("0000000000 65535 f \n"));
    for (number, object) in (1..).zip(&objects) {
        table += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    let (size, start) = (objects.len() + 1, file.len());
    format!("{file}xref\n0 {size}\n{table}trailer\n<</Size {size}/Root 1 0 R{trailer}>>\nstartxref\n{start}\n%%EOF").into()
}

fn pdf(pages: &[&str]) -> Vec<u8> {
    pdf_of(&pages.iter().map(|text| format!("BT /F 12 Tf 50 700 Td ({text}) Tj ET")).collect::<Vec<_>>(), "")
}

fn serve(a: &Agent, path: &str, bytes: impl Into<Vec<u8>>) -> String {
    a.site.route(path, Route::body(bytes).header("content-type", "application/pdf"))
}

fn a_pdf_is_markdown_with_page_numbers(a: &Agent) {
    let url = serve(a, "/bill", pdf(&["Dear reader", "", "The amount due is 412 crowns"]));
    a.ok("goto", json!({"url": url})).has("Dear reader");
    a.ok("markdown", json!({"url": url, "query": "what amount is due?"}))
        .has("## Page 3 of 3")
        .has("412 crowns")
        .has("no text on 1 page (2)")
        .lacks("Dear");
    let lock =
        format!("/ID[<01><01>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{0}>/U<{0}>>>", "ab".repeat(32));
    for (bytes, said) in [
        (pdf(&[""]), "no text layer"),
        (b"%PDF-1.4 and no more".to_vec(), "damaged"),
        (pdf_of(&[String::new()], &lock), "a password"),
        (pdf_of(&[BOMB.into()], ""), "first 0 of the PDF's 1 pages"),
    ] {
        a.ok("markdown", json!({"url": serve(a, &format!("/{}", bytes.len()), bytes)})).has(said);
    }
}

fn a_pdf_keeps_its_cells_and_names_its_losses(a: &Agent) {
    let pages = [
        "BT /F 10 Tf 50 700 Td (Part) Tj 100 0 Td (Sold) Tj 100 0 Td (Bought) Tj
         -200 -15 Td (Bolts) Tj 100 0 Td (40) Tj -100 -15 Td (Nuts) Tj 200 0 Td (75) Tj ET",
        "BT /Chinese 10 Tf 50 700 Td <c4e3bac3> Tj ET",
        "BT /Unknown 10 Tf 50 700 Td <01230124> Tj ET",
        "BT /F 10 Tf 50 700 Td (Kept) Tj 0 -15 Td (Lo",
    ];
    let url = serve(a, "/stock", pdf_of(&pages.map(String::from), ""));
    a.ok("markdown", json!({"url": url}))
        .has("| Bolts | 40 | |\n| Nuts | | 75 |")
        .has("你好")
        .has("1 page (3) of the PDF could not be decoded")
        .has("damaged on 1 page (4)")
        .has("## Page 4 of 4 (damaged)\n\nKept");
    assert_eq!(a.site.requests().iter().filter(|one| one.contains("/stock")).count(), 1);

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("stock.md");
    a.ok("markdown", json!({"url": url, "path": path}));
    a.refused("markdown", json!({"url": serve(a, "/stock", "<h1>Expired</h1>"), "path": path}));
    assert!(std::fs::read_to_string(path).unwrap().contains("Bolts"));
}

#[test]
fn a_crawl_names_a_pdf_that_it_read_in_part() {
    Agent::run("chromium", "a_crawl_names_a_pdf_that_it_read_in_part", |a| {
        serve(a, "/stock", pdf_of(&["BT /F 10 Tf 50 700 Td (Kept) Tj 0 -15 Td (Lo".into()], ""));
        let start = a.site.page("/start", "<a href=/stock>Stock</a>");
        a.ok("markdown", json!({"url": start, "crawl": 2})).has("1 read in part: /stock");
    });
}

mod with_a_viewer {
    use super::*;

    on_engines_with_layout!(a_pdf_that_a_click_brings_is_read_and_saved_as_it_is, a_pdf_is_fetched_once);

    fn a_pdf_is_fetched_once(a: &Agent) {
        let folder = tempfile::tempdir().unwrap();
        let files = [
            ("whole", pdf(&["Seat 14C"]), "Seat 14C"),
            ("broken", b"%PDF-1.4 and no more".to_vec(), "is damaged"),
        ];
        for (name, bytes, said) in files {
            let route = Route::body(bytes.clone())
                .header("content-type", "application/pdf")
                .header("cache-control", "no-store");
            a.ok("goto", json!({"url": a.site.route(&format!("/{name}"), route)}))
                .has(said)
                .lacks("fetched again");
            let path = folder.path().join(format!("{name}.pdf"));
            a.ok("pdf", json!({"path": path})).lacks("fetched_again");
            assert_eq!(std::fs::read(path).unwrap(), bytes);
            assert_eq!(a.site.requests().iter().filter(|one| one.contains(name)).count(), 1);
        }
    }

    fn a_pdf_that_a_click_brings_is_read_and_saved_as_it_is(a: &Agent) {
        let (ticket, folder) = (pdf(&["Seat 14C"]), tempfile::tempdir().unwrap());
        serve(a, "/ticket", ticket.clone());
        let page = "<form method=post action=/ticket><button>Post</button></form>
            <button onclick='fetch(`/ticket`).then(reply => reply.blob()).then(blob => location = window.URL.createObjectURL(blob))'>Blob</button>";
        for name in ["Post", "Blob"] {
            show(a, page);
            a.click(name);
            a.ok("wait", json!({"url": if name == "Post" { "/ticket" } else { "blob:" }}));
            a.snapshot().has("Seat 14C");
            let path = folder.path().join(format!("{name}.pdf"));
            a.ok("pdf", json!({"path": path}));
            assert_eq!(std::fs::read(path).unwrap(), ticket);
        }
        assert_eq!(a.site.requests().iter().filter(|one| one.starts_with("POST /ticket")).count(), 1);
    }
}

mod without_the_viewers_copy {
    use super::*;

    on_every_engine!(@one chromium a_second_fetch_is_named a_slow_file_is_waited_for);

    fn a_slow_file_is_waited_for(a: &Agent) {
        let route = Route::body(pdf(&["Seat 14C"])).header("content-type", "application/pdf");
        // Longer than a viewer may take to start.
        let url = a.site.route("/ticket", route.ending_after(12_000));
        a.ok("markdown", json!({"url": url})).has("Seat 14C").lacks("fetched again");
    }

    fn a_second_fetch_is_named(a: &Agent) {
        let folder = tempfile::tempdir().unwrap();
        a.ok("goto", json!({"url": serve(a, "/ticket", pdf(&["Seat 14C"]))})).has("Seat 14C");
        a.evaluate("document.body.remove()");
        let saved = a.ok("pdf", json!({"path": folder.path().join("ticket.pdf")}));
        assert_eq!(saved.json()["fetched_again"], true);
    }
}
