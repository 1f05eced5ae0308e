//! The browser that commands share: finding it, starting just one, and stopping it.

mod guards;
mod server;
mod settings;

use std::fs::{self, File};
use std::io;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde::{Deserialize, Serialize};
use tokio::time::{Instant, sleep};

pub use self::settings::FixedFlags;
use super::output::complain;
use crate::error::{Error, Result};
use crate::os::{self, LocalStream};
use crate::timing::TIMING;

/// The hidden subcommand that is the background server.
pub const SERVER: &str = "serve-commands";
const VERSION: &str = env!("CARGO_PKG_VERSION");
/// A socket's whole path must fit in about 100 bytes.
const MAX_FOLDER_BYTES: usize = 90;

/// What a running server says of itself. Every version must be able to read `pid` and `version`.
#[derive(Serialize, Deserialize)]
pub struct Card {
    pub pid: u32,
    pub version: String,
    #[serde(default)]
    settings: settings::Digests,
}

/// The owner-only folder with the server's socket, card, log and locks, and with what one server leaves to the next.
#[derive(Clone)]
pub struct Background {
    folder: PathBuf,
}

impl Background {
    /// It holds logins, so no call may read it.
    pub fn folder() -> PathBuf {
        let name = format!("jmcp-run{}", os::user_suffix());
        let places = [
            dirs::runtime_dir().filter(|folder| folder.is_dir()),
            Some(std::env::temp_dir()),
            Some("/tmp".into()),
        ];
        let mut folders = places.into_iter().flatten().map(|place| place.join(&name));
        folders.find(|folder| folder.as_os_str().len() <= MAX_FOLDER_BYTES).unwrap_or_default()
    }

    pub fn new() -> Result<Self> {
        let background = Self { folder: Self::folder() };
        os::private_folder(&background.folder).map_err(|cause| background.unusable(cause))?;
        Ok(background)
    }

    fn unusable(&self, cause: io::Error) -> Error {
        Error::Start(format!(
            "Could not keep a browser in the background, in {}: {cause}. Add --once.",
            self.folder.display()
        ))
    }

    fn socket(&self) -> PathBuf {
        self.folder.join("socket")
    }

    fn card_path(&self) -> PathBuf {
        self.folder.join("card.json")
    }

    /// Where a server that exits for being idle leaves its sessions' logins.
    fn logins_path(&self) -> PathBuf {
        self.folder.join("logins.json")
    }

    pub fn has_logins(&self) -> bool {
        self.logins_path().exists()
    }

    fn lock_file(&self, name: &str) -> Result<File> {
        let file = File::options().create(true).append(true).read(true).open(self.folder.join(name));
        file.map_err(|cause| self.unusable(cause))
    }

    /// `None` if another process holds it. The system frees it however its holder ends.
    fn lock(&self, name: &str) -> Result<Option<File>> {
        let file = self.lock_file(name)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(file)),
            Err(fs::TryLockError::WouldBlock) => Ok(None),
            Err(fs::TryLockError::Error(cause)) => Err(self.unusable(cause)),
        }
    }

    fn is_alive(&self) -> Result<bool> {
        Ok(self.lock("alive")?.is_none())
    }

    /// That of the server which answers on the socket.
    pub fn running(&self) -> Option<(LocalStream, Card)> {
        let socket = LocalStream::connect(self.socket()).ok()?;
        Some((socket, self.card()?))
    }

    fn card(&self) -> Option<Card> {
        serde_json::from_slice(&fs::read(self.card_path()).ok()?).ok()
    }

    /// Starts the server if there is none. One that does not fit is left as it is, with its tabs.
    pub async fn connect(&self, settings: &FixedFlags) -> Result<LocalStream> {
        let (socket, card) = match self.running() {
            Some(found) => found,
            None => self.start(settings).await?,
        };
        let ways_out = "`jmcp stop` closes it and its tabs, and --once uses a browser of its own";
        if card.version != VERSION {
            return Err(Error::Start(format!(
                "The background browser belongs to jmcp {}, and this is {VERSION}. {ways_out}.",
                card.version
            )));
        }
        match settings.differences(&card.settings).join(", ") {
            flags if flags.is_empty() => Ok(socket),
            flags => Err(Error::Input(format!(
                "The background browser was started with another {flags}, so nothing was done. Leave that out to use it as it is. {ways_out}."
            ))),
        }
    }

    async fn start(&self, settings: &FixedFlags) -> Result<(LocalStream, Card)> {
        let deadline = Instant::now() + TIMING.background_start;
        let (mut turn, mut child) = (None, None::<std::process::Child>);
        while Instant::now() < deadline {
            if let Some(found) = self.running() {
                return Ok(found);
            }
            match &child {
                None if turn.is_none() => turn = self.lock("starting")?,
                // One that is alive and does not answer is on its way out.
                None if !self.is_alive()? => {
                    let settings = self.guards()?.add_to(settings, self.has_logins())?;
                    self.change_guards(|guards| guards.keep(&settings))?;
                    child = Some(self.spawn(&settings).map_err(|cause| self.unusable(cause))?)
                }
                Some(child) if os::describe(child.id()).is_none() => {
                    let said = fs::read_to_string(self.folder.join("log")).unwrap_or_default();
                    return Err(Error::Start(format!(
                        "The background browser did not start. {} `jmcp stop` forgets the flags of earlier commands.",
                        said.trim()
                    )));
                }
                _ => {}
            }
            sleep(TIMING.background_poll).await;
        }
        Err(Error::Start("The background browser does not answer. Run `jmcp stop`, or add --once.".into()))
    }

    fn spawn(&self, settings: &FixedFlags) -> io::Result<std::process::Child> {
        if fs::remove_file(self.socket()).is_ok() {
            complain("the background browser had been killed, and its tabs are gone. Starting another.");
        }
        let mut command = Command::new(std::env::current_exe()?);
        // In variables, since anyone can read a process's arguments.
        command.arg(SERVER).envs(settings.variables()).current_dir(&self.folder);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(File::create(self.folder.join("log"))?);
        os::detach(&mut command);
        command.spawn()
    }

    /// Ends the server, and forgets its flags and logins. False if there was none.
    pub async fn stop(&self) -> Result<bool> {
        self.drop_guards();
        let outcome = self.end_server().await;
        let _ = fs::remove_file(self.logins_path());
        outcome
    }

    /// It goes by signal, which reaches a server of any version and in any state.
    async fn end_server(&self) -> Result<bool> {
        let Some(card) = self.card().filter(|_| self.is_alive().unwrap_or_default()) else {
            return Ok(false);
        };
        for by_force in [false, true] {
            os::terminate(card.pid, by_force);
            let deadline = Instant::now() + TIMING.background_stop;
            while Instant::now() < deadline {
                if !self.is_alive()? {
                    return Ok(true);
                }
                sleep(TIMING.background_poll).await;
            }
        }
        Err(Error::Start(format!("The background browser, process {}, does not end.", card.pid)))
    }
}
