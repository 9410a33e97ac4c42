//! Carries the server's messages to the client.
//!
//! `rmcp` answers a request that is over its size limit by itself, with no word of the cause and
//! no way to give one. So the cause is added here, on the way out.

use std::io;

use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncWrite, AsyncWriteExt, BufReader, DuplexStream};

// The limit that `TOO_LARGE` names.
const _: () = assert!(rmcp::transport::async_rw::DEFAULT_MAX_LINE_LENGTH == 16 << 20);

const BUFFER_BYTES: usize = 64 << 10;
/// The answer to such a request is short, and no longer line is worth parsing.
const MAX_REFUSAL_BYTES: usize = 512;
const TOO_LARGE: &str = "the request is over the limit of 16 MiB; send less text in one call";

/// What the server writes to, and the work of passing that on, which ends once it is dropped.
pub(crate) fn relayed(
    client: impl AsyncWrite + Unpin,
) -> (DuplexStream, impl Future<Output = io::Result<()>>) {
    let (writer, reader) = tokio::io::duplex(BUFFER_BYTES);
    (writer, relay(reader, client))
}

async fn relay(messages: DuplexStream, mut client: impl AsyncWrite + Unpin) -> io::Result<()> {
    let mut lines = BufReader::new(messages).lines();
    while let Some(line) = lines.next_line().await? {
        let line = with_cause(&line).unwrap_or(line) + "\n";
        client.write_all(line.as_bytes()).await?;
        client.flush().await?;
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
