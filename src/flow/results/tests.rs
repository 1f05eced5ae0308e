use std::collections::BTreeMap;

use super::*;

fn key(amount: &str, invoice: &str) -> RowKey {
    let values = BTreeMap::from([("AMOUNT".to_owned(), amount.to_owned())]);
    RowKey::new(&values, [(&"Invoice".to_owned(), &invoice.to_owned())].into_iter())
}

fn line(id: &str, attempt: u32, result: &str, key: &RowKey) -> Line {
    ["2".into(), "Жук".into(), result.into(), String::new(), key_cell(id, attempt, &Owner::default(), key)]
}

fn states(lines: &[(usize, Line)], keys: &[RowKey]) -> Vec<&'static str> {
    let results = Results::read(lines, &[Effect::Aside, Effect::Seen], &["AMOUNT".into()]).unwrap();
    let name = |found: Match<'_>| match found {
        Match::New => "new",
        Match::Known(item) => item.state.into(),
        Match::Doubtful(..) => "doubtful",
    };
    results.matches(keys).into_iter().map(name).collect()
}

#[test]
fn a_row_is_known_by_its_values_and_its_other_columns() {
    let lines = [(2, line("1", 1, "done", &key("10.50", "Jan")))];
    assert_eq!(
        states(&lines, &[key("10,5", "Feb"), key("10,5", "Jan"), key("10,5", "Jan")]),
        ["new", "done", "new"]
    );
    assert_eq!(states(&lines, &[key("10.50", "Feb"), key("11", "Jan")]), ["doubtful", "new"]);
}

#[test]
fn the_order_of_the_lines_does_not_matter() {
    let row = key("1", "a");
    let mut lines =
        [(1, "started"), (1, "again"), (2, "started")].map(|(n, word)| (0, line("1", n, word, &row)));
    for _ in 0..2 {
        assert_eq!(states(&lines, std::slice::from_ref(&row)), ["started"]);
        lines.reverse();
    }
}

#[test]
fn a_failure_of_format_1_runs_again_only_if_it_came_before_the_write() {
    let rows = [key("1.50", ""), key("2", ""), key("3", "")];
    let old = |at: usize, label: &str, detail: &str| {
        (0, ["2".into(), label.into(), "failed".into(), detail.into(), format!("k{}-1", rows[at].exact)])
    };
    let lines = [
        old(0, "1.50", "step 2, click. Expected a text"),
        old(1, "2", "step 2, click. Its target is not on the page."),
        old(2, "3", "step 1, goto. It failed"),
    ];
    assert_eq!(states(&lines, &[key("1,5", ""), key("2", ""), key("3", "")]), ["sent", "failed", "failed"]);
}

#[test]
fn a_file_that_is_cut_off_anywhere_keeps_its_whole_lines_and_takes_more() {
    let folder = tempfile::tempdir().unwrap();
    let (path, rows) = (folder.path().join("r.csv"), [key("1", "a"), key("2", "b"), key("3", "c")]);
    let append =
        |id, at: usize| ResultsFile::open(&path).unwrap().append(line(id, 1, "done", &rows[at])).unwrap();
    append("1", 0);
    let start = std::fs::read(&path).unwrap().len();
    append("2", 1);
    let whole = std::fs::read(&path).unwrap();
    for end in start..whole.len() {
        std::fs::write(&path, &whole[..end]).unwrap();
        append("3", 2);
        let found = states(ResultsFile::open(&path).unwrap().lines(), &rows);
        assert_eq!([found[0], found[2]], ["done"; 2], "cut at {end}");
    }
}

#[test]
fn a_file_is_written_as_a_spreadsheet_has_saved_it_and_restored_if_that_was_during_the_run() {
    let folder = tempfile::tempdir().unwrap();
    let (path, rows) = (folder.path().join("r.csv"), [key("1", "a"), key("2", "b"), key("3", "c")]);
    let saved =
        [b"key;note;result\r\n", line("1", 1, "", &rows[0])[4].as_bytes(), b";\xc6\xf3\xea;Done"].concat();
    std::fs::write(&path, &saved).unwrap();
    let mut file = ResultsFile::open(&path).unwrap();
    assert!(ResultsFile::open(&path).is_err_and(|error| error.to_string().contains("another run")));
    file.append(line("2", 1, "done", &rows[1])).unwrap();
    std::fs::write(&path, &saved).unwrap();
    file.append(line("3", 1, "sent", &rows[2])).unwrap();
    drop(file);
    assert_eq!(states(ResultsFile::open(&path).unwrap().lines(), &rows), ["done", "done", "sent"]);
}
