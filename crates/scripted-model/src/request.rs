//! What the server was asked.

use std::{
    collections::BTreeMap,
    io::{self, BufRead},
};

use serde_json::Value;

/// One HTTP request. The methods read its body in the OpenAI shape.
#[derive(Clone, Debug)]
pub struct Request {
    /// The path, with any query.
    pub path: String,
    /// The headers, by their names in lower case.
    pub headers: BTreeMap<String, String>,
    /// The body, or null if it was not JSON.
    pub body: Value,
}

impl Request {
    /// The texts of the messages with this role (`system`, `user`, `assistant` or `tool`).
    pub fn texts(&self, role: &str) -> Vec<&str> {
        let messages = self.body["messages"].as_array().into_iter().flatten();
        let messages = messages.filter(|message| message["role"] == role);
        messages.filter_map(|message| message["content"].as_str()).collect()
    }

    /// The names of the tools on offer.
    pub fn tools(&self) -> Vec<&str> {
        let tools = self.body["tools"].as_array().into_iter().flatten();
        tools.filter_map(|tool| tool["function"]["name"].as_str()).collect()
    }

    pub(crate) fn read(mut stream: impl BufRead) -> io::Result<Self> {
        let mut head = Vec::new();
        while !head.ends_with(b"\r\n\r\n") {
            if stream.read_until(b'\n', &mut head)? == 0 {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
        }
        let mut headers = [httparse::EMPTY_HEADER; 64];
        let mut parsed = httparse::Request::new(&mut headers);
        parsed.parse(&head).map_err(io::Error::other)?;
        let headers = parsed.headers.iter().map(|header| {
            (header.name.to_lowercase(), String::from_utf8_lossy(header.value).into_owned())
        });
        let headers: BTreeMap<_, _> = headers.collect();

        let length = headers.get("content-length").and_then(|length| length.parse().ok());
        let mut body = vec![0; length.unwrap_or(0)];
        stream.read_exact(&mut body)?;
        let path = parsed.path.unwrap_or_default().to_owned();
        Ok(Self { path, headers, body: serde_json::from_slice(&body).unwrap_or_default() })
    }
}
