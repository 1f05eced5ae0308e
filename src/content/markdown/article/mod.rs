//! Finds the main content of a page. A story is cut closely, and a reference page or a thread is kept whole.

mod furniture;
mod scoring;
mod trimming;

use std::collections::{HashMap, HashSet};

use scraper::ElementRef;

use self::furniture::{is_beside_article, is_called, is_clutter};
pub use self::furniture::{is_navigation, is_site_furniture};
use super::clean::{Cleaner, flat_text, heading_level, is_block, is_one_of, is_unread};
use super::tree::{Kind, Node};

/// Text shorter than this is a label or a menu item.
const LEAST_PROSE: usize = 40;
/// With less prose than this, a page has no story to cut closely.
const LEAST_STORY: usize = 200;
const POSTS: &str = "post message reply answer comment";

struct Article<'a> {
    root: ElementRef<'a>,
    /// Elements under the root that are not part of the article.
    outside: Vec<ElementRef<'a>>,
    is_story: bool,
}

/// The main content's blocks, or the whole page's if it has none.
pub fn blocks(page: ElementRef, mut cleaner: Cleaner) -> Vec<Node> {
    let Article { root, outside, is_story } = find(page);
    let outside: HashSet<_> = outside.iter().map(|element| element.id()).collect();
    cleaner.leaves_out = Box::new(move |element| outside.contains(&element.id()));
    let mut blocks = cleaner.blocks(root);
    if is_story {
        blocks = trimming::trim(blocks);
    }
    cleaner.leaves_out = Box::new(|_| false);
    if !blocks.iter().any(|block| block.kind == Kind::Heading(1)) {
        let is_title = |element: &ElementRef| tag(*element) == "h1" && text_size(*element) > 0;
        let before = page.descendent_elements().take_while(|element| *element != root);
        let title = root.descendent_elements().find(is_title).or(before.filter(is_title).last());
        blocks.splice(0..0, title.map(|title| cleaner.blocks(title)).unwrap_or_default());
    }
    if blocks.is_empty() { cleaner.blocks(page) } else { blocks }
}

fn tag<'a>(element: ElementRef<'a>) -> &'a str {
    element.value().name()
}

fn text_size(element: ElementRef) -> usize {
    flat_text(element).split_whitespace().map(str::len).sum()
}

/// The elements under `root` that are `wanted` and not inside another such.
fn outermost<'a>(root: ElementRef<'a>, wanted: impl Fn(ElementRef) -> bool) -> Vec<ElementRef<'a>> {
    let mut found = Vec::new();
    let mut pending: Vec<_> = root.child_elements().collect();
    while let Some(element) = pending.pop() {
        if wanted(element) {
            found.push(element);
        } else {
            pending.extend(element.child_elements());
        }
    }
    found
}

fn landmark(page: ElementRef) -> Option<ElementRef> {
    let mains = outermost(page, |element| tag(element) == "main" || element.attr("role") == Some("main"));
    let main = mains.into_iter().max_by_key(|main| text_size(*main)).filter(|main| text_size(*main) > 0);
    let scope = main.unwrap_or(page);
    // A lone article that is a small part of its surroundings is a teaser.
    let least_size = text_size(scope) / if main.is_some() { 2 } else { 5 };
    match outermost(scope, |element| tag(element) == "article").as_slice() {
        [article] if text_size(*article) > least_size => Some(*article),
        _ => main,
    }
}

/// The element's ancestors from the top down, then itself.
fn lineage(element: ElementRef) -> Vec<ElementRef> {
    let mut line: Vec<_> = element.ancestors().filter_map(ElementRef::wrap).collect();
    line.reverse();
    line.push(element);
    line
}

/// Scoring picks the wordiest section of a reference page, though its siblings belong just as much.
fn is_one_section_of_many(element: ElementRef) -> bool {
    let is_titled = |section: ElementRef| {
        section.child_elements().any(|child| heading_level(tag(child)).is_some() || tag(child) == "dt")
    };
    let is_alike =
        |other: ElementRef| tag(other) == tag(element) && other.attr("class") == element.attr("class");
    let has_kind = tag(element) != "div" || element.attr("class").is_some();
    let mut siblings = element.prev_siblings().chain(element.next_siblings()).filter_map(ElementRef::wrap);
    has_kind && is_titled(element) && siblings.any(|sibling| is_alike(sibling) && is_titled(sibling))
}

/// How much running text outside links each element holds.
struct Prose(HashMap<ego_tree::NodeId, usize>);

impl Prose {
    fn measure(page: ElementRef, left_out: impl Fn(ElementRef) -> bool) -> Self {
        let mut sizes = HashMap::new();
        let elements: Vec<_> = page.descendent_elements().collect();
        for element in
            elements.into_iter().rev().filter(|one| !is_unread(*one) && tag(*one) != "a" && !left_out(*one))
        {
            let own: usize =
                element.children().filter_map(|child| Some(child.value().as_text()?.trim().len())).sum();
            let inner: usize = element.child_elements().filter_map(|child| sizes.get(&child.id())).sum();
            sizes.insert(element.id(), inner + if own >= LEAST_PROSE { own } else { 0 });
        }
        Self(sizes)
    }

    fn of(&self, element: ElementRef) -> usize {
        self.0.get(&element.id()).copied().unwrap_or(0)
    }
}

fn is_comments(element: ElementRef) -> bool {
    !is_one_of(tag(element), "html body main") && is_called(element, "comment comments disqus")
}

fn is_signed(post: ElementRef) -> bool {
    post.descendent_elements().any(|one| is_called(one, "user username author poster avatar profile"))
}

/// The element whose children are the posts of a thread: they are alike, and hold nearly all of the prose.
fn thread<'a>(page: ElementRef<'a>, prose: &Prose) -> Option<ElementRef<'a>> {
    let has_story =
        Prose::measure(page, |one| is_comments(one) || is_clutter(one)).of(page) >= 2 * LEAST_STORY;
    let is_post =
        |one: &ElementRef| prose.of(*one) > 0 && is_called(*one, POSTS) && is_block(*one) && tag(*one) != "p";
    page.descendent_elements().filter(|one| prose.of(*one) * 2 > prose.of(page)).find(|holder| {
        let posts: Vec<_> = holder
            .child_elements()
            .filter_map(|child| Some(child).filter(is_post).or_else(|| child.child_elements().find(is_post)))
            .collect();
        let kind = |post: &ElementRef<'a>| {
            (tag(*post), post.attr("class").and_then(|class| class.split(' ').next()))
        };
        let alike: Vec<_> = posts.iter().filter(|post| posts.last().map(kind) == Some(kind(post))).collect();
        let are_comments = alike.iter().any(|post| lineage(**post).into_iter().any(is_comments));
        alike.len() >= 2
            && alike.iter().all(|post| is_signed(**post))
            && !(has_story && are_comments)
            && alike.iter().all(|post| !post.descendent_elements().any(|one| is_one_of(tag(one), "h1")))
            && alike.iter().map(|post| prose.of(**post)).sum::<usize>() * 2 > prose.of(page)
    })
}

fn common_ancestor<'a>(one: ElementRef<'a>, other: ElementRef<'a>) -> Option<ElementRef<'a>> {
    lineage(one)
        .into_iter()
        .zip(lineage(other))
        .take_while(|(left, right)| left == right)
        .last()
        .map(|pair| pair.0)
}

/// One `article` that holds most of the prose is the story, and what stands beside it are teasers.
fn narrowed<'a>(root: ElementRef<'a>, prose: &Prose) -> ElementRef<'a> {
    let articles = outermost(root, |one| tag(one) == "article");
    articles.into_iter().find(|article| prose.of(*article) * 2 > prose.of(root)).unwrap_or(root)
}

/// A story may be divided among containers of one class, with advertisements between them.
fn widened<'a>(root: ElementRef<'a>, prose: &Prose) -> ElementRef<'a> {
    let is_part = |one: &ElementRef| {
        *one != root && one.attr("class") == root.attr("class") && prose.of(*one) >= LEAST_STORY
    };
    let around = root.ancestors().filter_map(ElementRef::wrap).take(3);
    let mut around =
        around.take_while(|one| root.attr("class").is_some() && tag(root) == "div" && tag(*one) == "div");
    around
        .find(|one| {
            one.descendent_elements().any(|other| {
                is_part(&other) && !lineage(root).contains(&other) && !lineage(other).contains(&root)
            })
        })
        .unwrap_or(root)
}

fn find(page: ElementRef) -> Article {
    let (prose, landmark) = (Prose::measure(page, |_| false), landmark(page));
    let whole = |root, is_thread: bool| {
        let is_outside = |one: ElementRef| {
            is_site_furniture(one)
                || (is_clutter(one) && prose.of(one) * 3 < prose.of(root).max(1))
                || (!is_thread
                    && is_comments(one)
                    && is_signed(one)
                    && prose.of(one) + LEAST_STORY < prose.of(root))
        };
        Article { root, outside: outermost(root, is_outside), is_story: false }
    };
    if let Some(posts) = thread(page, &prose) {
        // The question stands before its answers.
        let title =
            page.descendent_elements().take_while(|one| *one != posts).filter(|one| tag(*one) == "h1").last();
        return whole(
            title
                .and_then(|title| common_ancestor(title, posts))
                .filter(|root| !is_one_of(tag(*root), "html body"))
                .unwrap_or(posts),
            true,
        );
    }
    // A wrapper of the whole story may be called after what stands beside it.
    let story = Prose::measure(page, is_comments);
    let is_beside = |one: ElementRef| {
        is_beside_article(one) && (story.of(one) * 2 < story.of(page) || story.of(page) == 0)
    };
    let kept = scoring::kept(page, &is_beside);
    let Some(root) = kept.first().zip(kept.last()).and_then(|(first, last)| common_ancestor(*first, *last))
    else {
        return whole(landmark.unwrap_or(page), false);
    };
    let root = widened(narrowed(root, &story), &story);
    let section = lineage(root)
        .into_iter()
        .find(|one| is_one_section_of_many(*one))
        .and_then(|one| ElementRef::wrap(one.parent()?));
    let scope = landmark.or(section).unwrap_or(root);
    let is_reference = scope
        .descendent_elements()
        .filter(|one| is_one_of(tag(*one), "pre code dt th"))
        .any(|one| !lineage(one).into_iter().any(is_beside));
    if is_reference {
        return whole(scope, false);
    }
    let inside: HashSet<_> = kept.iter().flat_map(|one| lineage(*one)).map(|one| one.id()).collect();
    // The scorer also drops quotes, and what it has rebuilt has no mark.
    let is_text = |one: ElementRef| {
        prose.of(one) * 10 > text_size(one) * 7
            || one.descendent_elements().any(|inner| tag(inner) == "blockquote")
    };
    let is_dropped = |one: ElementRef| {
        is_one_of(tag(one), "div section header form ul") && !inside.contains(&one.id()) && !is_text(one)
    };
    let outside = outermost(root, |one| is_beside(one) || is_dropped(one));
    let is_left = prose.of(root) >= LEAST_STORY + outside.iter().map(|one| prose.of(*one)).sum::<usize>();
    if is_left { Article { root, outside, is_story: true } } else { whole(scope, false) }
}
