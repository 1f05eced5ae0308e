//! Reads DuckDuckGo's `html` and `lite` result pages.

use scraper::{ElementRef, Html};
use url::Url;

const TITLE_CLASSES: [&str; 2] = ["result__a", "result-link"];
const SNIPPET_CLASSES: [&str; 2] = ["result__snippet", "result-snippet"];
const AD_CLASSES: [&str; 2] = ["result--ad", "result-sponsored"];
const NO_RESULTS_CLASSES: [&str; 3] = ["no-results", "no-results__message", "result--no-result"];

/// What a result page turned out to be.
#[derive(Debug, PartialEq, Eq)]
pub enum Outcome {
    /// At least one result.
    Results(Vec<Hit>),
    NoResults,
    /// A challenge for suspected bots, in place of results.
    Blocked,
    /// Some other page, or markup that has changed.
    Unrecognised,
}

/// One result of a web search.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hit {
    /// The title of the page that was found.
    pub title: String,
    /// Its address.
    pub url: String,
    /// Empty if the result has none.
    pub snippet: String,
}

/// Reads the page that was loaded from `base_url`.
pub fn parse(html: &str, base_url: &str) -> Outcome {
    let document = Html::parse_document(html);
    let page = document.root_element();
    let hits = hits(page, Url::parse(base_url).ok().as_ref());
    // Results come first: their text may well be about captchas.
    if !hits.is_empty() {
        Outcome::Results(hits)
    } else if page.descendent_elements().any(is_challenge) {
        Outcome::Blocked
    } else if page.descendent_elements().any(shows_no_results) {
        Outcome::NoResults
    } else {
        Outcome::Unrecognised
    }
}

/// The lite page has no element around a result, so a snippet goes with the title before it.
fn hits(page: ElementRef, base: Option<&Url>) -> Vec<Hit> {
    let mut hits: Vec<Hit> = Vec::new();
    let mut awaits_snippet = false;
    for element in page.descendent_elements() {
        if has_class(element, &TITLE_CLASSES) {
            let hit = hit(element, base).filter(|hit| hits.iter().all(|earlier| earlier.url != hit.url));
            awaits_snippet = hit.is_some();
            hits.extend(hit);
        } else if has_class(element, &SNIPPET_CLASSES)
            && std::mem::take(&mut awaits_snippet)
            && let Some(hit) = hits.last_mut()
        {
            hit.snippet = text(element);
        }
    }
    hits
}

fn hit(link: ElementRef, base: Option<&Url>) -> Option<Hit> {
    if link.ancestors().filter_map(ElementRef::wrap).any(|ancestor| has_class(ancestor, &AD_CLASSES)) {
        return None;
    }
    let url = without_redirector(Url::options().base_url(base).parse(link.attr("href")?).ok()?)?;
    let is_ad = url.path() == "/y.js" && url.domain().is_some_and(|host| host.ends_with("duckduckgo.com"));
    let is_web = matches!(url.scheme(), "http" | "https");
    (is_web && !is_ad).then(|| Hit { title: text(link), url: url.into(), snippet: String::new() })
}

fn without_redirector(url: Url) -> Option<Url> {
    match url.query_pairs().find(|(name, _)| name == "uddg") {
        Some((_, target)) if url.path() == "/l/" => Url::parse(&target).ok(),
        _ => Some(url),
    }
}

fn is_challenge(element: ElementRef) -> bool {
    element.value().classes().any(|class| class.starts_with("anomaly-modal"))
        || element.attr("id") == Some("challenge-form")
        || element.attr("action").is_some_and(|action| action.contains("/anomaly"))
}

fn shows_no_results(element: ElementRef) -> bool {
    // The lite page says it in a bare cell. A page of nothing but ads has no results either.
    let says_so = || {
        let text = text(element);
        text.starts_with("No results") || text.starts_with("No more results")
    };
    has_class(element, &NO_RESULTS_CLASSES)
        || has_class(element, &AD_CLASSES)
        || element.value().name() == "td" && says_so()
}

fn has_class(element: ElementRef, wanted: &[&str]) -> bool {
    element.value().classes().any(|class| wanted.contains(&class))
}

fn text(element: ElementRef) -> String {
    element.text().collect::<String>().split_whitespace().collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(html: &str) -> Outcome {
        parse(html, "https://search.example/html/?q=moss")
    }

    fn results(hits: &[(&str, &str, &str)]) -> Outcome {
        let hit = |&(title, url, snippet): &(&str, &str, &str)| Hit {
            title: title.into(),
            url: url.into(),
            snippet: snippet.into(),
        };
        Outcome::Results(hits.iter().map(hit).collect())
    }

    #[test]
    fn reads_the_html_page() {
        let page = "<div class='result result--ad'><a class=result__a href=https://ad.example/>Buy</a>
              <a class=result__snippet>Cheap.</a></div>
            <div class=result><a class=result__a
              href='//duckduckgo.com/l/?uddg=https%3A%2F%2Fmoss.example%2Fa%2520b%3Fx%3D1%26y%3D2&amp;rut=7'>
              Caring for <b>moss</b></a><a class=result__snippet>Keep it
              <b>damp</b>.</a></div>
            <div class=result><a class=result__a href=https://fern.example/>Ferns</a></div>
            <div class=result><a class=result__a href=https://fern.example/>Again</a>
              <a class=result__snippet>A repeat.</a></div>";
        let moss = ("Caring for moss", "https://moss.example/a%20b?x=1&y=2", "Keep it damp.");
        assert_eq!(read(page), results(&[moss, ("Ferns", "https://fern.example/", "")]));
    }

    #[test]
    fn reads_the_lite_page() {
        let page = "<table>
            <tr class=result-sponsored><td><a class=result-link href=https://ad.example/>Buy</a>
            <tr class=result-sponsored><td class=result-snippet>Cheap.
            <tr><td>1.<td><a class=result-link href='/l/?uddg=https%3A%2F%2Fmoss.example%2F'>Moss</a>
            <tr><td><td class=result-snippet>Damp.</table>";
        assert_eq!(read(page), results(&[("Moss", "https://moss.example/", "Damp.")]));
    }

    #[test]
    fn drops_unmarked_ads_and_links_that_lead_nowhere() {
        let page = "<a class=result__a href='/l/?uddg=https%3A%2F%2Fduckduckgo.com%2Fy.js%3Fad%3D1'>Ad</a>
            <a class=result__a href='/l/?uddg=javascript%3Ago()'>Script</a>
            <a class=result__a href='/l/?uddg=%zz'>Broken</a><a class=result__a>Bare</a>
            <a class=result__a href=https://moss.example/y.js>Source</a>";
        assert_eq!(read(page), results(&[("Source", "https://moss.example/y.js", "")]));
    }

    #[test]
    fn tells_pages_without_results_apart() {
        assert_eq!(read("<div class=anomaly-modal__title>Prove it</div>"), Outcome::Blocked);
        assert_eq!(read("<form action='//duckduckgo.com/anomaly.js?sv=html'></form>"), Outcome::Blocked);
        assert_eq!(read("<input value=anomaly-modal><span class=no-results>None</span>"), Outcome::NoResults);
        assert_eq!(read("<table><tr><td> No more results.</table>"), Outcome::NoResults);
        assert_eq!(read("<h1>Bad gateway</h1>"), Outcome::Unrecognised);
    }
}
