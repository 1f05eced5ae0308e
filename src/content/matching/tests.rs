use super::*;

#[test]
fn a_name_is_matched_whole_in_any_spelling() {
    for (asked, there, expected) in [
        ("Save", "Save", Fit::Exact),
        ("создать отчет", "Создать\u{a0}отчёт", Fit::Folded),
        ("Новый", "Новыи\u{306}", Fit::Folded),
        ("确定", "确 定", Fit::Folded),
        ("导出(全部)", "导出（全部）", Fit::Folded),
        ("حذف Report 7", "حذف \u{2068}Report 7\u{2069}", Fit::Folded),
        ("Größe", "GRÖS\u{ad}SE", Fit::Folded),
        ("istanbul", "İstanbul", Fit::Folded),
        ("第1页", "第 1 页", Fit::Undecorated),
        ("Email", "Email: *", Fit::Undecorated),
        ("Add", "+ Add", Fit::Undecorated),
        ("Next >", "Next", Fit::Undecorated),
        ("Delete", "🗑\u{fe0f} Delete…", Fit::Undecorated),
        ("Inbox", "Inbox (1,204)", Fit::Unsuffixed),
        ("Save", "Save Ctrl+Shift+S", Fit::Unsuffixed),
        ("Search", "Search ⌘K", Fit::Unsuffixed),
        ("保存", "保存(S)", Fit::Unsuffixed),
        ("Имя", "Имя (обязательно)", Fit::Unsuffixed),
        ("Are you fr…", "Are you free?", Fit::Start),
        ("отч...", "Отчёт за май", Fit::Start),
    ] {
        assert_eq!(Wanted::new(asked).fit(there), Some(expected), "{asked} for {there}");
    }
}

#[test]
fn a_near_miss_is_no_match() {
    for (asked, there) in [
        ("Allow", "Do not allow"),
        ("关注", "取消关注"),
        ("Order 4", "Order 41"),
        ("Order", "Order 41"),
        ("Copy (1)", "Copy (2)"),
        ("Dune", "Dune (1984)"),
        ("Plan", "Plan (B)"),
        ("Guinea", "Guinea-Bissau"),
        ("C", "C++"),
        ("A+", "A-"),
        ("5", "-5"),
        ("5", ".5"),
        ("10", "10 %"),
        ("100", "> 100"),
        ("$10", "€10"),
        ("106", "10⁶"),
        ("Zoom +", "Zoom −"),
        ("LIKE %", "LIKE"),
        ("env", ".env"),
        ("мой", "мои"),
        ("+", "-"),
        ("…", "Anything"),
        ("", ""),
    ] {
        assert_eq!(Wanted::new(asked).fit(there), None, "{asked} for {there}");
    }
}

#[test]
fn a_count_is_dropped_only_from_the_page() {
    assert_eq!(Wanted::new("Inbox").fit_counted("Inbox 99+"), Some(Fit::Unsuffixed));
    assert_eq!(Wanted::new("Order 4").fit_counted("Order 41"), None);
    assert_eq!(Wanted::new("1").fit_counted("1 0"), None);
}

#[test]
fn words_reach_from_space_to_space() {
    for (asked, there, expected) in [
        ("Ann", "Mary (Ann), staff", true),
        ("42", "Order #42", true),
        ("1001", "订单1001", true),
        ("王伟", "王 伟", true),
        ("Lunch on Fri…", "Re: lunch on Friday", true),
        ("Ann", "Joanna", false),
        ("Ann", "Ann-Marie", false),
        ("ann", "ann@a.example", false),
        ("Иван", "Иванова", false),
        ("INV-10", "INV-10-B", false),
        ("10", "10.5 or -10", false),
        ("王伟", "王伟明", false),
    ] {
        assert_eq!(Wanted::new(asked).is_in(there), expected, "{asked} in {there}");
    }
}
