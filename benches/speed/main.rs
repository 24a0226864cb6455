//! Times bootdiff on generated inputs, and prints a Markdown table.
//!
//! `cargo bench --bench speed [-- WORD]` runs the rows whose name has that word. It needs `rg`, `gzip`
//! and 14 GB of disk under `target/tmp`.

mod clusters;
mod files;
mod jobs;
mod logs;
mod measure;
mod platform;
mod rows;

use std::io;
use std::time::Duration;

use rows::{Row, Time};

fn duration(time: Duration) -> String {
    match time.as_secs_f64() {
        seconds @ 1.0.. => format!("{seconds:.2} s"),
        seconds => format!("{:.0} ms", seconds * 1e3),
    }
}

/// As `3.2× (3×, missed)`.
fn with_target(figure: String, target: String, is_missed: bool) -> String {
    format!("{figure} ({target}{})", if is_missed { ", missed" } else { "" })
}

fn measured(row: &Row) -> io::Result<String> {
    let costs = measure::median(&jobs::for_work(row.work)?)?;
    let (ours, other) = (&costs[0], costs.get(1));
    let ratio = other.map(|other| ours.wall.div_duration_f64(other.wall));
    let mut wall = duration(ours.wall);
    let mut times = ratio.map(|ratio| format!("{ratio:.1}×")).unwrap_or_default();
    match row.time {
        Time::Any => {}
        Time::Times(most) => times = with_target(times, format!("{most}×"), ratio > Some(most.into())),
        Time::Millis(most) => {
            let most = Duration::from_millis(most);
            wall = with_target(wall, duration(most), ours.wall > most);
        }
    }
    let mebibytes = ours.memory >> 20;
    let memory = match row.mebibytes {
        Some(most) => with_target(mebibytes.to_string(), most.to_string(), mebibytes > most),
        None => mebibytes.to_string(),
    };
    let beside = other.map(|other| duration(other.wall)).unwrap_or_default();
    Ok(format!("| {} | {wall} | {beside} | {times} | {memory} |", row.name))
}

fn main() -> io::Result<()> {
    let words: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with("--")).collect();
    let is_wanted = |row: &Row| words.is_empty() || words.iter().any(|word| row.name.contains(word));
    println!("| Work | Time | Beside | Ratio | MiB |\n|---|---|---|---|---|");
    let mut outcome = Ok(());
    for row in rows::all().into_iter().filter(is_wanted) {
        match measured(&row) {
            Ok(line) => println!("{line}"),
            Err(error) => {
                eprintln!("{}: {error}", row.name);
                outcome = Err(io::Error::other("some rows failed"));
            }
        }
    }
    outcome
}
