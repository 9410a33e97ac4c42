use proptest::prelude::*;
use skills_core::text::{defuse, one_line, printable, shorten, tokens};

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
    fn parts_cost_at_least_the_whole(a: String, b: String) {
        prop_assert!(tokens(&a) + tokens(&b) >= tokens(&(a + &b)));
    }
}
