//! Uploads that need no file input, and downloads that take their time.

use serde_json::json;

use super::show;
use crate::harness::{Agent, Route};

on_engines_with_layout!(files_are_dropped_on_a_zone, an_earlier_download_is_no_part_of_an_action);

fn album() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir_all(folder.path().join("album/raw")).unwrap();
    std::fs::write(folder.path().join("album/raw/owl.txt"), "hoot").unwrap();
    folder
}

fn files_are_dropped_on_a_zone(a: &Agent) {
    let folder = album();
    let paths = [folder.path().join("album/raw/owl.txt")];
    let url = show(
        a,
        r#"<p>Plain words</p><div style="height: 150px" ondragover="event.preventDefault()"
        ondrop="event.preventDefault(); event.dataTransfer.files[0].text().then(hit)">Drop scans here</div>"#,
    );
    a.refused("upload", json!({"name": "Plain words", "paths": paths})).has("takes no dropped files");
    a.ok("upload", json!({"name": "Drop scans here", "paths": paths})).has("dropped");
    a.saw(&["hoot"]);
    assert_eq!(a.snapshot().text, url.text);
}

fn an_earlier_download_is_no_part_of_an_action(a: &Agent) {
    let archive = Route::body(vec![0; 4096]).header("content-type", "application/zip");
    a.site.route("/long.zip", archive.header("content-disposition", "attachment").endless());
    show(
        a,
        r#"<a href="/long.zip" target=_blank>Archive</a><button onclick="this.after('Done')">Other work</button>"#,
    );
    a.click("Archive");
    crate::harness::eventually("the download", || {
        let reply = a.begin("wait", json!({"loaded": true, "timeout_ms": 100})).reply();
        reply.text.contains("\"long.zip\" is still under way").then_some(())
    });
    a.click("Other work").has("Done").lacks("long.zip");
}

#[test]
fn a_folder_and_a_file_picker_take_uploads() {
    Agent::run("chromium", "a_folder_and_a_file_picker_take_uploads", |a| {
        let folder = album();
        let (album, owl) = (folder.path().join("album"), folder.path().join("album/raw/owl.txt"));
        show(
            a,
            r#"<input type=file webkitdirectory aria-label=Album onchange="hit(this.files[0].webkitRelativePath)">
            <button onclick="showOpenFilePicker().then(([one]) => one.getFile()).then((file) => file.text()).then(hit)">Import</button>"#,
        );
        a.refused("upload", json!({"name": "Album", "paths": [owl]})).has("takes one folder");
        a.ok("upload", json!({"name": "Album", "paths": [album]}));
        a.saw(&["album/raw/owl.txt"]);
        a.click("Import").has("use upload");
        a.ok("upload", json!({"name": "Import", "paths": [owl]}));
        a.saw(&["album/raw/owl.txt", "hoot"]);
        #[cfg(unix)]
        {
            std::os::unix::fs::symlink("/etc/passwd", album.join("link")).unwrap();
            a.refused("upload", json!({"name": "Album", "paths": [album]}))
                .has("outside the allowed folders");
        }
    });
}
