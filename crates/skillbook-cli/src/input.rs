//! Text that comes from an argument, a file or standard input.

use std::{
    fs::File,
    io::{self, BufRead, Read},
    path::Path,
};

use anyhow::{Context, Result, anyhow, ensure};
use skills_core::format;

/// The most that is read from one file or from standard input.
pub(crate) const MAX_BYTES: u64 = 16 << 20;

/// The argument itself, or standard input for `-`, which takes more than an argument can hold.
pub(crate) fn text(argument: &str) -> Result<String> {
    if argument != "-" {
        return Ok(argument.to_owned());
    }
    Ok(format::decode(&piped()?).0.into_owned())
}

pub(crate) fn piped() -> Result<Vec<u8>> {
    limited(io::stdin().lock()).context("cannot read standard input")
}

pub(crate) fn file(path: &Path) -> Result<Vec<u8>> {
    let bytes = File::open(path).map_err(Into::into).and_then(limited);
    bytes.with_context(|| format!("cannot read {}", path.display()))
}

/// The next line, or `None` at the end. A line that is over the limit is skipped without being
/// held in memory, and is an inner error, so that the caller can go on.
pub(crate) fn line(input: &mut impl BufRead) -> io::Result<Option<Result<String>>> {
    let mut bytes = Vec::new();
    let length = input.take(MAX_BYTES + 1).read_until(b'\n', &mut bytes)?;
    if length as u64 > MAX_BYTES && !bytes.ends_with(b"\n") {
        input.skip_until(b'\n')?;
        return Ok(Some(Err(anyhow!("it is over the limit of 16 MiB"))));
    }
    Ok((length > 0).then(|| Ok(format::decode(&bytes).0.into_owned())))
}

fn limited(reader: impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= MAX_BYTES, "it is over the limit of 16 MiB");
    Ok(bytes)
}
