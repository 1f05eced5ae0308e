//! Finds the caveats of a page.

use url::Url;

use super::TreeCache;
use crate::browser::tab::Loading;
use crate::content::caveat::Caveat;
use crate::content::challenge;
use crate::content::tree::{Framed, Line};

/// A page with more text has its content, and an open request there is more likely a long poll.
const SPARSE_CHARS: usize = 1500;
const PLACEHOLDER_CHARS: usize = 30;

/// For the page as it was last read.
pub async fn caveats(tree: &TreeCache) -> Vec<Caveat> {
    let unseen = Caveat::of_unseen(tree.outline().unseen_chars);
    if let Some(pdf) = tree.pdf() {
        return pdf.flaws().into_iter().map(Caveat::Pdf).chain(unseen).collect();
    }
    let asking = tree.in_every_document(|frame| frame.describe_document());
    let documents = tree.tab().unless_leaving(asking).await.ok().flatten().unwrap_or_default();
    let signs = documents.iter().find(|(doc, _)| *doc == tree.top().id).and_then(|(_, facts)| facts.check);
    let mut caveats = Vec::from_iter(is_challenge(tree, signs).then_some(Caveat::Challenge));
    for (doc, facts) in documents {
        if doc == tree.top().id {
            let is_media = ["image/", "video/", "audio/"].iter().any(|kind| facts.mime.starts_with(kind));
            caveats.extend(facts.loading.then_some(Caveat::Loading));
            caveats.extend((!facts.loading && is_fetching(tree)).then_some(Caveat::Fetching));
            caveats.extend(is_media.then_some(Caveat::Media(facts.mime)));
            caveats.extend(refresh(tree, facts.refresh));
        }
        caveats.extend(facts.lists.into_iter().map(Caveat::PartOfList));
    }
    let frames = tree.documents().into_iter().flat_map(|document| document.source.frames.values());
    let unread = frames.filter(|&&frame| frame == Framed::PastLimit).count();
    caveats.extend((unread > 0).then_some(Caveat::FramesUnread(unread)));
    caveats.extend(unseen);
    caveats
}

fn is_fetching(tree: &TreeCache) -> bool {
    let is_awaited = tree.tab().read(|facts| {
        let is_own = |loading: &Loading| matches!(loading, Loading::Request(entry) if entry.number > facts.network.before_page);
        facts.loading(None).iter().any(is_own)
    });
    let is_placeholder = |line: &Line| {
        let trails_off = line.name.ends_with('…') || line.name.ends_with("...");
        let is_short = (4..=PLACEHOLDER_CHARS).contains(&line.name.chars().count());
        !line.actionable && trails_off && is_short
    };
    is_awaited && {
        let lines = &tree.outline().lines;
        lines.iter().map(|line| line.name.chars().count()).sum::<usize>() < SPARSE_CHARS
            || lines.iter().any(is_placeholder)
    }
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
