//! The listener and its threads.

use std::{
    collections::VecDeque,
    io::{self, BufReader},
    net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    thread,
};

use crate::{Reply, Request};

/// A server on a free loopback port. It stops when dropped.
pub struct Server {
    address: SocketAddr,
    script: Arc<Mutex<Script>>,
}

struct Script {
    answer: Box<dyn FnMut(&Request) -> Reply + Send>,
    requests: Vec<Request>,
    stopped: bool,
}

impl Server {
    /// Gives these replies in order, and then status 400, which no client retries.
    pub fn queue(replies: impl IntoIterator<Item = Reply>) -> Self {
        let mut replies: VecDeque<_> = replies.into_iter().collect();
        Self::answering(move |_| {
            replies.pop_front().unwrap_or_else(|| Reply::error(400, "the script has ended"))
        })
    }

    /// Gives whatever `answer` returns for each request.
    ///
    /// # Panics
    ///
    /// If no loopback port can be had.
    pub fn answering(answer: impl FnMut(&Request) -> Reply + Send + 'static) -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).expect("a loopback port");
        let address = listener.local_addr().expect("a bound listener has an address");
        let script = Script { answer: Box::new(answer), requests: Vec::new(), stopped: false };
        let script = Arc::new(Mutex::new(script));
        let shared = Arc::clone(&script);
        thread::spawn(move || {
            for stream in listener.incoming().flatten().take_while(|_| !lock(&shared).stopped) {
                let script = Arc::clone(&shared);
                thread::spawn(move || serve(&stream, &script));
            }
        });
        Self { address, script }
    }

    /// The base URL for a client, such as `http://127.0.0.1:4321/v1`.
    pub fn url(&self) -> String {
        format!("http://{}/v1", self.address)
    }

    /// The requests so far, oldest first. Each is recorded before it is answered.
    pub fn requests(&self) -> Vec<Request> {
        lock(&self.script).requests.clone()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        lock(&self.script).stopped = true;
        // Wakes the listener, so that it sees the flag.
        TcpStream::connect(self.address).ok();
    }
}

fn serve(stream: &TcpStream, script: &Mutex<Script>) -> io::Result<()> {
    let request = Request::read(BufReader::new(stream))?;
    let reply = {
        let mut script = lock(script);
        script.requests.push(request.clone());
        (script.answer)(&request)
    };
    reply.send(stream)
}

/// A closure that fails an assertion must not hide the requests from the test.
fn lock(script: &Mutex<Script>) -> MutexGuard<'_, Script> {
    script.lock().unwrap_or_else(PoisonError::into_inner)
}
