//! What counts as the same word, and where in a skill it counts most.

use skills_recall::{Index, Query};

use crate::{NOTHING, described, entry, index, recall};

fn best(index: &Index, text: &str) -> String {
    index.search(&Query::new(text))[0].name.to_string()
}

#[test]
fn case_endings_accents_and_width_do_not_matter() {
    let index = index([described("cv", "Use when polishing a résumé")]);
    for text in ["polished RESUME", "polish my re\u{301}sume\u{301}", "ｐｏｌｉｓｈ ｒｅｓｕｍｅ"]
    {
        assert_eq!(recall(&index, text), ["cv"], "{text}");
    }
}

#[test]
fn c_and_its_successors_differ() {
    let index =
        index([("one", "C"), ("two", "C++"), ("three", "C#")].map(|(n, d)| described(n, d)));
    assert_eq!(["c", "“C++”", "c#?"].map(|text| best(&index, text)), ["one", "two", "three"]);
}

#[test]
fn other_scripts_are_searched() {
    let index = index([
        described("zh", "当你需要把数据库迁移到新的服务器的时候使用这个技能"),
        described("ja", "会議の議事録を作成するときに使ってください"),
        described("ko", "배포를 되돌릴 때 사용합니다"),
        described("ru", "Резервное копирование базы"),
    ]);
    assert_eq!(recall(&index, "帮我迁移数据库"), ["zh"]);
    assert_eq!(recall(&index, "議事録をお願いします"), ["ja"]);
    assert_eq!(best(&index, "배포 취소"), "ko");
    assert_eq!(recall(&index, "сделай резервное копирование"), ["ru"]);
    assert_eq!(recall(&index, "Dockerのimageが大きい"), ["docker-image"]);
    for thanks in ["谢谢你，这个可以了", "ありがとう、続けてください"] {
        assert_eq!(recall(&index, thanks), NOTHING, "{thanks}");
    }
}

#[test]
fn triggers_and_kept_prompts_are_indexed() {
    let hinted = entry("vpn", "description: Connect\ntriggers: [wireguard tunnel]", "");
    let mut learned = described("expenses", "Use when filing receipts");
    learned.notes.prompts.push("get my money back for the hotel".into());
    let index = index([hinted, learned]);
    assert_eq!(recall(&index, "the wireguard tunnel is down"), ["vpn"]);
    assert_eq!(recall(&index, "can I get the hotel money back?"), ["expenses"]);
}

#[test]
fn a_full_set_of_kept_prompts_still_finds_its_skill_and_leaves_small_talk_alone() {
    let mut learned = described("expenses", "Use when filing receipts");
    learned.notes.prompts = (0..20).map(|n| format!("thanks, refund hotel{n} minibar")).collect();
    let index = index([learned]);
    assert_eq!(recall(&index, "refund hotel7"), ["expenses"]);
    assert_eq!(recall(&index, "thanks, that works"), NOTHING);
}

#[test]
fn the_only_skill_with_a_body_does_not_win_on_it() {
    let guide = entry("guide", "description: Write skills", "Example: weather. Example: weather.");
    let tools = (0..30).map(|n| described(&format!("tool{n}"), "Convert units"));
    let meteo = described("meteo", "Weather, tides, pollen, storms, snow, wind and air quality");
    let index = Index::build(tools.chain([guide, meteo]).collect::<skills_core::Catalog>());
    assert_eq!(best(&index, "an example of the weather"), "meteo");
    assert_eq!(recall(&index, "write a skill"), ["guide"]);
}

#[test]
fn what_a_skill_is_for_outweighs_what_it_mentions() {
    let index = index([
        entry("a", "description: Queues", "## Notes\nkafka"),
        entry("b", "description: Queues", "## When to use\nkafka"),
        described("x", "For zip files. Do not use for tar."),
        described("y", "For tar files. Do not use for zip."),
    ]);
    assert_eq!(best(&index, "kafka"), "b");
    assert_eq!(best(&index, "tar"), "y");
}
