//! Lists and streams the transcripts that are files of JSON lines.

use std::{
    fs::{self, File},
    io::{self, BufRead, BufReader, Read, Seek, SeekFrom},
    path::{Path, PathBuf},
};

use jiff::Timestamp;
use serde_json::Value;
use skills_core::Digest;

use super::{
    Bookmark, Listing, Position, Skipped, Transcript, sparse,
    turns::{Record, Turns},
    unreadable,
};

/// A longer line is skipped without being held in memory.
const MAX_LINE_BYTES: u64 = 16 << 20;
const BUFFER_BYTES: usize = 64 << 10;
/// A file that has not said whose it is after this many lines is no transcript.
const MAX_OPENING_LINES: usize = 200;
/// No host nests its transcripts deeper, and a loop of links ends here.
const MAX_DEPTH: usize = 6;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// What one host's lines mean. A value of it follows one reading.
pub(crate) trait Format: Default {
    /// The keys that it reads, at any depth. No other is parsed.
    const KEYS: &[&str];

    /// Whose conversation the file at `path` is, if this early line of it tells.
    fn heading(path: &Path, line: &Value) -> Option<Heading>;

    /// What a line means, which most often is nothing. `None` if its kind is unknown.
    fn decode(&mut self, line: &Value) -> Option<Vec<Record>>;
}

/// See [`Transcript`].
pub(crate) struct Heading {
    pub(crate) session: String,
    pub(crate) directory: PathBuf,
    pub(crate) is_subagent: bool,
}

/// Adds the transcripts in `folder`, and below it, to `listing`. The folder need not exist.
pub(crate) fn list<F: Format>(folder: &Path, listing: &mut Listing) {
    let mut folders = vec![(folder.to_owned(), 0)];
    while let Some((folder, depth)) = folders.pop() {
        let entries = match fs::read_dir(&folder) {
            Ok(entries) => entries,
            Err(error) => {
                listing.problems.extend(folder.is_dir().then(|| unreadable(&folder, &error)));
                continue;
            }
        };
        for path in entries.flatten().map(|entry| entry.path()) {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            // Opening anything but a regular file could wait for ever.
            if name.trim_end_matches(".zst").ends_with(".jsonl") && path.is_file() {
                match describe::<F>(&path) {
                    Ok(transcript) => listing.transcripts.extend(transcript),
                    Err(error) => listing.problems.push(unreadable(&path, &error)),
                }
            } else if depth < MAX_DEPTH && path.is_dir() {
                folders.push((path, depth + 1));
            }
        }
    }
}

/// The items of a JSON list. Anything else has none.
pub(crate) fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// The texts of a message's content, which is either one text or a list of parts.
pub(crate) fn texts(content: &Value) -> impl Iterator<Item = &str> {
    let parts = items(content).iter().filter_map(|part| part.as_str().or(part["text"].as_str()));
    content.as_str().into_iter().chain(parts)
}

/// Texts as one message, unless they are blank.
pub(crate) fn joined<'a>(texts: impl Iterator<Item = &'a str>) -> Option<String> {
    let texts: Vec<&str> = texts.map(str::trim).filter(|text| !text.is_empty()).collect();
    (!texts.is_empty()).then(|| texts.join("\n"))
}

/// What stands between `<tag>` and `</tag>`.
pub(crate) fn inside<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!("<{tag}>"))?;
    Some(rest.split_once(&format!("</{tag}>"))?.0.trim())
}

fn describe<F: Format>(path: &Path) -> io::Result<Option<Transcript>> {
    let metadata = path.metadata()?;
    let mut lines = Lines::open(path, 0)?;
    for _ in 0..MAX_OPENING_LINES {
        if !lines.advance()? {
            break;
        }
        let line = sparse::parse(lines.text(), F::KEYS).unwrap_or_default();
        if let Some(Heading { session, directory, is_subagent }) = F::heading(path, &line) {
            return Ok(Some(Transcript {
                session,
                directory,
                path: path.to_owned(),
                is_subagent,
                modified: Timestamp::try_from(metadata.modified()?).unwrap_or_default(),
                length: metadata.len(),
                reader: read::<F>,
            }));
        }
    }
    Ok(None)
}

fn read<F: Format>(
    transcript: &Transcript,
    turns: &mut Turns,
    skipped: &mut Skipped,
) -> io::Result<u64> {
    if !still_holds(transcript, &turns.bookmark)? {
        turns.bookmark = Bookmark::default();
    }
    let Bookmark { last_turn, seen_to: seen_before, .. } = turns.bookmark;
    let mut lines = Lines::open(&transcript.path, last_turn.map_or(0, |turn| turn.offset))?;
    let mut format = F::default();
    let mut seen_to = seen_before;
    while lines.advance()? {
        let is_new = lines.start >= seen_before;
        let Some(line) = sparse::parse(lines.text(), F::KEYS) else {
            let is_blank = lines.text().is_empty() && !lines.is_too_long;
            skipped.torn += u64::from(is_new && !is_blank);
            // The host may still be writing a last line, so that is not taken as seen.
            if lines.is_whole() {
                seen_to = seen_to.max(lines.end);
            }
            continue;
        };
        seen_to = seen_to.max(lines.end);
        match format.decode(&line) {
            None => skipped.unknown += u64::from(is_new),
            Some(records) if records.is_empty() => {}
            Some(records) => {
                let position = Position { offset: lines.start, content: Digest::of(lines.text()) };
                let at = line["timestamp"].as_str().and_then(|time| time.parse().ok());
                records.into_iter().for_each(|record| turns.push(record, position, at));
            }
        }
    }
    Ok(seen_to)
}

/// Whether the file has only grown since the bookmark was made, as far as can be told quickly.
fn still_holds(transcript: &Transcript, bookmark: &Bookmark) -> io::Result<bool> {
    let has_shrunk = transcript.length < bookmark.seen_to && !is_compressed(&transcript.path);
    let Some(last_turn) = bookmark.last_turn.filter(|_| !has_shrunk) else { return Ok(false) };
    let mut lines = Lines::open(&transcript.path, last_turn.offset)?;
    Ok(lines.advance()? && Digest::of(lines.text()) == last_turn.content)
}

fn is_compressed(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "zst")
}

/// A file's lines, one at a time. Offsets are those of the text, also in a compressed file.
struct Lines {
    input: Box<dyn BufRead>,
    line: Vec<u8>,
    is_too_long: bool,
    start: u64,
    end: u64,
}

impl Lines {
    fn open(path: &Path, offset: u64) -> io::Result<Self> {
        let mut file = BufReader::with_capacity(BUFFER_BYTES, File::open(path)?);
        let input: Box<dyn BufRead> = if is_compressed(path) {
            let mut text =
                ruzstd::decoding::StreamingDecoder::new(file).map_err(io::Error::other)?;
            io::copy(&mut text.by_ref().take(offset), &mut io::sink())?;
            Box::new(BufReader::with_capacity(BUFFER_BYTES, text))
        } else {
            file.seek(SeekFrom::Start(offset))?;
            Box::new(file)
        };
        Ok(Self { input, line: Vec::new(), is_too_long: false, start: offset, end: offset })
    }

    /// Moves to the next line, unless the file is at its end.
    fn advance(&mut self) -> io::Result<bool> {
        self.line.clear();
        let mut bounded = self.input.by_ref().take(MAX_LINE_BYTES);
        let mut length = bounded.read_until(b'\n', &mut self.line)? as u64;
        self.is_too_long = length == MAX_LINE_BYTES && !self.line.ends_with(b"\n");
        if self.is_too_long {
            self.line.clear();
            length += self.input.skip_until(b'\n')? as u64;
        }
        self.start = self.end;
        self.end += length;
        Ok(length > 0)
    }

    fn text(&self) -> &[u8] {
        self.line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&self.line).trim_ascii()
    }

    fn is_whole(&self) -> bool {
        self.is_too_long || self.line.ends_with(b"\n")
    }
}
