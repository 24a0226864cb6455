//! Runs commands in turn, and takes the median of their times.

use std::fs;
use std::io;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use wait4::Wait4;

/// Rounds go on until there are at least this many, and they have taken this long.
const LEAST_ROUNDS: usize = 3;
const LEAST_TIME: Duration = Duration::from_secs(3);

#[derive(Default)]
pub struct Job {
    pub words: Vec<String>,
    /// A file that `cat` sends to it.
    pub piped: Option<PathBuf>,
    /// A file that it edits, and what that holds before each round.
    pub edited: Option<(PathBuf, String)>,
}

pub struct Cost {
    pub wall: Duration,
    /// At its peak, in bytes.
    pub memory: u64,
}

impl Job {
    pub fn run(&self) -> io::Result<Cost> {
        if let Some((path, text)) = &self.edited {
            fs::write(path, text)?;
        }
        let began = Instant::now();
        let cat = |path| Command::new("cat").arg(path).stdout(Stdio::piped()).spawn();
        let mut cat = self.piped.as_ref().map(cat).transpose()?;
        let stdin = cat.as_mut().and_then(|cat| cat.stdout.take()).map_or_else(Stdio::null, Stdio::from);
        // Output is read, so that no tool can skip work; only gzip's gigabyte is thrown away.
        let stdout = if self.words[0] == "gzip" { Stdio::null() } else { Stdio::piped() };
        let mut child = Command::new(&self.words[0])
            .args(&self.words[1..])
            .stdin(stdin)
            .stdout(stdout)
            .stderr(Stdio::null())
            .spawn()?;
        child.stdout.take().map(|mut out| io::copy(&mut out, &mut io::sink())).transpose()?;
        let ended = child.wait4()?;
        cat.map(|mut cat| cat.wait()).transpose()?;
        match ended.status.code() {
            Some(0 | 1) => Ok(Cost { wall: began.elapsed(), memory: ended.rusage.maxrss }),
            _ => Err(io::Error::other(format!("`{}` ended with {}", self.words.join(" "), ended.status))),
        }
    }
}

/// The jobs take turns, so that a busy moment costs each alike. The last runs once before, to fill the cache.
pub fn median(jobs: &[Job]) -> io::Result<Vec<Cost>> {
    jobs.last().map(Job::run).transpose()?;
    let (began, mut rounds) = (Instant::now(), Vec::new());
    while rounds.len() < LEAST_ROUNDS || began.elapsed() < LEAST_TIME {
        rounds.push(jobs.iter().map(Job::run).collect::<io::Result<Vec<_>>>()?);
    }
    let cost = |job: usize| {
        let mut times: Vec<_> = rounds.iter().map(|round| round[job].wall).collect();
        times.sort();
        let memory = rounds.iter().map(|round| round[job].memory).max().unwrap_or_default();
        Cost { wall: times[times.len() / 2], memory }
    };
    Ok((0..jobs.len()).map(cost).collect())
}
