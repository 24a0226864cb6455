//! Builds small logs, so that each test shows the one thing that it changes.

use bootdiff::{Baseline, CompareOptions, LearnOptions, ReadOptions, Run, RunReport, Severity};
use jiff::SignedDuration;
use jiff::civil::{DateTime, date};

pub const MUTATING: &str = "NamespaceLifecycle,LimitRanger,NodeRestriction";
pub const VALIDATING: &str = "LimitRanger,PodSecurity,ResourceQuota";

#[derive(Debug, Clone)]
pub struct Record {
    pub at: f64,
    pub level: char,
    pub file: &'static str,
    pub message: String,
}

#[derive(Debug, Clone)]
pub struct Log {
    pub begins: DateTime,
    pub records: Vec<Record>,
}

impl Log {
    pub fn empty() -> Self {
        Self { begins: date(2025, 6, 1).at(10, 0, 0, 0), records: Vec::new() }
    }

    /// A start on an empty etcd, then Cilium by +20s, cert-manager by +31s, and two of our own by +40s and +50s.
    pub fn healthy() -> Self {
        Self::empty()
            .start(0.0)
            .info(2.5, "created PriorityClass system-node-critical with value 2000001000")
            .info(2.6, "Creating default ServiceCIDR with CIDRs: [10.96.0.0/12]")
            .service_at(4.0, "default/kubernetes", "10.96.0.1")
            .service_at(4.5, "kube-system/kube-dns", "10.96.0.10")
            .resource(4.6, "deployments.apps")
            .group(19.8, "cilium.io v2")
            .group(19.9, "cilium.io v2")
            .group(20.0, "cilium.io v2")
            .resource(22.0, "ciliumendpoints.cilium.io")
            .group(30.5, "cert-manager.io v1")
            .service(30.9, "cert-manager/cert-manager")
            .service(31.0, "cert-manager/webhook")
            .group(39.5, "billing.acme.com v1alpha1")
            .service(40.0, "billing-system/ledger")
            .resource(40.5, "jobs.batch")
            .service(50.0, "shop/storefront")
    }

    /// A restart of the healthy cluster.
    pub fn warm() -> Self {
        Self::empty()
            .start(0.0)
            .group(2.1, "cilium.io v2")
            .group(2.1, "cert-manager.io v1")
            .group(2.1, "billing.acme.com v1alpha1")
    }

    pub fn begin(self, at: f64) -> Self {
        self.info(at, "external host was not specified, using 192.0.2.10")
            .info(at + 0.001, "Version: v1.34.3")
    }

    pub fn start(self, at: f64) -> Self {
        let chain = |name: &str, list: &str| {
            format!("Loaded 3 {name} admission controller(s) successfully in the following order: {list}.")
        };
        self.begin(at)
            .info(at + 0.5, &chain("mutating", MUTATING))
            .info(at + 0.6, &chain("validating", VALIDATING))
            .group(at + 1.0, " v1")
            .group(at + 1.1, "apps v1")
            .group(at + 1.2, "batch v1")
            .info(at + 2.0, "Serving securely on [::]:6443")
            .info(at + 2.8, "all system priority classes are created successfully or already exist.")
    }

    pub fn record(mut self, at: f64, level: char, file: &'static str, message: &str) -> Self {
        self.records.push(Record { at, level, file, message: message.to_owned() });
        self.records.sort_by(|a, b| a.at.total_cmp(&b.at));
        self
    }

    pub fn info(self, at: f64, message: &str) -> Self {
        self.record(at, 'I', "server.go", message)
    }

    pub fn error(self, at: f64, message: &str) -> Self {
        self.record(at, 'E', "status.go", message)
    }

    pub fn group(self, at: f64, group_and_version: &str) -> Self {
        self.info(at, &format!("Adding GroupVersion {group_and_version} to ResourceManager"))
    }

    pub fn resource(self, at: f64, resource: &str) -> Self {
        self.info(at, &format!("quota admission added evaluator for: {resource}"))
    }

    pub fn service(self, at: f64, name: &str) -> Self {
        self.service_at(at, name, "10.100.0.RANDOM")
    }

    pub fn service_at(self, at: f64, name: &str, address: &str) -> Self {
        self.info(
            at,
            &format!(r#""allocated clusterIPs" service="{name}" clusterIPs={{"IPv4":"{address}"}}"#),
        )
    }

    pub fn webhook(self, at: f64, failing: &str, cause: &str) -> Self {
        let call = r#"failed calling webhook "guard.acme.com": failed to call webhook: Post "https://guard.policy.svc:443/check""#;
        self.record(
            at,
            'W',
            "dispatcher.go",
            &format!("Failed calling webhook, failing {failing} guard.acme.com: {call}: {cause}"),
        )
    }

    pub fn etcd_dial(self, at: f64, cause: &str) -> Self {
        let peer = r#"{Addr: "192.0.2.21:2379", ServerName: "etcd", }"#;
        let message = format!(
            r#"[core] [Channel #1]grpc: addrConn.createTransport failed to connect to {peer}. Err: connection error: desc = "transport: {cause}""#
        );
        self.record(at, 'W', "logging.go", &message)
    }

    pub fn stop(self, at: f64) -> Self {
        self.info(at, "Shutting down kubernetes service endpoint reconciler")
    }

    pub fn repeat(self, times: impl IntoIterator<Item = u32>, add: impl Fn(Self, f64) -> Self) -> Self {
        times.into_iter().fold(self, |log, at| add(log, at.into()))
    }

    pub fn without(mut self, text: &str) -> Self {
        self.records.retain(|record| !record.message.contains(text));
        self
    }

    pub fn replace(mut self, from: &str, to: &str) -> Self {
        self.records.iter_mut().for_each(|record| record.message = record.message.replace(from, to));
        self
    }

    pub fn between(mut self, from: f64, to: f64) -> Self {
        self.records.retain(|record| (from..=to).contains(&record.at));
        self
    }

    /// Moves the records of one period.
    pub fn shift(mut self, period: std::ops::Range<f64>, by: f64) -> Self {
        self.records
            .iter_mut()
            .filter(|record| period.contains(&record.at))
            .for_each(|record| record.at += by);
        self.records.sort_by(|a, b| a.at.total_cmp(&b.at));
        self
    }

    /// The same bring-up on another day, with other random addresses.
    pub fn on_day(self, day: i8) -> Self {
        Self { begins: date(2025, 6, day).at(10, 0, 0, 0), ..self }
    }

    pub fn time(&self, record: &Record) -> DateTime {
        self.begins + SignedDuration::from_micros((record.at * 1e6).round() as i64)
    }

    pub fn message(&self, record: &Record) -> String {
        record.message.replace("RANDOM", &self.begins.day().to_string())
    }

    /// Each line with the time of its record.
    pub fn lines(&self) -> Vec<(DateTime, String)> {
        let lines = self.records.iter().flat_map(|record| {
            let time = self.time(record);
            let text = format!(
                "{}{}       1 {}:1] {}",
                record.level,
                time.strftime("%m%d %H:%M:%S%.6f"),
                record.file,
                self.message(record)
            );
            text.lines().map(|line| (time, line.to_owned())).collect::<Vec<_>>()
        });
        lines.collect()
    }

    pub fn text(&self) -> String {
        self.lines().into_iter().map(|(_, line)| line + "\n").collect()
    }

    pub fn run(&self) -> Run {
        one_run(self.text().as_bytes())
    }
}

pub fn one_run(bytes: &[u8]) -> Run {
    let mut runs = bootdiff::read_from("test.log", bytes, ReadOptions::default()).unwrap();
    assert_eq!(runs.len(), 1, "{:?}", runs.iter().map(|run| &run.name).collect::<Vec<_>>());
    runs.remove(0)
}

pub fn learn(logs: impl IntoIterator<Item = Log>) -> Baseline {
    let runs: Vec<Run> = logs.into_iter().zip(2..).map(|(log, day)| log.on_day(day).run()).collect();
    let mut options = LearnOptions::default();
    options.name = "golden".to_owned();
    bootdiff::learn(&runs, &options).unwrap().baseline
}

/// Learned from three healthy runs.
pub fn golden() -> Baseline {
    learn(vec![Log::healthy(); 3])
}

pub fn golden_with(more_yaml: &str) -> Baseline {
    Baseline::from_yaml("golden.yaml", &format!("{}{more_yaml}\n", golden().to_yaml())).unwrap()
}

pub fn check(baseline: &Baseline, log: &Log) -> RunReport {
    bootdiff::compare(Some(baseline), &[log.run()], CompareOptions::default()).runs.remove(0)
}

/// `severity type: summary` for each row of at least this severity.
pub fn rows_from(report: &RunReport, least: Severity) -> Vec<String> {
    let rows = report.deviations.iter().filter(|row| row.severity >= least);
    rows.map(|row| format!("{} {}: {}", row.severity, row.kind, row.summary)).collect()
}

pub fn rows(report: &RunReport) -> Vec<String> {
    rows_from(report, Severity::Warning)
}

/// What a run is apart from its name and lines, which differ from form to form.
pub fn essence(run: &Run) -> Vec<String> {
    let milestones = run
        .milestones
        .iter()
        .map(|m| format!("{} {} {:?} ×{} {:?}", m.kind, m.subject, m.at, m.count, m.value));
    let problems =
        run.problems.iter().map(|p| format!("{:?} {} ×{} {}", p.kind, p.subject, p.count, p.cause));
    let whole = format!("{:?} {} {} {}", run.version, run.starts, run.from_start, run.slow_requests.count);
    let mut lines: Vec<_> = milestones.chain(problems).chain([whole]).collect();
    lines.sort();
    lines
}
