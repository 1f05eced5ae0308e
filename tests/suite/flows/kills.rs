//! Runs that are killed at random points, held against the server's ledger. `JMCP_TEST_SEED` tries other points.

use std::collections::BTreeSet;
use std::time::Duration;

use super::rows::{Bank, PAY};
use crate::harness::{Route, eventually};
use crate::shell::signal;

const ROWS: usize = 60;
const KILLS: usize = 12;

/// The payees whose lines in the results have this word.
fn with_result(bank: &Bank, word: &str) -> BTreeSet<String> {
    let results = bank.results();
    let mut reader = csv::ReaderBuilder::new().flexible(true).from_reader(results.as_bytes());
    let lines = reader.records().flatten().filter(|line| line.get(2) == Some(word));
    lines.map(|line| line[1].split(" | ").next().unwrap().into()).collect()
}

#[track_caller]
fn check_ledger(bank: &Bank, seed: u64) -> BTreeSet<String> {
    let (done, paid) = (with_result(bank, "done"), bank.paid());
    let once = BTreeSet::from_iter(paid.iter().cloned());
    assert_eq!(once.len(), paid.len(), "seed {seed}: a row was paid twice: {paid:?}");
    assert!(done.is_subset(&once), "seed {seed}: a row is done, and was not paid");
    once
}

#[test]
fn each_row_is_paid_at_most_once_and_done_means_once() {
    let seed = std::env::var("JMCP_TEST_SEED").map_or(27, |seed| seed.parse().unwrap());
    let (mut random, bank) = (fastrand::Rng::with_seed(seed), Bank::open());
    bank.site.route("/pay", Route::body("Paid").after(60));
    let mut rows: Vec<_> = (0..ROWS).map(|number| format!("P{number},{}.50\n", number % 7)).collect();
    let resume = [&PAY[..], &["--resume"]].concat();
    for _ in 0..KILLS {
        random.shuffle(&mut rows);
        bank.write(
            "rows.csv",
            format!("PAYEE,SUM\n{}", rows.concat().replace(".50", [".5", ".50"][random.usize(..2)])),
        );
        bank.shell.run(&["goto", "about:blank"]);
        let (server, requests) = (bank.shell.status()["pid"].as_u64().unwrap(), bank.site.requests().len());
        let mut run = bank.start(&resume);
        let wanted = requests + random.usize(1..6);
        eventually("some rows", || {
            (bank.site.requests().len() >= wanted || run.try_wait().unwrap().is_some()).then_some(())
        });
        std::thread::sleep(Duration::from_millis(random.u64(..150)));
        match random.u8(..3) {
            0 => signal(run.id().into(), libc::SIGINT),
            1 => signal(run.id().into(), libc::SIGKILL),
            _ => signal(server, libc::SIGKILL),
        };
        run.wait().unwrap();
        let is_free = || {
            std::fs::File::open(bank.shell.path("rows.results.csv"))
                .map_or(true, |file| file.try_lock().is_ok())
        };
        eventually("the end of the run", || is_free().then_some(()));
        check_ledger(&bank, seed);
    }
    let is_whole = bank.start(&resume).wait().unwrap().success();
    let (paid, done) = (check_ledger(&bank, seed), with_result(&bank, "done"));
    assert_eq!(is_whole, done.len() == ROWS, "seed {seed}");
    assert!(done.len() >= ROWS - KILLS, "seed {seed}: {}", bank.results());

    // A person looks each open row up.
    let judge = |line: &str| {
        let is_paid = paid.iter().any(|payee| line.contains(&format!("\"{payee} | ")));
        line.replace("\"started\"", if is_paid { "done" } else { "again" }) + "\n"
    };
    bank.write("rows.results.csv", bank.results().lines().map(judge).collect::<String>());
    bank.shell.run(&resume);
    assert_eq!(check_ledger(&bank, seed).len(), ROWS, "seed {seed}");
}
