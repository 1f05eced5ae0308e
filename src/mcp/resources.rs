//! A session's open tabs and its downloads, as resources. None of this starts a browser or opens a tab.

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use rmcp::ErrorData;
use rmcp::model::{ReadResourceResult, Resource, ResourceContents, ResourceTemplate};
use url::Url;

use crate::browser::Client;
use crate::policy::files::Files;
use crate::tools::{self, Tool};

const MAX_DOWNLOAD_BYTES: u64 = 10 << 20;
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');

/// A way to look at a tab.
struct View {
    name: &'static str,
    tool: &'static str,
    mime: &'static str,
    about: &'static str,
}

const VIEWS: &[View] = &[
    View { name: "snapshot", tool: "snapshot", mime: "text/plain", about: "The tree with its refs" },
    View { name: "markdown", tool: "markdown", mime: "text/markdown", about: "The page as Markdown" },
    View { name: "console", tool: "console", mime: "text/plain", about: "The console messages" },
    View { name: "network", tool: "network_requests", mime: "application/json", about: "The requests" },
];

/// What `--tools` withholds is no resource either.
fn offered<'a>(tools: &'a [&'static Tool]) -> impl Iterator<Item = (&'static View, &'static Tool)> + 'a {
    VIEWS.iter().filter_map(|view| Some((view, *tools.iter().find(|tool| tool.name == view.tool)?)))
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

pub fn templates(tools: &[&'static Tool]) -> Vec<ResourceTemplate> {
    let of_tabs = offered(tools).map(|(view, _)| {
        ResourceTemplate::new(format!("jmcp://tabs/{{tab_id}}/{}{{?session}}", view.name), view.name)
            .with_description(view.about)
            .with_mime_type(view.mime)
    });
    let download = ResourceTemplate::new("jmcp://downloads/{name}{?session}", "download");
    of_tabs.chain([download.with_description("A file that the session has downloaded")]).collect()
}

pub fn list(client: &Client, tools: &[&'static Tool]) -> Vec<Resource> {
    let Some(session) = client.existing_session(None) else { return Vec::new() };
    let mut resources = Vec::new();
    for tab in session.live_tabs() {
        resources.extend(offered(tools).map(|(view, _)| {
            Resource::new(
                format!("jmcp://tabs/{}/{}", tab.id(), view.name),
                format!("{} {}", tab.id(), view.name),
            )
            .with_description(format!("{} of {}", view.about, tab.url()))
            .with_mime_type(view.mime)
        }));
    }
    resources.extend(session.downloads.lock().iter().map(|path| {
        let name = name_of(path);
        Resource::new(format!("jmcp://downloads/{}", utf8_percent_encode(&name, ESCAPED)), name)
            .with_description("A download")
    }));
    resources
}

pub async fn read(
    client: &Client,
    tools: &[&'static Tool],
    uri: &str,
) -> Result<ReadResourceResult, ErrorData> {
    let missing =
        || ErrorData::resource_not_found("There is no such resource. resources/list names them.", None);
    let url = Url::parse(uri).ok().filter(|url| url.scheme() == "jmcp").ok_or_else(missing)?;
    let named = url.query_pairs().find(|(name, _)| name == "session").map(|(_, value)| value);
    let session = client.existing_session(named.as_deref()).ok_or_else(missing)?;
    let failed = |error: crate::error::Error| ErrorData::internal_error(error.to_string(), None);
    let parts: Vec<_> = url.host_str().into_iter().chain(url.path_segments().into_iter().flatten()).collect();
    let contents = match parts[..] {
        ["tabs", id, name] => {
            let tab = session.live_tabs().into_iter().find(|tab| tab.id() == id).ok_or_else(missing)?;
            let (view, tool) = offered(tools).find(|(view, _)| view.name == name).ok_or_else(missing)?;
            let answer = tools::peek(&client.browser, &session, &tab, tool).await.map_err(failed)?;
            ResourceContents::text(answer.text, uri).with_mime_type(view.mime)
        }
        ["downloads", name] => {
            let name = percent_decode_str(name).decode_utf8_lossy();
            let path = session.downloads.lock().iter().rfind(|path| name_of(path) == name).cloned();
            let path = path.ok_or_else(missing)?;
            if path.metadata().map_err(|_| missing())?.len() > MAX_DOWNLOAD_BYTES {
                let why = format!(
                    "It is larger than {} MiB. It is at {}.",
                    MAX_DOWNLOAD_BYTES >> 20,
                    path.display()
                );
                return Err(ErrorData::internal_error(why, None));
            }
            match String::from_utf8(Files::read(&path).map_err(failed)?) {
                Ok(text) if !text.contains('\0') => ResourceContents::text(text, uri),
                other => {
                    let bytes = other.map_or_else(|error| error.into_bytes(), String::into_bytes);
                    ResourceContents::blob(BASE64_STANDARD.encode(bytes), uri)
                        .with_mime_type("application/octet-stream")
                }
            }
        }
        _ => return Err(missing()),
    };
    Ok(ReadResourceResult::new(vec![contents]))
}
