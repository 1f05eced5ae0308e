//! A PDF read as a page.

use serde_json::json;

use crate::harness::{Agent, Route};
use crate::web::show;

on_every_engine!(a_pdf_is_markdown_with_page_numbers);

/// A page for each content stream. `trailer` is added to the file's trailer.
fn pdf_of(streams: &[String], trailer: &str) -> Vec<u8> {
    let kids: String = (0..streams.len()).map(|at| format!("{} 0 R ", 4 + 2 * at)).collect();
    let mut objects = vec![
        "<</Type/Catalog/Pages 2 0 R>>".into(),
        format!("<</Type/Pages/Kids[{kids}]/Count {}>>", streams.len()),
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>".into(),
    ];
    for stream in streams {
        let contents = objects.len() + 2;
        objects.push(format!("<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources<</Font<</F 3 0 R>>/XObject<</Self {contents} 0 R>>>>/Contents {contents} 0 R>>"));
        objects.push(format!("<</Length {}>>\nstream\n{stream}\nendstream", stream.len()));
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
        // A form that draws itself overflows the parser's stack.
        (pdf_of(&["/Self Do".into()], ""), "first 0 of the PDF's 1 pages"),
    ] {
        a.ok("markdown", json!({"url": serve(a, &format!("/{}", bytes.len()), bytes)})).has(said);
    }
}

mod with_a_viewer {
    use super::*;

    on_engines_with_layout!(a_pdf_that_a_click_brings_is_read_and_saved_as_it_is);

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
