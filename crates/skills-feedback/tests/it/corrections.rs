//! The detector on model-labelled messages. A message's digest decides which half it is in.

use skills_core::Digest;
use skills_feedback::is_correction;

/// Prints and returns precision and recall. Only the tuning half shows its misses.
fn score(is_held_out: bool) -> (f32, f32) {
    let lines = include_str!("messages.tsv").lines().filter_map(|line| line.split_once('\t'));
    let half = lines.filter(|(_, text)| (Digest::of(text).to_bytes()[0] % 2 == 1) == is_held_out);
    let (mut all, mut right, mut flagged, mut labelled) = (0, 0., 0., 0.);
    for (label, text) in half {
        let (expected, found) = (label == "correction", is_correction(text));
        all += 1;
        right += f32::from(expected && found);
        flagged += f32::from(found);
        labelled += f32::from(expected);
        if expected != found && !is_held_out {
            println!("missed {label}: {text}");
        }
    }
    println!("{all} messages, {labelled} corrections, {flagged} flagged, {right} rightly");
    (right / flagged, right / labelled)
}

#[test]
fn the_tuning_half_is_told_apart() {
    let (precision, recall) = score(false);
    assert!(precision >= 0.95 && recall >= 0.9, "{precision} {recall}");
}

#[test]
fn the_held_out_half_is_told_apart() {
    let (precision, recall) = score(true);
    assert!(precision >= 0.9 && recall >= 0.8, "{precision} {recall}");
}

#[test]
fn pasted_text_is_not_the_speakers_own() {
    assert!(!is_correction("Explain this:\n```\nNo, that's wrong\n```"));
    assert!(!is_correction("> You forgot the invoice\nHow should I answer this mail?"));
    assert!(!is_correction("<task-notification>That's wrong, said the test</task-notification>"));
}

#[test]
fn any_input_gets_an_answer() {
    assert!(!is_correction(""));
    assert!(!is_correction(&"é, ".repeat(100_000)));
    assert!(is_correction(&format!("NO, THAT’S WRONG\r\n{}", "log line\n".repeat(100_000))));
}
