//! A PostgreSQL server on loopback that lasts as long as a test.
//!
//! It runs installed binaries, and downloads nothing.
//!
//! ```no_run
//! let server = throwaway_postgres::Server::start()?;
//! assert!(server.url().starts_with("postgres://"));
//! # anyhow::Ok(())
//! ```

mod pooler;

use std::{
    fs::{self, File},
    hash::{BuildHasher, RandomState},
    net::TcpListener,
    path::{Path, PathBuf},
    process::{Child, Command},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

pub use self::pooler::{PoolMode, Pooler};

const START_WITHIN: Duration = Duration::from_secs(120);

/// A server with one empty database. Dropping it stops it and removes its data.
#[derive(Debug)]
pub struct Server {
    binaries: PathBuf,
    folder: TempDir,
    /// The user to run as, since PostgreSQL refuses to run as root.
    #[cfg_attr(not(unix), expect(dead_code))]
    user: Option<u32>,
    port: u16,
    password: String,
    process: Option<Child>,
}

impl Server {
    /// Starts a server, and waits until it takes connections.
    pub fn start() -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let password = format!("{:016x}", RandomState::new().hash_one(0));
        fs::write(folder.path().join("password"), &password)?;
        let mut server = Self {
            binaries: binaries()?,
            user: hand_over_if_root(folder.path())?,
            port: TcpListener::bind("127.0.0.1:0")?.local_addr()?.port(),
            process: None,
            folder,
            password,
        };
        let login = ["--username=skillbook", "--auth=password", "--pwfile=password"];
        run(server.command("initdb").args(login).args(["--encoding=UTF8", "--no-locale", "-N"]))?;
        server.resume()?;
        Ok(server)
    }

    /// The database's URL, with its password.
    pub fn url(&self) -> String {
        format!("postgres://skillbook:{}@127.0.0.1:{}/postgres", self.password, self.port)
    }

    /// The password in its URL.
    pub fn password(&self) -> &str {
        &self.password
    }

    /// Stops it as a crash would: at once, with no checkpoint and no word to its clients.
    pub fn crash(&mut self) -> Result<()> {
        if let Some(mut process) = self.process.take() {
            run(self.command("pg_ctl").args(["stop", "--mode=immediate", "--no-wait"]))?;
            process.wait()?;
        }
        Ok(())
    }

    /// Starts it again after a [`crash`](Self::crash), and waits until it takes connections.
    pub fn resume(&mut self) -> Result<()> {
        let (log, port) = (self.folder.path().join("log"), self.port.to_string());
        let address = ["-h", "127.0.0.1", "-p", &port];
        // Without `fsync` a commit still survives the server, though not the machine.
        let settings = ["--fsync=off", "--unix-socket-directories=", "--max-connections=200"];
        let mut is_ready = self.command("pg_isready");
        is_ready.args(address);
        // A child, not a daemon, so that Ctrl-C stops it too.
        let mut server = self.command("postgres");
        server.args(address).args(settings).stderr(File::create(&log)?);
        let process = self.process.insert(server.spawn()?);

        let start = Instant::now();
        while run(&mut is_ready).is_err() {
            let is_starting = process.try_wait()?.is_none() && start.elapsed() < START_WITHIN;
            ensure!(is_starting, "PostgreSQL did not start:\n{}", fs::read_to_string(&log)?);
            thread::sleep(Duration::from_millis(20));
        }
        Ok(())
    }

    fn command(&self, program: &str) -> Command {
        self.as_its_user(Command::new(self.binaries.join(program)))
    }

    fn as_its_user(&self, mut command: Command) -> Command {
        command.current_dir(&self.folder).env("PGDATA", "data").env("LC_ALL", "C");
        #[cfg(unix)]
        if let Some(user) = self.user {
            std::os::unix::process::CommandExt::uid(&mut command, user);
        }
        command
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.crash();
    }
}

/// The folder of `initdb` on `PATH`, or else the newest of those that Debian keeps off it.
fn binaries() -> Result<PathBuf> {
    let on_path = which::which("initdb").ok();
    let on_path = on_path.and_then(|initdb| Some(initdb.canonicalize().ok()?.parent()?.to_owned()));
    let versions = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
    let debian = versions
        .filter_map(|entry| Some((entry.file_name().to_str()?.parse::<u32>().ok()?, entry.path())))
        .filter(|(_, folder)| folder.join("bin/initdb").exists());
    on_path
        .or_else(|| debian.max().map(|(_, folder)| folder.join("bin")))
        .context("PostgreSQL's `initdb` was not found: install the server, or add it to PATH")
}

/// Gives a folder that root made to `nobody`, and returns that user.
#[cfg(unix)]
fn hand_over_if_root(folder: &Path) -> Result<Option<u32>> {
    use std::os::unix::fs::{MetadataExt, chown};

    if fs::metadata(folder)?.uid() != 0 {
        return Ok(None);
    }
    let nobody = run(Command::new("id").args(["-u", "nobody"]))?.trim().parse()?;
    chown(folder, Some(nobody), None)?;
    chown(folder.join("password"), Some(nobody), None)?;
    Ok(Some(nobody))
}

#[cfg(not(unix))]
fn hand_over_if_root(_: &Path) -> Result<Option<u32>> {
    Ok(None)
}

fn run(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("cannot run {command:?}"))?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{command:?} failed:\n{complaint}");
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
