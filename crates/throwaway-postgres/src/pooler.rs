//! PgBouncer, in front of a [`Server`].

use std::{
    fs::{self, File},
    net::{TcpListener, TcpStream},
    process::{Child, Command},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};

use crate::{START_WITHIN, Server};

/// For how long a client keeps one of the server's sessions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PoolMode {
    /// Until it disconnects.
    Session,
    /// Until its transaction ends.
    Transaction,
}

/// A connection pooler on loopback. Dropping it stops it.
#[derive(Debug)]
pub struct Pooler {
    process: Child,
    url: String,
}

impl Pooler {
    /// Starts one that opens at most so many `sessions`, and waits until it takes connections.
    pub fn start(server: &Server, mode: PoolMode, sessions: u32) -> Result<Self> {
        let port = TcpListener::bind("127.0.0.1:0")?.local_addr()?.port();
        let mode = if mode == PoolMode::Session { "session" } else { "transaction" };
        let settings = format!(
            "[databases]\n* = host=127.0.0.1 port={}\n\
             [pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n\
             auth_type = md5\nauth_file = users\n\
             pool_mode = {mode}\ndefault_pool_size = {sessions}\n",
            server.port
        );
        let folder = server.folder.path();
        let settings_file = folder.join(format!("pooler-{port}.ini"));
        fs::write(&settings_file, settings)?;
        fs::write(folder.join("users"), format!("\"skillbook\" \"{}\"\n", server.password))?;

        // Debian keeps it off an ordinary user's `PATH`.
        let program = which::which("pgbouncer").or_else(|_| which::which("/usr/sbin/pgbouncer"));
        let program =
            program.context("`pgbouncer` was not found: install it, or add it to PATH")?;
        let log = settings_file.with_extension("log");
        let mut command = Command::new(program);
        command.arg(settings_file).stderr(File::create(&log)?);
        let url = format!("postgres://skillbook:{}@127.0.0.1:{port}/postgres", server.password);
        let mut pooler = Self { process: server.as_its_user(command).spawn()?, url };

        let start = Instant::now();
        while TcpStream::connect(("127.0.0.1", port)).is_err() {
            let is_starting =
                pooler.process.try_wait()?.is_none() && start.elapsed() < START_WITHIN;
            ensure!(is_starting, "PgBouncer did not start:\n{}", fs::read_to_string(&log)?);
            thread::sleep(Duration::from_millis(20));
        }
        Ok(pooler)
    }

    /// The database's URL through the pooler, with its password.
    pub fn url(&self) -> &str {
        &self.url
    }
}

impl Drop for Pooler {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
