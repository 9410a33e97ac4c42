//! Cuts a long answer into pages that a host passes on whole.

use skills_core::tool::Reply;

/// Kept back for the line that ends a page, and for what a host wraps a reply in.
const FRAME_BYTES: usize = 256;
/// However little a host allows, a page must get the reader somewhere.
const LEAST_PAGE_BYTES: usize = 256;

/// Page `number`, from 1, of `text`. A text that fits one page comes with nothing added.
pub(crate) fn reply(text: &str, number: usize, max_reply_bytes: usize) -> Reply {
    let pages = split(text, room(max_reply_bytes));
    let count = pages.len();
    match pages.get(number.saturating_sub(1)) {
        None => Reply::refused(format!("There is no page {number}. The last is page {count}.")),
        Some(page) if count == 1 => Reply::ok(*page),
        Some(page) if number == count => {
            Reply::ok(format!("{page}\n[Page {number} of {count}. That is all.]"))
        }
        Some(page) => Reply::ok(format!(
            "{page}\n[Page {number} of {count}. To read on, repeat this call with \"page\": {}.]",
            number + 1
        )),
    }
}

/// How many of `rows`, each on a line, fit in one reply. The first always does.
pub(crate) fn rows_that_fit(rows: &[String], max_reply_bytes: usize) -> usize {
    let mut spent = 0;
    for (count, row) in rows.iter().enumerate() {
        spent += row.chars().map(cost).sum::<usize>() + cost('\n');
        if spent > room(max_reply_bytes) {
            return count.max(1);
        }
    }
    rows.len()
}

fn room(max_reply_bytes: usize) -> usize {
    max_reply_bytes.saturating_sub(FRAME_BYTES).max(LEAST_PAGE_BYTES)
}

/// At least one page. Joined, the pages are the text.
fn split(mut text: &str, room: usize) -> Vec<&str> {
    let mut pages = Vec::new();
    loop {
        let (page, rest) = text.split_at(first_page_length(text, room));
        pages.push(page);
        if rest.is_empty() {
            return pages;
        }
        text = rest;
    }
}

fn first_page_length(text: &str, room: usize) -> usize {
    let mut spent = 0;
    for (at, c) in text.char_indices() {
        spent += cost(c);
        if spent > room {
            // At the end of a line, unless that would leave the page half empty.
            let line_end = text[..at].rfind('\n').map(|newline| newline + 1);
            return line_end.filter(|end| *end > at / 2).unwrap_or(at);
        }
    }
    text.len()
}

/// A character's bytes in a JSON string, which is the form that Codex measures.
fn cost(c: char) -> usize {
    match c {
        '"' | '\\' | '\n' | '\r' | '\t' => 2,
        '\0'..='\u{1f}' => 6,
        _ => c.len_utf8(),
    }
}
