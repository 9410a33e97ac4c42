//! A repository's URL, with its credentials kept apart from all that is shown or stored.

use std::{fmt, path::Path};

use url::Url;

use crate::error::{Result, refuse};

/// Git hands any other scheme to a program of that name.
const SCHEMES: [&str; 5] = ["https", "http", "ssh", "git", "file"];
const GITHUB: &str = "https://github.com/";

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Remote {
    /// Without credentials.
    url: String,
    /// As it was given.
    private_url: String,
    /// The parts that only the latter has.
    secrets: Vec<String>,
}

impl Remote {
    pub(crate) fn on_github(owner: &str, repository: &str) -> Self {
        Self::public(format!("{GITHUB}{owner}/{}.git", repository.trim_end_matches(".git")))
    }

    /// The repository at an absolute path.
    pub(crate) fn on_disk(path: &Path) -> Result<Self> {
        match Url::from_file_path(path) {
            Ok(url) => Ok(Self::public(url.into())),
            Err(()) => refuse!("git cannot fetch from {}. Copy it elsewhere.", path.display()),
        }
    }

    /// The repository, and for a web page inside it the `ref/path` that the page shows.
    ///
    /// Its errors never repeat the text, whose credentials cannot be told apart if it is no URL.
    pub(super) fn parse(text: &str) -> Result<(Self, Option<String>)> {
        if !text.contains("://") {
            return Ok((Self::over_ssh(text)?, None));
        }
        let mut url = match Url::parse(text) {
            Ok(url) if SCHEMES.contains(&url.scheme()) => url,
            Ok(url) => refuse!(
                "Skills are not fetched over {}://. Use https, http, ssh, git or file.",
                url.scheme()
            ),
            Err(cause) => refuse!(
                "The source is no valid URL ({cause}). In a password, write / as %2F and # as %23."
            ),
        };
        if url.host_str().is_some_and(|host| host.starts_with('-')) {
            refuse!("A host's name cannot start with a hyphen. Check the URL.");
        }
        let is_web = url.scheme().starts_with("http");
        if is_web && (url.path().ends_with(".zip") || url.path().ends_with(".skill")) {
            refuse!("An archive is not fetched from the web. Download it, and name the file.");
        }
        let page = if is_web { cut_page(&mut url) } else { None };

        let private_url = url.to_string();
        let mut secrets: Vec<String> = url.password().into_iter().map(Into::into).collect();
        secrets.extend(url.query().map(Into::into));
        url.set_query(None);
        // These fail only for a URL that cannot have credentials.
        let _ = url.set_password(None);
        // On the web, a token often stands in the place of the user's name.
        if is_web {
            secrets.push(url.username().to_owned());
            let _ = url.set_username("");
        }
        secrets.retain(|secret| !secret.is_empty());
        Ok((Self { url: url.into(), private_url, secrets }, page))
    }

    /// `[user@]host:path`
    fn over_ssh(text: &str) -> Result<Self> {
        let (login, path) = text.split_once(':').unwrap_or_default();
        let is_name = |name: &str| {
            let is_allowed = |c: char| c.is_alphanumeric() || "-_.".contains(c);
            !name.is_empty() && !name.starts_with('-') && name.chars().all(is_allowed)
        };
        // `name::address` runs a program, and `user:password@host` has lost its scheme.
        let is_path = !path.is_empty() && !path.starts_with([':', '-']) && !path.contains('@');
        if !login.split('@').all(is_name) || !is_path || path.contains(char::is_control) {
            refuse!("The source is no git URL. Write https://host/path or user@host:path.");
        }
        Ok(Self::public(text.to_owned()))
    }

    fn public(url: String) -> Self {
        Self { private_url: url.clone(), url, secrets: Vec::new() }
    }

    pub(crate) fn url(&self) -> &str {
        &self.url
    }

    /// For git alone.
    pub(crate) fn private_url(&self) -> &str {
        &self.private_url
    }

    pub(crate) fn has_credentials(&self) -> bool {
        !self.secrets.is_empty()
    }

    /// `owner/repo`, if that is all it takes to name it.
    pub(crate) fn shorthand(&self) -> Option<&str> {
        self.url.strip_prefix(GITHUB)?.strip_suffix(".git")
    }

    pub(super) fn name(&self) -> &str {
        self.stem().rsplit(['/', ':']).next().unwrap_or_default()
    }

    pub(super) fn stem(&self) -> &str {
        self.url.trim_end_matches('/').trim_end_matches(".git")
    }

    /// What git said, without the credentials that it may have repeated.
    pub(crate) fn scrub(&self, said: &str) -> String {
        let mut said = said.replace(&self.private_url, &self.url);
        for secret in &self.secrets {
            said = said.replace(secret, "***").replace(&super::decoded(secret), "***");
        }
        said
    }
}

/// Makes the URL of a page on GitHub or GitLab that of its repository, and gives the page's
/// `ref/path` if it has one.
fn cut_page(url: &mut Url) -> Option<String> {
    let path = url.path().trim_matches('/').to_owned();
    let (repository, page) = match (url.host_str(), path.split_once("/-/")) {
        (Some("github.com"), _) => match path.match_indices('/').nth(1) {
            Some((end, _)) => (&path[..end], &path[end + 1..]),
            None => (path.as_str(), ""),
        },
        (_, Some(halves)) => halves,
        (Some("gitlab.com"), None) => (path.as_str(), ""),
        _ => return None,
    };
    url.set_path(&format!("{}.git", repository.trim_end_matches(".git")));
    url.set_query(None);
    page.strip_prefix("tree/").or(page.strip_prefix("blob/")).map(str::to_owned)
}

impl fmt::Display for Remote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.shorthand().unwrap_or(&self.url))
    }
}

impl fmt::Debug for Remote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.url.fmt(f)
    }
}
