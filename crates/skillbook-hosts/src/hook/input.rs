//! Reads the JSON that a host pipes to its hook.

use std::{
    fmt::Display,
    io::{self, BufRead, Read},
};

use serde::{Deserialize, de::IgnoredAny};
use serde_json::Value;
use skills_core::{Problem, format::byte_order_mark_len};

const MAX_BYTES: u64 = 16 << 20;
/// The length of an escape such as `\ud83d`.
const ESCAPE_BYTES: usize = 6;

/// The first document of `input`. Nothing after its end is waited for.
pub(super) fn read(mut input: impl BufRead) -> Result<Value, Problem> {
    // PowerShell puts a byte order mark before what it pipes.
    let mark = byte_order_mark_len(input.fill_buf().map_err(invalid)?);
    input.consume(mark);
    // This pass only finds the end, and so takes strings that a `Value` would refuse.
    let mut recorder = Recorder { input: input.take(MAX_BYTES), seen: Vec::new() };
    let mut parser = serde_json::Deserializer::from_reader(&mut recorder);
    IgnoredAny::deserialize(&mut parser).map_err(invalid)?;

    let mut document = recorder.seen;
    replace_lone_surrogates(&mut document);
    serde_json::from_str(&String::from_utf8_lossy(&document)).map_err(invalid)
}

/// The problem of an input that is no event.
pub(crate) fn invalid(cause: impl Display) -> Problem {
    let message = format!("the input is not a hook's event in JSON, of at most 16 MiB: {cause}");
    Problem::error("hook-input", message, "run `skillbook setup` again, or update Skillbook")
}

/// Keeps a copy of all that is read through it.
struct Recorder<R> {
    input: R,
    seen: Vec<u8>,
}

impl<R: Read> Read for Recorder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.input.read(buffer)?;
        self.seen.extend_from_slice(&buffer[..length]);
        Ok(length)
    }
}

/// JavaScript can cut a string in the middle of an emoji, and then writes the half that is left.
pub(crate) fn replace_lone_surrogates(json: &mut [u8]) {
    let mut at = 0;
    while at < json.len() {
        match escaped_unit(json, at) {
            Some(0xd800..=0xdbff)
                if matches!(escaped_unit(json, at + ESCAPE_BYTES), Some(0xdc00..=0xdfff)) =>
            {
                at += 2 * ESCAPE_BYTES;
            }
            Some(0xd800..=0xdfff) => json[at..at + ESCAPE_BYTES].copy_from_slice(br"\ufffd"),
            // What follows a backslash starts no escape, even if it is another.
            _ if json[at] == b'\\' => at += 2,
            _ => at += 1,
        }
    }
}

/// The UTF-16 unit of the `\u` escape that starts at `at`, if one does.
fn escaped_unit(json: &[u8], at: usize) -> Option<u16> {
    let digits = json.get(at..at + ESCAPE_BYTES)?.strip_prefix(br"\u")?;
    u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
}

#[cfg(test)]
mod tests {
    use super::read;

    #[test]
    fn only_half_a_character_is_replaced() {
        let input = br#"["\ud83d", "\ude00\ud83d\ude00", "\\ud83d"] and more"#;
        let expected = ["\u{fffd}", "\u{fffd}\u{1f600}", r"\ud83d"];
        assert_eq!(read(&input[..]).unwrap(), serde_json::json!(expected));
    }
}
