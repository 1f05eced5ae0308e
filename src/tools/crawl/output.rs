//! What a crawl makes of its pages: files, a list, or the passages that match a query.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use url::Url;

use crate::browser::answer::CrawlFailure;
use crate::browser::outcome::Note;
use crate::browser::read::Shown;
use crate::browser::tab::PageInfo;
use crate::browser::{Options, Session};
use crate::content::caveat::Caveat;
use crate::content::markdown::{self, SitePage};
use crate::content::pdf::Flaw;
use crate::content::text::file_stem;
use crate::error::{ErrorKind, Result};
use crate::off_thread::off_thread;
use crate::render;
use crate::tools::conceal::Concealer;
use crate::tools::markdown::Arguments;

const MOST_ADDRESS_BYTES: u64 = 1 << 16;

pub struct Output {
    options: Arc<Options>,
    concealer: Concealer,
    main: bool,
    overwrite: bool,
    pub query: Option<String>,
    pub folder: Option<PathBuf>,
    names: HashSet<String>,
    /// The name of the file that an earlier crawl gave each address.
    earlier: HashMap<String, String>,
    pub searched: Vec<SitePage>,
    pub read: Vec<PageInfo>,
    pub partial: Vec<(Url, CrawlFailure)>,
    /// The files that were in the way of a page.
    pub kept: Vec<PathBuf>,
}

/// The address on the first line of a page's file, and the file's name without its extension.
fn saved_page(path: &Path) -> Option<(String, String)> {
    let name = path.file_name()?.to_str()?.strip_suffix(".md").filter(|_| path.is_file())?;
    let line = BufReader::new(File::open(path).ok()?.take(MOST_ADDRESS_BYTES)).lines().next()?.ok()?;
    let address = line.strip_prefix('<')?.strip_suffix('>').filter(|address| Url::parse(address).is_ok())?;
    Some((address.into(), name.into()))
}

impl Output {
    pub fn new(arguments: &Arguments, options: &Arc<Options>, session: &Session) -> Result<Self> {
        let folder = arguments.path.as_ref().map(|path| options.files.writable_folder(path)).transpose()?;
        let entries = folder.iter().flat_map(std::fs::read_dir).flatten().flatten();
        let mut saved: Vec<_> = entries.filter_map(|entry| saved_page(&entry.path())).collect();
        // Of a file and its copies, the one with the shortest name stays the page's.
        saved.sort_by_key(|(_, name)| std::cmp::Reverse(name.len()));
        Ok(Self {
            options: options.clone(),
            concealer: Concealer::new(options, session),
            main: arguments.main,
            overwrite: arguments.overwrite,
            query: arguments.query.clone().filter(|query| !query.trim().is_empty()),
            folder,
            names: saved.iter().map(|(_, name)| name.clone()).collect(),
            earlier: saved.into_iter().collect(),
            searched: Vec::new(),
            read: Vec::new(),
            partial: Vec::new(),
            kept: Vec::new(),
        })
    }

    pub async fn add(&mut self, shown: Shown, address: &Url, broken: Option<String>) -> Result<()> {
        let Shown { page, html, url, is_pdf, notes, .. } = shown;
        let unseen = notes.iter().find_map(|note| match note {
            Note::Caveat(Caveat::Unseen(chars)) => {
                Some(format!("\n({} is left out)\n", render::unseen_text(*chars)))
            }
            _ => None,
        });
        let unseen = unseen.unwrap_or_default();
        let caveats = notes.into_iter().filter_map(|note| match note {
            Note::Caveat(Caveat::Pdf(Flaw::FetchedAgain) | Caveat::Refresh { .. } | Caveat::Unseen(_)) => {
                None
            }
            Note::Caveat(caveat) => Some(CrawlFailure::Caveat(caveat)),
            _ => None,
        });
        let broken = broken.map(|reason| {
            let said = format!("the connection broke, so its end is missing: {reason}");
            CrawlFailure::Call(ErrorKind::Navigation.error(said).into())
        });
        self.partial.extend(broken.into_iter().chain(caveats).map(|loss| (address.clone(), loss)));
        let (concealer, main, is_searched) =
            (self.concealer.clone(), self.main && !is_pdf, self.query.is_some());
        let place = concealer.text(address.path().to_owned());
        let earlier = self.earlier.remove(&concealer.text(page.url.clone()));
        let name = earlier
            .unwrap_or_else(|| file_stem(place.trim_end_matches(".html"), "index", &mut self.names))
            + ".md";
        let path = self
            .folder
            .as_ref()
            .map(|folder| self.options.files.writable(&folder.join(name).to_string_lossy(), &["md"]));
        let file = path.transpose()?.and_then(|path| {
            self.options
                .files
                .output_at(path.clone(), self.overwrite)
                .inspect_err(|_| self.kept.push(path))
                .ok()
        });
        self.read.push(page.clone());
        let searched = off_thread(move || {
            if let Some(file) = file {
                let text = markdown::convert(&html, &url, &markdown::Options { main, ..Default::default() })?;
                file.write(concealer.text(format!("<{}>\n\n{text}\n{unseen}", page.url)).as_bytes())?;
            }
            is_searched.then(|| SitePage::new(&html, &url, &page.url)).transpose()
        });
        self.searched.extend(searched.await?);
        Ok(())
    }
}
