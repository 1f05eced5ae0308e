//! Crashes, hangs, floods and limits.

mod endings;
mod hangs;
mod limits;
mod odd_messages;

use std::process::Command;

use crate::harness::Client;

fn processes() -> Vec<(i32, i32, String)> {
    let listed =
        Command::new("ps").args(["-A", "-ww", "-o", "pid=,ppid=,stat=,args="]).output().unwrap().stdout;
    let parse = |line: &str| {
        let mut words = line.split_whitespace();
        let (pid, parent) = (words.next()?.parse().ok()?, words.next()?.parse().ok()?);
        (!words.next()?.starts_with('Z')).then(|| (pid, parent, line.into()))
    };
    String::from_utf8_lossy(&listed).lines().filter_map(parse).collect()
}

fn pid_of(client: &Client) -> i32 {
    client.process.lock().unwrap().id() as i32
}

/// The processes under a server whose command line has `part`.
fn descendants(client: &Client, part: &str) -> Vec<i32> {
    let (all, mut family) = (processes(), vec![pid_of(client)]);
    while let Some((pid, ..)) =
        all.iter().find(|(pid, parent, _)| family.contains(parent) && !family.contains(pid))
    {
        family.push(*pid);
    }
    all.into_iter()
        .filter(|(pid, _, line)| family[1..].contains(pid) && line.contains(part))
        .map(|(pid, ..)| pid)
        .collect()
}

fn have_ended(pids: &[i32]) -> Option<()> {
    processes().iter().all(|(pid, ..)| !pids.contains(pid)).then_some(())
}

fn send(signal: i32, pids: &[i32]) {
    for pid in pids {
        // SAFETY: kill has no preconditions, and these are this test's own processes.
        unsafe { libc::kill(*pid, signal) };
    }
}
