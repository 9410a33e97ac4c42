//! Prints the rows of one measurement as Markdown.

use std::time::Duration;

use crate::measure::Row;

pub(crate) fn print(
    title: &str,
    rows: &[Row],
    peak_bytes: u64,
    before: Option<&(usize, Vec<Row>)>,
) {
    let growth = before.map_or(String::new(), |(size, _)| format!(" Times that at {size} |"));
    println!("\n### {title}\n");
    println!("| Work | Skillbook | Peer | Peer's time | Ratio | Ratio of CPU |{growth}");
    println!("|---|--:|---|--:|--:|--:|{}", if before.is_some() { "--:|" } else { "" });
    for (position, Row { work, peer, ours, theirs }) in rows.iter().enumerate() {
        let growth = before.map_or(String::new(), |(_, rows)| {
            format!(" {:.1} |", ours.wall.div_duration_f64(rows[position].ours.wall))
        });
        println!(
            "| {work} | {} | {peer} | {} | {:.2} | {:.2} |{growth}",
            time(ours.wall),
            time(theirs.wall),
            ours.wall.div_duration_f64(theirs.wall),
            ours.cpu.div_duration_f64(theirs.cpu),
        );
    }
    println!("\nPeak memory of those processes: {:.0} MB.", peak_bytes as f64 / 1e6);
}

fn time(time: Duration) -> String {
    match time.as_secs_f64() {
        seconds @ ..0.001 => format!("{:.0} µs", seconds * 1e6),
        seconds @ ..1.0 => format!("{:.1} ms", seconds * 1e3),
        seconds => format!("{seconds:.2} s"),
    }
}
