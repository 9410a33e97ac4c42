use skills_core::format::fix;

use crate::file;

#[test]
fn only_the_broken_lines_change() {
    let before =
        b"\xef\xbb\xbf---\r\n# keep  \r\ndescription: a: b\r\n  and c\nv: 1.10\r\n---\r\n\x93body";
    let after =
        b"\xef\xbb\xbf---\r\n# keep  \r\ndescription: \"a: b and c\"\r\nv: 1.10\r\n---\r\n\x93body";
    assert_eq!(fix(before).unwrap(), after);
}

#[test]
fn utf16_stays_utf16() {
    let encode = |yaml| -> Vec<u8> {
        format!("\u{feff}{}", file(yaml)).encode_utf16().flat_map(u16::to_le_bytes).collect()
    };
    assert_eq!(fix(&encode("description: é: b")).unwrap(), encode("description: \"é: b\""));
}

#[test]
fn a_copied_key_goes_but_a_conflict_is_left_to_the_author() {
    assert_eq!(fix(file("v: 1\nv: 1").as_bytes()).unwrap(), file("v: 1").as_bytes());
    assert_eq!(fix(file("v: 1\nv: 2").as_bytes()), None);
    assert_eq!(fix(file("requires:\n  bins: [jq").as_bytes()), None);
    assert_eq!(fix(file("description: Fine").as_bytes()), None);
}
