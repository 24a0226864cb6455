//! Times `bootdiff check` beside ripgrep on generated logs, and prints a Markdown table.
//!
//! `cargo bench --bench speed [-- WORD]` runs the rows whose name has that word. It needs `rg`, `gzip`
//! and 8 GB of disk under `target/tmp`.

mod inputs;

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use inputs::{Form, PATTERN};
use wait4::Wait4;

const BOOTDIFF: &str = env!("CARGO_BIN_EXE_bootdiff");
const BASELINE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/baselines/kubeadm.yaml");

enum Input {
    Log(Form, usize),
    /// The text log, through `cat`.
    Piped(usize),
    Fleet(usize),
    Ordinary,
}

const ROWS: [(&str, Input); 12] = [
    ("text, 100 MB", Input::Log(Form::Text, 100)),
    ("text, 1 GB", Input::Log(Form::Text, 1000)),
    ("text from a pipe, 100 MB", Input::Piped(100)),
    ("text from a pipe, 1 GB", Input::Piped(1000)),
    ("`-v=4`, 1 GB", Input::Log(Form::Verbose, 1000)),
    ("CRI, 1 GB", Input::Log(Form::Cri, 1000)),
    ("Docker json-file, 1 GB", Input::Log(Form::Docker, 1000)),
    ("JSON logging, 1 GB", Input::Log(Form::JsonLogging, 1000)),
    ("gzip of the 1 GB text, beside `gzip -dc`", Input::Log(Form::Gzip, 1000)),
    ("1,000 logs of 40 kB", Input::Fleet(1000)),
    ("10,000 logs of 40 kB", Input::Fleet(10_000)),
    ("one ordinary log", Input::Ordinary),
];

/// A command's wall time and peak memory in bytes.
fn measure(words: &[&str], piped: Option<&Path>) -> io::Result<(Duration, u64)> {
    let began = Instant::now();
    let mut cat =
        piped.map(|path| Command::new("cat").arg(path).stdout(Stdio::piped()).spawn()).transpose()?;
    let stdin = cat.as_mut().and_then(|cat| cat.stdout.take()).map_or_else(Stdio::null, Stdio::from);
    // Output is read, so that no tool can skip work; only gzip's gigabyte is thrown away.
    let mut child = Command::new(words[0])
        .args(&words[1..])
        .stdin(stdin)
        .stdout(if words[0] == "gzip" { Stdio::null() } else { Stdio::piped() })
        .spawn()?;
    child.stdout.take().map(|mut out| io::copy(&mut out, &mut io::sink())).transpose()?;
    let ended = child.wait4()?;
    cat.map(|mut cat| cat.wait()).transpose()?;
    match ended.status.code() {
        Some(0 | 1) => Ok((began.elapsed(), ended.rusage.maxrss)),
        _ => Err(io::Error::other(format!("{words:?} ended with {}", ended.status))),
    }
}

fn row(name: &str, input: &Input) -> io::Result<()> {
    let path: PathBuf = match *input {
        Input::Log(form, megabytes) => inputs::log(form, megabytes)?,
        Input::Piped(megabytes) => inputs::log(Form::Text, megabytes)?,
        Input::Fleet(count) => inputs::fleet(count)?,
        Input::Ordinary => inputs::fixture("lab/healthy-6.log"),
    };
    let piped = matches!(input, Input::Piped(_)).then_some(path.as_path());
    let file = if piped.is_some() { "-".into() } else { path.to_string_lossy() };
    let is_gzip = matches!(input, Input::Log(Form::Gzip, _));
    let pipeline =
        format!("rg -oI{} --no-ignore '({PATTERN}).*' \"$0\" | sort -u", if is_gzip { "z" } else { "" });
    let commands = [
        vec![BOOTDIFF, "check", "-b", BASELINE, &file],
        if is_gzip { vec!["gzip", "-dc", &file] } else { vec!["rg", "--no-ignore", "-c", PATTERN, &file] },
        vec!["sh", "-c", &pipeline, &file],
    ];

    // The commands take turns, so that a busy moment costs each alike. The first round fills the cache.
    let rounds = if matches!(input, Input::Ordinary) { 201 } else { 5 };
    let (mut times, mut memory) = ([const { Vec::new() }; 3], 0);
    for round in 0..=rounds {
        for (index, command) in commands.iter().enumerate() {
            let (time, peak) = measure(command, piped)?;
            times[index].extend((round > 0).then_some(time));
            memory = if index == 0 { memory.max(peak) } else { memory };
        }
    }
    let [ours, theirs, sorted] = times.map(|mut times| {
        times.sort();
        times[times.len() / 2].as_secs_f64() * 1e3
    });
    println!(
        "| {name} | {ours:.1} ms | {theirs:.1} ms | {:.2}× | {sorted:.1} ms | {:.0} MiB |",
        ours / theirs,
        memory as f64 / f64::from(1 << 20)
    );
    Ok(())
}

fn main() -> io::Result<()> {
    let wanted: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with("--")).collect();
    println!(
        "| Input | bootdiff | `rg -c` | Ratio | `rg -o \\| sort -u` | Peak memory |\n| --- | --- | --- | --- | --- | --- |"
    );
    let mut rows =
        ROWS.iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|word| name.contains(word)));
    rows.try_for_each(|(name, input)| row(name, input))
}
