//! The files in which a site lists its pages: sitemaps and llms.txt.

use scraper::Html;
use url::Url;

/// The pages of a sitemap, or the further sitemaps of an index.
pub fn in_sitemap(xml: &str) -> Vec<Url> {
    let document = Html::parse_fragment(&xml.replace("<![CDATA[", "").replace("]]>", ""));
    let places =
        document.root_element().descendent_elements().filter(|element| element.value().name() == "loc");
    places.filter_map(|place| Url::parse(place.text().collect::<String>().trim()).ok()).collect()
}

pub fn is_sitemap_index(xml: &str) -> bool {
    xml.contains("<sitemapindex")
}

/// The targets of its Markdown links.
pub fn in_llms_txt(text: &str, base: &Url) -> Vec<Url> {
    let targets = text.split("](").skip(1).filter_map(|rest| rest.split([')', ' ']).next());
    targets.filter_map(|target| base.join(target).ok()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_kinds_give_their_addresses() {
        let xml = "<?xml version='1.0'?><urlset><url><loc> http://a.test/?x=1&amp;y=2 </loc></url>\
            <url><loc><![CDATA[http://a.test/b]]></loc><image:loc>http://a.test/c.png</image:loc></url></urlset>";
        assert_eq!(
            in_sitemap(xml).iter().map(Url::as_str).collect::<Vec<_>>(),
            ["http://a.test/?x=1&y=2", "http://a.test/b"]
        );
        let base = Url::parse("http://a.test/llms.txt").unwrap();
        assert_eq!(
            in_llms_txt("# A\n- [Start](docs/a.md \"title\"): how", &base),
            [base.join("docs/a.md").unwrap()]
        );
    }
}
