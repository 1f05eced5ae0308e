//! The files in which a site tells crawlers of its pages: robots.txt, sitemaps and llms.txt.

use std::io::Read;
use std::sync::LazyLock;

use encoding_rs::Encoding;
use flate2::read::MultiGzDecoder;
use pulldown_cmark::{Parser, Tag};
use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};
use regex::bytes::Regex;
use url::Url;

use super::saved_text;

/// The limit of sitemaps.org, which holds for the unpacked file too.
pub const MOST_BYTES: usize = 50 << 20;

/// Why a file could not be used, or not to its end.
#[derive(Clone, Debug, PartialEq)]
pub enum Unusable {
    TooLarge,
    BrokenGzip,
    BrokenXml,
    NoSitemap,
}

#[derive(Debug, Default, PartialEq)]
pub struct Sitemap {
    pub pages: Vec<Url>,
    /// The further sitemaps of an index.
    pub sitemaps: Vec<Url>,
    pub flaw: Option<Unusable>,
}

/// Unpacks a file if need be. A byte that is no text spoils only its own line.
pub fn text_of(mut bytes: Vec<u8>) -> Result<String, Unusable> {
    static DECLARED: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r#"^\s*<\?xml[^>]*encoding=["']([\w-]+)"#).ok());
    if bytes.starts_with(&[0x1f, 0x8b]) {
        let mut unpacked = Vec::new();
        let mut unpacking = MultiGzDecoder::new(&*bytes).take(MOST_BYTES as u64 + 1);
        unpacking.read_to_end(&mut unpacked).map_err(|_| Unusable::BrokenGzip)?;
        bytes = unpacked;
    }
    if bytes.len() > MOST_BYTES {
        return Err(Unusable::TooLarge);
    }
    Ok(saved_text::decode(&bytes).unwrap_or_else(|_| {
        let declared =
            DECLARED.as_ref().and_then(|pattern| Encoding::for_label(&pattern.captures(&bytes)?[1]));
        declared.unwrap_or(encoding_rs::UTF_8).decode(&bytes).0.into()
    }))
}

/// XML as sitemaps.org has it, an RSS or Atom feed, or a URL on each line.
pub fn in_sitemap(text: &str, base: &Url) -> Sitemap {
    if text.trim_start().starts_with('<') {
        return in_xml(text, base);
    }
    let urls = text.lines().filter_map(|line| Url::parse(line.trim()).ok());
    let pages: Vec<_> = urls.filter(Url::has_host).collect();
    Sitemap { flaw: pages.is_empty().then_some(Unusable::NoSitemap), pages, ..Sitemap::default() }
}

/// Reads a stream of events, so depth costs nothing. Sitemaps are often made by hand, so it lets small faults pass.
fn in_xml(xml: &str, base: &Url) -> Sitemap {
    let (mut reader, mut sitemap) = (Reader::from_str(xml), Sitemap::default());
    let config = reader.config_mut();
    (config.allow_dangling_amp, config.allow_unmatched_ends, config.check_end_names) = (true, true, false);
    let root = loop {
        match reader.read_event() {
            Ok(Event::Start(root)) => break root,
            Ok(Event::Empty(root)) if root.local_name().into_inner() == "urlset" => return sitemap,
            Ok(Event::Eof) | Err(_) => return Sitemap { flaw: Some(Unusable::NoSitemap), ..sitemap },
            Ok(_) => {}
        }
    };
    let kind = root.local_name().into_inner();
    // An extension's elements, such as `image:loc`, have another prefix.
    let prefix = root.name().into_inner().strip_suffix(kind).filter(|_| kind != "RDF").unwrap_or_default();
    let (holder, found) = match kind {
        "urlset" => ("loc", &mut sitemap.pages),
        "sitemapindex" => ("loc", &mut sitemap.sitemaps),
        "rss" | "feed" | "RDF" => ("link", &mut sitemap.pages),
        _ => return Sitemap { flaw: Some(Unusable::NoSitemap), ..sitemap },
    };
    let holds_address =
        |element: &BytesStart| element.name().into_inner().strip_prefix(prefix) == Some(holder);
    sitemap.flaw = loop {
        let address = match reader.read_event() {
            Ok(Event::Start(link) | Event::Empty(link)) if kind == "feed" && holds_address(&link) => {
                let attribute = |name| Some(link.try_get_attribute(name).ok()??.value.into_owned());
                attribute("href").filter(|_| attribute("rel").is_none_or(|rel| rel == "alternate"))
            }
            Ok(Event::Start(element)) if holds_address(&element) => match reader.read_text(element.name()) {
                Ok(text) => Some(text.into_inner().into_owned()),
                Err(_) => break Some(Unusable::BrokenXml),
            },
            Ok(Event::End(end)) if end.name() == root.name() => break None,
            Ok(Event::Eof) | Err(_) => break Some(Unusable::BrokenXml),
            Ok(_) => None,
        };
        found.extend(address.and_then(|raw| address_in(raw.trim(), base)));
    };
    sitemap
}

fn address_in(raw: &str, base: &Url) -> Option<Url> {
    let text = match raw.strip_prefix("<![CDATA[").and_then(|rest| rest.strip_suffix("]]>")) {
        Some(literal) => literal.into(),
        None => html_escape::decode_html_entities(raw),
    };
    base.join(&text).ok().filter(|_| !text.is_empty())
}

/// The targets of its Markdown links.
pub fn in_llms_txt(text: &str, base: &Url) -> Vec<Url> {
    // An indented line would be code.
    let text = text.lines().map(str::trim_start).collect::<Vec<_>>().join("\n");
    let target = |event| match event {
        pulldown_cmark::Event::Start(Tag::Link { dest_url, .. }) => base.join(&dest_url).ok(),
        _ => None,
    };
    Parser::new(&text).filter_map(target).collect()
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    fn base() -> Url {
        Url::parse("http://a.test/list").unwrap()
    }

    fn paths(urls: &[Url]) -> Vec<&str> {
        urls.iter().map(|url| &url[url::Position::BeforePath..]).collect()
    }

    fn packed(bytes: &[u8]) -> Vec<u8> {
        let mut packing = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        packing.write_all(bytes).unwrap();
        packing.finish().unwrap()
    }

    #[test]
    fn every_form_of_sitemap_gives_its_pages() {
        for text in [
            "<?xml version='1.0'?><urlset><url><loc> http://a.test/?x=1&amp;y=2 </loc></url>\
             <url><loc><![CDATA[http://a.test/b]]></loc><image:loc>http://a.test/c.png</image:loc></url></urlset>",
            "\n<s:urlset><s:url><s:loc>/?x=1&y=2</s:loc></s:url><!-- <s:loc>/c</s:loc> --><s:loc>b</s:loc></s:urlset>",
            "\u{feff}http://a.test/?x=1&y=2\r\n\r\nhttp://a.test/b",
            "<rss><channel><atom:link href='/c'/><item><link>/?x=1&amp;y=2</link></item><item><link>/b</link></item></channel></rss>",
            "<feed><link rel='self' href='/c'/><entry><link href='/?x=1&amp;y=2'/><link rel='alternate' href='/b'/></entry></feed>",
        ] {
            for bytes in [text.into(), packed(text.as_bytes())] {
                let sitemap = in_sitemap(&text_of(bytes).unwrap(), &base());
                assert_eq!((paths(&sitemap.pages), sitemap.flaw), (vec!["/?x=1&y=2", "/b"], None), "{text}");
            }
        }
        let index =
            in_sitemap("<sitemapindex><sitemap><loc>/more.gz</loc></sitemap></sitemapindex>", &base());
        assert_eq!((paths(&index.sitemaps), index.pages.len()), (vec!["/more.gz"], 0));
        let feed = b"<?xml version='1.0' encoding='windows-1251'?><rss><link>/\xff</link></rss>";
        assert_eq!(in_sitemap(&text_of(feed.into()).unwrap(), &base()).pages, [base().join("/я").unwrap()]);
    }

    #[test]
    fn a_flawed_sitemap_says_so_and_gives_what_it_has() {
        let deep = in_sitemap(&format!("<urlset><loc>/a</loc>{}", "<b>".repeat(200_000)), &base());
        assert_eq!((paths(&deep.pages), deep.flaw), (vec!["/a"], Some(Unusable::BrokenXml)));
        for other in ["<!doctype html><html><link href=a>", "Error: not found", ""] {
            assert_eq!(in_sitemap(other, &base()).flaw, Some(Unusable::NoSitemap));
        }
        assert_eq!(text_of(packed(b"http://a.test/b")[..20].into()), Err(Unusable::BrokenGzip));
        assert_eq!(text_of(packed(&[b' '; 1 << 20]).repeat(51)), Err(Unusable::TooLarge));
    }

    #[test]
    fn a_link_of_llms_txt_may_hold_parentheses() {
        let text =
            "# A\n- [Start](docs/a.md \"title\"): how (and why)\n\nMore:\n\n    - [Kiln](/Kiln_(oven))";
        assert_eq!(paths(&in_llms_txt(text, &base())), ["/docs/a.md", "/Kiln_(oven)"]);
    }
}
