//! Finds the caveats of a page.

use url::Url;

use super::TreeCache;
use crate::content::caveat::Caveat;
use crate::content::challenge;
use crate::content::tree::Framed;

/// For the page as it was last read.
pub async fn caveats(tree: &TreeCache) -> Vec<Caveat> {
    if let Some(pdf) = tree.pdf() {
        return pdf.flaws().into_iter().map(Caveat::Pdf).collect();
    }
    let asking = tree.in_every_document(|frame| frame.describe_document());
    let documents = tree.tab().unless_leaving(asking).await.ok().flatten().unwrap_or_default();
    let signs = documents.iter().find(|(doc, _)| *doc == tree.top().id).and_then(|(_, facts)| facts.check);
    let mut caveats = Vec::from_iter(is_challenge(tree, signs).then_some(Caveat::Challenge));
    for (doc, facts) in documents {
        if doc == tree.top().id {
            let is_media = ["image/", "video/", "audio/"].iter().any(|kind| facts.mime.starts_with(kind));
            caveats.extend(facts.loading.then_some(Caveat::Loading));
            caveats.extend(is_media.then_some(Caveat::Media(facts.mime)));
            caveats.extend(refresh(tree, facts.refresh));
        }
        caveats.extend(facts.lists.into_iter().map(Caveat::PartOfList));
    }
    let frames = tree.documents().into_iter().flat_map(|document| document.source.frames.values());
    let unread = frames.filter(|&&frame| frame == Framed::PastLimit).count();
    caveats.extend((unread > 0).then_some(Caveat::FramesUnread(unread)));
    caveats
}

pub fn is_challenge(tree: &TreeCache, signs: Option<challenge::Signs>) -> bool {
    let mut text = tree.top().summary.title.clone();
    for line in &tree.outline().lines {
        if text.len() + line.name.len() > challenge::MOST_BYTES {
            return false;
        }
        text.extend([" ", &line.name]);
    }
    challenge::is_challenge(&text, tree.tab().read(|facts| facts.navigation.status), signs)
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
