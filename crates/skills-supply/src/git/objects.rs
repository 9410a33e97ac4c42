//! Reads many objects through one `git cat-file` process.

use std::{
    io::{self, BufRead, BufReader, Read, Write},
    process::{Child, ChildStdin, ChildStdout, Command, Stdio},
};

pub(super) struct ObjectReader {
    process: Child,
    questions: ChildStdin,
    answers: BufReader<ChildStdout>,
}

impl ObjectReader {
    pub(super) fn start(mut git: Command) -> io::Result<Self> {
        git.args(["cat-file", "--batch=%(objectsize)"]);
        git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut process = git.spawn()?;
        let questions = process.stdin.take().ok_or(io::ErrorKind::NotConnected)?;
        let answers = process.stdout.take().ok_or(io::ErrorKind::NotConnected)?;
        Ok(Self { process, questions, answers: BufReader::new(answers) })
    }

    /// The content of the object that a listing gave this id and size.
    pub(super) fn read(&mut self, id: &str, size: u64) -> io::Result<Vec<u8>> {
        // As a bare broken pipe, a dead git would pass for a reader who closed our output.
        writeln!(self.questions, "{id}").map_err(io::Error::other)?;
        let mut header = String::new();
        self.answers.read_line(&mut header)?;
        if header.trim() != size.to_string() {
            return Err(io::Error::other(format!("the object {id} is missing")));
        }
        let mut bytes = Vec::new();
        self.answers.by_ref().take(size).read_to_end(&mut bytes)?;
        // A line end follows the content. Reading it also shows that the content was whole.
        self.answers.read_exact(&mut [0])?;
        Ok(bytes)
    }
}

impl Drop for ObjectReader {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
