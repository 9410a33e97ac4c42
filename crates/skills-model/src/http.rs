//! What the two HTTP clients share.

use std::error::Error;

/// Installs `ring` as the process's `rustls` provider, unless there is one already.
#[allow(deprecated, reason = "`aws-lc` adds post-quantum key exchange, and a long C build")]
pub(crate) fn prepare_tls() {
    rustls::crypto::ring::default_provider().install_default().ok();
}

/// The innermost cause, which is the one that says "connection refused".
pub(crate) fn root_cause(mut error: &dyn Error) -> String {
    while let Some(source) = error.source() {
        error = source;
    }
    error.to_string()
}
