//! Reads a cluster through `kubectl`, and makes the files of a run in memory, with no credential in them.
//!
//! `discovery` finds the kinds and lists them, `helm` reads Helm's records, and `logs` picks the containers
//! whose logs are kept. A request that fails costs only its own answer, and is recorded.

mod discovery;
mod helm;
mod kubectl;
mod logs;

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use indicatif::ProgressBar;
use itertools::Itertools;
use rayon::prelude::*;
use serde_json::{Value as Json, json};

use self::discovery::Resource;
pub(crate) use self::kubectl::{Kubectl, KubectlError, Target};
use self::logs::ContainerLog;
use crate::error::Error;
use crate::evidence::{CollectionRecord, ListRequest, NotCollected, SecretValues, redact_object};
use crate::model::ObjectKind;

const PARALLEL_REQUESTS: usize = 8;
/// In a cluster where everything fails, more logs add only time.
const MOST_FAILED_CONTAINERS: usize = 48;

pub(crate) struct Collection {
    /// Each file's name and content.
    pub files: Vec<(String, Vec<u8>)>,
    pub record: CollectionRecord,
    pub object_count: usize,
}

/// Why nothing was collected.
#[derive(Debug, thiserror::Error)]
pub(crate) enum CollectError {
    #[error("{0}")]
    Kubectl(KubectlError),
    #[error("cannot reach it: {0}")]
    Unreachable(String),
    #[error("no kind can be listed in all namespaces: {0}")]
    NothingListed(String),
    #[error("cannot collect it: {0}")]
    Internal(String),
}

impl From<KubectlError> for CollectError {
    fn from(error: KubectlError) -> Self {
        match error {
            KubectlError::NotInstalled | KubectlError::CannotRun(_) | KubectlError::Cancelled => {
                Self::Kubectl(error)
            }
            _ => Self::Unreachable(SecretValues::default().redact_message(&error.to_string())),
        }
    }
}

impl CollectError {
    pub fn about(&self, target: &Target) -> Error {
        Error::log(
            &target.context.as_ref().map_or("the cluster".to_owned(), |it| format!("cluster {it}")),
            self,
        )
    }
}

/// Whether the last lines of failed containers' logs are fetched. They play no part in a verdict.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum FailureLogs {
    Kept,
    Skipped,
}

/// `progress` counts the kinds that are done.
pub(crate) fn collect(
    kubectl: Kubectl<'_>,
    failure_logs: FailureLogs,
    progress: &ProgressBar,
) -> Result<Collection, CollectError> {
    let internal = |error: &dyn std::error::Error| CollectError::Internal(error.to_string());
    let version: Json = kubectl.json(&["version"])?;
    let (resources, discovery_error) = discovery::discover(kubectl)?;
    progress.set_length(resources.len() as u64);

    // Secrets come first, since their data is taken out of everything else.
    let (secret_resources, others): (Vec<_>, Vec<_>) =
        resources.iter().partition(|it| it.kind == ObjectKind::Secret);
    let secret_list = secret_resources.first().map(|&resource| (resource, resource.list(kubectl)));
    let secrets = secret_list.as_ref().and_then(|(_, list)| list.as_deref().ok()).unwrap_or_default();
    let secrets = SecretValues::new(secrets).map_err(|error| internal(&error))?;
    let collector = Collector { kubectl, secrets, failure_logs, progress };

    let mut parts = Vec::from_iter(secret_list.map(|(resource, list)| collector.part(resource, list)));
    let pool = rayon::ThreadPoolBuilder::new().num_threads(PARALLEL_REQUESTS).build();
    pool.map_err(|error| internal(&error))?.install(|| {
        parts.par_extend(others.par_iter().with_max_len(1).map(|it| collector.part(it, it.list(kubectl))));
    });
    if (kubectl.is_cancelled)() {
        return Err(KubectlError::Cancelled.into());
    }

    let mut record = CollectionRecord {
        listed: parts.iter().filter_map(|part| part.listed.clone()).collect(),
        not_collected: parts.iter().flat_map(|part| part.not_collected.clone()).collect(),
    };
    let has_dead_group =
        record.not_collected.iter().any(|it| matches!(it.request, ListRequest::Group { .. }));
    if let Some(error) = discovery_error.filter(|_| !has_dead_group) {
        record.not_collected.push(collector.failure(ListRequest::Discovery, &error));
    }
    if record.listed.is_empty() {
        let reason = record.not_collected.first().map_or("kubectl names none", |it| &it.reason);
        return Err(CollectError::NothingListed(reason.to_owned()));
    }
    Ok(assemble(&version, record, parts))
}

fn assemble(version: &Json, record: CollectionRecord, parts: Vec<CollectedPart>) -> Collection {
    let mut header = json!(record);
    (header["apiVersion"], header["kind"]) = (CollectionRecord::API_VERSION.into(), "Collection".into());
    let header = header.to_string();
    // One object on each line, so that a report's line number leads to it.
    let items = [&header].into_iter().chain(parts.iter().flat_map(|part| &part.objects)).join(",\n");
    let objects = format!("{{\"apiVersion\":\"v1\",\"kind\":\"List\",\"items\":[\n{items}\n]}}\n");
    let mut files = vec![
        ("objects.json.gz".to_owned(), gzip(&objects)),
        ("version.json".to_owned(), format!("{version:#}\n").into_bytes()),
    ];
    let releases = parts.iter().flat_map(|part| &part.releases).collect_vec();
    if !releases.is_empty() {
        files.push(("helm-list.json".to_owned(), format!("{:#}\n", json!(releases)).into_bytes()));
    }
    let object_count = parts.iter().map(|part| part.objects.len()).sum();
    files.extend(parts.into_iter().flat_map(|part| part.apiserver_logs));
    Collection { files, record, object_count }
}

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(text.as_bytes()).and_then(|()| encoder.finish()).expect("writing to memory cannot fail")
}

/// All that was collected for one kind, already redacted.
#[derive(Default)]
struct CollectedPart {
    /// The kind, if it could be listed.
    listed: Option<String>,
    /// The JSON of each object.
    objects: Vec<String>,
    releases: Vec<Json>,
    apiserver_logs: Vec<(String, Vec<u8>)>,
    not_collected: Vec<NotCollected>,
}

struct Collector<'a> {
    kubectl: Kubectl<'a>,
    secrets: SecretValues,
    failure_logs: FailureLogs,
    progress: &'a ProgressBar,
}

impl Collector<'_> {
    fn part(&self, resource: &Resource, list: Result<Vec<Json>, KubectlError>) -> CollectedPart {
        let (mut part, kind) = (CollectedPart::default(), resource.kind.to_string());
        self.progress.inc(1);
        let mut objects = match list {
            Ok(objects) => objects,
            Err(error) => {
                part.not_collected
                    .push(self.failure(ListRequest::List { kind, resource: resource.name.clone() }, &error));
                return part;
            }
        };
        if matches!(resource.kind, ObjectKind::Secret | ObjectKind::ConfigMap) {
            part.releases = helm::rows(&objects);
        }
        objects.iter_mut().for_each(|object| redact_object(object, &self.secrets));
        if resource.kind == ObjectKind::ApiService {
            let dead =
                objects.iter().filter_map(discovery::unavailable_group).unique_by(|(group, _)| group.clone());
            part.not_collected
                .extend(dead.map(|(group, reason)| self.failure(ListRequest::Group { group }, &reason)));
        } else if resource.kind == ObjectKind::Pod {
            self.add_apiserver_logs(&objects, &mut part);
            if self.failure_logs == FailureLogs::Kept {
                self.add_failure_logs(&mut objects, &mut part);
            }
        }
        CollectedPart { listed: Some(kind), objects: objects.iter().map(Json::to_string).collect(), ..part }
    }

    fn add_apiserver_logs(&self, pods: &[Json], part: &mut CollectedPart) {
        for log in pods.iter().flat_map(ContainerLog::for_apiserver) {
            match log.fetch(self.kubectl, &[]) {
                Ok(text) if text.trim().is_empty() => {}
                Ok(text) => part
                    .apiserver_logs
                    .push((log.file_name(), gzip(&self.secrets.redact_apiserver_log(&text)))),
                Err(error) => part.not_collected.push(self.failure(log.request(), &error)),
            }
        }
    }

    /// The lines go in the container's status, where they cannot be taken for an apiserver's log.
    fn add_failure_logs(&self, pods: &mut [Json], part: &mut CollectedPart) {
        let failures = pods.iter().enumerate().flat_map(|(index, pod)| {
            ContainerLog::for_failures(pod).into_iter().map(move |(status, log)| (index, status, log))
        });
        let failures = failures.collect_vec();
        let fetched: Vec<_> = (failures.par_iter().take(MOST_FAILED_CONTAINERS))
            .map(|(.., log)| log.last_lines(self.kubectl, &self.secrets).map_err(|error| error.to_string()))
            .collect();
        let too_many = Err(format!("the logs of {MOST_FAILED_CONTAINERS} other containers were asked for"));
        for (number, (index, status, log)) in failures.iter().enumerate() {
            match (fetched.get(number).unwrap_or(&too_many), pods[*index].pointer_mut(status)) {
                (Ok(lines), Some(status)) => status["lastLogLines"] = json!(lines),
                (Ok(_), None) => {}
                (Err(reason), _) => part.not_collected.push(self.failure(log.request(), reason)),
            }
        }
    }

    fn failure(&self, request: ListRequest, reason: &dyn ToString) -> NotCollected {
        NotCollected { request, reason: self.secrets.redact_message(&reason.to_string()) }
    }
}
