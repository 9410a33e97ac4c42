//! Reads a URL as hosted databases hand it out.

use std::{collections::BTreeMap, fmt, net::IpAddr, time::Duration};

use skills_core::StoreError;
use url::Url;

/// How long a server may take to accept a connection, unless `connect_timeout` says otherwise.
const SILENCE: Duration = Duration::from_secs(3);

/// The parameters that the driver reads. It logs any other with its value, which may be a secret.
const PASSED_ON: &str = "sslmode sslrootcert sslcert sslkey host hostaddr port dbname user password application_name options";

/// The parameters of libpq and of other clients that only tune a connection, or choose among
/// several hosts. One server is reached as well without them.
const IGNORED: &str = "target_session_attrs load_balance_hosts keepalives keepalives_idle \
    keepalives_interval keepalives_count tcp_user_timeout client_encoding sslsni sslcompression \
    sslnegotiation fallback_application_name statement-cache-capacity statement_cache_size \
    pgbouncer pool_mode pool_timeout connection_limit supa uselibpqcompat";

/// Where a server is, and how to reach it.
#[derive(Clone)]
pub(crate) struct Server {
    /// With only the parameters that the driver reads.
    pub(super) url: Url,
    #[cfg_attr(not(feature = "postgres"), allow(dead_code))]
    pub(super) silence: Duration,
}

impl Server {
    /// Reads a URL. No error quotes it, since a password can be anywhere in a malformed one.
    pub(crate) fn parse(url: &str) -> Result<Self, StoreError> {
        let server = Self::read(url).map_err(|cause| {
            StoreError::new(format!(
                "the database URL is not valid: {cause}; write postgres://USER:PASSWORD@HOST/NAME, \
                 and percent-encode any of / ? # @ & in the password"
            ))
        })?;
        if !cfg!(feature = "postgres") {
            let cause = "this build has no PostgreSQL support; turn on the feature `postgres`";
            return Err(StoreError::new(cause));
        }
        Ok(server)
    }

    fn read(url: &str) -> Result<Self, String> {
        let mut url = Url::parse(url).map_err(|error| error.to_string())?;
        if !matches!(url.scheme(), "postgres" | "postgresql") || !url.has_authority() {
            return Err("it does not start with postgres://".into());
        }
        // An unescaped `/`, `?` or `#` in a password moves the rest of it into these parts.
        if url.path().contains('@') || url.fragment().is_some() {
            return Err("it has a stray @ or #".into());
        }
        let mut parameters = Parameters::default();
        for (key, value) in url.query_pairs() {
            parameters.add(&key, &value)?;
        }
        parameters.settle_tls(url.host_str().unwrap_or_default());
        url.query_pairs_mut().clear().extend_pairs(&parameters.passed_on);
        Ok(Self { url, silence: parameters.silence.unwrap_or(SILENCE) })
    }
}

#[derive(Default)]
struct Parameters {
    passed_on: BTreeMap<String, String>,
    silence: Option<Duration>,
    trusts_system_roots: bool,
    wants_channel_binding: bool,
}

impl Parameters {
    fn add(&mut self, key: &str, value: &str) -> Result<(), String> {
        let is_in = |list: &str| list.split_whitespace().any(|known| known == key);
        match (key, value) {
            ("connect_timeout", _) => {
                let seconds: i32 = value.parse().map_err(|_| "its connect_timeout is no number")?;
                // To libpq, zero or less is no limit. The pool's own limit still holds.
                let seconds = u64::try_from(seconds).ok().filter(|seconds| *seconds > 0);
                self.silence = Some(Duration::from_secs(seconds.unwrap_or(3600)));
            }
            ("channel_binding", "require") => self.wants_channel_binding = true,
            ("channel_binding" | "gssencmode", "prefer" | "disable") | ("schema", "public") => {}
            ("sslrootcert", "system") => self.trusts_system_roots = true,
            ("ssl", "true" | "1" | "require") => {
                self.passed_on.entry("sslmode".into()).or_insert("require".into());
            }
            ("sslmode", "no-verify") => self.pass_on(key, "require"),
            ("ssl-mode" | "ssl-cert" | "ssl-key", _) => self.pass_on(&key.replace('-', ""), value),
            ("ssl-root-cert" | "ssl-ca", _) => self.pass_on("sslrootcert", value),
            // A second `options` adds to the first.
            ("options", _) if self.passed_on.contains_key(key) => {
                self.pass_on(key, &format!("{} {value}", self.passed_on[key]));
            }
            ("channel_binding" | "gssencmode" | "schema" | "ssl", _) => {
                return Err(format!("that value of {key} is not supported"));
            }
            _ if is_in(PASSED_ON) => self.pass_on(key, value),
            _ if is_in(IGNORED) => {}
            _ => return Err(format!("it has a parameter other than {PASSED_ON} connect_timeout")),
        }
        Ok(())
    }

    fn pass_on(&mut self, key: &str, value: &str) {
        self.passed_on.insert(key.to_owned(), value.to_owned());
    }

    /// The driver has no channel binding, which keeps out a server that stands in between.
    /// Checking the certificate does the same, so that takes its place.
    fn settle_tls(&mut self, host: &str) {
        let named = self.passed_on.get("hostaddr").or(self.passed_on.get("host"));
        let is_exposed = !is_this_machine(named.map_or(host, String::as_str));
        let is_checked = self.passed_on.get("sslmode").is_some_and(|mode| mode == "verify-ca");
        if !is_checked && (self.trusts_system_roots || (self.wants_channel_binding && is_exposed)) {
            self.pass_on("sslmode", "verify-full");
        }
    }
}

fn is_this_machine(host: &str) -> bool {
    let is_socket = host.starts_with('/') || host.to_ascii_lowercase().starts_with("%2f");
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    is_socket || host == "localhost" || address.is_ok_and(|address| address.is_loopback())
}

/// The URL without its password and parameters.
impl fmt::Display for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut url = self.url.clone();
        url.set_query(None);
        // This fails only for a URL with no host, which has no password either.
        let _ = url.set_password(None);
        url.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_parameters_of_hosted_databases_are_put_in_the_drivers_words() {
        for (pasted, passed_on) in [
            ("db.example/x?sslmode=require&channel_binding=require", "sslmode=verify-full"),
            ("db.example/x?channel_binding=require&sslmode=verify-ca", "sslmode=verify-ca"),
            ("127.0.0.1/x?sslmode=require&channel_binding=require", "sslmode=require"),
            ("localhost/x?channel_binding=require&host=db", "host=db&sslmode=verify-full"),
            ("db.example/x?sslrootcert=system", "sslmode=verify-full"),
            ("db.example/x?ssl=true&pgbouncer=true&schema=public", "sslmode=require"),
            ("db.example/x?ssl-mode=verify-full&ssl=true", "sslmode=verify-full"),
            ("db.example/x?target_session_attrs=read-write&connect_timeout=10", ""),
        ] {
            let server = Server::read(&format!("postgresql://ada@{pasted}")).unwrap();
            assert_eq!(server.url.query(), Some(passed_on), "{pasted}");
        }
        let patient = Server::read("postgres://db.example/x?connect_timeout=10").unwrap();
        assert_eq!(patient.silence, Duration::from_secs(10));
        assert!(Server::read("postgres://db.example/x?gssencmode=require").is_err());
    }
}
