//! The commands that a row runs.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use crate::clusters::{self, Format, Size};
use crate::files::{cached, project};
use crate::logs::{self, Form, Mix, PATTERN};
use crate::measure::Job;
use crate::platform;
use crate::rows::{Command, GB, Work};

const BOOTDIFF: &str = env!("CARGO_BIN_EXE_bootdiff");

/// What is measured, and then what it is measured beside.
pub fn for_work(work: Work) -> io::Result<Vec<Job>> {
    let kubeadm = project("baselines/kubeadm.yaml");
    let platform = project("baselines/platform.yaml");
    let log_jobs = |log: &Path| vec![check(&kubeadm, log), search(PATTERN, log)];
    let audit_jobs = |log: &Path| vec![check(&platform, log), search("ResponseComplete", log)];
    Ok(match work {
        Work::Log(mix, form, megabytes) => log_jobs(&logs::log(mix, form, megabytes)?),
        Work::Piped(megabytes) => {
            let log = logs::log(Mix::Steady, Form::Text, megabytes)?;
            log_jobs(Path::new("-")).into_iter().map(|job| Job { piped: Some(log.clone()), ..job }).collect()
        }
        Work::Audit(megabytes) => audit_jobs(&platform::audit_log(megabytes)?),
        Work::RepeatedAudit(megabytes) => audit_jobs(&platform::repeated_audit_log(megabytes)?),
        Work::Dump(size, format) => {
            let dump = clusters::dump(size, format, "1")?;
            vec![check(&learned(&dump)?, &dump), search("CrashLoopBackOff", &dump)]
        }
        Work::Logs(count) => log_jobs(&logs::fleet(count)?),
        Work::Ordinary => log_jobs(&project("tests/fixtures/lab/healthy-6.log")),
        Work::Gzip => {
            vec![check(&kubeadm, &logs::gzipped(GB)?), job(&["gzip", "-dc"], &[&logs::gzipped(GB)?])]
        }
        Work::Collected(size) => {
            let unchanged = |size| {
                let dump = clusters::dump(size, Format::Collected, "1")?;
                compare(Command::Check, &dump, &dump)
            };
            vec![unchanged(size)?, unchanged(size.tenth())?]
        }
        Work::NewImages(command, size) => {
            vec![new_images(command, size)?, new_images(command, size.tenth())?]
        }
        Work::NewEnum(command, count) => {
            let changed = |count| {
                compare(command, &clusters::with_enum(count, 0)?, &clusters::with_enum(count, count / 2)?)
            };
            vec![changed(count)?, changed(count / 10)?]
        }
        Work::SeriesOfLogs(command, count) => series(command, &kubeadm, &logs::fleet(count)?),
        Work::SeriesOfClusters(command, count) => series(command, &platform, &clusters::fleet(count)?),
        Work::MustGather(megabytes) => vec![check(&platform, &platform::dump(megabytes)?)],
        Work::Folder => vec![check(&platform, &project("tests/fixtures/platform/pods-unready"))],
        Work::AcceptServices(count) => vec![accept(&kubeadm, &logs::with_services(count)?)?],
        Work::AcceptRuns(count) => vec![accept(&kubeadm, &logs::fleet(count)?)?],
        Work::Patterns(count) => vec![check(&with_patterns(&kubeadm, count)?, &logs::with_services(count)?)],
    })
}

fn job(words: &[&str], paths: &[&Path]) -> Job {
    let paths = paths.iter().map(|path| path.display().to_string());
    Job { words: words.iter().map(|&word| word.to_owned()).chain(paths).collect(), ..Job::default() }
}

fn check(baseline: &Path, input: &Path) -> Job {
    job(&[BOOTDIFF, "check", "-b"], &[baseline, input])
}

fn search(pattern: &str, input: &Path) -> Job {
    job(&["rg", "--no-ignore", "-c", pattern], &[input])
}

/// Each round edits a fresh copy of the baseline.
fn accept(baseline: &Path, input: &Path) -> io::Result<Job> {
    let copy = input.with_file_name("accepting.yaml");
    let accept = job(&[BOOTDIFF, "accept", "-b"], &[&copy, input]);
    Ok(Job { edited: Some((copy, fs::read_to_string(baseline)?)), ..accept })
}

fn series(command: &str, baseline: &Path, runs: &Path) -> Vec<Job> {
    vec![job(&[BOOTDIFF, command], &[runs]), check(baseline, runs)]
}

fn compare(command: Command, old: &Path, new: &Path) -> io::Result<Job> {
    match command {
        Command::Check => Ok(check(&learned(old)?, new)),
        Command::Accept => accept(&learned(old)?, new),
        Command::Notes => Ok(job(&[BOOTDIFF, "notes"], &[old, new])),
    }
}

/// Every added workload gets a new image.
fn new_images(command: Command, size: Size) -> io::Result<Job> {
    let dump = |tag| clusters::dump(size, Format::Collected, tag);
    compare(command, &dump("1")?, &dump("2")?)
}

/// The baseline is not cached, since another build may learn another.
fn learned(input: &Path) -> io::Result<PathBuf> {
    let baseline = input.with_added_extension("baseline.yaml");
    job(&[BOOTDIFF, "learn", "--force", "-o"], &[&baseline, input]).run().map(|_| baseline)
}

fn with_patterns(baseline: &Path, count: usize) -> io::Result<PathBuf> {
    cached(&format!("patterns-{count}.yaml"), |path| {
        let patterns: String = (0..count).map(|number| format!("  - \"*/service-{number}\"\n")).collect();
        fs::write(path, format!("{}\noptional:\n  services:\n{patterns}", fs::read_to_string(baseline)?))
    })
}
