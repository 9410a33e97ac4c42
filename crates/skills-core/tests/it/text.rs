use proptest::prelude::*;
use skills_core::text::{
    code_ranges, defuse, defuse_markdown, one_line, printable, shorten, tokens,
};

use crate::seeded;

#[test]
fn control_characters_do_not_get_through() {
    assert_eq!(printable("a\u{1b}[2J\tb\r\n"), "a\\u{1b}[2J\tb\\u{d}\n");
    assert_eq!(one_line(" a\n- forged:\u{2028}b\u{202e} "), "a - forged: b");
}

#[test]
fn only_section_tags_are_defused() {
    assert_eq!(defuse("<skill-name> a<b </memory\n>"), "<skill-name> a<b &lt;/memory\n>");
}

#[test]
fn code_is_fenced_or_inline() {
    for (text, expected) in [
        ("a `b` ``c`d`` ` e\n`f", &["`b`", "``c`d``"][..]),
        ("````md\n```\nx\n```\n````\ny", &["````md\n```\nx\n```\n````\n"]),
        ("see ```x\ny``` and ~~~z~~~", &["```x\ny```"]),
        ("  ~~~\nnever closed", &["~~~\nnever closed"]),
    ] {
        let found: Vec<_> = code_ranges(text).map(|range| &text[range]).collect();
        assert_eq!(found, expected);
    }
}

#[test]
fn a_cut_falls_between_words() {
    assert_eq!(shorten("Roll back the deploy, then check", 24), "Roll back the deploy…");
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_shortened_text_fits(text in "[a é🌏]{0,30}", max in 1..20_usize) {
        prop_assert!(shorten(&text, max).chars().count() <= max);
    }

    #[test]
    fn no_markdown_closes_its_section(text in "(`|```|~~~|\n| |<|/|</skill>|skill|é){0,16}") {
        let safe = defuse_markdown(&text, &["skill"]);
        prop_assert!(!safe.contains("</skill>"));
        prop_assert_eq!(safe.replace("&lt;", "<"), text);
    }

    #[test]
    fn parts_cost_at_least_the_whole(a: String, b: String) {
        prop_assert!(tokens(&a) + tokens(&b) >= tokens(&(a + &b)));
    }
}
