//! One file's change, for a person to read.

use std::time::Duration;

use similar::TextDiff;
use skills_core::{format, text};

use super::FileEdit;
use crate::files::join;

/// After this, a diff is still right, but may be longer than it has to be.
const TIMEOUT: Duration = Duration::from_secs(1);

pub(super) fn unified(folder: &str, edit: &FileEdit) -> String {
    let path = text::one_line(&join(folder, edit.path));
    let label = |side: Option<&[u8]>| if side.is_some() { path.as_str() } else { "/dev/null" };
    let header = format!("--- {}\n+++ {}\n", label(edit.before), label(edit.after));

    let (Some(old), Some(new)) = (as_text(edit.before), as_text(edit.after)) else {
        let size = |side: Option<&[u8]>| side.unwrap_or_default().len();
        return format!("{header}Binary: {} bytes, then {}\n", size(edit.before), size(edit.after));
    };
    let lines = TextDiff::configure().timeout(TIMEOUT).diff_lines(&old, &new);
    header + &text::printable(&lines.unified_diff().to_string())
}

/// A missing file counts as an empty text.
fn as_text(bytes: Option<&[u8]>) -> Option<String> {
    let (text, _) = format::decode(bytes.unwrap_or_default());
    (!text.contains('\0')).then(|| text.into_owned())
}
