//! The prompt's section on where and when the agent runs.

use std::path::PathBuf;

use jiff::civil::Date;

use crate::section::{inert_line, wrap};

/// Where and when the agent runs.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Machine {
    /// Today, in the user's time zone. The time of day would defeat prompt caches.
    pub date: Date,
    /// The working directory.
    pub directory: PathBuf,
    /// The operating system.
    pub os: String,
    /// The kernel's version, where it is known.
    pub kernel: Option<String>,
    /// The processor's architecture.
    pub architecture: String,
}

impl Machine {
    /// The system that this program was built for, with no kernel version.
    pub fn new(date: Date, directory: impl Into<PathBuf>) -> Self {
        use std::env::consts::{ARCH, OS};
        let directory = directory.into();
        Self { date, directory, os: OS.to_owned(), kernel: None, architecture: ARCH.to_owned() }
    }

    /// The `<environment>` section.
    pub fn render(&self) -> String {
        let facts = [
            ("Date", Some(self.date.strftime("%Y-%m-%d (%A)").to_string())),
            ("Directory", Some(self.directory.display().to_string())),
            ("OS", Some(self.os.clone())),
            ("Kernel", self.kernel.clone()),
            ("Architecture", Some(self.architecture.clone())),
        ];
        let line = |(label, value): (&str, Option<String>)| {
            value.map(|value| format!("{label}: {}\n", inert_line(&value)))
        };
        wrap("environment", &facts.into_iter().filter_map(line).collect::<String>())
    }
}
