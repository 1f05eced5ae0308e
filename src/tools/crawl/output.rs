//! What a crawl makes of its pages: files, a list, or the passages that match a query.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use url::Url;

use crate::browser::Options;
use crate::browser::read::Shown;
use crate::content::markdown::{self, SitePage};
use crate::content::text::{file_stem, quote_clipped};
use crate::error::Result;
use crate::off_thread::off_thread;
use crate::policy::files::Files;
use crate::tools::conceal;
use crate::tools::markdown::Arguments;

pub struct Output {
    options: Arc<Options>,
    main: bool,
    query: Option<String>,
    folder: Option<PathBuf>,
    names: HashSet<String>,
    pages: Vec<SitePage>,
    /// A line for each page.
    list: Vec<String>,
}

impl Output {
    pub fn new(arguments: &Arguments, options: &Arc<Options>) -> Result<Self> {
        Ok(Self {
            options: options.clone(),
            main: arguments.main,
            query: arguments.query.clone().filter(|query| !query.trim().is_empty()),
            folder: arguments.path.as_ref().map(|path| options.files.writable_folder(path)).transpose()?,
            names: HashSet::new(),
            pages: Vec::new(),
            list: Vec::new(),
        })
    }

    pub fn count(&self) -> usize {
        self.list.len()
    }

    pub async fn add(&mut self, Shown { page, html, url, is_pdf, .. }: Shown, address: &Url) -> Result<()> {
        let (secrets, main, is_searched) =
            (self.options.secrets.now(), self.main && !is_pdf, self.query.is_some());
        let place = conceal::text(&secrets, address.path().to_owned());
        let name = format!("{}.md", file_stem(place.trim_end_matches(".html"), "index", &mut self.names));
        let file = self
            .folder
            .as_ref()
            .map(|folder| self.options.files.writable(&folder.join(name).to_string_lossy(), &["md"]))
            .transpose()?;
        let line = format!("{} {}", page.url, quote_clipped(&page.title, 100));
        let searched = off_thread(move || {
            if let Some(file) = file {
                let text = markdown::convert(&html, &url, &markdown::Options { main, ..Default::default() })?;
                Files::write(
                    &file,
                    conceal::text(&secrets, format!("<{}>\n\n{text}\n", page.url)).as_bytes(),
                )?;
            }
            is_searched.then(|| SitePage::new(&html, &url, &page.url)).transpose()
        });
        self.pages.extend(searched.await?);
        self.list.push(line);
        Ok(())
    }

    pub async fn finish(self) -> Result<String> {
        let saved = self.folder.map(|folder| format!("Saved a file for each page in {}", folder.display()));
        let Some(query) = self.query else { return Ok(saved.unwrap_or_else(|| self.list.join("\n"))) };
        let nothing = format!(
            "Nothing on these pages matches {}. Try fewer or other words.",
            quote_clipped(&query, 100)
        );
        let found = off_thread(move || SitePage::search(self.pages, &query)).await?;
        Ok(saved
            .into_iter()
            .chain([if found.is_empty() { nothing } else { found }])
            .collect::<Vec<_>>()
            .join("\n\n"))
    }
}
