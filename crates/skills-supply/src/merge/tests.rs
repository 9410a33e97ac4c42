use super::*;

fn files(list: &[(&str, &str)]) -> Files {
    let file = |text: &str| File { bytes: text.into(), is_executable: false };
    list.iter().map(|(path, text)| ((*path).to_owned(), file(text))).collect()
}

/// Merges one file, where `None` is its absence. Gives the result, and the number of conflicts.
fn merged(sides: [Option<&str>; 3], preferred: Side) -> (Option<String>, usize) {
    let [base, mine, theirs] = sides.map(|text| files(text.map(|text| ("f", text)).as_slice()));
    let mut merged = merge(Some(&base), &mine, &theirs, preferred);
    let text = merged.files.remove("f").map(|file| String::from_utf8(file.bytes).unwrap());
    (text, merged.conflicts.len())
}

#[test]
fn changes_that_do_not_meet_are_all_kept() {
    let cases = [
        ([Some("a\nb\nc\n"), Some("A\nb\nc\n"), Some("a\nb\nC\n")], Some("A\nb\nC\n")),
        ([Some("a\nb\nc\n"), Some("A\nb\nC\n"), Some("a\nb\nC\n")], Some("A\nb\nC\n")),
        ([None, Some("mine"), None], Some("mine")),
        ([None, None, Some("theirs")], Some("theirs")),
        ([None, Some("same"), Some("same")], Some("same")),
        ([Some("a"), None, Some("a")], None),
        ([Some("a"), Some("a"), None], None),
        ([Some("\0a"), Some("\0a"), Some("\0b")], Some("\0b")),
    ];
    for (sides, expected) in cases {
        assert_eq!(merged(sides, Side::Mine), (expected.map(Into::into), 0), "{sides:?}");
    }
}

#[test]
fn how_an_editor_saved_a_file_is_no_edit() {
    let cases = [
        (["a\nb\nc\n", "A\r\nb\r\nc\r\n", "a\nb\nC\n"], "A\r\nb\r\nC\r\n"),
        (["a\r\nb\r\nc\r\n", "A\r\nb\r\nc\r\n", "a\nb\nC\n"], "A\nb\nC\n"),
        (["a\nb\n", "\u{feff}a\nb\n", "A\nb\n"], "A\nb\n"),
        (["a\nb\nc", "A\nb\nc\n", "a\nb\nC"], "A\nb\nC\n"),
        (["a\nb\nc", "A\nb\nc", "a\nb\nC"], "A\nb\nC"),
    ];
    for (sides, expected) in cases {
        assert_eq!(merged(sides.map(Some), Side::Mine), (Some(expected.into()), 0), "{sides:?}");
    }
}

#[test]
fn a_conflict_goes_to_the_preferred_side() {
    let cases = [
        [Some("a\n"), Some("mine\n"), Some("theirs\n")],
        [None, Some("mine"), Some("theirs")],
        [Some("a"), None, Some("theirs")],
        [Some("a"), Some("mine"), None],
        [Some("\0a"), Some("\0mine"), Some("\0theirs")],
    ];
    for sides @ [_, mine, theirs] in cases {
        assert_eq!(merged(sides, Side::Mine), (mine.map(Into::into), 1), "{sides:?}");
        assert_eq!(merged(sides, Side::Theirs), (theirs.map(Into::into), 1), "{sides:?}");
    }
}

#[test]
fn preferring_a_side_keeps_the_other_sides_other_changes() {
    let sides = ["a\n-\nb\n-\nc\n", "A\n-\nmine\n-\nc\n", "a\n-\ntheirs\n-\nC\n"].map(Some);
    assert_eq!(merged(sides, Side::Mine), (Some("A\n-\nmine\n-\nC\n".into()), 1));
    assert_eq!(merged(sides, Side::Theirs), (Some("A\n-\ntheirs\n-\nC\n".into()), 1));
}

#[test]
fn a_file_and_a_folder_cannot_share_a_name() {
    let mine = files(&[("notes", "mine")]);
    let theirs = files(&[("notes/a.md", "theirs")]);
    for (preferred, expected) in [(Side::Mine, &mine), (Side::Theirs, &theirs)] {
        let merged = merge(Some(&Files::new()), &mine, &theirs, preferred);
        assert_eq!(&merged.files, expected);
        assert_eq!(merged.conflicts.len(), 1);
    }
}
