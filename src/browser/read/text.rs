//! The rendered page as Markdown, as links, and as search results.

use futures::FutureExt;
use futures::future::BoxFuture;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use url::Url;

use super::{off_thread, paginate};
use crate::browser::mirror::{Look, Reach};
use crate::browser::{Actor, Answer, Target};
use crate::content::search::Outcome;
use crate::content::text::{self, ANSWER_CHARS, clip, quote_clipped};
use crate::content::tree::DocId;
use crate::content::{markdown, search};
use crate::engine::NodeId;
use crate::error::{Error, Result};

/// Part of what a document gives, or the element of a frame that has more of it.
#[derive(Deserialize)]
#[serde(untagged)]
enum Part<T> {
    Frame(NodeId),
    Own(T),
}

#[derive(Deserialize)]
struct Link {
    url: String,
    text: String,
}

impl Actor {
    /// What `method` gives for a document, with that of each frame in the frame's place.
    fn gather<T: DeserializeOwned + Send + 'static>(
        &mut self,
        doc: DocId,
        method: &'static str,
        options: Value,
    ) -> BoxFuture<'_, Result<Vec<T>>> {
        async move {
            let mut all = Vec::new();
            for part in self.ask::<Vec<Part<T>>>(doc, method, options).await? {
                match part {
                    Part::Own(own) => all.push(own),
                    Part::Frame(owner) => {
                        // The frames of a large document are known only as far as it has been read.
                        if self
                            .mirror
                            .document(doc)
                            .is_some_and(|document| !document.complete && document.child(owner).is_none())
                        {
                            self.look(Look { reach: Reach::Whole, ..Look::default() }).await?;
                        }
                        if let Some(child) =
                            self.mirror.document(doc).and_then(|document| document.child(owner))
                        {
                            all.extend(self.gather(child.id, method, json!({})).await.unwrap_or_default());
                        }
                    }
                }
            }
            Ok(all)
        }
        .boxed()
    }

    pub async fn markdown(
        &mut self,
        target: Option<&Target>,
        main: bool,
        query: Option<String>,
        offset: usize,
        budget: usize,
    ) -> Result<Answer> {
        let key = match target {
            Some(target) => Some(self.locate(target, |_| true).await?.key),
            None => self.look(Look::default()).await.map(|()| None)?,
        };
        let doc = key.map_or(self.mirror.top.id, |key| key.doc);
        let html =
            self.gather::<String>(doc, "serialize", json!({"node": key.map(|key| key.node)})).await?.concat();
        let (url, status) = self.live.read(|state| (state.url.clone(), state.status));
        let whole = off_thread(move || {
            markdown::convert(&html, &url, &markdown::Options { main, query: query.as_deref() })
        })
        .await?;
        let past_end = || {
            Error::Input(format!(
                "offset {offset} is past the end: there are {} characters.",
                whole.chars().count()
            ))
        };
        let part = text::page(&whole, offset, budget).ok_or_else(past_end)?;
        let warning = status
            .filter(|&status| status >= 400 && offset == 0)
            .map(|status| format!("(The server answered {status}.)\n\n"));
        let part = if part.trim().is_empty() { "(The page shows no text.)" } else { &part };
        Ok(Answer { status, ..format!("{}{part}", warning.unwrap_or_default()).into() })
    }

    pub async fn links(&mut self, offset: usize, limit: usize) -> Result<Answer> {
        self.look(Look::default()).await?;
        let links = self.gather::<Link>(self.mirror.top.id, "links", json!({})).await?;
        let links =
            links.iter().map(|link| json!({"url": clip(&link.url, 4000), "text": link.text})).collect();
        Ok(paginate("links", links, offset, limit).into())
    }

    pub async fn search(&mut self, url: Url) -> Result<Answer> {
        let host = url.host_str().unwrap_or_default().to_owned();
        self.visit(url).await?;
        let html: String = self.ask(self.mirror.top.id, "source", json!({})).await?;
        let (url, status) = self.live.read(|state| (state.url.clone(), state.status.unwrap_or(200)));
        match off_thread(move || Ok(search::parse(&html, &url))).await? {
            Outcome::Results(hits) => {
                let print = |(number, hit): (usize, &search::Hit)| {
                    let snippet = if hit.snippet.is_empty() {
                        String::new()
                    } else {
                        format!("\n   {}", quote_clipped(&hit.snippet, 400))
                    };
                    format!(
                        "{number}. {}\n   {}{snippet}",
                        quote_clipped(&hit.title, 200),
                        clip(&hit.url, 1000)
                    )
                };
                let all = (1..).zip(&hits).map(print).collect::<Vec<_>>().join("\n");
                Ok(clip(&all, ANSWER_CHARS - 1).into_owned().into())
            }
            Outcome::NoResults => Ok(String::from("No results. Try fewer or other words.").into()),
            Outcome::Unrecognised if !matches!(status, 202 | 403 | 418 | 429) => {
                Err(Error::Refused(format!(
                    "{host} answered {status} with a page that holds no results in DuckDuckGo's layout. Open a search engine with goto instead."
                )))
            }
            Outcome::Blocked | Outcome::Unrecognised => Err(Error::Refused(format!(
                "{host} blocked the search with a bot check, so there are no results. Try again later, or open another search engine with goto."
            ))),
        }
    }
}
