//! Stands in for `maintenance.rs` in a build without the feature `sqlite`.

use crate::Skillbook;

/// Without a database there is no lock, so no writer is ever stuck.
pub(crate) async fn writer_is_stuck(_: &Skillbook) {
    std::future::pending::<()>().await;
}
