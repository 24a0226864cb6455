//! A small baseline and a run that meets it, for tests to change one value of.

use std::sync::Arc;
use std::time::Duration;

use super::case::{Case, CompareOptions};
use super::contents::Contents;
use super::detect;
use super::policy::Policy;
use crate::baseline::Baseline;
use crate::model::{
    Apiservers, Cause, Change, Datastore, Expect, Expected, Finding, Health, Kind, Member, Milestone, Object,
    ObjectId, Place, Problem, ProblemKind, RequiredHealth, Run, RunSources, Severity, Sighting, Start, Value,
};

/// The stages end at 2, 12, 32 and 42 seconds.
const BASELINE: &str = "
schema: 1
kubernetes: v1.33.4
service-cidrs: [10.96.0.0/12]
addresses: {kube-system/dns: 10.96.0.10}
admission: {validating: [LimitRanger, Priority, ResourceQuota]}
stages:
- {name: api-server, takes: 2s, apis: [v1, apps/v1]}
- {name: core, takes: 10s, services: [kube-system/dns]}
- {name: certs, takes: 20s, crds: {certs.io/v1: 3..4}, services: [certs/webhook], resources: [issuers.certs.io]}
- {name: shop, takes: 10s, services: [shop/web], resources: [jobs.batch]}
";

const OBJECTS: &str = "
evidence: [log, objects]
objects:
  certs:
    definitions: {issuers.certs.io: {versions: [v1], scope: Namespaced, schema: 0a}}
    workloads: {certs/controller: {type: Deployment, images: ['quay.io/certs:v1'], ready: true}}
  shop:
    workloads: {shop/flaky: {type: Deployment}}
  Kubernetes:
    nodes: {worker: {count: 2..3, ready: true}}
";

pub(super) struct Sample {
    baseline: Baseline,
    run: Run,
}

pub(super) fn secs(seconds: u64) -> Duration {
    Duration::from_secs(seconds)
}

/// A problem that was logged at these seconds.
pub(super) fn problem(kind: ProblemKind, subject: &str, times: &[u64]) -> Problem {
    let sightings = times.iter().map(|&at| Sighting::one(secs(at), 0)).collect();
    Problem { class: Cause::NotReady, ..Problem::new(kind, subject, "connection refused") }
        .seen(Place::default(), sightings)
}

pub(super) fn summaries(findings: Vec<Finding>) -> Vec<(String, Change, Severity)> {
    findings.into_iter().map(|finding| (finding.key.subject, finding.change, finding.severity)).collect()
}

/// A run with all that a baseline requires.
fn typical(baseline: &Baseline) -> Run {
    let Contents { evidence, version, milestones, objects, end, restarts, .. } = baseline.into();
    let start = Start { place: Some(Place::default()), served: Some(secs(2)), ..Start::default() };
    let mut starts = vec![Start { stopped: start.served, ..start.clone() }; restarts.min as usize];
    starts.push(start);
    let object = |(id, expected): (ObjectId, Expected)| {
        let mut object = Object::new(id, Place::default());
        for (field, expect) in Arc::unwrap_or_clone(expected.fields) {
            match expect {
                Expect::Health(health) => {
                    object.health = (health == RequiredHealth::Ready).then_some(Health::Ready)
                }
                Expect::Range(count) => _ = object.fields.insert(field, Value::Count(count.min)),
                other => object.fields.extend(other.value().map(|value| (field, value.clone()))),
            }
        }
        object
    };
    let (derived, settings) = objects.objects.into_iter().map(object).partition(|it| it.id.kind.is_derived());
    Run {
        version: version.map(str::to_owned),
        evidence: evidence.to_vec(),
        feature_gates: baseline.feature_gates.clone().unwrap_or_default(),
        starts: starts.len(),
        apiservers: Apiservers {
            members: vec![Member { name: String::new(), starts }],
            datastore: Datastore::Fresh,
            ..Apiservers::default()
        },
        from_start: true,
        milestones: milestones.into_owned(),
        objects: derived,
        settings,
        sources: RunSources { coverage: objects.coverage, ..RunSources::default() },
        end,
        ..Run::default()
    }
}

impl Sample {
    pub fn healthy() -> Self {
        Self::under("")
    }

    /// With more keys in the baseline.
    pub fn under(yaml: &str) -> Self {
        let baseline = Baseline::from_yaml("sample", &format!("{BASELINE}{yaml}")).unwrap();
        Self { run: typical(&baseline), baseline }
    }

    pub fn with_objects(yaml: &str) -> Self {
        Self::under(&format!("{OBJECTS}{yaml}"))
    }

    pub fn object(self, subject: &str, change: impl FnOnce(&mut Object)) -> Self {
        self.changed(|run| change(run.objects.iter_mut().find(|object| object.id.path() == subject).unwrap()))
    }

    pub fn changed(mut self, change: impl FnOnce(&mut Run)) -> Self {
        change(&mut self.run);
        self.run.milestones.sort_by_key(|milestone| milestone.at);
        self.run.end =
            self.run.milestones.iter().map(|milestone| milestone.at).fold(self.run.end, Duration::max);
        self
    }

    pub fn milestone(self, subject: &str, change: impl FnOnce(&mut Milestone)) -> Self {
        self.changed(|run| {
            change(run.milestones.iter_mut().find(|milestone| milestone.subject == subject).unwrap())
        })
    }

    pub fn without(self, subjects: &[&str]) -> Self {
        self.changed(|run| run.milestones.retain(|milestone| !subjects.contains(&milestone.subject.as_str())))
    }

    pub fn with(self, kind: Kind, subject: &str, at: u64) -> Self {
        self.changed(|run| run.milestones.push(Milestone::new(kind, subject, secs(at))))
    }

    /// Delays every milestone from the second `from` on.
    pub fn delayed(self, from: u64, by: u64) -> Self {
        self.changed(|run| {
            run.milestones
                .iter_mut()
                .filter(|late| late.at >= secs(from))
                .for_each(|late| late.at += secs(by))
        })
    }

    pub fn with_version(self, version: &str) -> Self {
        self.milestone("v1.33.4", |own| own.subject = version.to_owned())
            .changed(|run| run.version = Some(version.to_owned()))
    }

    pub fn with_problem(self, problem: Problem) -> Self {
        self.changed(|run| run.problems.push(problem))
    }

    pub fn last_start(self, change: impl FnOnce(&mut Start)) -> Self {
        self.changed(|run| change(run.apiservers.members[0].starts.last_mut().unwrap()))
    }

    pub fn restarted(self, at: u64) -> Self {
        let start = Start {
            at: secs(at),
            place: Some(Place::default()),
            served: Some(secs(at + 2)),
            ..Start::default()
        };
        self.changed(|run| run.apiservers.members[0].starts.push(start))
    }

    pub fn detect<T>(&self, detector: impl FnOnce(&Case<'_>) -> T) -> T {
        detector(&Case::new(&self.baseline, &(&self.run).into(), Some(&self.run), CompareOptions::default()))
    }

    /// For a detector that also sees the differences.
    pub fn conclude<T>(&self, detector: impl FnOnce(&Case<'_>, &[Finding]) -> T) -> T {
        let policy = Policy::new(&self.baseline, CompareOptions::default().today());
        self.detect(|case| detector(case, &policy.apply(detect::differences(case))))
    }
}
