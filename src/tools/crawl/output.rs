//! What a crawl makes of its pages: files, a list, or the passages that match a query.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use url::Url;

use crate::browser::Options;
use crate::browser::answer::CrawlFailure;
use crate::browser::outcome::Note;
use crate::browser::read::Shown;
use crate::browser::tab::PageInfo;
use crate::content::caveat::Caveat;
use crate::content::markdown::{self, SitePage};
use crate::content::pdf::Flaw;
use crate::content::text::file_stem;
use crate::error::Result;
use crate::off_thread::off_thread;
use crate::policy::files::OutputFile;
use crate::tools::conceal;
use crate::tools::markdown::Arguments;

pub struct Output {
    options: Arc<Options>,
    main: bool,
    overwrite: bool,
    pub query: Option<String>,
    pub folder: Option<PathBuf>,
    names: HashSet<String>,
    pub searched: Vec<SitePage>,
    pub read: Vec<PageInfo>,
    pub partial: Vec<(Url, CrawlFailure)>,
    /// The files that were in the way of a page.
    pub kept: Vec<PathBuf>,
}

impl Output {
    pub fn new(arguments: &Arguments, options: &Arc<Options>) -> Result<Self> {
        Ok(Self {
            options: options.clone(),
            main: arguments.main,
            overwrite: arguments.overwrite,
            query: arguments.query.clone().filter(|query| !query.trim().is_empty()),
            folder: arguments.path.as_ref().map(|path| options.files.writable_folder(path)).transpose()?,
            names: HashSet::new(),
            searched: Vec::new(),
            read: Vec::new(),
            partial: Vec::new(),
            kept: Vec::new(),
        })
    }

    pub async fn add(&mut self, shown: Shown, address: &Url) -> Result<()> {
        let Shown { page, html, url, is_pdf, notes, .. } = shown;
        let loss = notes.into_iter().find_map(|note| match note {
            Note::Caveat(Caveat::Pdf(Flaw::FetchedAgain) | Caveat::Refresh { .. }) => None,
            Note::Caveat(caveat) => Some(CrawlFailure::Caveat(caveat)),
            _ => None,
        });
        self.partial.extend(loss.map(|loss| (address.clone(), loss)));
        let (secrets, main, is_searched) =
            (self.options.secrets.now(), self.main && !is_pdf, self.query.is_some());
        let place = conceal::text(&secrets, address.path().to_owned());
        let name = format!("{}.md", file_stem(place.trim_end_matches(".html"), "index", &mut self.names));
        let path = self
            .folder
            .as_ref()
            .map(|folder| self.options.files.writable(&folder.join(name).to_string_lossy(), &["md"]));
        let file = path.transpose()?.and_then(|path| {
            OutputFile::new(path.clone(), self.overwrite).inspect_err(|_| self.kept.push(path)).ok()
        });
        self.read.push(page.clone());
        let searched = off_thread(move || {
            if let Some(file) = file {
                let text = markdown::convert(&html, &url, &markdown::Options { main, ..Default::default() })?;
                file.write(conceal::text(&secrets, format!("<{}>\n\n{text}\n", page.url)).as_bytes())?;
            }
            is_searched.then(|| SitePage::new(&html, &url, &page.url)).transpose()
        });
        self.searched.extend(searched.await?);
        Ok(())
    }
}
