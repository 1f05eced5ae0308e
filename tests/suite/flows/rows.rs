//! Each row takes effect at most once.

use std::process::{Child, Stdio};

use crate::fronts::cli::exits_with;
use crate::harness::{Route, Site, eventually};
use crate::shell::Shell;

pub const PAY: [&str; 5] = ["flow", "run", "pay.json", "--rows", "rows.csv"];
const ROWS: &str = "PAYEE,SUM\nAnn,1.50\nBob,2\nCy,4\n";

/// A site that takes payments, and a shell that has a flow for them.
pub struct Bank {
    pub site: Site,
    pub shell: Shell,
}

impl Bank {
    pub fn open() -> Self {
        let bank = Self { site: Site::start(), shell: Shell::new() };
        bank.site.route("/pay", Route::body("Paid"));
        let url = bank.site.page(
            "/",
            "<input aria-label=Payee id=payee><input aria-label=Sum id=sum><button id=pay>Pay</button><p id=out role=status></p>
            <script>pay.onclick = async () => {
              if (payee.value == 'Nil' && !window.allowed) return out.textContent = 'No such payee', window.allowed = true;
              const said = await (await fetch('/pay', {method: 'POST', body: payee.value})).text();
              out.textContent = payee.value == 'Bad' ? 'Not paid: declined' : said;
            }</script>",
        );
        bank.shell.run(&["batch", &format!("goto {url}"), "type Payee Moss", "type Sum 12", "click Pay"]);
        bank.shell.run(&["flow", "save", "pay.json", "--vars", "PAYEE=Moss", "--vars", "SUM=12"]);
        bank
    }

    /// The server's ledger, without the recording.
    pub fn paid(&self) -> Vec<String> {
        let requests = self.site.requests();
        requests.iter().filter_map(|line| Some(line.strip_prefix("POST /pay ")?.into())).skip(1).collect()
    }

    pub fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        std::fs::write(self.shell.path(name), text).unwrap();
    }

    pub fn results(&self) -> String {
        std::fs::read_to_string(self.shell.path("rows.results.csv")).unwrap_or_default()
    }

    pub fn start(&self, words: &[&str]) -> Child {
        self.shell.command(words).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
    }

    #[track_caller]
    fn said(&self, code: i32, words: &[&str]) -> String {
        let (out, said) = exits_with(code, &mut self.shell.command(words));
        out + &said
    }

    #[track_caller]
    fn run(&self, code: i32, rows: impl AsRef<[u8]>, more: &[&str], part: &str) {
        self.write("rows.csv", rows);
        let said = self.said(code, &[&PAY, more].concat());
        assert!(said.contains(part), "{said}");
    }
}

#[test]
fn no_way_of_saving_the_rows_again_repeats_or_skips_one() {
    let bank = Bank::open();
    bank.run(0, ROWS, &[], "3 of 3 rows done");
    bank.run(1, ROWS, &[], "Give resume");
    bank.run(0, "Sum;Payee\n4;Cy\n1,5;Ann\n", &["--resume"], "2 of them before");
    bank.run(0, format!("{ROWS}Bob,2\n"), &["--resume"], "4 of 4 rows done, 3 of them before");
    bank.write("sorted.csv", ROWS);
    assert!(bank.said(1, &["flow", "run", "pay.json", "--rows", "sorted.csv"]).contains("rows.results.csv"));
    bank.write(
        "other.json",
        std::fs::read_to_string(bank.shell.path("pay.json")).unwrap().replace("{{SUM}}", "-{{SUM}}"),
    );
    assert!(
        bank.said(1, &["flow", "run", "other.json", "--rows", "rows.csv", "--resume"])
            .contains("another flow")
    );
    assert_eq!(bank.paid(), ["Ann", "Bob", "Cy", "Bob"]);
}

#[test]
fn a_row_whose_write_was_sent_runs_again_only_on_a_persons_word() {
    let (bank, rows) = (Bank::open(), "PAYEE,SUM\nBad,1\nAnn,2\n");
    bank.run(1, rows, &[], "POST /pay");
    assert!(bank.results().contains("Not paid: declined"), "{}", bank.results());
    bank.run(1, rows, &["--resume"], "Not run again: line 2");
    bank.write("rows.results.csv", bank.results().replace("\"sent\"", "again"));
    bank.run(1, rows, &["--resume"], "declined");
    bank.write("rows.results.csv", bank.results().replace("\"sent\"", "Done"));
    bank.run(0, rows, &["--resume"], "2 of 2 rows done");
    assert_eq!(bank.paid(), ["Bad", "Ann", "Bad"]);
}

#[test]
fn a_row_that_sent_nothing_runs_again_unless_it_was_finished_by_hand() {
    let (bank, rows) = (Bank::open(), "PAYEE,SUM\nNil,1\n");
    bank.run(1, rows, &[], "has sent no write");
    bank.run(1, rows, &["--resume"], "No such payee");
    bank.shell.run(&["click", "Pay"]);
    bank.run(1, rows, &["--resume"], "Not run again");
    assert_eq!(bank.paid(), ["Nil"]);
}

#[test]
fn a_file_that_would_enter_wrong_values_stops_before_the_first_row() {
    let bank = Bank::open();
    bank.run(1, "PAYEE,SUMM\nAnn,1\n", &[], "gives SUM");
    bank.run(1, "PAYEE,SUM\nAnn,1\nBob,2\n合计,3\n", &[], "line 4");
    let russian = b"PAYEE;SUM\r\n\xc6\xf3\xea;1\r\n";
    bank.run(1, russian, &[], "code page");
    bank.run(1, "PAYEE,SUM\nЖук,1\n", &["--encoding", "cp1251"], "it is UTF-8");
    assert!(bank.paid().is_empty() && !bank.shell.path("rows.results.csv").exists());
    bank.run(0, russian, &["--encoding", "cp1251"], "1 of 1");
    bank.run(0, "PAYEE,SUM,Invoice\nAnn,1,Jan\n", &[], "1 of 1");
    bank.run(1, "PAYEE,SUM,Invoice\nAnn,1,Feb\n", &["--resume"], "\"check\"");
    assert_eq!(bank.paid(), ["Жук", "Ann"]);
}

#[test]
fn a_run_has_its_tab_and_its_results_to_itself() {
    let bank = Bank::open();
    bank.site.route("/pay", Route::body("Paid").held());
    bank.write("rows.csv", ROWS);
    bank.write("more.csv", "PAYEE,SUM\nDee,1\nEd,2\n");
    let first = bank.start(&PAY);
    eventually("the first row", || bank.paid().pop());
    let second = bank.start(&["flow", "run", "pay.json", "--rows", "more.csv"]);
    assert!(bank.said(1, &[&PAY[..], &["--resume", "--session", "other"]].concat()).contains("another run"));
    assert!(bank.said(1, &["type", "Payee", "Eve"]).contains("a flow is running"));
    bank.shell.run(&["goto", &bank.site.page("/elsewhere", "<p>Elsewhere")]);
    bank.site.release();
    assert!([first, second].iter_mut().all(|run| run.wait().unwrap().success()));
    assert_eq!(bank.paid(), ["Ann", "Bob", "Cy", "Dee", "Ed"]);
}

#[test]
fn results_that_are_saved_from_an_older_copy_get_their_lines_back() {
    let (bank, rows) = (Bank::open(), "PAYEE,SUM\nBad,1\nAnn,2\n");
    bank.run(1, rows, &[], "declined");
    let older = bank.results();
    bank.run(1, rows, &["--resume"], "1 of 2 rows done");
    bank.write("rows.results.csv", older.replace("\"sent\"", "done"));
    bank.run(0, rows, &["--resume"], "2 of them before");
    assert_eq!(bank.paid(), ["Bad", "Ann"]);
}
