//! Carries the server's messages to standard output.
//!
//! `rmcp` answers a request that is over its size limit by itself, with no word of the cause and
//! no way to give one. So the cause is added here, on the way out.

use std::io;

use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream};

use crate::input::MAX_BYTES;

const _: () = assert!(rmcp::transport::async_rw::DEFAULT_MAX_LINE_LENGTH as u64 == MAX_BYTES);

const BUFFER_BYTES: usize = 64 << 10;
/// The answer to such a request is short, and no longer line is worth parsing.
const MAX_REFUSAL_BYTES: usize = 512;
const TOO_LARGE: &str = "the request is over the limit of 16 MiB; send less text in one call";

/// What the server writes to, and the work of passing that on, which ends once it is dropped.
pub(super) fn relayed() -> (DuplexStream, impl Future<Output = io::Result<()>>) {
    let (writer, reader) = tokio::io::duplex(BUFFER_BYTES);
    (writer, relay(reader))
}

async fn relay(messages: DuplexStream) -> io::Result<()> {
    let mut lines = BufReader::new(messages).lines();
    let mut stdout = tokio::io::stdout();
    while let Some(line) = lines.next_line().await? {
        let line = with_cause(&line).unwrap_or(line) + "\n";
        stdout.write_all(line.as_bytes()).await?;
        stdout.flush().await?;
    }
    Ok(())
}

/// A malformed request gets the same words, but no `id`.
fn with_cause(line: &str) -> Option<String> {
    if line.len() > MAX_REFUSAL_BYTES {
        return None;
    }
    let mut message: Value = serde_json::from_str(line).ok()?;
    if message["error"]["message"] != "Invalid request" || message["id"].is_null() {
        return None;
    }
    message["error"]["message"] = TOO_LARGE.into();
    Some(message.to_string())
}
