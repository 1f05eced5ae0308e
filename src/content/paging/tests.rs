use url::Url;

use super::address::{Relation, Step, relation};
use super::statements::{Statements, numbers_in};
use super::surroundings::Item;
use super::*;

#[test]
fn an_address_is_a_step_only_if_one_number_differs() {
    let step = |name: &str, from, to| Relation::Step(Step { name: name.into(), from, to });
    for (page, link, expected) in [
        ("/list?q=a", "/list?q=a&str=2&tag=", step("str", None, Some(2))),
        ("/list?from=20", "/list?from=40#top", step("from", Some(20), Some(40))),
        ("/list?page=2", "/list", step("page", Some(2), None)),
        ("/blog/", "/blog/page/2/", step("page", None, Some(2))),
        ("/blog/page/9/", "/blog/page/10/", step("page", Some(9), Some(10))),
        ("/blog/page/1", "/blog/page/11", step("page", Some(1), Some(11))),
        ("/news/index.html", "/news/index_2.html", step("", None, Some(2))),
        ("/news/index_2.html", "/news/index_3.html", step("index", Some(2), Some(3))),
        ("/#/runs?p=1", "/#/runs?p=2", step("p", Some(1), Some(2))),
        ("/list?a=1", "/list?a=1#end", Relation::Same),
        ("/list", "/list?after=k9", Relation::Related),
        ("/list", "/list?page=2&sort=3", Relation::Related),
        ("/wiki/Все", "/index.php?title=Все&from=Дом", Relation::Related),
        ("/list", "/about", Relation::Other),
        ("/list", "//b.example/list?page=2", Relation::Other),
    ] {
        let page = Url::parse("http://a.example").unwrap().join(page).unwrap();
        assert_eq!(relation(&page, &page.join(link).unwrap()), expected, "{page} {link}");
    }
}

#[test]
fn numbers_are_read_as_people_write_them() {
    for (text, expected) in [
        ("1–25 of 1,250", &[1, 25, 1250][..]),
        ("из 12 345 записей", &[12345]),
        ("共1,000条", &[1000]),
        ("١–١٠ من ٣٥", &[1, 10, 35]),
        ("1-10/25", &[1, 10, 25]),
        ("on 02.01.2027 at 10:30, in 0.0004 s", &[]),
        ("99999999999999999999", &[]),
    ] {
        assert_eq!(numbers_in(text).iter().map(|one| one.value).collect::<Vec<_>>(), expected, "{text}");
    }
}

fn saying(text: &str) -> Surroundings {
    let item = Item { text: text.into(), is_after: true, ..Item::default() };
    Surroundings { address: "http://a.example/".into(), items: vec![item], ..Surroundings::default() }
}

const TEN: InHand = InHand { rows: 10, page_rows: 10, page: 1, stated: None };

#[test]
fn a_total_counts_only_beside_a_range_of_the_rows_in_hand() {
    for (text, total) in [
        ("Записи с 1 до 10 из 148", Some(148)),
        ("共 148 条，第 1-10 条", Some(148)),
        ("Rows 0 - 9 (148 in all)", Some(148)),
        ("1–10 of 10", Some(10)),
        ("1–10 of 10+", None),
        ("1–25 of 148", None),
        ("Page 1 of 10", None),
    ] {
        assert_eq!(Statements::read(&saying(text), &TEN).total, total, "{text}");
    }
}

#[test]
fn a_number_that_may_count_more_rows_is_a_doubt() {
    let doubt = |text| Pager::default().read(&saying(text), &TEN).doubt;
    for text in
        ["1–10 kavo 30", "1–25 of 148", "10 / 30", "Page 1 of 10", "第1/3页", "共 148 条", "Найдено: 11"]
    {
        assert_eq!(doubt(text), Some(Doubt::Says(text.into())));
    }
    for text in [
        "1–10 of 10",
        "Rows 0 - 9 (10 in all)",
        "10 items",
        "Page 1 of 1",
        "© 2026",
        "From $25",
        "As of 02.01.2027",
    ] {
        assert_eq!(doubt(text), None, "{text}");
    }
    assert_eq!(doubt("21–30 of 30"), Some(Doubt::BeganLater));
}

#[test]
fn rows_that_come_again_are_told_by_where_they_stand() {
    let read = |pages: &[&[u64]]| {
        let mut seen = SeenRows::default();
        let mut kept = Vec::new();
        for page in pages {
            assert!(seen.start_page(page));
            kept.extend(page.iter().copied().filter(|key| seen.keep(*key)));
        }
        (kept, seen.pinned, seen.doubled(), seen.is_repeating())
    };
    assert_eq!(read(&[&[1, 2], &[1, 2, 3, 4]]), (vec![1, 2, 3, 4], 0, 0, false));
    assert_eq!(read(&[&[9, 1, 2], &[9, 3, 4]]), (vec![9, 1, 2, 3, 4], 1, 0, false));
    assert_eq!(read(&[&[1, 2], &[2, 3]]), (vec![1, 2, 2, 3], 0, 1, false));
    assert_eq!(read(&[&[1, 2, 2], &[2, 3]]), (vec![1, 2, 2, 2, 3], 0, 0, false));
    assert_eq!(read(&[&[1, 2], &[1, 2]]), (vec![1, 2], 0, 0, true));
}
