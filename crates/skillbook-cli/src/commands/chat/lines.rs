//! Reads a chat's lines off the runtime's thread, so that the dream can run meanwhile.

use std::{
    io::{self, BufRead, BufReader, Stdin},
    sync::Arc,
};

use anyhow::{Context, Result, ensure};
use encoding_rs_io::DecodeReaderBytes;
use tokio::{sync::Mutex, task::spawn_blocking};

use crate::{consent, input::MAX_BYTES};

/// Standard input as UTF-8, whatever its byte order mark says.
type Decoded = DecodeReaderBytes<Stdin, Vec<u8>>;

pub(super) enum Lines {
    /// Nothing is read ahead, since a question of consent may come before the next message.
    Typed,
    Piped(Arc<Mutex<BufReader<Decoded>>>),
}

impl Lines {
    pub(super) fn new(is_typed: bool) -> Self {
        if is_typed {
            return Self::Typed;
        }
        Self::Piped(Arc::new(BufReader::new(DecodeReaderBytes::new(io::stdin())).into()))
    }

    /// `None` once the input has ended.
    pub(super) async fn next(&self) -> Result<Option<String>> {
        let line = match self {
            Self::Typed => spawn_blocking(|| Ok(consent::line(">")?)),
            Self::Piped(input) => {
                let mut input = input.clone().lock_owned().await;
                spawn_blocking(move || limited_line(&mut *input))
            }
        };
        line.await?.context("cannot read standard input")
    }
}

fn limited_line(input: impl BufRead) -> Result<Option<String>> {
    let mut line = Vec::new();
    let length = input.take(MAX_BYTES + 1).read_until(b'\n', &mut line)?;
    ensure!(length as u64 <= MAX_BYTES, "a line is over the limit of 16 MiB");
    Ok((length > 0).then(|| String::from_utf8_lossy(&line).into_owned()))
}
