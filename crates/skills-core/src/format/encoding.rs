//! Bytes into text and back. No other module knows of encodings.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

pub(super) const BYTE_ORDER_MARK: char = '\u{feff}';

/// How many bytes of UTF-8's byte order mark stand at the start, for a reader that cannot
/// [`decode`] because it reads a stream or must write the same bytes back.
#[doc(hidden)]
pub fn byte_order_mark_len(bytes: &[u8]) -> usize {
    let mut length = 0;
    // A file that was saved twice can have two.
    while let Some((encoding, mark)) = Encoding::for_bom(&bytes[length..])
        && encoding == UTF_8
    {
        length += mark;
    }
    length
}

/// Turns a file into text with `\n` line ends, and tells whether any byte had to be replaced.
///
/// It is UTF-8, unless a byte order mark says UTF-16.
pub fn decode(bytes: &[u8]) -> (Cow<'_, str>, bool) {
    let (text, _, is_lossy) = UTF_8.decode(bytes);
    if memchr::memchr(b'\r', text.as_bytes()).is_none() {
        return (text, is_lossy);
    }
    (text.replace("\r\n", "\n").replace('\r', "\n").into(), is_lossy)
}

/// A file's text exactly as it was written, line ends included, or `None` if it is not text.
///
/// Text is UTF-8, or UTF-16 with a byte order mark, and has no zero.
///
/// ```
/// use skills_core::format::exact_text;
///
/// assert_eq!(exact_text(b"a,b\r\n").as_deref(), Some("a,b\r\n"));
/// assert_eq!(exact_text(b"\x89PNG"), None);
/// ```
pub fn exact_text(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let (text, encoding, is_lossy) = UTF_8.decode(bytes);
    if is_lossy {
        return None;
    }
    // A copy of a UTF-8 file must have the same bytes, so there the mark stays.
    let text = if encoding == UTF_8 { str::from_utf8(bytes).ok()?.into() } else { text };
    // A PDF can be all ASCII, and is still no text to read.
    let is_binary = text.contains('\0') || text.starts_with("%PDF-");
    (!is_binary).then_some(text)
}

/// Lets `edit` work on a file as UTF-8, and gives its result in the file's own encoding.
pub(super) fn edit_as_utf8(
    bytes: &[u8],
    edit: impl FnOnce(&[u8]) -> Option<Vec<u8>>,
) -> Option<Vec<u8>> {
    let (text, encoding, is_lossy) = UTF_8.decode(bytes);
    let to_bytes = if encoding == UTF_16LE {
        u16::to_le_bytes
    } else if encoding == UTF_16BE {
        u16::to_be_bytes
    } else {
        // The bytes themselves, so that even those which are not UTF-8 stay.
        return edit(bytes);
    };
    if is_lossy {
        return None;
    }
    let edited = String::from_utf8(edit(format!("{BYTE_ORDER_MARK}{text}").as_bytes())?).ok()?;
    // `encoding_rs` reads UTF-16, but does not write it.
    Some(edited.encode_utf16().flat_map(to_bytes).collect())
}

#[cfg(test)]
mod tests {
    use super::byte_order_mark_len;

    #[test]
    fn only_leading_marks_of_utf8_are_counted() {
        assert_eq!(byte_order_mark_len("\u{feff}{}".as_bytes()), 3);
        assert_eq!(byte_order_mark_len("\u{feff}\u{feff}".as_bytes()), 6);
        assert_eq!(byte_order_mark_len("{\u{feff}}".as_bytes()), 0);
        assert_eq!(byte_order_mark_len(b"\xff\xfe{\0"), 0);
        assert_eq!(byte_order_mark_len(b"\xef\xbb"), 0);
    }
}
