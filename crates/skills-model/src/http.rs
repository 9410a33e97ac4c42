//! What the two HTTP clients share.

use std::{error::Error, net::IpAddr, time::Duration};

use jiff::fmt::rfc2822::DateTimeParser;
use reqwest::{
    Url,
    header::{DATE, HeaderMap, RETRY_AFTER},
};

/// Installs `ring` as the process's `rustls` provider, unless there is one already.
#[allow(deprecated, reason = "`aws-lc` adds post-quantum key exchange, and a long C build")]
pub(crate) fn prepare_tls() {
    rustls::crypto::ring::default_provider().install_default().ok();
}

/// Whether `url` is on this machine. A proxy would take that for its own, so it gets no such request.
pub(crate) fn is_local(url: &str) -> bool {
    let Ok(url) = Url::parse(url) else { return false };
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

/// The innermost cause, which is the one that says "connection refused".
pub(crate) fn root_cause(mut error: &dyn Error) -> String {
    while let Some(source) = error.source() {
        error = source;
    }
    error.to_string()
}

/// Reads `Retry-After`. A date counts from the server's own `Date`, so our clock plays no part.
pub(crate) fn asked_wait(headers: &HeaderMap) -> Option<Duration> {
    let asked = headers.get(RETRY_AFTER)?.to_str().ok()?;
    if let Ok(seconds) = asked.parse() {
        return Duration::try_from_secs_f64(seconds).ok();
    }
    let parser = DateTimeParser::new();
    let now = parser.parse_timestamp(headers.get(DATE)?).ok()?;
    let wait = parser.parse_timestamp(asked).ok()?.duration_since(now);
    Some(wait.try_into().unwrap_or_default())
}
