//! Times bootdiff beside ripgrep on generated inputs, and prints a Markdown table.
//!
//! `cargo bench --bench speed [-- WORD]` runs the rows whose name has that word. It needs `rg`, `gzip`
//! and 13 GB of disk under `target/tmp`.

mod files;
mod logs;
mod measure;
mod platform;

use std::fs;
use std::io;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use files::{cached, project};
use logs::{Form, Mix, PATTERN};
use measure::Job;

const BOOTDIFF: &str = env!("CARGO_BIN_EXE_bootdiff");
const BASELINE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/baselines/kubeadm.yaml");
const GB: usize = 1000;

#[derive(Clone, Copy)]
enum Work {
    Log(Mix, Form, usize),
    Piped(usize),
    Gzip,
    Audit(usize),
    Dump(usize),
    Fleet(usize),
    /// A command that takes many runs, beside `check`.
    Series(&'static str),
    Ordinary,
    Folder,
    AcceptServices(usize),
    AcceptRuns(usize),
    Patterns(usize),
}

/// The most that a row should take.
#[derive(Clone, Copy)]
enum Target {
    None,
    /// As a multiple of what it is measured beside.
    Times(u32),
    Millis(u64),
}

const ROWS: &[(&str, Work, Target)] = &[
    ("text, 100 MB", Work::Log(Mix::Steady, Form::Text, 100), Target::None),
    ("text, 1 GB", Work::Log(Mix::Steady, Form::Text, GB), Target::Times(3)),
    ("busy text, 1 GB", Work::Log(Mix::Busy, Form::Text, GB), Target::Times(3)),
    ("text that never repeats, 1 GB", Work::Log(Mix::Varied, Form::Text, GB), Target::None),
    ("text from a pipe, 1 GB", Work::Piped(GB), Target::None),
    ("`-v=4`, 1 GB", Work::Log(Mix::Verbose, Form::Text, GB), Target::Times(2)),
    ("CRI, 1 GB", Work::Log(Mix::Steady, Form::Cri, GB), Target::Times(3)),
    ("Docker json-file, 1 GB", Work::Log(Mix::Steady, Form::Docker, GB), Target::Times(6)),
    ("JSON logging, 1 GB", Work::Log(Mix::Steady, Form::JsonLogging, GB), Target::Times(6)),
    ("JSON logging that never repeats, 1 GB", Work::Log(Mix::Varied, Form::JsonLogging, GB), Target::None),
    ("JSON array, 1 GB", Work::Log(Mix::Steady, Form::JsonArray, GB), Target::Times(15)),
    ("CSV, 1 GB", Work::Log(Mix::Steady, Form::Csv, GB), Target::Times(15)),
    ("gzip of the 1 GB text, beside `gzip -dc`", Work::Gzip, Target::Times(1)),
    ("audit log, 100 MB", Work::Audit(100), Target::None),
    ("audit log, 1 GB", Work::Audit(GB), Target::Times(6)),
    ("dump, 40 MB of YAML", Work::Dump(40), Target::None),
    ("dump, 400 MB of YAML", Work::Dump(400), Target::None),
    ("one ordinary log", Work::Ordinary, Target::Times(2)),
    ("one run's folder: log, audit log and dumps", Work::Folder, Target::Millis(50)),
    ("1,000 logs of 40 kB", Work::Fleet(1000), Target::None),
    ("10,000 logs of 40 kB", Work::Fleet(10_000), Target::Times(5)),
    ("`trend` of 10,000 logs, beside `check`", Work::Series("trend"), Target::Times(2)),
    ("`fleet` of 10,000 logs, beside `check`", Work::Series("fleet"), Target::Times(2)),
    ("`accept` of 2,000 new services", Work::AcceptServices(2000), Target::Millis(1000)),
    ("`accept` of 3,000 runs", Work::AcceptRuns(3000), Target::Millis(1000)),
    ("5,000 patterns against 5,000 services", Work::Patterns(5000), Target::Millis(1000)),
];

fn job(words: &[&str], input: &Path) -> Job {
    let words = words.iter().map(|&word| word.to_owned()).chain([input.display().to_string()]);
    Job { words: words.collect(), ..Job::default() }
}

fn check(baseline: &str, input: &Path) -> Job {
    job(&[BOOTDIFF, "check", "-b", baseline], input)
}

fn search(pattern: &str, input: &Path) -> Job {
    job(&["rg", "--no-ignore", "-c", pattern], input)
}

/// A baseline learned from the recorded runs' logs, audit logs and dumps.
fn platform_baseline() -> io::Result<String> {
    let path = format!("{}/platform.yaml", env!("CARGO_TARGET_TMPDIR"));
    let runs = (1..=3).map(|number| project(&format!("tests/fixtures/platform/healthy-{number}")));
    Command::new(BOOTDIFF).args(["learn", "--force", "-o", &path]).args(runs).output()?;
    Ok(path)
}

fn accept(input: &Path) -> io::Result<Job> {
    let path = input.with_file_name("accepting.yaml");
    let accept = job(&[BOOTDIFF, "accept", "-b", &path.to_string_lossy()], input);
    Ok(Job { edited: Some((path, fs::read_to_string(BASELINE)?)), ..accept })
}

fn with_patterns(count: usize) -> io::Result<String> {
    let write = |path: &Path| {
        let patterns: String = (0..count).map(|number| format!("  - \"*/service-{number}\"\n")).collect();
        fs::write(path, format!("{}\noptional:\n  services:\n{patterns}", fs::read_to_string(BASELINE)?))
    };
    Ok(cached(&format!("patterns-{count}.yaml"), write)?.display().to_string())
}

/// What is measured, and then what it is measured beside.
fn jobs(work: Work) -> io::Result<Vec<Job>> {
    let beside_search = |input: &Path| vec![check(BASELINE, input), search(PATTERN, input)];
    Ok(match work {
        Work::Log(mix, form, megabytes) => beside_search(&logs::log(mix, form, megabytes)?),
        Work::Piped(megabytes) => {
            let log = logs::log(Mix::Steady, Form::Text, megabytes)?;
            beside_search(Path::new("-"))
                .into_iter()
                .map(|job| Job { piped: Some(log.clone()), ..job })
                .collect()
        }
        Work::Gzip => vec![check(BASELINE, &logs::gzipped(GB)?), job(&["gzip", "-dc"], &logs::gzipped(GB)?)],
        Work::Audit(megabytes) => {
            let log = platform::audit_log(megabytes)?;
            vec![check(&platform_baseline()?, &log), search("ResponseComplete", &log)]
        }
        Work::Dump(megabytes) => vec![check(&platform_baseline()?, &platform::dump(megabytes)?)],
        Work::Fleet(count) => beside_search(&logs::fleet(count)?),
        Work::Series(command) => {
            let fleet = logs::fleet(10_000)?;
            vec![job(&[BOOTDIFF, command], &fleet), check(BASELINE, &fleet)]
        }
        Work::Ordinary => beside_search(&project("tests/fixtures/lab/healthy-6.log")),
        Work::Folder => vec![check(&platform_baseline()?, &project("tests/fixtures/platform/pods-unready"))],
        Work::AcceptServices(count) => vec![accept(&logs::with_services(count)?)?],
        Work::AcceptRuns(count) => vec![accept(&logs::fleet(count)?)?],
        Work::Patterns(count) => vec![check(&with_patterns(count)?, &logs::with_services(count)?)],
    })
}

fn time(time: Duration) -> String {
    match time.as_secs_f64() {
        seconds @ 1.0.. => format!("{seconds:.2} s"),
        seconds => format!("{:.0} ms", seconds * 1e3),
    }
}

fn row(name: &str, work: Work, target: Target) -> io::Result<String> {
    let costs = measure::median(&jobs(work)?)?;
    let (ours, theirs) = (&costs[0], costs.get(1).map(|cost| cost.wall));
    let (target, limit) = match target {
        Target::None => (String::new(), None),
        Target::Times(factor) => (format!("{factor}×"), theirs.map(|theirs| theirs * factor)),
        Target::Millis(millis) => (time(Duration::from_millis(millis)), Some(Duration::from_millis(millis))),
    };
    let cells = [
        name.to_owned(),
        time(ours.wall),
        time(ours.cpu),
        theirs.map(time).unwrap_or_default(),
        theirs.map(|theirs| format!("{:.1}×", ours.wall.div_duration_f64(theirs))).unwrap_or_default(),
        target + if limit.is_some_and(|limit| ours.wall > limit) { ", missed" } else { "" },
        format!("{} MiB", ours.memory >> 20),
    ];
    Ok(format!("| {} |", cells.join(" | ")))
}

fn main() -> io::Result<()> {
    let wanted: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with("--")).collect();
    println!("| Input | Wall time | CPU time | `rg -c` | Ratio | Target | Peak memory |");
    println!("{}|", "| --- ".repeat(7));
    let mut outcome = Ok(());
    for &(name, work, target) in ROWS {
        if wanted.is_empty() || wanted.iter().any(|word| name.contains(word)) {
            match row(name, work, target) {
                Ok(row) => println!("{row}"),
                Err(error) => {
                    eprintln!("{name}: {error}");
                    outcome = Err(io::Error::other("some rows failed"));
                }
            }
        }
    }
    outcome
}
