//! `select`, `upload` and `drag`.

use serde_json::{Value, json};

use crate::harness::Agent;

on_every_engine!(
    an_option_is_found_by_label_before_value,
    a_multiple_list_ends_with_exactly_the_values_given,
    an_impossible_choice_is_refused_with_the_reason,
    a_choice_that_the_page_takes_back_is_a_failure,
    an_aria_combobox_is_opened_and_its_option_clicked,
    a_combobox_that_offers_only_after_typing_is_typed_into,
    a_file_input_takes_several_files,
    a_button_that_opens_a_chooser_takes_a_file,
    an_upload_that_cannot_work_says_why,
    native_drag_and_drop_carries_its_data_even_off_screen,
    a_pointer_driven_list_is_sorted_before_and_after,
    a_drag_that_no_target_accepts_says_that_nothing_changed,
    choosing_and_dragging_work_in_a_cross_site_frame,
);

fn choice(name: &str, values: &[&str]) -> Value {
    json!({"name": name, "values": values})
}

fn write_file(folder: &tempfile::TempDir, name: &str, content: &str) -> std::path::PathBuf {
    let path = folder.path().join(name);
    std::fs::write(&path, content).unwrap();
    path
}

fn an_option_is_found_by_label_before_value(a: &Agent) {
    a.open("choosing/native_lists");
    for wanted in ["2", "Roof garden", "0"] {
        a.ok("select", choice("Floor", &[wanted]));
    }
    a.saw(&["3", "top", "0"]);
}

fn a_multiple_list_ends_with_exactly_the_values_given(a: &Agent) {
    a.open("choosing/native_lists");
    a.ok("select", choice("Herbs", &["Rue", "Sage"]));
    a.saw(&["Sage+Rue"]);
}

fn an_impossible_choice_is_refused_with_the_reason(a: &Agent) {
    a.open("choosing/native_lists");
    a.refused("select", choice("Floor", &["Attic"])).has("Roof garden");
    a.refused("select", choice("Floor", &["Vault"])).has("disabled");
    a.refused("select", choice("Floor", &["1", "2"])).has("takes one");
    a.saw(&[]);
}

fn a_choice_that_the_page_takes_back_is_a_failure(a: &Agent) {
    a.open("choosing/native_lists");
    a.refused("select", choice("Plan", &["Gold"])).has("back to \"Free\"");
}

fn an_aria_combobox_is_opened_and_its_option_clicked(a: &Agent) {
    a.open("choosing/aria_lists");
    a.ok("select", choice("Timber", &["Oak"]));
    a.refused("select", choice("Timber", &["Teak"])).has("Larch");
    a.ok("select", choice("Timber", &["Larch"]));
    a.saw(&["Oak", "Larch"]);
}

fn a_combobox_that_offers_only_after_typing_is_typed_into(a: &Agent) {
    a.open("choosing/aria_lists");
    a.ok("select", choice("Port of call", &["Brest"]));
    a.saw(&["Brest"]);
}

fn a_file_input_takes_several_files(a: &Agent) {
    let folder = tempfile::tempdir().unwrap();
    let paths = [write_file(&folder, "page 1.txt", "recto"), write_file(&folder, "стр-2.txt", "verso")];
    a.open("choosing/files");
    a.ok("upload", json!({"name": "Scans", "paths": paths}));
    a.saw(&["page 1.txt=recto", "стр-2.txt=verso"]);
}

fn a_button_that_opens_a_chooser_takes_a_file(a: &Agent) {
    let folder = tempfile::tempdir().unwrap();
    a.open("choosing/files");
    a.ok("upload", json!({"name": "Add a photo", "paths": [write_file(&folder, "owl.txt", "hoot")]}));
    a.saw(&["owl.txt=hoot"]);
}

fn an_upload_that_cannot_work_says_why(a: &Agent) {
    let folder = tempfile::tempdir().unwrap();
    let (one, two) = (write_file(&folder, "one.txt", "1"), write_file(&folder, "two.txt", "2"));
    a.open("choosing/files");
    a.refused("upload", json!({"name": "Scans", "paths": [folder.path().join("absent.txt")]}))
        .has("absent.txt");
    a.refused("upload", json!({"name": "Add a photo", "paths": [one, two]})).has("takes one file");
    a.refused("upload", json!({"name": "Does nothing", "paths": [one]})).has("no file chooser");
    a.saw(&[]);
}

fn native_drag_and_drop_carries_its_data_even_off_screen(a: &Agent) {
    a.open("choosing/native_drag");
    a.ok("drag", json!({"name": "Apple crate", "to_name": "Van"})).has("Van is loaded");
    a.ok("drag", json!({"name": "Apple crate", "to_selector": "#barn"})).has("Barn is loaded");
    a.saw(&["apples in van", "apples in barn"]);
}

fn a_pointer_driven_list_is_sorted_before_and_after(a: &Agent) {
    a.open("choosing/sortable");
    for (item, position, other) in [
        ("Knead", "after", "Shape"),
        ("Bake", "before", "Prove"),
        ("Bake", "before", "Knead"),
        ("Knead", "after", "Prove"),
    ] {
        a.ok("drag", json!({"name": item, "to_name": other, "position": position})).lacks("nothing changed");
    }
    a.saw(&[
        "Prove Shape Knead Bake",
        "Bake Prove Shape Knead",
        "Prove Shape Bake Knead",
        "Prove Knead Shape Bake",
    ]);
}

fn a_drag_that_no_target_accepts_says_that_nothing_changed(a: &Agent) {
    a.open("choosing/native_drag");
    a.evaluate("document.getElementById('van').outerHTML = '<p style=\"margin-top: 80px\">Ditch</p>'");
    a.ok("drag", json!({"name": "Apple crate", "to_name": "Ditch"})).has("nothing changed");
    a.ok("drag", json!({"name": "Apple crate", "to_name": "Barn"}));
    a.saw(&["apples in barn"]);
}

fn choosing_and_dragging_work_in_a_cross_site_frame(a: &Agent) {
    let frame = |page| format!("<iframe src='@away/choosing/{page}.html' width=380 height=300></iframe>");
    let html = ["native_lists", "files", "native_drag"].map(frame).concat();
    let folder = tempfile::tempdir().unwrap();
    a.ok("goto", json!({"url": a.site.page("/framed", &html)}));
    a.ok("select", choice("Floor", &["Roof garden"]));
    a.ok("upload", json!({"name": "Add a photo", "paths": [write_file(&folder, "owl.txt", "hoot")]}));
    a.saw(&["top", "owl.txt=hoot"]);
    a.ok("drag", json!({"name": "Apple crate", "to_name": "Van"}));
    a.saw(&["top", "owl.txt=hoot", "apples in van"]);
}
