//! Why what has been read of a page is not all of it, or is not the page that was meant.

use url::Url;

use super::TreeCache;
use super::replies::VirtualList;
use crate::content::challenge;
use crate::content::tree::Framed;

#[derive(Clone, Debug, PartialEq)]
pub enum Caveat {
    /// A bot check or a block page stands in for the content.
    Challenge,
    /// The document is still arriving.
    Loading,
    PartOfList(VirtualList),
    /// So many frames lie past the limit.
    FramesUnread(usize),
    /// A modal dialog has taken the rest of the page out of the tree. Only a miss says so.
    BehindModal,
    /// The address is a file of this type, which has no text.
    Media(String),
    /// After so many seconds the page goes to this address, or loads itself again.
    Refresh {
        seconds: u32,
        url: Option<String>,
    },
}

impl Caveat {
    /// Whether something that was not found may be on the page all the same.
    pub fn hides_content(&self) -> bool {
        !matches!(self, Self::Refresh { .. })
    }

    /// For the page as it was last read.
    pub async fn all(tree: &TreeCache) -> Vec<Self> {
        let asking = tree.in_every_document(|frame| frame.describe_document());
        let documents = tree.tab().unless_leaving(asking).await.ok().flatten().unwrap_or_default();
        let mut caveats = Vec::from_iter(is_challenge(tree).then_some(Self::Challenge));
        for (doc, facts) in documents {
            if doc == tree.top().id {
                let is_media = ["image/", "video/", "audio/", "application/pdf"]
                    .iter()
                    .any(|kind| facts.mime.starts_with(kind));
                caveats.extend(facts.loading.then_some(Self::Loading));
                caveats.extend(is_media.then_some(Self::Media(facts.mime)));
                caveats.extend(refresh(tree, facts.refresh));
            }
            caveats.extend(facts.lists.into_iter().map(Self::PartOfList));
        }
        let frames = tree.documents().into_iter().flat_map(|document| document.source.frames.values());
        let unread = frames.filter(|&&frame| frame == Framed::PastLimit).count();
        caveats.extend((unread > 0).then_some(Self::FramesUnread(unread)));
        caveats
    }
}

pub fn is_challenge(tree: &TreeCache) -> bool {
    let mut text = tree.top().summary.title.clone();
    for line in &tree.outline().lines {
        if text.len() + line.name.len() > challenge::MOST_CHARS {
            return false;
        }
        text.extend([" ", &line.name]);
    }
    challenge::is_challenge(&text, tree.tab().read(|facts| facts.navigation.status))
}

/// `in_markup` is such as `5; url=/next`, as the header's value is.
fn refresh(tree: &TreeCache, in_markup: Option<String>) -> Option<Caveat> {
    tree.tab().read(|facts| {
        let value = in_markup.or(facts.navigation.refresh.clone())?;
        let (delay, rest) = value.split_once([';', ',']).unwrap_or((&value, ""));
        let seconds = delay.trim().parse::<f64>().ok()? as u32;
        let named = rest.split_once('=').filter(|(name, _)| name.trim().eq_ignore_ascii_case("url"));
        let address = named.map_or(rest, |(_, address)| address).trim().trim_matches(['\'', '"']);
        let url = Url::parse(&facts.navigation.url).ok().filter(|_| !address.is_empty());
        let url = url.and_then(|base| base.join(address).ok()).map(|url| facts.masker.location(url.as_str()));
        Some(Caveat::Refresh { seconds, url })
    })
}
