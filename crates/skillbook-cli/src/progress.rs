//! Shows on a terminal that a slow step is under way. Elsewhere these draw nothing.

use std::{fmt::Write, time::Duration};

use indicatif::{ProgressBar, ProgressFinish, ProgressState, ProgressStyle};

/// A step that is over sooner shows nothing.
const NOTICEABLE: Duration = Duration::from_millis(400);

/// Awaits `work` under a line that counts the seconds.
pub(crate) async fn during<T>(title: &'static str, work: impl Future<Output = T>) -> T {
    let line = move |state: &ProgressState, out: &mut dyn Write| {
        if state.elapsed() > NOTICEABLE {
            let _ = write!(out, "{title}… {}s", state.elapsed().as_secs());
        }
    };
    let spinner = bar("{line}", None);
    spinner.set_style(spinner.style().with_key("line", line));
    if !spinner.is_hidden() {
        spinner.enable_steady_tick(NOTICEABLE / 2);
    }
    work.await
}

/// A bar in one of `indicatif`'s templates, which vanishes when it is dropped.
pub(crate) fn bar(template: &str, total: Option<u64>) -> ProgressBar {
    let bar = total.map_or_else(ProgressBar::no_length, ProgressBar::new);
    if let Ok(style) = ProgressStyle::with_template(template) {
        bar.set_style(style);
    }
    bar.with_finish(ProgressFinish::AndClear)
}
