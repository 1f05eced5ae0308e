//! A session's open tabs and its downloads, as resources. None of this starts a browser or opens a tab.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use rmcp::ErrorData;
use rmcp::model::{ReadResourceResult, Resource, ResourceContents, ResourceTemplate};
use serde_json::json;
use url::Url;

use crate::browser::{Client, Options};
use crate::tools::resources::{self, DownloadContent};
use crate::tools::{self, CallOptions, TabChoice};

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
fn offered(options: &Options) -> impl Iterator<Item = &'static View> {
    VIEWS.iter().filter(|view| options.tools.include(view.tool))
}

pub fn templates(options: &Options) -> Vec<ResourceTemplate> {
    let of_tabs = offered(options).map(|view| {
        ResourceTemplate::new(format!("jmcp://tabs/{{tab_id}}/{}{{?session}}", view.name), view.name)
            .with_description(view.about)
            .with_mime_type(view.mime)
    });
    let download = ResourceTemplate::new("jmcp://downloads/{name}{?session}", "download");
    of_tabs.chain([download.with_description("A file that the session has downloaded")]).collect()
}

pub fn list(client: &Client) -> Vec<Resource> {
    let mut listed = Vec::new();
    for tab in resources::tabs(client, None) {
        listed.extend(offered(&client.options).map(|view| {
            Resource::new(
                format!("jmcp://tabs/{}/{}", tab.id, view.name),
                format!("{} {}", tab.id, view.name),
            )
            .with_description(format!("{} of {}", view.about, tab.url))
            .with_mime_type(view.mime)
        }));
    }
    listed.extend(resources::download_names(client).into_iter().map(|name| {
        Resource::new(format!("jmcp://downloads/{}", utf8_percent_encode(&name, ESCAPED)), name)
            .with_description("A download")
    }));
    listed
}

pub fn session_in(uri: &str) -> Option<String> {
    Url::parse(uri).ok()?.query_pairs().find(|(name, _)| name == "session").map(|(_, value)| value.into())
}

pub async fn read(client: &Client, uri: &str) -> Result<ReadResourceResult, ErrorData> {
    let missing =
        || ErrorData::resource_not_found("There is no such resource. resources/list names them.", None);
    let failed = |why| ErrorData::internal_error(why, None);
    let url = Url::parse(uri).ok().filter(|url| url.scheme() == "jmcp").ok_or_else(missing)?;
    let session = session_in(uri);
    let parts: Vec<_> = url.host_str().into_iter().chain(url.path_segments().into_iter().flatten()).collect();
    let contents = match parts[..] {
        ["tabs", id, name] if resources::tabs(client, session.as_deref()).iter().any(|tab| tab.id == id) => {
            let view = offered(&client.options).find(|view| view.name == name).ok_or_else(missing)?;
            let options = CallOptions { tab: TabChoice::Aside, ..CallOptions::default() };
            let reply =
                tools::call_with(client, view.tool, json!({"tab_id": id, "session": session}), options).await;
            if reply.is_error() {
                return Err(failed(reply.text));
            }
            ResourceContents::text(reply.text, uri).with_mime_type(view.mime)
        }
        ["downloads", name] => {
            let name = percent_decode_str(name).decode_utf8_lossy();
            match resources::download(client, session.as_deref(), &name)
                .ok_or_else(missing)?
                .map_err(failed)?
            {
                DownloadContent::Text(text) => ResourceContents::text(text, uri),
                DownloadContent::Binary(bytes) => ResourceContents::blob(BASE64_STANDARD.encode(bytes), uri)
                    .with_mime_type("application/octet-stream"),
            }
        }
        _ => return Err(missing()),
    };
    Ok(ReadResourceResult::new(vec![contents]))
}
