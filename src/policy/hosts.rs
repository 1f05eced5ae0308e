//! Where a call or a page may go at all. The filter proxy holds a launched browser's connections to the host rules too.

use url::Url;

use super::files::Files;
use super::view;
use crate::content::hosts::METADATA_HOSTS;
use crate::engine::Watched;
use crate::error::{Error, Result};
use crate::launch::Origin;

pub fn admit(origin: &Origin, url: &Url) -> Result<()> {
    if view::is_view(url.as_str()) {
        return Err(view::refusal());
    }
    match origin.refusal(url.as_str()) {
        Some(why) => {
            Err(Error::Blocked(format!("Nothing was opened: {why}. Only the server's user can change that.")))
        }
        None => Ok(()),
    }
}

/// Why a page may not have what is at `url`, if it may not.
pub fn objection(origin: &Origin, files: &Files, url: &str) -> Option<String> {
    if !url.starts_with("file:") {
        return view::is_view(url)
            .then(|| "the live view is for a person".into())
            .or_else(|| origin.refusal(url));
    }
    let path =
        Url::parse(url).ok().filter(|url| url.host().is_none()).and_then(|url| url.to_file_path().ok());
    // A file that is missing is the browser's to report.
    let is_open = path.is_some_and(|path| matches!(files.existing(&path), Ok(_) | Err(Error::File(_))));
    (!is_open).then(|| "that file is outside the allowed folders".into())
}

/// Every address that [`objection`] has by default is among these.
pub fn watched() -> Watched {
    let link_local = ["169.254.", ":a9fe:", "[fe8", "[fe9", "[fea", "[feb", "metadata.goog"];
    let parts = link_local.into_iter().chain(["file:/"]).map(String::from).chain([view::mark()]);
    Watched { parts: parts.collect(), hosts: &METADATA_HOSTS }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_local_address_is_watched_and_refused_also_in_an_attached_browser() {
        let origin = Origin::Attach { address: String::new(), headers: Vec::new(), viewport: None };
        let files = Files::confined(None, Vec::new()).unwrap();
        let known = METADATA_HOSTS.map(|host| format!("http://{host}/"));
        let spelled =
            ["http://2852039166/", "http://a@[::ffff:169.254.1.1]/", "https://[FEB0::2]:8/", "file:///a"];
        for url in known.iter().map(String::as_str).chain(spelled).map(|url| Url::parse(url).unwrap()) {
            assert!(watched().parts.iter().any(|part| url.as_str().contains(part)), "{url}");
            assert!(objection(&origin, &files, url.as_str()).is_some(), "{url}");
        }
        assert_eq!(objection(&origin, &files, "https://shop.example/?from=169.254.169.254"), None);
    }
}
