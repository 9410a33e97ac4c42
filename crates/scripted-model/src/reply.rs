//! What the server answers.

use std::{
    io::{self, Write},
    net::TcpStream,
};

use serde_json::{Value, json};

/// One answer of a script.
#[derive(Clone, Debug)]
pub struct Reply {
    status: u16,
    headers: Vec<(String, String)>,
    body: Vec<u8>,
    delivery: Delivery,
}

#[derive(Clone, Copy, Debug)]
enum Delivery {
    Whole,
    Half,
    Never,
}

impl Reply {
    /// The model says this and stops.
    pub fn text(text: impl Into<String>) -> Self {
        Self::choice(json!({"role": "assistant", "content": text.into()}), "stop")
    }

    /// The model says this much and runs out of tokens.
    pub fn cut_off(text: impl Into<String>) -> Self {
        Self::choice(json!({"role": "assistant", "content": text.into()}), "length")
    }

    /// The model calls one tool.
    pub fn call(tool: &str, arguments: Value) -> Self {
        Self::calls([(tool, arguments)])
    }

    /// The model calls several tools at once. The calls are named `call_0`, `call_1` and so on.
    pub fn calls<'a>(calls: impl IntoIterator<Item = (&'a str, Value)>) -> Self {
        let calls = calls.into_iter().enumerate().map(|(index, (tool, arguments))| {
            let function = json!({"name": tool, "arguments": arguments.to_string()});
            json!({"id": format!("call_{index}"), "type": "function", "function": function})
        });
        let calls: Vec<_> = calls.collect();
        let message = json!({"role": "assistant", "content": null, "tool_calls": calls});
        Self::choice(message, "tool_calls")
    }

    /// An HTTP error. Add `.header("retry-after", "0")` to spare a retrying client its wait.
    pub fn error(status: u16, message: &str) -> Self {
        Self { status, ..Self::json(json!({"error": {"message": message}})) }
    }

    /// Status 200 with this document, for another provider's shape.
    pub fn json(body: Value) -> Self {
        Self::raw(body.to_string())
    }

    /// Status 200 with a body that claims to be JSON, whatever it is.
    pub fn raw(body: impl Into<Vec<u8>>) -> Self {
        Self { status: 200, headers: Vec::new(), body: body.into(), delivery: Delivery::Whole }
    }

    /// A stream of server-sent events, each named by its `type`.
    pub fn events(events: impl IntoIterator<Item = Value>) -> Self {
        let frame = |event: Value| {
            format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap_or("message"))
        };
        Self::raw(String::from_iter(events.into_iter().map(frame)))
            .header("content-type", "text/event-stream")
    }

    /// Nothing, for as long as the client stays.
    pub fn hang() -> Self {
        Self { delivery: Delivery::Never, ..Self::raw("") }
    }

    /// Sets the status.
    pub fn status(self, status: u16) -> Self {
        Self { status, ..self }
    }

    /// Adds a response header.
    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.to_owned(), value.to_owned()));
        self
    }

    /// Closes the connection halfway through the body.
    pub fn dropped(self) -> Self {
        Self { delivery: Delivery::Half, ..self }
    }

    fn choice(message: Value, finish_reason: &str) -> Self {
        Self::json(json!({
            "id": "scripted",
            "object": "chat.completion",
            "created": 0,
            "model": "scripted",
            "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
            "usage": {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0},
        }))
    }

    pub(crate) fn send(&self, mut stream: &TcpStream) -> io::Result<()> {
        let length = self.body.len();
        let sent = match self.delivery {
            Delivery::Whole => length,
            Delivery::Half => length / 2,
            Delivery::Never => return io::copy(&mut stream, &mut io::sink()).map(drop),
        };
        let mut bytes = Vec::new();
        write!(bytes, "HTTP/1.1 {} Scripted\r\nconnection: close\r\n", self.status)?;
        for (name, value) in &self.headers {
            write!(bytes, "{name}: {value}\r\n")?;
        }
        if self.headers.iter().all(|(name, _)| name != "content-type") {
            write!(bytes, "content-type: application/json\r\n")?;
        }
        write!(bytes, "content-length: {length}\r\n\r\n")?;
        bytes.extend(&self.body[..sent]);
        stream.write_all(&bytes)
    }
}
