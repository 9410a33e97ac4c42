//! Runs the protocol on a pair of streams.

use std::io;

use rmcp::{ServiceExt, service::ServerInitializeError};
use skillbook::{Session, Speaker};
use tokio::io::{AsyncRead, AsyncWrite, DuplexStream};

use crate::{Client, client::Unknown, handler::Handler, output};

/// An MCP server for one client.
#[derive(Debug)]
#[must_use]
pub struct Server {
    session: Session,
    speaker: Speaker,
    client: Box<dyn Client>,
}

impl Server {
    /// A server whose client acts as `speaker`, and whose loads are recorded in `session`.
    pub fn new(session: Session, speaker: Speaker) -> Self {
        Self { session, speaker, client: Box::new(Unknown) }
    }

    /// Asks `client` whose session each request belongs to, and tells it of writes.
    pub fn client(self, client: impl Client + 'static) -> Self {
        Self { client: Box::new(client), ..self }
    }

    /// Answers the requests on `input`, one on each line, until it ends.
    ///
    /// # Errors
    ///
    /// If the client opens with something other than the protocol.
    pub async fn serve(
        self,
        input: impl AsyncRead + Send + Unpin + 'static,
        output: impl AsyncWrite + Unpin,
    ) -> io::Result<()> {
        let handler = Handler::start(self.session, self.speaker, self.client).await;
        let (writer, relay) = output::relayed(output);
        // If the client stops reading, the server's next write fails, and that ends it.
        let (outcome, _) = tokio::join!(run(handler, input, writer), relay);
        outcome
    }
}

async fn run(
    handler: Handler,
    input: impl AsyncRead + Send + Unpin + 'static,
    output: DuplexStream,
) -> io::Result<()> {
    match handler.serve((input, output)).await {
        Ok(service) => service.waiting().await.map(drop).map_err(io::Error::other),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(io::Error::other(error)),
    }
}
