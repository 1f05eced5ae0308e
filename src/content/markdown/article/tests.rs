use proptest::prelude::*;

use super::super::{Options, convert};

/// A title, sentences, a closing sentence, a reply and a label.
struct Language {
    title: &'static str,
    sentences: [&'static str; 3],
    closing: &'static str,
    reply: &'static str,
    label: &'static str,
}

const LANGUAGES: [Language; 3] = [
    Language {
        title: "The river floods the town",
        sentences: [
            "The river rose through the night, and by morning the lower town was under water. ",
            "Boats took people from the roofs, while the school on the hill gave them beds. ",
            "Nobody in the town remembers such water, though the river floods most springs. ",
        ],
        closing: "Follow the signs.",
        reply: "Same here",
        label: "Section",
    },
    Language {
        title: "Река затопила город",
        sentences: [
            "Река поднималась всю ночь, и к утру нижний город оказался под водой. ",
            "Лодки снимали людей с крыш, а школа на холме дала им ночлег и горячую еду. ",
            "Никто в городе не помнит такой воды, хотя река разливается каждую весну. ",
        ],
        closing: "Следуйте указателям.",
        reply: "У меня так же",
        label: "Раздел",
    },
    Language {
        title: "河水淹没城区",
        sentences: [
            "河水整夜上涨，到了早晨，下城区已经全部被淹没。",
            "小船把人们从屋顶接走，山上的学校为他们提供了床位。",
            "城区里没有人记得这么大的河水，虽然每年春天都会涨水。",
        ],
        closing: "请按指示牌走。",
        reply: "我也是",
        label: "栏目",
    },
];

impl Language {
    fn prose(&self, number: usize) -> String {
        let sentence = |at: usize| self.sentences[(number + at) % 3];
        format!("({number}) {}{}", sentence(0), sentence(1)).trim().into()
    }

    fn paragraphs(&self, numbers: std::ops::Range<usize>) -> String {
        numbers.map(|number| format!("<p>{}</p>", self.prose(number))).collect()
    }

    /// A site without landmarks or class names.
    fn page(&self, content: &str) -> String {
        let menu = |path: &str| -> String {
            (0..8).map(|at| format!("<li><a href=/{path}/{at}>{} {at}</a>", self.label)).collect()
        };
        let (top, bottom) = (menu("menu"), menu("legal"));
        format!(
            "<div><ul>{top}</ul></div><div><h1>{}</h1>{content}</div><div><ul>{bottom}</ul></div>",
            self.title
        )
    }
}

fn read(html: &str, options: Options) -> String {
    convert(html, "https://example.com/", &Options { main: true, ..options }).unwrap()
}

fn main_of(html: &str) -> String {
    read(html, Options::default())
}

#[track_caller]
fn check(text: &str, present: &[&str], absent: &[&str]) {
    for part in present {
        assert!(text.contains(part), "{part} is missing from:\n{text}");
    }
    for part in absent.iter().chain(&["/menu/", "/legal/"]) {
        assert!(!text.contains(part), "{part} is in:\n{text}");
    }
}

#[test]
fn a_story_keeps_its_short_lines_and_loses_what_stands_around_it() {
    for language in LANGUAGES {
        let Language { title, closing, reply, .. } = language;
        let html = language.page(&format!(
            "<div class=byline>A. Writer</div><div class=shareBar><a href=/share>VK</a></div>
            <div>{}<h2>2031</h2><p>{reply}</p><p><a href=/map.pdf>PDF</a></p>{}<p>{closing}</p></div>
            <div class=related-stories><p>{}</p></div>
            <div id=comments><div class=comment><b class=author>Reader</b><p>{}</p></div></div>",
            language.paragraphs(0..4),
            language.paragraphs(4..8),
            language.prose(80),
            language.prose(90),
        ));
        let text = main_of(&html);
        assert!(text.starts_with(&format!("# {title}")) && text.ends_with(closing), "{text}");
        check(&text, &["(0)", "(7)", "## 2031", reply, "/map.pdf"], &["Writer", "/share", "(80)", "(90)"]);
    }
}

#[test]
fn a_wrapper_of_the_story_may_have_any_name() {
    for language in LANGUAGES {
        for class in ["sidebar", "comments", "promo footer", "statya"] {
            let html = language.page(&format!("<div class='{class}'>{}</div>", language.paragraphs(0..5)));
            check(&main_of(&html), &["(0)", "(4)"], &[]);
        }
    }
}

#[test]
fn a_section_may_be_about_comments_or_footers() {
    for language in LANGUAGES {
        let section = |(at, id)| {
            format!("<section id={id}><h2>{id}</h2>{}</section>", language.paragraphs(at * 2..at * 2 + 2))
        };
        let sections: String =
            ["start", "syntax", "comments", "footer"].into_iter().enumerate().map(section).collect();
        check(&main_of(&language.page(&sections)), &["(0)", "## comments", "(5)", "## footer", "(7)"], &[]);
    }
}

#[test]
fn styling_classes_and_anchors_say_nothing_of_a_paragraph() {
    for language in LANGUAGES {
        let text = language.prose(9);
        for part in [
            format!("<p class='overflow-hidden hover:bg-menu'>{text}</p>"),
            format!("<p><a id=footer-of-a-letter>{text}</a></p>"),
        ] {
            let html = format!("<div>{}{part}</div>", language.paragraphs(0..9));
            check(&main_of(&language.page(&html)), &["(9)"], &[]);
        }
    }
}

#[test]
fn a_thread_keeps_every_post_and_its_author() {
    for language in LANGUAGES {
        for (post, author) in [("post", "username"), ("comment", "author"), ("soobshenie", "avtor")] {
            let texts = [0..2, 2..3, 3..3, 3..5, 5..6].map(|numbers| match language.paragraphs(numbers) {
                none if none.is_empty() => format!("<p>{}</p>", language.reply),
                text => text,
            });
            let post = |(name, text)| {
                format!(
                    "<div class={post}><a class={author} href=/u/{name}>{name}</a><div>{text}</div></div>"
                )
            };
            let posts: String = ["ann", "bo", "cy", "di", "ed"].into_iter().zip(texts).map(post).collect();
            let text = main_of(&language.page(&format!("<div>{posts}</div>")));
            check(&text, &["(0)", "(2)", "(5)", language.reply, "[ann]", "[cy]", "[ed]"], &[]);
        }
    }
}

#[test]
fn a_long_question_does_not_crowd_out_its_one_answer() {
    for language in LANGUAGES {
        let post = |name, text| {
            format!("<div class=post><a class=username href=/u>{name}</a><div>{text}</div></div>")
        };
        let posts = post("ann", language.paragraphs(0..20)) + &post("bo", language.reply.into());
        check(&main_of(&language.page(&posts)), &["(19)", "[ann]", "[bo]", language.reply], &[]);
    }
}

#[test]
fn a_closing_paragraph_in_a_wrapper_of_its_own_stays() {
    for language in LANGUAGES {
        let (body, closing) = (language.paragraphs(0..20), language.closing);
        let html = language.page(&format!("<article><div>{body}</div><div><p>{closing}</p></div></article>"));
        check(&main_of(&html), &["(19)", closing], &[]);
    }
}

#[test]
fn a_listing_keeps_every_card_with_its_link_and_price() {
    for language in LANGUAGES {
        for blurb in [language.sentences[0], ""] {
            let card = |at| {
                let name = language.title;
                format!(
                    "<div><h3><a href=/item/{at}>{name} {at}</a></h3><p>{at} {blurb}</p><div>{at}9 €</div></div>"
                )
            };
            let cards: String = (1..=12).map(card).collect();
            let text = main_of(&language.page(&format!("<div>{cards}</div>")));
            for at in 1..=12 {
                check(&text, &[&format!("/item/{at})"), &format!("\n{at}9 €")], &[]);
            }
        }
    }
}

#[test]
fn tables_code_and_pictures_stay_whole() {
    for language in LANGUAGES {
        let html = language.page(&format!(
            "<div>{}<figure><img src=/map.png alt=Map><figcaption>Photo 1</figcaption></figure>{}
            <table><tr><th>A<th>B<th>C<tr><td class=date>1.5.<td><td class=author><a href=/u>Li</a>
            <tr><td class=date><time>2.5.</time><td><button>Edit</button><td>7</table>
            <pre><span class=comment># up</span>\nlevel = 7</pre></div>",
            language.paragraphs(0..3),
            language.paragraphs(3..6),
        ));
        let parts =
            ["/map.png", "| 1.5. | | [Li](https://example.com/u) |", "| 2.5. | | 7 |", "# up\nlevel = 7"];
        check(&main_of(&html), &parts, &[]);
    }
}

#[test]
fn what_is_taken_out_does_not_join_the_lines_around_it() {
    for language in LANGUAGES {
        let (before, after) = (language.prose(0), language.prose(1));
        let html = format!("<div>{before}<aside class=promo><a href=/buy>VPN</a></aside>{after}</div>");
        check(&main_of(&language.page(&html)), &[&format!("{before}\n\n{after}")], &["VPN"]);
    }
}

#[test]
fn a_copy_for_another_layout_goes_and_what_the_author_repeats_stays() {
    for language in LANGUAGES {
        let (body, lead, refrain) = (language.paragraphs(0..4), language.prose(50), language.prose(60));
        let text = main_of(&language.page(&format!(
            "<div><p class=wide>{lead}</p><p class=narrow>{lead}</p><p>{refrain}</p>{body}<p>{refrain}</p></div>"
        )));
        assert_eq!((text.matches("(50)").count(), text.matches("(60)").count()), (1, 2), "{text}");
    }
}

#[test]
fn a_looping_carousel_gives_each_card_once() {
    for language in LANGUAGES {
        let card = |at: usize| {
            format!(
                "<div class=slide><h3><a href=/item/{at}>№{at}</a></h3><p>{}</p></div>",
                language.prose(at)
            )
        };
        let text = main_of(&language.page(&format!("<div>{}</div>", [0, 1, 2, 3, 0, 1].map(card).concat())));
        for at in 0..4 {
            assert_eq!(text.matches(&format!("({at})")).count(), 1, "{text}");
        }
    }
}

#[test]
fn stand_ins_for_hidden_text_pictures_and_links_go_unless_they_say_something() {
    for language in LANGUAGES {
        let (before, after, last) = (language.paragraphs(0..3), language.paragraphs(3..6), language.prose(6));
        let html = language.page(&format!(
            "<div>{before}<p data-hidden-text=abc>(hidden text: 3 characters)</p><div><img alt=Flood></div>
            <p><a href=/map aria-label=Pin></a><a href=/map>Map</a><a href=/plan aria-label=Plan></a></p>
            {after}<p>{last} <img alt=πr²></p></div>"
        ));
        check(&main_of(&html), &["[Map]", "[Plan]", "πr²"], &["hidden text", "Flood", "Pin"]);
    }
}

#[test]
fn a_quote_is_shortened_only_if_it_repeats_what_is_above() {
    for language in LANGUAGES {
        let (old, rest) = (language.prose(0), language.paragraphs(0..4));
        let quoting = |quote: &str| {
            let html = format!(
                "<div>{rest}<blockquote>Ann: {quote}</blockquote>{}</div>",
                language.paragraphs(4..6)
            );
            main_of(&language.page(&html))
                .lines()
                .find(|line| line.starts_with("> Ann: (0)"))
                .unwrap()
                .to_owned()
        };
        assert!(quoting(&old).ends_with('…'), "{}", quoting(&old));
        assert!(quoting(&format!("{old} 7")).ends_with(&format!("{old} 7")));
    }
}

#[test]
fn says_when_most_of_the_page_is_left_out() {
    for language in LANGUAGES {
        let with_comments = |count: usize| {
            let comment = |at| format!("<div class=comment><p>{}</p></div>", language.prose(100 + at));
            let comments: String = (0..count).map(comment).collect();
            language.page(&format!("<article>{}</article><div>{comments}</div>", language.paragraphs(0..8)))
        };
        check(&main_of(&with_comments(2)), &["(7)"], &["(100)", "left out"]);
        let html = with_comments(24);
        let query = Options { query: Some("(7)"), ..Options::default() };
        let outline = Options { outline: true, ..Options::default() };
        for text in [main_of(&html), read(&html, query), read(&html, outline)] {
            assert!(text.starts_with("(main left out 7") && text.contains("Omit main"), "{text}");
        }
    }
}

#[test]
fn a_page_of_nothing_but_margins_is_given_whole() {
    assert_eq!(main_of("<nav>Up</nav><footer>Down</footer>"), "Up\n\nDown");
    assert_eq!(main_of(""), "");
}

const PIECES: &str = "<div>|</div>|<p>|<h1>|</h1>|<a href=/a>|</a>|<b class=author>|</b>|<li>|<table><tr><td>|<td>|</table>|\
    <article>|</article>|<nav>|</nav>|<div class=comment>|<blockquote>|<pre>|<figure><img src=a><figcaption>|<br>| |河水。";

proptest! {
    #[test]
    fn any_markup_keeps_some_of_its_text(
        pieces in prop::collection::vec(prop::sample::select(PIECES.split('|').collect::<Vec<_>>()), 0..80),
        repeats in 1..40_usize,
    ) {
        let html = pieces.concat().replace('。', &"河水上涨。".repeat(repeats));
        prop_assert_eq!(main_of(&html).contains('河'), html.contains('河'));
    }
}
