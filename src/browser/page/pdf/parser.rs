//! Parses a PDF in a child process, which a hostile file can only end. Both ends of that are here.
//!
//! A program that uses the library cannot be started as that child, so it parses on a thread.

use std::io::{Read, Write};
use std::process::{ExitCode, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};

use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::Command;
use tokio::time::timeout;

use crate::content::pdf::{self, Flaw, MOST_BYTES, Pdf};
use crate::os;
use crate::timing::TIMING;

const ARGUMENT: &str = "__parse-pdf";
const MOST_MEMORY_BYTES: u64 = 1 << 30;
const STACK_BYTES: usize = 64 << 20;

static IS_JMCP: AtomicBool = AtomicBool::new(false);

/// The first thing that the program does. As the child, it reads a PDF and writes a line of JSON for each part.
pub fn serve_if_asked() -> Option<ExitCode> {
    IS_JMCP.store(true, Ordering::Relaxed);
    std::env::args_os().nth(1).filter(|argument| argument == ARGUMENT)?;
    os::limit_own_memory(MOST_MEMORY_BYTES);
    // It must end even if its parent has been killed.
    std::thread::spawn(|| {
        std::thread::sleep(TIMING.pdf_text);
        std::process::exit(1)
    });
    let mut bytes = Vec::new();
    let _ = std::io::stdin().read_to_end(&mut bytes);
    pdf::parse(bytes, |parsed| writeln!(std::io::stdout(), "{}", serde_json::json!(parsed)).is_ok());
    Some(ExitCode::SUCCESS)
}

/// Gives what could be read in time.
pub(super) async fn parse(bytes: Vec<u8>) -> Pdf {
    if bytes.len() > MOST_BYTES {
        return Pdf::failed(Flaw::TooLarge);
    }
    let mut pdf = Pdf::default();
    let reading = async {
        if IS_JMCP.load(Ordering::Relaxed) {
            in_child(bytes, &mut pdf).await
        } else {
            on_thread(bytes, &mut pdf).await
        }
    };
    match timeout(TIMING.pdf_text, reading).await {
        Ok(Err(error)) => {
            tracing::warn!(%error, "the PDF parser could not be started");
            Pdf::failed(Flaw::Unavailable)
        }
        _ => pdf,
    }
}

async fn in_child(bytes: Vec<u8>, pdf: &mut Pdf) -> std::io::Result<()> {
    let mut command = Command::new(os::own_program()?);
    command
        .arg(ARGUMENT)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .kill_on_drop(true);
    let mut child = command.spawn()?;
    let Some((mut input, output)) = child.stdin.take().zip(child.stdout.take()) else { return Ok(()) };
    input.write_all(&bytes).await?;
    drop((input, bytes));
    let mut lines = BufReader::new(output).lines();
    while let Ok(Some(line)) = lines.next_line().await
        && serde_json::from_str(&line).is_ok_and(|parsed| pdf.add(parsed))
    {}
    Ok(())
}

async fn on_thread(bytes: Vec<u8>, pdf: &mut Pdf) -> std::io::Result<()> {
    let (sender, mut parts) = tokio::sync::mpsc::channel(1);
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
    thread.spawn(move || pdf::parse(bytes, |parsed| sender.blocking_send(parsed).is_ok()))?;
    while parts.recv().await.is_some_and(|parsed| pdf.add(parsed)) {}
    Ok(())
}
