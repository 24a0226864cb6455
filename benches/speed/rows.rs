//! What is measured, and the most that each row should take.

use crate::clusters::{Format, Size};
use crate::logs::{Form, Mix};

pub const GB: usize = 1000;
/// About 200 MB as indented JSON.
const MOSTLY_PODS: Size = Size { model: "coredns", nodes: 200, workloads: 540, pods_each: 30 };
/// The most that Kubernetes supports.
const LARGEST_CLUSTER: Size = Size { model: "coredns", nodes: 5000, workloads: 5000, pods_each: 30 };
const MANY_WORKLOADS: Size = Size { model: "argocd-redis", nodes: 10, workloads: 20_000, pods_each: 0 };

#[derive(Clone, Copy)]
pub enum Work {
    // Beside `rg -c`.
    Log(Mix, Form, usize),
    Piped(usize),
    Audit(usize),
    RepeatedAudit(usize),
    Dump(Size, Format),
    Logs(usize),
    Ordinary,
    /// Beside `gzip -dc`.
    Gzip,
    // Beside the same work on a tenth of the input.
    Collected(Size),
    NewImages(Command, Size),
    NewEnum(Command, usize),
    // A command that takes many runs, beside `check` of them.
    SeriesOfLogs(&'static str, usize),
    SeriesOfClusters(&'static str, usize),
    // Alone.
    MustGather(usize),
    Folder,
    AcceptServices(usize),
    AcceptRuns(usize),
    Patterns(usize),
}

/// A command that compares an old input with a new one.
#[derive(Clone, Copy)]
pub enum Command {
    Check,
    Accept,
    Notes,
}

#[derive(Clone, Copy)]
pub enum Time {
    Any,
    /// As a multiple of what it is measured beside.
    Times(u32),
    Millis(u64),
}

pub struct Row {
    pub name: &'static str,
    pub work: Work,
    pub time: Time,
    pub mebibytes: Option<u64>,
}

pub fn all() -> Vec<Row> {
    use Command::{Accept, Check, Notes};
    use Time::{Any, Millis, Times};
    use Work::*;

    let rows = [
        ("text, 1 GB", Log(Mix::Steady, Form::Text, GB), Times(3), Some(64)),
        ("busy text, 1 GB", Log(Mix::Busy, Form::Text, GB), Times(3), Some(64)),
        ("text that never repeats, 1 GB", Log(Mix::Varied, Form::Text, GB), Any, Some(64)),
        ("text from a pipe, 1 GB", Piped(GB), Any, Some(64)),
        ("`-v=4`, 1 GB", Log(Mix::Verbose, Form::Text, GB), Times(2), Some(64)),
        ("CRI, 1 GB", Log(Mix::Steady, Form::Cri, GB), Times(3), Some(64)),
        ("Docker json-file, 1 GB", Log(Mix::Steady, Form::Docker, GB), Times(6), Some(64)),
        ("JSON logging, 1 GB", Log(Mix::Steady, Form::JsonLogging, GB), Times(6), Some(64)),
        ("JSON logging that never repeats, 1 GB", Log(Mix::Varied, Form::JsonLogging, GB), Any, Some(64)),
        ("JSON array, 1 GB", Log(Mix::Steady, Form::JsonArray, GB), Times(15), Some(64)),
        ("CSV, 1 GB", Log(Mix::Steady, Form::Csv, GB), Times(15), Some(64)),
        ("gzipped text, 1 GB", Gzip, Times(1), Some(64)),
        ("audit log, mostly reads, 1 GB", Audit(GB), Times(6), Some(128)),
        ("audit log, mostly writes, 1 GB", RepeatedAudit(GB), Times(8), Some(128)),
        ("dump, 200 MB of JSON", Dump(MOSTLY_PODS, Format::Json), Times(15), Some(128)),
        ("dump, the same as YAML", Dump(MOSTLY_PODS, Format::Yaml), Times(120), Some(128)),
        ("must-gather, 40 MB of YAML", MustGather(40), Any, None),
        ("5,000 nodes and 150,000 pods", Collected(LARGEST_CLUSTER), Times(12), Some(512)),
        ("`check` of 20,000 workloads", NewImages(Check, MANY_WORKLOADS), Times(12), Some(512)),
        ("`accept` of 20,000 workloads", NewImages(Accept, MANY_WORKLOADS), Times(12), Some(512)),
        ("`notes` of 20,000 workloads", NewImages(Notes, MANY_WORKLOADS), Times(12), Some(512)),
        ("`check` of an `enum` of 30,000", NewEnum(Check, 30_000), Times(12), Some(512)),
        ("`accept` of an `enum` of 30,000", NewEnum(Accept, 30_000), Times(12), Some(512)),
        ("`notes` of an `enum` of 30,000", NewEnum(Notes, 30_000), Times(12), Some(512)),
        ("`fleet` of 200 clusters", SeriesOfClusters("fleet", 200), Times(2), Some(512)),
        ("`trend` of 200 clusters", SeriesOfClusters("trend", 200), Times(2), Some(512)),
        ("one ordinary log", Ordinary, Times(2), None),
        ("one run's folder, with settings", Folder, Millis(100), None),
        ("`check` of 10,000 logs", Logs(10_000), Times(5), Some(256)),
        ("`trend` of 10,000 logs", SeriesOfLogs("trend", 10_000), Times(2), None),
        ("`fleet` of 10,000 logs", SeriesOfLogs("fleet", 10_000), Times(2), None),
        ("`accept` of 2,000 new services", AcceptServices(2000), Millis(1000), None),
        ("`accept` of 3,000 runs", AcceptRuns(3000), Millis(1000), None),
        ("5,000 patterns against 5,000 services", Patterns(5000), Millis(1000), None),
    ];
    rows.into_iter().map(|(name, work, time, mebibytes)| Row { name, work, time, mebibytes }).collect()
}
